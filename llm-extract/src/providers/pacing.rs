//! How a transport that resends a request stays under the limits of the extractor that called it.
//!
//! The pacer travels with the task, so it also reaches a transport that a user's own model wraps.

#![cfg_attr(not(feature = "http"), allow(dead_code, reason = "only HTTP resends requests"))]

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

tokio::task_local! {
    static PACER: Arc<dyn Pacer>;
}

/// Watches over the requests of one call. It has already let the first one go.
pub(crate) trait Pacer: Send + Sync {
    /// Takes what a response's headers say of the limits on requests and on tokens.
    fn note(&self, quotas: [Option<Quota>; 2]);

    /// Takes a request that gave no generation. Returns whether the server is answering others
    /// meanwhile, so that this one has only lost its turn.
    fn fail(&self, setback: Setback) -> bool;

    /// Waits for leave to send again. False if a ceiling forbids that.
    fn again(&self) -> BoxFuture<'_, bool>;
}

/// What is left of a provider's limit.
#[derive(Clone, Copy)]
pub(crate) struct Quota {
    pub left: u64,
    pub resets_in: Duration,
}

pub(crate) enum Setback {
    /// The server is asked too much, and nothing should be sent for this long.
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
