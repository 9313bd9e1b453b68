//! Turns a language model's reply into a typed value.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod exchange;
#[cfg(feature = "runtime")]
mod extractor;
mod failure;
mod grounding;
mod json;
mod ledger;
mod parser;
mod protocol;
#[cfg(feature = "runtime")]
pub mod providers;
mod read;
mod schema;
#[allow(missing_docs, reason = "only the derive names these")]
mod shape;
#[allow(missing_docs, reason = "only the derive names these")]
mod validate;

pub use exchange::{Exchange, Extracted};
#[cfg(feature = "runtime")]
pub use extractor::{
    Batch, BatchResult, Event, Extract, ExtractList, Extractor, Feed, Gap, Incomplete, ListEvent,
};
pub use failure::{Failure, FailureKind, Issue, Rejection};
pub use grounding::Grounding;
pub use json::{Repair, RepairKind};
pub use ledger::{Attempt, Ledger, Outcome, Prices, Split, StepDown};
pub use llm_extract_derive::LlmOutput;
pub use parser::{Finish, Parsed, Parser, Salvaged, StreamParser, parse, parse_strict};
pub use protocol::{
    Message, Mode, ModelError, ModelErrorKind, ModelInfo, Part, Reply, Request, Role, Usage,
};
#[cfg(feature = "runtime")]
pub use providers::Model;
pub use read::{Foreign, LlmOutput, Whole};
pub use schema::{Schema, SchemaError, SchemaOf, instructions, schema};
pub use shape::Dialect;

#[cfg(feature = "runtime")]
pub(crate) use parser::type_name;
pub(crate) use parser::{format_prompt, has_grounded, write_example};
pub(crate) use schema::Form;
