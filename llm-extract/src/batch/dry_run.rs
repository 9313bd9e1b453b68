//! What a batch would take, worked out with no request.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use futures_util::StreamExt;

use super::documents::digest;
use super::stop::Stop;
use super::worker::Worker;
use super::{Batch, Many, restore};
use crate::document::Document;
use crate::extractor::{Estimate, Feed};
use crate::failure::Failure;
use crate::jobs::Destination;
use crate::output::LlmOutput;
use crate::store::{Journal, Subject};

impl<'a, T: LlmOutput> Batch<'a, T> {
    /// Gives each document's id with what extracting it would take, and sends no request. A
    /// document whose value is in the `journal` takes no call.
    ///
    /// A failure means that the document would fail before any call, or that the batch would stop
    /// because its type, model or prompt has changed.
    ///
    /// # Errors
    ///
    /// If the journal exists and cannot be opened.
    pub fn estimate(
        self,
        journal: Option<&Path>,
    ) -> io::Result<Feed<'a, (String, Result<Estimate, Failure>)>> {
        let Many { documents, configure, on_change, destination, .. } = self.way;
        let mut worker = Worker::new(self.options, configure, on_change);
        let journal = journal.filter(|path| path.exists()).map(Journal::open).transpose()?;
        worker.journal = journal.map(Mutex::new);
        let price_factor = destination.as_ref().map_or(1.0, Destination::price_factor);
        Ok(Feed::new(documents.0.map(move |document| {
            (document.id().to_owned(), estimate(&worker, &document, price_factor))
        })))
    }
}

fn estimate<T: LlmOutput>(
    worker: &Worker<T>,
    document: &Document,
    price_factor: f64,
) -> Result<Estimate, Failure> {
    let options = worker.options_for(document);
    let subject = Subject { id: document.id(), digest: &digest(document) };
    match worker.stored(subject, &worker.basis(&options)).map_err(Stop::into_failure)? {
        Some(stored) if restore::read(&stored, &options).is_some() => Ok(Estimate::default()),
        _ => options.estimate(price_factor),
    }
}
