//! Chooses what a chunk is shown of the text around it.

use std::ops::Range;

use super::block::{Block, Sign};
use super::pattern::{Lead, opening, shape};
use super::units::{Chunk, Units};

const OPENING_BYTES: usize = 500;
const HEADING_BYTES: usize = 200;
const HEADINGS: usize = 6;
const HEADER_BYTES: usize = 2_000;
/// How much is shown past a cut between blocks, and the most past a cut that parts one.
const AFTER_BYTES: Range<usize> = 200..2_000;

/// Sorts the ranges, and makes one of those that touch.
pub fn united(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    ranges
}

impl Units {
    /// The passages before `chunk` that it may need, in bytes and in order: the text's opening, the
    /// open headings, and its table's header.
    pub fn before(&self, chunk: &Chunk) -> Vec<Range<usize>> {
        let start = self.start_of(chunk.start);
        // The first line of a paragraph may be a caption, or merely the first of its rows.
        let has_head =
            |it: &&Block| it.sign != Sign::Paragraph || !self.is_repeated(it.units.start);
        let blocks = self.parted(chunk.start).take(HEADINGS).filter(has_head);
        let heads = blocks.map(|block| self.clipped(&block.head, HEADING_BYTES));
        let header = self.table_at(start).map(|table| self.clipped(&table.header, HEADER_BYTES));
        let mut passages: Vec<_> = heads.chain(header).chain([self.opening()]).collect();
        passages.iter_mut().for_each(|passage| passage.end = passage.end.min(start));
        passages.retain(|passage| passage.start < passage.end);
        united(passages)
            .into_iter()
            .map(|it| self.trimmed(it))
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// The bytes just past `chunk`, in which an item that it began may end.
    pub fn after(&self, chunk: &Chunk) -> Range<usize> {
        let start = self.start_of(chunk.end);
        let is_near = |&end: &usize| self.start_of(end) - start <= AFTER_BYTES.end;
        let least = (self.unit_at(start + AFTER_BYTES.start) + 1).min(self.len());
        // It ends with a block, so that no record is shown in part if that can be helped.
        let ends = [chunk.end, least].map(|unit| self.parted(unit).take(HEADINGS));
        let ends = ends.into_iter().flatten().filter(|block| block.is_record);
        let end = ends.map(|block| block.units.end).filter(is_near).fold(least, usize::max);
        self.trimmed(self.clipped(&(start..self.start_of(end)), AFTER_BYTES.end))
    }

    /// The last bytes of `chunk`, in which an item that ends past it may begin.
    pub fn tail(&self, chunk: &Chunk) -> Range<usize> {
        let first = self.unit_at(self.start_of(chunk.end).saturating_sub(AFTER_BYTES.end));
        self.bytes(&(first.max(chunk.start)..chunk.end))
    }

    /// The units of `span`, with as many on each side as about `bytes` allow.
    pub fn around(&self, span: &Range<usize>, bytes: usize) -> Chunk {
        let reach = (bytes / 2).clamp(AFTER_BYTES.start / 2, OPENING_BYTES);
        self.unit_at(span.start.saturating_sub(reach))..self.unit_at(span.end + reach) + 1
    }

    /// The whole text.
    pub fn whole(&self) -> &str {
        &self.text
    }

    /// The text of a range of bytes.
    pub fn passage(&self, bytes: &Range<usize>) -> &str {
        &self.text[bytes.clone()]
    }

    /// The start of the text, up to the first unit that looks like one of many items.
    fn opening(&self) -> Range<usize> {
        let is_early = |&unit: &usize| self.start_of(unit) < OPENING_BYTES;
        let count =
            (0..self.len()).take_while(is_early).take_while(|&it| !self.is_repeated(it)).count();
        self.clipped(&self.bytes(&(0..count)), OPENING_BYTES)
    }

    /// Whether `unit` is a row of a table, or units like it follow.
    fn is_repeated(&self, unit: usize) -> bool {
        let text = self.unit(unit);
        let (lead, form) = (Lead::of(text), shape(text));
        let later = || (unit + 1..self.len()).map(|unit| self.unit(unit));
        let is_in_series =
            text.contains(char::is_numeric) && later().take(2).all(|it| shape(it) == form);
        let mut alike = later().take(40).filter(|it| Lead::of(it) == lead && shape(it) == form);
        self.table_at(self.start_of(unit)).is_some() || is_in_series || alike.nth(1).is_some()
    }

    /// At most `most` of `bytes`. A part of a word could pass for a value, so none is left.
    fn clipped(&self, bytes: &Range<usize>, most: usize) -> Range<usize> {
        let text = opening(self.passage(bytes), most);
        let space = text.rfind(char::is_whitespace).filter(|_| bytes.len() > most);
        bytes.start..bytes.start + space.unwrap_or(text.len())
    }

    fn trimmed(&self, bytes: Range<usize>) -> Range<usize> {
        bytes.start..bytes.start + self.passage(&bytes).trim_end().len()
    }
}
