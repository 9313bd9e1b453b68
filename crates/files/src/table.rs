//! Writes a table as text, with one row to a line and each value under its heading.

use crate::text::Text;

/// Cells are padded up to this many characters, so that one long cell does not widen every row.
const WIDEST_PADDING: usize = 64;

pub enum Row {
    /// One text for each column, or for the first few.
    Cells(Vec<Text>),
    /// A line that runs across the columns, such as a subheading.
    Across(Text),
}

/// Spaces are enough while every row is full and aligned. Otherwise bars separate the cells, since
/// a model counts bars more reliably than spaces.
pub fn write(rows: &[Row]) -> Text {
    let grid = || {
        rows.iter().filter_map(|row| match row {
            Row::Cells(cells) => Some(cells),
            Row::Across(_) => None,
        })
    };
    let width = |cell: &Text| cell.string.chars().count();
    let mut widths = vec![0; grid().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in grid().flat_map(|cells| cells.iter().enumerate()) {
        widths[column] = widths[column].max(width(cell));
    }
    let has_hole = |cells: &Vec<Text>| {
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_only_a_label = cells.iter().skip(1).all(Text::is_empty);
        filled < widths.len() && !is_only_a_label
    };
    let is_ragged = widths.iter().rev().skip(1).any(|&width| width > WIDEST_PADDING);
    let has_bars = widths.len() > 2 && (is_ragged || grid().any(has_hole));

    let (mut text, empty) = (Text::default(), Text::default());
    for (index, row) in rows.iter().enumerate() {
        if index > 0 {
            text.push("\n");
        }
        let cells = match row {
            Row::Cells(cells) => cells,
            Row::Across(line) => {
                text.append("", line);
                continue;
            }
        };
        let start = text.string.len();
        for (column, full) in widths.iter().enumerate() {
            let cell = cells.get(column).unwrap_or(&empty);
            text.push(if has_bars { "| " } else { "" });
            text.append("", cell);
            text.push(&" ".repeat(WIDEST_PADDING.min(*full).saturating_sub(width(cell))));
            text.push(if has_bars { " " } else { "  " });
        }
        text.push(if has_bars { "|" } else { "" });
        text.string.truncate(start + text.string[start..].trim_end_matches(' ').len());
    }
    text
}
