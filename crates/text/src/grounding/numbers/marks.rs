//! Learns a document's number format from its unambiguous numbers, to decide how to read `1.250`
//! and `2 100`.

use std::ops::Range;

use super::notation::{Group, ParsedNumber, span_of};
use super::surroundings::{has_currency, has_point_currency};
use crate::grounding::chars::{head, is_blank, is_letter, is_one_of, without_head, without_tail};

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grounding) enum Point {
    Dot,
    Comma,
}

impl Point {
    pub fn of(c: char) -> Option<Self> {
        match c {
            '.' => Some(Self::Dot),
            ',' => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn other(self) -> Self {
        if self == Self::Dot { Self::Comma } else { Self::Dot }
    }
}

pub(super) enum Verdict {
    For,
    Open,
    Against,
}

/// The weight of an amount or a measure as evidence for its decimal mark. A bare `12.50`, which may be
/// a time, has a weight of one.
const FIRM: usize = 2;
/// A decimal mark is taken as the document's if it has at least this many times the weight of the
/// other.
const MAJORITY: usize = 4;

const UNITS: &str = "mg g kg t lb lbs oz ml cl l mm cm m km mi ft kWh";
const CLOCKS: &str = "am pm uhr uur h hrs";

#[derive(Clone, Copy, Default)]
pub(in crate::grounding) struct Marks {
    /// The weight of the numbers that have each decimal mark.
    points: [usize; 2],
    /// How many amounts of a thousand or more are not grouped with spaces.
    unspaced: usize,
    /// How many numbers are certainly grouped with spaces, as `12 050` is.
    spaced: usize,
    /// The decimal mark of the user's locale.
    expected: Option<Point>,
}

impl Marks {
    pub fn expecting(expected: Option<Point>) -> Self {
        Self { expected, ..Self::default() }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            points: [0, 1].map(|point| self.points[point] + other.points[point]),
            unspaced: self.unspaced + other.unspaced,
            spaced: self.spaced + other.spaced,
            expected: self.expected.or(other.expected),
        }
    }

    /// Adds an unambiguous number to the evidence.
    pub(super) fn count(&mut self, text: &str, groups: &[Group], parsed: ParsedNumber) {
        let ([first, .., last], span) = (groups, span_of(groups)) else { return };
        if groups[1].joint == Some(' ') {
            return self.spaced += usize::from(groups[1].has_leading_zero);
        }
        self.unspaced += usize::from(groups.len() > 2 || first.len > 3);

        let (before, after) = (&text[..span.start], without_head(&text[span.end..], is_blank));
        let unit = head(after, is_letter);
        let is_measure =
            after.starts_with('%') || is_one_of(unit, UNITS) || has_currency(text, &span);
        // These are not decimals: the section number `3.1`, the time `10.30 Uhr` and the date
        // `12.03.`
        let lead = without_tail(before, is_blank);
        let is_label = last.len == 1
            || is_one_of(unit, CLOCKS)
            || first.has_leading_zero && first.len > 1
            || (lead.is_empty() || lead.ends_with('\n')) && unit.starts_with(char::is_uppercase);
        if let Some(point) = parsed.point {
            self.points[point as usize] +=
                if is_measure || groups.len() > 2 { FIRM } else { usize::from(!is_label) };
        }
    }

    /// Whether the number at `span` has `point` for its decimal mark.
    pub(super) fn on(self, point: Point, text: &str, span: &Range<usize>) -> Verdict {
        let (ours, theirs) = (self.points[point as usize], self.points[point.other() as usize]);
        let is_shown = |ours: usize, theirs: usize| ours >= FIRM.max(theirs * MAJORITY);
        // Nobody prints a dollar, a pound or a yen with a decimal comma and three places.
        let has_thousands_comma =
            || text[span.clone()].contains([',', '，']) && has_point_currency(text, span);
        if is_shown(theirs, ours) {
            Verdict::Against
        } else if is_shown(ours, theirs) {
            Verdict::For
        } else if let Some(expected) = self.expected {
            let mark = if has_thousands_comma() { Point::Dot } else { expected };
            if mark == point { Verdict::For } else { Verdict::Against }
        } else if theirs == 0 && (ours > 0 || point == Point::Dot && has_thousands_comma()) {
            Verdict::For
        } else {
            Verdict::Open
        }
    }

    /// Whether the span is a count and a price, like the `4 125.00` of `Gate bolt 4 125.00`. Few
    /// who group digits with spaces write a decimal point. So it is read as one number only if it
    /// has a currency, fills a cell, or the document has a similar amount.
    pub(super) fn is_count_and_price(self, text: &str, span: &Range<usize>) -> bool {
        let is_cell =
            text[..span.start].ends_with("  ") || text[..span.start].ends_with(['\t', '|']);
        text[span.clone()].contains('.')
            && self.spaced == 0
            && !is_cell
            && !has_currency(text, span)
    }

    pub(super) fn spaces_separate_numbers(self) -> bool {
        self.unspaced > 0 && self.spaced == 0
    }
}
