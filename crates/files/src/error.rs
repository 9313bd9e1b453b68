//! Why a file could not be read.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read. The message names the cause, and what to do about it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not open or read the file.
    Io,
    /// The file is past a limit on size, pages, inflated bytes or nesting.
    TooLarge,
    /// The file has a format or an encoding that is not read, or it has a password.
    Unsupported,
    /// The file is not what its format requires.
    Damaged,
    /// Tesseract could not run, or lacks the language.
    Ocr,
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// `excess` says what the file has too much of, and states the limit.
    pub(crate) fn too_large(excess: impl fmt::Display) -> Self {
        Self::new(ErrorKind::TooLarge, format!("it is too large: {excess}"))
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// `format` has its article, as in "a PDF".
    pub(crate) fn damaged(format: &str, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, format!("it is not {format}, or it is damaged: {cause}"))
    }

    /// Says which part of the file the error is about.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{part}: {}", self.message))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("it cannot be read: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
