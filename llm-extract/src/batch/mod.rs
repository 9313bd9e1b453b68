//! Many documents: a few at a time, or all at once through a provider's batch jobs.

mod desk;
mod document;
mod jobs;
mod journal;
mod kinds;
mod line;
mod log;
mod record;
mod replies;
mod restore;
mod run;
mod start;
mod stop;
mod summary;
mod worker;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(super) use desk::{Desk, Found};
pub use document::Documents;
use jobs::{Venue, Waiting};
pub use summary::{Summary, Tally};
pub(super) use worker::Chunked;
use worker::{Chunker, Worker};

use super::Extractor;
use crate::document::Document;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::Ledger;
use crate::output::{LlmOutput, SharedOutput};

/// Many extractions, from [`Extractor::batch`] or its kin. Start them with
/// [`stream`](Self::stream), or with [`resume`](Self::resume) to keep a journal.
#[must_use = "nothing is sent until `stream` or `resume` is read"]
pub struct Batch<'a, T> {
    documents: Documents<'a>,
    worker: Worker<'a, T>,
    concurrency: usize,
    venue: Option<Venue>,
    waiting: Waiting,
    tally: Tally,
}

/// What came of one document of a [`Batch`].
#[derive(Debug)]
#[non_exhaustive]
pub struct BatchResult<T> {
    /// The id that the document came with.
    pub id: String,
    /// Its value or failure.
    pub result: Result<Extracted<T>, Failure>,
    /// Whether it was read from the journal. If so, it has no attempts and no repairs.
    pub resumed: bool,
    /// Whether it was resumed, and is from another model or prompt than this run's.
    pub outdated: bool,
}

/// What a rerun does with a result that another model, or other instructions or examples, gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnChange {
    /// Gives it with no call, and with [`BatchResult::outdated`] set.
    #[default]
    Keep,
    /// Extracts the document again.
    Redo,
    /// Stops the batch, with an error that says what changed.
    Stop,
}

impl<T> BatchResult<T> {
    /// What this run spent on the document, whether it succeeded or not.
    pub fn ledger(&self) -> &Ledger {
        self.result.as_ref().map_or_else(Failure::ledger, |extracted| &extracted.ledger)
    }
}

impl<'a, T: LlmOutput> Batch<'a, T> {
    fn new(
        extractor: &Extractor,
        output: SharedOutput<T>,
        documents: Documents<'a>,
        chunker: Option<Box<Chunker<'a, T>>>,
    ) -> Self {
        let (extractor, on_change) = (extractor.clone().caching(), OnChange::default());
        let worker =
            Worker { extractor, output, chunker, size: Arc::default(), on_change, files: None };
        Self {
            documents,
            worker,
            concurrency: 4,
            venue: None,
            waiting: Waiting::default(),
            tally: Tally::new(),
        }
    }

    /// Runs up to this many documents at once, 4 by default. If the provider refuses so many
    /// requests, the extractor's limiter holds some back.
    pub fn concurrency(mut self, documents: usize) -> Self {
        self.concurrency = documents.max(1);
        self
    }

    /// Sets what becomes of results in the journal that another model or prompt gave.
    pub fn on_change(mut self, choice: OnChange) -> Self {
        self.worker.on_change = choice;
        self
    }

    /// Sends the first model's requests through its provider's Batch API, at half the price. That
    /// is `openai`, `azure`, `anthropic` or `gemini`. A round may take a day, and re-asks and splits
    /// form the next.
    ///
    /// It needs [`resume`](Self::resume). The process may exit while a job runs: the next run with
    /// the same journal picks the job up.
    pub fn provider_batch(mut self) -> Self {
        self.venue = Some(Venue::Provider);
        self
    }

    /// Writes the first model's requests to `folder/requests`, in files for `vllm run-batch`, and
    /// reads the files of the same names in `folder/results`.
    ///
    /// It needs [`resume`](Self::resume). While results are missing, the feed ends in an error of
    /// kind `WouldBlock`: run the files, and then the batch again.
    pub fn shards(mut self, folder: impl Into<PathBuf>, requests_per_file: usize) -> Self {
        self.venue = Some(Venue::Shards(folder.into(), requests_per_file.max(1)));
        self
    }

    /// Whether to wait for open jobs, or to end the feed in an error of kind `WouldBlock`. By
    /// default a provider's jobs are waited for, and shards are not.
    pub fn wait_for_jobs(mut self, wait: bool) -> Self {
        self.waiting.waits = Some(wait);
        self
    }

    /// Sets the longest time between two looks at a job, 30 seconds by default. A job whose creation
    /// was interrupted is looked for this long before it is sent again.
    pub fn poll_interval(mut self, interval: Duration) -> Self {
        self.waiting.interval =
            interval.clamp(Duration::from_millis(1), Duration::from_secs(86_400));
        self
    }

    /// A handle on the batch's totals, to read while it runs or afterwards.
    pub fn tally(&self) -> Tally {
        self.tally.clone()
    }
}

impl<T> fmt::Debug for Batch<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("concurrency", &self.concurrency).finish_non_exhaustive()
    }
}
