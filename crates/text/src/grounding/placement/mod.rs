//! Chooses one place for each leaf of a value. It keeps an item's fields together and the items in
//! order, and it uses no place twice while another is free.
//!
//! An item's anchor is its leaf with the fewest places. Each place of the anchor gets a cost, which
//! is lower if the item's other leaves are nearby, and the cheapest wins. Only a limited number of
//! places is tried, so the time is linear.

mod pool;
mod tree;

use std::collections::HashMap;
use std::ops::Range;

use self::pool::Pool;
pub(super) use self::tree::Leaf;
use self::tree::{Item, List};
use super::place::{Fit, Place};

// The costs of a place. The numbers have no unit: they only rank one choice against another.
const LOOSE: usize = 1;
const IN_DOUBT: usize = 2;
/// The cost of using a place again, for a value that the answer has more often than the text.
const SHARED: usize = 3;
/// The cost of an item skipping a place that it could have had, or coming before the previous item.
const OUT_OF_TURN: usize = 5;
/// The cost of a leaf being on another line than its anchor, but within the lines that one record
/// may have.
const NEAR: usize = 6;
const FAR: usize = 12;
const TAKEN: usize = 1000;

/// How many places are tried in total, and the minimum that is tried for each anchor.
const TRIES: usize = 200_000;
const TRIES_AT_LEAST: usize = 16;

/// Chooses a place for each leaf. `places` has the places of each distinct value, in the text's
/// order. The text before the offset `start` is only context.
pub(super) fn choose<'a>(
    leaves: &[Leaf<'_>],
    places: &'a [Vec<Place>],
    line_starts: &[usize],
    start: usize,
) -> Vec<Option<&'a Place>> {
    let pool = Pool::new(leaves, places, line_starts);
    let mut chooser = Chooser { leaves, places, pool, chosen: vec![None; leaves.len()] };
    let found: Vec<_> =
        (0..leaves.len()).filter(|&leaf| !chooser.places(leaf).is_empty()).collect();
    let (lists, objects) = tree::root(leaves, &found);
    // Place the lists first. A total that equals a row's amount then gets the occurrence outside
    // the rows.
    for list in &lists {
        chooser.list(list, start);
    }
    for object in &objects {
        let search = Search {
            is_row: false,
            weight: NEAR + LOOSE,
            len: object.len(),
            between: start..usize::MAX,
            tries: TRIES / leaves.len(),
            usual: 0,
            carried: Vec::new(),
        };
        let anchor = chooser.item(object, &search).map_or(0, |(anchor, _)| anchor);
        chooser.uncross(object.iter().map(|&leaf| (anchor, leaf)).collect());
    }
    let Chooser { chosen, .. } = chooser;
    leaves.iter().zip(chosen).map(|(leaf, index)| Some(&places[leaf.value][index?])).collect()
}

struct Chooser<'a> {
    leaves: &'a [Leaf<'a>],
    places: &'a [Vec<Place>],
    pool: Pool<'a>,
    /// For each leaf, an index into the places of its value.
    chosen: Vec<Option<usize>>,
}

/// How to look for one item.
struct Search {
    /// Whether it is a list item with several leaves, which are expected to be on one line.
    is_row: bool,
    /// How many leaves it has.
    len: usize,
    /// What the cost of a poor fit or a doubt is multiplied by. Outside a list there are no rows, so
    /// the fit matters more than the distance.
    weight: usize,
    /// The bytes between the previous item and the next, where it is expected.
    between: Range<usize>,
    tries: usize,
    /// The lowest cost of an earlier item with the same number of leaves. A place that costs no
    /// more ends the search.
    usual: usize,
    /// The leaves whose value is printed once for several items, and is inherited from the item
    /// before. They must not pull the item toward the next row that prints that value.
    carried: Vec<usize>,
}

impl Chooser<'_> {
    fn places(&self, leaf: usize) -> &[Place] {
        &self.places[self.leaves[leaf].value]
    }

    /// Places the items in order, from the offset `next`. Gives the offset after the last.
    fn list(&mut self, list: &List, mut next: usize) -> usize {
        // An item with a value that is printed only once has a known position, and the items before it
        // must come earlier.
        let pin = |item: &Item| {
            let once =
                item.leaves.iter().find(|&&leaf| self.pool.is_unique(self.leaves[leaf].value));
            once.map(|&leaf| self.places(leaf)[0].span.start)
        };
        let mut limits = vec![usize::MAX; list.len()];
        for index in (1..list.len()).rev() {
            limits[index - 1] = pin(&list[index]).unwrap_or(limits[index]);
        }

        let (mut usual, mut placed) = (HashMap::new(), Vec::new());
        let tries = TRIES / self.leaves.len();
        let mut previous: Option<&[usize]> = None;
        for (Item { leaves, lists }, limit) in list.iter().zip(limits) {
            let between = next..if limit < next { usize::MAX } else { limit };
            let least = usual.get(&leaves.len()).copied();
            let is_carried = |leaf: &usize| {
                let value = self.leaves[*leaf].value;
                self.pool.is_scarce(value)
                    && previous.map_or(self.places[value][0].span.start < next, |previous| {
                        previous.iter().any(|&it| self.leaves[it].value == value)
                    })
            };
            let carried = leaves.iter().copied().filter(is_carried).collect();
            previous = Some(leaves);
            let search = Search {
                carried,
                is_row: leaves.len() > 1,
                weight: if leaves.len() > 1 { 1 } else { 2 },
                len: leaves.len(),
                between,
                tries,
                usual: least.unwrap_or(0),
            };
            let mut inner = next;
            if let Some((anchor, cost)) = self.item(leaves, &search) {
                usual.insert(leaves.len(), cost.min(least.unwrap_or(FAR * leaves.len())));
                placed.extend(leaves.iter().map(|&leaf| (anchor, leaf)));
                (inner, next) = (self.pool.line_start(anchor).max(next.min(anchor)), anchor + 1);
            }
            for list in lists {
                let end = self.list(list, inner);
                next = next.max(end);
                // The parts of a tuple, or a list of lists, follow one another.
                inner = if leaves.is_empty() { end } else { inner };
            }
        }
        self.uncross(placed);
        next
    }

    /// Chooses places for the leaves of one item. Returns their anchor's offset and their total
    /// cost.
    fn item(&mut self, leaves: &[usize], search: &Search) -> Option<(usize, usize)> {
        let value = |leaf: usize| self.leaves[leaf].value;
        let anchor = *leaves.iter().min_by_key(|&&leaf| self.pool.rarity(value(leaf)))?;
        let others = || leaves.iter().copied().filter(|&leaf| leaf != anchor);

        let mut best: Option<(usize, usize, usize)> = None;
        let tries = search.tries.max(TRIES_AT_LEAST);
        for (tried, index) in self.pool.from(value(anchor), search.between.start, tries).enumerate()
        {
            let at = self.places(anchor)[index].span.start;
            let own = others().filter(|leaf| !search.carried.contains(leaf));
            let near = own.map(|leaf| self.nearest(leaf, (anchor, index), search).0);
            let cost = self.cost(anchor, index, search, false) + near.sum::<usize>();
            let order = if tried == 0 && search.between.contains(&at) { 0 } else { OUT_OF_TURN };
            if best.is_none_or(|(least, ..)| cost + order < least) {
                best = Some((cost + order, cost, index));
            }
            if best.is_some_and(|(least, ..)| least <= search.usual + OUT_OF_TURN) {
                break;
            }
        }

        let (_, cost, index) = best?;
        self.take(anchor, index);
        for leaf in others() {
            self.take(leaf, self.nearest(leaf, (anchor, index), search).1);
        }
        Some((self.places(anchor)[index].span.start, cost))
    }

    /// The cost and the index of the best place for a leaf, given its anchor's.
    fn nearest(
        &self,
        leaf: usize,
        (anchor, place): (usize, usize),
        search: &Search,
    ) -> (usize, usize) {
        let (value, anchor_value) = (self.leaves[leaf].value, self.leaves[anchor].value);
        let (at, line) =
            (self.places(anchor)[place].span.start, self.pool.line(anchor_value, place));
        let ranked = self.pool.around(value, at).map(|index| {
            let lines = self.pool.line(value, index).abs_diff(line);
            let distance = match lines {
                0 => 0,
                _ if lines <= 2 * search.len => NEAR,
                _ => FAR,
            };
            let start = self.places(leaf)[index].span.start;
            // A model writes the fields in the document's order more often than not.
            let reversal = if (start < at) == (leaf < anchor) { 0 } else { search.len };
            let cost = self.cost(leaf, index, search, lines == 0) + distance;
            // If the value has exactly as many places as leaves, the items take them in order.
            let rank = match lines > 0 && distance == NEAR && self.pool.is_all_wanted(value) {
                true => (0, start),
                false => (lines + reversal, start.abs_diff(at)),
            };
            (cost, rank, index)
        });
        ranked.min().map_or((0, 0), |(cost, .., index)| (cost, index))
    }

    fn cost(&self, leaf: usize, index: usize, search: &Search, is_on_row: bool) -> usize {
        let (value, place) = (self.leaves[leaf].value, &self.places(leaf)[index]);
        let fit = match place.fit {
            Fit::Plain => 0,
            Fit::Loose | Fit::Wrapped => LOOSE,
            Fit::InWords => 2 * LOOSE,
            Fit::Fragment => LOOSE + IN_DOUBT,
        };
        let doubt = if place.rival.is_some() { IN_DOUBT } else { 0 };
        // Two fields may share a place on their own row, as one printed price may be both the unit
        // price and the amount. A place on the next row is not shared.
        let may_share = self.pool.is_scarce(value) || is_on_row && self.pool.is_whole(value, index);
        let taken = match self.pool.is_free(value, index) {
            true => 0,
            false if search.is_row && may_share => SHARED,
            false => TAKEN,
        };
        taken + (fit + doubt) * search.weight
    }

    fn take(&mut self, leaf: usize, index: usize) {
        self.pool.take(self.leaves[leaf].value, index);
        self.chosen[leaf] = Some(index);
    }

    /// Reassigns the places of equal leaves so that they are in the order of their items. Where an
    /// item has several lines, the nearest place may have been its neighbour's.
    fn uncross(&mut self, mut placed: Vec<(usize, usize)>) {
        let leaves = self.leaves;
        placed.sort_unstable_by_key(|&(anchor, leaf)| (leaves[leaf].value, anchor, leaf));
        for equal in placed.chunk_by(|a, b| leaves[a.1].value == leaves[b.1].value) {
            let mut indexes: Vec<_> = equal.iter().map(|&(_, leaf)| self.chosen[leaf]).collect();
            indexes.sort_unstable();
            for (&(_, leaf), index) in equal.iter().zip(indexes) {
                self.chosen[leaf] = index;
            }
        }
    }
}
