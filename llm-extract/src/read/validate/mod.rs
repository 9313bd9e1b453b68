//! The `validate` rules. A broken one records an issue, and reading goes on.

mod custom;
mod doubt;
mod grounded;
pub mod measure;
#[cfg(feature = "validator")]
mod nested;
#[cfg(feature = "validator")]
mod pattern;
mod required;
mod sent;
mod subjects;

pub use custom::{Check, Displayed, Said};
#[cfg(feature = "validator")]
pub use nested::Nested;
#[cfg(feature = "validator")]
pub use pattern::{AlwaysSet, MayBeUnset, Pattern, RegexIn};
pub use required::{AlwaysSome, Presented};
use subjects::{Contains, Length, Numeric, Text};

use std::cmp::Ordering;

use crate::read::{At, Reader};
use crate::report::Issue;
use crate::shape::Rule;

/// A rule's `code`, and its `message` if it has one.
pub type Words = (&'static str, Option<&'static str>);

impl Reader<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn length(&mut self, at: At, value: &impl Length, rule: Rule, words: Words) {
        let holds = match rule {
            Rule::MinLength(min) => value.count(min).is_none_or(|len| len >= min),
            Rule::MaxLength(max) => value.count(max.saturating_add(1)).is_none_or(|len| len <= max),
            _ => true,
        };
        if !holds {
            self.broken(at.copied(), words, &|| rule.words(value.unit()));
        }
    }

    #[inline]
    pub fn range(&mut self, at: At, value: &impl Numeric, rule: Rule, words: Words) {
        let holds = match rule {
            Rule::Min(bound) => value.holds(bound, Ordering::is_ge),
            Rule::Max(bound) => value.holds(bound, Ordering::is_le),
            Rule::Above(bound) => value.holds(bound, Ordering::is_gt),
            Rule::Below(bound) => value.holds(bound, Ordering::is_lt),
            _ => true,
        };
        self.require(at, holds, rule, words);
    }

    pub fn format(&mut self, at: At, value: &impl Text, rule: Rule, words: Words) {
        let holds = value.text().is_none_or(|text| rule.holds_for_text(text));
        self.require(at, holds, rule, words);
    }

    pub fn contains(&mut self, at: At, value: &impl Contains, rule: Rule, words: Words) {
        let holds = match rule {
            Rule::Contains(needle) => value.has(needle) != Some(false),
            Rule::Lacks(needle) => value.has(needle) != Some(true),
            _ => true,
        };
        self.require(at, holds, rule, words);
    }

    #[inline]
    pub fn require(&mut self, at: At, holds: bool, rule: Rule, words: Words) {
        if !holds {
            self.broken(at.copied(), words, &|| rule.words(""));
        }
    }

    #[cold]
    fn broken(&mut self, at: At, (code, message): Words, expected: &dyn Fn() -> String) {
        self.complain(at, code, message, expected);
    }

    fn complain(
        &mut self,
        at: At,
        code: &str,
        message: Option<&str>,
        expected: &dyn Fn() -> String,
    ) {
        self.field_by(at, |reader, node| {
            let message = message.map(|message| crate::text::excerpt(message, 400));
            reader.report(|reader| Issue { message, ..reader.issue(code, node, expected()) });
        });
    }
}
