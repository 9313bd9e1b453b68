//! Sorts a value's leaves into lists and items, by their paths.

use crate::grounding::Step;

pub(in crate::grounding) struct Leaf<'a> {
    pub path: Vec<Step<'a>>,
    /// The index of the leaf's value among the distinct values. Equal leaves share it.
    pub value: usize,
}

pub(super) type List = Vec<Item>;

/// An item of a list. The leaves of the objects in it count as its own.
#[derive(Default)]
pub(super) struct Item {
    pub leaves: Vec<usize>,
    pub lists: Vec<List>,
}

/// The outermost lists, and the leaves of each object that is in no list.
pub(super) fn root(leaves: &[Leaf<'_>], members: &[usize]) -> (Vec<List>, Vec<Vec<usize>>) {
    let mut root = Item::default();
    root.gather(leaves, members, 0);
    let parent = |leaf: &usize| leaves[*leaf].path.split_last().map(|(_, parent)| parent);
    root.leaves.sort_by_key(parent);
    let objects = root.leaves.chunk_by(|a, b| parent(a) == parent(b));
    (root.lists, objects.map(<[usize]>::to_vec).collect())
}

impl Item {
    /// Adds `members` to this item and to its nested lists. Their paths have the same first `depth`
    /// steps.
    fn gather(&mut self, leaves: &[Leaf<'_>], members: &[usize], depth: usize) {
        let mut list = List::new();
        let step = |leaf: usize| leaves[leaf].path.get(depth);
        for part in members.chunk_by(|&a, &b| step(a) == step(b)) {
            match step(part[0]) {
                None => self.leaves.extend(part),
                Some(Step::Index(_)) => {
                    let mut item = Self::default();
                    item.gather(leaves, part, depth + 1);
                    list.push(item);
                }
                Some(_) => self.gather(leaves, part, depth + 1),
            }
        }
        if !list.is_empty() {
            self.lists.push(list);
        }
    }
}
