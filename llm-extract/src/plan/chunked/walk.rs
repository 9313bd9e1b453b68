//! Hands out the chunks of a text in order, and halves each one that does not fit.

use std::sync::Arc;

use super::text::Text;
use super::{Chunking, Gap};
use crate::chunk::Chunk;
use crate::failure::Failure;
use crate::ledger::Split;
use crate::plan::{Step, Steps, Ticket};
use crate::protocol::ModelErrorKind;
use crate::report::{FailureKind, Path};
use crate::sync::lock;
use crate::text::excerpt;

/// If this many units in a row do not fit even alone, the output cap is too low for any of them.
const HOPELESS_UNITS: u32 = 3;

/// Units that are to be read, and the path of what is wanted from them. That is the root, unless
/// they are the rest of a chunk in which the model ended one list early.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stretch {
    pub units: Chunk,
    pub path: Path,
}

pub(super) struct Walk {
    text: Arc<Text>,
    chunking: Chunking,
    pub max_chars: usize,
    pub max_units: usize,
    /// The stretches that are still unread, as a stack with the earliest on top. One stretch may be
    /// cut into several chunks.
    waiting: Vec<Stretch>,
    pub is_stopped: bool,
    unfit_in_a_row: u32,
    failed: Vec<(Chunk, Failure)>,
}

impl Walk {
    pub fn new(text: Arc<Text>, chunking: Chunking, max_chars: usize, max_units: usize) -> Self {
        let all = Stretch { units: 0..text.len(), path: Path::default() };
        let waiting = Vec::from_iter(Some(all).filter(|all| !all.units.is_empty()));
        let (is_stopped, unfit_in_a_row, failed) = Default::default();
        Self { text, chunking, max_chars, max_units, waiting, is_stopped, unfit_in_a_row, failed }
    }

    /// Takes the next chunk from what is left.
    pub fn take(&mut self) -> Option<Stretch> {
        let Stretch { units: rest, path } = self.waiting.pop()?;
        let units = self.first_chunk(&rest);
        let rest = Stretch { units: units.end..rest.end, path: path.clone() };
        self.waiting.extend(Some(rest).filter(|rest| !rest.units.is_empty()));
        Some(Stretch { units, path })
    }

    /// Takes the whole text, if it fits one chunk. Returns whether it did.
    pub fn take_all(&mut self) -> bool {
        let fits = self.waiting.iter().all(|all| self.first_chunk(&all.units) == all.units);
        self.waiting.retain(|_| !fits);
        fits
    }

    fn first_chunk(&self, rest: &Chunk) -> Chunk {
        let Chunking { size, learns, .. } = &self.chunking;
        let learnt = if *learns { lock(size).limit() } else { usize::MAX };
        self.text.first_chunk(rest, learnt.min(self.max_chars), self.max_units)
    }

    /// Queues `stretch` to be read next, joined to the text after it if that is still unread.
    pub fn put_back(&mut self, mut stretch: Stretch) {
        let follows =
            |next: &mut Stretch| next.units.start == stretch.units.end && next.path == stretch.path;
        if let Some(next) = self.waiting.pop_if(follows) {
            stretch.units.end = next.units.end;
        }
        self.waiting.push(stretch);
    }

    pub fn fitted(&mut self, chunk: &Chunk, answer_bytes: usize) {
        self.unfit_in_a_row = 0;
        lock(&self.chunking.size).fitted(self.chars(chunk), answer_bytes);
    }

    /// Records that the model ends a list early, after about as much text as `read` has.
    pub fn stops_after(&self, read: &Chunk) {
        lock(&self.chunking.size).stopped_after(self.chars(read));
    }

    /// Halves a chunk that did not fit, if that can be done. Otherwise it has failed, and this
    /// returns true.
    pub fn fail(
        &mut self,
        stretch: Stretch,
        ticket: Ticket,
        failure: Failure,
        steps: &mut Steps,
    ) -> bool {
        let Stretch { units: chunk, path } = stretch;
        if does_not_fit(&failure) {
            match is_too_long(&failure) {
                true => lock(&self.chunking.size).was_too_long(self.chars(&chunk)),
                false => lock(&self.chunking.size).was_cut_off(self.chars(&chunk)),
            }
            if let Some(middle) = self.text.middle(&chunk) {
                let bytes = |chunk: &Chunk| self.text.in_input(&self.text.bytes(chunk));
                let at = bytes(&(middle..chunk.end)).start;
                steps.push(Step::Excused(ticket));
                steps.push(Step::Split(Split { chunk: bytes(&chunk), at, cause: failure.kind() }));
                self.put_back(Stretch { units: middle..chunk.end, path: path.clone() });
                self.waiting.push(Stretch { units: chunk.start..middle, path });
                return false;
            }
            lock(&self.chunking.size).one_unit_failed();
            self.unfit_in_a_row += 1;
        }
        self.is_stopped |= !self.chunking.keep_going
            || is_hopeless(&failure)
            || self.unfit_in_a_row >= HOPELESS_UNITS;
        self.failed.push((chunk, failure));
        true
    }

    /// If any chunk has failed: the first failure, reworded to say where its chunk was, and all the
    /// ranges that gave no answer.
    pub fn failure(&mut self) -> Option<(Failure, Vec<Gap>)> {
        let gaps = self.gaps();
        let (chunk, failure) = self.failed.drain(..).min_by_key(|(chunk, _)| chunk.start)?;
        if is_hopeless(&failure) {
            return Some((failure, gaps));
        }
        let place = self.text.name(&chunk);
        if !does_not_fit(&failure) {
            return Some((failure.reworded(|message| format!("in {place}: {message}")), gaps));
        }
        let cap = self.chunking.tokens_per_unit.map_or("max_output_tokens", |_| "tokens_per_unit");
        let advice = match is_too_long(&failure) {
            true => format!(
                "; shorten it, or lower `{cap}`, which some servers count against the context"
            ),
            false => String::new(),
        };
        let opening = excerpt(self.text.text(&chunk).trim(), 40);
        let failure = failure.with_quote(format!("it starts \"{opening}\"")).reworded(|message| {
            format!("in {place}, which cannot be split: {}{advice}", message.trim_end_matches('.'))
        });
        Some((failure, gaps))
    }

    /// The chunks that failed, and what was never asked about, in chunks of the size that was set.
    fn gaps(&self) -> Vec<Gap> {
        let gap = |chunk: &Chunk, cause| Gap {
            range: if self.text.is_given { chunk.clone() } else { self.text.bytes(chunk) },
            cause,
        };
        let mut gaps: Vec<_> =
            self.failed.iter().map(|(chunk, it)| gap(chunk, Some(it.kind()))).collect();
        for mut rest in self.waiting.iter().map(|stretch| stretch.units.clone()) {
            while !rest.is_empty() {
                let chunk = self.text.first_chunk(&rest, self.max_chars, self.max_units);
                rest.start = chunk.end;
                gaps.push(gap(&chunk, None));
            }
        }
        gaps.sort_by_key(|gap| gap.range.start);
        gaps
    }

    fn chars(&self, chunk: &Chunk) -> usize {
        self.text.text(chunk).chars().count()
    }
}

pub(super) fn does_not_fit(failure: &Failure) -> bool {
    failure.kind() == FailureKind::Truncated || is_too_long(failure)
}

fn is_too_long(failure: &Failure) -> bool {
    failure.model_error().is_some_and(|error| error.kind == ModelErrorKind::InputTooLong)
}

/// Whether every other chunk would fail in the same way.
pub(super) fn is_hopeless(failure: &Failure) -> bool {
    use FailureKind::{InvalidRequest, OverBudget, Provider};
    matches!(failure.kind(), InvalidRequest | OverBudget | Provider) && !does_not_fit(failure)
}
