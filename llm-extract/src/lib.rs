//! Turns a language model's reply into a typed value.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod exchange;
#[cfg(feature = "runtime")]
mod extractor;
mod failure;
mod ledger;
mod protocol;
#[cfg(feature = "runtime")]
pub mod providers;
mod scaffold;

pub use exchange::{Exchange, Extracted};
#[cfg(feature = "runtime")]
pub use extractor::{
    Batch, BatchResult, Event, Extract, ExtractList, Extractor, Feed, Gap, Incomplete, ListEvent,
};
pub use failure::{Failure, FailureKind, Issue, Rejection};
pub use ledger::{Attempt, Ledger, Outcome, Prices, Split, StepDown};
pub use protocol::*;
#[cfg(feature = "runtime")]
pub use providers::Model;
pub use scaffold::*;
