//! Applies a calibration, and notices documents that are unlike those that it was made on.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, Once};

use serde::{Deserialize, Serialize};

use super::Calibration;
use crate::report::{Doubt, DoubtKind, Path};
use crate::sync::lock;

/// Drift is reported once a run has this many documents, and its share of unsure fields differs
/// from the calibration's by at least the amount and the number of standard errors below.
const FEWEST_DOCUMENTS: usize = 5;
const LEAST_DIFFERENCE: f64 = 0.05;
const STANDARD_ERRORS: f64 = 3.0;

/// Running sums for the mean and the variance of each document's share of unsure fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    documents: usize,
    /// The shares are in thousandths, so that the sums do not depend on the documents' order.
    sum: u64,
    squares: u64,
}

impl Spread {
    pub fn add(&mut self, confidences: impl ExactSizeIterator<Item = f64>, threshold: f64) {
        let all = confidences.len().max(1) as u64;
        let share = 1000 * confidences.filter(|&it| it < threshold).count() as u64 / all;
        (self.documents, self.sum, self.squares) =
            (self.documents + 1, self.sum + share, self.squares + share * share);
    }

    fn mean(self) -> f64 {
        self.sum as f64 / 1e3 / self.documents as f64
    }

    /// The square of the mean's standard error.
    fn squared_error(self) -> f64 {
        let count = self.documents as f64;
        (self.squares as f64 / 1e6 / count - self.mean().powi(2)).max(0.0) / count
    }
}

/// A calibration in use.
pub(crate) struct Calibrated {
    pub calibration: Calibration,
    seen: Mutex<Spread>,
    warned: Once,
}

impl Calibrated {
    pub fn new(calibration: Calibration) -> Self {
        Self { calibration, seen: Mutex::default(), warned: Once::new() }
    }

    /// A doubt for each field of one result that is below `threshold`, or is among the `unlabelled`
    /// paths, on which the calibration has no evidence.
    pub fn doubts(
        &self,
        confidences: &BTreeMap<String, f64>,
        threshold: f64,
        unlabelled: &HashSet<String>,
    ) -> Vec<Doubt> {
        lock(&self.seen).add(confidences.values().copied(), threshold);
        if let Some(drift) = self.drift() {
            self.warned.call_once(|| tracing::warn!("{drift}"));
        }
        let doubt = |(path, confidence): (&String, &f64)| {
            let items = format!("{path}[0]");
            let is_list = confidences
                .range(items.clone()..)
                .next()
                .is_some_and(|(it, _)| it.starts_with(&items));
            let subject = if is_list { "an item may be missing: the list's" } else { "its" };
            let message = if *confidence < threshold {
                format!(
                    "{subject} confidence is {confidence}, below the calibrated threshold of {threshold}"
                )
            } else if unlabelled.contains(path) {
                "no checked document has a value for this field, so the calibration does not cover it"
                    .to_owned()
            } else {
                return None;
            };
            Some(Doubt::of(DoubtKind::Unsure, Path::from_text(path), message))
        };
        confidences.iter().filter_map(doubt).collect()
    }

    /// A warning, if the share of unsure fields so far is far from the calibration's.
    pub fn drift(&self) -> Option<String> {
        let (now, then) = (*lock(&self.seen), self.calibration.evidence.unsure);
        let allowed = STANDARD_ERRORS * (now.squared_error() + then.squared_error()).sqrt();
        let is_far = (now.mean() - then.mean()).abs() > allowed.max(LEAST_DIFFERENCE);
        (now.documents >= FEWEST_DOCUMENTS && is_far).then(|| {
            format!(
                "{:.0}% of the fields are unsure, far from the {:.0}% of the calibration. These documents may be \
                 unlike the checked ones, and then its precision does not hold for them. Check a random sample \
                 of them, and calibrate again",
                100.0 * now.mean(),
                100.0 * then.mean()
            )
        })
    }
}
