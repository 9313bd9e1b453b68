//! Writes a pass's requests to files, each within the provider's limits.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Backend, Job};
use crate::driver::{Ceilings, Spend};
use crate::failure::Failure;
use crate::ledger::{Attempt, Prices, upper_bound};
use crate::owner_only;
use crate::protocol::{Mode, ModelError, ModelErrorKind, Reply, Request, Usage};
use crate::store::log::in_file;
use crate::store::replies::Key;

pub(crate) struct Outbox {
    backend: Backend,
    folder: PathBuf,
    /// The version of the work folder.
    version: u32,
    ceilings: Ceilings,
    /// Lowered if the provider refuses a file of this many.
    pub(super) max_requests: usize,
    /// The requests that are in an open job, or in a file that is still being written.
    pending: HashSet<u64>,
    draft: Option<Draft>,
    finished: Vec<Job>,
}

struct Draft {
    job: Job,
    requests: BufWriter<File>,
    keys: BufWriter<File>,
    bytes: u64,
}

impl Outbox {
    pub fn new(backend: &Backend, folder: &Path, version: u32, ceilings: &Ceilings) -> Self {
        Self {
            backend: backend.clone(),
            folder: folder.to_owned(),
            version,
            ceilings: ceilings.clone(),
            max_requests: backend.engine.limits().0,
            pending: HashSet::new(),
            draft: None,
            finished: Vec::new(),
        }
    }

    pub fn prices(&self) -> Option<Prices> {
        self.backend.prices
    }

    pub fn read(&self, line: &str, request: &Request) -> Result<Reply, ModelError> {
        self.backend.lines.read(line, request)
    }

    /// The ledger's line for a line of results whose request is no longer known.
    pub fn bill(&self, line: &str) -> Option<Attempt> {
        let (model, request) = (self.backend.name.clone(), Request::blank(Mode::Prompt));
        let (_, answer) = self.backend.lines.peek(line)?;
        Some(Attempt::new(model, &request, &answer, self.prices(), false))
    }

    pub(super) fn begin_pass(&mut self, open: &[Job]) -> io::Result<()> {
        open.iter().try_for_each(|job| {
            job.keys().map(|keys| self.pending.extend(keys.iter().map(|key| key.short())))
        })
    }

    /// Whether any request is in an open job.
    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Adds the request to this round, or leaves it for a later one if the ceilings have no room
    /// now. The inner error says why it can never be sent.
    pub fn post(&mut self, key: Key, request: &Request) -> io::Result<Result<(), Failure>> {
        if self.pending.contains(&key.short()) || self.ceilings.are_booked_up() {
            return Ok(Ok(()));
        }
        if let Err(failure) = self.ceilings.check(self.backend.prices) {
            return Ok(Err(failure));
        }
        let max_bytes = self.backend.engine.limits().1;
        let draft = self.draft.take().map_or_else(|| self.start_draft(), Ok)?;
        let written = self.backend.lines.write(&format!("{key}-{}", draft.job.name), request);
        let bytes = written.as_ref().map_or(0, |line| line.len() as u64 + 1);
        if bytes <= max_bytes
            && (draft.bytes + bytes > max_bytes || draft.job.record.requests >= self.max_requests)
        {
            self.finish(draft)?;
            return self.post(key, request);
        }
        let draft = self.draft.insert(draft);
        let line = match written {
            Ok(_) if bytes > max_bytes => {
                let message =
                    format!("the request is over the {max_bytes} bytes that a batch job may have");
                return Ok(Err(ModelError::new(ModelErrorKind::InputTooLong, message).into()));
            }
            Ok(line) => line,
            Err(error) => return Ok(Err(error.into())),
        };
        let written =
            draft.requests.write_all(&line).and_then(|()| draft.requests.write_all(b"\n"));
        written
            .and_then(|()| writeln!(draft.keys, "{key}"))
            .map_err(|it| in_file(&draft.job.path, &it))?;
        draft.bytes += bytes;
        draft.job.record.requests += 1;
        let bound =
            if self.ceilings.count_tokens() { upper_bound(request) } else { Usage::default() };
        draft.job.booking.add(Spend::of_call(bound, self.backend.prices));
        self.pending.insert(key.short());
        Ok(Ok(()))
    }

    /// The jobs of this pass, none of which is sent yet.
    pub(super) fn end_pass(&mut self) -> io::Result<Vec<Job>> {
        self.pending = HashSet::new();
        self.draft.take().map(|draft| self.finish(draft)).transpose()?;
        Ok(std::mem::take(&mut self.finished))
    }

    fn start_draft(&self) -> io::Result<Draft> {
        let job = Job::new(&self.folder, self.version, &self.backend, &self.ceilings);
        let create = |path: PathBuf| {
            let file = owner_only::create_folder(&self.folder)
                .and_then(|()| owner_only::file().create_new(true).open(&path));
            file.map(|file| BufWriter::with_capacity(1 << 16, file))
                .map_err(|it| in_file(&path, &it))
        };
        Ok(Draft {
            requests: create(job.file("jsonl"))?,
            keys: create(job.file("keys"))?,
            job,
            bytes: 0,
        })
    }

    fn finish(&mut self, Draft { job, requests, keys, .. }: Draft) -> io::Result<()> {
        for file in [requests, keys] {
            let synced =
                file.into_inner().map_err(io::Error::from).and_then(|file| file.sync_all());
            synced.map_err(|error| in_file(&job.path, &error))?;
        }
        if job.record.requests == 0 {
            return job.delete();
        }
        self.finished.push(job);
        Ok(())
    }
}
