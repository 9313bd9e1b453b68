//! Finds the earlier lines that decide how the rows below them are read.
//!
//! A header sets the order of the columns, and a title may say that the amounts below it are
//! refunds. No item has a value on such a line, and any other line may look just like it. But the
//! items show its effect: a [`Feature`] that is steady from row to row changes where the line
//! stands. So the *notes* there, which are the lines between the two items, are remembered until the
//! feature changes again.
//!
//! Chunks that are read in order are shown those notes. Chunks that are read apart are checked
//! afterwards, and are doubted where they needed a note that they were not shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::features::{Feature, ItemText, Observation, digest};
use super::node::{Node, Value, under};
use super::part::{Part, Prompt};
use super::places::unshared;
use super::text::Text;
use crate::report::{Doubt, DoubtKind, Path, Segment};

/// The most bytes of notes that are remembered for one change, and that one chunk is shown.
const NOTE_BYTES: usize = 3_000;
/// The same for the notes above the first item, which are shown to every chunk.
const OPENING_BYTES: usize = 1_000;
/// The most fields that are followed. A map may have any number.
const FIELDS: usize = 64;

/// An item of one of a value's lists.
pub(super) struct Item<'a> {
    list: &'a Path,
    index: usize,
    node: &'a Node,
    /// The end of the last place that no other item of its list has.
    end: usize,
}

/// The items of the `lists` in `value` that were found in the text, in the text's order.
pub(super) fn items<'a>(value: &'a Node, lists: &'a [Path]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for list in lists {
        let nodes = value.at(list).map_or(&[][..], Node::items);
        let unshared = unshared(nodes);
        items.extend(nodes.iter().enumerate().filter_map(|(index, node)| {
            let own = node.places().into_iter().filter(|place| unshared.contains(&place.start));
            Some(Item { list, index, node, end: own.map(|place| place.end).max()? })
        }));
    }
    items.sort_by_key(|item| item.end);
    items
}

/// The units between two items that neither has a value in. A JSON object or an element is one note,
/// which is known by its first unit.
#[derive(Default)]
struct Notes {
    /// As many as fit. Sentences are the first to be left out, and then the earliest units.
    units: Vec<usize>,
    is_clipped: bool,
}

impl Notes {
    fn new(text: &Text, mut units: Vec<usize>, mut room: usize) -> Self {
        let count = units.len();
        units.sort_by_key(|&unit| (text.is_sentence(unit), Reverse(unit)));
        units.retain(|&unit| {
            room.checked_sub(note_bytes(text, unit).len()).inspect(|left| room = *left).is_some()
        });
        Self { is_clipped: units.len() < count, units }
    }
}

/// What is known of one feature of one field.
#[derive(Default)]
struct Track {
    reading: u64,
    /// The reply in which it was last seen.
    part: u32,
    /// Pairs of neighbouring items of one reply, and how many of them differ in this feature.
    pairs: Tally,
    /// The same for the pairs with no note between them.
    touching: Tally,
    /// The notes at which it last changed, unless that is above the first item.
    cause: Option<Arc<Notes>>,
}

#[derive(Default)]
struct Tally {
    all: usize,
    changed: usize,
}

impl Tally {
    fn add(&mut self, is_changed: bool) {
        self.all += 1;
        self.changed += usize::from(is_changed);
    }
}

impl Track {
    /// Whether the feature changes only at notes. A few exceptions are allowed, since a value that a
    /// row prints twice may have been found in the wrong column.
    fn is_steady(&self) -> bool {
        let Self { pairs, touching, .. } = self;
        touching.changed * 10 <= touching.all && (pairs.all < 10 || pairs.changed * 2 <= pairs.all)
    }
}

/// The index of a field in [`State::fields`], and one of its features. `None` in place of the index
/// stands for the choice of the list that an item went to.
type TrackKey = (Option<usize>, Feature);

/// A feature that differs between the last item of one reply and the next item.
struct Jump {
    key: TrackKey,
    /// The notes that the earlier reading followed from.
    cause: Arc<Notes>,
}

/// Follows the items of a value's lists through the text.
#[derive(Default)]
pub(super) struct State {
    /// The list and the key of each field that has been seen.
    fields: Vec<(Path, String)>,
    tracks: BTreeMap<TrackKey, Track>,
    /// The notes above the first item.
    opening: Option<Arc<Notes>>,
    /// The latest note with each set of words. It replaces the earlier ones, as `Page 7` does
    /// `Page 6`, or a header does one with the same columns in another order.
    latest: HashMap<u64, usize>,
    /// The end of the last item, and a digest of the words of the notes above it, in their order.
    end: usize,
    last_notes: Option<u64>,
    /// The items so far, and how many of them are rows of a table or have no prose above them.
    items: usize,
    rows: usize,
}

impl State {
    /// Takes the `items` that a chunk gave, apart from any that end past the byte `cut`.
    pub fn follow(&mut self, text: &Text, items: &[Item], cut: usize) {
        for item in items.iter().filter(|item| item.end <= cut) {
            let notes = self.notes_above(text, item);
            self.take(text, item, notes);
        }
    }

    /// The bytes of the notes that the next chunk should be shown.
    pub fn notes(&self, text: &Text) -> Vec<Range<usize>> {
        // Prose has no columns, and much text between its items, so only rare changes count there.
        let counts = |((_, feature), track): &(&TrackKey, &Track)| {
            let is_rare = track.pairs.changed * 4 <= track.pairs.all.max(4);
            let is_of_value = matches!(feature, Feature::Value | Feature::Scale);
            track.is_steady() && (self.is_tabular() || (is_of_value && is_rare))
        };
        let causes = self.tracks.iter().filter(counts).filter_map(|(_, it)| it.cause.as_ref());
        let causes = causes.chain(self.opening.iter().filter(|_| self.is_tabular()));
        let mut causes: Vec<_> = causes.map(|notes| self.current(text, notes)).collect();
        // A short note must not be crowded out by a long footer at which something else changed.
        causes.sort_by_key(Vec::len);
        let (mut room, mut seen) = (NOTE_BYTES + OPENING_BYTES, HashSet::new());
        let units = causes.into_iter().flatten().filter(|unit| seen.insert(*unit));
        let fits =
            |it: &Range<usize>| room.checked_sub(it.len()).inspect(|left| room = *left).is_some();
        units.map(|unit| note_bytes(text, unit)).filter(fits).collect()
    }

    /// Whether the items stand like the rows of a table, and not like facts that are scattered
    /// through prose.
    fn is_tabular(&self) -> bool {
        self.rows * 4 >= self.items
    }

    /// The units of `notes`, each replaced by any later note with the same words.
    fn current(&self, text: &Text, notes: &Notes) -> Vec<usize> {
        let last = notes.units.iter().max();
        let later = |unit| self.latest.get(&set_of_words(text, unit)).filter(|it| Some(*it) > last);
        notes.units.iter().map(|&unit| later(unit).copied().unwrap_or(unit)).collect()
    }

    /// The units between the last item and the end of `item` in which it has no value.
    fn notes_above(&self, text: &Text, item: &Item) -> Vec<usize> {
        let first = self.end.checked_sub(1).map_or(0, |it| text.with_members(text.unit_at(it)).end);
        let units = item.node.places().into_iter().flat_map(|place| text.around(&place, 0));
        let own: HashSet<_> = units.map(|unit| text.with_members(unit).start).collect();
        let between = first..text.unit_at(item.end.saturating_sub(1));
        between.filter(|&it| text.with_members(it).start == it && !own.contains(&it)).collect()
    }

    /// Takes the next item and the `notes` above it. Gives the features in which it differs from the
    /// reply before its own.
    fn take(&mut self, text: &Text, item: &Item, notes: Vec<usize>) -> Vec<Jump> {
        if item.end <= self.end {
            return Vec::new();
        }
        let wording = digest(Vec::from_iter(notes.iter().flat_map(|&unit| words(text, unit))));
        // Lines that come with every item, such as a rule below it, are as good as none.
        let is_touching = notes.is_empty() || Some(wording) == self.last_notes;
        let part = item.node.origin.part;
        self.items += 1;
        let is_in_prose = !is_touching && notes.iter().any(|&unit| text.is_sentence(unit));
        self.rows += usize::from(!is_in_prose || text.is_row(text.unit_at(item.end - 1)));
        self.latest.extend(notes.iter().map(|&unit| (set_of_words(text, unit), unit)));
        self.last_notes = Some(wording).filter(|_| !notes.is_empty());
        let room = if self.opening.is_none() { OPENING_BYTES } else { NOTE_BYTES };
        let notes = Arc::new(Notes::new(text, notes, room));
        let opening = self.opening.get_or_insert_with(|| notes.clone()).clone();

        let mut jumps = Vec::new();
        for (key, Observation { reading, is_printed, .. }) in self.observe(text, item) {
            let Some(track) = self.tracks.get_mut(&key) else {
                // A value that no earlier item had is a change too.
                let is_new = key.1 == Feature::Value && !is_printed && !is_touching;
                let cause = is_new.then(|| notes.clone());
                self.tracks.insert(key, Track { reading, part, cause, ..Track::default() });
                continue;
            };
            let is_changed = track.reading != reading && !is_printed;
            if track.part == part {
                track.pairs.add(is_changed);
                if is_touching {
                    track.touching.add(is_changed);
                }
            } else if is_changed {
                jumps.push(Jump { key, cause: track.cause.as_ref().unwrap_or(&opening).clone() });
            }
            if is_changed && !is_touching {
                track.cause = Some(notes.clone());
            }
            (track.reading, track.part) = (reading, part);
        }
        self.end = item.end;
        jumps
    }

    fn observe(&mut self, text: &Text, item: &Item) -> Vec<(TrackKey, Observation)> {
        for (key, field) in item.node.entries() {
            let is_known = self.fields.iter().any(|it| it.1 == *key && it.0 == *item.list);
            if !is_known && !matches!(field.value, Value::List(_)) && self.fields.len() < FIELDS {
                self.fields.push((item.list.clone(), key.clone()));
            }
        }
        let places = item.node.fields().into_iter().filter_map(|leaf| leaf.place.clone());
        let places = places.filter(|place| place.start >= self.end).take(FIELDS).collect();
        let item_text = ItemText { text, places };
        let list =
            Observation { feature: Feature::Value, reading: digest(item.list), is_printed: false };
        let mut all = vec![((None, Feature::Value), list)];
        for (index, (_, key)) in self.fields.iter().enumerate().filter(|it| it.1.0 == *item.list) {
            let observations = item_text.observe(item.node.get(key)).into_iter();
            all.extend(observations.map(|it| ((Some(index), it.feature), it)));
        }
        all
    }
}

/// The `distant` doubts of the `items` of a merged value whose chunks were read apart.
///
/// A chunk is doubted if it was not shown a note just above its first item. It is also doubted if a
/// steady feature changes at its start, and it was not shown the notes that had set that feature.
pub(super) fn doubts(text: &Text, parts: &[Part], items: &[Item]) -> Vec<Doubt> {
    let (mut state, mut suspects) = (State::default(), Vec::new());
    for item in items {
        let Some(Part { prompt, .. }) = parts.get(item.node.origin.part as usize) else { continue };
        let is_missed = |unit: &usize| !is_shown(prompt, &note_bytes(text, *unit));
        let notes = state.notes_above(text, item);
        let above = likely_notes(text, item, &notes, state.opening.is_none());
        suspects.extend(above.into_iter().find(is_missed).map(|unit| (item, None, unit)));
        for Jump { key, cause } in state.take(text, item, notes) {
            let units = state.current(text, &cause);
            let missed = units.iter().copied().find(is_missed);
            let missed = missed.or(units.first().copied().filter(|_| cause.is_clipped));
            suspects.extend(missed.map(|unit| (item, Some(key), unit)));
        }
    }
    // Which features are steady is known only now that all the items have been seen.
    let is_steady = |key: TrackKey| state.tracks.get(&key).is_some_and(Track::is_steady);
    suspects.retain(|(_, key, _)| state.is_tabular() && key.is_none_or(is_steady));
    suspects.dedup_by_key(|(item, ..)| item.end);
    let doubt = |(item, key, unit): (&Item, Option<TrackKey>, usize)| {
        let path = Path([&item.list.0[..], &[Segment::Index(item.index)]].concat());
        let field = key.and_then(|(field, _)| Some(under(&path, &state.fields[field?].1)));
        let message = format!(
            "this item and those after it may be misread, since their chunk was not shown all of \
             the lines near byte {}, which may say how to read them; read one chunk at a time",
            text.in_input(&note_bytes(text, unit)).start
        );
        Doubt::of(DoubtKind::Distant, field.unwrap_or(path), message)
    };
    suspects.into_iter().map(doubt).collect()
}

/// Those of the `notes` above `item` that may say how to read it, though no item shows that yet.
/// Rows that were not asked for are left out, and so is the prose of an introduction or of a long
/// stretch between two tables.
fn likely_notes(text: &Text, item: &Item, notes: &[usize], is_first: bool) -> Vec<usize> {
    let own = text.unit_at(item.end.saturating_sub(1));
    let is_near = |unit: &usize| text.bytes(&(*unit..own)).len() <= NOTE_BYTES;
    let skips_prose = is_first || !notes.iter().all(is_near);
    let near = notes.iter().copied().filter(is_near);
    let is_left_out = |unit| text.are_alike(unit, own) || (skips_prose && text.is_sentence(unit));
    near.filter(|&unit| !is_left_out(unit)).collect()
}

/// Whether the call's document or its context has the start of `bytes`.
fn is_shown(prompt: &Prompt, bytes: &Range<usize>) -> bool {
    prompt.document.first().is_some_and(|own| own.start <= bytes.start)
        || prompt.before.iter().any(|passage| passage.contains(&bytes.start))
}

fn note_bytes(text: &Text, unit: usize) -> Range<usize> {
    text.bytes(&text.with_members(unit))
}

/// The words of a unit, without the numbers among them.
fn words(text: &Text, unit: usize) -> impl Iterator<Item = &str> {
    let words = text.text(&text.with_members(unit)).split(|c: char| !c.is_alphabetic());
    words.filter(|word| !word.is_empty())
}

/// A digest of the words of a unit, whatever their order.
fn set_of_words(text: &Text, unit: usize) -> u64 {
    words(text, unit).map(digest).fold(0, u64::wrapping_add)
}
