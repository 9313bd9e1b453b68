//! Gathers the chunks' items into one list.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::Key;
use crate::chunk::Units;
use crate::extracted::Extracted;
use crate::extractor::drive::{Progress, Watcher};
use crate::extractor::long::copies::copies;
use crate::extractor::long::coverage;
use crate::extractor::long::places::{Placed, locate};
use crate::grounding::{Grounding, Source};
use crate::json::Tree;
use crate::report::{Doubt, Path, Repair, Segment};

/// The most bytes of earlier items that a prompt carries, whatever their number.
const ALREADY_USED_BYTES: usize = 4_000;
/// A longer text is the model's own wording, and not a label.
const LABEL_BYTES: usize = 24;

/// The finished chunks, by where they start in the input.
pub(super) struct Gathered<T>(BTreeMap<usize, (Placed, Extracted<Vec<T>>)>);

impl<T> Gathered<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn insert(&mut self, placed: Placed, items: Extracted<Vec<T>>) {
        self.0.insert(placed.chunk.start, (placed, items));
    }

    /// The newest items or their keys, one to a line, oldest first. None is cut short.
    ///
    /// An item that `unless_in` may truly repeat is left out, since a model that was shown it would
    /// skip it: one with a value that is in that text, or one of only labels and sums, which no text
    /// shows.
    pub fn newest(
        &self,
        count: usize,
        key: Option<&Key<'_, T>>,
        unless_in: Option<&str>,
    ) -> String {
        // Further back, a sparse text would be searched again for each chunk.
        let chunks = self.0.values().rev().take(count.saturating_add(100));
        let items = chunks.flat_map(|(placed, list)| {
            list.value.iter().zip(list.tree.children()).zip(&placed.items).rev()
        });
        let mut items: Vec<_> = items.take(count).collect();
        if let Some(text) = unless_in {
            let is_worded = |tree: &Tree| tree.scalars().iter().any(|it| it.len() > LABEL_BYTES);
            items.retain(|((_, tree), place)| !place.spans.is_empty() || is_worded(tree));
            let trees: Vec<_> = items.iter().map(|((_, tree), _)| *tree).collect();
            let mut spans = locate(&Source::new(text.into()), &trees).into_iter();
            items.retain(|_| spans.next().into_iter().flatten().all(|span| span.is_none()));
        }
        let mut room = ALREADY_USED_BYTES;
        let mut lines = Vec::new();
        for ((item, tree), _) in items {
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

    /// Joins the chunks. It keeps one of two items that were read at the same place, and the first
    /// item of each `unique` key. Paths become those of the whole list.
    pub fn join(
        self,
        units: &Units,
        unique: Option<&Key<'_, T>>,
        checked: bool,
        watcher: &Watcher,
    ) -> Extracted<Vec<T>> {
        let parts: Vec<_> =
            self.0.values().map(|(placed, it)| (placed, it.tree.children())).collect();
        let copies = copies(units, &parts);
        let placed: Vec<_> = parts.iter().map(|(placed, _)| *placed).collect();
        let not_covered = coverage::doubts(units, &placed, &Path::default());

        let (mut joined, mut seen, mut before_first_copy) = (Joined::new(), HashSet::new(), None);
        for (part, (_, chunk)) in self.0.into_values().enumerate() {
            let mut kept = joined.items.len();
            joined.add(chunk, |index, item| {
                let is_copy = copies.contains(&(part, index));
                before_first_copy = before_first_copy.or(is_copy.then_some(kept));
                let is_new = !is_copy && unique.is_none_or(|key| seen.insert(key(item)));
                kept += usize::from(is_new);
                is_new
            });
        }
        if let Some(keep) = before_first_copy {
            watcher.tell(|| Progress::Revised {
                keep,
                then: Tree::List(joined.trees[keep..].to_vec()).to_string(),
            });
        }
        joined.finish(checked, not_covered)
    }
}

/// A list that is made of some of the items of others.
pub(super) struct Joined<T> {
    items: Vec<T>,
    trees: Vec<Tree>,
    repairs: Vec<Repair>,
    spans: Vec<(Path, Range<usize>)>,
    doubts: Vec<Doubt>,
}

impl<T> Joined<T> {
    pub fn new() -> Self {
        let (items, trees, repairs, spans, doubts) = Default::default();
        Self { items, trees, repairs, spans, doubts }
    }

    /// Adds the items that `keeps` passes, which is given each with its index in `list`.
    pub fn add(&mut self, list: Extracted<Vec<T>>, mut keeps: impl FnMut(usize, &T) -> bool) {
        let mut places = Vec::new();
        for (item, tree) in list.value.into_iter().zip(list.tree.children()) {
            let is_kept = keeps(places.len(), &item);
            places.push(is_kept.then_some(self.items.len()));
            if is_kept {
                self.items.push(item);
                self.trees.push(tree.clone());
            }
        }
        let in_whole = |mut path: Path| {
            if let Some(Segment::Index(index)) = path.0.first_mut() {
                *index = (*places.get(*index)?)?;
            }
            Some(path)
        };
        let moved = |(path, span)| Some((in_whole(path)?, span));
        self.spans.extend(list.grounding.into_spans().filter_map(moved));
        self.doubts.extend(list.doubts.into_iter().filter_map(|doubt| doubt.moved(in_whole)));
        self.repairs.extend(list.repairs);
    }

    pub fn finish(self, checked: bool, more_doubts: Vec<Doubt>) -> Extracted<Vec<T>> {
        let Self { items, trees, repairs, spans, mut doubts } = self;
        doubts.extend(more_doubts);
        let grounding = Grounding::new(checked, spans);
        Extracted { repairs, grounding, doubts, ..Extracted::new(items, Tree::List(trees)) }
    }
}
