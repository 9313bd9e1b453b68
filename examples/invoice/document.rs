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

/// Drops blank lines and the padding of columns, which a model on a CPU is slow to read.
pub fn compact(text: &str) -> String {
    let row = |line: &str| {
        let cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
        cells.collect::<Vec<_>>().join("  ")
    };
    text.lines().map(row).filter(|row| !row.is_empty()).collect::<Vec<_>>().join("\n")
}
