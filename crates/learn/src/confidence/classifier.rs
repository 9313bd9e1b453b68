//! Learns a field that is not copied from the text, such as an enum or a `bool`, from the text's words.

use std::collections::{BTreeMap, HashMap};

use super::regression::{Regression, SMALLEST_SLOPE, shuffled};

/// The rarest values beyond this number are treated as if they had not been seen.
const MOST_CLASSES: usize = 200;
/// About the most different features that the texts will have.
const VOCABULARY: usize = 30_000;
const PASSES: usize = 6;
const RATE: f32 = 2.0;

/// A multinomial logistic regression.
pub(super) struct Classifier {
    regression: Regression,
    /// The column of each value's hash.
    classes: HashMap<u64, usize>,
    /// The Good-Turing estimate of the chance that a text has none of these values.
    pub unseen: f64,
}

impl Classifier {
    /// Each sample is the features of a passage, and its value.
    pub fn fit(samples: &[(Vec<u64>, u64)]) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        samples.iter().for_each(|(_, value)| *counts.entry(*value).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts.truncate(MOST_CLASSES);
        let recurring: usize = counts.iter().map(|it| it.1).filter(|&count| count > 1).sum();
        let unseen = ((samples.len() - recurring) as f64 + 0.5) / (samples.len() + 1) as f64;

        let classes: HashMap<_, _> = counts.iter().map(|it| it.0).zip(0..).collect();
        let features = samples.iter().map(|(features, _)| features.len()).sum::<usize>();
        let regression = Regression::new(features.min(VOCABULARY), classes.len());
        let mut classifier = Self { regression, classes, unseen };
        for (features, value) in shuffled(samples.len(), PASSES).map(|number| &samples[number]) {
            let Some(&class) = classifier.classes.get(value) else { continue };
            let slopes = classifier.chances(features).into_iter().enumerate();
            let slopes = slopes.map(|(it, chance)| (it, (f64::from(it == class) - chance) as f32));
            let gradient: Vec<_> =
                slopes.filter(|(_, slope)| slope.abs() > SMALLEST_SLOPE as f32).collect();
            classifier.regression.update(features, &gradient, RATE);
        }
        Self { regression: classifier.regression.finish(), ..classifier }
    }

    fn chances(&self, features: &[u64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.classes.len()];
        self.regression.score(features, &mut scores);
        // Without this, a long text would be classed with more certainty for its length alone.
        let length = (features.len() as f64).sqrt();
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        let weights = scores.iter().map(|score| (f64::from(score - highest) / length).exp());
        let total: f64 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }

    /// The chance of a value among those that were seen, and the entropy of that choice.
    pub fn judge(&self, features: &[u64], value: u64) -> Option<(f64, f64)> {
        let (class, chances) = (*self.classes.get(&value)?, self.chances(features));
        let entropy = chances.iter().map(|chance| -chance * chance.max(1e-12).ln()).sum();
        Some((chances[class], entropy))
    }
}
