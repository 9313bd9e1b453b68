//! The `regex` rule.

use std::sync::OnceLock;

use super::Words;
use super::subjects::Text;
use crate::read::{At, Reader};
use crate::shape::Rule;

/// A literal regex, compiled on first use.
pub struct Pattern(&'static str, OnceLock<Option<regex::Regex>>);

impl Pattern {
    pub const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }
}

impl Reader<'_> {
    pub fn pattern(&mut self, at: At, value: &impl Text, pattern: &Pattern, words: Words) {
        // The derive has checked the syntax, so only a regex past the size limit can fail.
        match pattern.1.get_or_init(|| regex::Regex::new(pattern.0).ok()) {
            Some(regex) => self.regex(at, value, regex, words),
            None => self.require(
                at,
                false,
                Rule::Note("a match for a regex that is too large to compile"),
                words,
            ),
        }
    }

    pub fn regex(&mut self, at: At, value: &impl Text, regex: &regex::Regex, words: Words) {
        if value.text().is_some_and(|text| !regex.is_match(text)) {
            self.require(at, false, Rule::Pattern(regex.to_string()), words);
        }
    }
}
