//! Bounds and tests on the share of fields that are right.
//!
//! The fields of one document often fail together, so the document is the unit throughout.

mod bound;
mod interval;
mod paired;
mod ranking;
mod threshold;

pub use interval::interval;
pub use paired::paired_test;
pub use ranking::{auroc, precision_at};
pub use threshold::{THRESHOLDS, best_precision, documents_needed, threshold};

/// One field of a result, compared with its label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    /// The field passes any threshold up to this. It is negative for one that never passes.
    pub confidence: f64,
    /// Whether it agrees with its label.
    pub is_right: bool,
}

/// The fields of one document that pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Passed {
    /// How many pass.
    pub fields: usize,
    /// How many of those are wrong.
    pub wrong: usize,
}

impl Passed {
    /// Counts the fields whose confidence reaches `threshold`.
    pub fn at(threshold: f64, fields: &[Judged]) -> Self {
        let passed = fields.iter().filter(|field| field.confidence >= threshold);
        Self { fields: passed.clone().count(), wrong: passed.filter(|it| !it.is_right).count() }
    }

    /// The counts of several documents together.
    pub fn total(documents: &[Self]) -> Self {
        documents.iter().fold(Self::default(), |sum, it| Self {
            fields: sum.fields + it.fields,
            wrong: sum.wrong + it.wrong,
        })
    }
}
