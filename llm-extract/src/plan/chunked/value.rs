//! The plan for one value from a long text: it reads the parts, settles their conflicts, and checks
//! the merged value.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::conflict::Conflict;
use super::merged::{Merged, Part};
use super::walk::{Walk, does_not_fit, is_hopeless};
use super::{Chunking, Ending, input};
use crate::chunk::Units;
use crate::exchange::{Input, Task};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::output::{LlmOutput, PartOf, SharedOutput};
use crate::plan::{Answer, Assembled, Objection, Plan, Query, Question, Steps, Ticket};
use crate::report::{DoubtKind, Path};
use crate::schema::{Document, Holds, Slot};

pub(crate) struct ValuePlan<T> {
    query: Query<T>,
    units: Arc<Units>,
    chunk_chars: usize,
    /// The question for a text that fits one chunk.
    whole: Option<Question<T>>,
    walk: Walk<()>,
    part_output: SharedOutput<()>,
    parts: Vec<Part>,
    /// The conflicts that are still open, once all parts are read. The first is being asked.
    conflicts: Option<VecDeque<(Path, Question<()>)>>,
    /// What the model gave for each conflict.
    decisions: HashMap<Path, Part>,
    ending: Ending<T>,
}

impl<T: LlmOutput> ValuePlan<T> {
    pub fn new(query: Query<T>, chunking: Chunking) -> Self {
        let units = chunking.units(&query.input);
        Self {
            chunk_chars: chunking.chunk_chars,
            whole: None,
            walk: Walk::new(units.clone(), chunking, usize::MAX, &query.input),
            part_output: Arc::new(PartOf::new(query.output.clone(), &Path::default())),
            parts: Vec::new(),
            conflicts: None,
            decisions: HashMap::new(),
            ending: Ending::Reading,
            query,
            units,
        }
    }

    fn advance(&mut self, steps: &mut Steps) {
        if let Some(whole) = &mut self.whole {
            let Some(result) = whole.take_result() else { return };
            self.whole = None;
            match result {
                Err(failure) if does_not_fit(&failure) && self.units.len() > 1 => {
                    self.walk.fail(0..self.units.len(), failure, steps);
                }
                result => return self.ending = Ending::Done(result),
            }
        }
        match self.read_parts(steps) {
            Ok(true) => self.ending = Ending::of(self.merge()),
            Ok(false) => {}
            Err(failure) => self.ending = Ending::Done(Err(failure)),
        }
    }

    /// Returns whether all parts are read and all conflicts are answered.
    fn read_parts(&mut self, steps: &mut Steps) -> Result<bool, Failure> {
        let mut conflicts = match self.conflicts.take() {
            Some(conflicts) => conflicts,
            None => {
                let (query, units, part_output) = (&self.query, &self.units, &self.part_output);
                let question = |chunk: &_| {
                    let input = input::of_chunk(&query.input, units, chunk, Task::Fields);
                    Question::for_part(about_part(query, part_output.clone(), input), false)
                };
                while let Some((chunk, read)) = self.walk.next(steps, question) {
                    self.parts.push(Part::new(chunk, read));
                }
                if !self.walk.is_over() {
                    return Ok(false);
                }
                self.walk.failure("max_output_tokens").map_or(Ok(()), Err)?;
                self.parts.sort_by_key(|part| part.chunk.start);
                let mut conflicts = self.conflict_questions();
                conflicts.iter_mut().take(1).for_each(|(_, question)| question.start(steps));
                conflicts
            }
        };
        while let Some(result) = conflicts.front_mut().and_then(|it| it.1.take_result()) {
            match (conflicts.pop_front(), result) {
                (_, Err(failure)) if is_hopeless(&failure) => return Err(failure),
                (Some((path, _)), Ok(answer)) => {
                    self.decisions.insert(path, Part::new(0..0, answer));
                }
                _ => {}
            }
            conflicts.iter_mut().take(1).for_each(|(_, question)| question.start(steps));
        }
        Ok(self.conflicts.insert(conflicts).is_empty())
    }

    fn conflict_questions(&self) -> VecDeque<(Path, Question<()>)> {
        let merged = Merged::new(&self.units, &self.parts);
        let question = |slot: &Slot| {
            let readings = merged.readings(self.document(), slot);
            let input = Conflict::new(&self.units, &slot.path, &readings)?.input(self.chunk_chars);
            let output = Arc::new(PartOf::new(self.query.output.clone(), &slot.path));
            let mut query = about_part(&self.query, output, input);
            // The examples show the whole type, and a conflict is about one field.
            Arc::make_mut(&mut query.settings).examples.clear();
            Some((slot.path.clone(), Question::for_part(query, false)))
        };
        self.slots().iter().filter(|slot| slot.holds == Holds::Value).filter_map(question).collect()
    }

    fn document(&self) -> &Document {
        &self.query.output.expected().described().document
    }

    fn slots(&self) -> Vec<Slot<'_>> {
        let trees: Vec<_> = self.parts.iter().map(|part| &part.tree).collect();
        let mut slots = Vec::new();
        self.document().merge(&trees, &mut |slot| {
            slots.push(slot);
            None
        });
        slots
    }

    /// Reads the merged tree as a `T`. Its values were looked for in the text part by part.
    fn merge(&self) -> Result<Assembled<T>, Failure> {
        let (document, mut merged) = (self.document(), Merged::new(&self.units, &self.parts));
        let trees: Vec<_> = self.parts.iter().map(|part| &part.tree).collect();
        let tree = document.merge(&trees, &mut |slot| {
            if slot.holds != Holds::Value {
                return merged.list(&slot);
            }
            let readings = merged.readings(document, &slot);
            match Conflict::new(&self.units, &slot.path, &readings) {
                Some(it) => it.settle(document, self.decisions.get(&slot.path), &mut merged),
                None => readings.first().map(|&reading| merged.value(&slot.path, reading)),
            }
        });
        merged.add_other_doubts(&self.slots());

        let conflicts = merged.doubts.iter().filter(|doubt| doubt.kind() == DoubtKind::Conflict);
        let conflicts: Vec<_> = conflicts.map(ToString::to_string).collect();
        let is_grounded = self.query.output.expected().described().has_grounded;
        let found = Extracted {
            grounding: Grounding::new(is_grounded, merged.spans),
            doubts: merged.doubts,
            repairs: self.parts.iter().flat_map(|part| part.repairs.clone()).collect(),
            ..Extracted::new((), tree)
        };
        Assembled::read(found, &*self.query.output, &self.query.settings, self.units.whole())
            .map_err(|failure| {
                let failure =
                    failure.reworded(|it| format!("in the value merged from all parts: {it}"));
                if conflicts.is_empty() {
                    failure
                } else {
                    failure.with_quote(conflicts.join("; "))
                }
            })
    }
}

fn about_part<T>(whole: &Query<T>, output: SharedOutput<()>, input: Input) -> Query<()> {
    let mut query = whole.about(output, input);
    let settings = Arc::make_mut(&mut query.settings);
    settings.cap_advice = Some("raise `max_output_tokens`");
    settings.cache_prompt.get_or_insert(true);
    query
}

impl<T: LlmOutput> Plan<T> for ValuePlan<T> {
    fn start(&mut self, steps: &mut Steps) {
        if self.walk.take_all() {
            let query = self.query.about(self.query.output.clone(), self.query.input.clone());
            self.whole.insert(Question::new(query)).start(steps);
        }
        self.advance(steps);
    }

    fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps) {
        match (&mut self.whole, self.conflicts.as_mut().and_then(VecDeque::front_mut)) {
            (Some(whole), _) => whole.receive(ticket, answer, steps),
            (_, Some((_, conflict))) => conflict.receive(ticket, answer, steps),
            _ => self.walk.receive(ticket, answer, steps),
        }
        self.advance(steps);
    }

    fn unchecked(&self) -> Option<&T> {
        self.whole.as_ref().map_or_else(|| self.ending.unchecked(), Question::unchecked)
    }

    fn take_objections(&mut self, objections: Vec<Objection>, steps: &mut Steps) {
        let Some(whole) = &mut self.whole else { return self.ending.take_objections(objections) };
        whole.take_objections(objections, steps);
        self.advance(steps);
    }

    fn finish(self: Box<Self>) -> Result<Extracted<T>, Failure> {
        self.ending.finish()
    }
}
