//! The extractor, and the calls that are made on it: one value, a list, a long value, and their
//! streams.

pub(crate) mod blocking;
mod estimate;
mod extraction;
mod feed;
mod learning;
mod list;
mod long;
mod options;
mod pace;
mod stream;

use std::fmt;
use std::sync::Arc;

pub(crate) use blocking::block_on;
pub use estimate::Estimate;
pub(crate) use extraction::Way;
pub use extraction::{Extract, Extraction};
pub use feed::Feed;
pub use list::ExtractList;
pub(crate) use list::List;
pub use long::ExtractLong;
pub(crate) use long::Long;
pub(crate) use options::{Method, Options};
use serde::Serialize;
pub use stream::{Event, ListEvent};

use crate::driver::{Ceilings, Rate, Route, Unit};
use crate::exchange::{Example, Settings, setters};
use crate::ledger::Prices;
use crate::output::LlmOutput;
use crate::plan::Role;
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
pub struct Extractor(pub(crate) Arc<Config>);

#[derive(Clone)]
pub(crate) struct Config {
    /// The first model, then the fallbacks, then the second opinions.
    pub routes: Vec<Arc<Route>>,
    /// The index of the route that was added last.
    newest_route: usize,
    pub settings: Arc<Settings>,
    pub ceilings: Ceilings,
    pub learning: learning::Learning,
    caller: Arc<str>,
    record_content: bool,
}

impl Extractor {
    /// An extractor with the default settings and no ceiling.
    pub fn new(model: impl Model) -> Self {
        Self(Arc::new(Config {
            routes: vec![Route::new(model, Role::First)],
            newest_route: 0,
            settings: Arc::default(),
            ceilings: Ceilings::default(),
            learning: learning::Learning::default(),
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
    pub fn fallback(self, model: impl Model) -> Self {
        self.with_route(Route::new(model, Role::Fallback))
    }

    /// Adds a model that is asked too, once there is a value, and is not shown that value. Each
    /// leaf on which it differs is a `disagreement` doubt, and so is its failure to answer.
    ///
    /// The value is never this model's. Its calls are in the ledger, and under the ceilings.
    pub fn second_opinion(self, model: impl Model) -> Self {
        self.with_route(Route::new(model, Role::SecondOpinion))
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

    /// Turns on prompt caching by default, for work of many calls, where a write to the cache pays
    /// for itself.
    pub(crate) fn caching(mut self) -> Self {
        self.settings().cache_prompt.get_or_insert(true);
        self
    }

    fn ceiling(mut self, unit: Unit, limit: f64) -> Self {
        self.config().ceilings.add(unit, limit);
        self
    }

    fn with_route(mut self, route: Arc<Route>) -> Self {
        let config = self.config();
        config.newest_route = config.routes.partition_point(|it| it.role() <= route.role());
        config.routes.insert(config.newest_route, route);
        self
    }

    fn last_route(&mut self) -> &mut Route {
        let config = self.config();
        Arc::make_mut(&mut config.routes[config.newest_route])
    }

    pub(crate) fn config(&mut self) -> &mut Config {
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
            .field("model", self.0.routes[0].info())
            .field("caller", &self.0.caller)
            .finish_non_exhaustive()
    }
}
