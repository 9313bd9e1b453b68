//! What can be saved from a list that failed.

use std::ops::Range;

use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::report::{Doubt, FailureKind};

/// The finished part of a list that failed. It is not the whole answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Incomplete<T> {
    /// The checked items of the chunks that finished, in the document's order.
    pub items: Vec<T>,
    /// Where those items' grounded fields are.
    pub grounding: Grounding,
    /// What a person should check in them.
    pub doubts: Vec<Doubt>,
    /// The parts of the input that gave no items, in order.
    pub gaps: Vec<Gap>,
}

/// A part of the input whose items are missing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// Bytes of the text; or indexes of the units, if you gave your own.
    pub range: Range<usize>,
    /// How it failed. `None` if it was left unfinished because another part had failed.
    pub cause: Option<FailureKind>,
}

impl Failure {
    /// The finished items and the missing ranges, if this is the failure of a chunk of a list of
    /// `T`. Clone the [`ledger`](Self::ledger) first if you need it too.
    pub fn into_incomplete<T: 'static>(self) -> Option<Incomplete<T>> {
        let Extracted { grounding, doubts, .. } = self.found()?.clone();
        let (items, gaps) = self.into_remains()?;
        Some(Incomplete { items, grounding, doubts, gaps })
    }

    /// Adds the finished part of a list.
    pub(super) fn with_incomplete<L: Send + Sync + 'static>(
        self,
        list: Extracted<L>,
        gaps: Vec<Gap>,
    ) -> Self {
        let (found, items) = list.replace_value(());
        self.holding(found, Box::new((items, gaps)))
    }
}
