//! What [llm-extract](https://docs.rs/llm-extract) learns from checked documents. Use that crate:
//! this one has no stable interface of its own.
//!
//! Everything here is deterministic, and works on plain text, byte ranges and numbers.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod assignment;
pub mod confidence;
mod index;
pub mod statistics;
mod words;

pub use assignment::assign;
pub use index::Index;
pub use words::hash;
