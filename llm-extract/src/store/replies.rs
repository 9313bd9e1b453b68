//! The replies that were paid for, of the documents that have no result yet.
//!
//! An extraction is resumed by running it again from its start. It then makes the same requests,
//! and finds their answers here.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::{self, Log, in_file};
use crate::protocol::{ModelError, Reply};

pub(super) const FILE: &str = "replies.jsonl";
const VERSION: u32 = 1;

/// The first half of a SHA-256, which names one request of one document.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(pub u128);

impl Key {
    pub fn parse(hex: &str) -> Option<Self> {
        u128::from_str_radix(hex, 16).ok().map(Self)
    }

    /// Enough to tell keys apart in memory, at half the size.
    pub fn short(self) -> u64 {
        self.0 as u64
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    /// `is_counted` says that a ledger which was given out has it.
    Answer { answer: Result<Reply, ModelError>, is_counted: bool },
    /// A line of a job's results, in the provider's format.
    Line(Box<RawValue>),
    /// The job ended with no line for the request.
    Absent,
    /// The chunk sizes that a document started with.
    Sizes([usize; 4]),
    /// The key's earlier entry no longer holds.
    Void,
}

#[derive(Serialize, Deserialize)]
struct Line<E> {
    version: u32,
    key: String,
    entry: E,
}

pub(super) struct Replies {
    path: PathBuf,
    /// Opened by the first write, if there was no file.
    log: Option<Log>,
    offsets: HashMap<u64, u64>,
    /// The offset of the first entry that [`begin_news`](Self::begin_news) was followed by.
    news: Option<u64>,
}

impl Replies {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let (path, mut offsets) = (folder.join(FILE), HashMap::new());
        let index = |line: &[u8], offset| {
            match read(line)? {
                (key, Entry::Void) => offsets.remove(&key.short()),
                (key, _) => offsets.insert(key.short(), offset),
            };
            Ok(())
        };
        let log = path.exists().then(|| Log::open(&path, index)).transpose()?;
        Ok(Self { path, log, offsets, news: None })
    }

    /// The entry, and whether it is news.
    pub fn get(&self, key: Key) -> io::Result<Option<(Entry, bool)>> {
        let Some((log, &offset)) = self.log.as_ref().zip(self.offsets.get(&key.short())) else {
            return Ok(None);
        };
        let found = read(&log.line_at(offset)?).ok().filter(|(found, _)| *found == key);
        Ok(found.map(|(_, entry)| (entry, self.news.is_some_and(|first| offset >= first))))
    }

    pub fn put(&mut self, key: Key, entry: &Entry) -> io::Result<()> {
        let is_void = matches!(entry, Entry::Void);
        if is_void && self.offsets.remove(&key.short()).is_none() {
            return Ok(());
        }
        let log = match &mut self.log {
            Some(log) => log,
            None => {
                let folder = self.path.parent().unwrap_or(&self.path);
                std::fs::create_dir_all(folder).map_err(|error| in_file(folder, &error))?;
                self.log.insert(Log::open(&self.path, |_, _| Ok(()))?)
            }
        };
        let offset = log.append(&Line { version: VERSION, key: key.to_string(), entry })?;
        self.news.get_or_insert(offset);
        if !is_void {
            self.offsets.insert(key.short(), offset);
        }
        Ok(())
    }

    /// From now on, only what is put is news. Metrics count a reply when it is news, and not in
    /// each later round that reads it again.
    pub fn begin_news(&mut self) {
        self.news = None;
    }

    pub fn sync(&self) -> io::Result<()> {
        self.log.iter().try_for_each(Log::sync)
    }
}

/// Leaves nothing behind once every document has its result.
impl Drop for Replies {
    fn drop(&mut self) {
        if self.offsets.is_empty() {
            if self.log.take().is_some() {
                let _ = std::fs::remove_file(&self.path);
            }
            // This fails, as it should, while the folder holds an open job.
            let _ = self.path.parent().map(std::fs::remove_dir);
        }
    }
}

fn read(line: &[u8]) -> Result<(Key, Entry), String> {
    let otherwise = "is not a stored reply: delete the line to ask for it again";
    let line: Line<Entry> = log::read(line, VERSION..=VERSION, otherwise)?;
    Ok((Key::parse(&line.key).ok_or(otherwise)?, line.entry))
}
