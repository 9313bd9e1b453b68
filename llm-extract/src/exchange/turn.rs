//! One turn: judges a reply or an error, and decides what comes next.

use std::collections::HashSet;

use super::{Exchange, Stage, changed, prompt, remark};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::Outcome;
use crate::output::LlmOutput;
use crate::parser::{Against, Parser, Reading};
use crate::protocol::{Finish, Message, Mode, ModelError, ModelErrorKind, Reply, Request};
use crate::report::FailureKind;
use crate::text::{excerpt, is_blank};

/// A reply that has been parsed, and not yet accepted or refused. In between, a driver may run
/// checks that do I/O.
pub(crate) struct Turn<T> {
    request: Request,
    reply: Reply,
    /// Whether the provider itself reported the reply as malformed.
    is_malformed: bool,
    pub reading: Result<Reading<T>, Failure>,
}

impl<T: LlmOutput> Exchange<T> {
    /// The document and examples that the answers are checked against.
    pub(super) fn against(&self) -> Option<Against> {
        let described = self.output.expected().described();
        let examples = self.settings.examples.iter().filter(|example| example.is_of(described));
        let example_values: HashSet<_> =
            examples.flat_map(|example| example.copied.clone()).collect();
        let has_examples = !example_values.is_empty() || !described.example_values.is_empty();
        let is_searched = described.has_grounded || has_examples;
        Some(Against { source: self.input.source()?, example_values, is_searched })
    }

    /// The parser for the reply to `request`.
    pub(crate) fn parser_for(&self, request: &Request) -> Parser {
        let parser = self.settings.parser().form(prompt::form(&self.info, request.mode));
        let parser = request.schema.iter().fold(parser, |it, schema| it.offering(schema.name()));
        self.against.iter().cloned().fold(parser, Parser::against)
    }

    /// Parses the answer to the pending request, if there is one. An error leaves nothing to check,
    /// so it is handled at once, and its outcome is returned instead of a turn.
    pub(crate) fn judge(
        &mut self,
        answer: Result<Reply, ModelError>,
    ) -> Option<Result<Turn<T>, Outcome>> {
        let request = match std::mem::replace(&mut self.stage, Stage::New) {
            Stage::Asking(request) => request,
            not_asking => {
                self.stage = not_asking;
                return None;
            }
        };
        let reply = match answer {
            Ok(reply) => reply,
            Err(error) => return Some(Err(self.take_error(&request, error))),
        };
        let is_malformed =
            reply.malformed && !matches!(reply.finish, Finish::Length | Finish::Refused);
        let reading = match is_malformed {
            true => {
                Err(Failure::new(FailureKind::Syntax, "the provider reported a malformed reply"))
            }
            false => self.parser_for(&request).reading(&*self.output, &reply.text, reply.finish),
        };
        let reading = reading.map_err(|failure| self.explain(failure, &reply));
        Some(Ok(Turn { request, reply, is_malformed, reading }))
    }

    /// Accepts or refuses a parsed reply, and then either ends the exchange or prepares a re-ask.
    pub(crate) fn settle(&mut self, turn: Turn<T>) -> Outcome {
        let Turn { request, reply, is_malformed, reading } = turn;
        let mut result = reading.and_then(|reading| self.accept(reading));
        if let (Ok(extracted), false) = (&mut result, reply.tokens.is_empty()) {
            extracted.reply = Some(Box::new(reply.clone()));
        }
        let text = reply.text;
        let outcome = match &result {
            Ok(_) => Outcome::Value,
            Err(_) if is_malformed => Outcome::Malformed,
            Err(failure) => Outcome::Failed(failure.kind()),
        };
        self.stage = match result.map_err(|failure| self.settings.parser.sign(failure, &text)) {
            Err(failure) if self.allowance.spend(failure.kind()) => {
                let repair = failure.repair_prompt().filter(|_| !is_malformed);
                self.bad_replies.push(failure);
                self.ask_again(request, &text, repair)
            }
            Ok(extracted)
                if self.settings.promises_whole_lists
                    && self.remarked.is_none()
                    && let Some(prompt) = remark::prompt(&extracted.doubts)
                    && self.allowance.spend_of_total() =>
            {
                self.remarked = Some(extracted);
                self.ask_again(request, &text, Some(prompt))
            }
            result => {
                self.bad_replies.clear();
                Stage::Done(result)
            }
        };
        outcome
    }

    /// Starts the conversation with a `reply` that the model gave earlier, and asks it to correct
    /// that reply's `fault`.
    #[cfg(feature = "runtime")]
    pub(crate) fn refuse(&mut self, reply: &str, fault: Failure) {
        if let Some(request) = self.next_request().cloned() {
            self.stage = self.ask_again(request, reply, fault.repair_prompt());
            self.bad_replies.push(fault);
        }
    }

    /// Repeats the request. If there is a `repair` prompt, the bad `reply` and that prompt are
    /// added to the conversation.
    fn ask_again(&mut self, mut request: Request, reply: &str, repair: Option<String>) -> Stage<T> {
        if let Some(repair) = repair {
            // Providers refuse a blank turn.
            let said = if is_blank(reply) { "(no text)" } else { reply };
            request.messages.extend([Message::assistant(said), Message::user(repair)]);
            self.repair_turns += 2;
        }
        Stage::Asking(request)
    }

    fn accept(&self, mut reading: Reading<T>) -> Result<Extracted<T>, Failure> {
        let findings = &mut reading.findings;
        let graph = &self.output.expected().described().graph;
        findings.doubts.extend(changed::doubts(graph, &self.bad_replies, &findings.tree));
        if let Some(first) = &self.remarked {
            findings.doubts.extend(changed::taken_back(graph, &first.tree, &findings.tree));
        }
        reading.accept()
    }

    fn take_error(&mut self, request: &Request, error: ModelError) -> Outcome {
        if error.kind != ModelErrorKind::SchemaRefused || request.mode == Mode::Prompt {
            let failure = Failure::from(error);
            let outcome = Outcome::Failed(failure.kind());
            self.stage = Stage::Done(Err(failure));
            return outcome;
        }
        self.refused_modes.push(request.mode);
        let weaker = self.step_down_from(request.mode, error.to_string());
        self.stage = match weaker.and_then(|mode| self.open(mode)) {
            Ok(mut next) => {
                let opening = request.messages.len() - self.repair_turns;
                next.messages.extend_from_slice(&request.messages[opening..]);
                Stage::Asking(next)
            }
            Err(failure) => Stage::Done(Err(failure.with_model_error(error))),
        };
        Outcome::SchemaRefused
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
