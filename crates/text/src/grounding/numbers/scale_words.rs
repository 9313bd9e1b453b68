//! Scale words whose value depends on the language. `mil` is a million in English and a thousand in
//! Spanish, and a German `Billion` is a thousand English ones.

use std::ops::Range;

use super::marks::Verdict;
use super::surroundings::{ends_with_currency, has_point_currency};
use crate::grounding::chars::{head, is_blank, is_digit, is_letter, is_one_of, without_head};

/// A group of languages that agree on these words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grounding) enum Language {
    /// English, and the languages in which these words can only be borrowed from it.
    English,
    /// `mil` is a thousand.
    Iberian,
    /// `billion` is 10¹².
    LongScale,
    /// As `LongScale`, but the word has a capital.
    German,
}

impl Language {
    /// The group of an ISO 639 code.
    pub fn of(code: &str) -> Self {
        match code {
            "es" | "pt" | "ca" | "gl" => Self::Iberian,
            "fr" | "da" | "nb" | "nn" => Self::LongScale,
            "de" | "lb" => Self::German,
            _ => Self::English,
        }
    }
}

/// Each word, with its power of ten in English and in the other languages that have it.
const WORDS: [(&str, i8, i8); 3] =
    [("mil", 6, 3), ("billion billions", 9, 12), ("trillion trillions", 12, 18)];

// Common words that show a sentence's language. None is also common in a language that it is
// compared with.
const ENGLISH: &str = "the and of to is with from were have had that which this it its we our are \
    been than they";
const IBERIAN: &str = "el la los las de del en y es por para con un una que se al fue más um uma em \
    com da dos das na foi são não mais";
const LONG_SCALE: &str = "der das und ist von mit für auf ein eine einer den dem im bei nicht sind \
    wird über rund le la les de des du et est un une pour dans sur par qui og af av er på til";

/// Currencies as Spanish and Portuguese name them after `mil`.
const IBERIAN_CURRENCIES: &str = "euros pesos dólares reais soles";

/// How many bytes on each side of a number are read to tell its language.
const NEARBY: usize = 300;

/// One of the two meanings of a word, where the text does not show which is meant.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    is_english: bool,
    /// The power of ten that turns this meaning into the other.
    pub to_other: i8,
    is_mil: bool,
    is_lower_case: bool,
    /// Whether the currency suggests English. It decides only if there is no locale.
    hint: Option<bool>,
}

impl Meaning {
    pub fn other(self) -> Self {
        Self { is_english: !self.is_english, to_other: -self.to_other, ..self }
    }

    /// Whether this meaning is the right one, given the language of the user's locale.
    pub fn verdict(self, expected: Option<Language>) -> Verdict {
        let is_english = match (expected, self.is_mil) {
            (None, _) => self.hint,
            (Some(language), true) => Some(language != Language::Iberian),
            (Some(Language::German), false) if self.is_lower_case => None,
            (Some(language), false) => {
                Some(matches!(language, Language::English | Language::Iberian))
            }
        };
        match is_english {
            Some(is_english) if is_english == self.is_english => Verdict::For,
            Some(_) => Verdict::Against,
            None => Verdict::Open,
        }
    }
}

pub(super) fn has_two_meanings(word: &str) -> bool {
    WORDS.iter().any(|(words, ..)| is_one_of(word, words))
}

/// The power of ten of `word`, which is between the number at `span` and `rest`. If the text does not
/// settle it, this is the likelier power, and it comes with its `Meaning`.
pub(super) fn power(
    text: &str,
    span: &Range<usize>,
    word: &str,
    rest: &str,
) -> Option<(i8, Option<Meaning>)> {
    let &(_, english, foreign) = WORDS.iter().find(|(words, ..)| is_one_of(word, words))?;
    let is_mil = word.eq_ignore_ascii_case("mil");
    let is_lower_case = word.starts_with(char::is_lowercase);
    let (before, number) = (&text[..span.start], &text[span.clone()]);

    let (shown, hint) = if is_mil {
        let next = head(without_head(rest, is_blank), is_letter);
        let is_iberian = is_one_of(next, IBERIAN_CURRENCIES) || before.trim_end().ends_with("R$");
        (is_among_english(text, span, IBERIAN), is_iberian.then_some(false))
    } else {
        // The other languages have a decimal comma, and a plural from two on. They put the currency
        // after the word, or else give the word a capital.
        let is_one = head(number, is_digit) == "1" && !number.contains('.');
        let is_english = !word.ends_with(['s', 'S'])
            && !number.contains(',')
            && (!is_one || is_lower_case && ends_with_currency(before));
        let shown = is_english.then_some(true).or_else(|| is_among_english(text, span, LONG_SCALE));
        (shown, has_point_currency(text, span).then_some(true))
    };
    let is_english = shown.or(hint).unwrap_or(true);
    let (power, other) = if is_english { (english, foreign) } else { (foreign, english) };
    let meaning = Meaning { is_english, to_other: other - power, is_mil, is_lower_case, hint };
    Some((power, shown.is_none().then_some(meaning)))
}

/// Whether the words near `span` are English rather than those of `foreign`. `None` if too few are
/// known, or both kinds are there. One word is not enough, as `Rio de Janeiro` shows.
fn is_among_english(text: &str, span: &Range<usize>, foreign: &str) -> Option<bool> {
    let start = text.ceil_char_boundary(span.start.saturating_sub(NEARBY));
    let nearby = &text[start..text.floor_char_boundary(span.end + NEARBY)];
    let count = |list: &str| {
        let mut starts_sentence = true;
        let is_listed = |word: &&str| {
            // Within a sentence, a capital marks a name, as in `Los Angeles`.
            let is_name = !starts_sentence && word.starts_with(char::is_uppercase);
            starts_sentence = word.ends_with(['.', '!', '?']);
            !is_name && is_one_of(word, list)
        };
        let mut words: Vec<_> = nearby.split_whitespace().filter(is_listed).collect();
        words.sort_unstable();
        words.dedup();
        words.len()
    };
    let (english, foreign) = (count(ENGLISH), count(foreign));
    (english.max(foreign) >= (4 * english.min(foreign)).max(2)).then_some(english > foreign)
}
