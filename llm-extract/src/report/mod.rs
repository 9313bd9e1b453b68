//! What is said of a reply: its issues, repairs and doubts, where they are, and how it can fail.

mod doubt;
mod issue;
mod kind;
mod path;
mod rejection;
mod repair;

use std::ops::Range;

pub use doubt::Doubt;
pub(crate) use doubt::DoubtKind;
pub use issue::Issue;
pub use kind::FailureKind;
pub(crate) use path::{Path, Segment, ShownPath};
pub use rejection::Rejection;
pub use repair::{Repair, RepairKind};
use serde::{Serialize, Serializer};

/// Every span is serialized as `[start, end]`.
pub(crate) fn as_pair<S: Serializer>(
    span: &Range<usize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    [span.start, span.end].serialize(serializer)
}

/// Serializes an enum as its `code()`.
macro_rules! serialize_as_code {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.code())
            }
        }
    };
}
pub(crate) use serialize_as_code;
