//! Puts each row of a table on one line, where its cells wrap.
//!
//! Lines are joined only on good evidence. A wrapped line that is left alone still stands in its
//! column, whereas two rows that are joined would mix their values.

use std::ops::Range;

use super::columns::Grid;
use super::rules::Rules;
use crate::text::Text;

/// The greatest distance between the lines of one cell, in ems.
const LINE_PITCH: f64 = 1.55;

pub fn join(grid: &Grid<'_>, rules: &Rules) -> Vec<Vec<Text>> {
    let bands = bands(grid, rules);
    let numbered =
        |band: &Range<usize>| band.clone().filter(|&at| grid.lines[at].has_number()).count();
    let with_numbers = bands.iter().filter(|band| numbered(band) > 0).count();
    let with_one_line_of_numbers = bands.iter().filter(|band| numbered(band) == 1).count();
    let bands_are_rows = bands.len() >= 3 && with_one_line_of_numbers * 10 >= with_numbers * 6;

    let mut rows: Vec<Range<usize>> = Vec::new();
    for (index, band) in bands.iter().enumerate() {
        let is_heading =
            index == 0 && with_numbers > 0 && band.len() <= 3 && grid.columns.len() > 2;
        let is_one_row = match numbered(band) {
            0 => is_heading && !has_spanning_cell(grid, band.clone()),
            1 => {
                bands_are_rows
                    && band.len() <= 12
                    && grid.columns.len() > 2
                    && !mixes_values(grid, band.clone())
            }
            _ => false,
        };
        if is_one_row {
            rows.push(band.clone());
            continue;
        }
        for at in band.clone() {
            match rows.last_mut() {
                Some(row) if at > band.start && continues(grid, row.clone(), at) => row.end += 1,
                _ => rows.push(at..at + 1),
            }
        }
    }
    let write = |row: Range<usize>| {
        let mut texts = vec![Text::default(); grid.columns.len()];
        for (column, cell) in grid.cells[row].iter().flatten() {
            texts[*column].append(" ", &cell.text());
        }
        texts
    };
    rows.into_iter().map(write).collect()
}

/// The runs of lines that have no rule and no extra space between them.
fn bands(grid: &Grid<'_>, rules: &Rules) -> Vec<Range<usize>> {
    let lines = grid.lines;
    let pitch = |at: usize| lines[at].pitch(&lines[at - 1]);
    // Lines of cells that are centred in their row interleave, at half the pitch.
    let pitches = (1..lines.len()).map(pitch).map(|it| if it < 0.9 { 2.0 * it } else { it });
    let least = pitches.filter(|&it| it > 0.9).fold(f64::INFINITY, f64::min);
    let is_ruled_off = |at: usize| {
        let middles = grid.columns.iter().map(|column| column.left.midpoint(column.right));
        let (top, bottom) = (lines[at - 1].baseline, lines[at].baseline - 0.3 * lines[at].size);
        middles.filter(|&x| rules.has_horizontal(top, bottom, x)).count() * 2 >= grid.columns.len()
    };
    let mut bands: Vec<Range<usize>> = Vec::new();
    for at in 0..lines.len() {
        match bands.last_mut() {
            Some(band) if pitch(at) < LINE_PITCH.min(least + 0.12) && !is_ruled_off(at) => {
                band.end += 1
            }
            _ => bands.push(at..at + 1),
        }
    }
    bands
}

/// Whether joining the lines would put a number in one cell with something from another line,
/// such as its heading.
fn mixes_values(grid: &Grid<'_>, lines: Range<usize>) -> bool {
    let filled = |column: usize| {
        grid.cells[lines.clone()].iter().filter(|it| it.iter().any(|(at, _)| *at == column)).count()
    };
    let mut cells = grid.cells[lines.clone()].iter().flatten();
    cells.any(|(column, cell)| cell.is_number() && filled(*column) > 1)
}

/// Whether a heading stands over several columns, so that it belongs to none of them alone.
fn has_spanning_cell(grid: &Grid<'_>, band: Range<usize>) -> bool {
    let mut cells = grid.cells[band].iter().flatten();
    cells.any(|(_, cell)| grid.columns.iter().filter(|it| it.overlaps(cell.extent)).count() > 1)
}

/// Whether the line `at` belongs to `row`: it lies between that row's lines, as a vertically centred
/// cell does, or it continues a sentence.
fn continues(grid: &Grid<'_>, row: Range<usize>, at: usize) -> bool {
    let (line, above) = (&grid.lines[at], &grid.cells[row.clone()]);
    let is_filled = |column: usize| above.iter().flatten().any(|(other, _)| *other == column);
    let fullest = above.iter().map(Vec::len).max().unwrap_or(0);
    if row.len() >= 12 {
        return false;
    }
    if line.pitch(&grid.lines[at - 1]) < 0.8 {
        let is_free = |column: usize| !grid.cells[at - 1].iter().any(|(other, _)| *other == column);
        return grid.cells[at].iter().all(|(column, _)| is_free(*column))
            && !mixes_values(grid, row.start..at + 1);
    }
    grid.cells[at].len() < fullest
        && grid.cells[at]
            .iter()
            .all(|(column, cell)| cell.starts_in_lower_case() && is_filled(*column))
}
