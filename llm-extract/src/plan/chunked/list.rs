//! The plan for a list: it asks for the items of each chunk, and for the rest of a chunk in which
//! the model stopped early.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::gathered::Gathered;
use super::places::Placed;
use super::walk::Walk;
use super::{Chunking, Ending, Gap, Keys, coverage, input};
use crate::chunk::{Chunk, Units};
use crate::exchange::Task;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::LlmOutput;
use crate::plan::{
    Answer, Assembled, Objection, Plan, Progress, Query, Question, Step, Steps, Ticket,
};
use crate::sync::lock;

/// `T` is the list, and not its item.
pub(crate) struct ListPlan<'a, T> {
    walk: Walk<T>,
    items: Items<'a, T>,
    /// By the unit at which the model stopped: how many characters it had read until then, and how
    /// many items it had given.
    stops: HashMap<usize, (usize, usize)>,
    /// The number of items after which the model is known to stop.
    stops_after: Option<usize>,
    ending: Ending<T>,
}

/// All that goes into the question for a chunk.
struct Items<'a, T> {
    query: Query<T>,
    units: Arc<Units>,
    chunking: Chunking,
    keys: Keys<'a, T>,
    max_units: usize,
    gathered: Gathered,
    /// Where the chunks start that the model passed over for their context.
    passed_over: HashSet<usize>,
}

impl<'a, T: LlmOutput> ListPlan<'a, T> {
    pub fn new(query: Query<T>, chunking: Chunking, keys: Keys<'a, T>) -> Self {
        let units = chunking.units(&query.input);
        // As many units as fit under the cap, if each has its own share of it.
        let cap = query.settings.cap(&query.models[0].info);
        let max_units = chunking.tokens_per_unit.and_then(|tokens| cap.checked_div(tokens));
        let max_units = max_units.map_or(usize::MAX, |units| units.max(1) as usize);
        let walk = Walk::new(units.clone(), chunking.clone(), max_units, &query.input);
        let (gathered, passed_over) = Default::default();
        let items = Items { query, units, chunking, keys, max_units, gathered, passed_over };
        Self { walk, items, stops: HashMap::new(), stops_after: None, ending: Ending::Reading }
    }

    fn advance(&mut self, steps: &mut Steps) {
        while let Some((chunk, list)) = self.walk.next(steps, |chunk| self.items.question(chunk)) {
            self.take(chunk, list, steps);
        }
        if self.walk.is_over() {
            self.ending = Ending::of(self.join(steps));
        }
    }

    fn take(&mut self, chunk: Chunk, list: Extracted<T>, steps: &mut Steps) {
        let Items { units, chunking, keys, gathered, passed_over, .. } = &mut self.items;
        let mut placed = Placed::new(units, chunk, &list.tree.children());
        if coverage::is_of_context(units, &placed) && passed_over.insert(placed.chunk.start) {
            return self.walk.put_back(placed.chunk);
        }
        let count = placed.items.len();
        steps.push(Step::Show(Progress::Accepted(count)));
        placed.is_suspect = self.stops_after == Some(count);
        if let Some((chars, given)) = self.stops.remove(&placed.chunk.start) {
            placed.is_suspect = true;
            // Only items in the rest prove that the model stops, and so where to cut for it.
            if count > 0 {
                lock(&chunking.size).stopped_after(chars);
                self.stops_after = Some(given);
            }
        }
        if let Some(rest) = coverage::unread_rest(units, &placed) {
            placed.chunk.end = rest.start;
            self.stops.insert(rest.start, (units.text(&placed.chunk).chars().count(), count));
            self.walk.put_back(rest);
        }
        gathered.insert(placed, list, keys);
    }

    fn join(&mut self, steps: &mut Steps) -> Result<Assembled<T>, Failure> {
        let Items { query, units, chunking, gathered, .. } = &mut self.items;
        let is_grounded = query.output.expected().described().has_grounded;
        let joined = std::mem::take(gathered).join(units, is_grounded, steps);
        let list = Assembled::read(joined, &*query.output, &query.settings, units.whole())?;

        let gap = |chunk: &Chunk, cause| Gap {
            range: if units.is_given { chunk.clone() } else { units.bytes(chunk) },
            cause,
        };
        let failed = self.walk.failed.iter().map(|(chunk, it)| gap(chunk, Some(it.kind())));
        let mut gaps: Vec<_> = failed.collect();
        gaps.extend(self.walk.unfinished().iter().map(|chunk| gap(chunk, None)));
        gaps.sort_by_key(|gap| gap.range.start);
        let cap = chunking.tokens_per_unit.map_or("max_output_tokens", |_| "tokens_per_unit");
        match self.walk.failure(cap) {
            Some(failure) => Err(failure.with_incomplete(list.extracted, gaps)),
            None => Ok(list),
        }
    }
}

impl<T: LlmOutput> Items<'_, T> {
    fn question(&self, chunk: &Chunk) -> Question<T> {
        let mut already_used = String::new();
        if self.chunking.concurrency == 1 {
            // A caller who gives a key wants no repeats, not even true ones.
            let keeps_repeats = self.keys.already_used.is_none() && self.keys.unique.is_none();
            let text = keeps_repeats.then(|| self.units.text(chunk));
            already_used = self.gathered.newest(self.chunking.already_used, text);
        }
        let runs_on = self.passed_over.contains(&chunk.start);
        let input = if runs_on { input::running_on } else { input::of_chunk };
        let input = input(&self.query.input, &self.units, chunk, Task::Items { already_used });
        let mut query = self.query.about(self.query.output.clone(), input);

        let settings = Arc::make_mut(&mut query.settings);
        settings.cap_advice = Some("raise `max_output_tokens`");
        if let Some(tokens) = self.chunking.tokens_per_unit {
            let units = u32::try_from(chunk.len().min(self.max_units)).unwrap_or(u32::MAX);
            settings.max_output_tokens = Some(tokens.saturating_mul(units));
            settings.cap_advice = Some("raise `tokens_per_unit`");
        }
        Question::for_part(query, true)
    }
}

impl<T: LlmOutput> Plan<T> for ListPlan<'_, T> {
    fn start(&mut self, steps: &mut Steps) {
        self.advance(steps);
    }

    fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps) {
        self.walk.receive(ticket, answer, steps);
        self.advance(steps);
    }

    fn unchecked(&self) -> Option<&T> {
        self.ending.unchecked()
    }

    fn take_objections(&mut self, objections: Vec<Objection>, _: &mut Steps) {
        self.ending.take_objections(objections);
    }

    fn finish(self: Box<Self>) -> Result<Extracted<T>, Failure> {
        self.ending.finish()
    }
}
