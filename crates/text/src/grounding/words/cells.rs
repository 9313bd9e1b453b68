//! Cuts lines into the cells of a table or the columns of a page.

use std::ops::Range;

use crate::grounding::chars::{is_digit, lines};
use crate::grounding::numbers::surroundings::is_currency;

/// A line with more cells than this is data, and does not wrap.
const MOST_CELLS: usize = 32;
/// A gap of this many spaces suggests a column's edge. Narrower gaps also occur in prose.
pub(super) const WIDE: usize = 4;
/// How many lines above and below are looked at for a column that a cell belongs to.
const NEARBY: usize = 2;

#[derive(Clone)]
pub(super) struct Cell {
    pub span: Range<usize>,
    /// Its horizontal position: in characters, or in cells where tabs or bars separate them.
    pub columns: Range<usize>,
    pub has_words: bool,
    /// Whether it is a number with cents.
    pub is_amount: bool,
}

/// A number with a fraction, perhaps with a sign or a currency.
fn is_amount(cell: &str) -> bool {
    let digits = cell.trim_matches(|c| !is_digit(c));
    is_figure(cell) && digits.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
}

fn is_figure(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).all(is_currency)
}

/// Whether tabs or bars separate the line's cells, so that they are certainly cells.
pub(super) fn has_marked_borders(line: &str) -> bool {
    line.contains(['|', '\t'])
}

/// The spans of a line's cells, with any spaces around them and with the empty ones.
fn split(line: &str) -> Vec<Range<usize>> {
    let border =
        ["|", "\t", "  "].into_iter().find(|border| line.trim_matches(' ').contains(border));
    let Some(border) = border else {
        // Text from a PDF may have a single space between a description and its figures.
        let figures = line.rsplit(' ').take_while(|word| is_figure(word));
        let start = line.len().saturating_sub(figures.clone().map(|word| word.len() + 1).sum());
        let start = if figures.clone().any(is_amount) { start } else { line.len() };
        return vec![0..start, start..line.len()];
    };
    let mut start = 0;
    let ends = line.match_indices(border).map(|(at, _)| at).chain([line.len()]);
    ends.map(|end| std::mem::replace(&mut start, end + border.len())..end).collect()
}

/// What may be the cells of the line that starts at the byte `start`, judged by that line alone.
pub(super) fn cells_of(start: usize, line: &str) -> Vec<Cell> {
    let (is_counted, mut cells) = (has_marked_borders(line), Vec::new());
    for (index, span) in split(line).into_iter().enumerate() {
        let text = line[span.clone()].trim();
        if text.is_empty() {
            continue;
        } else if cells.len() == MOST_CELLS {
            return Vec::new();
        }
        let at = span.end - line[span].trim_start().len();
        let (column, width) = match is_counted {
            true => (index, 1),
            false => (line[..at].chars().count(), text.chars().count()),
        };
        cells.push(Cell {
            span: start + at..start + at + text.len(),
            columns: column..column + width,
            has_words: !is_figure(text),
            is_amount: is_amount(text),
        });
    }
    cells
}

/// The cells of each line. A gap separates two cells only if something shows that it is a column's
/// edge. Otherwise a word at the end of a line could be mistaken for another column and skipped.
pub(super) fn rows(text: &str) -> impl Iterator<Item = Vec<Cell>> {
    let all: Vec<_> = lines(text).map(|(start, line)| (line, cells_of(start, line))).collect();
    (0..all.len()).map(move |index| {
        let (line, cells) = &all[index];
        let figures = cells.iter().filter(|cell| !cell.has_words);
        let figures = figures.flat_map(|cell| text[cell.span.clone()].split(' '));
        if has_marked_borders(line) || figures.filter(|word| word.contains(is_digit)).count() > 1 {
            return cells.clone();
        }
        let nearby = (index.saturating_sub(NEARBY)..all.len().min(index + NEARBY + 1))
            .filter(|&other| other != index)
            .flat_map(|other| &all[other].1);
        let below = all.get(index + 1).map_or(&[][..], |(_, cells)| cells);
        let is_apart = |left: &Cell, right: &Cell| {
            let is_in_column = nearby.clone().any(|other| {
                other.columns.start == right.columns.start
                    || !right.has_words
                        && !other.has_words
                        && other.columns.end == right.columns.end
                    || right.is_amount && other.is_amount
            });
            let runs_under = |cell: &Cell| {
                cell.columns.start < left.columns.end && right.columns.start < cell.columns.end
            };
            let ends_sentence = text[left.span.clone()].ends_with(['.', ';', '?', '!']);
            let is_wide = right.columns.start - left.columns.end
                >= if ends_sentence { 2 * WIDE } else { WIDE };
            is_in_column || is_wide && !(right.has_words && below.iter().any(runs_under))
        };
        let mut row: Vec<Cell> = Vec::new();
        for cell in cells {
            match row.last_mut() {
                Some(left) if !is_apart(left, cell) => {
                    (left.span.end, left.columns.end) = (cell.span.end, cell.columns.end);
                    (left.has_words, left.is_amount) = (left.has_words || cell.has_words, false);
                }
                _ => row.push(cell.clone()),
            }
        }
        row
    })
}
