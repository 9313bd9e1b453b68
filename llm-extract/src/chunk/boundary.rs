//! Finds the places where a text may be cut, and ranks them.
//!
//! A false boundary may lose an item, and a missed one may fail the list. So an unclear one is
//! kept with its risk, to be used only when no surer one is left.

use std::ops::Range;

use super::layout::{self, Layout};
use super::sentence::{GUESS, Risk, Usage, ends_in_stop, without_stray_guesses};

/// The start of a unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    pub at: usize,
    pub strength: Strength,
    pub risk: Risk,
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

/// The start of every unit, in order. A blank text has none.
pub(super) fn find(text: &str) -> Vec<Boundary> {
    let paragraphs = paragraphs(text);
    let mut finder = Finder { text, usage: Usage::default(), found: Vec::new() };
    for (_, lines) in &paragraphs {
        finder.usage.learn(&text[span(lines)]);
    }
    for (blank_lines, lines) in &paragraphs {
        finder.add(span(lines).start, Strength::Paragraph(*blank_lines), 0);
        finder.paragraph(lines);
    }
    // Where a line and a sentence start together, the surer reading stands.
    finder.found.sort_by_key(|boundary| (boundary.at, boundary.risk));
    finder.found.dedup_by_key(|boundary| boundary.at);
    finder.found
}

/// The lines of each paragraph, with the number of blank lines before it.
fn paragraphs(text: &str) -> Vec<(u32, Vec<Line>)> {
    let mut paragraphs = Vec::new();
    let (mut lines, mut blank_lines) = (Vec::new(), 0_u32);
    let body = text.trim_start_matches('\u{feff}');
    let mut at = text.len() - body.len();
    for line in body.split_inclusive(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).chain([""]) {
        let is_rest_of_crlf = line == "\n" && text[..at].ends_with('\r');
        if !line.trim().is_empty() {
            lines.push(at..at + line.trim_end().len());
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

fn span(lines: &[Line]) -> Range<usize> {
    lines.first().zip(lines.last()).map_or(0..0, |(first, last)| first.start..last.end)
}

struct Finder<'t> {
    text: &'t str,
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
        let sentences = self.usage.sentences(&self.text[span(lines)]);
        let layout = layout::of(contents, sentences.len());
        if layout == Layout::Rows {
            return self.rows(lines, contents);
        }
        for (at, risk) in sentences {
            self.add(span(lines).start + at, Strength::Sentence, risk);
        }
        if layout == Layout::Unclear {
            lines[1..].iter().for_each(|line| self.add(line.start, Strength::Line, GUESS + 1));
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
        self.found.push(Boundary { at, strength, risk });
    }
}
