//! Works through the chunks of a list, halving each one that does not fit.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::found::Found;
use super::{ExtractList, Gap, Incomplete};
use crate::chunk::Chunk;
use crate::exchange::{Input, Settings};
use crate::extractor::drive::{Answer, Job, Progress, Wants, ledger_of};
use crate::extractor::telemetry::Telemetry;
use crate::failure::Failure;
use crate::ledger::{Ledger, Split};
use crate::output::LlmOutput;
use crate::parser::has_grounded;
use crate::protocol::ModelErrorKind;
use crate::report::FailureKind;
use crate::text::is_blank;

impl<T: LlmOutput> ExtractList<'_, T> {
    pub(in crate::extractor) async fn run(self, mut wants: Wants) -> Answer<Vec<T>> {
        wants.json |= self.tells_already_used();
        let telemetry = Telemetry::start::<T>(&self.extractor.0);
        let answer = self.run_chunks(&wants, &telemetry).await;
        telemetry.finish(&answer.0);
        answer
    }

    async fn run_chunks(&self, wants: &Wants, telemetry: &Telemetry) -> Answer<Vec<T>> {
        // A stack, with the chunk that comes first in the input on top.
        let mut waiting = self.source.chunks(self.chunk_chars, self.max_units());
        waiting.reverse();
        let mut running = FuturesUnordered::new();
        let (mut found, mut failed, mut ledger) = (Found::new(), Vec::new(), Ledger::default());
        let mut stopped = false;
        loop {
            while !stopped && running.len() < self.concurrency {
                let Some(chunk) = waiting.pop() else { break };
                if !is_blank(self.source.text(&chunk)) {
                    let job = self.job(&chunk, &found, wants, telemetry);
                    running.push(async move { (chunk, job.run().await) });
                }
            }
            let Some((chunk, (mut result, json))) = running.next().await else { break };
            ledger.append(std::mem::take(ledger_of(&mut result)));
            match result {
                Ok(items) => {
                    wants.tell(|| Progress::Accepted(items.value.len()));
                    found.insert(self.source.bytes(&chunk).start, items, &json);
                }
                Err(failure) => match self.halves(&chunk, &failure) {
                    Some((split, halves)) => {
                        telemetry.split(&split);
                        ledger.splits.push(split);
                        waiting.extend(halves.into_iter().rev());
                    }
                    None => {
                        stopped |= !self.keep_going || is_hopeless(&failure);
                        failed.push((chunk, failure));
                    }
                },
            }
        }
        let (mut result, json) = self.conclude(found, failed, waiting);
        *ledger_of(&mut result) = ledger;
        (result, json)
    }

    fn job<'j>(
        &'j self,
        chunk: &Chunk,
        found: &Found<T>,
        wants: &'j Wants,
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
            input.already_used = found.newest(self.already_used, self.key.as_deref());
        }
        Job { config, settings: Arc::new(settings), input, rules: &[], wants, telemetry }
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
        found: Found<T>,
        mut failed: Vec<(Chunk, Failure)>,
        unfinished: Vec<Chunk>,
    ) -> Answer<Vec<T>> {
        let (list, json) = found.join(self.unique.as_deref(), has_grounded::<T>());
        failed.sort_by_key(|(chunk, _)| chunk.start);
        let causes = failed.iter().map(|(chunk, failure)| self.gap(chunk, Some(failure.kind())));
        let mut gaps: Vec<_> =
            causes.chain(unfinished.iter().map(|chunk| self.gap(chunk, None))).collect();
        gaps.sort_by_key(|gap| gap.range.start);

        let Some((chunk, mut failure)) = failed.into_iter().next() else {
            return match self.rules.iter().try_for_each(|rule| rule(&list.value)) {
                Ok(()) => (Ok(list), json),
                Err(rejection) => {
                    (Err(Failure::rejected(rejection, Box::new(list.value))), String::new())
                }
            };
        };
        let whole = if does_not_fit(&failure) { ", which cannot be split" } else { "" };
        if !is_hopeless(&failure) {
            let place = self.source.name(&chunk);
            failure.0.message = format!("in {place}{whole}: {}", failure.0.message);
        }
        if is_too_long(&failure) {
            let cap = self.tokens_per_unit.map_or("max_output_tokens", |_| "tokens_per_unit");
            failure.0.message = format!(
                "{}; shorten it, or lower `{cap}`, which some servers count against the context",
                failure.0.message.trim_end_matches('.')
            );
        }
        let incomplete = Incomplete { items: list.value, grounding: list.grounding, gaps };
        failure.0.incomplete = Some(Box::new(incomplete));
        (Err(failure), String::new())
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
