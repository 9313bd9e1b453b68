//! A reason for a person to check a part of a value.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Path, ShownPath};
use crate::text::Printable;

/// A reason for a person to check a part of a value that passed every check.
///
/// It serializes as `path`, `code` and `message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    path: ShownPath,
    #[serde(rename = "code")]
    kind: DoubtKind,
    message: String,
}

macro_rules! kinds {
    ($($kind:ident $code:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub(crate) enum DoubtKind {
            $(#[serde(rename = $code)] $kind,)*
        }

        impl DoubtKind {
            const fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code,)*
                }
            }
        }
    };
}

kinds! {
    NotInText "not_in_text",
    TwoReadings "two_readings",
    Changed "changed",
    Disagreement "disagreement",
    Conflict "conflict",
    NotCovered "not_covered",
    NotRead "not_read",
    Distant "distant",
    Remark "remark",
    Unchecked "unchecked",
    Unsure "unsure",
    Custom "custom",
}

impl Doubt {
    /// A doubt of your own, with the code `custom`. It comes with the value, and costs no call.
    ///
    /// `path` uses the names in the JSON, as in `lines[2].quantity`. It is empty for the whole
    /// value.
    pub fn new(path: impl AsRef<str>, message: impl Into<String>) -> Self {
        Self::of(DoubtKind::Custom, Path::from_text(path.as_ref()), message)
    }

    pub(crate) fn of(kind: DoubtKind, path: Path, message: impl Into<String>) -> Self {
        Self { path: path.into(), kind, message: message.into() }
    }

    /// The part to check, by its names in the JSON, as in `lines[2].quantity`. It is empty for the
    /// whole value.
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    /// The stable name of the reason, such as `not_in_text` or `disagreement`.
    pub fn code(&self) -> &'static str {
        self.kind.code()
    }

    /// The reason, in words for a person. It may quote the document or the reply.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn kind(&self) -> DoubtKind {
        self.kind
    }

    /// The path as its steps.
    pub(crate) fn steps(&self) -> &Path {
        self.path.steps()
    }

    /// Prefixes the doubt's path with `outer`.
    pub(crate) fn under(self, outer: &Path) -> Self {
        Self { path: Path([&outer.0[..], &self.steps().0].concat()).into(), ..self }
    }

    /// Maps the doubt's path with `to`, and drops the doubt if that gives `None`.
    #[cfg(feature = "runtime")]
    pub(crate) fn moved(self, to: impl FnOnce(Path) -> Option<Path>) -> Option<Self> {
        Some(Self { path: to(self.path.into_path())?.into(), ..self })
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "{}: ", Printable(self.path()))?;
        }
        write!(f, "{} ({})", Printable(&self.message), self.code())
    }
}
