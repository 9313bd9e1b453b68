//! The plan's state machine. It reads the chunks, merges their values, makes follow-up calls for
//! what the merge leaves open, and has the merged value checked.

use std::collections::HashSet;
use std::sync::Arc;

use super::calls::{Calls, Purpose, TreeKeys};
use super::merge::{Merged, merge};
use super::node::{Node, Value};
use super::part::{Part, Prompt};
use super::walk::{Stretch, does_not_fit};
use super::{Chunking, Gap, Keys, KeysOf, blame, conflict};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::json::Tree;
use crate::output::{LlmOutput, SharedOutput, TreeOf};
use crate::plan::{
    Answer, Assembled, Objection, Plan, Progress, Query, Question, Step, Steps, Ticket, unfinished,
};
use crate::protocol::Finish;
use crate::report::{DoubtKind, FailureKind, Path};

/// The least text that a call to settle conflicts may show, however small the chunks are.
const CONFLICT_BYTES: usize = 12_000;

pub(crate) struct ChunkedPlan<'a, T> {
    output: SharedOutput<T>,
    calls: Calls<'a>,
    unique_keys: Option<TreeKeys<'a>>,
    stage: Stage<T>,
    /// Whether the user's checks were postponed, because the text was read in one call and a list
    /// in the reply seems to be faulty.
    has_put_off_checks: bool,
    /// For a stream: how many chunks have been reported to it, and the items that it shows.
    shown: (usize, Vec<Tree>),
}

enum Stage<T> {
    /// The text fits one call, so it is read without chunks.
    Whole(Box<Question<T>>, Ticket),
    InParts,
    /// The merged value waits for the user's checks.
    Unchecked(Box<Assembled<T>>, Node),
    Done(Result<Extracted<T>, Failure>),
}

impl<'a, T: LlmOutput> ChunkedPlan<'a, T> {
    pub fn new(query: Query<T>, chunking: Chunking, keys: Keys<'a, T>) -> Self {
        let tree_keys = |keys_of: KeysOf<'a, T>| -> TreeKeys<'a> {
            let (parser, output) = (query.settings.stored_parser(), query.output.clone());
            Box::new(move |tree| {
                let list = parser.reading(&*output, &tree.to_string(), Finish::Stop);
                list.map(|list| keys_of(&list.value)).unwrap_or_default()
            })
        };
        let text = chunking.text(&query.input, &query.output.expected().described().graph);
        let trees = query.about(Arc::new(TreeOf(query.output.clone())), query.input.clone());
        let mut calls = Calls::new(trees, text, chunking);
        calls.is_keyed = keys.already_used.is_some() || keys.unique.is_some();
        calls.already_used_keys = keys.already_used.map(tree_keys);
        let (unique_keys, output) = (keys.unique.map(tree_keys), query.output.clone());
        Self {
            output,
            calls,
            unique_keys,
            stage: Stage::InParts,
            has_put_off_checks: false,
            shown: Default::default(),
        }
    }

    fn advance(&mut self, steps: &mut Steps) {
        self.advance_whole(steps);
        while matches!(self.stage, Stage::InParts) {
            let is_over = self.calls.advance(steps);
            self.show_progress(steps);
            if !is_over {
                return;
            }
            self.review(steps);
        }
    }

    /// Switches to chunks if the whole text did not fit after all, or if the model ended a list
    /// early.
    fn advance_whole(&mut self, steps: &mut Steps) {
        let Stage::Whole(question, ticket) = &mut self.stage else { return };
        let (calls, ticket) = (&mut self.calls, *ticket);
        let (all, root) = (0..calls.text.len(), Path::default());
        let part = |calls: &Calls, found: Extracted<()>| {
            let prompt = Prompt::of_chunk(&calls.text, all.clone(), calls.task(), &[]);
            calls.part(0, ticket, prompt, String::new(), found)
        };
        // If a list in the reply seems to be faulty, the user's checks and rules are postponed. They
        // run on the merged value, once its faults have been mended or doubted.
        if let Some(tree) = question.unchecked_tree().filter(|tree| tree.has_items()) {
            let part = part(calls, Extracted::new((), tree.clone()));
            if calls.has_faults(&part) {
                self.has_put_off_checks = true;
                question.accept_unchecked(steps);
            }
        }
        let Some(result) = question.take_result() else { return };
        let Stage::Whole(question, _) = std::mem::replace(&mut self.stage, Stage::InParts) else {
            return;
        };
        match result {
            Err(failure) if does_not_fit(&failure) && all.len() > 1 => {
                calls.walk.fail(Stretch { units: all, path: root }, ticket, failure, steps);
            }
            Ok(extracted) if self.has_put_off_checks => {
                let found = extracted.replace_value(()).0;
                let (reply, opinions) = question.into_replies();
                let part = Part { reply, ..part(calls, found) };
                calls.take_chunk(part, opinions, root, steps);
            }
            result => self.stage = Stage::Done(result),
        }
    }

    fn merge(&self) -> Merged {
        let calls = &self.calls;
        merge(&calls.replies, &calls.text, &calls.described().graph, &calls.task(), calls.is_keyed)
    }

    /// Merges the replies so far. It then queues any follow-up calls, or moves on to the user's checks.
    fn review(&mut self, steps: &mut Steps) {
        let Merged { value, unfinished, conflicts } = self.merge();
        let calls = &mut self.calls;
        let failure = calls.walk.failure().or(calls.failure.take().map(|it| (it, Vec::new())));
        if let Some((failure, gaps)) = failure {
            return self.stage = Stage::Done(Err(self.with_findings(failure, gaps, value, steps)));
        }
        let max_bytes = calls
            .walk
            .max_chars
            .max(CONFLICT_BYTES.min(calls.query.models[0].info.max_input_chars));
        let completions =
            unfinished.into_iter().map(|(key, it)| (Purpose::Complete(key), it, None));
        let decisions = conflict::calls(&calls.text, &conflicts, max_bytes).into_iter();
        calls.queue.extend(
            completions.chain(decisions.map(|(keys, it)| (Purpose::Settle(keys), it, None))),
        );
        if calls.queue.is_empty() {
            let value = self.finish_value(value, steps);
            self.stage = match self.assemble(&value) {
                Ok(assembled) => Stage::Unchecked(Box::new(assembled), value),
                Err(failure) => Stage::Done(Err(self.blame(failure, &value, steps))),
            };
        }
    }

    /// Adds to a failure what the other chunks gave.
    fn with_findings(
        &mut self,
        failure: Failure,
        gaps: Vec<Gap>,
        value: Node,
        steps: &mut Steps,
    ) -> Failure {
        let value = self.finish_value(value, steps);
        let failure = match value.leaves().is_empty() {
            true => failure,
            false => failure.with_draft(Some(value.tree())),
        };
        match self.calls.chunking.is_list.then(|| self.assemble(&value)) {
            Some(Ok(list)) => failure.with_incomplete(list.extracted, gaps),
            _ => failure,
        }
    }

    /// Keeps the first item with each of the user's keys, and shows a stream the result.
    fn finish_value(&mut self, mut value: Node, steps: &mut Steps) -> Node {
        if self.calls.chunking.is_streamed {
            self.show_merged(&value, steps);
        }
        if let Some(keys_of) = &self.unique_keys {
            let keys = keys_of(&value.tree());
            keep_first_of_each_key(&mut value, &keys);
        }
        value
    }

    /// Reads the merged value as a `T`. It is not grounded again, since each reply already was.
    fn assemble(&self, value: &Node) -> Result<Assembled<T>, Failure> {
        let Calls { text, replies, query, .. } = &self.calls;
        let mut found =
            value.found(self.calls.described().has_grounded, |span| text.in_input(span));
        let mut parts: Vec<_> = replies.parts.iter().collect();
        parts.sort_by_key(|part| part.prompt.chunk.start);
        found.repairs = parts.into_iter().flat_map(|part| part.repairs.clone()).collect();
        found.doubts.extend(text.not_read());
        let reasons = found
            .doubts
            .iter()
            .filter(|it| matches!(it.kind(), DoubtKind::Conflict | DoubtKind::NotRead));
        let reasons: Vec<_> = reasons.take(10).map(ToString::to_string).collect();
        Assembled::read(found, &*self.output, &query.settings, text.input()).map_err(|failure| {
            let failure =
                failure.reworded(|it| format!("in the value merged from all parts: {it}"));
            if reasons.is_empty() { failure } else { failure.with_quote(reasons.join("; ")) }
        })
    }

    /// Reports which replies caused a `failure` of the merged value, so that a batch's next run
    /// repeats only those calls.
    fn blame(&self, failure: Failure, value: &Node, steps: &mut Steps) -> Failure {
        let Calls { replies, text, .. } = &self.calls;
        for part in blame::trace(failure.issues(), value, replies, text).into_keys() {
            steps.push(Step::Blamed(replies.parts[part].ticket));
        }
        failure
    }

    /// Asks for corrections of the parts whose values a check refused. Returns false if the
    /// allowance is spent.
    fn ask_for_corrections(&mut self, failure: &Failure, value: &Node) -> bool {
        let Calls { replies, text, query, queue, .. } = &mut self.calls;
        let traced = blame::trace(failure.issues(), value, replies, text);
        if traced.is_empty() || !Arc::make_mut(&mut query.settings).allowance.spend(failure.kind())
        {
            return false;
        }
        for (index, issues) in traced {
            let Part { prompt, value, .. } = &replies.parts[index];
            let fault =
                failure.without_details().with_issues(issues, 0).with_draft(Some(value.tree()));
            queue.push_back((Purpose::Correct(index), prompt.clone(), Some(fault)));
        }
        true
    }

    /// Updates a stream as chunks finish. Merging after every chunk would take quadratic time, so a
    /// value is merged again only when the number of chunks has grown by a sixteenth.
    fn show_progress(&mut self, steps: &mut Steps) {
        let (Calls { replies, chunking, .. }, (told, items)) = (&self.calls, &mut self.shown);
        if chunking.is_streamed && chunking.is_list {
            let new =
                replies.chunks[*told..].iter().flat_map(|it| replies.parts[*it].value.items());
            items.extend(new.map(Node::tree));
            *told = replies.chunks.len();
        } else if chunking.is_streamed && replies.chunks.len() > *told + *told / 16 {
            *told = replies.chunks.len();
            let value = self.merge().value;
            self.show_merged(&value, steps);
        }
    }

    fn show_merged(&mut self, value: &Node, steps: &mut Steps) {
        if !self.calls.chunking.is_list {
            return steps.push(Step::Show(Progress::Merged(value.tree().to_string())));
        }
        let items: Vec<_> = value.items().iter().map(Node::tree).collect();
        if items != self.shown.1 {
            // With `unique_by` the stream has left some items out, so an index here is not an index
            // there, and the whole list is sent again.
            let same = items.iter().zip(&self.shown.1).take_while(|(a, b)| a == b).count();
            let keep = if self.unique_keys.is_some() { 0 } else { same };
            let then = Tree::List(items[keep..].to_vec()).to_string();
            steps.push(Step::Show(Progress::Revised { keep, then }));
            self.shown.1 = items;
        }
    }
}

impl<T: LlmOutput> Plan<T> for ChunkedPlan<'_, T> {
    fn start(&mut self, steps: &mut Steps) {
        let Calls { chunking, text, walk, query, .. } = &mut self.calls;
        if !chunking.is_list && text.is_all() && walk.take_all() {
            let mut question = Question::new(query.about(self.output.clone(), query.input.clone()));
            let ticket = question.begin(None, steps);
            self.stage = Stage::Whole(Box::new(question), ticket);
        }
        self.advance(steps);
    }

    fn receive(&mut self, ticket: Ticket, answer: Answer, steps: &mut Steps) {
        match &mut self.stage {
            Stage::Whole(question, _) => question.receive(ticket, answer, steps),
            _ => self.calls.receive(ticket, answer, steps),
        }
        self.advance(steps);
    }

    fn unchecked(&self) -> Option<&T> {
        match &self.stage {
            Stage::Whole(question, _) => question.unchecked(),
            Stage::Unchecked(assembled, _) => Some(&assembled.extracted.value),
            _ => None,
        }
    }

    fn take_objections(&mut self, objections: Vec<Objection>, steps: &mut Steps) {
        self.stage = match std::mem::replace(&mut self.stage, Stage::InParts) {
            Stage::Whole(mut question, ticket) => {
                question.take_objections(objections, steps);
                Stage::Whole(question, ticket)
            }
            Stage::Unchecked(assembled, value) => match assembled.conclude(objections) {
                Err(failure) if failure.kind() == FailureKind::Mismatch => {
                    match self.ask_for_corrections(&failure, &value) {
                        true => Stage::InParts,
                        false => Stage::Done(Err(self.blame(failure, &value, steps))),
                    }
                }
                result => Stage::Done(result),
            },
            other => other,
        };
        self.advance(steps);
    }

    fn finish(self: Box<Self>) -> Result<Extracted<T>, Failure> {
        if let Stage::Done(result) = self.stage { result } else { Err(unfinished()) }
    }
}

/// The list with only the first item of each key. `keys` has one for each item.
pub(crate) fn first_of_each_key(list: Extracted<()>, keys: &[String]) -> Extracted<()> {
    let is_grounded = list.grounding.is_checked();
    let mut items = Node::of_reply(list.tree, list.grounding, list.doubts, 0);
    keep_first_of_each_key(&mut items, keys);
    Extracted { repairs: list.repairs, ..items.found(is_grounded, Clone::clone) }
}

fn keep_first_of_each_key(list: &mut Node, keys: &[String]) {
    let (mut keys, mut seen) = (keys.iter(), HashSet::new());
    if let Value::List(items) = &mut list.value {
        items.retain(|_| keys.next().is_none_or(|key| seen.insert(key)));
    }
}
