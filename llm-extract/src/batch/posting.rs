//! Stops a batch whose settings have changed while its jobs hold requests. The new settings would
//! make other requests, so the documents would be paid for twice.

use std::io;
use std::sync::atomic::Ordering;

use serde_json::json;

use super::OnChange;
use super::stop::Stop;
use super::work::Work;
use super::worker::Worker;
use crate::exchange::Settings;
use crate::extractor::Options;
use crate::failure::Failure;
use crate::output::LlmOutput;
use crate::report::FailureKind;
use crate::store::replies::{Entry, Key, Posting};
use crate::store::{Change, Record};
use crate::sync::lock;

impl Work {
    /// The recorded settings of the batch, if any request or reply was made with them.
    fn earlier_posting(&self) -> io::Result<Option<Posting>> {
        let has_open_job = self.outbox.as_ref().is_some_and(|outbox| lock(outbox).has_pending());
        let replies = lock(&self.replies);
        Ok(match replies.get([Key::OF_BATCH; 2])? {
            Some((Entry::Posted(posting), _)) if has_open_job || replies.has_documents() => {
                Some(*posting)
            }
            _ => None,
        })
    }
}

impl<'a, T: LlmOutput> Worker<'a, T> {
    /// Compares the settings with the recorded ones, and then records them. This happens once, for
    /// the first document that needs a request, whose id is `id`.
    ///
    /// The reply to another request cannot be kept, so after a change only `Redo` goes on.
    pub(super) fn check_posting(&self, id: &str, options: &Options<'a, T>) -> Result<(), Stop> {
        let work = self.work.as_ref().filter(|work| !work.has_posting.load(Ordering::Relaxed));
        let Some(work) = work else { return Ok(()) };
        let (basis, settings) = (self.basis(options), options.settings());
        let Settings { max_output_tokens, temperature, reasoning_effort, seed, mode, .. } =
            settings;
        let sampling = json!((max_output_tokens, temperature, reasoning_effort, seed, mode));
        let sampling = sampling.to_string();
        let change = |earlier: Posting| match earlier.basis.change(&basis, "") {
            Change::Made(changes) => Some(changes.join("; and from ")),
            _ if earlier.sampling == sampling => None,
            _ => Some("another limit on output, mode or sampling setting".to_owned()),
        };
        if let Some(change) = work.earlier_posting()?.and_then(change)
            && self.on_change != OnChange::Redo
        {
            let message = format!(
                "the requests in its batch jobs are from {change}: finish the batch as it was \
                 begun, or pay for them again by setting `on_change` (`--on-change`) to redo"
            );
            let failure = Failure::new(FailureKind::InvalidRequest, message);
            return Err(Stop::Fault { id: id.to_owned(), failure });
        }
        let basis = Record::of_basis(basis).map_err(io::Error::from)?;
        let entry = Entry::Posted(Box::new(Posting { basis, sampling }));
        lock(&work.replies).put(Key::OF_BATCH, &entry)?;
        work.has_posting.store(true, Ordering::Relaxed);
        Ok(())
    }
}
