//! Chooses what a chunk is shown of the text around it.

use std::ops::Range;

use super::block::Sign;
use super::landmarks::Role;
use super::pattern::{Lead, opening, shape};
use super::units::{Chunk, Units};

const OPENING_BYTES: usize = 500;
const HEADINGS: usize = 6;
/// The most of a heading or another single line that is shown, and the most of a table's header.
const LINE_BYTES: usize = 200;
const HEADER_BYTES: usize = 2_000;
/// How much is shown before a cut if no item is known.
const NEAR_BYTES: usize = 300;
/// The most that is shown from the last item to the cut. A longer stretch loses its middle.
const SINCE_ITEM_BYTES: usize = 4_000;
/// How much is shown past a cut, at least and at most.
const AFTER_BYTES: Range<usize> = 200..2_000;

/// Sorts the ranges, and merges those that touch.
pub fn united(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    ranges
}

/// Where the last item before a cut was found, in bytes.
#[derive(Clone, Debug, Default)]
pub struct LastItem {
    /// Where its own text starts, if that is known.
    pub start: Option<usize>,
    /// Its values, and any other text that its reading depends on. These may be far above it.
    pub values: Vec<Range<usize>>,
}

impl Units {
    /// The passages before `chunk` that it is shown, in bytes and in order. They are the text's
    /// opening, the open headings, the latest line of each kind, the lines that the `last` items took
    /// their values from, and the text from those items to the cut. The last passage ends at the cut.
    pub fn before(&self, chunk: &Chunk, last: &[LastItem]) -> Vec<Range<usize>> {
        let cut = self.start_of(chunk.start);
        let blocks = self.parted(chunk.start).take(HEADINGS);
        let heads = blocks.filter_map(|block| match block.sign {
            Sign::Enclosure => Some(self.clipped(&block.head, HEADER_BYTES)),
            Sign::Heading | Sign::Indent => Some(self.clipped(&block.head, LINE_BYTES)),
            Sign::Paragraph | Sign::Pattern => None,
        });
        let landmarks = self.landmarks.before(chunk.start);
        let opening = self.opening().filter(|&it| !self.landmarks.is_replaced(it, &landmarks));
        let opening = opening.map(|it| self.clipped(&self.bytes(&(it..it + 1)), OPENING_BYTES));
        let lines = landmarks.iter().map(|&unit| {
            let is_header = matches!(self.kind(unit).role, Role::Header | Role::FirstRow);
            let most = if is_header { HEADER_BYTES } else { LINE_BYTES };
            self.clipped(&self.bytes(&self.with_members(unit)), most)
        });
        let values = last.iter().flat_map(|item| &item.values).map(|span| self.line_of(span));
        let starts = last.iter().filter_map(|item| item.start).filter(|&start| start < cut);
        let since = starts.clone().max().unwrap_or_else(|| self.likely_last_item(chunk.start));

        let mut passages: Vec<_> = heads.chain(opening).chain(lines).chain(values).collect();
        passages.extend(starts.map(|start| self.line_of(&(start..start))));
        passages.extend(self.up_to_cut(since, cut));
        passages.iter_mut().for_each(|passage| passage.end = passage.end.min(cut));
        passages.retain(|passage| passage.start < passage.end);
        let passages = united(passages).into_iter().map(|it| self.trimmed(it));
        passages.filter(|it| !it.is_empty()).collect()
    }

    /// Where to start showing the text before `unit` if no item is known. It reaches back to the
    /// last row of a table, if one is near, since any line below that row may apply to the next.
    fn likely_last_item(&self, unit: usize) -> usize {
        let cut = self.start_of(unit);
        let mut near =
            (0..unit).rev().take_while(|&it| cut - self.start_of(it) <= SINCE_ITEM_BYTES);
        let row = near.find(|&it| self.kind(it).role == Role::Row);
        row.map_or(cut, |row| self.start_of(row)).min(cut.saturating_sub(NEAR_BYTES))
    }

    /// The text from the start of the record that holds `byte` to `cut`.
    fn up_to_cut(&self, byte: usize, cut: usize) -> Vec<Range<usize>> {
        let records = self.parted(self.unit_at(byte)).take_while(|block| block.is_record);
        let starts = records.map(|block| self.start_of(block.units.start));
        let near_starts = starts.filter(|start| cut.saturating_sub(*start) <= SINCE_ITEM_BYTES);
        let start = near_starts.last().unwrap_or_else(|| self.line_of(&(byte..byte)).start);
        if cut.saturating_sub(start) <= SINCE_ITEM_BYTES {
            return Vec::from_iter(Some(start..cut));
        }
        let line_at = |byte| self.line_of(&(byte..byte));
        let (head, tail) = (start + SINCE_ITEM_BYTES / 4, cut - SINCE_ITEM_BYTES / 2);
        vec![start..line_at(head).end, line_at(tail).start..cut]
    }

    /// The bytes just past `chunk`, in which an item that it began may end.
    pub fn after(&self, chunk: &Chunk) -> Range<usize> {
        let start = self.start_of(chunk.end);
        let is_near = |&end: &usize| self.start_of(end) - start <= AFTER_BYTES.end;
        let plain = (self.unit_at(start + AFTER_BYTES.start) + 1).min(self.len());
        let least = self.past_interruption(chunk.end).unwrap_or(plain);
        // End at a block's end where possible, so that no record is shown in part.
        let ends = [chunk.end, least].map(|unit| self.parted(unit).take(HEADINGS));
        let ends = ends.into_iter().flatten().filter(|block| block.is_record);
        let end = ends.map(|block| block.units.end).filter(is_near).fold(least, usize::max);
        self.trimmed(self.clipped(&(start..self.start_of(end)), AFTER_BYTES.end))
    }

    /// Where to stop showing the text after `cut`: once about 200 bytes of it resemble the lines
    /// before the cut. Other lines, such as a page's footer, do not count, since a record may
    /// continue below them.
    fn past_interruption(&self, cut: usize) -> Option<usize> {
        let recent = &self.landmarks.kinds[cut.saturating_sub(60)..cut];
        let is_usual = |unit: usize| {
            let kind = self.kind(unit);
            kind.role != Role::Sentence
                && recent.iter().filter(|it| it.shape == kind.shape).count() >= 3
        };
        let horizon = self.start_of(cut) + AFTER_BYTES.end;
        let mut seen = 0;
        for unit in (cut..self.len()).take_while(|&unit| self.start_of(unit + 1) <= horizon) {
            seen += if is_usual(unit) { self.bytes(&(unit..unit + 1)).len() } else { 0 };
            if seen > AFTER_BYTES.start || (seen > 0 && unit + 1 == self.len()) {
                return Some(unit + 1);
            }
        }
        None
    }

    /// The units of `span`, with about `bytes` of the text around them.
    pub fn around(&self, span: &Range<usize>, bytes: usize) -> Chunk {
        let last = span.end.saturating_sub(1).max(span.start) + bytes / 2;
        self.unit_at(span.start.saturating_sub(bytes / 2))..self.unit_at(last) + 1
    }

    /// The whole text.
    pub fn whole(&self) -> &str {
        &self.text
    }

    /// The text of a range of bytes.
    pub fn passage(&self, bytes: &Range<usize>) -> &str {
        &self.text[bytes.clone()]
    }

    /// The units that hold `span`, or only the words around it if they are long.
    fn line_of(&self, span: &Range<usize>) -> Range<usize> {
        let units = self.around(span, 0);
        let [first, last] = [units.start, units.end - 1].map(|unit| self.with_members(unit));
        let Range { start, end } = self.bytes(&(first.start..last.end));
        let is_space = |&at: &usize| self.text.as_bytes()[at].is_ascii_whitespace();
        let (from, to) = (span.start.saturating_sub(2 * LINE_BYTES), span.end + LINE_BYTES);
        let boundary = |at| (0..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let start = match from > start {
            true => (from..span.start).find(is_space).map_or_else(|| boundary(from), |at| at + 1),
            false => start,
        };
        let end = match to < end {
            true => (span.end..to).rfind(is_space).unwrap_or_else(|| boundary(to)),
            false => end,
        };
        start..end
    }

    /// The first units of the text, up to one that looks like one of many items.
    fn opening(&self) -> impl Iterator<Item = usize> {
        let is_early = |&unit: &usize| self.start_of(unit) < OPENING_BYTES;
        (0..self.len()).take_while(is_early).take_while(|&it| !self.is_repeated(it))
    }

    /// Whether units like `unit` follow it.
    fn is_repeated(&self, unit: usize) -> bool {
        let text = self.unit(unit);
        let (lead, form) = (Lead::of(text), shape(text));
        let later = || (unit + 1..self.len()).map(|unit| self.unit(unit));
        let is_in_series =
            text.contains(char::is_numeric) && later().take(2).all(|it| shape(it) == form);
        let mut alike = later().take(40).filter(|it| shape(it) == form && Lead::of(it) == lead);
        self.kind(unit).role == Role::Row || is_in_series || alike.nth(1).is_some()
    }

    /// At most `most` of `bytes`, cut between words, since a part of a word could be mistaken for a
    /// value.
    fn clipped(&self, bytes: &Range<usize>, most: usize) -> Range<usize> {
        let text = opening(self.passage(bytes), most);
        let space = text.rfind(char::is_whitespace).filter(|_| bytes.len() > most);
        bytes.start..bytes.start + space.unwrap_or(text.len())
    }

    fn trimmed(&self, bytes: Range<usize>) -> Range<usize> {
        bytes.start..bytes.start + self.passage(&bytes).trim_end().len()
    }
}
