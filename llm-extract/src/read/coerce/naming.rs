//! Whether a tag or the key of a wrapper names the answer.

use super::spelling::alike;
use crate::json::ANSWER_WORDS;

/// The words of a name such as `final_answer`, `final-answer` or `FinalAnswer`.
pub(crate) fn name_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let pairs = rest.char_indices().skip(1).zip(rest.chars());
        let mut ends = pairs.filter(|&((_, c), before)| {
            !c.is_alphanumeric() || c.is_uppercase() && before.is_lowercase()
        });
        let word;
        (word, rest) = rest.split_at(ends.next().map_or(rest.len(), |((at, _), _)| at));
        (!word.is_empty()).then_some(word)
    })
}

/// Whether two names are alike, or one is the other with a plural's `s`.
fn alike_or_plural(a: &str, b: &str) -> bool {
    fn singular(name: &str) -> &str {
        name.strip_suffix(['s', 'S']).unwrap_or(name)
    }
    alike(a, b) || alike(singular(a), singular(b))
}

/// Whether `word` is `name` or one of its words, in the singular or the plural.
pub(crate) fn is_word_of(name: &str, word: &str) -> bool {
    alike_or_plural(name, word) || name_words(name).any(|own| alike_or_plural(own, word))
}

/// The names of a type, and of its items if it is a list.
#[derive(Clone, Default)]
pub(crate) struct Naming<'a> {
    pub type_names: Vec<&'a str>,
}

impl Naming<'_> {
    /// Whether `name` is the type's own, as `cards` is for a `Vec<Card>`.
    pub fn is_own(&self, name: &str) -> bool {
        self.type_names.iter().any(|own| alike_or_plural(own, name))
    }

    /// Whether a key or a tag such as `final_answer` or `invoice_data` names the answer.
    pub fn accepts(&self, name: &str) -> bool {
        let is_known = |word| {
            ANSWER_WORDS.strip(word).is_some()
                || self.type_names.iter().any(|own| is_word_of(own, word))
        };
        name_words(name).all(is_known) && name_words(name).next().is_some()
    }
}
