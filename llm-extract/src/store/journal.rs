//! The file of results, which lets a batch go on where it stopped.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use super::log::Log;
use super::record::{Record, Task};

pub(super) struct Journal {
    log: Log,
    /// The hash of each task for which an earlier run has a value, and its line's offset. Sorted.
    finished: Vec<(u64, u64)>,
    /// The hash of each task that failed in a way that may not be its own fault. Sorted.
    suspect: Vec<u64>,
    hasher: RandomState,
}

impl Journal {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut finished, mut suspect, hasher) = (Vec::new(), Vec::new(), RandomState::new());
        let log = Log::open(path, |line, offset| {
            let record = Record::read(line)?;
            let hash = hasher.hash_one(record.task());
            match record.has_value() {
                true => finished.push((hash, offset)),
                false => suspect.extend(record.is_suspect().then_some(hash)),
            }
            Ok(())
        })?;
        finished.sort_unstable();
        suspect.sort_unstable();
        Ok(Self { log, finished, suspect, hasher })
    }

    /// The newest line in which an earlier run got a value for `task`.
    pub fn find(&self, task: &Task<'_>) -> io::Result<Option<Record>> {
        let hash = self.hasher.hash_one(task);
        let up_to_hash = &self.finished[..self.finished.partition_point(|entry| entry.0 <= hash)];
        let Some(&(_, offset)) = up_to_hash.last().filter(|entry| entry.0 == hash) else {
            return Ok(None);
        };
        let record = Record::read(&self.log.line_at(offset)?).ok();
        Ok(record.filter(|record| record.task() == *task))
    }

    pub fn has_failed_before(&self, task: &Task<'_>) -> bool {
        self.suspect.binary_search(&self.hasher.hash_one(task)).is_ok()
    }

    pub fn append(&mut self, record: &Record) -> io::Result<()> {
        self.log.append(record).map(drop)
    }
}
