//! The one error type, and the texts made from it for models and for people.

#[cfg(feature = "report")]
mod annotated;
mod build;
mod prompt;
mod serialize;

use std::any::Any;
use std::fmt;

use crate::json::Tree;
use crate::ledger::Ledger;
use crate::protocol::ModelError;
use crate::report::{Doubt, FailureKind, Issue, Rejection};
use crate::text::Printable;

/// Why there is no value, with the reply and what was spent on it.
pub struct Failure(Box<Details>);

struct Details {
    kind: FailureKind,
    message: String,
    raw: String,
    draft: Option<Tree>,
    /// Those of a value that a rule refused.
    doubts: Vec<Doubt>,
    issues: Vec<Issue>,
    /// How many issues were past the limit.
    issues_dropped: usize,
    /// How many issues the repair prompt lists.
    issues_shown: usize,
    ledger: Ledger,
    rejection: Option<Rejection>,
    model_error: Option<ModelError>,
    /// The value that a rule refused, or the finished part of a list.
    remains: Option<Box<dyn Any + Send + Sync>>,
}

impl Failure {
    /// The class of failure.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// The class's stable name, such as `truncated` or `mismatch`.
    pub fn code(&self) -> &'static str {
        self.0.kind.code()
    }

    /// What is wrong with the reply, and where.
    pub fn issues(&self) -> &[Issue] {
        &self.0.issues
    }

    /// The last reply, as the model wrote it. Empty if there was none.
    pub fn raw(&self) -> &str {
        &self.0.raw
    }

    /// The answer in the last reply, for a person to review. It has failed a check, or may have.
    ///
    /// It is `None` if no one answer could be read, as from a reply that was cut off. Keys and
    /// labels are spelled as in the type, and a part that did not fit is as the model wrote it.
    pub fn draft(&self) -> Option<serde_json::Value> {
        serde_json::to_value(self.0.draft.as_ref()?).ok()
    }

    /// What to tell the model, or `None` where asking again cannot help.
    pub fn repair_prompt(&self) -> Option<String> {
        self.0.kind.is_repairable().then(|| prompt::write(&self.0))
    }

    /// Every attempt that was made. Empty when a text was parsed with no model.
    pub fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }

    /// The business rule's own code and message, if one refused the value.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.0.rejection.as_ref()
    }

    /// The value that a business rule refused. `T` is the type that was asked for.
    pub fn into_rejected<T: 'static>(self) -> Option<T> {
        self.0.rejection.as_ref()?;
        self.into_remains()
    }

    /// The provider's status, message and request id, if the failure is the provider's.
    pub fn model_error(&self) -> Option<&ModelError> {
        self.0.model_error.as_ref()
    }

    /// The HTTP status for a service to answer with.
    ///
    /// It is 422 for an unusable or rejected reply, 400 for `invalid_request`, 429 for
    /// `over_budget` and 502 for `provider`.
    pub fn http_status(&self) -> u16 {
        match self.0.kind {
            FailureKind::InvalidRequest => 400,
            FailureKind::OverBudget => 429,
            FailureKind::Provider => 502,
            _ => 422,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 3;
        write!(f, "{}: {}", self.code(), Printable(&self.0.message))?;
        for (index, issue) in self.0.issues.iter().take(LISTED).enumerate() {
            write!(f, "{} {issue}", if index == 0 { ':' } else { ';' })?;
        }
        match (self.0.issues.len() + self.0.issues_dropped).saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}

// The reply is left out: it may be huge, and `?` in `main` prints this.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Failure")
            .field("code", &self.code())
            .field("message", &self.0.message)
            .field("issues", &self.0.issues)
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Failure {}
