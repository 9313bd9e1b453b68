//! Groups units into blocks, which a cut should not split.
//!
//! The clues are applied from the most reliable to the least. Each groups only units that are
//! adjacent within one block, so a guess can never undo what a more reliable clue has found.

use std::cmp::Reverse;
use std::ops::Range;

use super::boundary::Strength;
use super::enclosure::Enclosure;
use super::heading::{self, Line};
use super::pattern::{self, shape};
use super::units::{Chunk, Units};

/// The longest block that is taken for one record, and kept whole even in a smaller chunk.
pub(super) const RECORD_BYTES: usize = 6_000;
/// A block with this many similar lines in a row is a list of records, and not one record.
const LIST_LINES: usize = 12;

pub(super) struct Block {
    pub units: Chunk,
    pub sign: Sign,
    /// The bytes that say what the block is: a heading, a key or a tag.
    pub head: Range<usize>,
    /// The block that holds this one.
    pub parent: Option<u32>,
    /// Whether it may be one item, or lies within a block that may.
    pub is_record: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Enclosure,
    Heading,
    Indent,
    Paragraph,
    Pattern,
}

type Search = fn(&Units, &[usize], &[Line]) -> Vec<Range<usize>>;

const SEARCHES: [(Sign, Search); 6] = [
    (Sign::Heading, |_, _, lines| heading::marked(lines)),
    (Sign::Indent, indented),
    (Sign::Heading, |_, _, lines| heading::numbered(lines)),
    (Sign::Heading, |_, _, lines| heading::plain(lines)),
    (Sign::Paragraph, paragraphs),
    (Sign::Pattern, |_, _, lines| {
        pattern::records(&lines.iter().map(|line| line.text).collect::<Vec<_>>())
    }),
];

impl Units {
    pub(super) fn find_blocks(&mut self, enclosures: &[Enclosure]) {
        enclosures.iter().for_each(|enclosure| self.enclose(enclosure));
        self.nest();
        for (sign, search) in SEARCHES {
            let mut groups = Vec::new();
            for (siblings, end) in self.families() {
                let unit = |index: usize| siblings.get(index).copied().unwrap_or(end);
                let lines = (0..siblings.len()).map(|index| Line {
                    text: self.text(&(unit(index)..unit(index + 1))).trim(),
                    opens_paragraph: self.starts[unit(index)].strength > Strength::Line,
                });
                let lines: Vec<_> = lines.collect();
                // The sentences of a single line form a block only if that line is a whole paragraph.
                let is_paragraph =
                    |at: usize| lines[at..].iter().take(2).all(|it| it.opens_paragraph);
                let has_sentences = matches!(sign, Sign::Heading | Sign::Paragraph);
                let ranges = search(self, &siblings, &lines).into_iter();
                let ranges =
                    ranges.filter(|it| it.len() > 1 || (has_sentences && is_paragraph(it.start)));
                groups.extend(ranges.map(|it| (unit(it.start)..unit(it.end), unit(it.start + 1))));
            }
            let known = self.blocks.len();
            groups.into_iter().for_each(|(units, second)| self.group(sign, units, second));
            if self.blocks.len() > known {
                self.nest();
            }
        }
        self.settle_records();
    }

    fn enclose(&mut self, Enclosure { outer, inner }: &Enclosure) {
        let units = self.unit_at(outer.start)..self.unit_at(outer.end - 1) + 1;
        if units.len() < 2 {
            return;
        }
        // A mark that has a line to itself stays with the content.
        for unit in [units.start + 1, units.end - 1] {
            let start = &mut self.starts[unit];
            start.is_glued |= start.at <= inner.start || start.at >= inner.end;
        }
        // The first row of an HTML table may be its header.
        let top = pattern::opening(&self.text[outer.clone()], 2_000);
        let is_table = pattern::opening(top, 6).eq_ignore_ascii_case("<table");
        let first_row = is_table.then(|| top.to_ascii_lowercase().find("</tr>")).flatten();
        let end = first_row.map_or(inner.start, |at| outer.start + at + "</tr>".len());
        let head = self.start_of(units.start)..end;
        self.blocks.push(Block {
            units,
            sign: Sign::Enclosure,
            head,
            parent: None,
            is_record: true,
        });
    }

    /// `second` is the unit that starts the group's second line.
    fn group(&mut self, sign: Sign, units: Chunk, second: usize) {
        if units.len() < 2 {
            return;
        }
        if sign == Sign::Heading && second == units.start + 1 {
            self.starts[second].is_glued = true;
        }
        let head = self.bytes(&(units.start..units.start + 1));
        // One paragraph of prose is kept whole only if it fits.
        let is_record = second < units.end || sign == Sign::Heading;
        self.blocks.push(Block { units, sign, head, parent: None, is_record });
    }

    /// Decides which blocks are records. A block is not one if it is long, is nearly all of the text,
    /// or holds a list.
    fn settle_records(&mut self) {
        let lists = self.lists();
        let mut inner_records = vec![0; self.blocks.len()];
        for parent in self.blocks.iter().filter(|it| it.is_record).filter_map(|it| it.parent) {
            inner_records[parent as usize] += 1;
        }
        let most_bytes = RECORD_BYTES.min(self.text.len() * 3 / 4);
        for (index, inner_records) in inner_records.into_iter().enumerate() {
            let Block { units, sign, parent, is_record, .. } = &self.blocks[index];
            let next_list = lists.get(lists.partition_point(|&unit| unit < units.start));
            let has_rows = next_list.is_some_and(|unit| unit + LIST_LINES <= units.end);
            let is_list = *sign != Sign::Enclosure && (has_rows || inner_records >= LIST_LINES);
            let is_record = *is_record && !is_list && self.bytes(units).len() <= most_bytes;
            let is_within = parent.is_some_and(|parent| self.blocks[parent as usize].is_record);
            self.blocks[index].is_record = is_record || is_within;
        }
    }

    /// Each unit that starts `LIST_LINES` rows of a table, or lines of one shape.
    fn lists(&self) -> Vec<usize> {
        let (mut lists, mut last, mut run) = (Vec::new(), None, 0);
        for (unit, start) in self.starts.iter().enumerate() {
            let kind = if self.is_row(unit) { 0 } else { shape(self.unit(unit)) };
            let is_alike = last.replace(kind) == Some(kind) && start.strength == Strength::Line;
            run = if is_alike { run + 1 } else { 1 };
            lists.extend((run >= LIST_LINES).then(|| unit + 1 - LIST_LINES));
        }
        lists
    }

    /// Records, for each boundary and each block, the smallest block that contains it.
    fn nest(&mut self) {
        self.blocks.sort_by_key(|block| (block.units.start, Reverse(block.units.end)));
        let (mut open, mut next) = (Vec::<u32>::new(), 0);
        for (unit, start) in self.starts.iter_mut().enumerate() {
            while open.pop_if(|block| self.blocks[*block as usize].units.end <= unit).is_some() {}
            start.block = open.last().copied();
            while self.blocks.get(next).is_some_and(|block| block.units.start == unit) {
                let parent = open.last().copied();
                let end = parent.map_or(usize::MAX, |it| self.blocks[it as usize].units.end);
                let block = &mut self.blocks[next];
                (block.parent, block.units.end) = (parent, block.units.end.min(end));
                open.extend(u32::try_from(next));
                next += 1;
            }
        }
    }

    /// For the text and each block: the lines that are directly in it, and the unit at its end.
    fn families(&self) -> impl Iterator<Item = (Vec<usize>, usize)> + use<> {
        let mut families: Vec<_> =
            self.blocks.iter().map(|it| (Vec::new(), it.units.end)).collect();
        families.push((Vec::new(), self.len()));
        for (unit, start) in self.starts.iter().enumerate().filter(|it| it.1.opens_line) {
            let block = start.block.map_or(self.blocks.len(), |block| block as usize);
            let lines = &mut families[block].0;
            if lines.is_empty() {
                lines.extend(self.blocks.get(block).map(|block| block.units.start));
            }
            lines.push(unit);
        }
        families.into_iter().filter(|(lines, _)| !lines.is_empty())
    }
}

/// A line with the deeper lines under it. YAML may put a key's list at the key's own depth.
fn indented(units: &Units, siblings: &[usize], lines: &[Line]) -> Vec<Range<usize>> {
    let mut is_under_key = false;
    heading::nested(siblings.iter().zip(lines).map(|(&unit, line)| {
        let text = &units.text[units.start_of(unit)..];
        let indent = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_entry = line.text.starts_with("- ");
        let rank = 2 * indent + usize::from(is_entry && is_under_key);
        is_under_key = line.text.ends_with(':') || (is_under_key && (is_entry || indent > 0));
        // In wrapped prose a sentence may start a line by chance, so its indent is ignored.
        (units.starts[unit].strength >= Strength::Line).then_some(rank)
    }))
}

fn paragraphs(_: &Units, _: &[usize], lines: &[Line]) -> Vec<Range<usize>> {
    if !lines[1..].iter().any(|line| line.opens_paragraph) {
        return Vec::new();
    }
    let ranks =
        lines.iter().enumerate().map(|(at, it)| (at == 0 || it.opens_paragraph).then_some(0));
    heading::nested(ranks)
}
