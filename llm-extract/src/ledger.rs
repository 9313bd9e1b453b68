//! The account of every call.

/// What an extraction spent.
#[derive(Clone, Debug, Default)]
pub struct Ledger {}
