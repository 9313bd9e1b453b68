//! Writes a sheet as CSV that is safe to open in a spreadsheet.

use std::io::{IsTerminal, Write};

use anyhow::Result;

use super::{Sheet, as_text};
use crate::text;

impl Sheet {
    /// Without a byte order mark, Excel does not read the file as UTF-8.
    pub fn into_csv(self) -> String {
        let lines = self.into_cells().map(|cells| {
            let cells: Vec<_> =
                cells.into_iter().map(|cell| written(as_text(cell.value))).collect();
            cells.join(",") + "\n"
        });
        std::iter::once("\u{feff}".to_owned()).chain(lines).collect()
    }

    pub fn print_csv(self) -> Result<()> {
        let (csv, mut out) = (self.into_csv(), std::io::stdout());
        let csv = if out.is_terminal() { text::printable(&csv) } else { csv };
        Ok(out.write_all(csv.as_bytes())?)
    }
}

/// A spreadsheet runs a formula unless an apostrophe stands before it. Some split cells at a
/// semicolon or a tab, so those are quoted as a comma is.
fn written(cell: String) -> String {
    let cell = if is_formula(&cell) { format!("'{cell}") } else { cell };
    match cell.contains([',', ';', '\t', '"', '\n', '\r']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell,
    }
}

/// Whether a cell starts as a formula does. A negative amount, such as `-1,250.00`, is none.
pub fn is_formula(cell: &str) -> bool {
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_amount = cell.strip_prefix('-').is_some_and(|digits| {
        digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | ' '))
    });
    let is_number = is_amount || cell.parse::<serde_json::Number>().is_ok();
    cell.starts_with(['\t', '\r']) || (cell.trim_start().starts_with(signs) && !is_number)
}
