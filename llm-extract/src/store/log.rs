//! A file of JSON lines that only grows, and survives a kill in the middle of a line.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::syncer::Syncer;
use crate::owner_only;

const BOM: &[u8] = "\u{feff}".as_bytes();
/// How every line starts. It distinguishes a partly written line from a file that is not ours.
const OPENING: &[u8] = br#"{"version":"#;

pub(crate) struct Log {
    path: PathBuf,
    /// Holds the lock, which the system releases however the process ends.
    file: File,
    /// A write failed, perhaps partway. No more are made, since a partial line can be removed only
    /// while it is the last.
    is_torn: bool,
    /// Started by the first write.
    syncer: Option<Syncer>,
}

impl Log {
    /// Opens the file, and passes each line and its offset to `index`, which returns an error for a
    /// line that it cannot read. Afterwards the file ends in a whole line.
    pub fn open(
        path: &Path,
        index: impl FnMut(&[u8], u64) -> Result<(), String>,
    ) -> io::Result<Self> {
        let open = || {
            let file = owner_only::file().read(true).create(true).truncate(false).open(path)?;
            // A pipe or a device would be read for ever, or would keep nothing.
            if !file.metadata()?.is_file() {
                return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
            }
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => {
                    io::Error::new(ErrorKind::WouldBlock, "another batch is writing to it")
                }
                TryLockError::Error(error) => error,
            })?;
            let log = Self { path: path.into(), file, is_torn: false, syncer: None };
            log.scan(index).map(|()| log)
        };
        open().map_err(|error| in_file(path, &error))
    }

    fn scan(&self, mut index: impl FnMut(&[u8], u64) -> Result<(), String>) -> io::Result<()> {
        let mut reader = BufReader::new(&self.file);
        let mut offset = 0;
        if reader.fill_buf()?.starts_with(BOM) {
            reader.consume(BOM.len());
            offset = BOM.len() as u64;
        }
        let mut line = Vec::new();
        for number in 1_u64.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let is_ended = line.ends_with(b"\n");
            match index(&line, offset) {
                Ok(()) => {}
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) if !is_ended && is_torn(&line) => return self.file.set_len(offset),
                Err(problem) => {
                    let message = format!("line {number} {problem}");
                    return Err(io::Error::new(ErrorKind::InvalidData, message));
                }
            }
            if !is_ended {
                (&self.file).write_all(b"\n")?;
            }
            offset += line.len() as u64;
        }
        Ok(())
    }

    pub fn line_at(&self, offset: u64) -> io::Result<Vec<u8>> {
        let (mut reader, mut line) = (BufReader::with_capacity(2048, &self.file), Vec::new());
        let read =
            reader.seek(SeekFrom::Start(offset)).and_then(|_| reader.read_until(b'\n', &mut line));
        read.map(|_| line).map_err(|error| in_file(&self.path, &error))
    }

    /// Returns the new line's offset. The line is on disk within a second.
    pub fn append(&mut self, record: &impl Serialize) -> io::Result<u64> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let written = match self.is_torn {
            true => Err(io::Error::other("an earlier write failed")),
            false => self
                .file
                .seek(SeekFrom::End(0))
                .and_then(|at| self.file.write_all(&line).map(|()| at)),
        };
        self.is_torn = written.is_err();
        let synced = written.and_then(|offset| {
            let syncer = self.syncer.take().map_or_else(|| Syncer::start(&self.file), Ok)?;
            self.syncer.insert(syncer).note_write().map(|()| offset)
        });
        synced.map_err(|error| in_file(&self.path, &error))
    }

    /// Waits until all that was appended is on disk.
    pub fn sync(&self) -> io::Result<()> {
        let Some(syncer) = &self.syncer else { return Ok(()) };
        let synced = syncer.take_error().and_then(|()| self.file.sync_data());
        synced.map_err(|error| in_file(&self.path, &error))
    }
}

// Unlocks explicitly. A child process that is being spawned shares the file for a moment, and would
// otherwise keep the lock.
impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// Reads a record that has one of these `versions`. `otherwise` describes, for the error, a line
/// that is not a record.
pub(crate) fn read<'a, R: Deserialize<'a>>(
    line: &'a [u8],
    versions: RangeInclusive<u32>,
    otherwise: &str,
) -> Result<R, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match serde_json::from_slice(line) {
        Ok(Versioned { version }) if !versions.contains(&version) => Err(format!(
            "has format version {version}, and this build reads up to version {}",
            versions.end()
        )),
        _ => serde_json::from_slice(line).map_err(|_| otherwise.to_owned()),
    }
}

/// Whether `line` is a partly written record, as a kill leaves it. A power cut can add zeros to it.
fn is_torn(line: &[u8]) -> bool {
    let written = line.split(|byte| *byte == 0).next().unwrap_or_default();
    let only_zeros_follow = line[written.len()..].iter().all(|byte| *byte == 0);
    let is_whole = serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
    (written.starts_with(OPENING) || OPENING.starts_with(written)) && only_zeros_follow && !is_whole
}

pub(crate) fn in_file(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("journal {}: {error}", path.display()))
}
