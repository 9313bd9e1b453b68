//! Numbers in words: `twenty-five`, `one hundred and eighty` and `a dozen` in English, and small ones of
//! one word in German, French and Spanish.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::magnitude::is_scale;
use super::value::Value;
use crate::grounding::chars::{
    head, is_digit, is_hyphen, is_one_of, is_word, plain, tail, without_tail,
};

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(&str, i32); 5] =
    [("billion", 9), ("crore", 7), ("million", 6), ("lakh", 5), ("thousand", 3)];

/// After these, a number word is a part of an ordinal, a fraction, a decimal or a time.
const CONTINUATIONS: &str = "first third fourth fifth sixth seventh eighth ninth tenth half thirds \
    fourths fifths eighths tenths point o am pm hundred";
/// The words around `one` that make it a pronoun.
const BEFORE_PRONOUN: &str = "no any some every each the this that which";
const AFTER_PRONOUN: &str = "of another who that which";

/// Number words in German, French and Spanish. Those that more often mean something else, such as
/// `un` and `once`, are only in [`FOREIGN_PARTS`].
const FOREIGN: [(i128, &str); 21] = [
    (2, "zwei deux dos"),
    (3, "drei trois tres"),
    (4, "vier quatre cuatro"),
    (5, "fünf cinq cinco"),
    (6, "sechs seis"),
    (7, "sieben sept siete"),
    (8, "acht huit ocho"),
    (9, "neun nueve"),
    (10, "zehn dix diez"),
    (11, "onze"),
    (12, "zwölf douze doce"),
    (13, "dreizehn treize trece"),
    (14, "vierzehn quatorze catorce"),
    (15, "fünfzehn quinze quince"),
    (20, "zwanzig vingt veinte"),
    (30, "dreißig trente treinta"),
    (40, "vierzig quarante cuarenta"),
    (50, "fünfzig cinquante cincuenta"),
    (60, "sechzig soixante sesenta"),
    (70, "siebzig setenta"),
    (90, "neunzig noventa"),
];
/// Beside these, a word of [`FOREIGN`] is a part of a longer number, a fraction or a time.
const FOREIGN_PARTS: &str = "un une uno una six neuf seize once vingts cent cents cien ciento ochenta \
    hundert demi demie medio media tiers quarts tercios drittel viertel uhr komma virgule coma";

/// A quick test that rules out most words before the lists are searched.
fn may_start_number(word: &str) -> bool {
    static FIRST_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = [SMALL, TENS, "a"].into_iter().chain(FOREIGN.map(|(_, words)| words));
        lists.flat_map(|list| list.split(' ')).collect()
    });
    FIRST_WORDS.contains(&*word.to_ascii_lowercase())
}

fn foreign_value(word: &str) -> Option<i128> {
    FOREIGN.iter().find(|(_, words)| words.split(' ').any(|it| it == word)).map(|&(value, _)| value)
}

/// The rest of a text, read word by word.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    /// Returns the next word and the text after it. The word is empty unless only a space, a hyphen
    /// or a line break comes before it.
    fn peek(self) -> (&'a str, Self) {
        let gap = head(self.0, |c| c.is_whitespace() || is_hyphen(c));
        let is_narrow = gap.chars().count() <= 1 && gap != "\t" || gap.contains('\n');
        let word = if is_narrow { head(&self.0[gap.len()..], is_word) } else { "" };
        (word, Self(&self.0[gap.len() + word.len()..]))
    }

    /// Consumes the next word if it is in `list`, and gives its index there.
    fn take(&mut self, list: &str) -> Option<i128> {
        let (word, rest) = self.peek();
        let index = list.split(' ').position(|known| known.eq_ignore_ascii_case(word))?;
        *self = rest;
        Some(index as i128)
    }

    /// Runs `steps`, and leaves the position unchanged if they fail.
    fn attempt<T>(&mut self, steps: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        steps(&mut ahead).inspect(|_| *self = ahead)
    }

    fn below_hundred(&mut self) -> Option<i128> {
        let Some(tens) = self.take(TENS) else { return self.take(SMALL) };
        let units = self.attempt(|words| words.take(SMALL).filter(|unit| (1..10).contains(unit)));
        Some((tens + 2) * 10 + units.unwrap_or(0))
    }

    fn below_thousand(&mut self) -> Option<i128> {
        let counts = |words: &mut Self| {
            words.take("a").filter(|_| is_one_of(words.peek().0, "dozen hundred thousand million"))
        };
        let count = self.below_hundred().or_else(|| self.attempt(counts).map(|_| 1))?;
        if self.take("dozen").is_some() {
            return Some(count * 12);
        } else if self.take("hundred").is_none() {
            return Some(count);
        }
        let rest = self.attempt(|words| {
            words.take("and");
            // In `one hundred and two hundred`, the `and` separates two numbers.
            words.below_hundred().filter(|_| !is_one_of(words.peek().0, "hundred"))
        });
        Some(count * 100 + rest.unwrap_or(0))
    }

    fn foreign_number(&mut self) -> Option<Value> {
        let (word, rest) = self.peek();
        let value = foreign_value(word)?;
        *self = rest;
        Some(Value::new(value, 0))
    }

    fn number(&mut self) -> Option<Value> {
        let (mut total, mut part) = (Value::default(), Value::new(self.below_thousand()?, 0));
        if self
            .attempt(|words| words.take("and").and(words.take("a one")).and(words.take("half")))
            .is_some()
        {
            part = part.plus(Value::new(5, -1))?;
        }
        for (scale, power) in SCALES {
            if self.take(scale).is_some() {
                total = total.plus(part.shifted(power))?;
                let rest = self.attempt(|words| {
                    words.take("and");
                    words.below_thousand().filter(|_| !is_one_of(words.peek().0, scale))
                });
                part = Value::new(rest.unwrap_or(0), 0);
            }
        }
        total.plus(part)
    }
}

/// The numbers that a text has in words, in order.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = (Range<usize>, Value)> {
    let mut end = 0;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        let may_start = byte.is_ascii_alphabetic();
        if !may_start || at < end || text[..at].ends_with(|c| is_word(c) || plain(c) == '\'') {
            return None;
        }
        let mut words =
            Some(Words(&text[at..])).filter(|words| may_start_number(words.peek().0))?;
        let value = words.attempt(Words::number).or_else(|| words.foreign_number())?;
        end = text.len() - words.0.len();

        let (previous, earlier) = last_word(&text[..at]);
        let (printed, next) = (&text[at..end], words.peek().0);
        let is_pronoun = printed.eq_ignore_ascii_case("one")
            && (is_one_of(previous, BEFORE_PRONOUN) || is_one_of(next, AFTER_PRONOUN));
        let is_part = is_one_of(next, CONTINUATIONS)
            || words.0.starts_with(is_hyphen) && is_one_of(next, "second quarter quarters")
            || is_scale(next)
            || is_scale(previous) && !text[..at].ends_with('\n')
            || is_one_of(previous, "point half minus");
        // As in `vingt-deux` and `treinta y dos`.
        let is_link = |word| is_one_of(word, "et y");
        let neighbours = [
            if is_link(previous) { last_word(earlier).0 } else { previous },
            if is_link(next) { words.peek().1.peek().0 } else { next },
        ];
        let is_number = |word: &str| {
            foreign_value(&word.to_lowercase()).is_some()
                || word.ends_with("ientos")
                || is_one_of(word, FOREIGN_PARTS)
                || is_scale(word)
        };
        let is_part = is_part
            || (foreign_value(printed).is_some() || printed == "six")
                && neighbours.into_iter().any(is_number);
        // In `thirty (30) days`, the span should be the digits, so skip the word.
        let has_digits = words
            .0
            .trim_start_matches(' ')
            .strip_prefix('(')
            .is_some_and(|rest| rest.starts_with(is_digit));
        (!is_pronoun && !is_part && !has_digits).then_some((at..end, value))
    })
}

/// The last word of a text, and what is before it.
fn last_word(text: &str) -> (&str, &str) {
    let lead = without_tail(text, |c| c.is_whitespace() || is_hyphen(c));
    let word = tail(lead, is_word);
    (word, &lead[..lead.len() - word.len()])
}

/// Whether `before` ends in a number word, as it does in `thirty (30)`.
pub(super) fn ends_in_number(before: &str) -> bool {
    let word = tail(without_tail(before, char::is_whitespace), is_word);
    [SMALL, TENS, "hundred thousand"].iter().any(|list| is_one_of(word, list))
        || foreign_value(word).is_some()
}
