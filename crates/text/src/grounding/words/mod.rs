//! Finds text, whatever its spacing, letter case and typography.
//!
//! A text is split into pieces (runs of letters or digits) and the gaps between them. The value's
//! pieces must match the source's, letter for letter. Then `gaps` compares the spacing and
//! punctuation between them, and `edges` checks the text on either side.

mod cells;
mod columns;
mod crossing;
mod edges;
mod gaps;
mod pieces;
mod unmarked;

pub(super) use self::columns::Columns;
pub(super) use self::crossing::{within_cell, within_column};
use self::pieces::Pieces;
pub(super) use self::unmarked::Unmarked;
use super::csv::Borders;
use super::place::{Fit, Place};

/// The index sorts the pieces by this many bytes of the letters that start at each.
const DEPTH: usize = 32;

pub(super) struct Words {
    pieces: Pieces,
    /// The indexes of the pieces, sorted by the text that starts at each, as in a suffix array.
    sorted: Vec<usize>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let pieces = Pieces::new(text);
        let mut sorted: Vec<_> = (0..pieces.len()).collect();
        sorted.sort_unstable_by_key(|&index| pieces.letters_from(index, DEPTH));
        Self { pieces, sorted }
    }

    /// Finds the places of `value`. `text` must be the text that this index was built from.
    pub fn find(&self, text: &str, borders: &Borders, value: &str) -> Vec<Place> {
        let wanted = Pieces::new(value);
        if wanted.len() == 0 {
            let place = |(at, _)| Place::new(at..at + value.len(), Fit::Plain);
            return text.match_indices(value).map(place).collect();
        }
        let gaps = gaps::Wanted::new(value, &wanted);
        let (mut places, mut joined) = (Vec::<Place>::new(), Vec::new());
        for first in self.candidates(&wanted) {
            if places.last().is_some_and(|last| self.pieces.span(first).start < last.span.end) {
                continue;
            }
            let run = self.pieces.run_of(first, wanted.letters());
            if let Some((span, joins_digits)) =
                run.and_then(|run| gaps.span_in(text, &self.pieces, run))
            {
                let found = if joins_digits { &mut joined } else { &mut places };
                found.extend(edges::place(text, borders, span, value));
            }
        }
        // Prefer matches that join no digits. If the text has `A12`, then `A1 2` is probably
        // another code and its quantity.
        if places.is_empty() { joined } else { places }
    }

    /// The pieces at which the value may start, in order.
    fn candidates(&self, wanted: &Pieces) -> Vec<usize> {
        let like = |index: usize| {
            let window = wanted.letters_from(index, DEPTH);
            let letters = |&piece: &usize| self.pieces.letters_from(piece, window.len());
            let rest = &self.sorted[self.sorted.partition_point(|piece| letters(piece) < window)..];
            (wanted.offset(index), &rest[..rest.partition_point(|piece| letters(piece) == window)])
        };
        let mut rarest = like(0);
        // If many places start like the value, search for its rarest part instead.
        if rarest.1.len() > DEPTH && wanted.letters().len() > DEPTH {
            rarest =
                (0..wanted.len()).map(like).min_by_key(|(_, like)| like.len()).unwrap_or(rarest);
        }
        let (offset, pieces) = rarest;
        let first = |&piece: &usize| match offset {
            0 => Some(piece),
            _ => self.pieces.at_offset(self.pieces.offset(piece).checked_sub(offset)?),
        };
        let mut firsts: Vec<_> = pieces.iter().filter_map(first).collect();
        firsts.sort_unstable();
        firsts
    }
}
