//! One call about a part of a long text: what the model is shown, and what it gave.

use std::ops::Range;
use std::sync::Arc;

use super::node::{Node, Value};
use super::places::unshared;
use super::text::Text;
use super::walk::Stretch;
use crate::chunk::{Chunk, LastItem};
use crate::exchange::{Context, Input, Task};
use crate::plan::Ticket;
use crate::report::{Path, Repair};

/// What the model is shown in one call. The ranges are bytes.
#[derive(Clone)]
pub(super) struct Prompt {
    pub task: Task,
    /// The units that the call extracts from. It is empty if the call settles conflicts.
    pub chunk: Chunk,
    /// The text for `<document>`, `<context-before>` and `<context-after>`.
    pub document: Vec<Range<usize>>,
    pub before: Vec<Range<usize>>,
    pub after: Range<usize>,
    /// The fields that are asked for, or none for all.
    pub only: Vec<Path>,
    /// The last item of each list, one to a line.
    pub last_items: String,
    /// Whether the chunk follows others, and is not told which items they gave.
    pub is_blind: bool,
}

impl Prompt {
    /// A chunk with its context.
    pub fn of_chunk(text: &Text, chunk: Chunk, task: Task, last: &[LastItem]) -> Self {
        let (before, after) = (text.before(&chunk, last), text.after(&chunk));
        let document = Vec::from_iter(Some(text.bytes(&chunk)));
        Self { chunk, before, after, ..Self::of_passages(document, task) }
    }

    /// Some passages as one document.
    pub fn of_passages(document: Vec<Range<usize>>, task: Task) -> Self {
        let (before, only, last_items) = Default::default();
        Self { task, chunk: 0..0, document, before, after: 0..0, only, last_items, is_blind: false }
    }

    /// Moves the context after the chunk into the document, for a model that read only that
    /// context.
    pub fn run_on(&mut self) {
        if let Some(last) = self.document.last_mut() {
            last.end = last.end.max(self.after.end);
            self.after = last.end..last.end;
        }
    }

    /// Whether it asks for the value at `path`.
    pub fn asks_for(&self, path: &Path) -> bool {
        self.only.is_empty() || self.only.iter().any(|it| path.0.starts_with(&it.0))
    }

    /// The input of this call. It takes all but its text, such as earlier turns, from the `whole` input.
    pub fn input(&self, text: &Text, whole: &Input) -> Input {
        // A value may lie across the cut, so what follows is searched as the end of the chunk.
        let mut own = self.document.clone();
        own.last_mut().into_iter().for_each(|last| last.end = last.end.max(self.after.end));
        let searched = own.iter().chain(&self.before);
        let context = Context {
            task: self.task.clone(),
            last_items: self.last_items.clone(),
            before: text.joined(&self.before),
            after: text.passage(&self.after).to_owned(),
            passages: searched.map(|it| (Arc::from(text.passage(it)), it.start)).collect(),
        };
        let document = match &self.document[..] {
            [own] => text.passage(own).trim_end_matches(['\r', '\n']).into(),
            passages => text.joined(passages).into(),
        };
        Input { text: document, context: Some(context), ..whole.clone() }
    }
}

/// An accepted reply.
pub(super) struct Part {
    pub prompt: Prompt,
    pub ticket: Ticket,
    /// The reply as the model wrote it, to be shown if the model is asked to correct it.
    pub reply: String,
    pub value: Node,
    pub repairs: Vec<Repair>,
    /// Whether the model may well have stopped early here. That is so if it stopped early just before
    /// this chunk, or if this reply has exactly as many items as one that was found to be short.
    pub is_suspect: bool,
    /// For each list that the model ended early, the rest of the chunk, which a later call reads.
    pub unread: Vec<Stretch>,
}

impl Part {
    /// The items that it gave for the list at `path`.
    pub fn items(&self, path: &Path) -> &[Node] {
        self.value.at(path).map_or(&[], Node::items)
    }

    /// Drops the items that come from the `unread` stretches, since another call gives those.
    pub fn drop_items_in(&mut self, text: &Text, unread: &[Stretch]) {
        for Stretch { units, path } in unread {
            let rest = text.bytes(units);
            if let (Node { value: Value::List(items), .. }, []) = self.value.deepest_mut(&path.0) {
                let unshared = unshared(items);
                let is_in_rest =
                    |it: &Range<usize>| unshared.contains(&it.start) && rest.contains(&it.start);
                items.retain(|item| !item.places().iter().any(is_in_rest));
            }
        }
    }
}
