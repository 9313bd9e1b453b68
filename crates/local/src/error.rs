//! Why the model gave no reply.

use std::fmt::{self, Display};

use crate::Usage;

/// A request that gave no reply, or a model that cannot be opened.
#[derive(Clone, Debug)]
pub struct Error {
    /// The kind of error.
    pub kind: ErrorKind,
    /// The cause, and what to do.
    pub message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The model's name or one of its files cannot be used.
    Setup,
    /// A download failed, and may work later.
    Unavailable,
    /// The schema cannot be made into a grammar.
    Schema,
    /// The prompt does not fit the model's context.
    TooLong,
    /// The model failed as it ran, after this many tokens.
    Generation(Usage),
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The error for a model's file that cannot be used.
pub(crate) fn unusable(file: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Setup, format!("cannot use the model's {file}: {}", first_line(cause)))
}

/// The first line of an error. candle and llguidance append a backtrace or their state to theirs.
pub(crate) fn first_line(error: impl Display) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
