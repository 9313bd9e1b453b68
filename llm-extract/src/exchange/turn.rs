//! One turn: judges a reply or an error, enters it in the ledger, and decides what comes next.

use std::collections::HashSet;

use super::{Exchange, Stage, changed, prompt};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::{Attempt, Outcome};
use crate::output::LlmOutput;
use crate::parser::{Against, Parser, Reading};
use crate::protocol::{Finish, Message, Mode, ModelError, ModelErrorKind, Reply, Request};
use crate::report::{FailureKind, Rejection};
use crate::text::{excerpt, is_blank};

/// A business rule that is given for one call.
pub(crate) type Rule<'a, T> = dyn Fn(&T) -> Result<(), Rejection> + Send + Sync + 'a;

/// A reply that has been read and not yet settled. In between, a driver may check it with I/O.
pub(crate) struct Turn<T> {
    request: Request,
    text: String,
    is_disowned: bool,
    attempt: Attempt,
    pub reading: Result<Reading<T>, Failure>,
}

impl<T: LlmOutput> Exchange<T> {
    /// What the answers are to be looked for in, if anything is to be looked for.
    pub(super) fn against(&self) -> Option<Against> {
        let described = self.output.expected().described();
        let examples = self.settings.examples.iter().filter(|example| example.is_of(described));
        let example_values: HashSet<_> =
            examples.flat_map(|example| example.copied.clone()).collect();
        let has_examples = !example_values.is_empty() || !described.example_values.is_empty();
        let source = self.input.source().filter(|_| described.has_grounded || has_examples)?;
        Some(Against { source, example_values })
    }

    /// The parser for the reply to `request`.
    pub(crate) fn parser_for(&self, request: &Request) -> Parser {
        let parser = self.settings.parser.clone().form(prompt::form(&self.info, request.mode));
        self.against.iter().cloned().fold(parser, Parser::against)
    }

    /// Reads a reply. An error leaves nothing to check, so it is settled at once.
    pub(crate) fn judge(
        &mut self,
        answer: Result<Reply, ModelError>,
        attempt: Attempt,
    ) -> Option<Turn<T>> {
        let request = match std::mem::replace(&mut self.stage, Stage::New) {
            Stage::Asking(request) => request,
            not_asking => {
                self.stage = not_asking;
                return None;
            }
        };
        let reply =
            answer.map_err(|error| self.stage = self.take_error(&request, error, &attempt)).ok()?;
        let is_disowned =
            reply.malformed && !matches!(reply.finish, Finish::Length | Finish::Refused);
        let reading = match is_disowned {
            true => Err(Failure::new(FailureKind::Syntax, "the provider disowned its generation")),
            false => self.parser_for(&request).reading(&*self.output, &reply.text, reply.finish),
        };
        let reading = reading.map_err(|failure| self.explain(failure, &reply));
        Some(Turn { request, text: reply.text, is_disowned, attempt, reading })
    }

    /// Runs the business rules, and then ends the exchange or asks again.
    pub(crate) fn settle(&mut self, turn: Turn<T>, rules: &[Box<Rule<'_, T>>]) {
        let Turn { mut request, text, is_disowned, attempt, reading } = turn;
        let result = reading.and_then(|reading| self.accept(reading, rules));
        let outcome = match &result {
            Ok(_) => Outcome::Value,
            Err(_) if is_disowned => Outcome::Malformed,
            Err(failure) => Outcome::Failed(failure.kind()),
        };
        self.ledger.enter_attempt(Attempt { outcome, ..attempt });

        let result = result.map_err(|failure| self.settings.parser.sign(failure, &text));
        self.stage = match result {
            Err(failure) if self.allowance.spend(failure.kind()) => {
                if let Some(repair) = failure.repair_prompt().filter(|_| !is_disowned) {
                    // Providers refuse a blank turn.
                    let said = if is_blank(&text) { "(no text)" } else { &text };
                    request.messages.extend([Message::assistant(said), Message::user(repair)]);
                    self.repair_turns += 2;
                }
                self.bad_replies.push(failure);
                Stage::Asking(request)
            }
            result => {
                self.bad_replies.clear();
                Stage::Done(result)
            }
        };
    }

    fn accept(
        &self,
        mut reading: Reading<T>,
        rules: &[Box<Rule<'_, T>>],
    ) -> Result<Extracted<T>, Failure> {
        let Reading { value, findings } = &mut reading;
        if findings.verdict.is_ok() {
            findings.verdict = rules.iter().try_for_each(|rule| rule(value));
        }
        let document = &self.output.expected().described().document;
        findings.doubts.extend(changed::doubts(document, &self.bad_replies, &findings.tree));
        reading.accept()
    }

    fn take_error(&mut self, request: &Request, error: ModelError, attempt: &Attempt) -> Stage<T> {
        let attempt = attempt.clone();
        if error.kind != ModelErrorKind::SchemaRefused || request.mode == Mode::Prompt {
            let failure = Failure::from(error);
            self.ledger
                .enter_attempt(Attempt { outcome: Outcome::Failed(failure.kind()), ..attempt });
            return Stage::Done(Err(failure));
        }
        self.ledger.enter_attempt(Attempt { outcome: Outcome::SchemaRefused, ..attempt });
        self.refused_modes.push(request.mode);
        let weaker = self.step_down_from(request.mode, error.to_string());
        match weaker.and_then(|mode| self.open(mode)) {
            Ok(mut next) => {
                let opening = request.messages.len() - self.repair_turns;
                next.messages.extend_from_slice(&request.messages[opening..]);
                Stage::Asking(next)
            }
            Err(failure) => Stage::Done(Err(failure.with_model_error(error))),
        }
    }

    /// Adds what the parser cannot know: the cap in force, or the provider's reason to refuse.
    fn explain(&self, failure: Failure, reply: &Reply) -> Failure {
        match failure.kind() {
            FailureKind::Refused if !is_blank(&reply.text) => {
                failure.with_quote(excerpt(reply.text.trim(), 200))
            }
            FailureKind::Truncated => {
                let what = match reply.finish {
                    Finish::Length => "the reply was cut off",
                    _ => "the reply ends inside its value, with no stop reason",
                };
                let advice = self.settings.cap_advice;
                let advice = advice.unwrap_or("raise `max_output_tokens`, or split the input");
                failure.reworded(|_| {
                    format!("{what}; the cap was {} output tokens: {advice}", self.cap())
                })
            }
            _ => failure,
        }
    }
}

#[cfg(feature = "runtime")]
impl<T: Send + Sync + 'static> Extracted<T> {
    /// The same, unless one of `rules` refuses it.
    pub(crate) fn under_rules(self, rules: &[Box<Rule<'_, T>>]) -> Result<Self, Failure> {
        match rules.iter().try_for_each(|rule| rule(&self.value)) {
            Ok(()) => Ok(self),
            Err(rejection) => Err(self.rejected(rejection)),
        }
    }
}
