//! A long input as a row of units, and the ways to group and halve them.

use std::cmp::Reverse;
use std::ops::Range;

use text_splitter::TextSplitter;

use super::boundary::{self, Boundary, Strength};
use super::sentence::LIKELY;
use crate::text::excerpt;

/// A run of units, by index.
pub(crate) type Chunk = Range<usize>;

pub(crate) struct Units {
    text: String,
    starts: Vec<Boundary>,
    /// Whether the units are the caller's own, rather than sentences and rows.
    pub is_given: bool,
}

impl Units {
    pub fn from_text(text: &str) -> Self {
        Self { text: text.to_owned(), starts: boundary::find(text), is_given: false }
    }

    pub fn from_units(units: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for unit in units {
            if !starts.is_empty() {
                text.push('\n');
            }
            starts.push(Boundary { at: text.len(), strength: Strength::Line, risk: 0 });
            text.push_str(unit.as_ref());
        }
        Self { text, starts, is_given: true }
    }

    pub fn bytes(&self, chunk: &Chunk) -> Range<usize> {
        self.start_of(chunk.start)..self.start_of(chunk.end)
    }

    pub fn text(&self, chunk: &Chunk) -> &str {
        self.text[self.bytes(chunk)].trim_end_matches(['\r', '\n'])
    }

    /// Says where `chunk` is, in the caller's terms.
    pub fn name(&self, chunk: &Chunk) -> String {
        let (bytes, opening) = (self.bytes(chunk), excerpt(self.text(chunk).trim(), 40));
        match (self.is_given, chunk.len()) {
            (true, 1) => format!("unit {} (\"{opening}\")", chunk.start),
            (true, _) => format!("units {chunk:?}"),
            (false, 1) => format!("the sentence or row at bytes {bytes:?} (\"{opening}\")"),
            (false, _) => format!("bytes {bytes:?}"),
        }
    }

    /// Groups all units. A chunk passes a limit only to reach a likely boundary.
    pub fn chunks(&self, max_chars: usize, max_units: usize) -> Vec<Chunk> {
        let splitter = TextSplitter::new(max_chars);
        let mut chunks = Vec::new();
        let mut first = 0;
        while first < self.starts.len() {
            let last = first.saturating_add(max_units).min(self.starts.len());
            let start = self.start_of(first);
            let rest = &self.text[start..self.start_of(last)];
            let length = match self.is_given {
                true => prefix(rest, max_chars).len(),
                // The splitter surveys all that it is given for each chunk, so it gets a window.
                false => {
                    let window = prefix(rest, max_chars.saturating_mul(2));
                    let chunk = splitter.chunk_indices(window).next();
                    chunk.map_or(0, |(at, chunk)| at + chunk.len())
                }
            };
            // The splitter cuts between words if it must. Step back to where a unit starts.
            let reach = start + rest.len() - rest[length..].trim_start().len();
            let end = match reach == start + rest.len() {
                true => last,
                false => self.starts.partition_point(|unit| unit.at <= reach) - 1,
            };
            let end = self.surest_end(first, end);
            chunks.push(first..end);
            first = end;
        }
        chunks
    }

    /// Where to end the chunk that starts at `first`: at the last of the surest boundaries up to
    /// `limit`. If all are risky, they may be in one sentence, so its end is looked for.
    fn surest_end(&self, first: usize, limit: usize) -> usize {
        const SENTENCE_BYTES: usize = 1_000;
        let risk = |unit: usize| self.starts.get(unit).map_or(0, |boundary| boundary.risk);
        let within = (first + 1..=limit).rev().min_by_key(|&unit| risk(unit));
        let mut end = within.unwrap_or(first + 1);
        let horizon = self.start_of(first + 1) + SENTENCE_BYTES;
        for unit in end + 1..=self.starts.len() {
            if risk(end) <= LIKELY || self.start_of(unit) > horizon {
                break;
            }
            if risk(unit) < risk(end) {
                end = unit;
            }
        }
        end
    }

    /// Of the surest boundaries, cuts at the strongest in the middle half, or else at the one
    /// nearest to the middle. A paragraph or line is cut into sentences only when it stands alone.
    pub fn halve(&self, chunk: &Chunk) -> Option<(Chunk, Chunk)> {
        let bytes = self.bytes(chunk);
        let middle = bytes.start + bytes.len() / 2;
        let cut = (chunk.start + 1..chunk.end).max_by_key(|&unit| {
            let Boundary { at, strength, risk } = self.starts[unit];
            let distance = at.abs_diff(middle);
            let strength_if_near = (distance <= bytes.len() / 4).then_some(strength);
            (Reverse(risk), strength > Strength::Sentence, strength_if_near, Reverse(distance))
        })?;
        Some((chunk.start..cut, cut..chunk.end))
    }

    fn start_of(&self, unit: usize) -> usize {
        self.starts.get(unit).map_or(self.text.len(), |boundary| boundary.at)
    }
}

fn prefix(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}
