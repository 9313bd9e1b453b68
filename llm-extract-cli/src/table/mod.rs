//! Rows under a header, from a CSV file or a workbook.

mod delimited;
mod source;

use anyhow::{Result, bail, ensure};
pub use source::{Source, read_text};

/// A header is looked for in so many rows. What stands above it is a title.
const HEADER_ROWS: usize = 20;

/// Stands for bytes that could not be decoded. No text that can be read has it.
pub const BAD_BYTE: char = '\0';

pub struct Table {
    /// The name of its sheet, if it is in a workbook.
    pub sheet: String,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The line of the file on which the row starts, or its number in a sheet, from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Table {
    /// Leaves out blank rows, and repeats of the header, as in files that were joined.
    fn new(header: Vec<String>, rows: impl Iterator<Item = Row>) -> Self {
        let is_data = |row: &Row| row.cells != header && !row.cells.iter().all(|it| is_blank(it));
        let rows = rows.filter(is_data).collect();
        Self {
            sheet: String::new(),
            header: header.iter().map(|name| name.trim().to_owned()).collect(),
            rows,
        }
    }

    /// The column with this name, in any letter case.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut columns = (0..self.header.len()).filter(|&at| is_named(&self.header[at], name));
        let first = columns.next();
        ensure!(columns.next().is_none(), "its header has two columns named `{name}`");
        Ok(first)
    }

    /// Refuses a row that was not read as it was meant.
    ///
    /// A delimiter in an unquoted cell moves the cells after it to the right, so a row with more
    /// cells than the header is refused. Extra cells that are blank are harmless only if the last
    /// column is one that is never blank, since then nothing can have moved.
    pub fn check(&self, Row { line, cells }: &Row, is_last_filled: bool) -> Result<()> {
        if cells.iter().any(|cell| cell.contains(BAD_BYTE)) {
            bail!(
                "line {line} is not UTF-8 text: save the file as UTF-8, or for an input give `--encoding`"
            );
        }
        let mut extra = cells.iter().skip(self.header.len());
        ensure!(
            extra.all(|cell| is_last_filled && is_blank(cell)),
            "line {line} has more cells than the header: put its text in quotes"
        );
        Ok(())
    }
}

fn is_named(cell: &str, name: &str) -> bool {
    cell.trim().to_lowercase() == name.trim().to_lowercase()
}

pub fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

/// Whether a row has a cell with each of these names.
fn is_header(cells: &[String], names: &[&str]) -> bool {
    names.iter().all(|name| cells.iter().any(|cell| is_named(cell, name)))
}
