//! Finds the items that two chunks read at the same place. Equal items at two places are both real.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::places::Placed;
use crate::chunk::Units;
use crate::json::Tree;

/// The index of a chunk, and of an item in it.
type At = (usize, usize);

/// A chunk with its items' values.
type Part<'a> = (&'a Placed, Vec<&'a Tree>);

/// The items to drop. The chunks are in order.
pub(super) fn copies(units: &Units, parts: &[Part]) -> HashSet<At> {
    let bytes: Vec<_> = parts.iter().map(|(placed, _)| units.bytes(&placed.chunk)).collect();
    let mut owners: HashMap<usize, Vec<At>> = HashMap::new();
    for (part, (placed, _)) in parts.iter().enumerate() {
        for (index, item) in placed.items.iter().enumerate() {
            for span in item.spans.iter().filter(|span| bytes[part].contains(&span.start)) {
                owners.entry(span.start).or_default().push((part, index));
            }
        }
    }
    let list = List { parts, bytes, owners };
    let mut copies = HashSet::new();
    for (part, (placed, _)) in parts.iter().enumerate() {
        // A value that the model inferred may be in the context by chance, so places say something
        // only where each item has one.
        if placed.items.iter().all(|item| !item.spans.is_empty()) {
            let mut paired = HashSet::new();
            for at in (0..placed.items.len()).map(|index| (part, index)) {
                copies.extend(list.is_from_before(at).then_some(at));
                copies.extend(list.copy_past_the_cut(at, &mut paired));
            }
        }
    }
    copies
}

struct List<'a> {
    parts: &'a [Part<'a>],
    bytes: Vec<Range<usize>>,
    /// The items that have a value at each byte of their own chunk.
    owners: HashMap<usize, Vec<At>>,
}

impl List<'_> {
    fn tree(&self, (part, index): At) -> &Tree {
        self.parts[part].1[index]
    }

    fn starts(&self, (part, index): At) -> impl Iterator<Item = usize> + Clone {
        self.parts[part].0.items[index].spans.iter().map(|span| span.start)
    }

    /// Whether all of an item was read from the opening or a heading, whose own chunk gave it too.
    fn is_from_before(&self, at: At) -> bool {
        let ((placed, trees), tree) = (&self.parts[at.0], self.tree(at));
        let gave_it = |start: usize| {
            let owner = self.bytes.partition_point(|bytes| bytes.end <= start);
            self.parts[owner].1.iter().any(|other| is_within(tree, other))
        };
        placed.items[at.1].is_all_found
            && self.starts(at).all(|start| start < self.bytes[at.0].start)
            && trees.iter().filter(|other| **other == tree).count() == 1
            && self.starts(at).any(gave_it)
    }

    /// If a later chunk's item has a value at the same place as this one, the one that only repeats
    /// the other. `paired` has the later items that this chunk's others have matched.
    fn copy_past_the_cut(&self, ours: At, paired: &mut HashSet<At>) -> Option<At> {
        let own = &self.bytes[ours.0];
        let past = self.starts(ours).filter(|start| *start >= own.end);
        // A place that many items share, such as an account's number, is no item's beginning.
        let is_ours_alone =
            |start| self.owners.get(&start).is_some_and(|items| items.iter().all(|it| *it == ours));
        let begins_here = self.starts(ours).any(is_ours_alone);
        let others = past.clone().filter_map(|start| self.owners.get(&start)).flatten();
        let (theirs, copy) = others.filter(|it| !paired.contains(*it)).find_map(|&theirs| {
            let mut their_own =
                self.starts(theirs).filter(|start| *start >= self.bytes[theirs.0].start);
            if !begins_here && is_within(self.tree(ours), self.tree(theirs)) {
                return Some((theirs, ours));
            }
            let is_our_end = is_within(self.tree(theirs), self.tree(ours))
                && their_own.all(|start| past.clone().any(|it| it == start));
            is_our_end.then_some((theirs, theirs))
        })?;
        paired.insert(theirs);
        Some(copy)
    }
}

/// Whether `part` says nothing that `whole` does not.
fn is_within(part: &Tree, whole: &Tree) -> bool {
    match (part, whole) {
        (Tree::Null, _) => true,
        (Tree::Object(entries), Tree::Object(_)) => {
            entries.iter().all(|(key, it)| is_within(it, whole.get(key).unwrap_or(&Tree::Null)))
        }
        (Tree::List(few), Tree::List(all)) => all.starts_with(few) || all.ends_with(few),
        _ => part == whole,
    }
}
