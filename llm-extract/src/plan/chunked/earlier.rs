//! What a chunk is told of the items that the chunks before it gave.

use std::cell::LazyCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::node::{Node, Value};
use super::part::Part;
use super::places::{has_ditto_row, sought, unshared};
use super::state::State;
use super::text::Text;
use crate::chunk::LastItem;
use crate::exchange::Task;
use crate::grounding::Source;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::text::excerpt;

/// The most bytes of earlier items that a prompt carries, whatever their number.
const ALREADY_USED_BYTES: usize = 4_000;
/// A longer string is taken to be the model's own wording, and not an enum's label.
const LABEL_BYTES: usize = 24;
/// How much of the last item is shown: the end of each list in it, and the start of each text.
const INNER_ITEMS: usize = 3;
const TEXT_CHARS: usize = 300;
/// The most lists whose last item is shown. A map may hold any number of them.
const LISTS: usize = 8;

#[derive(Default)]
pub(super) struct Earlier {
    /// The last item of each list, and where it is.
    last: BTreeMap<Path, (Node, LastItem)>,
    /// The newest items, oldest first, each with the user's key if there is one.
    newest: VecDeque<(Node, Option<String>)>,
    pub state: State,
}

impl Earlier {
    /// Records the last of the `items` that the chunk at the bytes `own` gave for the list at
    /// `path`.
    pub fn note_last(&mut self, path: &Path, items: &[Node], own: &Range<usize>) {
        // The model may have run on past the cut.
        let is_here = |item: &Node| item.places().iter().any(|place| own.contains(&place.start));
        let Some(index) = items.iter().rposition(is_here).or(items.len().checked_sub(1)) else {
            return;
        };
        let whereabouts = whereabouts(&items[index.saturating_sub(1)..=index], own.start);
        self.last.insert(path.clone(), (items[index].clone(), whereabouts));
        if self.last.len() > LISTS {
            let oldest = self.last.iter().min_by_key(|(_, (_, it))| it.start);
            if let Some(path) = oldest.map(|(path, _)| path.clone()) {
                self.last.remove(&path);
            }
        }
    }

    /// Records a chunk's items and their `keys`, which may be empty, and keeps the newest `count`.
    pub fn note_used(&mut self, items: &[Node], keys: &[String], count: usize) {
        let new = items.iter().enumerate().skip(items.len().saturating_sub(count));
        self.newest.extend(new.map(|(index, item)| (item.clone(), keys.get(index).cloned())));
        self.newest.drain(..self.newest.len().saturating_sub(count));
    }

    /// Where the last item of each list is, and the earlier lines that say how to read the next.
    pub fn whereabouts(&self, text: &Text) -> Vec<LastItem> {
        let notes = LastItem { start: None, values: self.state.notes(text) };
        self.last.values().map(|(_, whereabouts)| whereabouts.clone()).chain([notes]).collect()
    }

    /// The last item of each list, one to a line, unless `already_used` ends with it.
    pub fn last_items(&self, already_used: &str) -> String {
        let is_told = |item: &Node| already_used.lines().last() == Some(&item.tree().to_string());
        let items = self.last.values().map(|(item, _)| item).filter(|item| !is_told(item));
        items.map(|item| shortened(item).to_string()).collect::<Vec<_>>().join("\n")
    }

    /// The newest items or their keys, one to a line, oldest first. None is cut short.
    ///
    /// If the next chunk's text is given as `unless_in`, the items that may really occur again in it
    /// are left off. A model that is told not to repeat them would skip them there.
    pub fn already_used(&self, unless_in: Option<&str>) -> String {
        let chunk = unless_in.map(|text| (Source::new(text.into()), has_ditto_row(text)));
        let (mut lines, mut room) = (Vec::new(), ALREADY_USED_BYTES);
        for (age, (item, key)) in self.newest.iter().rev().enumerate() {
            let is_open = age == 0 && key.is_none() && !item.inner_items().is_empty();
            if is_open || chunk.as_ref().is_some_and(|(it, ditto)| self.may_recur(item, it, *ditto))
            {
                continue;
            }
            let line = key.as_deref().map_or_else(|| item.tree(), Tree::from).to_string();
            if let Some(left) = room.checked_sub(line.len() + 1) {
                room = left;
                lines.push(line);
            }
        }
        lines.reverse();
        lines.join("\n")
    }

    /// Whether each value of `item` is in the chunk, or may be carried into it from the last item.
    fn may_recur(&self, item: &Node, chunk: &Source, has_ditto_row: bool) -> bool {
        let leaves = item.leaves();
        let placed = leaves.iter().filter(|leaf| leaf.place.is_some());
        let values: Vec<_> = placed.filter_map(|leaf| sought(leaf)).collect();
        if values.is_empty() {
            // An item made only of labels and computed values is not printed anywhere, so it may
            // recur in any chunk.
            return leaves
                .iter()
                .filter_map(|leaf| sought(leaf))
                .all(|it| it.0.len() <= LABEL_BYTES);
        }
        let last = self.newest.back().map(|(last, _)| last.leaves()).unwrap_or_default();
        let carried: Vec<_> = last.into_iter().filter_map(sought).collect();
        let (found, absent): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|(value, kind)| !chunk.spans(value, *kind).is_empty());
        (has_ditto_row || !found.is_empty()) && absent.iter().all(|it| carried.contains(it))
    }
}

/// Doubts each of the joined `items` that its chunk was told not to repeat. Unless the caller has set
/// a key, a chunk is told that only of items that it cannot have.
pub(super) fn doubt_repeats(items: &mut [Node], parts: &[Part]) {
    for item in items {
        let task = parts.get(item.origin.part as usize).map(|part| &part.prompt.task);
        let Some(Task::Items { already_used }) = task else { continue };
        let line = LazyCell::new(|| item.tree().to_string());
        if already_used.lines().any(|used| used == *line) && !item.places().is_empty() {
            let message = "repeats an earlier item, and not all of its values are in its own chunk";
            item.doubts.push(Doubt::of(DoubtKind::Distant, Path::default(), message));
        }
    }
}

/// Where the last of `items` starts, and where its values are.
///
/// It starts at its first value that the item before does not share, and not before the byte
/// `earliest`. An item that holds a list may span several chunks, so it may start earlier.
pub(super) fn whereabouts(items: &[Node], earliest: usize) -> LastItem {
    let Some(item) = items.last() else { return LastItem::default() };
    let (unshared, earliest) =
        (unshared(items), if item.inner_items().is_empty() { earliest } else { 0 });
    let starts = item.places().into_iter().map(|place| place.start);
    LastItem {
        start: starts.filter(|start| *start >= earliest && unshared.contains(start)).min(),
        values: item.fields().into_iter().filter_map(|leaf| leaf.place.clone()).take(50).collect(),
    }
}

pub(super) fn shortened(node: &Node) -> Tree {
    match &node.value {
        Value::Scalar(Tree::Text(text)) if text.len() > TEXT_CHARS => {
            Tree::Text(excerpt(text, TEXT_CHARS))
        }
        Value::Scalar(tree) => tree.clone(),
        Value::List(items) => Tree::List(
            items[items.len().saturating_sub(INNER_ITEMS)..].iter().map(shortened).collect(),
        ),
        Value::Object(entries) => Tree::object(entries.iter().map(|(k, v)| (k, shortened(v)))),
    }
}
