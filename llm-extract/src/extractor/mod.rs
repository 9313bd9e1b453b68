//! Drives exchanges with a model: one text, lists, batches and streams.

mod batch;
mod blocking;
mod call;
mod ceiling;
mod drive;
mod extract;
mod feed;
mod limiter;
mod list;
mod long;
mod opinion;
mod pace;
mod stream;
mod telemetry;
mod turnstile;
mod verify;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use batch::Desk;
pub use batch::{Batch, BatchResult, Documents, OnChange, Summary, Tally};
use ceiling::{Ceilings, Unit};
use drive::{Role, Route};
pub use extract::Extract;
pub use feed::Feed;
use limiter::Rate;
pub use list::{ExtractList, Gap, Incomplete};
pub use long::ExtractLong;
use serde::Serialize;
pub use stream::{Event, ListEvent};
pub use verify::{Objection, Verifier};

use crate::exchange::{Example, Settings, setters};
use crate::ledger::Prices;
use crate::output::LlmOutput;
use crate::providers::Model;

/// Gets typed values from a model. Clones are cheap, and share the model, its limiter and the ceilings.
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
    first: Arc<Route>,
    /// The fallbacks and second opinions, in the order in which they were added.
    others: Vec<Arc<Route>>,
    settings: Arc<Settings>,
    ceilings: Ceilings,
    /// Set while the extractor works on one document of a batch.
    desk: Option<Arc<Desk>>,
    caller: Arc<str>,
    record_content: bool,
}

impl Extractor {
    /// An extractor with the default settings and no ceiling.
    pub fn new(model: impl Model) -> Self {
        Self(Arc::new(Config {
            first: Route::new(model, Role::First),
            others: Vec::new(),
            settings: Arc::default(),
            ceilings: Ceilings::default(),
            desk: None,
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
        self.config().others.push(Route::new(model, Role::Fallback));
        self
    }

    /// Adds a model that is asked too, once there is a value, and is not shown that value. Each
    /// leaf on which it differs is a `disagreement` doubt, and so is its failure to answer.
    ///
    /// The value is never this model's. Its calls are in the ledger, and under the ceilings.
    pub fn second_opinion(mut self, model: impl Model) -> Self {
        self.config().others.push(Route::new(model, Role::SecondOpinion));
        self
    }

    /// Sets the prices of the model that was added last, by [`new`](Self::new),
    /// [`fallback`](Self::fallback) or [`second_opinion`](Self::second_opinion).
    pub fn prices(mut self, prices: Prices) -> Self {
        self.last_route().prices = Some(prices);
        self
    }

    /// Spaces the requests to the model that was added last, transport retries included, so that a
    /// minute has at most this many. The limit is shared as a [ceiling](Self::call_ceiling) is.
    pub fn requests_per_minute(mut self, requests: u64) -> Self {
        self.last_route().rates.push(Arc::new(Rate::new(requests, false)));
        self
    }

    /// As [`requests_per_minute`](Self::requests_per_minute), for input and output tokens together.
    /// A request counts by estimate until its usage is reported.
    pub fn tokens_per_minute(mut self, tokens: u64) -> Self {
        self.last_route().rates.push(Arc::new(Rate::new(tokens, true)));
        self
    }

    /// Allows this many calls from now on, among this extractor and the clones made from it.
    /// After that, extractions fail as `over_budget`. The count is exact under concurrency.
    ///
    /// Ceilings add up: one set on a clone binds that clone, and those set before still do.
    pub fn call_ceiling(self, calls: usize) -> Self {
        self.ceiling(Unit::Calls, calls as f64)
    }

    /// As [`call_ceiling`](Self::call_ceiling), for input and output tokens together. A call in
    /// flight reserves the most that it can take, so the ceiling is overrun by at most one call.
    pub fn token_ceiling(self, tokens: u64) -> Self {
        self.ceiling(Unit::Tokens, tokens as f64)
    }

    /// As [`token_ceiling`](Self::token_ceiling), for cost. Every model needs
    /// [`prices`](Self::prices).
    pub fn cost_ceiling(self, cost: f64) -> Self {
        self.ceiling(Unit::Cost, cost)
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

    fn ceiling(mut self, unit: Unit, limit: f64) -> Self {
        self.config().ceilings.add(unit, limit);
        self
    }

    fn last_route(&mut self) -> &mut Route {
        let config = self.config();
        Arc::make_mut(config.others.last_mut().unwrap_or(&mut config.first))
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
