//! Drives exchanges with a model: one text, lists, batches and streams.

mod batch;
mod blocking;
mod ceiling;
mod drive;
mod extract;
mod feed;
mod list;
mod long;
mod opinion;
mod pace;
mod stream;
mod telemetry;
mod verify;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use batch::{Batch, BatchResult};
use ceiling::{Calls, Ceiling};
use drive::Route;
pub use extract::Extract;
pub use feed::Feed;
pub use list::{ExtractList, Gap, Incomplete};
pub use long::ExtractLong;
use serde::Serialize;
pub use stream::{Event, ListEvent};
pub use verify::{Objection, Verifier};

use crate::exchange::{Example, Settings, setters};
use crate::ledger::Prices;
use crate::output::LlmOutput;
use crate::providers::Model;

/// Gets typed values from a model. Clones are cheap, and share the model and the ceilings.
///
/// ```
/// use llm_extract::{Extractor, LlmOutput, providers::Scripted};
///
/// #[derive(LlmOutput)]
/// struct City {
///     name: String,
/// }
///
/// let model = Scripted::new(["Sure! {'name': 'Oslo'}"]);
/// let extractor = Extractor::new(model).instructions("Use English names.").call_ceiling(1_000);
/// let city = extractor.extract::<City>("Vi møttes i Oslo.").blocking()?;
/// assert_eq!((city.value.name.as_str(), city.ledger.calls()), ("Oslo", 1));
/// # Ok::<(), llm_extract::Failure>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Extractor(Arc<Config>);

#[derive(Clone)]
struct Config {
    first: Route,
    /// The fallbacks and second opinions, in the order in which they were added.
    others: Vec<Route>,
    settings: Arc<Settings>,
    ceilings: Vec<Arc<Ceiling>>,
    caller: Arc<str>,
    record_content: bool,
}

impl Extractor {
    /// An extractor with the default settings and no ceiling.
    pub fn new(model: impl Model) -> Self {
        Self(Arc::new(Config {
            first: Route::new(model, false),
            others: Vec::new(),
            settings: Arc::default(),
            ceilings: Vec::new(),
            caller: "default".into(),
            record_content: false,
        }))
    }

    setters!();

    /// Adds a worked example, which the model sees as an earlier turn and its answer. It is shown
    /// only when a `T` or a list of `T` is asked for.
    pub fn example<T>(mut self, document: impl Into<String>, answer: &T) -> Self
    where
        T: LlmOutput + Serialize,
    {
        self.settings().examples.push(Example::new::<T>(document.into(), answer));
        self
    }

    /// Adds a model to try when those before it are down or have spent their allowance on bad
    /// replies. It starts afresh, with an allowance of its own.
    pub fn fallback(mut self, model: impl Model) -> Self {
        self.config().others.push(Route::new(model, false));
        self
    }

    /// Adds a model that is asked too, once there is a value, and is not shown that value. Each
    /// leaf on which it differs is a `disagreement` doubt, and so is its failure to answer.
    ///
    /// The value is never this model's. Its calls are in the ledger, and under the ceilings.
    pub fn second_opinion(mut self, model: impl Model) -> Self {
        self.config().others.push(Route::new(model, true));
        self
    }

    /// Sets the prices of the model that was added last, by [`new`](Self::new),
    /// [`fallback`](Self::fallback) or [`second_opinion`](Self::second_opinion).
    pub fn prices(mut self, prices: Prices) -> Self {
        let config = self.config();
        config.others.last_mut().unwrap_or(&mut config.first).prices = Some(prices);
        self
    }

    /// Allows this many calls from now on, among this extractor and the clones made from it.
    /// After that, extractions fail as `over_budget`. The count is exact under concurrency.
    ///
    /// Ceilings add up: one set on a clone binds that clone, and those set before still do.
    pub fn call_ceiling(self, calls: usize) -> Self {
        self.ceiling(Ceiling::Calls(Calls::new(calls)))
    }

    /// As [`call_ceiling`](Self::call_ceiling), for input and output tokens together. They are
    /// known only after a call, so the calls in flight can overshoot it.
    pub fn token_ceiling(self, tokens: u64) -> Self {
        self.ceiling(Ceiling::Tokens { limit: tokens, spent: Mutex::new(0) })
    }

    /// As [`token_ceiling`](Self::token_ceiling), for cost. Every model needs
    /// [`prices`](Self::prices).
    pub fn cost_ceiling(self, cost: f64) -> Self {
        self.ceiling(Ceiling::Cost { limit: cost, spent: Mutex::new(0.0) })
    }

    /// Sets the `caller` label of traces and metrics, which is `default` otherwise.
    pub fn caller(mut self, name: &str) -> Self {
        self.config().caller = name.into();
        self
    }

    /// Whether spans carry the prompt, the document and the reply. By default they do not.
    pub fn record_content(mut self, record: bool) -> Self {
        self.config().record_content = record;
        self
    }

    /// For work of many calls, in which a write to the provider's cache pays for itself.
    fn caching(mut self) -> Self {
        self.settings().cache_prompt.get_or_insert(true);
        self
    }

    fn ceiling(mut self, ceiling: Ceiling) -> Self {
        self.config().ceilings.push(Arc::new(ceiling));
        self
    }

    fn config(&mut self) -> &mut Config {
        Arc::make_mut(&mut self.0)
    }

    fn settings(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.config().settings)
    }
}

// The settings are left out, since prompts and examples are the user's data.
impl fmt::Debug for Extractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("model", &self.0.first.info)
            .field("caller", &self.0.caller)
            .finish_non_exhaustive()
    }
}

/// Ignores poisoning. Each update under these locks is one step, so a panic cannot leave it half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
