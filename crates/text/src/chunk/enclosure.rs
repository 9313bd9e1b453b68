//! Finds what is between a pair of marks: quoted cells, JSON's brackets, and tags.

use std::collections::HashMap;
use std::ops::Range;

use super::block::RECORD_BYTES;

/// The bytes of a bracketed value or an element.
pub(super) struct Enclosure {
    pub outer: Range<usize>,
    /// Without the marks, and the space next to them.
    pub inner: Range<usize>,
}

#[derive(Default)]
pub(super) struct Enclosures {
    pub pairs: Vec<Enclosure>,
    /// Where a member starts that follows another.
    pub members: Vec<usize>,
}

impl Enclosures {
    pub fn find(text: &str) -> Self {
        let mut enclosures = Self::default();
        enclosures.brackets(text);
        enclosures.tags(text);
        enclosures
    }

    fn brackets(&mut self, text: &str) {
        let bytes = text.as_bytes();
        // Each open bracket, with how many members were known before it.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'[' | b'{' if !open.is_empty() || opens_json(&text[at..]) => {
                    open.push((at, self.members.len()));
                }
                _ if open.is_empty() => {}
                b']' | b'}' => {
                    let (start, _) = open.pop().unwrap_or_default();
                    self.add(text, start..at + 1, start + 1..at);
                }
                b',' => self.members.push(text.len() - text[at + 1..].trim_start().len()),
                b'"' => at = end_of_string(bytes, at),
                _ => {}
            }
            at += 1;
        }
        // An unclosed bracket may be a stray one, after which the commas of prose were mistaken for
        // JSON's. Keep only the members that start with a bracket, as those of a truncated list do.
        if let Some(&(_, known)) = open.first() {
            let unsure = self.members.split_off(known);
            self.members.extend(unsure.into_iter().filter(|&at| opens_json(&text[at..])));
        }
    }

    fn tags(&mut self, text: &str) {
        let mut open: Vec<(&str, Range<usize>)> = Vec::new();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        let mut last_close = None;
        for (at, _) in text.match_indices('<') {
            let Some((name, is_close, end)) = tag(text, at) else { continue };
            let count = counts.entry(name).or_default();
            if !is_close {
                let follows = last_close.take().is_some_and(|end| text[end..at].trim().is_empty());
                self.members.extend(follows.then_some(at));
                if text[..end].ends_with("/>") {
                    last_close = Some(end);
                } else {
                    *count += 1;
                    open.push((name, at..end));
                }
            } else if *count > 0 {
                // Tags that were never closed, such as `<br>`, end here too.
                while let Some((opened, start)) = open.pop() {
                    counts.entry(opened).and_modify(|count| *count -= 1);
                    if opened == name {
                        self.add(text, start.start..end, start.end..at);
                        break;
                    }
                }
                last_close = Some(end);
            }
        }
    }

    fn add(&mut self, text: &str, outer: Range<usize>, inner: Range<usize>) {
        let content = text[inner.clone()].trim_start();
        let start = inner.end - content.len();
        self.pairs.push(Enclosure { outer, inner: start..start + content.trim_end().len() });
    }
}

/// Tells `[{"a"` and `[1, 2, 3` from the brackets of prose, such as `[sic]` and `[1, 2]`.
fn opens_json(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['[', '{']) else { return false };
    let is_in_numbers = |byte: &u8| byte.is_ascii_digit() || b"-., \r\n".contains(byte);
    rest.trim_start().starts_with(['"', '{', '['])
        || text.starts_with("{'")
        || rest.as_bytes().get(..40).is_some_and(|start| start.iter().all(is_in_numbers))
}

/// A string ends with its line at the latest, so that a stray quote hides no more than that.
fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(byte) = bytes.get(at).filter(|byte| !matches!(byte, b'"' | b'\n')) {
        at += if *byte == b'\\' { 2 } else { 1 };
    }
    at
}

/// The name of the tag at `at`, whether it closes an element, and where it ends.
fn tag(text: &str, at: usize) -> Option<(&str, bool, usize)> {
    let rest = &text[at + 1..];
    let length = rest.find(['<', '>']).filter(|&end| rest[end..].starts_with('>'))?;
    let (content, is_close) =
        rest[..length].strip_prefix('/').map_or((&rest[..length], false), |name| (name, true));
    let name = content.split(|c: char| c.is_whitespace() || c == '/').next()?;
    name.starts_with(char::is_alphabetic).then_some((name, is_close, at + length + 2))
}

/// The quoted cells of CSV, in order. A line break in one does not end its row.
pub(super) fn quoted_cells(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_delimiter = |byte: Option<&u8>| matches!(byte, Some(b',' | b';' | b'\t' | b'|'));
    let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b'\r' | b'\n'));
    let mut quotes = memchr::memchr_iter(b'"', bytes).peekable();
    let (mut cells, mut open) = (Vec::new(), None);
    while let Some(at) = quotes.next() {
        let before = text[..at].trim_end_matches('\u{feff}').as_bytes().last();
        if let Some((start, follows_cell)) = open {
            // Two quotes stand for one.
            if quotes.next_if_eq(&(at + 1)).is_some() {
                continue;
            }
            let after = bytes.get(at + 1);
            // Speech in prose, as in `"Go," she said`, has no delimiter directly beside its quotes.
            let precedes_cell = is_delimiter(after) && bytes.get(at + 2) != Some(&b' ');
            if precedes_cell || (follows_cell && (is_edge(after) || is_delimiter(after))) {
                cells.extend((at - start <= RECORD_BYTES).then_some(start..at));
                open = None;
                continue;
            }
        }
        open = (is_delimiter(before) || is_edge(before)).then_some((at, is_delimiter(before)));
    }
    cells
}
