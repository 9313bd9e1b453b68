//! One text, and every place of a value in it.

use std::sync::{Arc, OnceLock};

use super::chars::lines;
use super::csv::Borders;
use super::dates::{Dates, Moment};
use super::numbers::{Marks, Numbers, is_number};
use super::place::Place;
use super::sought::SoughtKind;
use super::words::{Columns, Unmarked, Words};

/// Each index is built when it is first needed.
pub(super) struct Passage {
    pub text: Arc<str>,
    /// Where the text starts in the whole input, if it is in that.
    pub offset: Option<usize>,
    line_starts: OnceLock<Vec<usize>>,
    borders: OnceLock<Borders>,
    words: OnceLock<Words>,
    unmarked: OnceLock<Option<Unmarked>>,
    columns: OnceLock<Columns>,
    numbers: OnceLock<Numbers>,
    dates: OnceLock<Dates>,
}

impl Passage {
    pub fn new(text: Arc<str>, offset: Option<usize>) -> Self {
        Self {
            text,
            offset,
            line_starts: OnceLock::new(),
            borders: OnceLock::new(),
            words: OnceLock::new(),
            unmarked: OnceLock::new(),
            columns: OnceLock::new(),
            numbers: OnceLock::new(),
            dates: OnceLock::new(),
        }
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| lines(&self.text).map(|(start, _)| start).collect())
    }

    /// `document` has this passage and those that settle how its numbers and dates read.
    pub fn find(&self, value: &str, kind: SoughtKind, document: &[Self]) -> Vec<Place> {
        match kind {
            SoughtKind::Text | SoughtKind::Quote => self.find_text(value, document),
            SoughtKind::Number => or(self.find_number(value, document), || {
                // An account or a tax number, such as `774-00-01-454`. A date has fewer digits.
                let is_long = value.len() > 8 && value.bytes().all(|byte| byte.is_ascii_digit());
                if is_long { self.find_words(value) } else { Vec::new() }
            }),
            SoughtKind::TextOrDate => {
                let dates = || document.iter().map(Self::dates).collect::<Vec<_>>();
                let places = Moment::parse(value).map(|moment| self.dates().find(moment, &dates()));
                or(places.unwrap_or_default(), || self.find_text(value, document))
            }
        }
    }

    fn find_text(&self, value: &str, document: &[Self]) -> Vec<Place> {
        or(self.find_words(value), || {
            if !is_number(value) {
                let unmarked = self.unmarked.get_or_init(|| Unmarked::new(&self.text)).as_ref();
                return or(unmarked.map(|it| it.find(value)).unwrap_or_default(), || {
                    self.columns.get_or_init(|| Columns::new(&self.text)).find(value)
                });
            }
            // As text, `1234.5` may be `1,234.50`, and `9.00` is in `RM9.00`. But `7` is not `007`,
            // and `1.1` is not `1.10`.
            let mut places = self.find_number(value, document);
            places.retain(|place| {
                let printed = &self.text[place.span.clone()];
                printed == value && value.contains('.')
                    || printed.contains(|c: char| !c.is_ascii_digit() && c != '.' && c != '-')
            });
            places
        })
    }

    fn find_words(&self, value: &str) -> Vec<Place> {
        self.words.get_or_init(|| Words::new(&self.text)).find(&self.text, self.borders(), value)
    }

    fn find_number(&self, number: &str, document: &[Self]) -> Vec<Place> {
        let marks = document.iter().map(|passage| passage.numbers().marks);
        self.numbers().find(&self.text, number, marks.fold(Marks::default(), Marks::and))
    }

    fn borders(&self) -> &Borders {
        self.borders.get_or_init(|| Borders::new(&self.text))
    }

    fn numbers(&self) -> &Numbers {
        self.numbers.get_or_init(|| Numbers::new(&self.text, self.borders()))
    }

    fn dates(&self) -> &Dates {
        self.dates.get_or_init(|| Dates::new(&self.text))
    }
}

fn or(places: Vec<Place>, others: impl FnOnce() -> Vec<Place>) -> Vec<Place> {
    if places.is_empty() { others() } else { places }
}
