//! The `validate` rules. A broken one records an issue, and reading goes on.

pub(super) mod custom;
pub(super) mod doubt;
pub(super) mod grounded;
pub(super) mod json_rules;
pub mod measure;
#[cfg(feature = "validator")]
pub(super) mod nested;
#[cfg(feature = "validator")]
pub(super) mod pattern;
pub(super) mod required;
mod subjects;

use std::cmp::Ordering;

use self::subjects::{Contains, Length, Numeric, Text};
use super::derived::field::in_field;
use crate::read::{At, Reader};
use crate::report::Issue;
use crate::shape::Rule;

/// A rule's `code`, and its `message` if it has one.
pub type Words = (&'static str, Option<&'static str>);

/// Checks a `length` rule.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn check_length(
    reader: &mut Reader<'_>,
    at: At,
    value: &impl Length,
    rule: Rule,
    words: Words,
) {
    let holds = match rule {
        Rule::MinLength(min) => value.count(min).is_none_or(|len| len >= min),
        Rule::MaxLength(max) => value.count(max.saturating_add(1)).is_none_or(|len| len <= max),
        _ => true,
    };
    if !holds {
        report_broken(reader, at.copied(), words, &|| rule.words(value.unit()));
    }
}

/// Checks a `range` rule.
#[inline]
pub fn check_range(
    reader: &mut Reader<'_>,
    at: At,
    value: &impl Numeric,
    rule: Rule,
    words: Words,
) {
    let holds = match rule {
        Rule::Min(bound) => value.holds(bound, Ordering::is_ge),
        Rule::Max(bound) => value.holds(bound, Ordering::is_le),
        Rule::Above(bound) => value.holds(bound, Ordering::is_gt),
        Rule::Below(bound) => value.holds(bound, Ordering::is_lt),
        _ => true,
    };
    check_rule(reader, at, holds, rule, words);
}

/// Checks a rule such as `email` or `ip`.
pub fn check_format(reader: &mut Reader<'_>, at: At, value: &impl Text, rule: Rule, words: Words) {
    let holds = value.text().is_none_or(|text| rule.holds_for_text(text));
    check_rule(reader, at, holds, rule, words);
}

/// Checks a `contains` or `does_not_contain` rule.
pub fn check_contains(
    reader: &mut Reader<'_>,
    at: At,
    value: &impl Contains,
    rule: Rule,
    words: Words,
) {
    let holds = match rule {
        Rule::Contains(needle) => value.has(needle) != Some(false),
        Rule::Lacks(needle) => value.has(needle) != Some(true),
        _ => true,
    };
    check_rule(reader, at, holds, rule, words);
}

/// Reports that `rule` is broken, unless `holds`.
#[inline]
pub fn check_rule(reader: &mut Reader<'_>, at: At, holds: bool, rule: Rule, words: Words) {
    if !holds {
        report_broken(reader, at.copied(), words, &|| rule.words(""));
    }
}

#[cold]
fn report_broken(
    reader: &mut Reader<'_>,
    at: At,
    (code, message): Words,
    expected: &dyn Fn() -> String,
) {
    report_in_field(reader, at, code, message, expected);
}

fn report_in_field(
    reader: &mut Reader<'_>,
    at: At,
    code: &str,
    message: Option<&str>,
    expected: &dyn Fn() -> String,
) {
    in_field(reader, at, |reader, node| {
        let message = message.map(|message| crate::text::excerpt(message, 400));
        reader.report(|reader| Issue { message, ..reader.issue(code, node, expected()) });
    });
}
