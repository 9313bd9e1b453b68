//! Finds single rows that a model passed over amid a list, and has them read again.
//!
//! Such a row may have been left out on purpose, as a subtotal is. So it is shown with the rows on
//! both sides of it, which leaves the model free to omit it again. Those two rows also show whether
//! the new reply reads the table as the first one did.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::coverage::gap_doubt;
use super::join::is_name;
use super::node::Node;
use super::part::Prompt;
use super::places::own_units;
use super::seam::{ItemKey, Seams};
use super::text::Text;
use crate::chunk::Chunk;
use crate::report::Doubt;

/// How many gaps are asked about before the model is taken to leave rows out on purpose.
const TRIAL_GAPS: usize = 8;
/// A gap of more items is asked about only once the model is known to skip rows. Until then it is
/// left to the check of coverage.
const TRIAL_ITEMS: usize = 4;

/// Text between two neighbouring items that looks like further items.
pub(super) struct Skip {
    /// The index of the item after it.
    next: usize,
    units: Chunk,
    /// The same, with the units of both neighbours.
    with_neighbours: Chunk,
    /// About how many items it looks like.
    items: usize,
}

impl Skip {
    /// Whether a reply whose items have these `own` units has one from each side of the gap. A reply
    /// that ended before the gap, or began after it, does not show that the gap has no item.
    fn is_read_by(&self, own: &[Vec<usize>]) -> bool {
        let shown = &self.with_neighbours;
        let sides = [shown.start..self.units.start, self.units.end..shown.end];
        sides.iter().all(|side| own.iter().flatten().any(|unit| side.contains(unit)))
    }

    /// The indexes of the items of that reply that come from the gap, if there are any.
    fn found_in(&self, own: &[Vec<usize>]) -> Option<Range<usize>> {
        let is_new = |units: &Vec<usize>| units.iter().any(|unit| self.units.contains(unit));
        Some(own.iter().position(is_new)?..own.iter().rposition(is_new)? + 1)
    }
}

/// The gaps among `items`, which have these `own` units, that may be rows that the model skipped.
/// `taken` gives the units that any value came from, since the rows may have gone to another list.
pub(super) fn find<'t>(
    text: &Text,
    items: &[Node],
    own: &[Vec<usize>],
    taken: impl Fn() -> &'t HashSet<usize>,
) -> Vec<Skip> {
    let extent = |units: &[usize]| Some(*units.iter().min()?..units.iter().max()? + 1);
    // An item that was not located may come from any row of its reply that seems to have given none.
    let unplaced = items.iter().zip(own).filter(|(_, units)| units.is_empty());
    let unsure: HashSet<_> = unplaced.map(|(item, _)| item.origin.part).collect();
    let (mut skips, mut end) = (Vec::new(), 0);
    for next in 1..items.len() {
        let Some((before, after)) = extent(&own[next - 1]).zip(extent(&own[next])) else {
            continue;
        };
        let is_sure = items[next - 1..=next].iter().all(|it| !unsure.contains(&it.origin.part));
        if is_sure && end <= before.end && before.end <= after.start {
            let (units, with_neighbours) = (before.end..after.start, before.start..after.end);
            end = after.start;
            skips.push(Skip { next, units, with_neighbours, items: 0 });
        }
    }
    let between: Vec<_> = skips.iter().map(|skip| skip.units.clone()).collect();
    let counts = text.skipped_items(own.concat(), items.len(), &between);
    skips.iter_mut().zip(counts).for_each(|(skip, items)| skip.items = items);
    skips.retain(|skip| skip.items > 0 && !skip.units.clone().any(|it| taken().contains(&it)));
    skips
}

/// A list with the items that were found in its gaps.
#[derive(Default)]
pub(super) struct Filled {
    pub items: Vec<Node>,
    /// The places of the new items.
    pub places: Vec<Range<usize>>,
    pub doubts: Vec<Doubt>,
    /// The calls that are still needed.
    pub calls: Vec<(ItemKey, Prompt)>,
}

/// Adds to `items` what the model gave when it was asked about the `skips`.
pub(super) fn fill(seams: &Seams, items: Vec<Node>, mut skips: Vec<Skip>) -> Filled {
    let Seams { text, parts, path, completions, .. } = *seams;
    let key = |skip: &Skip| (path.clone(), skip.units.start);
    let answer = |skip: &Skip| {
        let items = parts[(*completions.get(&key(skip))?)?].items(path);
        Some((items, own_units(text, items)))
    };
    let is_known_to_skip =
        skips.iter().any(|skip| answer(skip).and_then(|(_, own)| skip.found_in(&own)).is_some());
    if !is_known_to_skip {
        skips.retain(|skip| skip.items <= TRIAL_ITEMS);
        skips.truncate(TRIAL_GAPS);
    }

    let json = |item: &Node| item.tree().to_string();
    let given = LazyCell::new(|| items.iter().map(json).collect::<HashSet<_>>());
    let is_repeat = |item: &Node| given.contains(&json(item));
    let (mut filled, mut additions) = (Filled::default(), Vec::new());
    for skip in &skips {
        if !completions.contains_key(&key(skip)) {
            let earlier = &items[skip.next.saturating_sub(3)..skip.next - 1];
            filled.calls.push((key(skip), seams.prompt_for(skip.with_neighbours.clone(), earlier)));
        }
        if let Some((answer, own)) = answer(skip).filter(|(_, own)| skip.is_read_by(own)) {
            let Some(new) = skip.found_in(&own) else { continue };
            let neighbours = [new.start.wrapping_sub(1), new.end].map(|it| answer.get(it));
            let known = [skip.next - 1, skip.next].map(|it| Some(items[it].tree()));
            let new = &answer[new];
            // A list of names has each name once. Any other repeat may or may not be wanted.
            if new.iter().all(|item| is_repeat(item) && is_name(text, item)) {
                continue;
            }
            if neighbours.map(|it| it.map(Node::tree)) == known && !new.iter().any(is_repeat) {
                additions.push((skip.next, new));
                continue;
            }
        }
        filled.doubts.push(gap_doubt(text, path, &skip.units));
    }

    drop(given);
    let mut additions = additions.into_iter().peekable();
    for (index, item) in items.into_iter().enumerate() {
        if let Some((_, new)) = additions.next_if(|(next, _)| *next == index) {
            filled.places.extend(new.iter().flat_map(Node::places));
            filled.items.extend_from_slice(new);
        }
        filled.items.push(item);
    }
    filled
}
