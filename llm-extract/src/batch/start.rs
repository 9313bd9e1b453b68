//! Starts a batch, with or without its files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt};

use super::desk::Store;
use super::jobs::{self, Jobs, Outbox};
use super::journal::Journal;
use super::record::sha256;
use super::replies::{self, Replies};
use super::run::Run;
use super::stop::Stop;
use super::worker::Files;
use super::{Batch, BatchResult};
use crate::dialect::Dialect;
use crate::extractor::Feed;
use crate::failure::Failure;
use crate::output::LlmOutput;
use crate::report::FailureKind;

impl<'a, T: LlmOutput> Batch<'a, T> {
    /// Gives each result as it lands. One document's failure does not stop the rest.
    ///
    /// A fault that no document can escape does: a bad key, no credit, an unknown model, a ceiling,
    /// or a provider that stays down. The last result is then a failure that says so, and
    /// [`Summary::stopped`](super::Summary::stopped) is set.
    pub fn stream(self) -> Feed<'a, BatchResult<T>> {
        let Self { documents, worker, concurrency, venue, tally, .. } = self;
        if venue.is_some() {
            return Feed::new(documents.0.take(1).map(move |document| {
                let message = "batch jobs need a journal: start the batch with `resume`";
                let failure = Failure::new(FailureKind::InvalidRequest, message);
                let stop = Stop::Fault { id: document.0.id, failure }.explained();
                tally.edit().stopped = Some(stop.message());
                stop.into_result()
            }));
        }
        let results = Run::new(worker, documents.0, None, concurrency, tally).results();
        Feed::new(results.map(|result| result.unwrap_or_else(Stop::into_result)))
    }

    /// As [`stream`](Self::stream), and writes each result to a JSON Lines journal as it lands.
    ///
    /// A document for which an earlier run got a value costs no call: the value is read back, and
    /// is checked again. One that failed, or whose text or type has changed, is extracted again.
    /// Unfinished work is kept in a folder beside the journal, whose name ends in `.work`.
    ///
    /// # Errors
    ///
    /// Opening fails if another batch holds the file, if it is not a journal that this build reads,
    /// or if the model cannot run the batch jobs that were asked for.
    ///
    /// An error in the feed is its last item, and says why documents are left undone. It holds a
    /// [`Failure`] if that is a fault that no document can escape.
    pub fn resume(
        self,
        journal: impl AsRef<Path>,
    ) -> io::Result<Feed<'a, io::Result<BatchResult<T>>>> {
        let Self { documents, mut worker, concurrency, venue, waiting, tally } = self;
        let (path, config) = (journal.as_ref(), &worker.extractor.0);
        let described = worker.output.expected().described();
        let schema = described.schema(Dialect::JsonSchema).map_err(io::Error::other)?;
        let schemas = [schema.to_string()].into_iter().chain(described.first_schema());
        let schemas = schemas.map(|schema| sha256(&schema)).collect();
        let venue = venue.map(|venue| venue.open(&config.first)).transpose()?;

        let mut folder = PathBuf::from(path).into_os_string();
        folder.push(".work");
        let folder = PathBuf::from(folder);
        // To delete the journal is to start over. An open job is paid for, and is still collected.
        if !path.exists() {
            jobs::remove(&folder.join(replies::FILE))?;
        }
        let journal = Mutex::new(Journal::open(path)?);
        let open_jobs = jobs::load(&folder, venue.as_ref(), &config.ceilings)?;
        let outbox = venue.as_ref().map(|venue| Mutex::new(Outbox::new(venue, &folder, config)));
        let replies = Mutex::new(Replies::open(&folder)?);
        let (is_closed, spoilt) = Default::default();
        let store = Arc::new(Store { replies, outbox, is_closed, spoilt });
        let jobs =
            venue.map(|venue| Jobs::new(venue, waiting, folder, open_jobs, store.clone(), config));

        worker.files = Some(Files { store, journal, schemas });
        let results = Run::new(worker, documents.0, jobs, concurrency, tally).results();
        Ok(Feed::new(results.map_err(Stop::into_error)))
    }
}
