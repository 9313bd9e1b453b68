//! Cuts a text into pieces: runs of letters, runs of digits, and single other characters.

use std::ops::Range;

use crate::grounding::chars::{is_digit, is_invisible, is_mark, is_word, plain};
use crate::grounding::fold::fold_into;

/// The prepositions, conjunctions and articles that Hebrew and Arabic write as a word's first letter.
pub(super) fn is_prefix_letter(c: char) -> bool {
    matches!(c, 'ו' | 'ש' | 'ב' | 'ל' | 'מ' | 'כ' | 'ה' | 'و' | 'ف' | 'ب' | 'ل' | 'ك')
}

/// Spaces, and the punctuation that a correct copy of the text may add, drop or change.
fn is_gap(c: char) -> bool {
    c.is_whitespace()
        || is_invisible(c)
        || matches!(plain(c), '-' | '.' | ',' | '/' | '(' | ')' | '*' | '_' | '`' | '…')
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Letter,
    Digit,
    /// A Hebrew or Arabic prefix letter, in the first or second position of a word.
    Prefix(u8),
    Other,
}

pub(super) struct Pieces {
    /// All the pieces joined together, with their case, width and accents normalized.
    letters: String,
    /// Where each piece starts in `letters`, and where it is in the text.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Pieces {
    pub fn new(text: &str) -> Self {
        let (mut letters, mut last) = (String::with_capacity(text.len()), Class::Gap);
        let mut pieces: Vec<(usize, Range<usize>)> = Vec::new();
        for (at, c) in text.char_indices() {
            let class = match last {
                _ if is_gap(c) => Class::Gap,
                _ if is_digit(c) => Class::Digit,
                Class::Gap | Class::Other if is_prefix_letter(c) => Class::Prefix(1),
                Class::Prefix(1) if is_prefix_letter(c) => Class::Prefix(2),
                _ if is_word(c) => Class::Letter,
                _ => Class::Other,
            };
            let goes_on = class == last && matches!(class, Class::Letter | Class::Digit)
                || is_mark(c) && last != Class::Gap;
            last = class;
            if class == Class::Gap {
                continue;
            }
            match pieces.last_mut() {
                Some((_, span)) if goes_on => span.end = at + c.len_utf8(),
                _ => pieces.push((letters.len(), at..at + c.len_utf8())),
            }
            fold_into(&mut letters, c);
        }
        Self { letters, pieces }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn letters(&self) -> &str {
        &self.letters
    }

    /// Where a piece starts in the letters. Past the last piece, that is their end.
    pub fn offset(&self, index: usize) -> usize {
        self.pieces.get(index).map_or(self.letters.len(), |(offset, _)| *offset)
    }

    pub fn at_offset(&self, offset: usize) -> Option<usize> {
        self.pieces.binary_search_by_key(&offset, |(offset, _)| *offset).ok()
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.pieces[index].1.clone()
    }

    pub fn piece(&self, index: usize) -> &str {
        &self.letters[self.offset(index)..self.offset(index + 1)]
    }

    pub fn letters_from(&self, index: usize, most: usize) -> &[u8] {
        let rest = &self.letters.as_bytes()[self.offset(index)..];
        &rest[..most.min(rest.len())]
    }

    /// What is before a piece in `text`. Past the last piece, that is the rest of the text.
    pub fn gap_before<'a>(&self, text: &'a str, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |previous| self.span(previous).end);
        &text[start..self.pieces.get(index).map_or(text.len(), |(_, span)| span.start)]
    }

    /// The range of whole pieces, starting at `first`, whose text equals `letters`.
    pub fn run_of(&self, first: usize, letters: &str) -> Option<Range<usize>> {
        if self.letters_from(first, letters.len()) != letters.as_bytes() {
            return None;
        }
        let end = self.offset(first) + letters.len();
        let after = (first..=self.len()).find(|&index| self.offset(index) >= end)?;
        (self.offset(after) == end).then_some(first..after)
    }
}
