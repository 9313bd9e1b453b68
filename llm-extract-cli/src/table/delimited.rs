//! Text with commas, semicolons or tabs between its cells.

use anyhow::{Result, ensure};
use csv::ReaderBuilder;

use super::{HEADER_ROWS, Row, Table, is_blank, is_header};

/// The table under the first row that has all of `names`, if there is such a row.
pub fn read(text: &str, names: &[&str]) -> Result<Option<Table>> {
    let headers = [b',', b';', b'\t'].into_iter().filter_map(|delimiter| {
        let mut rows = rows(text, delimiter, true).enumerate().take(HEADER_ROWS);
        let (above, (_, header)) = rows.find(|(_, (_, row))| is_header(&row.cells, names))?;
        Some((delimiter, above, header))
    });
    let Some((delimiter, above, header)) = headers.min_by_key(|(_, _, header)| header.line) else {
        return Ok(None);
    };
    let quoted: Vec<_> = rows(text, delimiter, true).skip(above + 1).collect();
    let stray = quoted.iter().find(|(start, row)| !is_well_quoted(row, &text[*start..], delimiter));
    let Some((_, stray)) = stray else {
        return Ok(Some(Table::new(header.cells, quoted.into_iter().map(|(_, row)| row))));
    };

    // Many programs write tabs with no quoting, so that a quote is a character like any other.
    // Each line of such a file is a whole row.
    let plain = rows(text, delimiter, false).map(|(_, row)| row);
    let plain: Vec<_> = plain.filter(|row| row.line > header.line).collect();
    let is_whole = |row: &Row| {
        row.cells.len() >= header.cells.len() || row.cells.iter().all(|it| is_blank(it))
    };
    ensure!(
        delimiter == b'\t' && plain.iter().all(is_whole),
        "line {} has a quote that is not closed, or text after a closing quote",
        stray.line
    );
    Ok(Some(Table::new(header.cells, plain.into_iter())))
}

/// Each row, with the offset at which it starts.
fn rows(text: &str, delimiter: u8, quoting: bool) -> impl Iterator<Item = (usize, Row)> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).quoting(quoting);
    // Flexible rows of valid UTF-8, read from memory, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        let (start, line) =
            record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        // The reader's position is before any empty lines that it skipped.
        let empty_lines = text[start..].bytes().take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().map(str::to_owned).collect();
        (start + empty_lines, Row { line: line + empty_lines, cells })
    })
}

/// The reader forgives a stray quote, and so joins rows without a word. Each cell must therefore
/// stand in the file either as it is, or wholly in quotes.
fn is_well_quoted(row: &Row, written: &str, delimiter: u8) -> bool {
    let rest = row.cells.iter().try_fold(written, |rest, cell| {
        let rest = match rest.strip_prefix('"') {
            Some(rest) => rest.strip_prefix(&cell.replace('"', "\"\""))?.strip_prefix('"')?,
            None => rest.strip_prefix(cell)?,
        };
        Some(rest.strip_prefix(char::from(delimiter)).unwrap_or(rest))
    });
    rest.is_some()
}
