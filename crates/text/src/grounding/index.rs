//! The indexes that find every occurrence of a value in one text.

use std::sync::{Arc, OnceLock};

use super::chars::{is_digit, plain};
use super::csv::Borders;
use super::dates::{Dates, Moment};
use super::enum_labels::is_given_as_value;
use super::numbers::{Marks, Numbers, is_number};
use super::pages::margins;
use super::passage::Context;
use super::place::Place;
use super::sought::SoughtKind;
use super::tokens::{Kind, Token, Tokens};
use super::words::{Columns, Unmarked, Words, within_cell, within_column};

/// Each part is built when it is first needed.
pub(super) struct Index {
    text: Arc<str>,
    borders: OnceLock<Borders>,
    words: OnceLock<Words>,
    unmarked: OnceLock<Option<Unmarked>>,
    without_margins: OnceLock<Option<Unmarked>>,
    columns: OnceLock<Columns>,
    numbers: OnceLock<Numbers>,
    dates: OnceLock<Dates>,
    tokens: OnceLock<Tokens>,
}

impl Index {
    pub fn new(text: Arc<str>) -> Self {
        Self {
            text,
            borders: OnceLock::new(),
            words: OnceLock::new(),
            unmarked: OnceLock::new(),
            without_margins: OnceLock::new(),
            columns: OnceLock::new(),
            numbers: OnceLock::new(),
            dates: OnceLock::new(),
            tokens: OnceLock::new(),
        }
    }

    pub fn find(&self, value: &str, kind: SoughtKind, context: Context<'_>) -> Vec<Place> {
        match kind {
            _ if value.is_empty() => Vec::new(),
            SoughtKind::Quote if !value.contains(char::is_alphanumeric) => Vec::new(),
            SoughtKind::Text => {
                let places = self.find_text(value, context).into_iter();
                places.map(|place| within_cell(&self.text, place)).collect()
            }
            SoughtKind::Quote => or(self.find_text(value, context), || {
                without_outer_punctuation(value)
                    .map_or_else(Vec::new, |it| self.find_text(it, context))
            }),
            SoughtKind::Label => {
                let doubted = |place: Place| match is_given_as_value(&self.text, &place.span) {
                    true => place,
                    false => {
                        let span = place.span.clone();
                        place.with_rival(span, "something else: a label's word in a sentence is no evidence for it, so ground the field by a quote")
                    }
                };
                self.find_text(value, context).into_iter().map(doubted).collect()
            }
            SoughtKind::Number => or(self.find_number(value, context), || {
                // An account or a tax number, such as `774-00-01-454`. A date has fewer digits.
                let is_long = value.len() > 8 && value.bytes().all(|byte| byte.is_ascii_digit());
                if is_long { self.find_words(value) } else { Vec::new() }
            }),
            SoughtKind::TextOrDate => {
                let places = Moment::parse(value).map(|moment| {
                    let all: Vec<_> = context.indexes().map(Self::dates).collect();
                    self.dates().find(moment, &all, context.locale.order)
                });
                or(places.unwrap_or_default(), || self.find_text(value, context))
            }
        }
    }

    fn find_text(&self, value: &str, context: Context<'_>) -> Vec<Place> {
        let places = self.find_words(value);
        if is_number(value) {
            return or(places, || self.find_number_as_text(value, context));
        }
        let search =
            |index: &Option<Unmarked>| index.iter().flat_map(|it| it.find(value)).collect();
        let places =
            or(places, || search(self.unmarked.get_or_init(|| Unmarked::new(&self.text, &[]))));
        let places = or(places, || {
            search(self.without_margins.get_or_init(|| {
                let margins = margins(&self.text);
                margins.first().and_then(|_| Unmarked::new(&self.text, &margins))
            }))
        });
        or(places, || self.columns.get_or_init(|| Columns::new(&self.text)).find(value))
    }

    /// Finds a string that holds a number. `1234.5` matches `1,234.50`, and `9.00` matches
    /// `RM9.00`. But `7` does not match `007`, and `1.1` does not match `1.10`.
    fn find_number_as_text(&self, value: &str, context: Context<'_>) -> Vec<Place> {
        let mut places = self.find_number(value, context);
        places.retain(|place| {
            let printed = &self.text[place.span.clone()];
            printed == value && value.contains('.')
                || printed.contains(|c: char| !c.is_ascii_digit() && c != '.' && c != '-')
        });
        places
    }

    fn find_words(&self, value: &str) -> Vec<Place> {
        let words = self.words.get_or_init(|| Words::new(&self.text));
        let places = words.find(&self.text, self.borders(), value).into_iter();
        let places = places.filter_map(|place| within_column(&self.text, place));
        if !value.contains(is_digit) || value.contains(char::is_lowercase) {
            return places.collect();
        }
        // `0048 2291` is not the account `0048 2291 7735 06`.
        let check = |place: Place| {
            let span = place.span.clone();
            let is_longer = |it: &&Token| it.kind == Kind::LongNumber && it.span != span;
            match self.tokens().around(&span).find(is_longer) {
                Some(token) => place.or_part_of(token.span.clone(), token.meaning()),
                None => place,
            }
        };
        places.map(check).collect()
    }

    fn find_number(&self, number: &str, context: Context<'_>) -> Vec<Place> {
        let marks = context.indexes().map(|index| index.numbers().marks);
        let marks = marks.fold(Marks::expecting(context.locale.point), Marks::and);
        self.numbers().find(&self.text, self.tokens(), number, marks, context.locale.language)
    }

    fn borders(&self) -> &Borders {
        self.borders.get_or_init(|| Borders::new(&self.text))
    }

    fn numbers(&self) -> &Numbers {
        self.numbers.get_or_init(|| Numbers::new(&self.text, self.borders(), self.tokens()))
    }

    fn tokens(&self) -> &Tokens {
        self.tokens.get_or_init(|| Tokens::new(&self.text, self.dates(), self.borders()))
    }

    fn dates(&self) -> &Dates {
        self.dates.get_or_init(|| Dates::new(&self.text))
    }
}

/// A quote without the quotation marks around it and the punctuation that closes it. `None` if it has
/// neither, or if it has an ellipsis, which must be the document's own.
fn without_outer_punctuation(quote: &str) -> Option<&str> {
    let is_quotation_mark = |c| matches!(plain(c), '"' | '\'');
    let inner = quote.trim_start_matches(is_quotation_mark);
    let inner =
        inner.trim_end_matches(|c| is_quotation_mark(c) || matches!(c, '.' | ',' | ';' | ':'));
    let is_shorter = inner.len() < quote.len() && inner.contains(char::is_alphanumeric);
    (is_shorter && !quote.contains("..")).then_some(inner)
}

fn or(places: Vec<Place>, others: impl FnOnce() -> Vec<Place>) -> Vec<Place> {
    if places.is_empty() { others() } else { places }
}
