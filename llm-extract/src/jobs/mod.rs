//! Runs a batch's requests as jobs, in rounds.
//!
//! In a pass, each document is extracted as far as its stored replies go, and its next requests are
//! written to files. Those become jobs, their results are stored, and the next pass begins.

mod advance;
mod backend;
mod collect;
mod job;
mod outbox;
mod shards;
mod spool;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use backend::Backend;
pub(crate) use backend::Destination;
use job::Job;
pub(crate) use job::{load, remove};
pub(crate) use outbox::Outbox;
use spool::Spool;
use tokio::time::Instant;

use crate::document::Document;
use crate::driver::{Ceilings, sleep_until};
use crate::failure::Failure;
use crate::report::FailureKind;
use crate::store::replies::Replies;
use crate::sync::lock;

/// The wait before a job is polled the second time. Each later wait is 1.5 times the last.
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// The user's settings for jobs.
pub(crate) struct JobSettings {
    pub max_requests: usize,
    pub waits: Option<bool>,
    pub interval: Duration,
}

impl Default for JobSettings {
    fn default() -> Self {
        Self { max_requests: usize::MAX, waits: None, interval: Duration::from_secs(30) }
    }
}

/// A batch job that has been created and has not ended.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct OpenJob {
    /// The provider's id for the job, or the name of the shard.
    pub id: String,
    /// How many requests it has.
    pub requests: usize,
    /// How many of them are answered, if the provider tells.
    pub done: Option<u64>,
    /// Why the last look at it or download of its results failed. It is tried again.
    pub error: Option<String>,
}

/// Receives the list of open jobs after each poll.
pub(crate) type Report = Box<dyn Fn(Vec<OpenJob>) + Send + Sync>;

pub(crate) struct Jobs {
    backend: Backend,
    waits: bool,
    interval: Duration,
    folder: PathBuf,
    open: Vec<Job>,
    /// How many jobs the provider's queue is estimated to hold at once.
    room: usize,
    ceilings: Ceilings,
    spool: Option<Spool>,
    round: usize,
    replies: Arc<Mutex<Replies>>,
    pub outbox: Arc<Mutex<Outbox>>,
    report: Report,
}

impl Jobs {
    pub fn new(
        backend: Backend,
        job_settings: JobSettings,
        folder: PathBuf,
        open: Vec<Job>,
        replies: Arc<Mutex<Replies>>,
        ceilings: &Ceilings,
        report: Report,
    ) -> Self {
        let (waits, interval) =
            (job_settings.waits.unwrap_or(backend.waits_by_default), job_settings.interval);
        let version = lock(&replies).version;
        let mut outbox = Outbox::new(&backend, &folder, version, ceilings);
        outbox.max_requests = outbox.max_requests.min(job_settings.max_requests);
        Self {
            backend,
            waits,
            interval,
            folder,
            open,
            room: usize::MAX,
            ceilings: ceilings.clone(),
            spool: None,
            round: 0,
            replies,
            outbox: Arc::new(Mutex::new(outbox)),
            report,
        }
    }

    /// Before the first pass, collects the results of any jobs from earlier runs that have ended.
    pub async fn pick_up(&mut self) -> io::Result<()> {
        self.sweep().await?;
        self.begin_pass()
    }

    /// Keeps a document for the next pass.
    pub fn set_aside(&mut self, document: &Document) -> io::Result<()> {
        let spool =
            self.spool.take().map_or_else(|| Spool::create(&self.folder, self.round), Ok)?;
        self.spool.insert(spool).push(document)
    }

    /// How many documents are set aside.
    pub fn waiting(&self) -> usize {
        self.spool.as_ref().map_or(0, |spool| spool.documents)
    }

    /// Runs the jobs of the pass that has ended. Returns the documents for the next, if any is left.
    pub async fn run_round(
        &mut self,
    ) -> io::Result<Option<impl Iterator<Item = io::Result<Document>> + Send + use<>>> {
        self.open.extend(lock(&self.outbox).end_pass()?);
        let Some(spool) = self.spool.take() else { return Ok(None) };
        if self.open.is_empty() {
            let message =
                "another batch's jobs may spend all that is left under the extractor's ceiling";
            return Err(io::Error::other(Failure::new(FailureKind::OverBudget, message)));
        }
        lock(&self.replies).begin_round();
        let (jobs, mut wait) = (self.open.len(), FIRST_WAIT.min(self.interval));
        loop {
            self.sweep().await?;
            // Keep advancing a job until it is waiting for the provider, either to finish it or to
            // have room for it.
            let is_unsettled = |job: &Job| {
                job.record.id.is_none()
                    && (job.errors > 0
                        || job.absent_since.is_some()
                        || job.record.sent_at.is_none() && self.running() < self.room)
            };
            if self.open.is_empty() || !self.waits && !self.open.iter().any(is_unsettled) {
                break;
            }
            sleep_until(Instant::now() + wait).await.map_err(io::Error::other)?;
            wait = (wait * 3 / 2).min(self.interval);
        }
        if self.open.len() == jobs {
            let message = format!(
                "{} documents wait for {jobs} open jobs with {}: run the batch again when those have ended",
                spool.documents, self.backend.name
            );
            return Err(io::Error::new(ErrorKind::WouldBlock, message));
        }
        self.round += 1;
        self.begin_pass()?;
        spool.read().map(Some)
    }

    fn begin_pass(&self) -> io::Result<()> {
        lock(&self.outbox).begin_pass(&self.open)
    }

    /// Moves each open job to its next state.
    async fn sweep(&mut self) -> io::Result<()> {
        let names: Vec<_> = self.open.iter().map(|job| job.name.clone()).collect();
        for name in names {
            let Some(index) = self.open.iter().position(|job| job.name == name) else { continue };
            let job = self.open.remove(index);
            let (job, result) = self.advance(job).await;
            self.open.extend(job);
            result?;
        }
        let created = |job: &Job| {
            let id = job.record.id.clone()?;
            let error = job.last_error.clone().filter(|_| job.errors > 0);
            Some(OpenJob { id, requests: job.record.requests, done: job.done, error })
        };
        (self.report)(self.open.iter().filter_map(created).collect());
        Ok(())
    }

    /// How many jobs may currently exist at the provider.
    fn running(&self) -> usize {
        self.open.iter().filter(|job| job.record.sent_at.is_some()).count()
    }
}
