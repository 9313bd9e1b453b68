//! Repeats a heading that stands over several columns in each of them.
//!
//! The first line of a wrapped heading looks the same, so a heading is repeated only where the
//! table's rules or its subheadings show how far it reaches.

use std::ops::Range;

use super::columns::{Grid, is_amount};
use super::rules::Rules;
use super::word::Cell;

pub fn repeat_over_columns(grid: &mut Grid<'_>, rules: &Rules) {
    let has_amounts = |line: &Vec<(usize, Cell)>| line.iter().any(|(_, cell)| is_amount(cell));
    for line in (0..grid.cells.len().saturating_sub(2)).rev() {
        let (headings, below) = (&grid.cells[line], &grid.cells[line + 1]);
        let is_over_subheadings = headings.len() < below.len()
            && !has_amounts(headings)
            && !has_amounts(below)
            && grid.cells[line + 2..].iter().take(3).any(has_amounts);
        if !is_over_subheadings {
            continue;
        }
        let within =
            |span: &Range<usize>| headings.iter().filter(|it| span.contains(&it.0)).count();
        let mut groups = repeated_groups(below, grid.columns.len());
        if !groups.iter().all(|group| within(group) == 1) {
            groups.clear();
        }
        let repeated = headings.iter().flat_map(|(column, cell)| {
            let spans = [
                between_rules(grid, line, *column, rules),
                over_rule(grid, line, *column, rules),
                groups.iter().find(|group| group.contains(column)).cloned().unwrap_or(0..0),
            ];
            // A heading that reaches over the whole table is its title.
            let is_span = |span: &Range<usize>| (2..grid.columns.len()).contains(&span.len());
            let span = spans.into_iter().find(|span| is_span(span) && within(span) == 1);
            span.unwrap_or(*column..column + 1).map(|column| (column, cell.clone()))
        });
        grid.cells[line] = repeated.collect();
    }
}

fn middle(grid: &Grid<'_>, column: usize) -> f64 {
    grid.columns[column].left.midpoint(grid.columns[column].right)
}

/// The run of columns around `column`, in which each is joined to the next.
fn run(grid: &Grid<'_>, column: usize, joins_next: impl Fn(usize) -> bool) -> Range<usize> {
    let before = (0..column).rev().take_while(|&at| joins_next(at)).count();
    let after = (column..grid.columns.len() - 1).take_while(|&at| joins_next(at)).count();
    column - before..column + after + 1
}

/// The columns whose vertical rules stop below the heading, as they do under a merged cell.
fn between_rules(grid: &Grid<'_>, line: usize, column: usize, rules: &Rules) -> Range<usize> {
    let is_ruled = |at: usize, line: usize| {
        let y = grid.lines[line].baseline - 0.3 * grid.lines[line].size;
        rules.has_vertical(middle(grid, at), middle(grid, at + 1), y)
    };
    // If the heading's line has no rule at all, it is above the table's frame.
    let is_in_frame = (0..grid.columns.len() - 1).any(|at| is_ruled(at, line));
    run(grid, column, |at| is_in_frame && !is_ruled(at, line) && is_ruled(at, line + 1))
}

/// The columns that one unbroken rule under the heading reaches over.
fn over_rule(grid: &Grid<'_>, line: usize, column: usize, rules: &Rules) -> Range<usize> {
    let (above, below) = (&grid.lines[line], &grid.lines[line + 1]);
    let (top, bottom) = (above.baseline, below.baseline - 0.5 * below.size);
    let Some(rule) = rules.horizontal(top, bottom, middle(grid, column)) else { return 0..0 };
    run(grid, column, |at| [at, at + 1].iter().all(|&it| rule.contains(&middle(grid, it))))
}

/// The groups of columns that have the same subheadings, as in `Debit Credit Debit Credit`.
fn repeated_groups(subheadings: &[(usize, Cell)], columns: usize) -> Vec<Range<usize>> {
    let mut texts = vec![String::new(); columns];
    subheadings.iter().for_each(|(column, cell)| texts[*column] += &cell.text().string);
    let found = (0..columns).filter(|&start| !texts[start].is_empty()).find_map(|start| {
        let width = 1 + texts[start + 1..].iter().position(|it| *it == texts[start])?;
        let groups = texts[start..].chunks_exact(width);
        let count = groups.take_while(|group| *group == &texts[start..start + width]).count();
        (count > 1).then(|| (0..count).map(move |at| start + at * width..start + (at + 1) * width))
    });
    found.into_iter().flatten().collect()
}
