//! Reads the parts of a long text, settles their conflicts, and checks the merged value.

use std::sync::Arc;

use super::conflict::Conflict;
use super::merged::{Merged, Part};
use super::walk::{does_not_fit, is_hopeless};
use super::{ExtractLong, Walk, input};
use crate::exchange::{Input, Settings, Task};
use crate::extracted::Extracted;
use crate::extractor::drive::{Job, Watcher, take_ledger, with_ledger};
use crate::extractor::telemetry::Telemetry;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::output::{LlmOutput, PartOf, SharedOutput};
use crate::parser::Reading;
use crate::protocol::Finish;
use crate::report::{DoubtKind, Path};
use crate::schema::Holds;

impl<T: LlmOutput> ExtractLong<'_, T> {
    pub(in crate::extractor) async fn run(self) -> Result<Extracted<T>, Failure> {
        let telemetry = Telemetry::start(&self.extractor.0, self.output.expected().described());
        let watcher = Watcher::default();
        let mut walk = Walk::new(&self.units, &self.plan, &telemetry);
        let result = self.read(&mut walk, &watcher, &telemetry).await;
        let result = with_ledger(result, walk.ledger);
        telemetry.finish(&result);
        result
    }

    async fn read<'j>(
        &'j self,
        walk: &mut Walk<'j, ()>,
        watcher: &'j Watcher,
        telemetry: &'j Telemetry,
    ) -> Result<Extracted<T>, Failure> {
        let (config, all) = (&*self.extractor.0, 0..self.units.len());
        if all.is_empty() || self.plan.first_chunk(&self.units, &all) == all {
            walk.take();
            let job = Job {
                config,
                settings: config.settings.clone(),
                output: self.output.clone(),
                input: Input::new(self.units.whole()),
                checks: &[],
                rules: &self.rules,
                watcher,
                telemetry,
            };
            match take_ledger(job.run().await, &mut walk.ledger) {
                Err(failure) if does_not_fit(&failure) && all.len() > 1 => walk.fail(all, failure),
                result => return result,
            }
        }

        let mut settings = Settings::clone(&self.extractor.clone().caching().0.settings);
        settings.cap_advice = Some("raise `max_output_tokens`");
        let part_of =
            |only: &Path| -> SharedOutput<()> { Arc::new(PartOf::new(self.output.clone(), only)) };
        let job = |settings: &Settings, output, input| {
            let settings = Arc::new(settings.clone());
            Job { config, settings, output, input, checks: &[], rules: &[], watcher, telemetry }
        };
        let (output, mut parts) = (part_of(&Path::default()), Vec::new());
        while let Some((chunk, read)) = walk
            .next(|chunk| {
                job(&settings, output.clone(), input::of_chunk(&self.units, chunk, Task::Fields))
            })
            .await
        {
            parts.push(Part::new(chunk, read));
        }
        if let Some(failure) = walk.failure("max_output_tokens") {
            return Err(failure);
        }
        parts.sort_by_key(|part| part.chunk.start);

        let document = &self.output.expected().described().document;
        let trees: Vec<_> = parts.iter().map(|part| &part.tree).collect();
        let mut slots = Vec::new();
        document.merge(&trees, &mut |slot| {
            slots.push(slot);
            None
        });
        // The examples show the whole type, and a conflict is about one field.
        settings.examples.clear();
        let (mut merged, mut values) = (Merged::new(&self.units, &parts), Vec::new());
        for slot in &slots {
            if slot.holds != Holds::Value {
                values.push(merged.list(slot));
                continue;
            }
            let readings = merged.readings(document, slot);
            let Some(conflict) = Conflict::new(&self.units, &slot.path, &readings) else {
                values.push(readings.first().map(|&reading| merged.value(&slot.path, reading)));
                continue;
            };
            let question =
                job(&settings, part_of(&slot.path), conflict.input(self.plan.chunk_chars));
            let answer = match take_ledger(question.run().await, &mut walk.ledger) {
                Err(failure) if is_hopeless(&failure) => return Err(failure),
                answer => answer.ok().map(|answer| Part::new(0..0, answer)),
            };
            values.push(conflict.settle(document, answer.as_ref(), &mut merged));
        }
        merged.add_other_doubts(&slots);
        let mut values = values.into_iter();
        self.check(&document.merge(&trees, &mut |_| values.next().flatten()), merged)
    }

    /// Reads the merged tree as a `T`. Its values were looked for in the text part by part.
    fn check(&self, tree: &Tree, merged: Merged) -> Result<Extracted<T>, Failure> {
        // The limit on bytes is for one reply, and this is the sum of many.
        let parser =
            self.extractor.0.settings.parser.clone().for_stored_json().max_bytes(usize::MAX);
        let json = tree.to_string();
        let mut reading =
            parser.reading(&*self.output, &json, Finish::Stop).map_err(|failure| {
                let conflicts =
                    merged.doubts.iter().filter(|doubt| doubt.kind() == DoubtKind::Conflict);
                let conflicts: String = conflicts.map(|doubt| format!("; {doubt}")).collect();
                failure.reworded(|message| {
                    format!("in the value merged from all parts: {message}{conflicts}")
                })
            })?;
        let Reading { value, findings } = &mut reading;
        if findings.verdict.is_ok() {
            findings.verdict = self.rules.iter().try_for_each(|rule| rule(value));
        }
        findings.grounding =
            Grounding::new(self.output.expected().described().has_grounded, merged.spans);
        findings.doubts = merged.doubts;
        findings.repairs = merged.parts.iter().flat_map(|part| part.repairs.clone()).collect();
        reading.accept().map_err(|failure| failure.with_raw(json))
    }
}
