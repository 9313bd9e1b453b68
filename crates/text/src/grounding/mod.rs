//! Finds values in the text that they were read from.
//!
//! `words`, `numbers` and `dates` each index a text and give every place of a value in it.
//! `tokens` tells them which digits are only parts of a date or a code. `placement` then chooses one place for each leaf, for the whole value at once.

mod chars;
mod csv;
mod dates;
mod fold;
mod labels;
mod locale;
mod numbers;
mod pages;
mod passage;
mod place;
mod placement;
mod sought;
mod source;
mod tokens;
mod words;

pub use dates::days;
pub use locale::{Locale, LocaleError};
pub use pages::Pages;
pub use sought::{Sought, SoughtKind, Step, Steps};
pub use source::{Evidence, OtherReading, Source};
