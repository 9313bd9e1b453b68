//! Finds values in the text that they were read from.
//!
//! A [`Source`] holds the text, and `markup` renders it as a reader sees it. `words`, `numbers` and
//! `dates` each index that, and list every place where a value occurs. `tokens` tells them which
//! digits are only part of a date or a code. `placement` then chooses one place for each leaf (each
//! string or number in a value), considering all the leaves together.

mod captions;
mod chars;
mod csv;
mod dates;
mod enum_labels;
mod fold;
mod index;
mod locale;
mod markup;
mod numbers;
mod pages;
mod passage;
mod place;
mod placement;
mod raised;
mod rewritten;
mod sought;
mod source;
mod tokens;
mod words;

pub use dates::days;
pub use locale::{Locale, LocaleError};
pub use pages::Pages;
pub use sought::{Sought, SoughtKind, Step, Steps};
pub use source::{Evidence, OtherReading, Source};
