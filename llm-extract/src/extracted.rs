//! The result of an extraction that succeeded.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::grounding::Grounding;
use crate::json::Tree;
use crate::ledger::Ledger;
use crate::report::{Doubt, Repair};

/// A checked value, with its evidence, its doubts, and what it took to get it.
///
/// It can be stored with serde and read back, as for a review queue. If `T` cannot be
/// deserialized, read it back as an `Extracted<serde_json::Value>`.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value. It has passed validation and every business rule.
    pub value: T,
    /// What a person should check. The fields that it does not name showed no sign of a misreading.
    pub doubts: Vec<Doubt>,
    /// What was mended in the reply, at no cost in calls.
    pub repairs: Vec<Repair>,
    /// Where the `#[llm(grounded)]` fields are in the input text.
    pub grounding: Grounding,
    /// Every attempt, with its tokens and cost.
    pub ledger: Ledger,
    /// The value in serde's shape, which `T` itself need not be able to write.
    #[serde(skip)]
    pub(crate) tree: Tree,
}

impl<T> Extracted<T> {
    /// A value of which nothing else is known yet.
    pub(crate) fn new(value: T, tree: Tree) -> Self {
        let (doubts, repairs, grounding, ledger) = Default::default();
        Self { value, doubts, repairs, grounding, ledger, tree }
    }

    /// Puts another value in this one's place, and returns the old one too.
    pub(crate) fn replace_value<U>(self, value: U) -> (Extracted<U>, T) {
        let Self { value: old, doubts, repairs, grounding, ledger, tree } = self;
        (Extracted { value, doubts, repairs, grounding, ledger, tree }, old)
    }

    /// Sets the ledger, and has its summary count the doubts.
    pub(crate) fn with_ledger(mut self, ledger: Ledger) -> Self {
        self.ledger = ledger;
        self.ledger.count_doubts(self.doubts.len());
        self
    }
}

impl<T: fmt::Debug> fmt::Debug for Extracted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extracted")
            .field("value", &self.value)
            .field("doubts", &self.doubts)
            .field("repairs", &self.repairs)
            .field("grounding", &self.grounding)
            .field("ledger", &self.ledger)
            .finish()
    }
}
