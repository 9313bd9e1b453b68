//! Notices text that looks like the items around it, and gave none.

use std::collections::HashSet;

use super::places::{Item, Placed};
use crate::chunk::{Chunk, Stretch, Units};
use crate::report::{Doubt, DoubtKind, Path};

/// The units that some chunks' items were found in.
#[derive(Default)]
struct Covered {
    units: Vec<usize>,
    items: usize,
    /// Items with no place of their own. They may be from any unit that seems not to be covered.
    unplaced: usize,
    /// What was found of each item. If that is always the same, the places are only a guess.
    readings: HashSet<String>,
}

impl Covered {
    fn of(units: &Units, parts: &[&Placed]) -> Self {
        let (mut covered, mut used) = (Self::default(), HashSet::new());
        let whole = units.bytes(&extent(parts));
        for item in parts.iter().flat_map(|part| &part.items) {
            let spans = || item.spans.iter().filter(|span| whole.contains(&span.start));
            let own = spans().filter(|span| used.insert(span.start)).count();
            covered.items += 1;
            covered.unplaced += usize::from(own == 0);
            covered.readings.insert(spans().map(|span| units.passage(span)).collect());
            covered
                .units
                .extend(spans().flat_map(|it| units.unit_at(it.start)..=units.unit_at(it.end - 1)));
        }
        covered.units.sort_unstable();
        covered.units.dedup();
        covered
    }

    fn gaps(&self, units: &Units, parts: &[&Placed]) -> Vec<Stretch> {
        let is_expected = parts.iter().any(|part| part.is_suspect);
        let mut gaps = units.uncovered(&extent(parts), &self.units, self.items, is_expected);
        gaps.retain(|gap| self.unplaced * 10 <= self.items && gap.items > self.unplaced);
        gaps
    }
}

fn extent(parts: &[&Placed]) -> Chunk {
    parts.first().zip(parts.last()).map_or(0..0, |(first, last)| first.chunk.start..last.chunk.end)
}

/// The rest of a chunk in which the model stopped early. It is known only if every item has its
/// place, or else asking again could give an item twice.
pub(super) fn unread_rest(units: &Units, part: &Placed) -> Option<Chunk> {
    let covered =
        Some(Covered::of(units, &[part])).filter(|it| it.unplaced == 0 && it.readings.len() > 1)?;
    let gap = covered.gaps(units, &[part]).pop().filter(|gap| gap.is_last)?;
    Some(gap.units.start..part.chunk.end)
}

/// The `not_covered` doubts of the list at `path`. The chunks are in order.
pub(super) fn doubts(units: &Units, parts: &[&Placed], path: &Path) -> Vec<Doubt> {
    // A chunk with too few items to show what they look like is judged with its neighbour.
    let mut has_items = parts.first().is_some_and(|part| part.items.len() > 1);
    let groups = parts.chunk_by(|before, part| {
        let is_full = part.items.len() > 1;
        let is_joined = before.chunk.end == part.chunk.start && !(is_full && has_items);
        has_items = is_full || (has_items && is_joined);
        is_joined
    });
    let gaps = groups.flat_map(|group| Covered::of(units, group).gaps(units, group));
    let doubt = |gap: Stretch| {
        let message = format!(
            "no item came from {}, which looks like the items around it",
            units.name(&gap.units)
        );
        Doubt::of(DoubtKind::NotCovered, path.clone(), message)
    };
    let misread = parts.iter().filter(|part| is_of_context(units, part)).map(|part| {
        let name = units.name(&part.chunk);
        let message = format!("no item came from {name}: the model gave those after it instead");
        Doubt::of(DoubtKind::NotCovered, path.clone(), message)
    });
    gaps.map(doubt).chain(misread).collect()
}

/// Whether the model read the text past the cut in place of its chunk. One item may lie across it.
pub(super) fn is_of_context(units: &Units, part: &Placed) -> bool {
    let cut = units.bytes(&part.chunk).end;
    let is_past = |item: &Item| {
        2 * item.spans.iter().filter(|span| span.start >= cut).count() > item.spans.len()
    };
    part.items.len() > 1 && part.items.iter().all(is_past)
}
