//! The file of results, which lets a batch go on where it stopped.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use super::log::Log;
use super::record::Record;

/// The journal's key: a document's id, and the digest of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject<'a> {
    pub id: &'a str,
    pub digest: &'a str,
}

pub(crate) struct Journal {
    log: Log,
    /// The hash of each subject on which a model gave a value or failed, and its line's offset.
    /// Sorted.
    finished: Vec<(u64, u64)>,
    /// The hash of each subject whose failure may not have been caused by the document. Sorted.
    suspect: Vec<u64>,
    hasher: RandomState,
}

impl Journal {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut finished, mut suspect, hasher) = (Vec::new(), Vec::new(), RandomState::new());
        let log = Log::open(path, |line, offset| {
            let record = Record::read(line)?;
            let hash = hasher.hash_one(record.subject());
            match record.has_value() || record.failure_of_model().is_some() {
                true => finished.push((hash, offset)),
                false => suspect.extend(record.is_suspect().then_some(hash)),
            }
            Ok(())
        })?;
        finished.sort_unstable();
        suspect.sort_unstable();
        Ok(Self { log, finished, suspect, hasher })
    }

    /// The lines in which a model gave a value for `subject` or failed on it, the newest first.
    pub fn find(&self, subject: Subject<'_>) -> io::Result<Vec<Record>> {
        let hash = self.hasher.hash_one(subject);
        let up_to_hash = &self.finished[..self.finished.partition_point(|entry| entry.0 <= hash)];
        let mut records = Vec::new();
        for (_, offset) in up_to_hash.iter().rev().take_while(|entry| entry.0 == hash) {
            let record = Record::read(&self.log.line_at(*offset)?).ok();
            records.extend(record.filter(|record| record.subject() == subject));
        }
        Ok(records)
    }

    pub fn has_failed_before(&self, subject: Subject<'_>) -> bool {
        self.suspect.binary_search(&self.hasher.hash_one(subject)).is_ok()
    }

    pub fn append(&mut self, record: &Record) -> io::Result<()> {
        self.log.append(record).map(drop)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.log.sync()
    }
}
