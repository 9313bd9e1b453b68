//! What the code that a derive writes calls, to read a struct or an enum.

pub(super) mod field;
pub(super) mod object;
#[allow(missing_docs, reason = "only the derive names these")]
pub(super) mod probe;
pub(super) mod shared;
pub(super) mod untagged;
pub(super) mod variant;
