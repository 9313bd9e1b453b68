//! Finds text that wraps inside a table's cell, with other columns between its lines.
//!
//! The table is written out again column by column, and that text is searched as any other.

use std::ops::Range;

use super::Words;
use crate::grounding::chars::{is_digit, lines};
use crate::grounding::csv::Borders;
use crate::grounding::numbers::surroundings::is_currency;
use crate::grounding::place::{Fit, Place};

/// A line with more cells than this is data, and does not wrap.
const MOST_CELLS: usize = 32;

pub(in crate::grounding) struct Columns {
    /// Each run of cells that lie under one another, a cell to a line.
    text: String,
    words: Words,
    borders: Borders,
    /// The cells of `text`, with where each starts in it.
    cells: Vec<(usize, Cell)>,
}

#[derive(Clone)]
struct Cell {
    span: Range<usize>,
    /// In characters, or in cells where a tab or a bar parts them.
    columns: Range<usize>,
    has_words: bool,
    /// How many cells its line has, and whether one of them is an amount.
    row_len: usize,
    row_has_amount: bool,
    below: Option<usize>,
    has_above: bool,
}

/// A number with a fraction, perhaps with a sign or a currency.
fn is_amount(cell: &str) -> bool {
    let digits = cell.trim_matches(|c| !is_digit(c));
    is_figure(cell) && digits.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
}

fn is_figure(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).all(is_currency)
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

fn cells_of(start: usize, line: &str) -> Vec<Cell> {
    let (is_counted, mut cells) = (line.contains(['|', '\t']), Vec::new());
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
            row_len: 0,
            row_has_amount: is_amount(text),
            below: None,
            has_above: false,
        });
    }
    let (row_len, row_has_amount) = (cells.len(), cells.iter().any(|cell| cell.row_has_amount));
    cells.into_iter().map(|cell| Cell { row_len, row_has_amount, ..cell }).collect()
}

/// Every cell of the text, linked to the one under it.
fn linked_cells(text: &str) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    // Two lines are looked at, since a row's figures may stand between the lines of a description.
    let mut above = [0..0, 0..0];
    for (start, line) in lines(text) {
        let first = cells.len();
        cells.extend(cells_of(start, line));
        for index in first..cells.len() {
            let Range { start, end } = cells[index].columns;
            let is_open = |other: &usize| cells[*other].has_words && cells[*other].below.is_none();
            let is_over = |other: &usize| {
                cells[*other].columns.start < end && start < cells[*other].columns.end
            };
            let over = above.iter().cloned().flatten().filter(is_open).find(is_over);
            // Where the indent was lost, a line of one cell goes on from the longest text above.
            let longest =
                || above[0].clone().filter(is_open).max_by_key(|&other| cells[other].span.len());
            let is_alone = cells[index].row_len == 1 && cells[index].has_words;
            if let Some(other) = over.or_else(|| is_alone.then(longest)?) {
                (cells[other].below, cells[index].has_above) = (Some(index), true);
            }
        }
        above = [first..cells.len(), above[0].clone()];
    }
    cells
}

impl Columns {
    pub fn new(source: &str) -> Self {
        let (linked, mut text, mut cells) = (linked_cells(source), String::new(), Vec::new());
        for top in linked.iter().filter(|cell| !cell.has_above && cell.below.is_some()) {
            let column = std::iter::successors(Some(top), |cell| linked.get(cell.below?));
            // With only spaces between them, the lines are prose, which was searched already.
            let is_apart = |(upper, lower): (&Cell, &Cell)| {
                !source[upper.span.end..lower.span.start].trim().is_empty()
            };
            if column.clone().zip(column.clone().skip(1)).any(is_apart) {
                for cell in column {
                    cells.push((text.len(), cell.clone()));
                    text.extend([&source[cell.span.clone()], "\n"]);
                }
                text.push_str("|\n");
            }
        }
        Self { words: Words::new(&text), borders: Borders::new(""), text, cells }
    }

    pub fn find(&self, value: &str) -> Vec<Place> {
        let places = self.words.find(&self.text, &self.borders, value);
        places.into_iter().filter_map(|place| self.in_source(place.span)).collect()
    }

    fn in_source(&self, span: Range<usize>) -> Option<Place> {
        let count = |at: usize| self.cells.partition_point(|&(start, _)| start <= at);
        let cells = &self.cells[count(span.start).checked_sub(1)?..count(span.end - 1)];
        let [(first_at, first), .., (last_at, last)] = cells else { return None };
        let in_column = cells.windows(2).all(|pair| pair[0].1.below.is_some());
        let end = last.span.start + span.end - last_at;
        let start = first.span.start + span.start - first_at;
        // A row has its amounts on one line, so text from two such lines is from two items.
        let amounts = cells.iter().filter(|(_, cell)| cell.row_has_amount).count();
        if !in_column || end > last.span.end || amounts > 1 {
            return None;
        }
        let place = Place::new(start..end, Fit::Wrapped);
        let fullest = cells.iter().map(|(_, cell)| cell.row_len).max()?;
        let full = cells.iter().filter(|(_, cell)| cell.row_len == fullest).count();
        Some(match amounts == 0 && full > 1 && fullest > 1 {
            true => place.or_else(start..end, "separate rows"),
            false => place,
        })
    }
}
