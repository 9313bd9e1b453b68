//! Turns a language model's reply into a typed, checked value, or a named failure.
//!
//! [`#[derive(LlmOutput)]`](derive@LlmOutput) gives a type its schema, parser, validation and
//! repair prompt. [`parse`] repairs damage that can mean only one thing, and never guesses:
//!
//! ```
//! use llm_extract::{Finish, LlmOutput, parse};
//!
//! /// A supplier's invoice.
//! #[derive(Debug, LlmOutput)]
//! #[llm(check(openai, anthropic, gemini))]
//! struct Invoice {
//!     #[validate(length(min = 1))]
//!     number: String,
//!     total_cents: u64,
//! }
//!
//! let reply = "Sure! {'number': 'A-17', 'totalCents': '4200',}";
//! assert_eq!(parse::<Invoice>(reply, Finish::Stop)?.sure()?.total_cents, 4200);
//!
//! let cut_off = r#"{"number": "A-17", "total_cents": 42"#;
//! assert_eq!(parse::<Invoice>(cut_off, Finish::Unknown).unwrap_err().code(), "truncated");
//! # Ok::<(), llm_extract::Failure>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Call a model, and ask again within a budget | `Extractor`, with `providers::from_env` |
//! | Learn from checked documents, and know which values to trust | `Extractor::learn_from`, `Extractor::calibrate` |
//! | Call a model through your own client | [`Exchange`] |
//! | Use a schema or labels that are known only at run time | [`OutputType`] |
//! | Only get a schema or a prompt | [`schema()`], [`instructions`] |
//! | Only read a reply | [`parse`], [`parse_strict`], [`Parser`], [`StreamParser`] |
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `http` | yes | The hosted and self-hosted providers, and `runtime` |
//! | `runtime` | yes | `Extractor` and the `Model` trait, on tokio |
//! | `decimal` | yes | `rust_decimal::Decimal` fields |
//! | `validator` | yes | The `email`, `url` and `regex` rules |
//! | `report` | yes | `Failure::report` |
//! | `aws` | no | Signed requests to Bedrock, with AWS's usual credential sources |
//! | `google` | no | Google's usual credential sources, for Vertex AI |
//! | `json-schema` | no | `OutputType::from_json`: a type from a JSON Schema |
//! | `files` | no | `Document::open`: PDFs, scans, Office files, mail and web pages |
//! | `local` | no | A model that runs in the process |
//! | `metal` | no | `local`, on Apple's GPUs |
//! | `chrono`, `jiff`, `url`, `uuid` | no | That crate's types as fields |

#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(feature = "runtime")]
mod batch;
#[cfg(feature = "runtime")]
mod check;
#[cfg(feature = "runtime")]
mod chunk;
#[allow(missing_docs, reason = "only the derive names these")]
mod dialect;
mod document;
#[cfg(feature = "runtime")]
mod driver;
mod exchange;
mod extracted;
#[cfg(feature = "runtime")]
mod extractor;
mod failure;
#[cfg(feature = "files")]
pub mod files;
mod grounding;
#[cfg(feature = "runtime")]
mod jobs;
mod json;
#[cfg(feature = "runtime")]
mod learning;
mod ledger;
mod output;
#[cfg(feature = "runtime")]
mod owner_only;
mod parser;
#[cfg(feature = "runtime")]
mod plan;
mod protocol;
#[cfg(feature = "runtime")]
pub mod providers;
mod read;
mod report;
mod schema;
#[cfg(feature = "runtime")]
pub mod scoring;
#[allow(missing_docs, reason = "only the derive names these")]
mod shape;
#[cfg(feature = "runtime")]
mod store;
#[cfg(feature = "runtime")]
mod sync;
mod text;

#[cfg(feature = "runtime")]
pub use batch::{Batch, BatchResult, Calibrate, Documents, OnChange, Summary, Tally};
#[cfg(feature = "runtime")]
pub use check::{Finding, ModelCheck, ModelReport};
pub use dialect::Dialect;
pub use document::{Document, IntoDocument};
#[cfg(feature = "runtime")]
pub use driver::Verifier;
pub use exchange::Exchange;
pub use extracted::Extracted;
#[cfg(feature = "runtime")]
pub use extractor::{
    Estimate, Event, Extract, ExtractList, ExtractLong, Extraction, Extractor, Feed, ListEvent,
};
pub use failure::Failure;
pub use grounding::Grounding;
#[cfg(feature = "runtime")]
pub use jobs::OpenJob;
#[cfg(feature = "runtime")]
pub use learning::{Calibration, Labelled};
pub use ledger::{Attempt, Ledger, Outcome, Prices, Split, StepDown};
pub use llm_extract_derive::LlmOutput;
pub use output::{AllowedValue, LlmOutput, OutputType, SchemaOf, instructions, schema};
pub use parser::{Parsed, Parser, Salvaged, StreamParser, parse, parse_strict};
#[cfg(feature = "runtime")]
pub use plan::Objection;
#[cfg(feature = "runtime")]
pub use plan::chunked::{Gap, Incomplete};
pub use protocol::{
    Effort, Finish, Message, Mode, ModelError, ModelErrorKind, ModelInfo, Part, Reply, Request,
    Role, Token, Usage,
};
#[cfg(feature = "runtime")]
pub use providers::Model;
pub use read::{Foreign, Whole};
pub use report::{Doubt, FailureKind, Issue, Rejection, Repair, RepairKind};
pub use schema::{Schema, SchemaError};
