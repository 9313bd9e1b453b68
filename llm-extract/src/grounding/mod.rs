//! Finds the values of `#[llm(grounded)]` fields in the text that they were read from.
//!
//! `words`, `numbers` and `dates` each index a text and give every place of a value in it.
//! `placement` then chooses one place for each leaf, for the whole value at once.

mod chars;
mod csv;
mod dates;
mod fold;
mod numbers;
mod passage;
mod place;
mod placement;
mod source;
mod spans;
mod words;

pub(crate) use source::{Evidence, Sought, SoughtKind, Source};
pub use spans::Grounding;
