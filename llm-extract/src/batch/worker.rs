//! Takes one document to its result: from the journal if it is there, and otherwise from a model.

use std::any::Any;
use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::desk::{Desk, End, Store};
use super::journal::Journal;
use super::record::{Record, Setup, Task};
use super::restore::restore;
use super::stop::{Stop, stops_all};
use super::{BatchResult, Document, OnChange};
use crate::extracted::Extracted;
use crate::extractor::drive::{Watcher, with_ledger};
use crate::extractor::long::{Plan, Size};
use crate::extractor::{Extractor, lock};
use crate::failure::Failure;
use crate::output::{LlmOutput, SharedOutput};
use crate::report::FailureKind;
use crate::text::excerpt;

/// The extraction of a list or a long text, as a batch needs it.
pub(in crate::extractor) trait Chunked<'a, T>: Send + Sync {
    fn parts(&mut self) -> (&mut Extractor, &mut Plan);

    /// Applies its own rules to a value that was not read from its chunks.
    fn judge(&self, value: Extracted<T>) -> Result<Extracted<T>, Failure>;

    fn start(self: Box<Self>) -> BoxFuture<'a, Result<Extracted<T>, Failure>>;
}

/// Sets up the extraction of one text.
pub(in crate::extractor) type Chunker<'a, T> =
    dyn Fn(&Extractor, &str) -> Box<dyn Chunked<'a, T> + 'a> + Send + Sync + 'a;

pub(super) struct Worker<'a, T> {
    pub extractor: Extractor,
    pub output: SharedOutput<T>,
    pub chunker: Option<Box<Chunker<'a, T>>>,
    /// The chunk sizes that the documents have learnt.
    pub size: Arc<Mutex<Size>>,
    pub on_change: OnChange,
    pub files: Option<Files>,
}

pub(super) struct Files {
    // Dropped first, so that it tidies up under the journal's lock.
    pub store: Arc<Store>,
    pub journal: Mutex<Journal>,
    /// The digest of the type's schema, and then any that an earlier release wrote for it.
    pub schemas: Vec<String>,
}

pub(super) enum Landed<T> {
    /// `unsaved` is why the journal lacks it. `is_suspect` says that its failure may be one that
    /// every document will have.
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

impl<T: LlmOutput> Worker<'_, T> {
    pub async fn work(self: Arc<Self>, document: Document) -> Landed<T> {
        let store = self.files.as_ref().map(|files| files.store.clone());
        let desk = Arc::new(Desk::new(&document.0.id, store, self.chunker.is_some()));
        let digest = self.files.as_ref().map(|_| document.digest()).unwrap_or_default();
        let schema = self.files.as_ref().map_or("", |files| &files.schemas[0]);
        let task = Task { id: &document.0.id, document: &digest, schema };
        let mut setup = None;
        let ending = AssertUnwindSafe(self.extract(&document, &task, &desk, &mut setup))
            .catch_unwind()
            .await;
        let has_panicked = ending.is_err();
        let result = match ending {
            Ok(Ok(Ending::Resumed { result, outdated })) => {
                let done = BatchResult { id: document.0.id, result, resumed: true, outdated };
                return Landed::Done { done, is_suspect: false, unsaved: None };
            }
            Ok(Ok(Ending::Waiting)) => {
                return desk
                    .take_error()
                    .map_or_else(|it| Landed::Stopped(it.into()), |()| Landed::Waiting(document));
            }
            Ok(Ok(Ending::Extracted(result))) => result,
            Ok(Err(stop)) => return Landed::Stopped(stop),
            Err(panic) => with_ledger(Err(panicked(&document.0.id, &*panic)), desk.take_spent()),
        };
        let result = match result {
            Err(failure) if stops_all(&failure) => {
                return Landed::Stopped(match desk.close(End::Stopped) {
                    Ok(()) => Stop::Fault { id: document.0.id, failure },
                    Err(error) => error.into(),
                });
            }
            result => result,
        };

        let mut is_suspect = result.as_ref().is_err_and(|failure| match failure.kind() {
            FailureKind::Provider => true,
            // A bad setting, and not an empty, unsupported or oversized document.
            FailureKind::InvalidRequest => {
                !has_panicked && failure.model_error().is_none() && !document.input().is_empty()
            }
            _ => false,
        });
        let mut unsaved = None;
        if let Some(files) = &self.files {
            // Otherwise a run of documents that always fail would stop every rerun at the same place.
            is_suspect &= !lock(&files.journal).has_failed_before(&task);
            let setup = setup.unwrap_or_else(|| Setup::of(&self.extractor.0));
            let save = || {
                let record = Record::new(&task, setup, &result)?;
                lock(&files.journal).append(&record)?;
                desk.close(match &result {
                    // The replies were not at fault, so they are kept for the mended code.
                    _ if has_panicked => End::Stopped,
                    Err(failure) if !record.has_value() => End::Failed(failure.kind()),
                    _ => End::Value,
                })?;
                desk.take_error()
            };
            unsaved = save().err();
        }
        let done = BatchResult { id: document.0.id, result, resumed: false, outdated: false };
        Landed::Done { done, is_suspect, unsaved }
    }

    /// All that runs the user's code.
    async fn extract(
        &self,
        document: &Document,
        task: &Task<'_>,
        desk: &Arc<Desk>,
        setup: &mut Option<Setup>,
    ) -> Result<Ending<T>, Stop> {
        let mut chunked =
            self.chunker.as_ref().map(|chunker| chunker(&self.extractor, &document.0.text));
        let extractor = chunked.as_mut().map_or(&self.extractor, |it| it.parts().0).clone();
        let judge =
            |chunked: &Option<Box<dyn Chunked<'_, T> + '_>>, value: Extracted<T>| match chunked {
                Some(chunked) => {
                    let ledger = value.ledger.clone();
                    with_ledger(chunked.judge(value), ledger)
                }
                None => Ok(value),
            };

        if let Some(files) = &self.files {
            let setup = setup.insert(Setup::of(&extractor.0));
            let mut records = files
                .schemas
                .iter()
                .map(|schema| lock(&files.journal).find(&Task { schema, ..*task }));
            if let Some(record) = records.find_map(Result::transpose).transpose()? {
                let change = record.change(setup);
                if let Some(change) = change.as_ref().filter(|_| self.on_change == OnChange::Stop) {
                    let message = format!(
                        "its result in the journal is from {change}: keep it or redo it with `on_change`, or use a new journal"
                    );
                    let failure = Failure::new(FailureKind::InvalidRequest, message);
                    return Err(Stop::Fault { id: document.0.id.clone(), failure });
                }
                if change.is_none() || self.on_change == OnChange::Keep {
                    let restored = restore(&record, document, &extractor.0, &*self.output);
                    let result = restored.and_then(|value| judge(&chunked, value));
                    // A value that is no longer valid is extracted again. No call can mend a rejection.
                    if result.as_ref().err().is_none_or(|it| it.kind() == FailureKind::Rejected) {
                        return Ok(Ending::Resumed { result, outdated: change.is_some() });
                    }
                }
            }
        }

        let mut extractor = document.0.instructions.iter().fold(extractor, Extractor::instructions);
        extractor.config().desk = Some(desk.clone());
        let result = match chunked.take_if(|_| document.0.attachments.is_empty()) {
            Some(mut chunked) => {
                let (own, plan) = chunked.parts();
                *own = extractor;
                let size = self.plan(plan, desk)?;
                let result = desk.until_waiting(chunked.start()).await;
                if let Some(size) = size {
                    *lock(&self.size) = std::mem::take(&mut lock(&size));
                }
                result
            }
            None => {
                let whole = extractor.extract_input(self.output.clone(), document.input());
                let result = desk.until_waiting(whole.run(Watcher::default()).boxed()).await;
                result.map(|result| result.and_then(|value| judge(&chunked, value)))
            }
        };
        Ok(result.map_or(Ending::Waiting, Ending::Extracted))
    }

    /// Sets what the document knows of chunk sizes. Returns that, if the next is to take it over.
    fn plan(&self, plan: &mut Plan, desk: &Desk) -> io::Result<Option<Arc<Mutex<Size>>>> {
        if desk.has_jobs() {
            // One chunk after another would take a round each. Every round must cut the text alike,
            // though it has more replies than the last.
            (plan.concurrency, plan.learns) = (usize::MAX, false);
        } else if self.files.is_none() {
            plan.size = self.size.clone();
        } else {
            // Its chunks must not depend on how the others fare, or a rerun would cut it otherwise.
            let sizes = desk.sizes(lock(&self.size).bounds())?;
            plan.size = Arc::new(Mutex::new(Size::within(sizes)));
            return Ok(Some(plan.size.clone()));
        }
        Ok(None)
    }
}

fn panicked(id: &str, panic: &(dyn Any + Send)) -> Failure {
    let words = panic.downcast_ref::<String>().map(String::as_str);
    let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    let message =
        format!("a rule or other code panicked on the document {id:?}: {}", excerpt(words, 300));
    Failure::new(FailureKind::InvalidRequest, message)
}
