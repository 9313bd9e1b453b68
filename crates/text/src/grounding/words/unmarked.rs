//! Finds text when the source has symbols, footnotes' marks or a page footer that a copy would
//! leave out or spell differently.
//!
//! The source is rewritten without them, and that text is searched in the usual way.

use std::ops::Range;

use super::Words;
use crate::grounding::chars::{head, is_digit, is_letter};
use crate::grounding::csv::Borders;
use crate::grounding::markup::tag_len;
use crate::grounding::place::{Fit, Place};
use crate::grounding::raised::{self, Role};
use crate::grounding::rewritten::{Edit, Rewritten};

const SPELLINGS: [(&str, &str); 9] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    // The `>` that marks a quoted line in a mail or in Markdown.
    ("\n>", "\n"),
    ("®", ""),
    ("™", ""),
    ("㈱", "(株)"),
    ("㈲", "(有)"),
    // The Arabic article loses its first letter after the preposition `ل`.
    ("لل", "لال"),
    // This only stretches an Arabic word.
    ("\u{640}", ""),
];

pub(in crate::grounding) struct Unmarked {
    rewritten: Rewritten,
    words: Words,
    borders: Borders,
}

/// How a copy may spell what starts at `at`, if that differs from the source.
fn respelling(source: &str, at: usize, first: char) -> Option<Edit> {
    let (before, rest) = source.split_at(at);
    let edit = |len: usize, text: &'static str| Edit::new(at..at + len, text);
    match first {
        '<' => {
            let name = head(rest[1..].trim_start_matches('/'), char::is_alphanumeric);
            name.eq_ignore_ascii_case("br").then(|| Some(edit(tag_len(rest)?, "\n")))?
        }
        // A citation at the end of a clause, as in `adults [7].`
        '[' => {
            let numbers = head(&rest[1..], |c| c.is_ascii_digit() || matches!(c, ',' | '-' | '–'));
            let after = rest[1 + numbers.len()..].strip_prefix(']')?;
            let is_citation = !numbers.is_empty() && after.starts_with(['.', ',', ';']);
            is_citation.then(|| edit(numbers.len() + 2, ""))
        }
        // Hebrew and Arabic are mostly written without their vowel signs.
        '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{652}' => {
            Some(edit(first.len_utf8(), ""))
        }
        _ if first.is_ascii() && !matches!(first, '&' | '\n') => None,
        _ if raised::is_raised(first) && !before.ends_with(raised::is_raised) => {
            let mark = raised::mark(rest);
            match raised::role(before, mark) {
                Role::Footnote => {
                    (!rest[mark.len()..].starts_with(is_digit)).then(|| edit(mark.len(), ""))
                }
                // `m2` is a way to write `m²`, but `103` is not a way to write `10³`.
                _ => before
                    .ends_with(is_letter)
                    .then(|| Edit::new(at..at + mark.len(), raised::lowered(mark))),
            }
        }
        _ => SPELLINGS.iter().find(|it| rest.starts_with(it.0)).map(|it| edit(it.0.len(), it.1)),
    }
}

impl Unmarked {
    /// Respells the source, and leaves out the lines at `skipped`. `None` if nothing changes.
    pub fn new(source: &str, skipped: &[Range<usize>]) -> Option<Self> {
        let (mut edits, mut skipped) = (Vec::<Edit>::new(), skipped.iter().peekable());
        for (at, c) in source.char_indices() {
            let line = skipped.next_if(|line| line.start == at);
            if edits.last().is_none_or(|last| last.span.end <= at) {
                let line = line.map(|line| Edit::new(line.clone(), "\n"));
                edits.extend(line.or_else(|| respelling(source, at, c)));
            }
        }
        edits.first()?;
        let rewritten = Rewritten::new(source, &edits);
        let (words, borders) = (Words::new(&rewritten.text), Borders::new(&rewritten.text));
        Some(Self { rewritten, words, borders })
    }

    pub fn find(&self, value: &str) -> Vec<Place> {
        let places = self.words.find(&self.rewritten.text, &self.borders, value).into_iter();
        let in_source = |span: &Range<usize>| self.rewritten.in_original(span);
        places.map(|place| Place { fit: Fit::Loose, ..place.moved(in_source) }).collect()
    }
}
