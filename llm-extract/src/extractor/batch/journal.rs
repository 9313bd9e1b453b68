//! The file that lets a batch go on where it stopped.

use std::fs::{File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::record::{OPENING, Record, Task, VERSIONS};

const BOM: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Journal {
    path: PathBuf,
    /// Holds the lock, which the system releases however the process ends.
    file: File,
    /// The hash of each task that earlier runs finished, and the offset of its line. Sorted.
    finished: Vec<(u64, u64)>,
    hasher: RandomState,
    /// A write failed, perhaps half way. Another would bury the torn line.
    is_torn: bool,
}

impl Journal {
    pub fn open(path: &Path) -> io::Result<Self> {
        let open = || {
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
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
            let (finished, hasher) = (Vec::new(), RandomState::new());
            let mut journal = Self { path: path.into(), file, finished, hasher, is_torn: false };
            journal.scan()?;
            Ok(journal)
        };
        open().map_err(|error| in_file(path, &error))
    }

    /// Indexes the finished tasks, and leaves the file ending in a whole line.
    fn scan(&mut self) -> io::Result<()> {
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
            match read(&line) {
                Ok(record) => {
                    let task = record.finishes();
                    self.finished.extend(task.map(|task| (self.hasher.hash_one(task), offset)));
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) if !is_ended && is_torn(&line) => {
                    self.file.set_len(offset)?;
                    break;
                }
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
        self.finished.sort_unstable();
        Ok(())
    }

    /// Reads the newest line in which an earlier run finished `task`, using `line` as its buffer.
    pub fn find<'l>(
        &self,
        task: &Task<'_>,
        line: &'l mut Vec<u8>,
    ) -> io::Result<Option<Record<'l>>> {
        let hash = self.hasher.hash_one(task);
        let up_to_hash = &self.finished[..self.finished.partition_point(|entry| entry.0 <= hash)];
        let Some(&(_, offset)) = up_to_hash.last().filter(|entry| entry.0 == hash) else {
            return Ok(None);
        };
        let mut reader = BufReader::new(&self.file);
        let sought = reader.seek(SeekFrom::Start(offset));
        sought.and_then(|_| reader.read_until(b'\n', line)).map_err(|e| in_file(&self.path, &e))?;
        Ok(read(line).ok().filter(|record| record.finishes().as_ref() == Some(task)))
    }

    pub fn append(&mut self, record: &Record<'_>) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let written = match self.is_torn {
            true => Err(io::Error::other("an earlier write failed")),
            false => self.file.seek(SeekFrom::End(0)).and_then(|_| self.file.write_all(&line)),
        };
        self.is_torn = written.is_err();
        written.map_err(|error| in_file(&self.path, &error))
    }
}

// A child process that is being spawned shares the file for a moment, and would keep the lock.
impl Drop for Journal {
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

fn read(line: &[u8]) -> Result<Record<'_>, String> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let record = serde_json::from_slice::<Record<'_>>(line);
    let version = match &record {
        Ok(record) => Some(record.version),
        Err(_) => serde_json::from_slice(line).ok().map(|line: Versioned| line.version),
    };
    if let Some(version) = version.filter(|version| !VERSIONS.contains(version)) {
        return Err(format!(
            "has format version {version}, and this build reads up to version {}",
            VERSIONS.end()
        ));
    }
    record.map_err(|_| {
        "is not a journal record: name another file, or delete the line to redo its document".into()
    })
}

/// Whether `line` is the start of a record, as a kill leaves it. A power cut can add zeros.
fn is_torn(line: &[u8]) -> bool {
    let written = line.split(|byte| *byte == 0).next().unwrap_or_default();
    let only_zeros_follow = line[written.len()..].iter().all(|byte| *byte == 0);
    let is_whole = serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
    (written.starts_with(OPENING) || OPENING.starts_with(written)) && only_zeros_follow && !is_whole
}

fn in_file(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("journal {}: {error}", path.display()))
}
