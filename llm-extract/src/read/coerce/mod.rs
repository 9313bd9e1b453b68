//! Coercions: ways to read a value that does not quite match its type, without losing anything.

pub(super) mod envelope;
pub(super) mod naming;
pub(super) mod spelling;
pub(super) mod structure;
