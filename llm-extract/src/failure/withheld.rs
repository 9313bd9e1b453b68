//! The failures that hold a whole result: one that a rule rejected, and one that is doubted.

use std::any::Any;

use super::Failure;
use crate::extracted::Extracted;
use crate::grounding::Grounding;
use crate::report::{Doubt, DoubtKind, FailureKind, Rejection};
use crate::schema::Described;

/// Which doubts come with the value. Any other makes the result a `doubted` failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kept {
    All,
    /// Those that the program asked for, and remarks.
    Expected,
    /// Only those that the program asked for. This is for extractions that promise a whole list,
    /// where a remark may mean that the model left something out.
    AskedFor,
}

impl Kept {
    fn keeps(self, doubt: &Doubt, described: &Described) -> bool {
        match doubt.kind() {
            _ if self == Self::All => true,
            DoubtKind::Disagreement | DoubtKind::Unsure | DoubtKind::Custom => true,
            // This doubt arises only when the caller chose to read just the best passages.
            DoubtKind::NotRead => true,
            DoubtKind::Remark => self == Self::Expected,
            _ => described.graph.marks_at(doubt.steps()).is_soft,
        }
    }
}

impl<T: Send + Sync + 'static> Extracted<T> {
    /// The value, if there is no doubt of any kind.
    ///
    /// # Errors
    ///
    /// A `doubted` failure, from which [`Failure::into_doubted`] gives this result back.
    pub fn sure(self) -> Result<T, Failure> {
        if self.doubts.is_empty() {
            return Ok(self.value);
        }
        let (found, value) = self.replace_value(());
        Err(Failure::doubted(found, Box::new(value), "`into_doubted` has the result"))
    }

    /// The same result, unless it has a doubt that is not `kept`.
    pub(crate) fn unless_doubted(self, kept: Kept, described: &Described) -> Result<Self, Failure> {
        if self.doubts.iter().all(|doubt| kept.keeps(doubt, described)) {
            return Ok(self);
        }
        let (found, value) = self.replace_value(());
        Err(Failure::doubted(found, Box::new(value), "`keep_doubts` returns it all the same"))
    }

    pub(crate) fn rejected(self, rejection: Rejection) -> Failure {
        let (found, value) = self.replace_value(());
        let mut failure = Failure::new(FailureKind::Rejected, rejection.to_string());
        failure.0.rejection = Some(rejection);
        failure.holding(found, Box::new(value))
    }
}

impl Failure {
    /// The doubts of the value that this failure holds: one that is `doubted` or `rejected`, or the
    /// finished part of an incomplete list.
    pub fn doubts(&self) -> &[Doubt] {
        self.found().map_or(&[], |found| &found.doubts)
    }

    /// The spans of the value that this failure holds: one that is `doubted` or `rejected`, or the
    /// finished part of an incomplete list.
    pub fn grounding(&self) -> Option<&Grounding> {
        self.found().map(|found| &found.grounding)
    }

    /// The whole result of a `doubted` failure. `T` is the type that was asked for.
    pub fn into_doubted<T: 'static>(self) -> Option<Extracted<T>> {
        self.into_held(FailureKind::Doubted)
    }

    /// The value that a business rule refused. `T` is the type that was asked for.
    pub fn into_rejected<T: 'static>(self) -> Option<T> {
        self.0.rejection.as_ref()?;
        self.into_held(FailureKind::Rejected).map(|held| held.value)
    }

    /// The spans, doubts and repairs of the value that this failure holds, if it holds one.
    pub(crate) fn found(&self) -> Option<&Extracted<()>> {
        self.0.found.as_ref()
    }

    /// As [`found`](Self::found), but only for a complete value that was rejected or doubted.
    pub(crate) fn withheld(&self) -> Option<&Extracted<()>> {
        self.found().filter(|_| matches!(self.0.kind, FailureKind::Rejected | FailureKind::Doubted))
    }

    /// Stores a value and its details in the failure. The value is boxed, so that this function is
    /// compiled once and not for each type.
    pub(crate) fn holding(
        mut self,
        mut found: Extracted<()>,
        value: Box<dyn Any + Send + Sync>,
    ) -> Self {
        let ledger = std::mem::take(&mut found.ledger);
        self.0.found = Some(found);
        self.with_ledger(ledger).with_remains(value)
    }

    fn doubted(found: Extracted<()>, value: Box<dyn Any + Send + Sync>, advice: &str) -> Self {
        let has = |kind| found.doubts.iter().any(|doubt| doubt.kind() == kind);
        let locale = match has(DoubtKind::TwoReadings) {
            true => "`locale` says how to read dates and decimals, and ",
            false => "",
        };
        let message = format!("a person should check the value ({locale}{advice})");
        Self::new(FailureKind::Doubted, message).holding(found, value)
    }

    fn into_held<T: 'static>(mut self, kind: FailureKind) -> Option<Extracted<T>> {
        let found = self.0.found.take().filter(|_| self.0.kind == kind)?;
        let ledger = std::mem::take(&mut self.0.ledger);
        Some(found.replace_value(self.into_remains()?).0.with_ledger(ledger))
    }
}
