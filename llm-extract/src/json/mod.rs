//! Text to tape: finds JSON in a reply, mends its syntax and decodes its strings. Knows no types.

mod decoded;
mod escape;
mod fault;
mod find;
mod machine;
mod mend;
mod number;
mod quote;
mod reasoning;
mod string;
mod tape;
mod tree;

pub(crate) use escape::decode_into;
pub(crate) use fault::{Cause, Fault};
pub(crate) use find::{Broken, Candidate, Finder};
pub(crate) use machine::tokenize;
pub(crate) use mend::is_space;
pub(crate) use number::{Exact, is_number, without_padding};
pub(crate) use tape::{Doc, Kind, MAX_BYTES, Tape};
pub(crate) use tree::Tree;
