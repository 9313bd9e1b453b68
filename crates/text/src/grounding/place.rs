//! One place in a text where a value occurs.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub span: Range<usize>,
    pub fit: Fit,
    pub rival: Option<Box<Rival>>,
}

/// How closely the printed form matches the value, from best to worst. It ranks places that are all
/// valid evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Plain,
    /// Printed in an unexpected form, such as `1.00` for `1`.
    Loose,
    /// Wrapped over several lines of a table's cell, so the span includes other cells.
    Wrapped,
    /// A number in words. Digits are preferred.
    InWords,
    /// Probably part of something else, as a single Chinese numeral is often part of a word.
    Fragment,
}

/// Another way to read a place.
#[derive(Clone, Debug)]
pub(super) struct Rival {
    /// The span of the ambiguous text. It may be longer than the place.
    pub printed: Range<usize>,
    pub meaning: String,
    /// Whether this reading is ruled out if another field is found in the rest of `printed`. In
    /// `2 100.00`, a quantity of 2 shows that the price is 100 and not 2100.
    pub yields_to_sibling: bool,
    /// Whether a locale would choose between the two readings.
    pub is_regional: bool,
}

impl Place {
    pub fn new(span: Range<usize>, fit: Fit) -> Self {
        Self { span, fit, rival: None }
    }

    /// Marks the place as ambiguous: the text at `printed` may also have this `meaning`.
    pub fn with_rival(self, printed: Range<usize>, meaning: impl ToString) -> Self {
        let meaning = meaning.to_string();
        let rival = Rival { printed, meaning, yields_to_sibling: false, is_regional: false };
        Self { rival: Some(Box::new(rival)), ..self }
    }

    /// As [`Self::with_rival`], but the doubt is dropped if another leaf matches some other part of
    /// `printed`.
    pub fn or_part_of(self, printed: Range<usize>, meaning: impl ToString) -> Self {
        let mut place = self.with_rival(printed, meaning);
        place.rival.iter_mut().for_each(|rival| rival.yields_to_sibling = true);
        place
    }

    /// Marks the place as ambiguous, because it has this other `meaning` in other countries.
    pub fn or_elsewhere(self, meaning: impl ToString) -> Self {
        let span = self.span.clone();
        let mut place = self.with_rival(span, meaning);
        place.rival.iter_mut().for_each(|rival| rival.is_regional = true);
        place
    }

    /// The same place in another text. `to` converts a span to that text's offsets.
    pub fn moved(mut self, to: impl Fn(&Range<usize>) -> Range<usize>) -> Self {
        self.span = to(&self.span);
        if let Some(rival) = &mut self.rival {
            rival.printed = to(&rival.printed);
        }
        self
    }
}
