//! The words that are harmless around an answer of one type: the general ones, and its own names.

use std::cell::OnceCell;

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
        let is_count = |word: &str| word.parse().is_ok_and(|number| count() == Some(number));
        // `the first 10` may be made of a key's word and a count.
        is_lead_in(sentence, |word| is_count(word) || self.is_own(word))
            && !says_shortened(sentence)
    }

    /// Whether a word is in the name of the type, or of one of its keys.
    fn is_own(&self, word: &str) -> bool {
        let is_in = |name: &&str| is_word_of(name, word);
        is_in(&self.expected.name())
            || self.naming().type_names.iter().any(is_in)
            || self.outlines().iter().any(|outline| outline.keys.iter().any(is_in))
    }
}
