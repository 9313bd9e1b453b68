//! Every item in an input of any length.

mod batched;
mod gathered;
mod incomplete;
mod run;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

pub use incomplete::{Gap, Incomplete};
use serde::Serialize;

use super::drive::Watcher;
use super::long::Plan;
use super::{Extractor, blocking};
use crate::chunk::Units;
use crate::exchange::{Example, Rule, Settings, setters};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::{Derived, LlmOutput, OutputType, SharedOutput};
use crate::report::Rejection;

pub(super) type Key<'a, T> = dyn Fn(&T) -> String + Send + Sync + 'a;

/// The extraction of a list, from [`Extractor::extract_list`] or
/// [`Extractor::extract_list_from_units`]. Its settings apply to this call only.
///
/// `.await` it, or end it with [`blocking`](Self::blocking) or [`stream`](Self::stream).
#[must_use = "nothing is sent until this is awaited"]
pub struct ExtractList<'a, T> {
    extractor: Extractor,
    pub(super) output: SharedOutput<Vec<T>>,
    units: Units,
    pub(super) plan: Plan,
    tokens_per_unit: Option<u32>,
    already_used: usize,
    key: Option<Box<Key<'a, T>>>,
    pub(super) unique: Option<Arc<Key<'a, T>>>,
    rules: Vec<Box<Rule<'a, Vec<T>>>>,
}

impl Extractor {
    /// Extracts every `T` in a text of any length, in the text's order.
    ///
    /// The text is read in chunks, which are cut between its records and are shown their context.
    /// When a reply is cut off, or a chunk is too long for the model, the chunks get smaller. If a
    /// chunk fails, so does the list, and [`Failure::into_incomplete`] has what was finished.
    pub fn extract_list<'a, T: LlmOutput>(&self, text: &str) -> ExtractList<'a, T> {
        self.extract_list_of(Arc::new(Derived), Units::from_text(text))
    }

    /// As [`extract_list`](Self::extract_list), but cuts only between your own units: pages, rows
    /// or turns. Grounded spans are bytes of `units.join("\n")`.
    pub fn extract_list_from_units<'a, T: LlmOutput>(
        &self,
        units: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> ExtractList<'a, T> {
        self.extract_list_of(Arc::new(Derived), Units::from_units(units))
    }

    /// As [`extract_list`](Self::extract_list), for items whose type is known only at run time.
    pub fn extract_list_as<'a, T: LlmOutput>(
        &self,
        item: &OutputType<T>,
        text: &str,
    ) -> ExtractList<'a, T> {
        self.extract_list_of(item.list.clone(), Units::from_text(text))
    }

    pub(super) fn extract_list_of<'a, T>(
        &self,
        output: SharedOutput<Vec<T>>,
        units: Units,
    ) -> ExtractList<'a, T> {
        ExtractList {
            extractor: self.clone().caching(),
            output,
            units,
            plan: Plan::default(),
            tokens_per_unit: None,
            already_used: 20,
            key: None,
            unique: None,
            rules: Vec::new(),
        }
    }
}

impl<'a, T: LlmOutput> ExtractList<'a, T> {
    setters!();

    /// Adds a worked example, which the model sees as an earlier turn and its answer.
    pub fn example(mut self, document: impl Into<String>, answer: &[T]) -> Self
    where
        T: Serialize,
    {
        self.settings().examples.push(Example::new::<Vec<T>>(document.into(), answer));
        self
    }

    /// Sets the most characters in a chunk, 12,000 by default. A longer record goes alone, whole.
    pub fn chunk_chars(mut self, chars: usize) -> Self {
        self.plan.chunk_chars = chars.max(1);
        self
    }

    /// Caps each reply at this many tokens for each unit of its chunk. A chunk then has no more
    /// units than fit under [`max_output_tokens`](Self::max_output_tokens), and at least one.
    /// Unless you gave your own, the units are sentences and rows.
    pub fn tokens_per_unit(mut self, tokens: u32) -> Self {
        self.tokens_per_unit = Some(tokens);
        self
    }

    /// Runs up to this many chunks at once, 1 by default. Above 1, no chunk is told what others
    /// found. The items are in order either way.
    pub fn concurrency(mut self, chunks: usize) -> Self {
        self.plan.concurrency = chunks.max(1);
        self
    }

    /// Whether to read on after a chunk has failed, for the sake of
    /// [`Failure::into_incomplete`]. By default no further call is made.
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.plan.keep_going = keep_going;
        self
    }

    /// Sets how many of the newest items each chunk is told not to repeat: 20 by default, within
    /// 4,000 bytes. Unless you give a key, it is not told of those that its own text may repeat.
    pub fn already_used(mut self, items: usize) -> Self {
        self.already_used = items;
        self
    }

    /// Tells later chunks this key of each item, in place of the whole item.
    pub fn already_used_key(mut self, key: impl Fn(&T) -> String + Send + Sync + 'a) -> Self {
        self.key = Some(Box::new(key));
        self
    }

    /// Keeps only the first item with each key. By default equal items are all kept, unless two
    /// chunks read them at the same place.
    pub fn unique_by(mut self, key: impl Fn(&T) -> String + Send + Sync + 'a) -> Self {
        self.unique = Some(Arc::new(key));
        self
    }

    /// Adds a business rule on the whole list. It never reaches the model and costs no call.
    /// [`Failure::into_rejected`] hands back the `Vec<T>` that it refuses.
    pub fn rule(mut self, rule: impl Fn(&[T]) -> Result<(), Rejection> + Send + Sync + 'a) -> Self {
        self.rules.push(Box::new(move |items: &Vec<T>| rule(items)));
        self
    }

    /// Names this call in traces and metrics, in place of the extractor's name.
    pub fn caller(mut self, name: &str) -> Self {
        self.extractor = self.extractor.caller(name);
        self
    }

    /// Waits for the result, with no async runtime of yours. Inside one, it fails as
    /// `invalid_request`.
    pub fn blocking(self) -> Result<Extracted<Vec<T>>, Failure> {
        blocking::block_on(self.into_future())?
    }

    fn settings(&mut self) -> &mut Settings {
        self.extractor.settings()
    }
}

impl<'a, T: LlmOutput> IntoFuture for ExtractList<'a, T> {
    type Output = Result<Extracted<Vec<T>>, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run(Watcher::default()))
    }
}

impl<T> fmt::Debug for ExtractList<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractList").field("extractor", &self.extractor).finish_non_exhaustive()
    }
}
