//! Divides a text into pages at its form feeds, and finds the headers and footers.

use std::collections::HashMap;
use std::ops::Range;

use super::chars::{is_digit, is_one_of};

/// Tells which page of a text a byte is on.
#[derive(Clone, Debug)]
pub struct Pages {
    form_feeds: Vec<usize>,
}

impl Pages {
    /// Finds the form feeds of a text.
    pub fn new(text: &str) -> Self {
        Self { form_feeds: memchr::memchr_iter(b'\x0c', text.as_bytes()).collect() }
    }

    /// The page that has the byte at `offset`, counted from 1.
    pub fn at(&self, offset: usize) -> usize {
        self.form_feeds.partition_point(|&end| end < offset) + 1
    }
}

/// The most lines of a header, and of a footer.
const MARGIN_LINES: usize = 3;

pub(super) const PAGE: &str = "page pg seite página pagina strona sida";

/// A line that is not blank.
struct Line<'a> {
    span: Range<usize>,
    text: &'a str,
    follows_blank: bool,
    starts_page: bool,
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    let (mut follows_blank, mut starts_page) = (false, true);
    for raw in text.split_inclusive(['\n', '\x0c']) {
        let (span, text) = (start..start + raw.len(), raw.trim());
        start = span.end;
        if !text.is_empty() {
            lines.push(Line { span, text, follows_blank, starts_page });
            // Text that has lost its form feeds still shows where a page ended.
            starts_page = is_page_label(text);
        }
        follows_blank = text.is_empty();
        starts_page |= raw.ends_with('\x0c');
    }
    lines
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_page_number(word: &str) -> bool {
    word.len() <= 4 && (word.chars().all(is_digit) || word.chars().all(|c| "ivx".contains(c)))
}

/// `Page 3`, `Page 3 of 9` or `- 3 -`, and nothing else.
fn is_page_label(line: &str) -> bool {
    match words(line).take(5).collect::<Vec<_>>()[..] {
        [number] => is_page_number(number) && line.starts_with('-') && line.ends_with('-'),
        [page, number] => is_one_of(page, PAGE) && is_page_number(number),
        [page, number, .., last] => {
            is_one_of(page, PAGE) && is_page_number(number) && is_page_number(last)
        }
        [] => false,
    }
}

fn ends_clause(line: &str) -> bool {
    line.trim_end_matches(['"', '”', ')']).ends_with(['.', ',', ';', ':', '?', '!'])
}

/// Whether a line at a page's edge looks like a header or a footer, and not like part of a
/// sentence. `body` is the next line towards the middle of the page.
fn looks_like_margin(line: &Line<'_>, body: Option<&Line<'_>>) -> bool {
    if words(line.text).all(is_page_number) && !line.text.contains(['.', ',']) {
        return words(line.text).count() <= 2;
    }
    if is_page_label(line.text) {
        return true;
    }
    if ends_clause(line.text) || line.text.starts_with(char::is_lowercase) {
        return false;
    }
    let is_set_apart = body.is_some_and(|body| {
        let (upper, lower) =
            if body.span.start < line.span.start { (body, line) } else { (line, body) };
        // After a finished sentence, a blank line only starts the next paragraph.
        lower.follows_blank && !ends_clause(upper.text)
    });
    let has_lower_case = |line: &Line<'_>| line.text.contains(char::is_lowercase);
    let is_title = line.text.len() >= 8
        && words(line.text).all(|word| is_one_of(word, "of and for the to") || !word.starts_with(char::is_lowercase))
        // A whole clause may be in capitals.
        && (has_lower_case(line) || body.is_some_and(has_lower_case));
    is_set_apart || is_title
}

/// The lines of headers and footers, in order.
pub(super) fn margins(text: &str) -> Vec<Range<usize>> {
    let lines = lines(text);
    let pages: Vec<_> = lines.chunk_by(|_, next| !next.starts_page).collect();
    if pages.len() < 2 {
        return Vec::new();
    }
    // A running header is the same on each page, but for its numbers and spacing.
    let shape = |line: &Line<'_>| line.text.replace(|c: char| is_digit(c) || c.is_whitespace(), "");
    let mut repeats = HashMap::<_, usize>::new();
    for page in &pages {
        let bottom = page.len().saturating_sub(MARGIN_LINES).max(MARGIN_LINES);
        for line in page.iter().take(MARGIN_LINES).chain(page.iter().skip(bottom)) {
            *repeats.entry(shape(line)).or_default() += 1;
        }
    }
    let is_margin = |line: &Line<'_>, body: Option<&Line<'_>>| {
        let shape = shape(line);
        shape.contains(char::is_alphabetic) && repeats.get(&shape).is_some_and(|&count| count > 1)
            || looks_like_margin(line, body)
    };

    let mut margins = Vec::new();
    for page in pages {
        let is_header = |&at: &usize| is_margin(&page[at], page.get(at + 1));
        let is_footer = |&at: &usize| is_margin(&page[at], page[..at].last());
        let header = (0..page.len()).take(MARGIN_LINES).take_while(is_header).count();
        let footer = (header..page.len()).rev().take(MARGIN_LINES).take_while(is_footer).count();
        let edges = page[..header].iter().chain(&page[page.len() - footer..]);
        margins.extend(edges.map(|line| line.span.clone()));
    }
    margins
}
