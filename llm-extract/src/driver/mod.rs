//! Drives an exchange with the extractor's models, under its ceilings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc::UnboundedSender;

use super::batch::Found;
use super::call::{Answered, Call};
use super::ceiling::Ceilings;
use super::limiter::{Limiter, Rate};
use super::telemetry::Telemetry;
use super::verify::{Check, verify};
use super::{Config, lock, opinion};
use crate::exchange::{Exchange, Input, Rule, Settings};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::{Attempt, Ledger, Prices};
use crate::output::{LlmOutput, SharedOutput};
use crate::parser::Parser;
use crate::protocol::{Mode, ModelError, ModelInfo, Reply, Request};
use crate::providers::Model;
use crate::report::FailureKind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    First,
    Fallback,
    SecondOpinion,
}

/// A model, and what is known of it.
#[derive(Clone)]
pub(super) struct Route {
    pub model: Arc<dyn Model>,
    pub info: ModelInfo,
    pub role: Role,
    pub prices: Option<Prices>,
    pub limiter: Arc<Limiter>,
    pub rates: Vec<Arc<Rate>>,
    /// By the id of an output type.
    refused_modes: Arc<Mutex<HashMap<u64, Vec<Mode>>>>,
}

impl Route {
    pub fn new(model: impl Model, role: Role) -> Arc<Self> {
        let (info, model) = (model.info(), Arc::new(model));
        let (prices, limiter, rates, refused_modes) = Default::default();
        Arc::new(Self { model, info, role, prices, limiter, rates, refused_modes })
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.info.provider, self.info.name)
    }

    /// The ledger's line for an answer of this model.
    pub fn attempt(
        &self,
        request: &Request,
        answer: &Result<Reply, ModelError>,
        prices: Option<Prices>,
        ceilings: &Ceilings,
    ) -> Attempt {
        let attempt = Attempt::new(self.name(), request, answer, prices, ceilings.count_tokens());
        Attempt { is_second_opinion: self.role == Role::SecondOpinion, ..attempt }
    }
}

/// What a stream is told as an extraction goes on.
pub(super) enum Progress {
    /// A reply is starting, to be read with this parser. It replaces any that was not accepted.
    Reply(Parser),
    Text(String),
    /// The reply gave a chunk's items, this many.
    Accepted(usize),
    /// Of the items that were accepted, the first `keep` stand, and this JSON list follows them.
    Revised {
        keep: usize,
        then: String,
    },
}

/// Whoever is told of an extraction's progress. By default nobody is.
#[derive(Default)]
pub(super) struct Watcher(pub Option<UnboundedSender<Progress>>);

impl Watcher {
    pub fn tell(&self, progress: impl FnOnce() -> Progress) {
        if let Some(sender) = &self.0 {
            // The receiver is dropped only together with this future.
            let _ = sender.send(progress());
        }
    }
}

/// One question: for the first model, then for each fallback, and then for a second opinion.
pub(super) struct Job<'a, T> {
    pub config: &'a Config,
    pub settings: Arc<Settings>,
    pub output: SharedOutput<T>,
    pub input: Input,
    pub checks: &'a [Box<dyn Check<T> + 'a>],
    pub rules: &'a [Box<Rule<'a, T>>],
    pub watcher: &'a Watcher,
    pub telemetry: &'a Telemetry,
}

impl<T: LlmOutput> Job<'_, T> {
    pub async fn run(self) -> Result<Extracted<T>, Failure> {
        let mut ledger = Ledger::default();
        let mut result = take_ledger(self.ask(&self.config.first).await, &mut ledger);
        for route in self.config.others.iter().filter(|route| route.role == Role::Fallback) {
            let earlier = match result {
                Err(failure) if calls_for_fallback(failure.kind()) => failure,
                _ => break,
            };
            self.telemetry.fallback(&earlier);
            result = take_ledger(self.ask(route).await, &mut ledger)
                .map_err(|failure| failure.or_reply_of(earlier));
        }
        if let Ok(extracted) = &mut result {
            // The checks and rules are about the value that is returned, and a stream shows only that.
            let job = Job { checks: &[], rules: &[], watcher: &Watcher::default(), ..self };
            for route in job.config.others.iter().filter(|route| route.role == Role::SecondOpinion)
            {
                let opinion = take_ledger(job.ask(route).await, &mut ledger);
                let document = &job.output.expected().described().document;
                extracted.doubts.extend(opinion::doubts(
                    document,
                    &extracted.tree,
                    &route.name(),
                    &opinion,
                ));
            }
        }
        with_ledger(result, ledger)
    }

    async fn ask(&self, route: &Arc<Route>) -> Result<Extracted<T>, Failure> {
        let id = self.output.expected().described().id;
        // Each round of jobs must make the same requests again, whatever other documents have met.
        let has_jobs = self.config.desk.as_ref().is_some_and(|desk| desk.has_jobs());
        let refused =
            lock(&route.refused_modes).get(&id).filter(|_| !has_jobs).cloned().unwrap_or_default();
        let known_refusals = refused.len();
        let exchange = Exchange::with(
            route.info.clone(),
            self.settings.clone(),
            self.output.clone(),
            self.input.clone(),
        );
        let mut exchange =
            route.prices.into_iter().fold(exchange.avoiding(refused), Exchange::prices);

        while exchange.next_request().is_some() {
            if let Err(failure) = self.attempt(route, &mut exchange).await {
                exchange.abort(failure);
            }
            // An error such as "invalid request" may not be about the schema at all. So a refusal is
            // remembered only once a weaker mode has given a reply.
            if exchange.refused_modes().len() > known_refusals && has_reply(exchange.ledger()) {
                lock(&route.refused_modes).insert(id, exchange.refused_modes().to_vec());
            }
        }
        exchange.ledger().step_downs().iter().for_each(|step| self.telemetry.step_down(step));
        exchange.into_result()
    }

    /// Fails if the request cannot be sent.
    async fn attempt(&self, route: &Arc<Route>, exchange: &mut Exchange<T>) -> Result<(), Failure> {
        let Some(request) = exchange.request() else { return Ok(()) };
        let (desk, ceilings) = (self.config.desk.as_deref(), &self.config.ceilings);
        let (found, place) = match desk {
            Some(desk) => desk.look_up(route, request, ceilings).await?,
            None => Default::default(),
        };
        let start_span = || self.telemetry.request(&route.info, request, self.watcher.0.is_some());
        let (Answered { answer, attempt }, span) = match found {
            Found::Stored { answered, is_news } => (*answered, is_news.then(start_span)),
            Found::ToBeSent => {
                let mut span = None;
                let sending = async {
                    let call = Call::new(route, ceilings, request)?;
                    let span = span.insert(start_span()).clone();
                    self.watcher.tell(|| Progress::Reply(exchange.parser_for(request)));
                    match desk {
                        Some(_) => call.send_apart(request.clone(), span).await,
                        None => call.send(request, self.watcher, span).await,
                    }
                };
                let sent = sending.await;
                desk.inspect(|desk| desk.receive(place, &sent));
                (sent?, span)
            }
        };
        if let Some((span, reply)) = span.as_ref().zip(answer.as_ref().ok()) {
            self.telemetry.reply(span, reply);
        }
        let is_reask = has_reply(exchange.ledger());
        if let Some(mut turn) = exchange.judge(answer, attempt) {
            if let Ok(reading) = turn.reading {
                turn.reading = verify(reading, self.checks).await;
            }
            exchange.settle(turn, self.rules);
        }
        if let Some(attempt) = exchange.ledger().attempts().last() {
            desk.inspect(|desk| desk.judge(place, attempt.outcome));
            span.inspect(|span| self.telemetry.attempt(span, attempt, is_reask));
        }
        Ok(())
    }
}

fn has_reply(ledger: &Ledger) -> bool {
    ledger.attempts().iter().any(|attempt| attempt.generated)
}

/// The model is down, or has spent its allowance on bad replies.
fn calls_for_fallback(kind: FailureKind) -> bool {
    kind == FailureKind::Provider || kind.is_repairable()
}

/// Moves what a result cost to the end of `ledger`.
pub(super) fn take_ledger<T>(
    mut result: Result<Extracted<T>, Failure>,
    ledger: &mut Ledger,
) -> Result<Extracted<T>, Failure> {
    ledger.append(std::mem::take(match &mut result {
        Ok(extracted) => &mut extracted.ledger,
        Err(failure) => failure.ledger_mut(),
    }));
    result
}

pub(super) fn with_ledger<T>(
    result: Result<Extracted<T>, Failure>,
    ledger: Ledger,
) -> Result<Extracted<T>, Failure> {
    match result {
        Ok(extracted) => Ok(extracted.with_ledger(ledger)),
        Err(mut failure) => {
            *failure.ledger_mut() = ledger;
            Err(failure)
        }
    }
}
