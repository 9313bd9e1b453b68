//! Runs a batch's requests as jobs, in rounds.
//!
//! In a pass, each document is extracted as far as its stored replies go, and its next requests are
//! written to files. Those become jobs, their results are stored, and the next pass begins.

mod advance;
mod collect;
mod job;
mod outbox;
mod shards;
mod spool;
mod venue;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use job::Job;
pub(super) use job::{load, remove};
pub(super) use outbox::Outbox;
use spool::Spool;
use tokio::time::Instant;
use venue::Site;
pub(super) use venue::Venue;

use super::Document;
use super::desk::Store;
use crate::extractor::ceiling::Ceilings;
use crate::extractor::turnstile::sleep_until;
use crate::extractor::{Config, lock};
use crate::failure::Failure;
use crate::report::FailureKind;

/// The wait before the second look at a job. Each is half as long again as the last.
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// The user's settings for open jobs.
pub(super) struct Waiting {
    pub waits: Option<bool>,
    pub interval: Duration,
}

impl Default for Waiting {
    fn default() -> Self {
        Self { waits: None, interval: Duration::from_secs(30) }
    }
}

pub(super) struct Jobs {
    site: Site,
    waits: bool,
    interval: Duration,
    folder: PathBuf,
    open: Vec<Job>,
    /// How many jobs the provider's queue is thought to take.
    room: usize,
    ceilings: Ceilings,
    spool: Option<Spool>,
    round: usize,
    store: Arc<Store>,
}

impl Jobs {
    pub fn new(
        site: Site,
        waiting: Waiting,
        folder: PathBuf,
        open: Vec<Job>,
        store: Arc<Store>,
        config: &Config,
    ) -> Self {
        let (waits, interval) = (waiting.waits.unwrap_or(site.waits_by_default), waiting.interval);
        let ceilings = config.ceilings.clone();
        Self {
            site,
            waits,
            interval,
            folder,
            open,
            room: usize::MAX,
            ceilings,
            spool: None,
            round: 0,
            store,
        }
    }

    /// Collects what has ended of earlier runs' jobs, before the first pass.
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
        let drafts = self.store.outbox.iter().map(|outbox| lock(outbox).end_pass()).next();
        self.open.extend(drafts.transpose()?.into_iter().flatten());
        let Some(spool) = self.spool.take() else { return self.store.end_batch().map(|()| None) };
        if self.open.is_empty() {
            let message =
                "another batch's jobs may spend all that is left under the extractor's ceiling";
            return Err(io::Error::other(Failure::new(FailureKind::OverBudget, message)));
        }
        lock(&self.store.replies).begin_news();
        let (jobs, mut wait) = (self.open.len(), FIRST_WAIT.min(self.interval));
        loop {
            self.sweep().await?;
            // A job is left alone only once it waits for the provider: to end, or to have room.
            let is_unsettled = |job: &Job| {
                job.record.id.is_none()
                    && (job.strikes > 0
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
                spool.documents, self.site.name
            );
            return Err(io::Error::new(ErrorKind::WouldBlock, message));
        }
        self.round += 1;
        self.begin_pass()?;
        spool.read().map(Some)
    }

    fn begin_pass(&self) -> io::Result<()> {
        self.store.outbox.iter().try_for_each(|outbox| lock(outbox).begin_pass(&self.open))
    }

    /// Takes each open job one step on.
    async fn sweep(&mut self) -> io::Result<()> {
        let names: Vec<_> = self.open.iter().map(|job| job.name.clone()).collect();
        for name in names {
            let Some(index) = self.open.iter().position(|job| job.name == name) else { continue };
            let job = self.open.remove(index);
            let (job, result) = self.advance(job).await;
            self.open.extend(job);
            result?;
        }
        Ok(())
    }

    /// How many jobs the provider may have.
    fn running(&self) -> usize {
        self.open.iter().filter(|job| job.record.sent_at.is_some()).count()
    }
}
