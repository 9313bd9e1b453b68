//! A long input as a sequence of units, and the ways to group and halve them.

use std::cmp::Reverse;
use std::ops::Range;

use super::block::{Block, Sign};
use super::boundary::{self, Boundary, Strength};
use super::enclosure::Enclosures;
use super::landmarks::{Kind, Landmarks, Role};
use super::layout::split_cells;
use super::sentence::LIKELY;

/// A run of units, by index.
pub type Chunk = Range<usize>;

/// A text, and the places at which it may be cut.
pub struct Units {
    pub(super) text: String,
    pub(super) starts: Vec<Boundary>,
    pub(super) blocks: Vec<Block>,
    pub(super) landmarks: Landmarks,
    /// Whether the units are the caller's own, rather than sentences and rows.
    pub is_given: bool,
}

impl Units {
    /// Finds the sentences, rows and members of a text.
    pub fn from_text(text: &str) -> Self {
        let Enclosures { pairs, members } = Enclosures::find(text);
        let starts = boundary::find(text, &members);
        let mut units = Self::new(text.to_owned(), starts, false);
        // A header alone is not worth a call, so it stays with the rows below it.
        for unit in 1..units.len().saturating_sub(2) {
            let is_row = |unit| units.kind(unit).role == Role::Row;
            let is_table =
                units.kind(unit - 1).role == Role::Header && (unit..unit + 3).all(is_row);
            units.starts[unit].is_glued |= is_table;
        }
        units.find_blocks(&pairs);
        units
    }

    /// Takes the caller's own units, which are joined by line breaks and never cut.
    pub fn from_units(units: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for unit in units {
            if !starts.is_empty() {
                text.push('\n');
            }
            starts.push(Boundary::new(text.len(), Strength::Line, 0));
            text.push_str(unit.as_ref());
        }
        Self::new(text, starts, true)
    }

    fn new(text: String, starts: Vec<Boundary>, is_given: bool) -> Self {
        let (blocks, landmarks) = Default::default();
        let units = Self { text, starts, blocks, landmarks, is_given };
        let opens_paragraph = |unit: usize| units.starts[unit].strength > Strength::Line;
        let texts = (0..units.len()).map(|unit| (units.unit(unit), opens_paragraph(unit)));
        Self { landmarks: Landmarks::new(texts), ..units }
    }

    /// How many units there are.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Where a chunk is in the text.
    pub fn bytes(&self, chunk: &Chunk) -> Range<usize> {
        self.start_of(chunk.start)..self.start_of(chunk.end)
    }

    /// A chunk's text, without the line breaks at its end.
    pub fn text(&self, chunk: &Chunk) -> &str {
        self.text[self.bytes(chunk)].trim_end_matches(['\r', '\n'])
    }

    /// The first chunk of `rest`. It exceeds a limit only to finish a record or to reach a likely
    /// boundary.
    pub fn first_chunk(&self, rest: &Chunk, max_chars: usize, max_units: usize) -> Chunk {
        let (first, start) = (rest.start, self.start_of(rest.start));
        let text = &self.text[self.bytes(rest)];
        let room = text.char_indices().nth(max_chars).map_or(text.len(), |(end, _)| end);
        // The space after a chunk's last unit does not count.
        let reach = start + text.len() - text[room..].trim_start().len();
        let fitting = if reach == start + text.len() { rest.end } else { self.unit_at(reach) };
        let limit = fitting.min(first.saturating_add(max_units));
        if limit == rest.end {
            return rest.clone();
        }
        let is_apart =
            |&unit: &usize| !self.starts[unit].is_glued && !self.is_in_record(unit, rest);
        let within = (first + 1..=limit).rev().filter(is_apart).min_by_key(|&unit| {
            (Reverse(self.parted_bytes(unit, rest).min(room + 1)), self.starts[unit].risk)
        });
        let mut later = (within.unwrap_or(limit.max(first + 1))..rest.end).filter(is_apart);
        let Some(mut end) = later.next() else { return rest.clone() };

        // If all nearby boundaries are risky, they may be inside one sentence, so look this far for
        // its end.
        const SENTENCE_BYTES: usize = 1_000;
        let risk = |unit: usize| if unit < rest.end { self.starts[unit].risk } else { 0 };
        let horizon = self.start_of(first + 1) + SENTENCE_BYTES;
        for unit in later.chain([rest.end]) {
            if risk(end) <= LIKELY || self.start_of(unit) > horizon {
                break;
            }
            if risk(unit) < risk(end) {
                end = unit;
            }
        }
        first..end
    }

    /// Where to cut `chunk` in two. It prefers a boundary that keeps blocks whole, then one that is
    /// certain, then the strongest one in the middle half, and then the nearest to the middle.
    pub fn middle(&self, chunk: &Chunk) -> Option<usize> {
        let bytes = self.bytes(chunk);
        let middle = bytes.start + bytes.len() / 2;
        (chunk.start + 1..chunk.end).max_by_key(|&unit| {
            let Boundary { at, strength, risk, is_glued, .. } = self.starts[unit];
            // A block of more than half of the chunk may have to be cut in any case.
            let is_in_record = self.is_in_record(unit, chunk);
            let most = if is_in_record { usize::MAX } else { bytes.len() / 2 };
            let keeps_whole = (!is_glued, !is_in_record, self.parted_bytes(unit, chunk).min(most));
            let distance = at.abs_diff(middle);
            let strength_if_near = (distance <= bytes.len() / 4).then_some(strength);
            let is_line = strength > Strength::Sentence;
            (keeps_whole, Reverse(risk), is_line, strength_if_near, Reverse(distance))
        })
    }

    /// The blocks that a cut before `unit` splits, from the smallest up.
    pub(super) fn parted(&self, unit: usize) -> impl Iterator<Item = &Block> {
        let block = |index: Option<u32>| self.blocks.get(index? as usize);
        let first = block(self.starts.get(unit).and_then(|start| start.block));
        std::iter::successors(first, move |inner| block(inner.parent))
    }

    /// The smallest block that a cut before `unit` splits, unless an earlier cut has already split
    /// it.
    fn newly_parted(&self, unit: usize, rest: &Chunk) -> Option<&Block> {
        self.parted(unit).next().filter(|block| block.units.start >= rest.start)
    }

    fn parted_bytes(&self, unit: usize, rest: &Chunk) -> usize {
        self.newly_parted(unit, rest).map_or(usize::MAX, |block| self.bytes(&block.units).len())
    }

    fn is_in_record(&self, unit: usize, rest: &Chunk) -> bool {
        self.newly_parted(unit, rest).is_some_and(|block| block.is_record)
    }

    pub(super) fn kind(&self, unit: usize) -> Kind {
        self.landmarks.kinds[unit]
    }

    /// Whether `unit` is a line of cells.
    pub fn is_row(&self, unit: usize) -> bool {
        self.landmarks.kinds.get(unit).is_some_and(|kind| kind.has_cells())
    }

    /// The trimmed cells of `unit`. There are none if it cannot be a row, or is longer than rows are.
    pub fn cells(&self, unit: usize) -> Vec<&str> {
        const ROW_BYTES: usize = 2_000;
        let row = self.unit(unit).trim_end_matches(['\r', '\n']);
        if row.len() <= ROW_BYTES { split_cells(row) } else { Vec::new() }
    }

    /// Whether `unit` is a sentence of prose, and not a title, a field or a row.
    pub fn is_sentence(&self, unit: usize) -> bool {
        self.kind(unit).role == Role::Sentence
    }

    /// Whether two units are both rows in the body of a table, or are other lines of one shape.
    pub fn are_alike(&self, unit: usize, other: usize) -> bool {
        let [a, b] = [unit, other].map(|unit| self.kind(unit));
        let is_body = |kind: Kind| matches!(kind.role, Role::FirstRow | Role::Row);
        (is_body(a) && is_body(b)) || (a.role == b.role && a.shape == b.shape)
    }

    /// The units of the short JSON object or element that `unit` is a member of, or else `unit` alone.
    pub fn with_members(&self, unit: usize) -> Chunk {
        const OBJECT_BYTES: usize = 1_000;
        let enclosure = |cut| self.parted(cut).take(8).find(|block| block.sign == Sign::Enclosure);
        let objects = [unit, unit + 1].into_iter().filter_map(enclosure);
        let objects =
            objects.filter(|it| it.is_record && self.bytes(&it.units).len() <= OBJECT_BYTES);
        objects.map(|it| it.units.clone()).min_by_key(Range::len).unwrap_or(unit..unit + 1)
    }

    /// The unit that holds `byte`.
    pub fn unit_at(&self, byte: usize) -> usize {
        self.starts.partition_point(|unit| unit.at <= byte).saturating_sub(1)
    }

    pub(super) fn unit(&self, unit: usize) -> &str {
        self.text(&(unit..unit + 1)).trim()
    }

    pub(super) fn start_of(&self, unit: usize) -> usize {
        self.starts.get(unit).map_or(self.text.len(), |boundary| boundary.at)
    }
}
