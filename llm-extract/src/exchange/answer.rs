//! Judges a reply or an error, enters it in the ledger, and decides what comes next.

use super::{Exchange, Stage, prompt};
use crate::failure::Failure;
use crate::ledger::{Attempt, Outcome};
use crate::output::LlmOutput;
use crate::parser::{Parsed, Parser, has_grounded};
use crate::protocol::{Finish, Message, ModelError, ModelErrorKind, Reply, Request, Usage};
use crate::report::{FailureKind, Rejection};
use crate::text::{excerpt, is_blank};

/// A business rule that is given for one call.
pub(crate) type Rule<'a, T> = dyn Fn(&T) -> Result<(), Rejection> + Send + Sync + 'a;

impl<T: LlmOutput> Exchange<T> {
    pub(crate) fn receive_with_rules(
        &mut self,
        answer: Result<Reply, ModelError>,
        rules: &[Box<Rule<'_, T>>],
    ) {
        self.stage = match std::mem::replace(&mut self.stage, Stage::New) {
            Stage::Asking(request) => match answer {
                Ok(reply) => self.take_reply(request, reply, rules),
                Err(error) => self.take_error(&request, error),
            },
            not_asking => not_asking,
        };
    }

    /// The parser for the reply to `request`.
    pub(crate) fn parser_for(&self, request: &Request) -> Parser {
        let parser = self.settings.parser.clone().form(prompt::form(&self.info, request.mode));
        match has_grounded::<T>() && self.input.has_text() {
            true => parser.source(self.input.text.clone()),
            false => parser,
        }
    }

    fn take_reply(
        &mut self,
        mut request: Request,
        reply: Reply,
        rules: &[Box<Rule<'_, T>>],
    ) -> Stage<T> {
        let mut attempt = self.attempt(&request, Some(reply.usage), reply.requests);
        attempt.request_id.clone_from(&reply.request_id);
        let disowned = reply.malformed && !matches!(reply.finish, Finish::Length | Finish::Refused);
        let verdict = match disowned {
            true => Err(Failure::new(FailureKind::Syntax, "the provider disowned its generation")),
            false => self.read(&request, &reply, rules),
        };
        attempt.outcome = match &verdict {
            Ok(_) => Outcome::Value,
            Err(_) if disowned => Outcome::Malformed,
            Err(failure) => Outcome::Failed(failure.kind()),
        };
        self.ledger.attempts.push(attempt);
        self.last_reply = reply.text;

        let failure = match verdict {
            Ok(parsed) => return Stage::Done(Ok(parsed)),
            Err(failure) => failure,
        };
        if !self.allowance.spend(failure.kind()) {
            return Stage::Done(Err(failure));
        }
        if let Some(repair) = failure.repair_prompt().filter(|_| !disowned) {
            // Providers refuse a blank turn.
            let said = if is_blank(&self.last_reply) { "(no text)" } else { &self.last_reply };
            request.messages.extend([Message::assistant(said), Message::user(repair)]);
            self.repair_turns += 2;
        }
        Stage::Asking(request)
    }

    fn read(
        &mut self,
        request: &Request,
        reply: &Reply,
        rules: &[Box<Rule<'_, T>>],
    ) -> Result<Parsed<T>, Failure> {
        let parser = self.parser_for(request);
        let parsed = match &mut self.json {
            None => parser.parse(&reply.text, reply.finish),
            Some(kept) => {
                parser.parse_with_json(&reply.text, reply.finish).map(|(parsed, json)| {
                    *kept = json;
                    parsed
                })
            }
        };
        let parsed = parsed.map_err(|failure| self.explain(failure, reply))?;
        match rules.iter().try_for_each(|rule| rule(&parsed.value)) {
            Ok(()) => Ok(parsed),
            Err(rejection) => Err(Failure::rejected(rejection, Box::new(parsed.value))),
        }
    }

    fn take_error(&mut self, request: &Request, error: ModelError) -> Stage<T> {
        let mut attempt = self.attempt(request, error.generated, error.requests);
        attempt.request_id.clone_from(&error.request_id);
        if error.kind != ModelErrorKind::SchemaRefused
            || request.mode == crate::protocol::Mode::Prompt
        {
            let failure = Failure::from(error);
            self.ledger
                .attempts
                .push(Attempt { outcome: Outcome::Failed(failure.kind()), ..attempt });
            return Stage::Done(Err(failure));
        }
        self.ledger.attempts.push(Attempt { outcome: Outcome::SchemaRefused, ..attempt });
        self.refused_modes.push(request.mode);
        let weaker = self.step_down_from(request.mode, error.to_string());
        match weaker.and_then(|mode| self.open(mode)) {
            Ok(mut next) => {
                let opening = request.messages.len() - self.repair_turns;
                next.messages.extend_from_slice(&request.messages[opening..]);
                Stage::Asking(next)
            }
            Err(mut failure) => {
                failure.0.model_error = Some(error);
                Stage::Done(Err(failure))
            }
        }
    }

    /// The ledger's line for `request`, less its outcome and id.
    fn attempt(&mut self, request: &Request, generated: Option<Usage>, requests: u32) -> Attempt {
        let usage = generated.unwrap_or_default();
        Attempt {
            model: self.model_name(),
            mode: request.mode,
            outcome: Outcome::Value,
            generated: generated.is_some(),
            requests,
            usage,
            latency: self.sent_at.take().map(|at| at.elapsed()).unwrap_or_default(),
            cost: self.prices.map(|prices| prices.cost(usage)),
            request_id: None,
        }
    }

    /// Adds what the parser cannot know: the cap in force, or the provider's reason to refuse.
    fn explain(&self, mut failure: Failure, reply: &Reply) -> Failure {
        if failure.kind() == FailureKind::Refused && !is_blank(&reply.text) {
            failure.0.message += &format!(": {}", excerpt(reply.text.trim(), 200));
        }
        if failure.kind() == FailureKind::Truncated {
            let what = match reply.finish {
                Finish::Length => "the reply was cut off",
                _ => "the reply ends inside its value, with no stop reason",
            };
            let advice = self.settings.cap_advice;
            let advice = advice.unwrap_or("raise `max_output_tokens`, or split the input");
            let cap = self.cap();
            failure.0.message = format!("{what}; the cap was {cap} output tokens: {advice}");
        }
        failure
    }
}

/// Lets `?` pass on an error from setting up a model, in a function that returns [`Failure`].
impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let kind = match error.kind {
            ModelErrorKind::InputTooLong | ModelErrorKind::UnsupportedInput => {
                FailureKind::InvalidRequest
            }
            ModelErrorKind::Filtered => FailureKind::Refused,
            _ => FailureKind::Provider,
        };
        let mut failure = Self::new(kind, error.to_string());
        if error.kind == ModelErrorKind::InputTooLong && error.status.is_some() {
            failure.0.message +=
                " (send less, lower `max_output_tokens`, or use a model with a larger context)";
        }
        failure.0.model_error = Some(error);
        failure
    }
}
