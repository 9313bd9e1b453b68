//! One job, and its files in the work folder.
//!
//! `NAME.jsonl` has its requests, and `NAME.keys` their keys. `NAME.job` is on disk from before the
//! provider is asked to create the job until its results are stored, so no job can be forgotten.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Backend;
use crate::driver::{Booking, Ceilings, Spend};
use crate::owner_only;
use crate::providers::Submission;
use crate::store::log::{self, in_file};
use crate::store::replies::{Key, VERSION};

const PREFIX: &str = "job-";

/// What `NAME.job` holds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    #[serde(rename = "site")]
    backend: String,
    pub requests: usize,
    /// The most that the job's requests can spend, as reserved under the ceilings.
    most: Spend,
    /// How often the provider was asked to create it.
    pub tries: u32,
    pub input: Option<String>,
    /// When the job was submitted. `None` while it is certain that the provider has no such job.
    pub sent_at: Option<u64>,
    pub id: Option<String>,
}

pub(crate) struct Job {
    pub(super) name: String,
    /// The file of requests.
    pub(super) path: PathBuf,
    pub(super) record: Record,
    pub(super) booking: Booking,
    /// How many transient errors there have been in a row.
    pub(super) errors: u32,
    pub(super) last_error: Option<String>,
    /// How many of its requests the provider has answered, if it has said.
    pub(super) done: Option<u64>,
    /// When the job was first found missing from the provider's list.
    pub(super) absent_since: Option<Instant>,
}

impl Job {
    pub(super) fn new(folder: &Path, version: u32, backend: &Backend, ceilings: &Ceilings) -> Self {
        let name = format!("{PREFIX}{:016x}", RandomState::new().hash_one(SystemTime::now()));
        let record = Record { version, backend: backend.name.clone(), ..Record::default() };
        Self::with(folder, name, record, ceilings)
    }

    fn with(folder: &Path, name: String, record: Record, ceilings: &Ceilings) -> Self {
        let mut booking = Booking::new(ceilings);
        booking.add(record.most);
        let path = folder.join(&name).with_extension("jsonl");
        Self {
            name,
            path,
            record,
            booking,
            errors: 0,
            last_error: None,
            done: None,
            absent_since: None,
        }
    }

    /// The version of the work folder that it was written in.
    pub(crate) fn version(&self) -> u32 {
        self.record.version
    }

    pub(super) fn file(&self, extension: &str) -> PathBuf {
        self.path.with_extension(extension)
    }

    pub(super) fn submission(&self) -> Submission<'_> {
        Submission {
            name: &self.name,
            label: format!("llm-extract-{}-{}", self.name, self.record.tries),
            path: &self.path,
            requests: self.record.requests,
            input: self.record.input.as_deref(),
            id: self.record.id.as_deref(),
            sent_at: self.record.sent_at.unwrap_or(0),
        }
    }

    pub(super) fn keys(&self) -> io::Result<Vec<Key>> {
        let path = self.file("keys");
        let key = |line: io::Result<String>| {
            Key::parse(&line?)
                .ok_or_else(|| io::Error::new(ErrorKind::InvalidData, "a key is damaged"))
        };
        let keys =
            File::open(&path).and_then(|file| BufReader::new(file).lines().map(key).collect());
        keys.map_err(|error| in_file(&path, &error))
    }

    /// Replaces the record on disk atomically, and syncs it so that it survives a power cut.
    pub(super) fn save(&mut self) -> io::Result<()> {
        self.record.most = self.booking.most;
        let (part, path) = (self.file("part"), self.file("job"));
        let save = || {
            let mut file = owner_only::create(&part)?;
            file.write_all(&serde_json::to_vec(&self.record)?)?;
            file.sync_all()?;
            fs::rename(&part, &path)
        };
        save().map_err(|error| in_file(&path, &error))?;
        // Sync the folder too, on systems where a folder can be opened.
        let _ = path.parent().map(|folder| File::open(folder).and_then(|it| it.sync_all()));
        Ok(())
    }

    /// Records that the job is known not to exist at the provider.
    pub(super) fn withdraw(&mut self) -> io::Result<()> {
        (self.record.input, self.record.sent_at, self.record.id) = (None, None, None);
        self.absent_since = None;
        remove(&self.file("job"))
    }

    pub(super) fn delete(&self) -> io::Result<()> {
        ["job", "jsonl", "keys", "part", "results"].iter().try_for_each(|it| remove(&self.file(it)))
    }
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(in_file(path, &error)),
        _ => Ok(()),
    }
}

/// The jobs that earlier runs left open. The files of those that were never sent are removed.
pub(crate) fn load(
    folder: &Path,
    backend: Option<&Backend>,
    ceilings: &Ceilings,
) -> io::Result<Vec<Job>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|error| in_file(folder, &error))?,
    };
    let mut jobs = Vec::new();
    for entry in entries {
        let path = entry?.path();
        let Some(name) =
            path.file_stem().and_then(|it| it.to_str()).filter(|it| it.starts_with(PREFIX))
        else {
            continue;
        };
        if !path.with_extension("job").exists() {
            remove(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "job") {
            let invalid =
                |problem| in_file(&path, &io::Error::new(ErrorKind::InvalidData, problem));
            let json = fs::read(&path).map_err(|error| in_file(&path, &error))?;
            let record: Record =
                log::read(&json, 1..=VERSION, "is not a job's record").map_err(invalid)?;
            if backend.is_none_or(|backend| backend.name != record.backend) {
                return Err(invalid(format!(
                    "a batch job is open with {}: run the batch that way again to collect it, or delete this file to give it up",
                    record.backend
                )));
            }
            jobs.push(Job::with(folder, name.to_owned(), record, ceilings));
        }
    }
    Ok(jobs)
}
