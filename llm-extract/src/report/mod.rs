//! The types that describe a reply: issues, repairs, doubts, their paths, and the kinds of failure.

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
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Every span is serialized as `[start, end]`.
pub(crate) fn as_pair<S: Serializer>(
    span: &Range<usize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    [span.start, span.end].serialize(serializer)
}

pub(crate) fn from_pair<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Range<usize>, D::Error> {
    Deserialize::deserialize(deserializer).map(|[start, end]: [usize; 2]| start..end)
}
