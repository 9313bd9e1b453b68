//! Drives an exchange with the extractor's models, under its ceilings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc::UnboundedSender;
use tracing::Instrument;

use super::ceiling::Pass;
use super::telemetry::Telemetry;
use super::verify::{Check, verify};
use super::{Config, lock, opinion};
use crate::exchange::{Exchange, Extracted, Input, Rule, Settings};
use crate::failure::Failure;
use crate::ledger::{Ledger, Prices};
use crate::output::{LlmOutput, SharedOutput};
use crate::parser::Parser;
use crate::protocol::{Mode, ModelInfo};
use crate::providers::Model;
use crate::report::FailureKind;

/// A model, and what is known of it.
#[derive(Clone)]
pub(super) struct Route {
    model: Arc<dyn Model>,
    pub info: ModelInfo,
    pub prices: Option<Prices>,
    is_second_opinion: bool,
    /// By the id of an output type.
    refused_modes: Arc<Mutex<HashMap<u64, Vec<Mode>>>>,
}

impl Route {
    pub fn new(model: impl Model, is_second_opinion: bool) -> Self {
        let info = model.info();
        Self {
            model: Arc::new(model),
            info,
            prices: None,
            is_second_opinion,
            refused_modes: Arc::default(),
        }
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
        for route in self.config.others.iter().filter(|route| !route.is_second_opinion) {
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
            for route in job.config.others.iter().filter(|route| route.is_second_opinion) {
                let opinion = take_ledger(job.ask(route).await, &mut ledger);
                let model = format!("{}/{}", route.info.provider, route.info.name);
                let document = &job.output.expected().described().document;
                extracted.doubts.extend(opinion::doubts(
                    document,
                    &extracted.tree,
                    &model,
                    &opinion,
                ));
            }
        }
        with_ledger(result, ledger)
    }

    async fn ask(&self, route: &Route) -> Result<Extracted<T>, Failure> {
        let id = self.output.expected().described().id;
        let refused = lock(&route.refused_modes).get(&id).cloned().unwrap_or_default();
        let known_refusals = refused.len();
        let exchange = Exchange::with(
            route.info.clone(),
            self.settings.clone(),
            self.output.clone(),
            self.input.clone(),
        );
        let exchange = exchange.avoiding(refused).second_opinion(route.is_second_opinion);
        let mut exchange = route.prices.into_iter().fold(exchange, Exchange::prices);

        while exchange.next_request().is_some() {
            match Pass::get(&self.config.ceilings, route.prices.is_some()).await {
                Ok(pass) => self.attempt(route, &mut exchange, pass).await,
                Err(failure) => exchange.abort(failure),
            }
            // An error such as "invalid request" may not be about the schema at all. So a refusal is
            // remembered only once a weaker mode has given a reply.
            if exchange.refused_modes().len() > known_refusals && exchange.ledger().calls() > 0 {
                lock(&route.refused_modes).insert(id, exchange.refused_modes().to_vec());
            }
        }
        exchange.ledger().step_downs().iter().for_each(|step| self.telemetry.step_down(step));
        exchange.finish()
    }

    async fn attempt(&self, route: &Route, exchange: &mut Exchange<T>, pass: Pass<'_>) {
        // Restarts the clock, so that a wait for the pass is not taken for the model's latency.
        exchange.next_request();
        let Some(request) = exchange.request() else { return };
        let streamed = self.watcher.0.is_some();
        let span = self.telemetry.request(&route.info, request, streamed);
        let mut on_text = |text: &str| self.watcher.tell(|| Progress::Text(text.to_owned()));
        self.watcher.tell(|| Progress::Reply(exchange.parser_for(request)));
        let answer = match streamed {
            true => route.model.stream(request, &mut on_text),
            false => route.model.generate(request),
        };
        let answer = answer.instrument(span.clone()).await;
        if let Ok(reply) = &answer {
            self.telemetry.reply(&span, reply);
        }
        let is_reask = exchange.ledger().calls() > 0;
        let turn = exchange.judge(answer);
        // The pass is given back first, since a check may be slow, or use the extractor itself.
        if let Some(attempt) =
            turn.as_ref().map(|turn| &turn.attempt).or(exchange.ledger().attempts().last())
        {
            pass.settle(attempt);
        }
        if let Some(mut turn) = turn {
            if let Ok(reading) = turn.reading {
                turn.reading = verify(reading, self.checks).await;
            }
            exchange.settle(turn, self.rules);
        }
        if let Some(attempt) = exchange.ledger().attempts().last() {
            self.telemetry.attempt(&span, attempt, is_reask);
        }
    }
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
