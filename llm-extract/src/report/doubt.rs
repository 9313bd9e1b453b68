//! A reason for a person to check a part of a value.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Path, ShownPath};
use crate::text::Printable;

/// A reason for a person to check a part of a value that passed every check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    path: ShownPath,
    kind: DoubtKind,
    message: String,
}

macro_rules! kinds {
    ($($kind:ident $code:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(not(feature = "runtime"), allow(dead_code, reason = "the extractor raises some"))]
        pub(crate) enum DoubtKind {
            $($kind,)*
        }

        impl DoubtKind {
            const fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code,)*
                }
            }

            #[cfg(feature = "runtime")]
            pub fn from_code(code: &str) -> Option<Self> {
                [$(Self::$kind),*].into_iter().find(|kind| kind.code() == code)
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
}

super::serialize_as_code!(DoubtKind);

impl Doubt {
    pub(crate) fn new(kind: DoubtKind, path: Path, message: impl Into<String>) -> Self {
        Self { path: path.into(), kind, message: message.into() }
    }

    /// What to check, in wire names: `lines[2].quantity`. Empty for the whole value.
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    /// The stable name of the reason, such as `not_in_text` or `disagreement`.
    pub fn code(&self) -> &'static str {
        self.kind.code()
    }

    /// Why, in words for a person. `Display` gives this with the path and the code.
    pub fn message(&self) -> &str {
        &self.message
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn kind(&self) -> DoubtKind {
        self.kind
    }

    /// The same doubt at the path that `to` makes of this one's, if it makes one.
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

/// As `path`, `code` and `message`.
impl Serialize for Doubt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut doubt = serializer.serialize_struct("Doubt", 3)?;
        doubt.serialize_field("path", self.path())?;
        doubt.serialize_field("code", self.code())?;
        doubt.serialize_field("message", &self.message)?;
        doubt.end()
    }
}
