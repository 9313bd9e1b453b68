//! Finds the values of `#[llm(grounded)]` fields in the text that they were read from.

mod numbers;
mod source;
mod spans;
mod surroundings;
mod words;

pub(crate) use source::{Evidence, Sought, SoughtKind, Source};
pub use spans::Grounding;
