//! Finds text that wraps inside a table's cell, with other columns between its lines.
//!
//! The table is rewritten column by column, and that text is searched in the usual way.

use std::ops::Range;

use super::Words;
use super::cells;
use crate::grounding::csv::Borders;
use crate::grounding::place::{Fit, Place};

pub(in crate::grounding) struct Columns {
    /// The table's text by columns: each run of vertically adjacent cells, one cell to a line.
    text: String,
    words: Words,
    borders: Borders,
    /// The cells of `text`, with where each starts in it.
    cells: Vec<(usize, Cell)>,
}

/// A cell, with what is known of its row and its column.
#[derive(Clone)]
struct Cell {
    span: Range<usize>,
    columns: Range<usize>,
    has_words: bool,
    /// How many cells its line has, and whether one of them is an amount.
    row_len: usize,
    row_has_amount: bool,
    below: Option<usize>,
    has_above: bool,
}

/// Every cell of the text, linked to the one under it.
fn linked_cells(text: &str) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    // Two lines are looked at, since a row's figures may stand between the lines of a description.
    let mut above = [0..0, 0..0];
    for row in cells::rows(text) {
        let first = cells.len();
        let (row_len, row_has_amount) = (row.len(), row.iter().any(|cell| cell.is_amount));
        cells.extend(row.into_iter().map(|cells::Cell { span, columns, has_words, .. }| Cell {
            span,
            columns,
            has_words,
            row_len,
            row_has_amount,
            below: None,
            has_above: false,
        }));
        for index in first..cells.len() {
            let Range { start, end } = cells[index].columns;
            let is_open = |other: &usize| cells[*other].has_words && cells[*other].below.is_none();
            let is_over = |other: &usize| {
                cells[*other].columns.start < end && start < cells[*other].columns.end
            };
            let over = above.iter().cloned().flatten().filter(is_open).find(is_over);
            // If the indent was lost, a line with one cell continues the longest cell in the line
            // above.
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
        places.into_iter().filter_map(|place| self.in_source(place.span, value)).collect()
    }

    fn in_source(&self, span: Range<usize>, value: &str) -> Option<Place> {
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
        // An address is joined from its lines with commas, and a sentence runs on in lower case.
        let is_one_text = value.matches([',', '\n']).count() >= cells.len() - 1
            || cells[1..].iter().any(|&(at, _)| self.text[at..].starts_with(char::is_lowercase));
        Some(match amounts == 0 && full > 1 && fullest > 1 && !is_one_text {
            true => place.with_rival(start..end, "separate rows"),
            false => place,
        })
    }
}
