//! Works through the chunks of a text, and halves each one that does not fit.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::Size;
use crate::chunk::{Chunk, Units};
use crate::extracted::Extracted;
use crate::extractor::drive::{Job, take_ledger};
use crate::extractor::lock;
use crate::extractor::telemetry::Telemetry;
use crate::failure::Failure;
use crate::ledger::{Ledger, Split};
use crate::output::LlmOutput;
use crate::protocol::ModelErrorKind;
use crate::report::FailureKind;
use crate::text::is_blank;

/// If so many units in a row do not fit even alone, the fault is the cap's and not theirs.
const HOPELESS_UNITS: u32 = 3;

/// How a text is to be worked through.
pub(in crate::extractor) struct Plan {
    pub chunk_chars: usize,
    pub max_units: usize,
    pub concurrency: usize,
    pub keep_going: bool,
    pub size: Arc<Mutex<Size>>,
    /// Whether chunks are cut to `size`. If not, none depends on how another has fared.
    pub learns: bool,
}

impl Default for Plan {
    fn default() -> Self {
        let size = Arc::default();
        Self {
            chunk_chars: 12_000,
            max_units: usize::MAX,
            concurrency: 1,
            keep_going: false,
            size,
            learns: true,
        }
    }
}

impl Plan {
    pub fn first_chunk(&self, units: &Units, rest: &Chunk) -> Chunk {
        let learnt = if self.learns { lock(&self.size).limit() } else { usize::MAX };
        units.first_chunk(rest, self.chunk_chars.min(learnt), self.max_units)
    }
}

type Outcome<T> = (Chunk, Result<Extracted<T>, Failure>);

pub(in crate::extractor) struct Walk<'a, T> {
    units: &'a Units,
    plan: &'a Plan,
    telemetry: &'a Telemetry,
    /// A stack of what is left, with the first on top. Each may take several chunks.
    waiting: Vec<Chunk>,
    running: FuturesUnordered<BoxFuture<'a, Outcome<T>>>,
    is_stopped: bool,
    unfit_in_a_row: u32,
    pub failed: Vec<(Chunk, Failure)>,
    pub ledger: Ledger,
}

impl<'a, T: LlmOutput> Walk<'a, T> {
    pub fn new(units: &'a Units, plan: &'a Plan, telemetry: &'a Telemetry) -> Self {
        Self {
            units,
            plan,
            telemetry,
            waiting: std::iter::once(0..units.len()).filter(|all| !all.is_empty()).collect(),
            running: FuturesUnordered::new(),
            is_stopped: false,
            unfit_in_a_row: 0,
            failed: Vec::new(),
            ledger: Ledger::default(),
        }
    }

    /// The next chunk that gives a value. `job` makes the question for a chunk.
    pub async fn next(
        &mut self,
        job: impl Fn(&Chunk) -> Job<'a, T>,
    ) -> Option<(Chunk, Extracted<T>)> {
        loop {
            while !self.is_stopped && self.running.len() < self.plan.concurrency {
                let Some(chunk) = self.take() else { break };
                if !is_blank(self.units.text(&chunk)) {
                    self.running.push(job(&chunk).run().map(|result| (chunk, result)).boxed());
                }
            }
            let (chunk, result) = self.running.next().await?;
            match take_ledger(result, &mut self.ledger) {
                Ok(part) => {
                    self.unfit_in_a_row = 0;
                    lock(&self.plan.size).fitted(self.chars(&chunk), part.tree.to_string().len());
                    return Some((chunk, part));
                }
                Err(failure) => self.fail(chunk, failure),
            }
        }
    }

    /// Takes the next chunk from what is left.
    pub fn take(&mut self) -> Option<Chunk> {
        let rest = self.waiting.pop()?;
        let chunk = self.plan.first_chunk(self.units, &rest);
        self.waiting.extend((chunk.end < rest.end).then_some(chunk.end..rest.end));
        Some(chunk)
    }

    /// Has `units` read next, together with what follows them if that is still to be read.
    pub fn put_back(&mut self, units: Chunk) {
        let next = self.waiting.pop_if(|next| next.start == units.end);
        self.waiting.push(units.start..next.map_or(units.end, |next| next.end));
    }

    /// Halves a chunk that did not fit, if that can be done. Otherwise it has failed.
    pub fn fail(&mut self, chunk: Chunk, failure: Failure) {
        if does_not_fit(&failure) {
            let mut size = lock(&self.plan.size);
            match is_too_long(&failure) {
                true => size.was_too_long(self.chars(&chunk)),
                false => size.was_cut_off(self.chars(&chunk)),
            }
            if let Some(middle) = self.units.middle(&chunk) {
                drop(size);
                return self.split(chunk, middle, failure.kind());
            }
            size.one_unit_failed();
            self.unfit_in_a_row += 1;
        }
        self.is_stopped |=
            !self.plan.keep_going || is_hopeless(&failure) || self.unfit_in_a_row >= HOPELESS_UNITS;
        self.failed.push((chunk, failure));
    }

    fn split(&mut self, chunk: Chunk, middle: usize, cause: FailureKind) {
        let (first, second) = (chunk.start..middle, middle..chunk.end);
        let at = self.units.bytes(&second).start;
        let split = Split { chunk: self.units.bytes(&chunk), at, cause };
        self.telemetry.split(&split);
        self.ledger.enter_split(split);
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
        let place = self.units.name(&chunk);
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
                    self.units.first_chunk(&rest, self.plan.chunk_chars, self.plan.max_units);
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
