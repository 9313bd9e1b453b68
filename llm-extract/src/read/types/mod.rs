//! How each type of the standard library, and of other crates, is read.

pub(super) mod collections;
pub(super) mod dates;
#[cfg(feature = "decimal")]
mod decimal;
pub(super) mod foreign;
mod known;
pub(super) mod maps;
mod names;
pub(super) mod scalars;
pub(super) mod stand_in;
pub(super) mod tuple;
pub(super) mod value;
