//! What a business rule returns.

use std::fmt;

use crate::text::Printable;

/// A business rule's verdict that the facts are unacceptable. It never reaches the model.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Rejection {
    code: String,
    message: String,
}

impl Rejection {
    /// A rejection with a stable `code` of your own, and a `message` for people.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    /// The rule's own code.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The rule's message.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", Printable(&self.message), Printable(&self.code))
    }
}

impl std::error::Error for Rejection {}
