//! Detects skipped text: a stretch that looks like the extracted items around it, but gave no item.

use std::collections::HashSet;
use std::ops::Range;

use super::join::is_name;
use super::node::Node;
use super::part::Part;
use super::places::taken_units;
use super::text::Text;
use crate::chunk::{Chunk, Stretch};
use crate::report::{Doubt, DoubtKind, Path};

/// The items that one chunk gave for one list.
struct Given<'a> {
    chunk: Chunk,
    items: Vec<&'a Node>,
    part: &'a Part,
}

impl<'a> Given<'a> {
    /// An item that the model copied from the context before the chunk is not one of them.
    fn new(text: &Text, part: &'a Part, path: &Path) -> Self {
        let chunk = part.prompt.chunk.clone();
        let start = text.bytes(&chunk).start;
        let is_copied = |item: &Node| {
            item.leaves().iter().any(|leaf| leaf.is_borrowed)
                && item.places().iter().all(|place| place.start < start)
        };
        Self { chunk, items: part.items(path).iter().filter(|it| !is_copied(it)).collect(), part }
    }
}

/// The units that some chunks' items were found in.
#[derive(Default)]
struct Covered {
    units: Vec<usize>,
    items: usize,
    /// How many items could not be located. Each may come from any unit that seems not to be
    /// covered.
    unplaced: usize,
    /// The distinct texts that the items were found at. If there is only one, all the items are
    /// equal, and their places are a guess.
    readings: HashSet<String>,
}

impl Covered {
    /// `completed` has the places, in order, of the items that were read again across a cut.
    fn of(text: &Text, group: &[Given], completed: &[Range<usize>]) -> Self {
        let (mut covered, mut used) = (Self::default(), HashSet::new());
        let whole = text.bytes(&extent(group));
        let units = |it: &Range<usize>| text.around(it, 0);
        for item in group.iter().flat_map(|given| &given.items) {
            let mut places = item.places();
            places.retain(|place| whole.contains(&place.start));
            let own = places.iter().filter(|place| used.insert(place.start)).count();
            covered.items += 1;
            covered.unplaced += usize::from(own == 0);
            covered.readings.insert(places.iter().map(|place| text.passage(place)).collect());
            covered.units.extend(places.iter().flat_map(units));
        }
        let [first, end] =
            [whole.start, whole.end].map(|at| completed.partition_point(|it| it.start < at));
        covered.units.extend(completed[first..end].iter().flat_map(units));
        covered.units.sort_unstable();
        covered.units.dedup();
        // Where rows repeat, two items may have been located on the same row, which leaves its twin
        // looking uncovered.
        if covered.readings.len() < covered.items {
            let crowded = covered.items.saturating_sub(covered.units.len());
            covered.unplaced = covered.unplaced.max(crowded);
        }
        covered
    }

    fn gaps(&self, text: &Text, group: &[Given], path: &Path) -> Vec<Stretch> {
        let is_all_copied = |it: &Given| it.items.is_empty() && it.part.items(path).len() > 1;
        let is_expected = group.iter().any(|given| given.part.is_suspect || is_all_copied(given));
        let mut gaps = text.uncovered(&extent(group), &self.units, self.items, is_expected);
        gaps.retain(|gap| self.unplaced * 10 <= self.items && gap.items > self.unplaced);
        if gaps.is_empty() || path.0.is_empty() {
            return gaps;
        }
        // The rows may have gone to another list of the same value, as credits do beside debits.
        let taken = taken_units(text, group.iter().map(|given| &given.part.value));
        gaps.retain(|gap| {
            gap.units.clone().filter(|unit| taken.contains(unit)).count() < gap.items
        });
        // A list of names has each name once, so a further mention of one is not a gap.
        let is_mention = |gap: &Stretch, item: &Node| {
            let places = item.places();
            let start =
                text.text(&(gap.units.start..gap.units.end.min(gap.units.start + places.len())));
            !places.is_empty()
                && is_name(text, item)
                && places.iter().all(|it| start.contains(text.passage(it)))
        };
        let items = || group.iter().flat_map(|given| &given.items);
        gaps.retain(|gap| !items().any(|item| is_mention(gap, item)));
        gaps
    }
}

fn extent(group: &[Given]) -> Chunk {
    group.first().zip(group.last()).map_or(0..0, |(first, last)| first.chunk.start..last.chunk.end)
}

/// The rest of the chunk, if the model ended the list at `path` early. It is `None` if any item was
/// not located, since that item may be from the rest and would then be given twice.
pub(super) fn unread_rest(text: &Text, part: &Part, path: &Path) -> Option<Chunk> {
    let group = [Given::new(text, part, path)];
    let covered = Covered::of(text, &group, &[]);
    let gaps = covered.gaps(text, &group, path);
    let is_sure = covered.unplaced == 0 && covered.readings.len() > 1;
    gaps.last()
        .filter(|gap| is_sure && gap.is_last)
        .map(|gap| gap.units.start..part.prompt.chunk.end)
}

/// The `not_covered` doubts of the list at `path`. The `parts` are in the text's order.
pub(super) fn doubts(
    text: &Text,
    parts: &[&Part],
    path: &Path,
    mut completed: Vec<Range<usize>>,
) -> Vec<Doubt> {
    completed.sort_by_key(|place| place.start);
    // A map may hold many lists, each in a small part of the text.
    let has_list = |part: &&Part| part.value.at(path).is_some();
    let first = parts.iter().position(has_list).unwrap_or(0).saturating_sub(1);
    let end = parts.iter().rposition(has_list).map_or(0, |last| parts.len().min(last + 2));
    let mut all: Vec<Given> = Vec::new();
    for part in parts[first..end].iter().filter(|part| part.prompt.asks_for(path)) {
        // If the model stopped early, a later call has read the rest of its chunk.
        if let Some(Given { chunk, .. }) = all.last_mut() {
            chunk.end = chunk.end.min(part.prompt.chunk.start);
        }
        all.push(Given::new(text, part, path));
    }
    // A chunk with too few items to show what they look like is judged with its neighbour.
    let mut has_items = all.first().is_some_and(|given| given.items.len() > 1);
    let groups = all.chunk_by(|before, given| {
        let is_full = given.items.len() > 1;
        let is_joined = before.chunk.end == given.chunk.start && !(is_full && has_items);
        has_items = is_full || (has_items && is_joined);
        is_joined
    });
    let gaps =
        groups.flat_map(|group| Covered::of(text, group, &completed).gaps(text, group, path));
    let gaps = gaps.filter(|gap| !gap.may_be_chance).map(|gap| gap_doubt(text, path, &gap.units));
    let misread =
        all.iter().filter(|given| is_of_context(text, &given.chunk, given.part.items(path)));
    let misread = misread.map(|given| {
        let place = text.name(&given.chunk);
        let message = format!("no item came from {place}: the model gave those after it instead");
        Doubt::of(DoubtKind::NotCovered, path.clone(), message)
    });
    gaps.chain(misread).collect()
}

/// The doubt for `units` that look like items of the list at `path`, but gave none.
pub(super) fn gap_doubt(text: &Text, path: &Path, units: &Chunk) -> Doubt {
    let place = text.name(units);
    let message = format!("no item came from {place}, which looks like the items around it");
    Doubt::of(DoubtKind::NotCovered, path.clone(), message)
}

/// Whether the model read the context after the cut instead of its chunk. A single item there
/// proves nothing, since it may straddle the cut.
pub(super) fn is_of_context(text: &Text, chunk: &Chunk, items: &[Node]) -> bool {
    let cut = text.bytes(chunk).end;
    let is_past = |item: &Node| {
        let places = item.places();
        2 * places.iter().filter(|place| place.start >= cut).count() > places.len()
    };
    items.len() > 1 && items.iter().all(is_past)
}
