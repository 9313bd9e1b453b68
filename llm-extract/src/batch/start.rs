//! Starts a batch, with or without its files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt};

use super::run::Run;
use super::stop::Stop;
use super::work::Work;
use super::worker::Worker;
use super::{Batch, BatchResult, Many};
use crate::dialect::Dialect;
use crate::extractor::{Extractor, Feed};
use crate::failure::Failure;
use crate::jobs::{self, Jobs};
use crate::output::LlmOutput;
use crate::report::FailureKind;
use crate::store::Journal;
use crate::store::replies::{self, Replies};

impl<'a, T: LlmOutput> Batch<'a, T> {
    /// Gives each result as soon as it is ready. One document's failure does not stop the rest.
    ///
    /// The batch does stop at a fault that would make every document fail: a bad key, no credit, an
    /// unknown model, a ceiling, or a provider that stays down. The last result is then a failure
    /// that says so, and [`Summary::stopped`](super::Summary::stopped) is set.
    pub fn stream(self) -> Feed<'a, BatchResult<T>> {
        let Many { documents, configure, concurrency, on_change, destination, tally, .. } =
            self.way;
        if destination.is_some() {
            return Feed::new(documents.0.take(1).map(move |document| {
                let message = "batch jobs need a journal: start the batch with `resume`";
                let failure = Failure::new(FailureKind::InvalidRequest, message);
                let stop = Stop::Fault { id: document.0.id, failure }.explained();
                tally.edit().stopped = Some(stop.message());
                stop.into_result()
            }));
        }
        let worker = Worker::new(self.options, configure, on_change);
        let results = Run::new(worker, documents.0, None, concurrency, tally).results();
        Feed::new(results.map(|result| result.unwrap_or_else(Stop::into_result)))
    }

    /// As [`stream`](Self::stream), and also writes each result to a JSON Lines journal.
    ///
    /// A document for which an earlier run got a value costs no call: the value is read back, and
    /// is checked again. One that failed, or whose text has changed, is extracted again. Any
    /// other change stops the batch, unless [`on_change`](Self::on_change) says otherwise.
    /// Unfinished work is kept in a folder beside the journal, whose name ends in `.work`.
    ///
    /// # Errors
    ///
    /// Opening fails if another batch holds the file, if it is not a journal that this build reads,
    /// or if the model cannot run the batch jobs that were asked for.
    ///
    /// An error in the feed is its last item, and says why documents are left undone. It holds a
    /// [`Failure`] if the cause is a fault that would make every document fail.
    pub fn resume(
        self,
        journal: impl AsRef<Path>,
    ) -> io::Result<Feed<'a, io::Result<BatchResult<T>>>> {
        let Many { documents, configure, concurrency, on_change, keeps_failures, .. } = self.way;
        let Many { destination, job_settings, tally, .. } = self.way;
        let (path, config) = (journal.as_ref(), self.options.extractor.0.clone());
        let backend = destination.map(|it| it.open(&config.routes[0])).transpose()?;

        let mut folder = PathBuf::from(path).into_os_string();
        folder.push(".work");
        let folder = PathBuf::from(folder);
        // Deleting the journal starts the batch over. An open job is still collected, since it has
        // been paid for.
        if !path.exists() {
            jobs::remove(&folder.join(replies::FILE))?;
        }
        let journal = Mutex::new(Journal::open(path)?);
        let open_jobs = jobs::load(&folder, backend.as_ref(), &config.ceilings)?;
        let (mut replies, mut options) = (Replies::open(&folder)?, self.options);
        replies.version = open_jobs.iter().map(|job| job.version()).fold(replies.version, u32::min);
        options.has_jobs = backend.is_some();
        if options.has_jobs && replies.version == 1 {
            ask_as_version_1(&mut options.extractor);
        }
        let replies = Arc::new(Mutex::new(replies));
        let jobs = backend.map(|backend| {
            let (tally, replies) = (tally.clone(), replies.clone());
            let report = Box::new(move |jobs| tally.edit().jobs = jobs);
            Jobs::new(backend, job_settings, folder, open_jobs, replies, &config.ceilings, report)
        });

        let mut worker = Worker::new(options, configure, on_change);
        let outbox = jobs.as_ref().map(|jobs| jobs.outbox.clone());
        let (is_closed, has_posting, settled) = Default::default();
        worker.work = Some(Work { replies, outbox, is_closed, has_posting, settled });
        (worker.journal, worker.keeps_failures) = (Some(journal), keeps_failures);
        let results = Run::new(worker, documents.0, jobs, concurrency, tally).results();
        Ok(Feed::new(results.map_err(Stop::into_error)))
    }
}

/// Makes requests as version 1 of the work folder worded them. Jobs that were begun in that version
/// then find their replies, and are not paid for again.
fn ask_as_version_1(extractor: &mut Extractor) {
    let info = &mut Arc::make_mut(&mut Arc::make_mut(&mut extractor.0).routes[0]).candidate.info;
    if info.dialect == Dialect::LlamaCpp {
        info.dialect = Dialect::LlamaCppAllKeys;
    }
}
