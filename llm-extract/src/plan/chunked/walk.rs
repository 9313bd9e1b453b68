//! Works through the chunks of a text, and halves each one that does not fit.

use std::collections::HashMap;
use std::sync::Arc;

use super::Chunking;
use crate::chunk::{Chunk, Units};
use crate::exchange::Input;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::ledger::Split;
use crate::output::LlmOutput;
use crate::plan::{Answer, Plan, Question, Step, Steps, Ticket};
use crate::protocol::ModelErrorKind;
use crate::report::FailureKind;
use crate::sync::lock;
use crate::text::{excerpt, is_blank};

/// If so many units in a row do not fit even alone, the fault is the cap's and not theirs.
const HOPELESS_UNITS: u32 = 3;

pub(super) struct Walk<T> {
    units: Arc<Units>,
    chunking: Chunking,
    max_units: usize,
    /// Whether a chunk with no text has nothing to read. It has if the input is an attachment.
    skips_blanks: bool,
    /// A stack of what is left, with the first on top. Each may take several chunks.
    waiting: Vec<Chunk>,
    running: HashMap<Ticket, (Chunk, Question<T>)>,
    /// The chunk whose question has just ended.
    ended: Option<(Chunk, Result<Extracted<T>, Failure>)>,
    is_stopped: bool,
    unfit_in_a_row: u32,
    pub failed: Vec<(Chunk, Failure)>,
}

impl<T: LlmOutput> Walk<T> {
    pub fn new(units: Arc<Units>, chunking: Chunking, max_units: usize, input: &Input) -> Self {
        Self {
            waiting: std::iter::once(0..units.len()).filter(|all| !all.is_empty()).collect(),
            units,
            chunking,
            max_units,
            skips_blanks: input.has_text() || input.is_empty(),
            running: HashMap::new(),
            ended: None,
            is_stopped: false,
            unfit_in_a_row: 0,
            failed: Vec::new(),
        }
    }

    /// The next chunk that has given a value. Until there is one, it starts questions while there
    /// is room. `question` makes the one for a chunk.
    pub fn next(
        &mut self,
        steps: &mut Steps,
        question: impl Fn(&Chunk) -> Question<T>,
    ) -> Option<(Chunk, Extracted<T>)> {
        loop {
            match self.ended.take() {
                Some((chunk, Ok(part))) => {
                    self.unfit_in_a_row = 0;
                    let answer_bytes = part.tree.to_string().len();
                    lock(&self.chunking.size).fitted(self.chars(&chunk), answer_bytes);
                    return Some((chunk, part));
                }
                Some((chunk, Err(failure))) => self.fail(chunk, failure, steps),
                None => {}
            }
            if self.is_stopped || self.running.len() >= self.chunking.concurrency {
                return None;
            }
            let chunk = self.take()?;
            if !(self.skips_blanks && is_blank(self.units.text(&chunk))) {
                let mut question = question(&chunk);
                let ticket = question.begin(steps);
                self.keep(ticket, chunk, question);
            }
        }
    }

    pub fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps) {
        if let Some((chunk, mut question)) = self.running.remove(&ticket) {
            question.receive(ticket, answer, steps);
            self.keep(ticket, chunk, question);
        }
    }

    /// Whether nothing more will come, given that [`next`](Self::next) has just given nothing.
    pub fn is_over(&self) -> bool {
        self.running.is_empty()
    }

    /// Takes the whole text, if it fits one chunk. Returns whether it did.
    pub fn take_all(&mut self) -> bool {
        let fits = self.waiting.iter().all(|all| self.first_chunk(all) == *all);
        self.waiting.retain(|_| !fits);
        fits
    }

    fn keep(&mut self, ticket: Ticket, chunk: Chunk, mut question: Question<T>) {
        match question.take_result() {
            Some(result) => self.ended = Some((chunk, result)),
            None => _ = self.running.insert(ticket, (chunk, question)),
        }
    }

    /// Takes the next chunk from what is left.
    fn take(&mut self) -> Option<Chunk> {
        let rest = self.waiting.pop()?;
        let chunk = self.first_chunk(&rest);
        self.waiting.extend((chunk.end < rest.end).then_some(chunk.end..rest.end));
        Some(chunk)
    }

    fn first_chunk(&self, rest: &Chunk) -> Chunk {
        let Chunking { chunk_chars, size, learns, .. } = &self.chunking;
        let learnt = if *learns { lock(size).limit() } else { usize::MAX };
        self.units.first_chunk(rest, learnt.min(*chunk_chars), self.max_units)
    }

    /// Has `units` read next, together with what follows them if that is still to be read.
    pub fn put_back(&mut self, units: Chunk) {
        let next = self.waiting.pop_if(|next| next.start == units.end);
        self.waiting.push(units.start..next.map_or(units.end, |next| next.end));
    }

    /// Halves a chunk that did not fit, if that can be done. Otherwise it has failed.
    pub fn fail(&mut self, chunk: Chunk, failure: Failure, steps: &mut Steps) {
        if does_not_fit(&failure) {
            let mut size = lock(&self.chunking.size);
            match is_too_long(&failure) {
                true => size.was_too_long(self.chars(&chunk)),
                false => size.was_cut_off(self.chars(&chunk)),
            }
            if let Some(middle) = self.units.middle(&chunk) {
                drop(size);
                return self.split(chunk, middle, failure.kind(), steps);
            }
            size.one_unit_failed();
            self.unfit_in_a_row += 1;
        }
        self.is_stopped |= !self.chunking.keep_going
            || is_hopeless(&failure)
            || self.unfit_in_a_row >= HOPELESS_UNITS;
        self.failed.push((chunk, failure));
    }

    fn split(&mut self, chunk: Chunk, middle: usize, cause: FailureKind, steps: &mut Steps) {
        let (first, second) = (chunk.start..middle, middle..chunk.end);
        let at = self.units.bytes(&second).start;
        steps.push(Step::Split(Split { chunk: self.units.bytes(&chunk), at, cause }));
        self.put_back(second);
        self.waiting.push(first);
    }

    /// The failure of the first chunk that failed, in words that say where it was. `cap` names the
    /// setting that caps a reply.
    pub fn failure(&mut self, cap: &str) -> Option<Failure> {
        let (chunk, failure) = self.failed.drain(..).min_by_key(|(chunk, _)| chunk.start)?;
        if is_hopeless(&failure) {
            return Some(failure);
        }
        let place = match (self.units.is_given, chunk.len()) {
            (true, 1) => format!("unit {}", chunk.start),
            (false, 1) => format!("the sentence or row at bytes {:?}", self.units.bytes(&chunk)),
            _ => self.units.name(&chunk),
        };
        let opening = excerpt(self.units.text(&chunk).trim(), 40);
        let failure = match chunk.len() {
            1 if does_not_fit(&failure) => failure.with_quote(format!("it starts \"{opening}\"")),
            _ => failure,
        };
        let whole = if does_not_fit(&failure) { ", which cannot be split" } else { "" };
        let is_too_long = is_too_long(&failure);
        Some(failure.reworded(|message| match is_too_long {
            true => format!(
                "in {place}{whole}: {}; shorten it, or lower `{cap}`, which some servers count against the context",
                message.trim_end_matches('.')
            ),
            false => format!("in {place}{whole}: {message}"),
        }))
    }

    /// What was never asked about, in chunks of the size that the caller set.
    pub fn unfinished(&self) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        for mut rest in self.waiting.iter().cloned() {
            while !rest.is_empty() {
                let chunk =
                    self.units.first_chunk(&rest, self.chunking.chunk_chars, self.max_units);
                rest.start = chunk.end;
                chunks.push(chunk);
            }
        }
        chunks
    }

    fn chars(&self, chunk: &Chunk) -> usize {
        self.units.text(chunk).chars().count()
    }
}

pub(super) fn does_not_fit(failure: &Failure) -> bool {
    failure.kind() == FailureKind::Truncated || is_too_long(failure)
}

fn is_too_long(failure: &Failure) -> bool {
    failure.model_error().is_some_and(|error| error.kind == ModelErrorKind::InputTooLong)
}

/// Whether every other chunk would fail alike.
pub(super) fn is_hopeless(failure: &Failure) -> bool {
    use FailureKind::{InvalidRequest, OverBudget, Provider};
    matches!(failure.kind(), InvalidRequest | OverBudget | Provider) && !does_not_fit(failure)
}
