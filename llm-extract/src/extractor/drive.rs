//! Drives an exchange with the extractor's models, under its ceilings.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc::UnboundedSender;
use tracing::Instrument;

use super::ceiling::Pass;
use super::telemetry::Telemetry;
use super::{Config, lock};
use crate::exchange::{Exchange, Extracted, Input, Rule, Settings};
use crate::failure::Failure;
use crate::ledger::{Ledger, Prices};
use crate::output::LlmOutput;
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
    refused_modes: Arc<Mutex<HashMap<TypeId, Vec<Mode>>>>,
}

impl Route {
    pub fn new(model: impl Model) -> Self {
        let info = model.info();
        Self { model: Arc::new(model), info, prices: None, refused_modes: Arc::default() }
    }
}

/// What a stream is told as an extraction goes on.
pub(super) enum Progress {
    /// A reply is starting, to be read with this parser. It replaces any that was not accepted.
    Reply(Parser),
    Text(String),
    /// The reply gave a chunk's items, this many.
    Accepted(usize),
}

/// What the caller wants besides the result.
#[derive(Default)]
pub(super) struct Wants {
    pub progress: Option<UnboundedSender<Progress>>,
    pub json: bool,
}

impl Wants {
    pub fn tell(&self, progress: impl FnOnce() -> Progress) {
        if let Some(sender) = &self.progress {
            // The receiver is dropped only together with this future.
            let _ = sender.send(progress());
        }
    }
}

/// A result, and the value as JSON if that was wanted.
pub(super) type Answer<T> = (Result<Extracted<T>, Failure>, String);

/// One question, for the first model and then for each fallback.
pub(super) struct Job<'a, T> {
    pub config: &'a Config,
    pub settings: Arc<Settings>,
    pub input: Input,
    pub rules: &'a [Box<Rule<'a, T>>],
    pub wants: &'a Wants,
    pub telemetry: &'a Telemetry,
}

impl<T: LlmOutput> Job<'_, T> {
    pub async fn run(self) -> Answer<T> {
        let (mut result, mut json) = self.ask(&self.config.first).await;
        for route in &self.config.fallbacks {
            let earlier = match result {
                Err(failure) if calls_for_fallback(failure.kind()) => failure,
                _ => break,
            };
            self.telemetry.fallback(&earlier);
            (result, json) = self.ask(route).await;
            let mut ledger = earlier.0.ledger;
            ledger.append(std::mem::take(ledger_of(&mut result)));
            *ledger_of(&mut result) = ledger;
            if let Err(failure) = &mut result
                && failure.raw().is_empty()
            {
                failure.0.raw = earlier.0.raw;
            }
        }
        (result, json)
    }

    async fn ask(&self, route: &Route) -> Answer<T> {
        let type_id = TypeId::of::<T>();
        let mut exchange =
            Exchange::<T>::with(route.info.clone(), self.settings.clone(), self.input.clone());
        exchange.prices = route.prices;
        exchange.json = self.wants.json.then(String::new);
        exchange.refused_modes =
            lock(&route.refused_modes).get(&type_id).cloned().unwrap_or_default();
        let known_refusals = exchange.refused_modes.len();

        while exchange.next_request().is_some() {
            match Pass::get(&self.config.ceilings, route.prices.is_some()).await {
                Ok(pass) => self.attempt(route, &mut exchange, pass).await,
                Err(failure) => exchange.abort(failure),
            }
            // Some refusals are vague. Only a reply in a weaker mode shows that the mode was at fault.
            if exchange.refused_modes.len() > known_refusals && exchange.ledger().calls() > 0 {
                lock(&route.refused_modes).insert(type_id, exchange.refused_modes.clone());
            }
        }
        exchange.ledger().step_downs().iter().for_each(|step| self.telemetry.step_down(step));
        let json = exchange.json.take().unwrap_or_default();
        (exchange.finish(), json)
    }

    async fn attempt(&self, route: &Route, exchange: &mut Exchange<T>, pass: Pass<'_>) {
        // Restarts the clock, so that a wait for the pass is not taken for the model's latency.
        exchange.next_request();
        let Some(request) = exchange.request() else { return };
        let streamed = self.wants.progress.is_some();
        let span = self.telemetry.request(&route.info, request, streamed);
        let mut on_text = |text: &str| self.wants.tell(|| Progress::Text(text.to_owned()));
        self.wants.tell(|| Progress::Reply(exchange.parser_for(request)));
        let answer = match streamed {
            true => route.model.stream(request, &mut on_text),
            false => route.model.generate(request),
        };
        let answer = answer.instrument(span.clone()).await;
        if let Ok(reply) = &answer {
            self.telemetry.reply(&span, reply);
        }
        let is_reask = exchange.ledger().calls() > 0;
        exchange.receive_with_rules(answer, self.rules);
        if let Some(attempt) = exchange.ledger().attempts().last() {
            pass.settle(attempt);
            self.telemetry.attempt(&span, attempt, is_reask);
        }
    }
}

/// The model is down, or has spent its allowance on bad replies.
fn calls_for_fallback(kind: FailureKind) -> bool {
    kind == FailureKind::Provider || kind.is_repairable()
}

pub(super) fn ledger_of<T>(result: &mut Result<Extracted<T>, Failure>) -> &mut Ledger {
    match result {
        Ok(extracted) => &mut extracted.ledger,
        Err(failure) => &mut failure.0.ledger,
    }
}
