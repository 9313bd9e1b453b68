//! The counts of one field, or of all, and the shares that follow from them.

use llm_extract_learn::statistics::{self, Judged, Passed};
use serde::Serialize;

use super::compare::{Compared, Verdict};

/// The scores of one field, or of all fields together. A share is `None` if its denominator is
/// zero.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Values that agree with their labels.
    pub right: usize,
    /// Values that differ from their labels, or have none.
    pub wrong: usize,
    /// Labels that have no value.
    pub missing: usize,
    /// Fields with no doubt on them, or on an object or list that contains them.
    pub covered: usize,
    /// Those of them that are right.
    pub covered_right: usize,
    /// The share of all fields that is right.
    pub accuracy: Option<f64>,
    /// The share of all fields that is covered.
    pub coverage: Option<f64>,
    /// The share of covered fields that is right.
    pub precision: Option<f64>,
    /// A 95% interval for the precision. It allows for the fields of a document failing together.
    pub interval: Option<[f64; 2]>,
    /// The chance that a right field ranks above one that is not. Fields rank by their confidence.
    /// In results that have none, those with a doubt rank below the rest.
    pub auroc: Option<f64>,
    /// The share that is right, of the 70% of fields that rank highest.
    pub precision_at_70: Option<f64>,
}

pub(super) fn share(part: usize, all: usize) -> Option<f64> {
    (all > 0).then(|| part as f64 / all as f64)
}

impl Figures {
    /// Takes each field with the number of its document, in the order of those numbers.
    pub(super) fn of(fields: &[(usize, &Compared)]) -> Self {
        let count = |verdict| fields.iter().filter(|(_, it)| it.verdict == verdict).count();
        let covered = |document: &[(usize, &Compared)]| {
            Passed::at(0.0, &document.iter().map(|(_, it)| it.for_threshold()).collect::<Vec<_>>())
        };
        let documents: Vec<_> = fields.chunk_by(|a, b| a.0 == b.0).map(covered).collect();
        let ranked = fields.iter().map(|(_, Compared { place, verdict, .. })| Judged {
            confidence: place.confidence.unwrap_or(f64::from(!place.is_doubted)),
            is_right: *verdict == Verdict::Right,
        });
        let (ranked, total) = (ranked.collect::<Vec<_>>(), Passed::total(&documents));
        Self {
            right: count(Verdict::Right),
            wrong: count(Verdict::Wrong),
            missing: count(Verdict::Missing),
            covered: total.fields,
            covered_right: total.fields - total.wrong,
            accuracy: share(count(Verdict::Right), fields.len()),
            coverage: share(total.fields, fields.len()),
            precision: share(total.fields - total.wrong, total.fields),
            interval: statistics::interval(&documents),
            auroc: statistics::auroc(&ranked),
            precision_at_70: statistics::precision_at(&ranked, 0.7),
        }
    }
}
