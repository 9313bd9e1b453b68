//! Text on its way in from files, and out to a terminal.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use llm_extract::files;

/// A file's bytes. `-` is standard input.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path == "-" {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map(|_| bytes).context("it cannot be read")
}

/// A file's text: the same with or without a byte order mark, and with any line ending.
pub fn read(path: &Path) -> Result<String> {
    let text = bytes(path).and_then(|bytes| {
        let text = files::decode(&bytes, &files::Options::new());
        text.ok().context("it is not UTF-8 text: save it as UTF-8")
    });
    text.with_context(|| path.display().to_string())
}

/// Escapes what could drive a terminal, or reorder a line unseen. JSON stays the same JSON.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let is_mark = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match is_mark || (c.is_control() && !matches!(c, '\n' | '\t')) {
            true => safe.push_str(&format!("\\u{:04x}", u32::from(c))),
            false => safe.push(c),
        }
    }
    safe
}

/// Writes a line to standard output. Unlike `println!`, it returns the error of a closed pipe.
pub fn print(line: &str) -> Result<()> {
    use std::io::Write;
    Ok(writeln!(std::io::stdout(), "{}", printable(line))?)
}

/// Writes one line to standard error, with any line break in it escaped. Unlike `eprintln!`, it
/// does not panic if standard error is closed.
pub fn note(line: &str) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{}", printable(line).replace('\n', "\\n")).ok();
}

/// The SHA-256 digest of a text, in hexadecimal.
pub fn digest(text: &str) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(text))
}

/// A file's extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
