//! The word tagger. It learns where in a text each field stands, from the places of the labels.

use std::ops::Range;

use super::layout::Layout;
use super::regression::{Regression, SMALLEST_SLOPE, shuffled};
use super::spans::{Roles, Spans, log_add};
use crate::words::mix;

/// Of a text with more words than this, only the start and the surroundings of the labels are used
/// in fitting.
const LONG_TEXT: usize = 2000;
const SURROUNDINGS: usize = 100;
const PASSES: usize = 10;
const RATE: f32 = 0.1;
/// Scales the scores down when tagging, which uses all features, whereas each step of the fit drops
/// half of them.
const DAMPING: f64 = 0.7;

/// One checked text.
pub(super) struct Sample<'a> {
    pub layout: &'a Layout,
    /// The words of each field. For a repeated field these are its spans. For any other they are all
    /// the places of its value, of which one is the true one. `None` is a value that was not found.
    pub spans: Vec<Option<Vec<Range<usize>>>>,
}

pub(super) struct Tagger {
    /// It has three columns for each field, as [`Roles`].
    regression: Regression,
    /// Whether each field may have several spans.
    repeated: Vec<bool>,
}

impl Tagger {
    pub fn fit(repeated: Vec<bool>, samples: &[Sample<'_>]) -> Self {
        let kept: Vec<_> = samples.iter().map(Sample::words_to_fit).collect();
        let features = 4 * kept.iter().map(Vec::len).sum::<usize>();
        let mut tagger =
            Self { regression: Regression::new(features, 3 * repeated.len()), repeated };
        let passes = if tagger.repeated.is_empty() { 0 } else { PASSES };
        for (step, number) in shuffled(samples.len(), passes).enumerate() {
            tagger.learn(&samples[number], &kept[number], step as u64);
        }
        Self { regression: tagger.regression.finish(), ..tagger }
    }

    /// Where each field may be in a text.
    pub fn tag(&self, layout: &Layout) -> Vec<Spans> {
        self.spans(layout.len(), DAMPING, |word, features| layout.word_features(word, features))
    }

    fn spans(
        &self,
        words: usize,
        scale: f64,
        features_of: impl Fn(usize, &mut Vec<u64>),
    ) -> Vec<Spans> {
        let mut by_field = vec![Vec::with_capacity(words); self.repeated.len()];
        let (mut features, mut scores) = (Vec::new(), vec![0.0; 3 * self.repeated.len()]);
        for word in 0..words {
            features_of(word, &mut features);
            scores.fill(0.0);
            self.regression.score(&features, &mut scores);
            for (field, roles) in by_field.iter_mut().zip(scores.chunks(3)) {
                let role = |role: usize| scale * f64::from(roles[role]);
                // Before anything is learnt, short spans are likelier than long ones.
                field.push([role(0) - 1.0, role(1) - 1.0, role(2)]);
            }
        }
        by_field
            .into_iter()
            .zip(&self.repeated)
            .map(|(scores, &it)| Spans::new(scores, it))
            .collect()
    }

    /// One step of gradient ascent on the likelihood of a text's labels.
    fn learn(&mut self, sample: &Sample<'_>, kept: &[usize], seed: u64) {
        // Half of the features are left out at random, so that a few that happen to tell these texts apart
        // do not crowd out the rest.
        let features_of = |word: usize, features: &mut Vec<u64>| {
            sample.layout.word_features(kept[word], features);
            features.retain(|&feature| mix(feature, seed) & 128 == 0);
        };
        let mut gradients = vec![Vec::new(); kept.len()];
        for (field, spans) in self.spans(kept.len(), 1.0, features_of).iter().enumerate() {
            let Some(labelled) = &sample.spans[field] else { continue };
            let among_kept = |span: &Range<usize>| {
                let start = kept.binary_search(&span.start).ok()?;
                (kept.get(start + span.len() - 1) == Some(&(span.end - 1)))
                    .then(|| start..start + span.len())
            };
            let labelled: Vec<_> = labelled.iter().filter_map(among_kept).collect();
            let wanted = wanted_chances(spans, &labelled, self.repeated[field]);
            for ((gradient, wanted), chances) in
                gradients.iter_mut().zip(wanted).zip(&spans.chances)
            {
                for role in [0, 1, 2] {
                    let slope = wanted[role] - chances[role];
                    if slope.abs() > SMALLEST_SLOPE {
                        gradient.push((3 * field + role, slope as f32));
                    }
                }
            }
        }
        let mut features = Vec::new();
        for (word, gradient) in gradients.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            features_of(word, &mut features);
            self.regression.update(&features, gradient, RATE);
        }
    }
}

/// Each word's roles by the labels. A value with several places is shared among them by how likely
/// each is, so the tagger settles on the place that is most regular across the texts.
fn wanted_chances(spans: &Spans, labelled: &[Range<usize>], repeated: bool) -> Vec<Roles> {
    let mut wanted = vec![[0.0; 3]; spans.chances.len()];
    let total = labelled.iter().map(|span| spans.log_chance(span)).fold(f64::NEG_INFINITY, log_add);
    for span in labelled {
        let share = if repeated { 1.0 } else { (spans.log_chance(span) - total).exp() };
        wanted[span.start][0] += share;
        wanted[span.clone()].iter_mut().for_each(|roles| roles[1] += share);
        wanted[span.end - 1][2] += share;
    }
    wanted
}

impl Sample<'_> {
    fn words_to_fit(&self) -> Vec<usize> {
        let count = self.layout.len();
        let mut is_kept = vec![count <= LONG_TEXT; count];
        let labelled = self.spans.iter().flatten().flat_map(|spans| spans.iter().take(20));
        for span in labelled.chain([&(0..SURROUNDINGS)]) {
            is_kept[span.start.saturating_sub(SURROUNDINGS)..(span.end + SURROUNDINGS).min(count)]
                .fill(true);
        }
        (0..count).filter(|&word| is_kept[word]).collect()
    }
}
