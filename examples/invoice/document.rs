//! Reads the user's file.

use std::io::ErrorKind;
use std::path::Path;

/// A small model answers differently to different bytes, so how the file was saved is left out.
pub fn read(file: &Path) -> Result<String, String> {
    let refuse = |reason: &str| Err(format!("invalid_request: {file:?} {reason}"));
    match std::fs::read_to_string(file) {
        Ok(text) => match text.trim_start_matches('\u{feff}').trim() {
            "" => refuse("is empty: give a file that holds an invoice"),
            text if text.contains('\0') => {
                refuse("is not UTF-8 text: save it as plain text in UTF-8")
            }
            text => Ok(compact(text)),
        },
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            refuse("is not UTF-8 text: save it as plain text in UTF-8")
        }
        Err(error) => refuse(&format!("cannot be read: {error}: check the path")),
    }
}

/// Drops blank lines and the padding of columns, which a model on a CPU is slow to read. A small
/// model also loses count of columns, so a lone row of figures gets its headings as labels.
pub fn compact(text: &str) -> String {
    let rows = text.lines().map(|line| line.split("  ").map(str::trim).filter(|it| !it.is_empty()));
    let rows: Vec<Vec<_>> = rows.map(Vec::from_iter).filter(|row| !row.is_empty()).collect();
    let has_digit = |cell: &&str| cell.contains(|c: char| c.is_ascii_digit());
    let (mut lines, mut rest) = (Vec::new(), rows.as_slice());
    while let [row, below @ ..] = rest {
        let is_figures = |it: &&Vec<&str>| it.len() == row.len() && it.iter().all(has_digit);
        let figures = below.iter().take_while(is_figures).take(2).count();
        if row.len() > 1 && !row.iter().any(has_digit) && figures == 1 {
            let labels = row.iter().map(|label| label.trim_end_matches(':'));
            lines.extend(labels.zip(&below[0]).map(|(label, cell)| format!("{label}: {cell}")));
            rest = &below[1..];
        } else {
            lines.push(row.join("  "));
            rest = below;
        }
    }
    lines.join("\n")
}
