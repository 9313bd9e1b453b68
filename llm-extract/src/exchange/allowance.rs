//! How many further calls each class of failure may cost.

use crate::report::FailureKind;

/// The further calls that are left, by class and in all.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    by_kind: [(FailureKind, u32); 7],
    pub total: u32,
}

impl Default for Allowance {
    fn default() -> Self {
        use FailureKind::*;
        // The other classes are not faults in the reply, so asking again cannot fix them.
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

    /// Takes one further call, if there is one.
    pub fn spend(&mut self, kind: FailureKind) -> bool {
        let total = self.total;
        let Some(left) = self.left(kind).filter(|left| **left > 0 && total > 0) else {
            return false;
        };
        *left -= 1;
        self.total -= 1;
        true
    }

    /// Takes one further call that belongs to no class of failure, if there is one.
    pub fn spend_of_total(&mut self) -> bool {
        self.total.checked_sub(1).inspect(|left| self.total = *left).is_some()
    }

    fn left(&mut self, kind: FailureKind) -> Option<&mut u32> {
        self.by_kind.iter_mut().find(|(class, _)| *class == kind).map(|(_, left)| left)
    }
}
