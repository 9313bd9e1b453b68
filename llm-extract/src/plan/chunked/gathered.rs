//! Gathers the chunks' items into one list.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::copies::copies;
use super::places::{Placed, locate};
use super::{Keys, coverage};
use crate::chunk::Units;
use crate::extracted::Extracted;
use crate::grounding::{Grounding, Source};
use crate::json::Tree;
use crate::plan::{Progress, Step, Steps};
use crate::report::{Doubt, Path, Repair, Segment};

/// The most bytes of earlier items that a prompt carries, whatever their number.
const ALREADY_USED_BYTES: usize = 4_000;
/// A longer text is the model's own wording, and not a label.
const LABEL_BYTES: usize = 24;

/// What one chunk gave.
struct Part {
    placed: Placed,
    list: Extracted<()>,
    /// The user's keys of its items. They are empty if the user gave none.
    already_used_keys: Vec<String>,
    unique_keys: Vec<String>,
}

/// The finished chunks, by where they start in the input.
#[derive(Default)]
pub(super) struct Gathered(BTreeMap<usize, Part>);

impl Gathered {
    pub fn insert<T>(&mut self, placed: Placed, list: Extracted<T>, keys: &Keys<'_, T>) {
        let (list, items) = list.replace_value(());
        let [already_used_keys, unique_keys] = [&keys.already_used, &keys.unique]
            .map(|keys_of| keys_of.as_ref().map(|keys_of| keys_of(&items)).unwrap_or_default());
        self.0.insert(placed.chunk.start, Part { placed, list, already_used_keys, unique_keys });
    }

    /// The newest items or their keys, one to a line, oldest first. None is cut short.
    ///
    /// An item that `unless_in` may truly repeat is left out, since a model that was shown it would
    /// skip it: one with a value that is in that text, or one of only labels and sums, which no text
    /// shows.
    pub fn newest(&self, count: usize, unless_in: Option<&str>) -> String {
        // Further back, a sparse text would be searched again for each chunk.
        let chunks = self.0.values().rev().take(count.saturating_add(100));
        let items = chunks.flat_map(|part| {
            let trees = part.list.tree.children().into_iter().enumerate();
            let keyed = trees.map(|(index, tree)| (part.already_used_keys.get(index), tree));
            keyed.zip(&part.placed.items).rev()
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
        for ((key, tree), _) in items {
            let line =
                key.map_or_else(|| tree.to_string(), |key| Tree::Text(key.clone()).to_string());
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
    pub fn join(self, units: &Units, checked: bool, steps: &mut Steps) -> Extracted<()> {
        let parts: Vec<_> =
            self.0.values().map(|it| (&it.placed, it.list.tree.children())).collect();
        let copies = copies(units, &parts);
        let placed: Vec<_> = parts.iter().map(|(placed, _)| *placed).collect();
        let not_covered = coverage::doubts(units, &placed, &Path::default());

        let (mut joined, mut seen, mut before_first_copy) =
            (Joined::default(), HashSet::new(), None);
        for (part, Part { list, unique_keys, .. }) in self.0.into_values().enumerate() {
            let mut kept = joined.trees.len();
            joined.add(list, |index| {
                let is_copy = copies.contains(&(part, index));
                before_first_copy = before_first_copy.or(is_copy.then_some(kept));
                let is_new =
                    !is_copy && unique_keys.get(index).is_none_or(|key| seen.insert(key.clone()));
                kept += usize::from(is_new);
                is_new
            });
        }
        if let Some(keep) = before_first_copy {
            let then = Tree::List(joined.trees[keep..].to_vec()).to_string();
            steps.push(Step::Show(Progress::Revised { keep, then }));
        }
        joined.finish(checked, not_covered)
    }
}

/// The list with only the first item of each key. `keys` has one for each item.
pub(crate) fn first_of_each_key(list: Extracted<()>, keys: &[String]) -> Extracted<()> {
    let (is_checked, mut seen) = (list.grounding.is_checked(), HashSet::new());
    let mut joined = Joined::default();
    joined.add(list, |index| keys.get(index).is_none_or(|key| seen.insert(key)));
    joined.finish(is_checked, Vec::new())
}

/// A list that is made of some of the items of others.
#[derive(Default)]
struct Joined {
    trees: Vec<Tree>,
    repairs: Vec<Repair>,
    spans: Vec<(Path, Range<usize>)>,
    doubts: Vec<Doubt>,
}

impl Joined {
    /// Adds the items of `list` whose index `keeps` passes.
    fn add(&mut self, list: Extracted<()>, mut keeps: impl FnMut(usize) -> bool) {
        let mut places = Vec::new();
        for tree in list.tree.children() {
            let is_kept = keeps(places.len());
            places.push(is_kept.then_some(self.trees.len()));
            self.trees.extend(is_kept.then(|| tree.clone()));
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

    fn finish(self, checked: bool, more_doubts: Vec<Doubt>) -> Extracted<()> {
        let Self { trees, repairs, spans, mut doubts } = self;
        doubts.extend(more_doubts);
        let grounding = Grounding::new(checked, spans);
        Extracted { repairs, grounding, doubts, ..Extracted::new((), Tree::List(trees)) }
    }
}
