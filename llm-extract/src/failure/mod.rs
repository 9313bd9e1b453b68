//! The one error type, and the texts made from it for models and for people.

#[cfg(feature = "report")]
mod annotated;
mod build;
mod display;
mod prompt;
mod serialize;
mod withheld;

use std::any::Any;

pub(crate) use withheld::Kept;

use crate::extracted::Extracted;
use crate::json::Tree;
use crate::ledger::Ledger;
use crate::protocol::ModelError;
use crate::report::{Doubt, FailureKind, Issue, Rejection};

/// The error of a parse or an extraction. It says why there is no value, and holds the last reply
/// and the ledger of what was spent.
pub struct Failure(Box<Details>);

struct Details {
    kind: FailureKind,
    message: String,
    /// Text of the document or the reply that goes with the message, and is kept out of logs.
    quote: Option<String>,
    raw: String,
    draft: Option<Tree>,
    /// The spans, doubts and repairs of the value in `remains`.
    found: Option<Extracted<()>>,
    issues: Vec<Issue>,
    /// How many issues were past the limit.
    issues_dropped: usize,
    /// How many issues the repair prompt lists.
    issues_shown: usize,
    ledger: Ledger,
    rejection: Option<Rejection>,
    model_error: Option<ModelError>,
    /// The value that is rejected or doubted, or the finished part of a list.
    remains: Option<Box<dyn Any + Send + Sync>>,
}

impl Failure {
    /// The kind of failure.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// The stable name of its kind, such as `truncated` or `mismatch`.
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

    /// The answer in the last reply, for a person to review. It has not passed its checks.
    ///
    /// It is `None` if no single answer could be read, as when the reply was cut off. Keys and enum
    /// labels are spelled as in the type. A part that did not fit the type is left as the model
    /// wrote it.
    pub fn draft(&self) -> Option<serde_json::Value> {
        serde_json::to_value(self.tree()?).ok()
    }

    /// The message that asks the model to correct its reply, or `None` if asking again cannot help.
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

    /// The provider's status, message and request id, if the failure is the provider's.
    pub fn model_error(&self) -> Option<&ModelError> {
        self.0.model_error.as_ref()
    }

    /// The HTTP status for a service to answer with.
    ///
    /// It is 422 for an unusable, rejected or doubted reply, 400 for `invalid_request`, 429 for
    /// `over_budget`, 500 for `check_error` and 502 for `provider`.
    pub fn http_status(&self) -> u16 {
        match self.0.kind {
            FailureKind::InvalidRequest => 400,
            FailureKind::OverBudget => 429,
            FailureKind::CheckError => 500,
            FailureKind::Provider => 502,
            _ => 422,
        }
    }

    /// The doubts, if they are the cause of this failure.
    fn doubts_at_fault(&self) -> &[Doubt] {
        if self.0.kind == FailureKind::Doubted { self.doubts() } else { &[] }
    }

    /// The message with its quote.
    fn full_message(&self) -> String {
        let Details { message, quote, .. } = &*self.0;
        quote.as_ref().map_or_else(|| message.clone(), |quote| format!("{message}: {quote}"))
    }
}

impl std::error::Error for Failure {}
