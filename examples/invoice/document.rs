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
            text => Ok(text.replace("\r\n", "\n")),
        },
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            refuse("is not UTF-8 text: save it as plain text in UTF-8")
        }
        Err(error) => refuse(&format!("cannot be read: {error}: check the path")),
    }
}
