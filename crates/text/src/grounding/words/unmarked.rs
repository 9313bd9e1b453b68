//! Finds text as a reader sees it, when the source has markup, symbols or a page footer that a copy
//! would leave out.
//!
//! The source is rewritten without them, and that text is searched in the usual way.

use std::ops::Range;

use super::Words;
use crate::grounding::chars::{head, is_one_of};
use crate::grounding::csv::Borders;
use crate::grounding::place::{Fit, Place};

/// The tags that may stand inside a sentence. Any other tag separates two values.
const INLINE_TAGS: &str = "a b i u em strong span font mark code small sup sub";
/// The most bytes of a tag, or of a link's address.
const LONGEST: usize = 300;

const SPELLINGS: [(&str, &str); 17] = [
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&nbsp;", " "),
    // The `>` that marks a quoted line in a mail or in Markdown.
    ("\n>", "\n"),
    ("\\_", "_"),
    ("\\$", "$"),
    ("®", ""),
    ("™", ""),
    ("²", "2"),
    ("³", "3"),
    ("㈱", "(株)"),
    ("㈲", "(有)"),
    // The Arabic article loses its first letter after the preposition `ل`.
    ("لل", "لال"),
    // This only stretches an Arabic word.
    ("\u{640}", ""),
];

pub(in crate::grounding) struct Unmarked {
    text: String,
    words: Words,
    borders: Borders,
    /// Each part that was replaced: where it is in `text`, and where in the source.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

/// If `rest` starts with markup: its length, and what a reader sees in its place.
fn markup<'a>(rest: &str, first: char, buffer: &'a mut [u8; 4]) -> Option<(usize, &'a str)> {
    let up_to = |end: u8| Some(rest.bytes().take(LONGEST).position(|byte| byte == end)? + 1);
    match first {
        '<' => match head(rest[1..].trim_start_matches('/'), char::is_alphanumeric) {
            name if is_one_of(name, "br") => Some((up_to(b'>')?, "\n")),
            name => is_one_of(name, INLINE_TAGS).then(|| Some((up_to(b'>')?, "")))?,
        },
        '&' if rest.starts_with("&#") => {
            let code = &rest[2..up_to(b';')? - 1];
            let number =
                code.strip_prefix('x').map_or(code.parse(), |it| u32::from_str_radix(it, 16));
            Some((code.len() + 3, char::from_u32(number.ok()?)?.encode_utf8(buffer)))
        }
        // A citation at the end of a clause, as in `adults [7].`
        '[' => {
            let numbers = head(&rest[1..], |c| c.is_ascii_digit() || matches!(c, ',' | '-' | '–'));
            let after = rest[1 + numbers.len()..].strip_prefix(']')?;
            let is_citation = !numbers.is_empty() && after.starts_with(['.', ',', ';']);
            is_citation.then_some((numbers.len() + 2, ""))
        }
        ']' if rest.starts_with("](") => Some((up_to(b')')?, "")),
        // Hebrew and Arabic are mostly written without their vowel signs.
        '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{652}' => {
            Some((first.len_utf8(), ""))
        }
        _ if first.is_ascii() && !matches!(first, '&' | '\n' | '\\') => None,
        _ => SPELLINGS.iter().find(|it| rest.starts_with(it.0)).map(|it| (it.0.len(), it.1)),
    }
}

impl Unmarked {
    /// Leaves out the markup, and the lines at `skipped`. `None` if there is nothing to leave out.
    pub fn new(source: &str, skipped: &[Range<usize>]) -> Option<Self> {
        let (mut text, mut changes, mut done) = (String::new(), Vec::new(), 0);
        let mut skipped = skipped.iter().peekable();
        for (at, c) in source.char_indices() {
            let line = skipped.next_if(|line| line.start == at).map(|line| (line.len(), "\n"));
            let mut buffer = [0; 4];
            if at >= done
                && let Some((len, seen)) = line.or_else(|| markup(&source[at..], c, &mut buffer))
            {
                text.extend([&source[done..at], seen]);
                done = at + len;
                changes.push((text.len() - seen.len()..text.len(), at..done));
            }
        }
        changes.first()?;
        text.push_str(&source[done..]);
        Some(Self { words: Words::new(&text), borders: Borders::new(&text), text, changes })
    }

    pub fn find(&self, value: &str) -> Vec<Place> {
        let places = self.words.find(&self.text, &self.borders, value).into_iter();
        let in_source =
            |span: &Range<usize>| self.origin(span.start).start..self.origin(span.end - 1).end;
        places.map(|place| Place { fit: Fit::Loose, ..place.moved(in_source) }).collect()
    }

    /// The bytes of the source that one byte of `text` came from.
    fn origin(&self, at: usize) -> Range<usize> {
        let started = self.changes.partition_point(|(ours, _)| ours.start <= at);
        match self.changes[..started].last() {
            Some((ours, theirs)) if at < ours.end => theirs.clone(),
            Some((ours, theirs)) => theirs.end + at - ours.end..theirs.end + at - ours.end + 1,
            None => at..at + 1,
        }
    }
}
