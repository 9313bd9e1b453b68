//! The rules that the validator crate decides.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use validator::{ValidateEmail, ValidateUrl};

use super::Words;
use crate::read::{At, Reader};
use crate::shape::Rule;

#[diagnostic::on_unimplemented(
    message = "`email`, `url` and `regex` do not apply to `{Self}`",
    label = "not a string",
    note = "for a list of strings, put the rule on a newtype and make a list of that"
)]
pub trait Text {
    fn text(&self) -> Option<&str>;
}

macro_rules! strings {
    ($($type:ty),*) => {$(
        impl Text for $type {
            fn text(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}

strings!(String, Box<str>, Arc<str>, Cow<'_, str>, Box<String>, Arc<String>);

#[diagnostic::do_not_recommend]
impl<T: Text> Text for Option<T> {
    fn text(&self) -> Option<&str> {
        self.as_ref()?.text()
    }
}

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

    pub fn format(&mut self, at: At, value: &impl Text, rule: Rule, words: Words) {
        let holds = value.text().is_none_or(|text| match rule {
            Rule::Email => text.validate_email(),
            _ => text.validate_url(),
        });
        self.require(at, holds, rule, words);
    }

    pub fn regex(&mut self, at: At, value: &impl Text, regex: &regex::Regex, words: Words) {
        if value.text().is_some_and(|text| !regex.is_match(text)) {
            self.require(at, false, Rule::Pattern(regex.to_string()), words);
        }
    }
}
