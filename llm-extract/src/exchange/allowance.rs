//! How many times the model may be asked again for each kind of failure.

use crate::report::FailureKind;

/// The number of further calls that remain, for each kind of failure and in total.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    by_kind: [(FailureKind, u32); 7],
    pub total: u32,
}

impl Default for Allowance {
    fn default() -> Self {
        use FailureKind::*;
        // The other kinds are not faults in the reply, so asking again cannot fix them.
        let kinds = [NoValue, Syntax, Ambiguous, Mismatch, Truncated, Refused, TooLarge];
        Self { by_kind: kinds.map(|kind| (kind, u32::from(kind.is_repairable()))), total: 2 }
    }
}

impl Allowance {
    pub fn set(&mut self, kind: FailureKind, calls: u32) {
        if let Some(left) = self.left(kind) {
            *left = calls;
        }
    }

    /// Uses up one further call for this kind of failure. Returns false if none is left.
    pub fn spend(&mut self, kind: FailureKind) -> bool {
        let total = self.total;
        let Some(left) = self.left(kind).filter(|left| **left > 0 && total > 0) else {
            return false;
        };
        *left -= 1;
        self.total -= 1;
        true
    }

    /// Uses up one further call from the total only. Returns false if none is left.
    pub fn spend_of_total(&mut self) -> bool {
        self.total.checked_sub(1).inspect(|left| self.total = *left).is_some()
    }

    fn left(&mut self, kind: FailureKind) -> Option<&mut u32> {
        self.by_kind.iter_mut().find(|(class, _)| *class == kind).map(|(_, left)| left)
    }
}
