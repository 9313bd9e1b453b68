//! Many documents, a few at a time.

mod journal;
mod line;
mod record;
mod resume;

use std::fmt;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};

use super::drive::Watcher;
use super::long::Size;
use super::{ExtractList, ExtractLong, Extractor, Feed};
use crate::exchange::Extracted;
use crate::failure::Failure;
use crate::ledger::Ledger;
use crate::output::{LlmOutput, OutputType, SharedOutput};
use crate::parser::Parser;

/// Starts the extraction of one document.
type Runner<'a, T> =
    dyn Fn(&str) -> BoxFuture<'a, Result<Extracted<T>, Failure>> + Send + Sync + 'a;

/// Many extractions, from [`Extractor::batch`] or [`Extractor::batch_lists`]. Start them with
/// [`stream`](Self::stream), or with [`resume`](Self::resume) to keep a journal.
#[must_use = "nothing is sent until `stream` or `resume` is read"]
pub struct Batch<'a, T> {
    documents: Box<dyn Iterator<Item = (String, String)> + Send + 'a>,
    runner: Box<Runner<'a, T>>,
    output: SharedOutput<T>,
    parser: Parser,
    concurrency: usize,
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
}

impl<T> BatchResult<T> {
    /// What this run spent on the document, whether it succeeded or not.
    pub fn ledger(&self) -> &Ledger {
        self.result.as_ref().map_or_else(Failure::ledger, |extracted| &extracted.ledger)
    }
}

impl Extractor {
    /// Extracts one `T` from each of many documents, given as pairs of id and text.
    ///
    /// A document is taken from the iterator only when there is room to run it.
    pub fn batch<'a, T: LlmOutput>(
        &self,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
    ) -> Batch<'a, T> {
        self.batch_as(&OutputType::derived(), documents)
    }

    /// As [`batch`](Self::batch), for a type that is known only at run time.
    pub fn batch_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
    ) -> Batch<'a, T> {
        let (ty, output) = (ty.clone(), ty.one.clone());
        let extractor = self.clone().caching();
        let runner =
            move |text: &str| extractor.extract_as(&ty, text).run(Watcher::default()).boxed();
        Batch::new(self, output, documents.into_iter(), Box::new(runner))
    }

    /// As [`batch`](Self::batch), with [`extract_list`](Self::extract_list) for each document.
    /// `configure` makes the settings of each list; `|list| list` keeps the defaults.
    pub fn batch_lists<'a, T: LlmOutput>(
        &self,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
        configure: impl Fn(ExtractList<'a, T>) -> ExtractList<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, Vec<T>> {
        self.batch_lists_as(&OutputType::derived(), documents, configure)
    }

    /// As [`batch_lists`](Self::batch_lists), for items whose type is known only at run time.
    pub fn batch_lists_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
        configure: impl Fn(ExtractList<'a, T>) -> ExtractList<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, Vec<T>> {
        let (ty, output) = (ty.clone(), ty.list.clone());
        let (extractor, size) = (self.clone(), Arc::<Mutex<Size>>::default());
        let runner = move |text: &str| {
            let mut list = configure(extractor.extract_list_as(&ty, text));
            list.plan.size = size.clone();
            list.run(Watcher::default()).boxed()
        };
        Batch::new(self, output, documents.into_iter(), Box::new(runner))
    }

    /// As [`batch`](Self::batch), with [`extract_long`](Self::extract_long) for each document.
    /// `configure` makes the settings of each; `|long| long` keeps the defaults.
    pub fn batch_long<'a, T: LlmOutput>(
        &self,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
        configure: impl Fn(ExtractLong<'a, T>) -> ExtractLong<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, T> {
        self.batch_long_as(&OutputType::derived(), documents, configure)
    }

    /// As [`batch_long`](Self::batch_long), for a type that is known only at run time.
    pub fn batch_long_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl IntoIterator<Item = (impl ToString, impl Into<String>), IntoIter: Send + 'a>,
        configure: impl Fn(ExtractLong<'a, T>) -> ExtractLong<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, T> {
        let (ty, output) = (ty.clone(), ty.one.clone());
        let (extractor, size) = (self.clone().caching(), Arc::<Mutex<Size>>::default());
        let runner = move |text: &str| {
            let mut long = configure(extractor.extract_long_as(&ty, text));
            long.plan.size = size.clone();
            long.run().boxed()
        };
        Batch::new(self, output, documents.into_iter(), Box::new(runner))
    }
}

impl<'a, T: LlmOutput> Batch<'a, T> {
    fn new(
        extractor: &Extractor,
        output: SharedOutput<T>,
        mut documents: impl Iterator<Item = (impl ToString, impl Into<String>)> + Send + 'a,
        runner: Box<Runner<'a, T>>,
    ) -> Self {
        let next = move || documents.next().map(|(id, text)| (id.to_string(), text.into()));
        let parser = extractor.0.settings.parser.clone().for_stored_json();
        Self {
            documents: Box::new(std::iter::from_fn(next)),
            runner,
            output,
            parser,
            concurrency: 4,
        }
    }

    /// Runs up to this many documents at once, 4 by default.
    pub fn concurrency(mut self, documents: usize) -> Self {
        self.concurrency = documents.max(1);
        self
    }

    /// Gives each result as it lands. One failure does not stop the rest.
    pub fn stream(self) -> Feed<'a, BatchResult<T>> {
        let tasks = self.documents.map(move |(id, text)| {
            (self.runner)(&text).map(|result| BatchResult { id, result, resumed: false })
        });
        Feed::new(stream::iter(tasks).buffer_unordered(self.concurrency))
    }
}

impl<T> fmt::Debug for Batch<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("concurrency", &self.concurrency).finish_non_exhaustive()
    }
}
