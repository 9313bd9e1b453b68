//! Turns a JSON Schema into the type graph: one that was loaded at run time, or that of another
//! crate's type.
//!
//! `survey` lists the subschemas and follows the references, and `convert` builds the types. The
//! draft that a schema names is ignored: each keyword has the meaning of the drafts that define it.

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
/// The limit on the number of subschemas, once each reference is inlined.
const MAX_SCHEMAS: usize = 100_000;
const MAX_DEPTH: usize = 128;
