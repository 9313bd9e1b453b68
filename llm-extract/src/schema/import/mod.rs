//! Turns a JSON Schema into the schema model: one that was loaded at run time, or that of another
//! crate's type.
//!
//! `survey` lists the subschemas and follows the references, and `convert` builds the types. All
//! drafts are read as one: each keyword means what it does in the drafts that have it.

mod convert;
mod foreign;
mod growth;
pub(super) mod keywords;
mod object;
mod references;
pub(super) mod survey;
mod typed;
pub(super) mod words;

#[cfg(feature = "json-schema")]
pub(super) use convert::{Converter, defined_name, is_never, marks};
pub(super) use foreign::import;

pub(super) const MAX_SCHEMA_BYTES: usize = 4 << 20;
/// With each reference written out.
const MAX_SCHEMAS: usize = 100_000;
const MAX_DEPTH: usize = 128;
