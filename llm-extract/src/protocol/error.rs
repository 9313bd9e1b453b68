//! Why a model gave no reply.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Usage;

/// Why a model gave no reply, by what can be done about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// The model cannot be set up: an unknown provider, a missing key, a missing feature.
    Config,
    /// The server is unreachable, overloaded or too slow, after the transport's retries.
    Unavailable,
    /// The provider refused the schema or the mode. A weaker mode may work.
    SchemaRefused,
    /// The input does not fit the model's context.
    InputTooLong,
    /// The model cannot take this kind of input.
    UnsupportedInput,
    /// A filter declined the prompt.
    Filtered,
    /// Any other error that resending would not mend: a bad key, no credit, an unknown model.
    Api,
}

/// A request that gave no reply.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelError {
    /// What can be done about it.
    pub kind: ModelErrorKind,
    /// The cause, with the provider's own words if it gave any.
    pub message: String,
    /// The HTTP status.
    pub status: Option<u16>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// How many requests were sent, transport retries included.
    pub requests: u32,
    /// Set when the model did generate, to no use: a broken stream, a dropped input.
    pub generated: Option<Usage>,
}

impl ModelError {
    /// An error that took one request, or none if its kind is known before sending.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        let unsent = matches!(kind, ModelErrorKind::Config | ModelErrorKind::UnsupportedInput);
        Self {
            kind,
            message: message.into(),
            status: None,
            request_id: None,
            requests: u32::from(!unsent),
            generated: None,
        }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(status) = self.status {
            write!(f, "HTTP {status}: ")?;
        }
        write!(f, "{}", crate::text::Printable(&self.message))?;
        match &self.request_id {
            Some(id) => write!(f, " (request {})", crate::text::Printable(id)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for ModelError {}
