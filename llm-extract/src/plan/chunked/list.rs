//! Asks for the items of each chunk, and for the rest of one in which the model stopped early.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::gathered::Gathered;
use super::{ExtractList, Gap, Incomplete};
use crate::chunk::Chunk;
use crate::exchange::{Settings, Task};
use crate::extracted::Extracted;
use crate::extractor::drive::{Job, Progress, Watcher, with_ledger};
use crate::extractor::lock;
use crate::extractor::long::places::Placed;
use crate::extractor::long::{Walk, coverage, input};
use crate::extractor::telemetry::Telemetry;
use crate::failure::Failure;
use crate::output::LlmOutput;
use crate::report::FailureKind;

impl<T: LlmOutput> ExtractList<'_, T> {
    pub(in crate::extractor) async fn run(
        mut self,
        watcher: Watcher,
    ) -> Result<Extracted<Vec<T>>, Failure> {
        self.plan.max_units = self.max_units();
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
        let mut walk = Walk::new(&self.units, &self.plan, telemetry);
        let mut gathered = Gathered::new();
        // By the unit at which the model stopped: how many characters it had read until then, and
        // how many items it had given.
        let (mut stops, mut stops_after) = (HashMap::new(), None);
        // Where the chunks start that the model passed over for their context.
        let mut passed_over = HashSet::new();
        while let Some((chunk, items)) = walk
            .next(|chunk| {
                self.job(chunk, passed_over.contains(&chunk.start), &gathered, watcher, telemetry)
            })
            .await
        {
            let mut placed = Placed::new(&self.units, chunk, &items.tree.children());
            if coverage::is_of_context(&self.units, &placed)
                && passed_over.insert(placed.chunk.start)
            {
                walk.put_back(placed.chunk);
                continue;
            }
            watcher.tell(|| Progress::Accepted(items.value.len()));
            placed.is_suspect = stops_after == Some(items.value.len());
            if let Some((chars, count)) = stops.remove(&placed.chunk.start) {
                placed.is_suspect = true;
                // Only items in the rest prove that the model stops, and so where to cut for it.
                if !items.value.is_empty() {
                    lock(&self.plan.size).stopped_after(chars);
                    stops_after = Some(count);
                }
            }
            if let Some(rest) = coverage::unread_rest(&self.units, &placed) {
                placed.chunk.end = rest.start;
                let chars = self.units.text(&placed.chunk).chars().count();
                stops.insert(rest.start, (chars, items.value.len()));
                walk.put_back(rest);
            }
            gathered.insert(placed, items);
        }
        let is_grounded = self.output.expected().described().has_grounded;
        let list = gathered.join(&self.units, self.unique.as_deref(), is_grounded, watcher);
        with_ledger(self.conclude(list, &mut walk), walk.ledger)
    }

    fn job<'j>(
        &'j self,
        chunk: &Chunk,
        runs_on: bool,
        gathered: &Gathered<T>,
        watcher: &'j Watcher,
        telemetry: &'j Telemetry,
    ) -> Job<'j, Vec<T>> {
        let config = &*self.extractor.0;
        let mut settings = Settings::clone(&config.settings);
        settings.cap_advice = Some("raise `max_output_tokens`");
        if let Some(tokens) = self.tokens_per_unit {
            let units = chunk.len().min(self.plan.max_units);
            let cap = tokens.saturating_mul(u32::try_from(units).unwrap_or(u32::MAX));
            settings.max_output_tokens = Some(cap);
            settings.cap_advice = Some("raise `tokens_per_unit`");
        }
        let mut already_used = String::new();
        if self.plan.concurrency == 1 {
            // A caller who gives a key wants no repeats, not even true ones.
            let keeps_repeats = self.key.is_none() && self.unique.is_none();
            let text = keeps_repeats.then(|| self.units.text(chunk));
            already_used = gathered.newest(self.already_used, self.key.as_deref(), text);
        }
        let input = if runs_on { input::running_on } else { input::of_chunk };
        Job {
            config,
            settings: Arc::new(settings),
            output: self.output.clone(),
            input: input(&self.units, chunk, Task::Items { already_used }),
            checks: &[],
            rules: &[],
            watcher,
            telemetry,
        }
    }

    fn conclude(
        &self,
        list: Extracted<Vec<T>>,
        walk: &mut Walk<Vec<T>>,
    ) -> Result<Extracted<Vec<T>>, Failure> {
        let failed = walk.failed.iter().map(|(chunk, it)| self.gap(chunk, Some(it.kind())));
        let mut gaps: Vec<_> = failed.collect();
        gaps.extend(walk.unfinished().iter().map(|chunk| self.gap(chunk, None)));
        gaps.sort_by_key(|gap| gap.range.start);

        let cap = self.tokens_per_unit.map_or("max_output_tokens", |_| "tokens_per_unit");
        if let Some(failure) = walk.failure(cap) {
            let Extracted { value: items, grounding, doubts, .. } = list;
            return Err(failure.with_remains(Box::new(Incomplete {
                items,
                grounding,
                doubts,
                gaps,
            })));
        }
        list.under_rules(&self.rules)
    }

    fn gap(&self, chunk: &Chunk, cause: Option<FailureKind>) -> Gap {
        let range = if self.units.is_given { chunk.clone() } else { self.units.bytes(chunk) };
        Gap { range, cause }
    }

    /// As many units as fit under the cap, if each has its own share of it.
    fn max_units(&self) -> usize {
        let config = &self.extractor.0;
        let cap = config.settings.cap(&config.first.info);
        let units = self.tokens_per_unit.and_then(|tokens| cap.checked_div(tokens));
        units.map_or(usize::MAX, |units| units.max(1) as usize)
    }
}
