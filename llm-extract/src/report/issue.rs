//! One thing that is wrong with a reply.

use std::fmt;
use std::ops::Range;

use crate::text::Printable;

/// One thing that is wrong with a reply.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Issue {
    /// The part of the value that is wrong, by its names in the JSON, as in `lines[2].quantity`. It
    /// is empty for the whole value.
    pub path: String,
    /// What should be there.
    pub expected: String,
    /// What is there, shortened.
    pub found: String,
    /// Where in the reply, in bytes.
    #[serde(serialize_with = "super::as_pair")]
    pub span: Range<usize>,
    /// The kind of check: `type`, `missing`, `range`, and so on, or a rule's own `code`.
    pub code: String,
    /// A rule's own `message`, or a hint such as the nearest known key.
    pub message: Option<String>,
}

impl Issue {
    /// Makes an issue for a `verify` check to return. `path` uses the names in the JSON, and is
    /// empty for the whole value. The model is shown `message`.
    pub fn at(path: impl Into<String>, message: impl Into<String>) -> Self {
        let issue = Self::new("verify", 0..0, "a valid value", "one that failed a check");
        Self { path: path.into(), message: Some(message.into()), ..issue }
    }

    pub(crate) fn new(
        code: &str,
        span: Range<usize>,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Self {
        Self {
            path: String::new(),
            expected: expected.into(),
            found: found.into(),
            span,
            code: code.to_owned(),
            message: None,
        }
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", Printable(&self.path))?;
        }
        write!(f, "expected {}, found {}", Printable(&self.expected), Printable(&self.found))?;
        match &self.message {
            Some(message) => write!(f, " ({})", Printable(message)),
            None => Ok(()),
        }
    }
}
