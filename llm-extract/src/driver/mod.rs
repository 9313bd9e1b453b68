//! Runs a plan. It gets each reply that the plan needs, live or from a store, runs the user's
//! checks, and keeps the ledger.

mod call;
mod ceiling;
mod checks;
mod limiter;
mod queue;
mod route;
mod telemetry;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use call::Answered;
use call::Call;
pub(crate) use ceiling::{Booking, Ceilings, Spend, Unit};
pub(crate) use checks::Checks;
pub use checks::Verifier;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
pub(crate) use limiter::Rate;
pub(crate) use queue::sleep_until;
pub(crate) use route::Route;
pub(crate) use telemetry::Telemetry;
use tokio::sync::mpsc::UnboundedSender;
use tracing::Span;

use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::{Attempt, Ledger, Outcome};
use crate::plan::{Ask, Plan, Progress, Step, Steps, Ticket};
use crate::protocol::Request;
use crate::report::FailureKind;

/// Stores the replies for one document of a batch. The driver looks here before it calls a model.
pub(crate) trait Store: Send {
    fn look_up(&mut self, ticket: Ticket, route: &Route, request: &Request) -> Found;

    /// Records the outcome of a request that was sent because it was [absent](Found::Absent) from
    /// the store.
    fn keep(&mut self, ticket: Ticket, route: &Route, sent: &Result<Answered, Failure>);

    /// Records whether the latest answer to the question with this `ticket` has failed.
    fn judge(&mut self, ticket: Ticket, has_failed: bool);
}

/// What a [`Store`] has for a request.
pub(crate) enum Found {
    /// A stored answer. `is_new` is false if the metrics have counted it before.
    Stored { answered: Box<Answered>, is_new: bool },
    /// The answer will come in a later round, from a batch job.
    Later,
    /// The request can never be sent, for this reason.
    Refused(Failure),
    /// The request is to be sent now.
    Absent,
}

/// The channel through which a stream receives an extraction's progress.
pub(crate) type Watcher = UnboundedSender<Progress>;

/// The models, checks, store and ledger that a plan is run with.
pub(crate) struct Driver<'a> {
    /// One route for each model that the plan may ask, in the plan's order.
    pub routes: &'a [Arc<Route>],
    pub ceilings: &'a Ceilings,
    pub telemetry: &'a Telemetry,
    pub store: Option<&'a mut dyn Store>,
    pub watcher: Option<Watcher>,
    /// The caller owns it, so that what was spent is known even after a panic.
    pub ledger: &'a mut Ledger,
}

/// A request that has been answered, or could not be sent.
struct Arrival {
    ticket: Ticket,
    /// The index of the route, if the request went to it and was not answered from the store.
    sent_to: Option<usize>,
    answered: Result<Answered, Failure>,
    span: Option<Span>,
}

#[derive(Default)]
struct Requests {
    in_flight: FuturesUnordered<BoxFuture<'static, Arrival>>,
    /// For each answer that the plan has yet to judge, its index in the ledger and its tracing
    /// span.
    unjudged: HashMap<Ticket, (usize, Option<Span>)>,
    /// Whether some answer will come only in a later round.
    is_waiting: bool,
}

impl Driver<'_> {
    /// Runs `plan` to its result, without attaching the ledger. Returns `None` if all remaining
    /// requests are waiting for a batch job.
    pub async fn run<T: Sync>(
        mut self,
        mut plan: Box<dyn Plan<T> + '_>,
        checks: &Checks<'_, T>,
    ) -> Option<Result<Extracted<T>, Failure>> {
        let (mut steps, mut requests) = (Steps::default(), Requests::default());
        plan.start(&mut steps);
        loop {
            let arrival = if let Some(step) = steps.pop() {
                self.take(step, &mut requests)
            } else if let Some(value) = plan.unchecked() {
                let objections = checks.run(value).await;
                plan.take_objections(objections, &mut steps);
                None
            } else if let Some(arrival) = requests.in_flight.next().await {
                Some(arrival)
            } else {
                break;
            };
            if let Some(arrival) = arrival {
                plan.receive(arrival.ticket, self.enter(arrival, &mut requests), &mut steps);
            }
        }
        (!requests.is_waiting).then(|| plan.finish())
    }

    /// Carries out one step of the plan. If it is a request that needs no call, the answer is
    /// returned at once.
    fn take(&mut self, step: Step, requests: &mut Requests) -> Option<Arrival> {
        match step {
            Step::Ask(ask) => return self.ask(*ask, requests),
            Step::Judged { ticket, outcome, is_reask } => {
                let (index, span) = requests.unjudged.remove(&ticket)?;
                let attempt = self.ledger.attempt_mut(index)?;
                attempt.outcome = outcome;
                span.inspect(|span| self.telemetry.attempt(span, attempt, is_reask));
                self.store.as_mut()?.judge(ticket, outcome != Outcome::Value);
            }
            Step::Blamed(ticket) => self.store.as_mut()?.judge(ticket, true),
            Step::Excused(ticket) => self.store.as_mut()?.judge(ticket, false),
            Step::SteppedDown(step) => {
                self.telemetry.step_down(&step);
                self.ledger.enter_step_down(step);
            }
            Step::FellBack(after) => self.telemetry.fallback(after),
            Step::Split(split) => {
                self.telemetry.split(&split);
                self.ledger.enter_split(split);
            }
            Step::Show(progress) => self.watcher.as_ref()?.send(progress).ok()?,
        }
        None
    }

    fn ask(&mut self, ask: Ask, requests: &mut Requests) -> Option<Arrival> {
        let Ask { ticket, model, request, parser } = ask;
        let route = &self.routes[model];
        let watcher = self.watcher.clone().filter(|_| parser.is_some());
        let start_span = || self.telemetry.request(route.info(), &request, watcher.is_some());
        let found = self.store.as_mut().map(|store| store.look_up(ticket, route, &request));
        let (answered, span) = match found.unwrap_or(Found::Absent) {
            Found::Stored { answered, is_new } => (Ok(*answered), is_new.then(start_span)),
            Found::Refused(failure) => (Err(failure), None),
            Found::Later => {
                requests.is_waiting = true;
                return None;
            }
            Found::Absent => {
                let call = Call::new(route, self.ceilings, &request);
                let span = call.is_ok().then(start_span);
                if let Some((watcher, parser)) = watcher.as_ref().zip(parser) {
                    // The receiver is dropped only together with the driver.
                    let _ = watcher.send(Progress::Reply(Box::new(parser)));
                }
                // A batch or a stream is polled only while the user waits for its next result, so
                // its calls run on their own tasks.
                let is_detached = self.store.is_some() || self.watcher.is_some();
                requests.in_flight.push(Box::pin(async move {
                    let answered = match call {
                        Ok(call) => {
                            let span = span.clone().unwrap_or_else(Span::none);
                            let sending = call.send(request, watcher, span).boxed();
                            if is_detached { call::detached(sending).await } else { sending.await }
                        }
                        Err(failure) => Err(failure),
                    };
                    Arrival { ticket, sent_to: Some(model), answered, span }
                }));
                return None;
            }
        };
        Some(Arrival { ticket, sent_to: None, answered, span })
    }

    /// Records an answer in the store and the ledger, and returns the part that the plan needs.
    fn enter(&mut self, arrival: Arrival, requests: &mut Requests) -> crate::plan::Answer {
        let Arrival { ticket, sent_to, answered, span } = arrival;
        if let Some((store, model)) = self.store.as_mut().zip(sent_to) {
            store.keep(ticket, &self.routes[model], &answered);
        }
        let Answered { answer, attempt } = answered?;
        if let Some((span, reply)) = span.as_ref().zip(answer.as_ref().ok()) {
            self.telemetry.reply(span, reply);
        }
        requests.unjudged.insert(ticket, (self.ledger.attempts().len(), span));
        // A placeholder, which remains only if the user's code panics before the answer is judged.
        let outcome = Outcome::Failed(FailureKind::InvalidRequest);
        self.ledger.enter_attempt(Attempt { outcome, ..attempt });
        Ok(answer)
    }
}
