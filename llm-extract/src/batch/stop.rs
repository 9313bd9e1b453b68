//! When a batch stops with documents undone.

use std::io;

use super::BatchResult;
use crate::failure::Failure;
use crate::protocol::{ModelError, ModelErrorKind};
use crate::report::FailureKind;

/// This many suspect failures in a row are taken to mean that every document would fail.
const MAX_STREAK: usize = 8;

pub(super) enum Stop {
    /// A fault that would make every document fail. The document `id` hit it, and is left undone
    /// too.
    Fault {
        id: String,
        failure: Failure,
    },
    Io(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Stop {
    /// Adds to a fault's message that it stopped the batch.
    pub fn explained(self) -> Self {
        let Self::Fault { id, failure } = self else { return self };
        let failure = failure.reworded(|cause| {
            format!("the batch stopped at the document {id:?}, and the rest are undone: {cause}")
        });
        Self::Fault { id, failure }
    }

    /// Whether the only reason to stop is that jobs are still open.
    pub fn is_waiting(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::WouldBlock)
    }

    /// Whether every result that the caller received is in the journal.
    pub fn loses_nothing(&self) -> bool {
        matches!(self, Self::Fault { .. }) || self.is_waiting()
    }

    pub fn message(&self) -> String {
        match self {
            Self::Fault { failure, .. } => failure.to_string(),
            Self::Io(error) => error.to_string(),
        }
    }

    pub fn into_error(self) -> io::Error {
        match self {
            Self::Fault { failure, .. } => io::Error::other(failure),
            Self::Io(error) => error,
        }
    }

    pub fn into_failure(self) -> Failure {
        match self {
            Self::Fault { failure, .. } => failure,
            Self::Io(error) => Failure::new(FailureKind::InvalidRequest, error.to_string()),
        }
    }

    pub fn into_result<T>(self) -> BatchResult<T> {
        let id = if let Self::Fault { id, .. } = &self { id.clone() } else { String::new() };
        BatchResult { id, result: Err(self.into_failure()), resumed: false, outdated: false }
    }
}

/// Whether one such failure shows that every document would have it.
pub(super) fn stops_all(failure: &Failure) -> bool {
    let is_for_all = |error: &ModelError| match error.kind {
        ModelErrorKind::Config => true,
        // A redirect, a bad key, no credit, an unknown model, and a limit that no wait will lift.
        ModelErrorKind::Api => matches!(error.status, Some(300..=399 | 401 | 402 | 404 | 429)),
        _ => false,
    };
    failure.kind() == FailureKind::OverBudget || failure.model_error().is_some_and(is_for_all)
}

/// Counts consecutive suspect failures: those, such as a time-out or a 500, that may be caused by
/// one document or may affect all of them.
#[derive(Default)]
pub(super) struct Streak {
    length: usize,
    last: Option<Failure>,
}

impl Streak {
    pub fn add<T>(&mut self, done: &BatchResult<T>, is_suspect: bool) {
        match &done.result {
            Err(failure) if is_suspect => {
                self.length += 1;
                self.last = Some(failure.without_details());
            }
            _ if done.ledger().attempts().iter().any(|it| it.generated) => *self = Self::default(),
            _ => {}
        }
    }

    pub fn is_too_long(&self) -> bool {
        self.length >= MAX_STREAK
    }

    /// The reason to stop, reported at the document `id`, which is the first that was not started.
    pub fn stop(&mut self, id: String) -> Option<Stop> {
        let length = self.length;
        let reword =
            |cause: &str| format!("{length} documents in a row failed, the last with: {cause}");
        Some(Stop::Fault { id, failure: self.last.take()?.reworded(reword) })
    }
}
