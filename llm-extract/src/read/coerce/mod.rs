//! Reads a value that is not quite in the type's shape, where nothing is lost by it.

pub(super) mod envelope;
mod guess;
pub(super) mod naming;
pub(super) mod spelling;
