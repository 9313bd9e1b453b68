//! Finds the tables among a region's lines, and writes the region as text.

use super::columns::{self, Grid};
use super::rules::Rules;
use super::word::{Cell, Extent, Line};
use super::{headings, rows};
use crate::table::{self, Row};
use crate::text::Text;

/// Lines that are further apart than this, in ems, get a blank line between them.
const PARAGRAPH_PITCH: f64 = 1.9;

#[derive(Default)]
pub struct Tables {
    /// The columns of the last few tables, the latest last.
    recent: Vec<Vec<Extent>>,
}

impl Tables {
    pub fn write(&mut self, lines: Vec<Line>, rules: &Rules) -> Text {
        let (mut text, mut rows) = (Text::default(), Vec::new());
        // Whether `rows` holds the latest table, which a later block may continue.
        let mut is_open = false;
        let mut start = 0;
        while start < lines.len() {
            let block = &lines[start..start + block_length(&lines[start..])];
            if start > 0 && block[0].pitch(&lines[start - 1]) > PARAGRAPH_PITCH {
                rows.push(Row::Across(Text::default()));
            }
            start += block.len();

            let own = Grid::new(block, rules);
            let earlier = self.recent.iter().rposition(|columns| own.fits(columns));
            let mut grid = match earlier {
                Some(at) => Grid::with_columns(block, self.recent[at].clone()),
                None => own,
            };
            if grid.columns.len() < 2 || (block.len() == 1 && earlier.is_none()) {
                rows.extend(block.iter().map(|line| Row::Across(line.text())));
                continue;
            }
            if !(is_open && earlier == Some(self.recent.len() - 1)) {
                flush(&mut rows, &mut text);
            }
            headings::repeat_over_columns(&mut grid, rules);
            rows.extend(rows::join(&grid, rules).into_iter().map(Row::Cells));
            is_open = grid.columns.len() > 2;
            if is_open {
                if let Some(at) = earlier.or((self.recent.len() == 4).then_some(0)) {
                    self.recent.remove(at);
                }
                self.recent.push(grid.columns);
            }
        }
        flush(&mut rows, &mut text);
        text
    }
}

fn flush(rows: &mut Vec<Row>, text: &mut Text) {
    if !rows.is_empty() {
        text.push(if text.is_empty() { "" } else { "\n" });
        text.append("", &table::write(&std::mem::take(rows)));
    }
}

/// The number of lines in the table that `lines` starts with, or 1 if it does not start with one.
fn block_length(lines: &[Line]) -> usize {
    let Some(first) = lines.iter().take(3).position(|line| line.cells.len() > 1) else {
        return 1;
    };
    // The line with the most cells so far shows where the columns are.
    let mut guide = &lines[first];
    // A heading that wraps can start above the others.
    let leads_in = |at: usize| {
        let pitch = lines[at + 1].pitch(&lines[at]);
        let is_indented = lines[at].cells[0].extent.left > guide.cells[0].extent.right;
        !straddles(&lines[at], guide) && pitch < if is_indented { 1.45 } else { 0.9 }
    };
    if !(0..first).all(leads_in) {
        return 1;
    }
    let mut length = first + 1;
    for (at, line) in lines.iter().enumerate().skip(first + 1) {
        let pitch = line.pitch(&lines[at - 1]);
        if line.cells.len() == 1 {
            if pitch > 3.5 || straddles(line, guide) {
                break;
            }
            // A line with one cell belongs to the table if it is close under a row, or if more rows
            // follow.
            if length == at && pitch < 1.6 {
                length += 1;
            }
            continue;
        }
        let is_new_heading = line.cells.len() > guide.cells.len() && !line.has_number();
        let differs = is_new_heading || straddles(line, guide) || straddles(guide, line);
        if pitch > 5.0 || (pitch > 2.2 && differs) {
            break;
        }
        if line.cells.len() > guide.cells.len() {
            guide = line;
        }
        length = at + 1;
    }
    length
}

/// Whether a cell of `line` reaches over two cells of `other`.
fn straddles(line: &Line, other: &Line) -> bool {
    let covered = |cell: &Cell| columns::overlapped(&other.cells, |it| it.extent, cell.extent);
    line.cells.iter().any(|cell| covered(cell).len() > 1)
}
