//! Lays the cells of a table out on a grid, allowing for those that span rows or columns.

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
        }
        grid.push(texts);
    }
    limits::check(free_from.len() * grid.len(), CELLS, "cells in a table")?;
    grid.iter_mut().for_each(|row| row.resize(free_from.len(), String::new()));
    join_signs(&mut grid);
    join_spanned_columns(&mut grid, &is_spanned);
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

/// Accounts often give a currency's sign, a closing bracket or a per cent sign a cell of its own.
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
