//! Reads structs and enums for the code that the derive generates.

pub(super) mod field;
pub(super) mod object;
#[allow(missing_docs, reason = "only the derive names these")]
pub(super) mod probe;
pub(super) mod shared;
pub(super) mod untagged;
pub(super) mod variant;
