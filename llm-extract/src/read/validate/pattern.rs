//! The `regex` rule.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use regex::Regex;

use super::subjects::Text;
use super::{Words, check_rule};
use crate::read::{At, Reader};
use crate::shape::{Rule, UNSET_REGEX};

/// A literal regex, compiled on first use.
pub struct Pattern(&'static str, OnceLock<Option<Regex>>);

impl Pattern {
    pub const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }
}

/// Wraps the regex of a `regex(path = ...)`, which may be in a cell that is still empty. The derive
/// calls `(&RegexIn(..)).is_unset()`, so the compiler picks [`MayBeUnset`] for a cell, and
/// [`AlwaysSet`] for anything else.
pub struct RegexIn<'a, T>(pub &'a T);

pub trait MayBeUnset {
    fn is_unset(&self) -> bool;
}

impl<T: MayBeUnset> MayBeUnset for RegexIn<'_, T> {
    fn is_unset(&self) -> bool {
        self.0.is_unset()
    }
}

pub trait AlwaysSet {
    fn is_unset(&self) -> bool {
        false
    }
}

impl<T> AlwaysSet for &RegexIn<'_, T> {}

impl MayBeUnset for OnceLock<Regex> {
    fn is_unset(&self) -> bool {
        self.get().is_none()
    }
}

impl MayBeUnset for OnceCell<Regex> {
    fn is_unset(&self) -> bool {
        self.get().is_none()
    }
}

impl<T: MayBeUnset> MayBeUnset for Mutex<T> {
    fn is_unset(&self) -> bool {
        self.lock().unwrap_or_else(PoisonError::into_inner).is_unset()
    }
}

impl<T: MayBeUnset> MayBeUnset for Arc<T> {
    fn is_unset(&self) -> bool {
        T::is_unset(self)
    }
}

/// Notes that a rule cannot run, which is the program's fault and not the reply's.
#[cold]
pub fn report_unset_regex(reader: &mut Reader<'_>, at: At) {
    reader.issues.regex_error = Some(UNSET_REGEX);
    check_rule(reader, at, false, Rule::UnsetRegex, ("regex", None));
}

/// Checks a `regex(pattern = ...)` rule.
pub fn check_pattern(
    reader: &mut Reader<'_>,
    at: At,
    value: &impl Text,
    pattern: &Pattern,
    words: Words,
) {
    // The derive has checked the syntax, so only a regex past the size limit can fail.
    match pattern.1.get_or_init(|| Regex::new(pattern.0).ok()) {
        Some(regex) => check_regex(reader, at, value, regex, words),
        None => check_rule(
            reader,
            at,
            false,
            Rule::Note("a match for a regex that is too large to compile"),
            words,
        ),
    }
}

/// Checks a `regex(path = ...)` rule.
pub fn check_regex(
    reader: &mut Reader<'_>,
    at: At,
    value: &impl Text,
    regex: &Regex,
    words: Words,
) {
    if value.text().is_some_and(|text| !regex.is_match(text)) {
        check_rule(reader, at, false, Rule::Pattern(regex.to_string()), words);
    }
}
