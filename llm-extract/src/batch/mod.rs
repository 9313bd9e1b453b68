//! Many documents: a few at a time, or all at once through a provider's batch jobs.

mod calibrate;
mod documents;
mod doors;
mod dry_run;
mod line;
mod posting;
mod replies;
mod restore;
mod run;
mod start;
mod stop;
mod summary;
mod work;
mod worker;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

pub use calibrate::Calibrate;
pub use documents::Documents;
pub use summary::{Summary, Tally};

use crate::extracted::Extracted;
use crate::extractor::{Extraction, Options, Way};
use crate::failure::Failure;
use crate::jobs::{Destination, JobSettings};
use crate::ledger::Ledger;
use crate::output::LlmOutput;

/// Many extractions, from [`Extractor::batch`](crate::Extractor::batch) and the methods like it.
/// Start them with `stream`, or with `resume` to keep a journal.
///
/// The options of every [`Extraction`] apply to each of its documents.
pub type Batch<'a, T> = Extraction<'a, T, Many<'a, T>>;

/// Makes the user's settings for one document.
type Configure<'a, T> = dyn Fn(Options<'a, T>) -> Options<'a, T> + Send + Sync + 'a;

/// Marks an extraction as a [`Batch`], and holds its settings.
pub struct Many<'a, T> {
    documents: Documents<'a>,
    configure: Box<Configure<'a, T>>,
    concurrency: usize,
    on_change: OnChange,
    /// Whether a document that the model failed on in an earlier run is not asked about again.
    keeps_failures: bool,
    destination: Option<Destination>,
    job_settings: JobSettings,
    tally: Tally,
}

impl<T: 'static> Way<T> for Many<'_, T> {
    type Value = T;

    fn view(value: &T) -> &T {
        value
    }
}

/// The result of one document of a [`Batch`].
#[derive(Debug)]
#[non_exhaustive]
pub struct BatchResult<T> {
    /// The id that the document came with.
    pub id: String,
    /// Its value or failure.
    pub result: Result<Extracted<T>, Failure>,
    /// Whether it was read from the journal. If so, it has no attempts.
    pub resumed: bool,
    /// Whether it was read from the journal, and may have been made with another type, model,
    /// prompt or way of reading than this run's.
    pub outdated: bool,
}

/// What a rerun does with a stored result if the type, the way of reading, the model, the prompt or
/// the checked documents have changed. A document that has itself changed is always extracted again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnChange {
    /// Returns the stored result with no call, and with [`BatchResult::outdated`] set. If the
    /// current type and checks do not accept it, the document is extracted again.
    Keep,
    /// Extracts the document again.
    Redo,
    /// Stops the batch, with an error that says what changed.
    #[default]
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
        mut options: Options<'a, T>,
        documents: Documents<'a>,
        configure: Box<Configure<'a, T>>,
    ) -> Self {
        options.extractor = options.extractor.caching();
        let way = Many {
            documents,
            configure,
            concurrency: 4,
            on_change: OnChange::default(),
            keeps_failures: false,
            destination: None,
            job_settings: JobSettings::default(),
            tally: Tally::new(),
        };
        Self { options, way }
    }

    /// Runs up to this many documents at once, 4 by default. If the provider refuses so many
    /// requests, the extractor's limiter holds some back.
    pub fn concurrency(mut self, documents: usize) -> Self {
        self.way.concurrency = documents.max(1);
        self
    }

    /// Sets what happens to results in the journal if the type, the model, the prompt or anything
    /// else that they depend on has changed. By default the batch stops.
    pub fn on_change(mut self, choice: OnChange) -> Self {
        self.way.on_change = choice;
        self
    }

    /// Sends the first model's requests through its provider's Batch API, at half the price. That
    /// is `openai`, `azure`, `anthropic` or `gemini`. A round may take a day, and re-asks and splits
    /// form the next.
    ///
    /// It needs [`resume`](Self::resume). The process may exit while a job runs: the next run with
    /// the same journal picks the job up.
    pub fn provider_batch(mut self) -> Self {
        self.way.destination = Some(Destination::Provider);
        self
    }

    /// Writes the first model's requests to `folder/requests`, in files for `vllm run-batch`, and
    /// reads the files of the same names in `folder/results`.
    ///
    /// It needs [`resume`](Self::resume). While results are missing, the feed ends in an error of
    /// kind `WouldBlock`: run the files, and then the batch again.
    pub fn shards(mut self, folder: impl Into<PathBuf>, requests_per_file: usize) -> Self {
        self.way.destination = Some(Destination::Shards(folder.into(), requests_per_file.max(1)));
        self
    }

    /// Puts at most this many requests in one job, as for an account with a small queue. By default
    /// a job is as large as the provider allows.
    pub fn requests_per_job(mut self, requests: usize) -> Self {
        self.way.job_settings.max_requests = requests.max(1);
        self
    }

    /// Whether to wait for open jobs, or to end the feed in an error of kind `WouldBlock`. By
    /// default a provider's jobs are waited for, and shards are not.
    pub fn wait_for_jobs(mut self, wait: bool) -> Self {
        self.way.job_settings.waits = Some(wait);
        self
    }

    /// Sets the longest time between two looks at a job, 30 seconds by default. A job whose creation
    /// was interrupted is looked for ten times this long before it is sent again.
    pub fn poll_interval(mut self, interval: Duration) -> Self {
        self.way.job_settings.interval =
            interval.clamp(Duration::from_millis(1), Duration::from_secs(86_400));
        self
    }

    /// A handle on the batch's totals, to read while it runs or afterwards.
    pub fn tally(&self) -> Tally {
        self.way.tally.clone()
    }
}

impl<T> fmt::Debug for Many<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("concurrency", &self.concurrency).finish_non_exhaustive()
    }
}
