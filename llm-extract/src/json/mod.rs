//! Finds JSON in a reply, repairs its syntax and decodes its strings. The result is a flat list of
//! tokens, called the tape. This module knows nothing of the target type.

mod call;
mod comment;
mod decoded;
mod escape;
mod fault;
mod find;
mod fragment;
mod leak;
mod machine;
mod marker;
mod mend;
mod number;
mod phrases;
mod quote;
mod skipped;
mod string;
mod tag;
mod tape;
mod tree;
mod wording;

pub(crate) use call::{Call, calls, is_in_name};
pub(crate) use escape::decode_into;
pub(crate) use fault::{Cause, Fault};
pub(crate) use find::{Broken, Candidate, Finder, byte_set};
pub(crate) use leak::leaked_string;
pub(crate) use machine::tokenize;
pub(crate) use mend::is_space;
pub(crate) use number::{Exact, is_number, may_be_grouped, ungrouped, without_padding};
pub(crate) use phrases::from_next_word;
pub(crate) use skipped::{fence_len, log_skipped, trimmed};
pub(crate) use tag::Tag;
pub(crate) use tape::{Doc, Kind, MAX_BYTES, Tape};
pub(crate) use tree::Tree;
pub(crate) use wording::{
    ANSWER_WORDS, is_courtesy, is_general_lead_in, is_lead_in, says_shortened, starts_with_ellipsis,
};
