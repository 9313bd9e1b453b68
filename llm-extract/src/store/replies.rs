//! The replies that were paid for, of the documents that have no result yet.
//!
//! An extraction is resumed by running it again from its start. It then makes the same requests,
//! and finds their answers here.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::Record;
use super::log::{self, Log, in_file};
use crate::owner_only;
use crate::protocol::{ModelError, Reply};

pub(crate) const FILE: &str = "replies.jsonl";
/// The version of the work folder. Replies are looked up by their request, and version 1 has
/// different requests: its grammars require every optional key.
pub(crate) const VERSION: u32 = 2;

/// Names one request of one document. Its upper half is the document's [`Owner`], and its lower
/// half is from a digest of the request. In version 1 the upper half is from that digest too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Key(u128);

/// A digest of a document's id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner(u64);

impl Owner {
    pub fn of(id: &str) -> Self {
        Key::of(&Sha256::digest(id)).owner()
    }
}

impl Key {
    /// The key of the one entry that belongs to the whole batch.
    pub const OF_BATCH: Self = Self(0);

    /// The first 16 bytes of a digest.
    pub fn of(digest: &[u8]) -> Self {
        Self(digest.iter().take(16).fold(0, |key, byte| key << 8 | u128::from(*byte)))
    }

    pub fn owned_by(self, Owner(owner): Owner) -> Self {
        Self(u128::from(owner) << 64 | u128::from(self.short()))
    }

    pub fn owner(self) -> Owner {
        Owner((self.0 >> 64) as u64)
    }

    pub fn parse(hex: &str) -> Option<Self> {
        u128::from_str_radix(hex, 16).ok().map(Self)
    }

    /// Enough to tell keys apart in memory, at half the size.
    pub fn short(self) -> u64 {
        self.0 as u64
    }
}

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Self::parse(&hex).ok_or("a key is damaged")
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// A reply or an error. `is_counted` says that it is in a ledger that the caller has received.
    Answer { answer: Result<Reply, ModelError>, is_counted: bool },
    /// A line of a job's results, in the provider's format.
    Line(Box<RawValue>),
    /// The job ended with no line for the request.
    Absent,
    /// What the batch's jobs were made with.
    Posted(Box<Posting>),
    /// The chunk sizes that a document started with.
    Sizes([usize; 4]),
    /// Cancels the earlier entry with this key.
    Void,
}

/// The user's choices that a batch's requests depend on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Posting {
    pub basis: Record,
    /// The limit on output and the sampling settings. They change a request, though they do not
    /// outdate a result.
    pub sampling: String,
}

#[derive(Serialize, Deserialize)]
struct Line<E> {
    version: u32,
    key: Key,
    entry: E,
}

pub(crate) struct Replies {
    path: PathBuf,
    /// The version in which new lines are written, which is the oldest version in the file.
    pub version: u32,
    /// Opened by the first write, if there was no file.
    log: Option<Log>,
    offsets: HashMap<u64, u64>,
    /// The offset of the first entry that was put in this round.
    first_new: Option<u64>,
}

impl Replies {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let (path, mut offsets, mut version) = (folder.join(FILE), HashMap::new(), VERSION);
        let index = |line: &[u8], offset| {
            let line = read(line)?;
            version = version.min(line.version);
            match line.entry {
                Entry::Void => offsets.remove(&line.key.short()),
                _ => offsets.insert(line.key.short(), offset),
            };
            Ok(())
        };
        let log = path.exists().then(|| Log::open(&path, index)).transpose()?;
        Ok(Self { path, version, log, offsets, first_new: None })
    }

    /// The entry under either of two keys that share their lower half, and whether it was put in
    /// this round.
    pub fn get(&self, keys: [Key; 2]) -> io::Result<Option<(Entry, bool)>> {
        let short = keys[0].short();
        let is_new = self.first_new.zip(self.offsets.get(&short)).is_some_and(|it| it.0 <= *it.1);
        Ok(self.read(short)?.filter(|(key, _)| keys.contains(key)).map(|it| (it.1, is_new)))
    }

    /// Whether any entry belongs to a document.
    pub fn has_documents(&self) -> bool {
        self.offsets.keys().any(|&short| short != Key::OF_BATCH.short())
    }

    /// The [short](Key::short) key of every entry.
    pub fn short_keys(&self) -> Vec<u64> {
        self.offsets.keys().copied().collect()
    }

    pub fn read(&self, short: u64) -> io::Result<Option<(Key, Entry)>> {
        let Some((log, &offset)) = self.log.as_ref().zip(self.offsets.get(&short)) else {
            return Ok(None);
        };
        Ok(read(&log.line_at(offset)?).ok().map(|line| (line.key, line.entry)))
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
                owner_only::create_folder(folder).map_err(|error| in_file(folder, &error))?;
                self.log.insert(Log::open(&self.path, |_, _| Ok(()))?)
            }
        };
        let offset = log.append(&Line { version: self.version, key, entry })?;
        self.first_new.get_or_insert(offset);
        if !is_void {
            self.offsets.insert(key.short(), offset);
        }
        Ok(())
    }

    /// Marks all existing entries as old. The metrics count a reply only while it is new, and not
    /// in each later round that reads it again.
    pub fn begin_round(&mut self) {
        self.first_new = None;
    }

    pub fn sync(&self) -> io::Result<()> {
        self.log.iter().try_for_each(Log::sync)
    }

    /// Rewrites the file without the entries that are void, since they hold users' data.
    pub fn compact(&mut self) -> io::Result<()> {
        let Some(log) = self.log.as_ref().filter(|_| !self.offsets.is_empty()) else {
            return Ok(());
        };
        let (part, mut offsets) = (self.path.with_extension("part"), Vec::new());
        offsets.extend(self.offsets.values());
        offsets.sort_unstable();
        let rewrite = || {
            let mut file = io::BufWriter::new(owner_only::create(&part)?);
            offsets.iter().try_for_each(|&offset| file.write_all(&log.line_at(offset)?))?;
            file.into_inner()?.sync_all()
        };
        rewrite().map_err(|error| in_file(&part, &error))?;
        self.log = None;
        std::fs::rename(&part, &self.path).map_err(|error| in_file(&part, &error))?;
        *self = Self::open(self.path.parent().unwrap_or(&self.path))?;
        Ok(())
    }
}

/// Removes the file and its folder once every document has its result.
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

fn read(line: &[u8]) -> Result<Line<Entry>, String> {
    log::read(line, 1..=VERSION, "is not a stored reply: delete the line to ask for it again")
}
