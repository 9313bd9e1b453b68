//! How the rest of the crate makes a failure, and adds to one.

use std::any::Any;

use super::{Details, Failure};
use crate::document::Unreadable;
use crate::json::Tree;
use crate::ledger::Ledger;
use crate::protocol::{ModelError, ModelErrorKind};
use crate::report::{FailureKind, Issue};

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            quote: None,
            raw: String::new(),
            draft: None,
            found: None,
            issues: Vec::new(),
            issues_dropped: 0,
            issues_shown: usize::MAX,
            ledger: Ledger::default(),
            rejection: None,
            model_error: None,
            remains: None,
        }))
    }

    /// Adds a quotation from the document or the reply to the message. `Display` shows it only with
    /// `{:#}`.
    pub(crate) fn with_quote(mut self, quote: String) -> Self {
        self.0.quote = Some(quote);
        self
    }

    /// `dropped` counts the further issues that were not kept.
    pub(crate) fn with_issues(mut self, issues: Vec<Issue>, dropped: usize) -> Self {
        (self.0.issues, self.0.issues_dropped) = (issues, dropped);
        self
    }

    pub(crate) fn showing_issues(mut self, most: usize) -> Self {
        self.0.issues_shown = most;
        self
    }

    pub(crate) fn with_raw(mut self, reply: impl Into<String>) -> Self {
        self.0.raw = reply.into();
        self
    }

    pub(crate) fn with_draft(mut self, draft: Option<Tree>) -> Self {
        self.0.draft = draft;
        self
    }

    /// Takes the reply and the draft of an earlier failure, if this one came with no reply.
    pub(crate) fn or_reply_of(self, earlier: Self) -> Self {
        match self.0.raw.is_empty() {
            true => self.with_raw(earlier.0.raw).with_draft(earlier.0.draft),
            false => self,
        }
    }

    pub(crate) fn with_model_error(mut self, error: ModelError) -> Self {
        self.0.model_error = Some(error);
        self
    }

    pub(crate) fn with_remains(mut self, remains: Box<dyn Any + Send + Sync>) -> Self {
        self.0.remains = Some(remains);
        self
    }

    /// Replaces the message with what `reword` makes of it.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    pub(crate) fn tree(&self) -> Option<&Tree> {
        self.0.draft.as_ref().or(self.withheld().map(|found| &found.tree))
    }

    /// A failure with the same cause, and no reply or ledger.
    #[cfg(feature = "runtime")]
    pub(crate) fn without_details(&self) -> Self {
        let mut failure = Self::new(self.0.kind, &self.0.message);
        failure.0.model_error.clone_from(&self.0.model_error);
        failure
    }

    pub(crate) fn with_ledger(mut self, mut ledger: Ledger) -> Self {
        ledger.count_doubts(self.doubts().len());
        self.0.ledger = ledger;
        self
    }

    pub(crate) fn into_remains<T: 'static>(self) -> Option<T> {
        self.0.remains?.downcast().ok().map(|remains| *remains)
    }
}

/// Lets `?` pass on an error from setting up a model, in a function that returns [`Failure`].
impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let kind = match error.kind {
            ModelErrorKind::InputTooLong | ModelErrorKind::UnsupportedInput => {
                FailureKind::InvalidRequest
            }
            ModelErrorKind::Filtered => FailureKind::Refused,
            _ => FailureKind::Provider,
        };
        let mut failure = Self::new(kind, error.to_string());
        if error.kind == ModelErrorKind::InputTooLong && error.status.is_some() {
            failure.0.message +=
                " (send less, lower `max_output_tokens`, or use a model with a larger context)";
        }
        failure.with_model_error(error)
    }
}

impl From<&Unreadable> for Failure {
    fn from(Unreadable { is_too_large, message }: &Unreadable) -> Self {
        let kind = if *is_too_large { FailureKind::TooLarge } else { FailureKind::InvalidRequest };
        Self::new(kind, message)
    }
}
