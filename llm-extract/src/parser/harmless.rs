//! Decides which words are harmless around an answer: those on the general list, and those in the
//! names of its type and keys.

use std::cell::{Cell, OnceCell};

use crate::json::{is_lead_in, says_shortened};
use crate::output::Expected;
use crate::read::{Naming, Outline, is_word_of};

pub(super) struct Harmless<'a> {
    expected: &'a dyn Expected,
    /// The outlines of the type and of its items. Most replies never need them.
    outlines: OnceCell<[Outline<'a>; 2]>,
}

impl<'a> Harmless<'a> {
    pub fn new(expected: &'a dyn Expected) -> Self {
        Self { expected, outlines: OnceCell::new() }
    }

    pub fn outlines(&self) -> &[Outline<'a>; 2] {
        self.outlines.get_or_init(|| self.expected.outlines())
    }

    pub fn naming(&self) -> &Naming<'a> {
        &self.outlines()[0].naming
    }

    /// Whether a sentence only introduces the answer. It may contain a number, if that equals the
    /// `count` of the answer's items.
    pub fn is_lead_in(&self, sentence: &str, count: impl Fn() -> Option<usize>) -> bool {
        let is_other = |word: &str| {
            word.parse().is_ok_and(|number| count() == Some(number))
                || self.naming().type_names.iter().any(|name| is_word_of(name, word))
                || self.outlines().iter().flat_map(|it| &it.keys).any(|key| is_word_of(key, word))
        };
        let has_others = Cell::new(false);
        let is_known = |word: &str| {
            is_word_of(self.expected.name(), word) || {
                has_others.set(true);
                is_other(word)
            }
        };
        // With a key `first_name` and ten items, every word of `the first 10` would count as
        // harmless, so check for such phrases too.
        is_lead_in(sentence, is_known) && !(has_others.get() && says_shortened(sentence))
    }
}
