//! Finds a number in any common format: `1,234.50`, `1 234,50`, `(4.5%)`, `$1.2 million`, `3万`.

pub(super) mod han;
mod in_words;
mod magnitude;
mod marks;
mod notation;
mod scale_words;
mod scan;
pub(super) mod sign;
pub(super) mod surroundings;
mod value;

use std::ops::Range;

use self::marks::Verdict;
pub(super) use self::marks::{Marks, Point};
pub(super) use self::scale_words::Language;
use self::scale_words::Meaning;
use self::value::Value;
pub(super) use self::value::is_number;
use super::chars::{head, is_digit};
use super::csv::Borders;
use super::place::{Fit, Place};
use super::tokens::{Kind, Tokens};

/// An index of every possible reading of the numbers in a text.
pub(super) struct Numbers {
    /// Sorted by value.
    readings: Vec<Reading>,
    pub marks: Marks,
}

#[derive(Clone)]
struct Reading {
    value: Value,
    span: Range<usize>,
    fit: Fit,
    /// For `1.250`: the decimal mark that this reading assumes, and whether it has a fraction.
    assumes: Option<(Point, bool)>,
    /// For `5 mil`: the meaning of the word that this reading assumes.
    meaning: Option<Meaning>,
    other: Other,
    /// The span of the text that the `other` reading covers.
    whole: Range<usize>,
}

/// Why the same digits could also be read as a different number.
#[derive(Clone, Copy, PartialEq)]
enum Other {
    None,
    /// The reading is `234,50`, but the text has `1 234,50`, which may be one number.
    Spaced,
    /// The reading is `1 234,50`, which may be two numbers.
    Unspaced,
    /// The reading is `200`, but the text has `10,200,300`, which may be one number.
    Joined,
    /// The reading is `10,20`, but in `a,10,20,b` those may be two cells.
    Cells,
    /// The reading is `1.2`, but the text has `1.2 million`. This holds the omitted power of ten.
    Scaled(i8),
    /// The reading is `1`, but the text has `1 1/2`.
    WithFraction,
    /// The reading is `1,315`, but a table has `(1,315)`, which is probably negative.
    Negative,
    /// The reading is `12`, but the text has `12²`, which may be a power.
    Power,
    /// The reading is `144`, but the raised digit of `12²` may mark a footnote.
    Footnote,
}

impl Numbers {
    pub fn new(text: &str, borders: &Borders, tokens: &Tokens) -> Self {
        let mut numbers = scan::scan(text, borders, tokens);
        numbers.readings.sort_unstable_by_key(|reading| reading.value);
        numbers
    }

    /// Finds the places of `number`, which is in JSON's syntax. `marks` is the number format of the
    /// whole document, and `language` is that of the locale.
    pub fn find(
        &self,
        text: &str,
        tokens: &Tokens,
        number: &str,
        marks: Marks,
        language: Option<Language>,
    ) -> Vec<Place> {
        let Some(value) = Value::parse(number) else { return Vec::new() };
        let first = self.readings.partition_point(|reading| reading.value < value);
        let equal = self.readings[first..].iter().take_while(|reading| reading.value == value);
        let places = equal.filter_map(|reading| reading.place(text, number, marks, language));
        places.map(|place| check_surroundings(text, tokens, place, number)).collect()
    }
}

/// Adds a doubt if the number may be part of a longer token, or is only a limit, as in `<0.01`.
fn check_surroundings(text: &str, tokens: &Tokens, place: Place, number: &str) -> Place {
    let span = place.span.clone();
    if place.rival.as_ref().is_some_and(|rival| !rival.yields_to_sibling) {
        place
    } else if let Some(token) = tokens.rival_of(&span) {
        // Extend a heading's number over its line, so that it has no doubt if another field matches
        // the heading's text.
        let line = head(&text[token.span.end..], |c| c != '\n');
        let end = token.span.end + if token.kind == Kind::ItemNumber { line.len() } else { 0 };
        let place = Place { fit: place.fit.max(Fit::Loose), ..place };
        match token.kind {
            Kind::Damaged => place.with_rival(token.span.clone(), token.meaning()),
            _ => place.or_part_of(token.span.start..end, token.meaning()),
        }
    } else if let Some((start, meaning)) = sign::bound(&text[..span.start]) {
        place.or_part_of(start..span.end, format!("{meaning} {number}"))
    } else {
        place
    }
}

impl Reading {
    /// The place for this reading, or `None` if the rest of the document rules the reading out.
    fn place(
        &self,
        text: &str,
        number: &str,
        marks: Marks,
        language: Option<Language>,
    ) -> Option<Place> {
        let (printed, whole) = (&text[self.span.clone()], self.whole.clone());
        // If the text has both `1` and `1.00`, prefer the one that is written like the value.
        let is_alike =
            number.contains('.') != printed.trim_start_matches('-').chars().all(is_digit);
        let fit = self.fit.max(if is_alike { Fit::Plain } else { Fit::Loose });
        let place = Place::new(self.span.clone(), fit);

        // Each assumption's verdict, and the power of ten that the opposite assumption would add.
        let on_point = self.assumes.map(|(point, has_fraction)| {
            (marks.on(point, text, &self.span), if has_fraction { 3 } else { -3 })
        });
        let on_word = self.meaning.map(|it| (it.verdict(language), it.to_other.into()));
        let mut open = None;
        for (verdict, power) in on_point.into_iter().chain(on_word) {
            match verdict {
                Verdict::Against => return None,
                Verdict::Open => open = open.or(Some(power)),
                Verdict::For => {}
            }
        }
        if let Some(power) = open {
            return Some(place.or_elsewhere(self.value.shifted(power)));
        }
        Some(match self.other {
            Other::Spaced if !marks.spaces_separate_numbers() => {
                // Where the decimal mark is a comma, it is usual to group digits with spaces.
                match text[whole.clone()].contains(',') {
                    true => place.with_rival(whole, "one number"),
                    false => place.or_part_of(whole, "one number"),
                }
            }
            Other::Unspaced
                if marks.spaces_separate_numbers()
                    || marks.is_count_and_price(text, &self.span) =>
            {
                place.with_rival(whole, "several numbers")
            }
            Other::None | Other::Spaced | Other::Unspaced => place,
            Other::Cells => place.with_rival(whole, "several numbers"),
            Other::Joined | Other::WithFraction => place.with_rival(whole, "one number"),
            Other::Power => place.with_rival(whole, "a power"),
            Other::Footnote => place.with_rival(whole, "a number with a footnote's mark"),
            Other::Negative => place.with_rival(whole, self.value.negated()),
            Other::Scaled(power) => place.with_rival(whole, self.value.shifted(power.into())),
        })
    }
}
