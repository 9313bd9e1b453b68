//! Text to tape: finds JSON in a reply, mends its syntax and decodes its strings. Knows no types.

mod comment;
mod decoded;
mod escape;
mod fault;
mod find;
mod leak;
mod machine;
mod marker;
mod mend;
mod number;
mod quote;
mod stems;
mod string;
mod tag;
mod tape;
mod tree;

pub(crate) use escape::decode_into;
pub(crate) use fault::{Cause, Fault};
pub(crate) use find::{Broken, Candidate, Finder};
pub(crate) use leak::leaked_string;
pub(crate) use machine::tokenize;
pub(crate) use mend::is_space;
pub(crate) use number::{Exact, is_number, may_be_grouped, ungrouped, without_padding};
pub(crate) use stems::{QUANTITIES, SHORTENED, Stems};
pub(crate) use tag::Tag;
pub(crate) use tape::{Doc, Kind, MAX_BYTES, Tape};
pub(crate) use tree::Tree;
