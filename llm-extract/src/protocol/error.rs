//! Why a model gave no reply.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Usage;

/// The reason why a model gave no reply. Each kind calls for a different response.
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
    /// The kind of error.
    pub kind: ModelErrorKind,
    /// The cause, with the provider's own words if it gave any.
    pub message: String,
    /// The HTTP status.
    pub status: Option<u16>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// How many requests were sent, transport retries included.
    pub requests: u32,
    /// The usage, if the model generated a reply that could not be used, as when the stream broke
    /// or the server dropped part of the input.
    pub generated: Option<Usage>,
}

impl ModelError {
    /// Makes an error that counts as one request. `Config` and `UnsupportedInput` count as none,
    /// since they are found before anything is sent.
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
