//! The plan for an input that is read whole: an exchange with the first model, then with each
//! fallback until there is a value, and then with each model that gives a second opinion.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::objection::{self, Objection};
use super::opinion::Opinion;
use super::{Answer, Ask, Plan, Step, Steps, Ticket, unfinished};
use crate::exchange::{Exchange, Input, Settings, Turn};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::json::Tree;
use crate::ledger::Outcome;
use crate::output::{LlmOutput, SharedOutput};
use crate::protocol::{Mode, ModelInfo};
use crate::report::FailureKind;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    First,
    Fallback,
    SecondOpinion,
}

/// The modes that a provider has refused, by the id of the output type.
type RefusedModes = Mutex<HashMap<u64, Vec<Mode>>>;

/// A model that a plan may ask.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub info: ModelInfo,
    pub role: Role,
    /// Shared by all extractions with this model. `None` if each extraction must find out for
    /// itself which modes are refused.
    pub refused_modes: Option<Arc<RefusedModes>>,
}

impl Candidate {
    /// As `provider/model`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.info.provider, self.info.name)
    }
}

/// What to extract, from which input, and with which models.
pub(crate) struct Query<T> {
    /// The first model, then the fallbacks, then the second opinions.
    pub models: Arc<[Candidate]>,
    pub settings: Arc<Settings>,
    pub output: SharedOutput<T>,
    pub input: Input,
}

impl<T> Query<T> {
    /// Another query for the same models, with the same settings.
    pub fn about<U>(&self, output: SharedOutput<U>, input: Input) -> Query<U> {
        Query { models: self.models.clone(), settings: self.settings.clone(), output, input }
    }
}

pub(crate) struct Question<T> {
    query: Query<T>,
    ticket: Option<Ticket>,
    /// Whether the user's checks see each valid value before it is accepted.
    is_checked: bool,
    /// Whether a stream shows its replies.
    is_shown: bool,
    /// The index of the model that is being asked.
    model: usize,
    exchange: Option<Exchange<T>>,
    /// How many replies that model has generated for this question.
    replies: usize,
    /// A valid reply that waits for the checks.
    turn: Option<Turn<T>>,
    /// The text of the last reply that was not a second opinion.
    reply: String,
    opinions: Vec<Opinion>,
    /// What the models before this one gave.
    result: Option<Result<Extracted<T>, Failure>>,
}

impl<T: LlmOutput> Question<T> {
    /// A question whose value is the whole result.
    pub fn new(query: Query<T>) -> Self {
        Self { is_checked: true, ..Self::for_part(query, true) }
    }

    /// A question about a part of the input. The user's checks are for the whole, so they do not
    /// see its value.
    pub(super) fn for_part(query: Query<T>, is_shown: bool) -> Self {
        Self {
            query,
            ticket: None,
            is_checked: false,
            is_shown,
            model: 0,
            exchange: None,
            replies: 0,
            turn: None,
            reply: String::new(),
            opinions: Vec::new(),
            result: None,
        }
    }

    /// As [`Plan::start`], and returns the ticket that its requests carry. If an earlier reply to
    /// the same question was `refused`, the model is shown that reply and its fault.
    pub(super) fn begin(&mut self, refused: Option<(&str, Failure)>, steps: &mut Steps) -> Ticket {
        let ticket = *self.ticket.insert(steps.new_ticket());
        self.open(0);
        if let Some((exchange, (reply, fault))) = self.exchange.as_mut().zip(refused) {
            exchange.refuse(reply, fault);
            self.replies = 1;
        }
        self.advance(steps);
        ticket
    }

    /// Takes the result, if the question is over.
    pub(super) fn take_result(&mut self) -> Option<Result<Extracted<T>, Failure>> {
        self.result.take_if(|_| self.exchange.is_none())
    }

    /// The tree of the [`unchecked`](Plan::unchecked) value.
    pub(super) fn unchecked_tree(&self) -> Option<&Tree> {
        Some(&self.turn.as_ref()?.reading.as_ref().ok()?.findings.tree)
    }

    /// Accepts the [`unchecked`](Plan::unchecked) value, whatever the type's own rules said of it.
    pub(super) fn accept_unchecked(&mut self, steps: &mut Steps) {
        let Some(mut turn) = self.turn.take() else { return };
        turn.reading.iter_mut().for_each(|reading| reading.findings.verdict = Ok(()));
        self.settle(turn, steps);
    }

    /// The text of the reply that the result came from, and the second opinions on it.
    pub(super) fn into_replies(self) -> (String, Vec<Opinion>) {
        (self.reply, self.opinions)
    }

    fn candidate(&self) -> &Candidate {
        &self.query.models[self.model]
    }

    fn gives_opinion(&self) -> bool {
        self.candidate().role == Role::SecondOpinion
    }

    fn open(&mut self, model: usize) {
        (self.model, self.replies) = (model, 0);
        let Query { settings, output, input, .. } = &self.query;
        let (candidate, id) = (self.candidate(), output.expected().described().id);
        let refused = candidate.refused_modes.as_ref().and_then(|it| lock(it).get(&id).cloned());
        let exchange =
            Exchange::with(candidate.info.clone(), settings.clone(), output.clone(), input.clone());
        self.exchange = Some(exchange.avoiding(refused.unwrap_or_default()));
    }

    /// Asks for the next reply, of this model or of the next. If none is needed, the question is over.
    fn advance(&mut self, steps: &mut Steps) {
        while let Some((mut exchange, ticket)) = self.exchange.take().zip(self.ticket) {
            let request = exchange.next_request().cloned();
            exchange.take_step_downs().into_iter().for_each(|it| steps.push(Step::SteppedDown(it)));
            if let Some(request) = request {
                let is_shown = self.is_shown && !self.gives_opinion();
                let parser = is_shown.then(|| exchange.parser_for(&request));
                steps.push(Step::Ask(Box::new(Ask { ticket, model: self.model, request, parser })));
                self.exchange = Some(exchange);
                return;
            }
            self.conclude(exchange.into_result());
            if let Some(model) = self.next_model(steps) {
                self.open(model);
            }
        }
    }

    /// Handles the result of the exchange with one model.
    fn conclude(&mut self, ended: Result<Extracted<T>, Failure>) {
        self.result = Some(match self.result.take() {
            None => ended,
            Some(Err(earlier)) => ended.map_err(|failure| failure.or_reply_of(earlier)),
            Some(Ok(mut extracted)) => {
                let graph = &self.query.output.expected().described().graph;
                let value = ended.map(|it| it.tree).map_err(|failure| failure.to_string());
                let opinion = Opinion { model: self.candidate().name(), value };
                extracted.doubts.extend(opinion.doubts(graph, &extracted.tree));
                self.opinions.push(opinion);
                Ok(extracted)
            }
        });
    }

    fn next_model(&self, steps: &mut Steps) -> Option<usize> {
        let next = |role| {
            (self.model + 1..self.query.models.len()).find(|&it| self.query.models[it].role == role)
        };
        match self.result.as_ref()?.as_ref().map_err(Failure::kind) {
            Ok(_) => next(Role::SecondOpinion),
            // The model is down, or has spent its allowance on bad replies.
            Err(kind) if kind == FailureKind::Provider || kind.is_repairable() => {
                next(Role::Fallback).inspect(|_| steps.push(Step::FellBack(kind)))
            }
            Err(_) => None,
        }
    }

    fn settle(&mut self, turn: Turn<T>, steps: &mut Steps) {
        if let Some(outcome) = self.exchange.as_mut().map(|exchange| exchange.settle(turn)) {
            self.report(outcome, steps);
        }
    }

    fn report(&mut self, outcome: Outcome, steps: &mut Steps) {
        let is_reask = self.replies > 1;
        self.ticket.inspect(|&ticket| steps.push(Step::Judged { ticket, outcome, is_reask }));
        // An error such as "invalid request" may not be about the schema at all. So a refusal is
        // remembered only once a weaker mode has given a reply.
        if let Some((exchange, known)) =
            self.exchange.as_ref().zip(self.candidate().refused_modes.as_ref())
            && self.replies > 0
            && !exchange.refused_modes().is_empty()
        {
            let id = self.query.output.expected().described().id;
            lock(known).insert(id, exchange.refused_modes().to_vec());
        }
        self.advance(steps);
    }
}

impl<T: LlmOutput> Plan<T> for Question<T> {
    fn start(&mut self, steps: &mut Steps) {
        self.begin(None, steps);
    }

    fn receive(&mut self, _: Ticket, answer: Answer, steps: &mut Steps) {
        let is_checked = self.is_checked && !self.gives_opinion();
        if let (Ok(Ok(reply)), false) = (&answer, self.gives_opinion()) {
            self.reply.clone_from(&reply.text);
        }
        let Some(exchange) = &mut self.exchange else { return };
        let answer = match answer {
            Ok(answer) => answer,
            Err(failure) => {
                exchange.abort(failure);
                return self.advance(steps);
            }
        };
        let is_generated = answer.as_ref().err().is_none_or(|error| error.generated.is_some());
        self.replies += usize::from(is_generated);
        match exchange.judge(answer) {
            Some(Ok(turn)) if is_checked && turn.reading.is_ok() => self.turn = Some(turn),
            Some(Ok(turn)) => self.settle(turn, steps),
            Some(Err(outcome)) => self.report(outcome, steps),
            None => {}
        }
    }

    fn unchecked(&self) -> Option<&T> {
        Some(&self.turn.as_ref()?.reading.as_ref().ok()?.value)
    }

    fn take_objections(&mut self, objections: Vec<Objection>, steps: &mut Steps) {
        let Some(mut turn) = self.turn.take() else { return };
        turn.reading = turn.reading.and_then(|mut reading| {
            let it = &mut reading.findings;
            objection::apply(objections, &it.tree, &mut it.doubts, &mut it.verdict)?;
            Ok(reading)
        });
        self.settle(turn, steps);
    }

    fn finish(mut self: Box<Self>) -> Result<Extracted<T>, Failure> {
        self.take_result().unwrap_or_else(|| Err(unfinished()))
    }
}
