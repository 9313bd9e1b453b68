//! Finds the places where a text may be cut, and ranks them.
//!
//! Cutting at a false boundary may lose an item, and missing a real one may leave a chunk too large
//! to read. So an unclear boundary is kept with a risk score, and is used only when no safer one is
//! left.

use std::ops::Range;

use super::enclosure::quoted_cells;
use super::layout::{self, Layout};
use super::sentence::{GUESS, Risk, Usage, ends_in_stop, without_stray_guesses};
use super::{heading, unbroken};

/// The start of a unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    pub at: usize,
    pub strength: Strength,
    pub risk: Risk,
    /// Whether the unit starts a line. A member of JSON or markup counts as starting one.
    pub opens_line: bool,
    /// Whether the unit before is only a heading, a header or an opening mark for this one.
    pub is_glued: bool,
    /// The smallest block that a cut here would split.
    pub block: Option<u32>,
}

impl Boundary {
    pub fn new(at: usize, strength: Strength, risk: Risk) -> Self {
        let opens_line = strength >= Strength::Line;
        Self { at, strength, risk, opens_line, is_glued: false, block: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Sentence,
    Line,
    /// After this many blank lines.
    Paragraph(u32),
}

/// The bytes of a line that is not blank, less the space at its end.
type Line = Range<usize>;

/// The start of every unit, in order. A blank text has none. `members` are those of JSON and markup.
pub(super) fn find(text: &str, members: &[usize]) -> Vec<Boundary> {
    let cells = quoted_cells(text);
    let paragraphs = paragraphs(text, &cells);
    let mut finder = Finder { text, cells: &cells, usage: Usage::default(), found: Vec::new() };
    for (_, lines) in &paragraphs {
        finder.usage.learn(&text[span(lines)]);
    }
    for (blank_lines, lines) in &paragraphs {
        finder.add(span(lines).start, Strength::Paragraph(*blank_lines), 0);
        finder.paragraph(lines);
    }
    finder.found.retain(|boundary| !is_within(&cells, boundary.at));
    members.iter().for_each(|&at| finder.add(at, Strength::Line, 0));
    finder.settle();
    let ends = finder.found.iter().skip(1).map(|next| next.at).chain([text.len()]);
    let units: Vec<_> = finder.found.iter().zip(ends).map(|(start, end)| start.at..end).collect();
    for unit in units {
        for (at, risk) in unbroken::cuts(&text[unit.clone()]) {
            finder.add(unit.start + at, Strength::Sentence, risk);
        }
    }
    finder.settle();
    finder.found
}

/// The lines of each paragraph, with the number of blank lines before it.
fn paragraphs(text: &str, cells: &[Range<usize>]) -> Vec<(u32, Vec<Line>)> {
    let mut paragraphs = Vec::new();
    let (mut lines, mut blank_lines) = (Vec::<Line>::new(), 0_u32);
    let body = text.trim_start_matches('\u{feff}');
    let mut at = text.len() - body.len();
    for line in body.split_inclusive(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).chain([""]) {
        let is_rest_of_crlf = line == "\n" && text[..at].ends_with('\r');
        let end = at + line.trim_end().len();
        if let Some(row) = lines.last_mut().filter(|_| is_within(cells, at)) {
            row.end = end;
        } else if !line.trim().is_empty() {
            // A heading starts a paragraph even with no blank line before it.
            if heading::level(line).is_some() && !lines.is_empty() {
                paragraphs.push((std::mem::take(&mut blank_lines), std::mem::take(&mut lines)));
            }
            lines.push(at..end);
        } else if !is_rest_of_crlf {
            if !lines.is_empty() {
                paragraphs.push((std::mem::take(&mut blank_lines), std::mem::take(&mut lines)));
            }
            blank_lines = blank_lines.saturating_add(1);
        }
        at += line.len();
    }
    paragraphs
}

fn is_within(cells: &[Range<usize>], at: usize) -> bool {
    cells.get(cells.partition_point(|cell| cell.end < at)).is_some_and(|cell| cell.start < at)
}

fn span(lines: &[Line]) -> Range<usize> {
    lines.first().zip(lines.last()).map_or(0..0, |(first, last)| first.start..last.end)
}

struct Finder<'t> {
    text: &'t str,
    cells: &'t [Range<usize>],
    usage: Usage<'t>,
    found: Vec<Boundary>,
}

impl Finder<'_> {
    fn paragraph(&mut self, lines: &[Line]) {
        let contents: Vec<_> = lines.iter().map(|it| self.text[it.clone()].trim_start()).collect();
        let mut start = 0;
        for run in layout::tabulated(&contents).chunk_by(|a, b| a == b) {
            let block = start..start + run.len();
            if start > 0 {
                self.row(&lines[start], contents[start - 1], contents[start]);
            }
            start = block.end;
            let (lines, contents) = (&lines[block.clone()], &contents[block]);
            if run[0] { self.rows(lines, contents) } else { self.block(lines, contents) }
        }
    }

    fn block(&mut self, lines: &[Line], contents: &[&str]) {
        let cells_before = |at: usize| self.cells.partition_point(|cell| cell.start < at);
        let is_quoted = |line: &&Line| cells_before(line.start) < cells_before(line.end);
        if lines.len() > 1 && lines.iter().filter(is_quoted).count() * 2 > lines.len() {
            return self.rows(lines, contents);
        }
        let sentences = self.usage.sentences(&self.text[span(lines)]);
        let layout = layout::of(contents, sentences.len());
        if layout == Layout::Rows {
            return self.rows(lines, contents);
        }
        for (at, risk) in sentences {
            self.add(span(lines).start + at, Strength::Sentence, risk);
        }
        for (line, is_fresh) in lines[1..].iter().zip(layout::fresh_lines(contents)) {
            if is_fresh || layout == Layout::Unclear {
                self.add(line.start, Strength::Line, if is_fresh { 1 } else { GUESS + 1 });
            }
        }
    }

    fn rows(&mut self, lines: &[Line], contents: &[&str]) {
        for (line, pair) in lines[1..].iter().zip(contents.windows(2)) {
            self.row(line, pair[0], pair[1]);
        }
        for (line, content) in lines.iter().zip(contents).filter(|it| !layout::has_cells(it.1)) {
            // A line with no stop at its end is a row, unless it holds a run of sentences.
            let least = if ends_in_stop(content) { 1 } else { GUESS };
            let mut sentences = self.usage.sentences(&self.text[line.clone()]);
            sentences.iter_mut().for_each(|(_, risk)| *risk = least.max(*risk));
            for (at, risk) in without_stray_guesses(sentences) {
                self.add(line.start + at, Strength::Sentence, risk);
            }
        }
    }

    fn row(&mut self, line: &Line, previous: &str, content: &str) {
        let may_run_on = layout::runs_on(previous, content, false) && !layout::has_cells(content);
        self.add(line.start, Strength::Line, may_run_on.into());
    }

    fn add(&mut self, at: usize, strength: Strength, risk: Risk) {
        // A unit that starts a line takes the line's indent with it.
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        let mut boundary = Boundary::new(at, strength, risk);
        if before.is_empty() || before.ends_with(['\n', '\r', '\u{feff}']) {
            (boundary.at, boundary.opens_line) = (before.len(), true);
        }
        self.found.extend((at < self.text.len()).then_some(boundary));
    }

    /// Sorts the boundaries. Where two mark the same place, they are merged, with the best
    /// properties of each.
    fn settle(&mut self) {
        self.found.sort_by_key(|boundary| boundary.at);
        self.found.dedup_by(|other, kept| {
            if other.at == kept.at {
                kept.strength = kept.strength.max(other.strength);
                kept.risk = kept.risk.min(other.risk);
                kept.opens_line |= other.opens_line;
            }
            other.at == kept.at
        });
    }
}
