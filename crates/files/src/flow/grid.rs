//! Lays the cells of a table out on a grid, allowing for those that span rows or columns.

use std::ops::Range;

use super::Block;
use crate::error::Result;
use crate::limits::{self, CELLS};
use crate::text::one_line;

pub struct Cell {
    pub blocks: Vec<Block>,
    pub columns: usize,
    pub rows: usize,
}

/// The blocks for a table. A table that is used only for layout, as in most mails, gives its cells'
/// contents as ordinary blocks.
pub fn table(mut rows: Vec<Vec<Cell>>) -> Result<Vec<Block>> {
    let is_filled = |cell: &&Cell| !cell.blocks.is_empty();
    let filled = |row: &Vec<Cell>| row.iter().filter(is_filled).count();
    let holds_table = |cell: &Cell| cell.blocks.iter().any(|it| matches!(it, Block::Table(_)));
    let wide_rows = rows.iter().filter(|row| filled(row) > 1).count();
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if width < 2 || wide_rows == 0 || (wide_rows == 1 && rows.iter().flatten().any(holds_table)) {
        return Ok(rows.into_iter().flatten().flat_map(|cell| cell.blocks).collect());
    }

    // Content that cannot fit on a row's line is written after the table.
    let (mut after, mut grid) = (Vec::new(), Vec::new());
    // For each column, the row at which it is no longer covered from above, and whether a cell
    // spans from it into the next.
    let (mut free_from, mut is_spanned) = (Vec::new(), Vec::new());
    let mut merged = Vec::new();
    for (index, row) in rows.iter_mut().enumerate() {
        let mut texts = Vec::new();
        for cell in row {
            while free_from.get(texts.len()).is_some_and(|&free| free > index) {
                texts.push(String::new());
            }
            let (start, end) = (texts.len(), texts.len() + cell.columns.clamp(1, 1000));
            limits::check(end * (index + 1), CELLS, "cells in a table")?;
            texts.push(text(std::mem::take(&mut cell.blocks), &mut after));
            texts.resize(end, String::new());
            free_from.resize(free_from.len().max(end), 0);
            is_spanned.resize(free_from.len(), false);
            free_from[start..end].fill(index.saturating_add(cell.rows.max(1)));
            is_spanned[start..end - 1].fill(true);
            if cell.columns > 1 || cell.rows > 1 {
                merged.push((index..free_from[start], start..end));
            }
        }
        grid.push(texts);
    }
    limits::check(free_from.len() * grid.len(), CELLS, "cells in a table")?;
    grid.iter_mut().for_each(|row| row.resize(free_from.len(), String::new()));
    join_signs(&mut grid);
    join_spanned_columns(&mut grid, &is_spanned);
    repeat_merged_labels(&mut grid, merged);
    Ok([Block::Table(without_empty_lines(grid))].into_iter().chain(after).collect())
}

/// A cell's text on one line. A table inside it is moved to `after`, under a label.
fn text(blocks: Vec<Block>, after: &mut Vec<Block>) -> String {
    let mut parts = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph(text) | Block::Item(text) => parts.push(text),
            Block::Table(rows) if rows.len() == 1 => parts.extend(rows.into_iter().flatten()),
            Block::Table(_) => {
                let label = format!("[Inner table {}]", after.len() / 2 + 1);
                parts.push(label.clone());
                after.extend([Block::Paragraph(label), block]);
            }
            other => after.push(other),
        }
    }
    one_line(&parts.join(" "))
}

/// Joins a currency sign, a closing bracket or a per cent sign to its amount. Financial statements
/// often put each in a cell of its own.
fn join_signs(grid: &mut [Vec<String>]) {
    for row in grid {
        for at in 1..row.len() {
            let is_amount =
                |text: &str| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
            if ["$", "€", "£", "¥"].contains(&&*row[at - 1]) && is_amount(&row[at]) {
                let sign = std::mem::take(&mut row[at - 1]);
                row[at].insert_str(0, &sign);
            } else if [")", "%", ")%"].contains(&&*row[at]) && is_amount(&row[at - 1]) {
                let sign = std::mem::take(&mut row[at]);
                row[at - 1].push_str(&sign);
            }
        }
    }
}

/// Joins two columns that a cell spans, if no row fills both, so that values stand under a heading
/// that is wider than they are.
fn join_spanned_columns(grid: &mut [Vec<String>], is_spanned: &[bool]) {
    for at in (1..is_spanned.len()).rev().filter(|&at| is_spanned[at - 1]) {
        if grid.iter().all(|row| row[at - 1].is_empty() || row[at].is_empty()) {
            grid.iter_mut().filter(|row| !row[at].is_empty()).for_each(|row| row.swap(at - 1, at));
        }
    }
}

/// The rows and the columns of a merged cell.
pub type Merged = (Range<usize>, Range<usize>);

/// Repeats a merged heading over each of its subheadings, and a merged label beside each of its
/// rows. An amount is never repeated, since it would then be counted twice.
pub fn repeat_merged_labels(grid: &mut [Vec<String>], merged: Vec<Merged>) {
    let is_label = |text: &str| {
        let is_year = text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        let is_date = text.matches(['/', '-', '.']).count() == 2 && text.len() >= 8;
        let letters = text.chars().filter(|it| it.is_alphabetic()).count();
        let digits = text.chars().filter(|it| it.is_numeric()).count();
        let is_code = text.starts_with(char::is_alphabetic) && !text.contains([' ', '.', ',']);
        text.len() <= 80 && (digits == 0 || letters > 3 || is_year || is_date || is_code)
    };
    // Merged cells that overlap, as in a damaged file, could otherwise take a very long time.
    let mut cells_left = CELLS;
    for (rows, columns) in merged {
        let filled = |row: usize| -> Vec<(usize, &String)> {
            let cells = grid.get(row).into_iter().flatten().enumerate();
            cells.take(columns.end).skip(columns.start).filter(|it| !it.1.is_empty()).collect()
        };
        let rows = rows.start..rows.end.min(grid.len());
        let Some(left) = cells_left.checked_sub(rows.len().saturating_mul(columns.end)) else {
            return;
        };
        cells_left = left;
        let [(column, label)] = filled(rows.start)[..] else { continue };
        let (label, below) = (label.clone(), filled(rows.end));
        let has_amounts = |row| filled(row).iter().any(|(_, text)| !is_label(text));
        let is_title = columns.start == 0 && grid[rows.start].iter().skip(1).all(String::is_empty);
        let is_heading = below.len() > 1
            && !is_title
            && !has_amounts(rows.end)
            && (rows.end + 1..rows.end + 4).any(has_amounts);
        let places: Vec<_> = match is_heading {
            true => below.iter().map(|(column, _)| (rows.start, *column)).collect(),
            false => rows
                .filter(|&row| grid[row].iter().any(|it| !it.is_empty()))
                .map(|row| (row, column))
                .collect(),
        };
        for (row, column) in places.into_iter().filter(|_| is_label(&label)) {
            let length = grid[row].len().max(column + 1);
            grid[row].resize(length, String::new());
            if grid[row][column].is_empty() {
                grid[row][column].clone_from(&label);
            }
        }
    }
}

/// Drops the rows and the columns that have nothing in them.
pub fn without_empty_lines(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let mut is_used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        is_used[column] |= !cell.is_empty();
    }
    for row in &mut rows {
        let mut is_used = is_used.iter();
        row.retain(|_| is_used.next() == Some(&true));
    }
    rows
}
