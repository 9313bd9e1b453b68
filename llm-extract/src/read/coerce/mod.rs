//! Reads a value that is not quite in the type's shape, where nothing is lost by it.

pub(super) mod envelope;
pub(super) mod naming;
pub(super) mod spelling;
pub(super) mod structure;
