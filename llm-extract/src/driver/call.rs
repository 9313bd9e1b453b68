//! Sends one request to a model, under the ceilings and the limiter.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tracing::{Instrument, Span};

use super::ceiling::{Ceilings, Permit, Spend};
use super::limiter::Slot;
use super::{Route, Watcher};
use crate::failure::Failure;
use crate::ledger::{Attempt, estimate, upper_bound};
use crate::plan::Progress;
use crate::protocol::{ModelError, ModelErrorKind, Reply, Request, Usage};
use crate::providers::{Pacer, Quota, Setback, paced_by};
use crate::sync::lock;

/// A request's reply or error, and its entry in the ledger.
pub(crate) struct Answered {
    pub answer: Result<Reply, ModelError>,
    pub attempt: Attempt,
}

pub(super) struct Call {
    route: Arc<Route>,
    ceilings: Ceilings,
    /// An estimate of the prompt's tokens.
    prompt: Usage,
    /// The tokens that the provider counts against its rate limit when the request arrives.
    booked_tokens: u64,
    most: Spend,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    in_flight: Option<(Permit, Slot)>,
    lost: u32,
    /// How many requests the model had answered when this call began, or when it was last
    /// throttled.
    served: u64,
}

impl Call {
    pub fn new(
        route: &Arc<Route>,
        ceilings: &Ceilings,
        request: &Request,
    ) -> Result<Arc<Self>, Failure> {
        ceilings.check(route.prices)?;
        let bound = if ceilings.count_tokens() { upper_bound(request) } else { Usage::default() };
        let prompt = estimate(request, "");
        let reserved = if route.info().reserves_output_cap { request.max_output_tokens } else { 0 };
        Ok(Arc::new(Self {
            route: route.clone(),
            ceilings: ceilings.clone(),
            prompt,
            booked_tokens: prompt.input_tokens.saturating_add(reserved.into()),
            most: Spend::of_call(bound, route.prices),
            state: Mutex::new(State { served: route.limiter.served(), ..State::default() }),
        }))
    }

    pub async fn send(
        self: Arc<Self>,
        request: Request,
        watcher: Option<Watcher>,
        span: Span,
    ) -> Result<Answered, Failure> {
        self.admit().await?;
        let sent_at = Instant::now();
        let request = &request;
        let asking = async {
            let Some(watcher) = watcher else { return self.route.model.generate(request).await };
            let mut on_text = |text: &str| _ = watcher.send(Progress::Text(text.to_owned()));
            self.route.model.stream(request, &mut on_text).await
        };
        let answer = paced_by(self.clone(), asking).instrument(span).await;

        let mut attempt = self.route.attempt(request, &answer, self.route.prices, &self.ceilings);
        attempt.latency = sent_at.elapsed();
        let mut state = lock(&self.state);
        if let Some((mut permit, slot)) = state.in_flight.take() {
            permit.spent = Spend::default();
            if attempt.generated {
                let usage = attempt.estimate.unwrap_or(attempt.usage);
                (permit.spent, permit.is_measured) =
                    (Spend::of_call(usage, self.route.prices), true);
                let taken = usage.input_tokens.saturating_add(usage.output_tokens);
                for rate in self.route.rates.iter().filter(|_| taken > 0) {
                    rate.correct(self.booked_tokens, taken);
                }
                slot.succeed();
            }
        }
        attempt.add_lost(state.lost, self.prompt, self.route.prices);
        Ok(Answered { answer, attempt })
    }

    async fn admit(&self) -> Result<(), Failure> {
        let Route { limiter, rates, prices, .. } = &*self.route;
        let mut permit = self.ceilings.permit(self.most).await?;
        let slot = limiter.admit(rates, self.booked_tokens).await?;
        // A request that is dropped or lost from here on may still be generated and billed.
        permit.spent = Spend::of_call(self.prompt, *prices);
        lock(&self.state).in_flight = Some((permit, slot));
        Ok(())
    }
}

/// Runs a call on its own task, so that it makes progress while nobody polls it. Otherwise, when
/// the user pauses between reading results, calls in flight would time out. They would also hold
/// their share of the ceilings, and so block any other call that the user makes meanwhile.
pub(super) async fn detached(
    mut sending: BoxFuture<'static, Result<Answered, Failure>>,
) -> Result<Answered, Failure> {
    let Ok(runtime) = Handle::try_current() else { return sending.await };
    // A model that answers at once needs no task, and a scripted one keeps its order.
    if let Some(answered) = (&mut sending).now_or_never() {
        return answered;
    }
    // Dropping the set cancels the call.
    let mut task = JoinSet::new();
    task.spawn_on(sending, &runtime);
    match task.join_next().await {
        Some(Ok(answered)) => answered,
        Some(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        _ => Err(ModelError::new(ModelErrorKind::Config, "the Tokio runtime has shut down").into()),
    }
}

impl Pacer for Call {
    fn note(&self, quotas: [Option<Quota>; 2]) {
        if let Some((_, slot)) = &lock(&self.state).in_flight {
            slot.note(quotas);
        }
    }

    fn fail(&self, setback: Setback) -> bool {
        let mut state = lock(&self.state);
        let Some((mut permit, slot)) = state.in_flight.take() else { return false };
        match setback {
            Setback::Lost => state.lost += 1,
            _ => permit.spent = Spend::default(),
        }
        let Setback::Throttled(wait) = setback else { return false };
        let served_before = std::mem::replace(&mut state.served, self.route.limiter.served());
        slot.throttle(wait) || state.served > served_before
    }

    fn again(&self) -> BoxFuture<'_, bool> {
        self.admit().map_ok_or_else(|_| false, |()| true).boxed()
    }
}
