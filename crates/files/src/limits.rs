//! The limits past which a file is refused, and the guard around other crates' parsers.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};

const MB: usize = 1_000_000;

pub const FILE_BYTES: usize = 200 * MB;
pub const IMAGE_BYTES: usize = 50 * MB;
pub const IMAGE_PIXELS: u64 = 110_000_000;
/// One stream of a PDF, or one part of an Office file, once it is decompressed.
pub const INFLATED_PART_BYTES: usize = 128 * MB;
/// All the parts of an Office file, or all of a file's attachments, once they are decompressed.
pub const INFLATED_BYTES: usize = 512 * MB;
pub const TEXT_BYTES: usize = 100 * MB;
pub const PAGES: usize = 10_000;
/// The cells of a table or of a workbook, empty ones included.
pub const CELLS: usize = 5_000_000;
/// Attachments within attachments.
pub const ATTACHMENT_DEPTH: usize = 8;
/// HTML or XML elements within elements.
pub const MARKUP_DEPTH: usize = 500;
/// A PDF's forms, patterns and fonts that draw one another.
pub const DRAWING_DEPTH: usize = 32;
/// The drawing steps of a PDF's page, and of all its pages.
pub const PAGE_STEPS: usize = 2_000_000;
pub const PDF_STEPS: usize = 500_000_000;

/// Fails if `count` is past `limit`. `what` names the things that were counted.
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    match count <= limit {
        true => Ok(()),
        false => Err(Error::too_large(format_args!("it has more than {limit} {what}"))),
    }
}

/// As [`check`], for a size that is stated in megabytes.
pub fn check_bytes(bytes: usize, limit: usize, what: &str) -> Result<()> {
    match bytes <= limit {
        true => Ok(()),
        false => Err(Error::too_large(format_args!("{what} is over {} MB", limit / MB))),
    }
}

/// A file's bytes. Its size is checked first, so a large file is refused without being read.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    check_bytes(size, FILE_BYTES, "the file")?;
    read_all(file)
}

/// All that a reader gives, up to the limit on a file's size.
pub fn read_all(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_bytes(bytes.len(), FILE_BYTES, "the file")?;
    Ok(bytes)
}

/// Runs `work` on a thread of its own. A parser's panic then becomes this file's error, and its
/// recursion does not depend on how much stack the caller has left.
pub fn guarded<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Damaged, "it is damaged in a way that stopped its reader"))
        })
    })
}
