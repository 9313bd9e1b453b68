//! The words that are harmless around an answer of one type: the general ones, and its own names.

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

    /// Whether a sentence only leads in to the answer. It may give the true `count` of its items.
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
        // The key `first_name` and a count would make up `the first 10`.
        is_lead_in(sentence, is_known) && !(has_others.get() && says_shortened(sentence))
    }
}
