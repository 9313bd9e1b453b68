//! The result of an extraction that succeeded.

use std::fmt;

use serde::Serialize;

use crate::grounding::Grounding;
use crate::json::Tree;
use crate::ledger::Ledger;
use crate::parser::Parsed;
use crate::report::{Doubt, Repair};

/// A checked value, with its evidence, its doubts, and what it took to get it.
#[derive(Clone, Serialize)]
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
    #[cfg_attr(not(feature = "runtime"), expect(dead_code, reason = "the extractor reads it"))]
    pub(crate) tree: Tree,
}

impl<T> Extracted<T> {
    pub(crate) fn new(parsed: Parsed<T>, tree: Tree) -> Self {
        let Parsed { value, repairs, grounding, doubts } = parsed;
        Self { value, doubts, repairs, grounding, ledger: Ledger::default(), tree }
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

#[cfg(feature = "runtime")]
impl<T: Send + Sync + 'static> Extracted<T> {
    /// The same, unless one of `rules` refuses it.
    pub(crate) fn under_rules(
        self,
        rules: &[Box<super::Rule<'_, T>>],
    ) -> Result<Self, crate::failure::Failure> {
        match rules.iter().try_for_each(|rule| rule(&self.value)) {
            Ok(()) => Ok(self),
            Err(rejection) => Err(crate::failure::Failure::rejected(
                rejection,
                Box::new(self.value),
                self.tree,
                self.doubts,
            )),
        }
    }
}
