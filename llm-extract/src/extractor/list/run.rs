//! Works through the chunks of a list, halving each one that does not fit.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::gathered::Gathered;
use super::{ExtractList, Gap, Incomplete};
use crate::chunk::Chunk;
use crate::exchange::{Extracted, Input, Settings};
use crate::extractor::drive::{Job, Progress, Watcher, take_ledger, with_ledger};
use crate::extractor::telemetry::Telemetry;
use crate::failure::Failure;
use crate::ledger::{Ledger, Split};
use crate::output::LlmOutput;
use crate::protocol::ModelErrorKind;
use crate::report::FailureKind;
use crate::text::is_blank;

impl<T: LlmOutput> ExtractList<'_, T> {
    pub(in crate::extractor) async fn run(
        self,
        watcher: Watcher,
    ) -> Result<Extracted<Vec<T>>, Failure> {
        let telemetry = Telemetry::start(&self.extractor.0, self.output.expected().described());
        let result = self.run_chunks(&watcher, &telemetry).await;
        telemetry.finish(&result);
        result
    }

    async fn run_chunks(
        &self,
        watcher: &Watcher,
        telemetry: &Telemetry,
    ) -> Result<Extracted<Vec<T>>, Failure> {
        // A stack, with the chunk that comes first in the input on top.
        let mut waiting = self.source.chunks(self.chunk_chars, self.max_units());
        waiting.reverse();
        let mut running = FuturesUnordered::new();
        let (mut gathered, mut failed, mut ledger) =
            (Gathered::new(), Vec::new(), Ledger::default());
        let mut stopped = false;
        loop {
            while !stopped && running.len() < self.concurrency {
                let Some(chunk) = waiting.pop() else { break };
                if !is_blank(self.source.text(&chunk)) {
                    let job = self.job(&chunk, &gathered, watcher, telemetry);
                    running.push(async move { (chunk, job.run().await) });
                }
            }
            let Some((chunk, result)) = running.next().await else { break };
            match take_ledger(result, &mut ledger) {
                Ok(items) => {
                    watcher.tell(|| Progress::Accepted(items.value.len()));
                    gathered.insert(self.source.bytes(&chunk).start, items);
                }
                Err(failure) => match self.halves(&chunk, &failure) {
                    Some((split, halves)) => {
                        telemetry.split(&split);
                        ledger.enter_split(split);
                        waiting.extend(halves.into_iter().rev());
                    }
                    None => {
                        stopped |= !self.keep_going || is_hopeless(&failure);
                        failed.push((chunk, failure));
                    }
                },
            }
        }
        with_ledger(self.conclude(gathered, failed, waiting), ledger)
    }

    fn job<'j>(
        &'j self,
        chunk: &Chunk,
        gathered: &Gathered<T>,
        watcher: &'j Watcher,
        telemetry: &'j Telemetry,
    ) -> Job<'j, Vec<T>> {
        let config = &*self.extractor.0;
        let mut settings = Settings::clone(&config.settings);
        settings.cap_advice = Some("raise `max_output_tokens`");
        if let Some(tokens) = self.tokens_per_unit {
            let units = chunk.len().min(self.max_units());
            let cap = tokens.saturating_mul(u32::try_from(units).unwrap_or(u32::MAX));
            settings.max_output_tokens = Some(cap);
            settings.cap_advice = Some("raise `tokens_per_unit`");
        }
        let mut input = Input::new(self.source.text(chunk));
        if self.tells_already_used() {
            input.already_used = gathered.newest(self.already_used, self.key.as_deref());
        }
        Job {
            config,
            settings: Arc::new(settings),
            output: self.output.clone(),
            input,
            checks: &[],
            rules: &[],
            watcher,
            telemetry,
        }
    }

    fn halves(&self, chunk: &Chunk, failure: &Failure) -> Option<(Split, [Chunk; 2])> {
        let (first, second) = self.source.halve(chunk).filter(|_| does_not_fit(failure))?;
        let at = self.source.bytes(&second).start;
        Some((
            Split { chunk: self.source.bytes(chunk), at, cause: failure.kind() },
            [first, second],
        ))
    }

    fn conclude(
        &self,
        gathered: Gathered<T>,
        mut failed: Vec<(Chunk, Failure)>,
        unfinished: Vec<Chunk>,
    ) -> Result<Extracted<Vec<T>>, Failure> {
        let list =
            gathered.join(self.unique.as_deref(), self.output.expected().described().has_grounded);
        failed.sort_by_key(|(chunk, _)| chunk.start);
        let causes = failed.iter().map(|(chunk, failure)| self.gap(chunk, Some(failure.kind())));
        let mut gaps: Vec<_> =
            causes.chain(unfinished.iter().map(|chunk| self.gap(chunk, None))).collect();
        gaps.sort_by_key(|gap| gap.range.start);

        let Some((chunk, mut failure)) = failed.into_iter().next() else {
            return match self.rules.iter().try_for_each(|rule| rule(&list.value)) {
                Ok(()) => Ok(list),
                Err(rejection) => {
                    Err(Failure::rejected(rejection, list.value).with_draft(Some(list.tree)))
                }
            };
        };
        let whole = if does_not_fit(&failure) { ", which cannot be split" } else { "" };
        if !is_hopeless(&failure) {
            let place = self.source.name(&chunk);
            failure = failure.reworded(|message| format!("in {place}{whole}: {message}"));
        }
        if is_too_long(&failure) {
            let cap = self.tokens_per_unit.map_or("max_output_tokens", |_| "tokens_per_unit");
            failure = failure.reworded(|message| format!(
                "{}; shorten it, or lower `{cap}`, which some servers count against the context",
                message.trim_end_matches('.')
            ));
        }
        let incomplete =
            Incomplete { items: list.value, grounding: list.grounding, doubts: list.doubts, gaps };
        Err(failure.with_remains(incomplete))
    }

    fn gap(&self, chunk: &Chunk, cause: Option<FailureKind>) -> Gap {
        let range = if self.source.is_given { chunk.clone() } else { self.source.bytes(chunk) };
        Gap { range, cause }
    }

    fn tells_already_used(&self) -> bool {
        self.concurrency == 1 && self.already_used > 0
    }

    /// As many units as fit under the cap, if each has its own share of it.
    fn max_units(&self) -> usize {
        let config = &self.extractor.0;
        let cap = config.settings.cap(&config.first.info);
        let units = self.tokens_per_unit.and_then(|tokens| cap.checked_div(tokens));
        units.map_or(usize::MAX, |units| units.max(1) as usize)
    }
}

fn does_not_fit(failure: &Failure) -> bool {
    failure.kind() == FailureKind::Truncated || is_too_long(failure)
}

fn is_too_long(failure: &Failure) -> bool {
    failure.model_error().is_some_and(|error| error.kind == ModelErrorKind::InputTooLong)
}

/// Whether every other chunk would fail alike.
fn is_hopeless(failure: &Failure) -> bool {
    use FailureKind::{InvalidRequest, OverBudget, Provider};
    matches!(failure.kind(), InvalidRequest | OverBudget | Provider) && !does_not_fit(failure)
}
