//! Gathers the chunks' items into one list.

use std::collections::{BTreeMap, HashSet};

use super::Key;
use crate::exchange::Extracted;
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::parser::Parsed;
use crate::report::{Path, Segment};

/// The most bytes of earlier items that a prompt carries, whatever their number.
const ALREADY_USED_BYTES: usize = 4_000;

/// The finished chunks, by where they start in the input.
pub(super) struct Gathered<T>(BTreeMap<usize, Extracted<Vec<T>>>);

impl<T> Gathered<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn insert(&mut self, start: usize, chunk: Extracted<Vec<T>>) {
        if !chunk.value.is_empty() || !chunk.repairs.is_empty() || !chunk.doubts.is_empty() {
            self.0.insert(start, chunk);
        }
    }

    /// The newest items or their keys, one to a line, oldest first. None is cut short.
    pub fn newest(&self, count: usize, key: Option<&Key<'_, T>>) -> String {
        let chunks = self.0.values().rev();
        let items = chunks.flat_map(|chunk| chunk.value.iter().zip(chunk.tree.children()).rev());
        let mut room = ALREADY_USED_BYTES;
        let mut lines = Vec::new();
        for (item, tree) in items.take(count) {
            let line =
                key.map_or_else(|| tree.to_string(), |key| Tree::Text(key(item)).to_string());
            if let Some(left) = room.checked_sub(line.len() + 1) {
                room = left;
                lines.push(line);
            }
        }
        lines.reverse();
        lines.join("\n")
    }

    /// Joins the chunks, keeping the first item of each `unique` key. Paths and spans become those
    /// of the whole list and the whole input.
    pub fn join(self, unique: Option<&Key<'_, T>>, checked: bool) -> Extracted<Vec<T>> {
        let (mut items, mut trees, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut repairs, mut spans, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for (start, chunk) in self.0 {
            let mut places = Vec::new();
            for (item, tree) in chunk.value.into_iter().zip(chunk.tree.children()) {
                let is_new = unique.is_none_or(|key| seen.insert(key(&item)));
                places.push(is_new.then_some(items.len()));
                if is_new {
                    items.push(item);
                    trees.push(tree.clone());
                }
            }
            let in_whole = |mut path: Path| {
                if let Some(Segment::Index(index)) = path.0.first_mut() {
                    *index = (*places.get(*index)?)?;
                }
                Some(path)
            };
            let moved = |(path, span): (_, std::ops::Range<usize>)| {
                Some((in_whole(path)?, start + span.start..start + span.end))
            };
            spans.extend(chunk.grounding.into_spans().filter_map(moved));
            doubts.extend(chunk.doubts.into_iter().filter_map(|doubt| doubt.moved(in_whole)));
            repairs.extend(chunk.repairs);
        }
        let grounding = Grounding::new(checked, spans);
        Extracted::new(Parsed { value: items, repairs, grounding, doubts }, Tree::List(trees))
    }
}
