//! Takes one document to its result: from the journal if it is there, and otherwise from a model.

use std::any::Any;
use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;

use super::documents::digest;
use super::replies::{DocumentReplies, End};
use super::restore::{Stored, restore};
use super::stop::{Stop, stops_all};
use super::work::Work;
use super::{BatchResult, Configure, OnChange};
use crate::dialect::Dialect;
use crate::document::Document;
use crate::extracted::Extracted;
use crate::extractor::{Method, Options};
use crate::failure::Failure;
use crate::ledger::Ledger;
use crate::output::LlmOutput;
use crate::plan::chunked::Size;
use crate::plan::{Basis, sha256};
use crate::report::FailureKind;
use crate::store::replies::Owner;
use crate::store::{Change, Journal, Record, Subject};
use crate::sync::lock;
use crate::text::excerpt;

pub(super) struct Worker<'a, T> {
    /// The options that each document starts with.
    pub options: Options<'a, T>,
    configure: Box<Configure<'a, T>>,
    pub on_change: OnChange,
    /// Whether a model's failure in the journal stands, and is not retried.
    pub keeps_failures: bool,
    // Dropped before the journal, so that it tidies up under the journal's lock.
    pub work: Option<Work>,
    pub journal: Option<Mutex<Journal>>,
    /// The digest of the type, and that of its JSON Schema, which earlier journals have instead.
    digests: [String; 2],
}

pub(super) enum Landed<T> {
    /// The document has a result. `unsaved` is the error, if it could not be written to the
    /// journal. `is_suspect` says that its failure may be one that every document will have.
    Done {
        done: BatchResult<T>,
        is_suspect: bool,
        unsaved: Option<io::Error>,
    },
    Waiting(Document),
    Stopped(Stop),
}

enum Ending<T> {
    Resumed { result: Result<Extracted<T>, Failure>, outdated: bool },
    Extracted(Result<Extracted<T>, Failure>),
    Waiting,
}

impl<'a, T: LlmOutput> Worker<'a, T> {
    pub fn new(
        options: Options<'a, T>,
        configure: Box<Configure<'a, T>>,
        on_change: OnChange,
    ) -> Self {
        let described = options.described();
        let schema = described.schema(Dialect::JsonSchema).map(|schema| schema.to_string());
        let digests = [described.fingerprint(), schema.unwrap_or_default()].map(|it| sha256(&it));
        Self {
            options,
            configure,
            on_change,
            keeps_failures: false,
            work: None,
            journal: None,
            digests,
        }
    }

    pub async fn work(self: Arc<Self>, document: Document) -> Landed<T> {
        let digest = self.journal.as_ref().map(|_| digest(&document)).unwrap_or_default();
        let subject = Subject { id: document.id(), digest: &digest };
        let ceilings = &self.options.extractor.0.ceilings;
        let mut replies = DocumentReplies::new(subject.id, self.work.as_ref(), ceilings);
        let (mut ledger, mut basis) = (Ledger::default(), None);
        let extracting = self.extract(&document, subject, &mut replies, &mut ledger, &mut basis);
        let ending = AssertUnwindSafe(extracting).catch_unwind().await;

        let (id, has_panicked) = (subject.id.to_owned(), ending.is_err());
        let result = match ending {
            Ok(Ok(Ending::Resumed { result, outdated })) => {
                self.work.iter().for_each(|work| lock(&work.settled).resumed.push(Owner::of(&id)));
                let done = BatchResult { id, result, resumed: true, outdated };
                return Landed::Done { done, is_suspect: false, unsaved: None };
            }
            Ok(Ok(Ending::Waiting)) => {
                self.work.iter().for_each(|work| lock(&work.settled).waiting.push(Owner::of(&id)));
                return match replies.error {
                    Some(error) => Landed::Stopped(error.into()),
                    None => Landed::Waiting(document),
                };
            }
            Ok(Ok(Ending::Extracted(result))) => result,
            Ok(Err(stop)) => return Landed::Stopped(stop),
            Err(panic) => Err(panicked(&id, &*panic).with_ledger(ledger)),
        };
        let done = BatchResult { id, result, resumed: false, outdated: false };
        let lacks_opinion = replies.missing_opinion.is_some();
        let done = match (replies.missing_opinion.take().filter(stops_all), done) {
            (_, BatchResult { id, result: Err(failure), .. }) if stops_all(&failure) => {
                return stop_at(id, failure, replies);
            }
            (Some(fault), done) => {
                let fault = fault.reworded(|cause| format!("in the second opinion: {cause}"));
                return stop_at(done.id.clone(), fault.with_ledger(done.ledger().clone()), replies);
            }
            (None, done) => done,
        };

        let mut is_suspect = done.result.as_ref().is_err_and(|failure| match failure.kind() {
            FailureKind::Provider | FailureKind::CheckError => true,
            // A bad setting, and not an empty, unsupported or oversized document.
            FailureKind::InvalidRequest => {
                let is_at_fault = crate::exchange::Input::of(&document).is_empty()
                    || document.0.unreadable.is_some()
                    || document.0.pictures.unread_page.is_some();
                !has_panicked && failure.model_error().is_none() && !is_at_fault
            }
            _ => false,
        });
        let mut unsaved = None;
        if let Some((journal, work)) = self.journal.as_ref().zip(self.work.as_ref()) {
            // Otherwise a run of documents that always fail would stop every rerun at the same place.
            is_suspect &= !lock(journal).has_failed_before(subject);
            let basis = basis.unwrap_or_else(|| self.basis(&self.options));
            let save = || {
                let mut record = Record::new(subject, basis, &done.result)?;
                record.is_provisional = lacks_opinion;
                lock(journal).append(&record)?;
                replies.close(match done.result.as_ref().map_err(Failure::kind) {
                    _ if record.has_value() => End::Value,
                    _ if has_panicked || lacks_opinion => End::Interrupted,
                    Err(FailureKind::Provider | FailureKind::CheckError) => End::Interrupted,
                    _ => End::BadReplies,
                })?;
                lock(&work.settled).extracted.push(Owner::of(subject.id));
                Ok(())
            };
            unsaved = save().err();
        }
        Landed::Done { done, is_suspect, unsaved }
    }

    /// The options for one document. This runs the user's `configure`.
    pub fn options_for(&self, document: &Document) -> Options<'a, T> {
        (self.configure)(Options { document: document.clone(), ..self.options.clone() })
    }

    pub fn basis(&self, options: &Options<'a, T>) -> Basis {
        options.basis(self.digests[0].clone())
    }

    /// The line of the journal that this run should reuse for `subject`, if any. This is the only
    /// place that decides what a changed type, model or prompt does.
    pub fn stored(&self, subject: Subject<'_>, basis: &Basis) -> Result<Option<Stored>, Stop> {
        let Some(journal) = &self.journal else { return Ok(None) };
        let records = lock(journal).find(subject)?.into_iter();
        let records = records.map(|record| (record.change(basis, &self.digests[1]), record));
        let records = records.filter(|(change, record)| {
            record.has_value() || self.keeps_failures && *change == Change::None
        });
        // Choose the line that differs least from this run. Among equals, the first is the newest.
        let nearest = records.min_by_key(|(change, _)| {
            (matches!(change, Change::Made(_)), *change == Change::Unknown)
        });
        Ok(match (nearest, self.on_change) {
            (None, _) | (Some((Change::Made(_), _)), OnChange::Redo) => None,
            (Some((Change::Made(changes), _)), OnChange::Stop) => {
                let message = format!(
                    "its result in the journal is from {}: keep it or redo it with `on_change` \
                     (`--on-change`), or use a new journal",
                    changes.join("; and from ")
                );
                let failure = Failure::new(FailureKind::InvalidRequest, message);
                return Err(Stop::Fault { id: subject.id.to_owned(), failure });
            }
            (Some((Change::None, record)), _) => Some(Stored { record, is_outdated: false }),
            (Some((_, mut record)), _) => {
                // The stored confidences may come from other checked documents, so they are
                // computed again.
                record.confidence.clear();
                Some(Stored { record, is_outdated: true })
            }
        })
    }

    /// The part of a document's work that runs the user's code, and so may panic.
    async fn extract(
        &self,
        document: &Document,
        subject: Subject<'_>,
        replies: &mut DocumentReplies<'_>,
        ledger: &mut Ledger,
        basis: &mut Option<Basis>,
    ) -> Result<Ending<T>, Stop> {
        let mut options = self.options_for(document);
        if self.journal.is_some()
            && let Some(stored) = self.stored(subject, basis.insert(self.basis(&options)))?
            && let Some(result) = restore(&stored, &options).await
        {
            return Ok(Ending::Resumed { result, outdated: stored.is_outdated });
        }

        if options.has_jobs {
            self.check_posting(subject.id, &options)?;
        }
        let shared_size = &self.options.chunking.size;
        let has_own_size =
            options.method != Method::Whole && self.work.is_some() && !options.has_jobs;
        if has_own_size {
            // The chunk size is fixed when the document starts. If it followed what other documents
            // learn, a rerun would cut different chunks.
            let sizes = replies.sizes(lock(shared_size).bounds())?;
            options.chunking.size = Arc::new(Mutex::new(Size::within(sizes)));
            replies.saves_at_once = true;
        }
        let result = options.run_with(Some(replies), None, ledger).await;
        if has_own_size {
            *lock(shared_size) = std::mem::take(&mut lock(&options.chunking.size));
        }
        Ok(result.map_or(Ending::Waiting, Ending::Extracted))
    }
}

/// Stops the batch at this document, and keeps its replies for the rerun.
fn stop_at<T>(id: String, failure: Failure, replies: DocumentReplies) -> Landed<T> {
    Landed::Stopped(match replies.close(End::Interrupted) {
        Ok(()) => Stop::Fault { id, failure },
        Err(error) => error.into(),
    })
}

fn panicked(id: &str, panic: &(dyn Any + Send)) -> Failure {
    let words = panic.downcast_ref::<String>().map(String::as_str);
    let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    let message =
        format!("a rule or other code panicked on the document {id:?}: {}", excerpt(words, 300));
    Failure::new(FailureKind::InvalidRequest, message)
}
