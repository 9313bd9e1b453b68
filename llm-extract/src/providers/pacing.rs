//! Keeps a transport's retries within the rate limits and ceilings of the extractor that called it.
//!
//! The pacer is a task-local, so it also reaches a transport inside a user's own model.

#![cfg_attr(not(feature = "http"), allow(dead_code, reason = "only HTTP resends requests"))]

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

tokio::task_local! {
    static PACER: Arc<dyn Pacer>;
}

/// Controls the retries of one call. The first request has already been admitted.
pub(crate) trait Pacer: Send + Sync {
    /// Records the quotas of requests and of tokens from a response's headers.
    fn note(&self, quotas: [Option<Quota>; 2]);

    /// Records a request that failed without generating a reply. Returns true if it was throttled
    /// while the server is answering other requests. Such a failure does not count toward the retry
    /// limit.
    fn fail(&self, setback: Setback) -> bool;

    /// Waits until the request may be sent again. Returns false if a ceiling forbids that.
    fn again(&self) -> BoxFuture<'_, bool>;
}

/// How much of a provider's rate limit remains, and when it resets.
#[derive(Clone, Copy)]
pub(crate) struct Quota {
    pub left: u64,
    pub resets_in: Duration,
}

/// How a request failed, as far as the limiter and the budget care.
pub(crate) enum Setback {
    /// A rate limit or an overload. Nothing should be sent for this long.
    Throttled(Duration),
    /// The request timed out, or its response broke off. The provider may bill it.
    Lost,
    Other,
}

pub(crate) fn paced_by<F: Future>(
    pacer: Arc<dyn Pacer>,
    call: F,
) -> impl Future<Output = F::Output> {
    PACER.scope(pacer, call)
}

pub(super) fn current() -> Option<Arc<dyn Pacer>> {
    PACER.try_with(Arc::clone).ok()
}
