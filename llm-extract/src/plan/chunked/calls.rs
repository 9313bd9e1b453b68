//! Runs the calls for the parts of a text, as many at once as the user allows, and keeps their
//! replies. The chunks are read first. Any follow-up calls that their merge needs come after.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::conflict::ConflictKey;
use super::earlier::Earlier;
use super::merge::{Replies, lists};
use super::node::{Node, Value};
use super::part::{Part, Prompt};
use super::seam::ItemKey;
use super::text::Text;
use super::walk::{Stretch, Walk, is_hopeless};
use super::{Chunking, checks, coverage, places, state};
use crate::chunk::Chunk;
use crate::exchange::Task;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::json::Tree;
use crate::output::PartOf;
use crate::plan::opinion::Opinion;
use crate::plan::{Answer, Plan, Progress, Query, Question, Step, Steps, Ticket};
use crate::report::{DoubtKind, Path, Segment};
use crate::schema::Described;
use crate::text::is_blank;

/// Gives the user's key for each item of a list.
pub(super) type TreeKeys<'a> = Box<dyn Fn(&Tree) -> Vec<String> + Send + 'a>;

/// Why a call is made.
pub(super) enum Purpose {
    /// To read a chunk, for the value at this path.
    Read(Path),
    /// To read again, in full, an item that was split between two chunks or was skipped.
    Complete(ItemKey),
    /// To choose between the values that different chunks gave for these fields.
    Settle(Vec<ConflictKey>),
    /// To have the part with this index corrected.
    Correct(usize),
}

struct Call {
    purpose: Purpose,
    prompt: Prompt,
    question: Question<()>,
}

pub(super) struct Calls<'a> {
    /// The query for the whole text and the whole type, from which each call's query is made.
    pub query: Query<()>,
    pub text: Arc<Text>,
    pub chunking: Chunking,
    pub walk: Walk,
    pub replies: Replies,
    /// The failure of a follow-up call, if one has ended the extraction.
    pub failure: Option<Failure>,
    /// The follow-up calls that have yet to start. A correction comes with the failure to correct.
    pub queue: VecDeque<(Purpose, Prompt, Option<Failure>)>,
    /// The user's key for what later chunks are told of an item.
    pub already_used_keys: Option<TreeKeys<'a>>,
    /// Whether the caller has set `already_used_key` or `unique_by`. If so, no repeats are wanted,
    /// even of items that really occur twice.
    pub is_keyed: bool,
    running: HashMap<Ticket, Call>,
    earlier: Earlier,
    /// Whether the chunk before the next one has failed.
    follows_gap: bool,
    /// The starts of the chunks for which the model read the following context instead of the
    /// chunk.
    passed_over: HashSet<usize>,
    /// Where the model ended a list early. The key is the list and the unit at which it stopped.
    /// The value is the text that it had read, and the number of items that it gave.
    stops: HashMap<(Path, usize), (Chunk, usize)>,
    /// The number of items after which the model is known to stop.
    stops_after: Option<usize>,
}

impl Calls<'_> {
    pub fn new(query: Query<()>, text: Text, chunking: Chunking) -> Self {
        let text = Arc::new(text);
        // If each unit has its own share of the output cap, a chunk has only as many units as fit
        // under the cap.
        let cap = query.settings.cap(&query.models[0].info);
        let max_units = chunking.tokens_per_unit.and_then(|tokens| cap.checked_div(tokens));
        let max_units = max_units.map_or(usize::MAX, |units| units.max(1) as usize);
        let max_chars = chunking.max_chars(&query.models);
        Self {
            walk: Walk::new(text.clone(), chunking.clone(), max_chars, max_units),
            query,
            text,
            chunking,
            replies: Replies::default(),
            failure: None,
            queue: VecDeque::new(),
            already_used_keys: None,
            is_keyed: false,
            running: HashMap::new(),
            earlier: Earlier::default(),
            follows_gap: false,
            passed_over: HashSet::new(),
            stops: HashMap::new(),
            stops_after: None,
        }
    }

    pub fn described(&self) -> &Described {
        self.query.output.expected().described()
    }

    /// What a chunk is asked, apart from the items that it must not repeat.
    pub fn task(&self) -> Task {
        match self.chunking.is_list {
            true => Task::Items { already_used: String::new() },
            false => Task::Fields,
        }
    }

    /// Starts calls while there is room. Returns whether all calls are over.
    pub fn advance(&mut self, steps: &mut Steps) -> bool {
        while self.running.len() < self.chunking.concurrency && !self.walk.is_stopped {
            let next = self.next_chunk().map(|(path, prompt)| (Purpose::Read(path), prompt, None));
            let Some((purpose, prompt, fault)) = next.or_else(|| self.queue.pop_front()) else {
                break;
            };
            let is_shown = self.chunking.is_list && matches!(purpose, Purpose::Read(_));
            let mut question = Question::for_part(self.query_for(&prompt), is_shown);
            let refused = match purpose {
                Purpose::Correct(part) => fault.map(|it| (&*self.replies.parts[part].reply, it)),
                _ => None,
            };
            let ticket = question.begin(refused, steps);
            self.keep(ticket, Call { purpose, prompt, question }, steps);
        }
        self.running.is_empty()
    }

    pub fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps) {
        if let Some(mut call) = self.running.remove(&ticket) {
            call.question.receive(ticket, answer, steps);
            self.keep(ticket, call, steps);
        }
    }

    fn next_chunk(&mut self) -> Option<(Path, Prompt)> {
        // Blank chunks cost no call. But an attachment or a conversation has no text at all, and its
        // one blank chunk must still be sent.
        let skips_blanks = self.query.input.has_text() || self.query.input.is_empty();
        let mut chunks = std::iter::from_fn(|| self.walk.take());
        let Stretch { units: chunk, path } =
            chunks.find(|it| !(skips_blanks && is_blank(self.text.text(&it.units))))?;

        let is_told = !self.chunking.reads_chunks_apart() && !self.follows_gap;
        let last = if is_told { self.earlier.whereabouts(&self.text) } else { Vec::new() };
        let is_all_passages = !self.text.is_all() && chunk.len() == self.text.len();
        let task = if is_all_passages { Task::Passages } else { self.task() };
        let mut prompt = Prompt::of_chunk(&self.text, chunk.clone(), task, &last);
        prompt.is_blind = !is_told && chunk.start > 0;
        prompt.only.extend(Some(path.clone()).filter(|path| !path.0.is_empty()));
        if self.passed_over.contains(&chunk.start) {
            prompt.run_on();
        }
        let used = self.earlier.already_used((!self.is_keyed).then(|| self.text.text(&chunk)));
        if is_told {
            prompt.last_items = self.earlier.last_items(&used);
        }
        if let Task::Items { already_used } = &mut prompt.task {
            *already_used = used;
        }
        Some((path, prompt))
    }

    fn query_for(&self, prompt: &Prompt) -> Query<()> {
        let whole = self.query.output.clone();
        let is_whole = prompt.only.is_empty() && prompt.chunk.len() == self.text.len();
        let output = match self.chunking.is_list || is_whole {
            true => whole,
            false => Arc::new(PartOf::new(whole, &prompt.only)),
        };
        let mut query = self.query.about(output, prompt.input(&self.text, &self.query.input));
        let settings = Arc::make_mut(&mut query.settings);
        settings.cap_advice = Some("raise `max_output_tokens`");
        settings.cache_prompt.get_or_insert(!is_whole);
        if !prompt.only.is_empty() {
            // The examples show the whole type.
            settings.examples.clear();
        }
        if let Some(tokens) = self.chunking.tokens_per_unit {
            let units = u32::try_from(prompt.chunk.len().min(self.walk.max_units));
            settings.max_output_tokens = Some(tokens.saturating_mul(units.unwrap_or(u32::MAX)));
            settings.cap_advice = Some("raise `tokens_per_unit`");
        }
        query
    }

    /// Puts a call back if it is still running, and otherwise handles its result.
    fn keep(&mut self, ticket: Ticket, mut call: Call, steps: &mut Steps) {
        let Some(result) = call.question.take_result() else {
            self.running.insert(ticket, call);
            return;
        };
        let Call { purpose, prompt, question } = call;
        let (reply, opinions) = question.into_replies();
        let (chunk, parts) = (prompt.chunk.clone(), &self.replies.parts);
        let index = if let Purpose::Correct(index) = purpose { index } else { parts.len() };
        let part = result.map(|found| self.part(index, ticket, prompt, reply, found));
        match (purpose, part) {
            (Purpose::Read(path), Ok(part)) => self.take_chunk(part, opinions, path, steps),
            (Purpose::Read(path), Err(failure)) => {
                self.follows_gap |=
                    self.walk.fail(Stretch { units: chunk, path }, ticket, failure, steps);
            }
            (Purpose::Correct(index), Ok(mut part)) => {
                part.unread = std::mem::take(&mut self.replies.parts[index].unread);
                self.leave_out_unread(&mut part, opinions);
                self.replies.parts[index] = part;
            }
            (Purpose::Correct(_), Err(failure)) => self.stop(failure),
            (_, Err(failure)) if is_hopeless(&failure) => self.stop(failure),
            (Purpose::Complete(key), part) => {
                self.replies.completions.insert(key, part.is_ok().then_some(index));
                self.replies.parts.extend(part);
            }
            (Purpose::Settle(keys), part) => {
                let decision = part.is_ok().then_some(index);
                self.replies.decisions.extend(keys.into_iter().map(|key| (key, decision)));
                self.replies.parts.extend(part);
            }
        }
    }

    fn stop(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        self.walk.is_stopped = true;
    }

    /// Makes the part with this `index` from a reply, and looks for its values in the text.
    pub fn part(
        &self,
        index: usize,
        ticket: Ticket,
        prompt: Prompt,
        reply: String,
        found: Extracted<()>,
    ) -> Part {
        let Extracted { tree, grounding, doubts, repairs, .. } = found;
        let mut value = Node::of_reply(tree, grounding, doubts, index);
        keep_only(&mut value, &prompt.only.iter().map(|path| &path.0[..]).collect::<Vec<_>>());
        if !prompt.chunk.is_empty() {
            places::mark(&mut value, &self.text, &prompt, self.described());
        }
        Part { prompt, ticket, reply, value, repairs, is_suspect: false, unread: Vec::new() }
    }

    /// Limits `part` and the second `opinions` on it to the text that no later call reads. That call
    /// gets second opinions of its own.
    fn leave_out_unread(&self, part: &mut Part, opinions: Vec<Opinion>) {
        let unread = part.unread.clone();
        if unread.is_empty() {
            return;
        }
        part.drop_items_in(&self.text, &unread);
        part.value.visit_mut(&mut |it| it.doubts.retain(|it| it.kind() != DoubtKind::Disagreement));
        for Opinion { model, value } in opinions {
            let value = value.map(|tree| {
                let (prompt, found) = (part.prompt.clone(), Extracted::new((), tree));
                let mut theirs = self.part(0, part.ticket, prompt, String::new(), found);
                theirs.drop_items_in(&self.text, &unread);
                theirs.value.tree()
            });
            let doubts =
                Opinion { model, value }.doubts(&self.described().graph, &part.value.tree());
            part.value.add_doubts(doubts);
        }
    }

    /// The lists of `part` that the model ended early, each with the rest of the chunk.
    fn unread(&self, part: &Part) -> Vec<Stretch> {
        let rest = |path: Path| {
            let units = coverage::unread_rest(&self.text, part, &path)?;
            Some(Stretch { units, path })
        };
        self.lists(part).into_iter().filter_map(rest).collect()
    }

    /// Whether a list of `part` seems to lack items, or to misread the rows below a heading.
    pub fn has_faults(&self, part: &Part) -> bool {
        let has_faults = |list| checks::has_faults(&self.text, part, list);
        !self.unread(part).is_empty() || self.lists(part).iter().any(has_faults)
    }

    fn lists(&self, part: &Part) -> Vec<Path> {
        lists(self.described().graph.top(), &Path::default(), &part.value)
    }

    /// Accepts the reply to a chunk that was read for the value at `path`, and queues whatever the
    /// model left unread.
    pub fn take_chunk(
        &mut self,
        mut part: Part,
        opinions: Vec<Opinion>,
        path: Path,
        steps: &mut Steps,
    ) {
        let (chunk, lists, tree) =
            (part.prompt.chunk.clone(), self.lists(&part), part.value.tree());
        self.walk.fitted(&chunk, tree.to_string().len());
        let is_misread = |list| coverage::is_of_context(&self.text, &chunk, part.items(list));
        if lists.iter().any(is_misread) && self.passed_over.insert(chunk.start) {
            return self.walk.put_back(Stretch { units: chunk, path });
        }
        let mut is_suspect = false;
        for list in &lists {
            let count = part.items(list).len();
            is_suspect |= self.stops_after == Some(count);
            if let Some((read, given)) = self.stops.remove(&(list.clone(), chunk.start)) {
                is_suspect = true;
                // The chunk was too large only if its rest turns out to have items. If that reply is
                // the longer of the two, the model stopped for another reason, such as a heading.
                if (1..=given).contains(&count) {
                    self.walk.stops_after(&read);
                    self.stops_after = Some(given);
                }
            }
        }
        part.is_suspect = is_suspect;
        part.unread = self.unread(&part);
        self.leave_out_unread(&mut part, opinions);
        for rest in part.unread.clone() {
            let stop = (chunk.start..rest.units.start, part.items(&rest.path).len());
            self.stops.insert((rest.path.clone(), rest.units.start), stop);
            self.walk.put_back(rest);
        }
        if !self.chunking.reads_chunks_apart() {
            self.note_items(&part, &lists, &tree);
        }
        if self.chunking.is_list {
            steps.push(Step::Show(Progress::Accepted(part.value.items().len())));
        }
        self.replies.chunks.push(self.replies.parts.len());
        self.replies.parts.push(part);
    }

    fn note_items(&mut self, part: &Part, lists: &[Path], tree: &Tree) {
        let own = self.text.bytes(&part.prompt.chunk);
        for list in lists.iter().filter(|list| !part.items(list).is_empty()) {
            self.earlier.note_last(list, part.items(list), &own);
            self.follows_gap = false;
        }
        self.earlier.state.follow(&self.text, &state::items(&part.value, lists), own.end);
        if self.chunking.is_list {
            let keys = self.already_used_keys.as_ref().map(|keys| keys(tree)).unwrap_or_default();
            self.earlier.note_used(part.value.items(), &keys, self.chunking.already_used);
        }
    }
}

/// Drops the fields that were not asked for, if only those at `paths` were.
fn keep_only(node: &mut Node, paths: &[&[Segment]]) {
    let Value::Object(entries) = &mut node.value else { return };
    if !paths.is_empty() && !paths.iter().any(|path| path.is_empty()) {
        entries.retain_mut(|(key, entry)| {
            let leads_here = |path: &&&[Segment]| matches!(&path[0], Segment::Key(it) if it == key);
            let inner: Vec<_> = paths.iter().filter(leads_here).map(|path| &path[1..]).collect();
            keep_only(entry, &inner);
            !inner.is_empty()
        });
    }
}
