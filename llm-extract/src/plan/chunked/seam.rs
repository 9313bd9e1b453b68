//! Checks a joined list wherever two chunks meet. It looks for an item that the cut left
//! unfinished, and for an inherited value, such as a date, that the later chunk lost.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::earlier::{shortened, whereabouts};
use super::join::is_part_of;
use super::node::Node;
use super::part::{Part, Prompt};
use super::text::Text;
use crate::chunk::Chunk;
use crate::exchange::Task;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path, Segment};

/// How many items before a cut show which fields the items usually have.
const USUAL_ITEMS: usize = 10;
/// How far past the cut the value of an empty field is looked for.
const FIELD_BYTES: usize = 8_000;
/// How many other units, such as a page's footer, may interrupt a list inside an item.
const FOOTER_UNITS: usize = 20;
/// The longest item that is read again in one call.
const ITEM_BYTES: usize = 200_000;

/// Names an unfinished or skipped item by its list and the unit that it starts in.
pub(super) type ItemKey = (Path, usize);

pub(super) struct Seams<'a> {
    pub text: &'a Text,
    pub parts: &'a [Part],
    pub path: &'a Path,
    pub task: &'a Task,
    /// For each item that was read again, the index of the reply, or `None` if that call failed.
    pub completions: &'a HashMap<ItemKey, Option<usize>>,
}

/// The text after a cut in which an item may continue.
struct Rest {
    units: Chunk,
    /// Why it may continue. If true, that text looks like more entries of a list in the item, or like
    /// the line of a field that it lacks. If false, it only lacks a field that the items before have.
    is_alike: bool,
}

impl Seams<'_> {
    /// Completes the `items` at each cut, or adds doubts to them. Each one that should be read
    /// again is added to `unfinished`.
    pub fn check(&self, items: Vec<Node>, unfinished: &mut Vec<(ItemKey, Prompt)>) -> Vec<Node> {
        let (mut done, mut items) = (Vec::<Node>::new(), items.into_iter().peekable());
        while let Some(item) = items.next() {
            let cut = self.chunks(&item).map(|chunk| chunk.end).max().unwrap_or(usize::MAX);
            done.push(item);
            let is_past = |next: &Node| self.chunks(next).all(|chunk| chunk.start >= cut);
            if cut >= self.text.len() || !items.peek().is_none_or(is_past) {
                continue;
            }
            let recent = done.len().saturating_sub(USUAL_ITEMS);
            let recent = &mut done[recent..];
            unfinished.extend(self.complete(recent, items.peek(), cut));
            let Some(last) = recent.last() else { continue };
            // The next chunk may have given the end of an item that has now been read whole.
            let is_end = |next: &Node| {
                let end = last.places().iter().map(|place| place.end).max().unwrap_or(0);
                self.is_completion(last)
                    && is_part_of(next, last)
                    && next.places().iter().all(|it| it.end <= end)
            };
            items.next_if(is_end);
            if let Some(next) = items.peek_mut() {
                self.doubt_lost_values(recent, next);
            }
        }
        self.doubt_values_below(&mut done);
        done
    }

    /// The places of the items that were read again.
    pub fn completed_places(&self, items: &[Node]) -> Vec<Range<usize>> {
        items.iter().filter(|item| self.is_completion(item)).flat_map(Node::places).collect()
    }

    fn is_completion(&self, item: &Node) -> bool {
        self.prompt(item).is_some_and(|prompt| {
            let part = self.completions.get(&(self.path.clone(), prompt.chunk.start));
            part == Some(&Some(item.origin.part as usize))
        })
    }

    fn prompt(&self, node: &Node) -> Option<&Prompt> {
        self.parts.get(node.origin.part as usize).map(|part| &part.prompt)
    }

    fn chunks<'s>(&'s self, item: &'s Node) -> impl Iterator<Item = &'s Chunk> {
        let nodes = item.inner_items().into_iter().chain([item]);
        nodes.filter_map(|node| self.prompt(node)).map(|prompt| &prompt.chunk)
    }

    /// Handles the last of the `recent` items if it is unfinished. The first time, this gives the
    /// call that reads it in full. Once that call is answered, it replaces the item with the
    /// answer.
    fn complete(
        &self,
        recent: &mut [Node],
        next: Option<&Node>,
        cut: usize,
    ) -> Option<(ItemKey, Prompt)> {
        let rest = self.rest(recent, next, cut)?;
        let (last, text) = (recent.len() - 1, self.text);
        let earliest = text.bytes(&self.prompt(&recent[last])?.chunk).start;
        let start = whereabouts(&recent[last.saturating_sub(1)..], earliest).start?;
        let chunk = text.unit_at(start)..rest.units.end;
        let key = (self.path.clone(), chunk.start);
        let answer = match self.completions.get(&key) {
            None if text.bytes(&chunk).len() <= ITEM_BYTES => {
                return Some((key, self.prompt_for(chunk, &recent[..last])));
            }
            answer => answer.copied().flatten(),
        };
        let items = answer.map_or(&[][..], |part| self.parts[part].items(self.path));
        let mut known = recent[last].clone();
        for path in unread_fields(&recent[last], &recent[..last]).keys() {
            if let (field, []) = known.deepest_mut(&path.0) {
                *field = Node::of_tree(Tree::Null);
            }
        }
        let is_whole = |it: &&Node| {
            is_part_of(&known, it) && it.inner_items().len() >= known.inner_items().len()
        };
        let whole = items.iter().find(is_whole);
        if let Some(whole) = whole {
            recent[last] = whole.clone();
        }
        if let Some(rest) =
            self.rest(recent, next, cut).filter(|it| it.is_alike || answer.is_none())
        {
            let message = format!("it may go on in {}, which gave nothing", text.name(&rest.units));
            recent[last].doubts.push(Doubt::of(DoubtKind::NotCovered, Path::default(), message));
        }
        None
    }

    /// The call that reads `chunk` again. The `earlier` items come just before it.
    pub fn prompt_for(&self, chunk: Chunk, earlier: &[Node]) -> Prompt {
        // The call needs the earlier item's values, but not all of the text since that item.
        let mut last = whereabouts(earlier, 0);
        last.start = None;
        let mut prompt = Prompt::of_chunk(self.text, chunk, self.task.clone(), &[last]);
        prompt.last_items = earlier.last().map(|it| shortened(it).to_string()).unwrap_or_default();
        prompt.only.extend(Some(self.path.clone()).filter(|path| !path.0.is_empty()));
        prompt
    }

    /// Where the last of the `recent` items may go on, between the `cut` and the `next` item.
    fn rest(&self, recent: &[Node], next: Option<&Node>, cut: usize) -> Option<Rest> {
        let ((item, earlier), text) = (recent.split_last()?, self.text);
        let unit_of = |place: &Range<usize>| text.unit_at(place.start);
        let start = cut.max(item.places().iter().map(unit_of).max()? + 1);
        let unread = unread_fields(item, earlier);
        // The next item may have taken the line that this one lacks.
        let next_start = |next: &Node| {
            let taken: Vec<_> = unread.keys().filter_map(|it| next.at(it)?.place.clone()).collect();
            let places = next.places().into_iter().filter(|place| !taken.contains(place));
            places.map(|place| unit_of(&place)).filter(|unit| *unit >= cut).min()
        };
        let end = next.map_or(Some(text.len()), next_start).filter(|end| *end > start)?;

        let unread: Vec<_> = unread.into_values().flatten().collect();
        // What is printed on the same line as an item's other fields does not go on below.
        let fields = recent.iter().flat_map(Node::fields).filter_map(|leaf| leaf.place.as_ref());
        let fields: Vec<_> = fields.filter(|it| !unread.contains(it)).map(unit_of).collect();
        let end_of_run = |places: &[Range<usize>], rest: Chunk, other_units: usize| {
            let lines = places.iter().map(unit_of).filter(|unit| !fields.contains(unit));
            text.end_of_run(&Vec::from_iter(BTreeSet::from_iter(lines)), &rest, other_units)
        };
        let entries = recent.iter().rev().take(2).flat_map(Node::inner_items);
        let entries: Vec<_> = entries.flat_map(Node::places).collect();
        let near = start..end.min(text.unit_at(text.bytes(&(start..end)).start + FIELD_BYTES) + 1);
        let end_of_list = end_of_run(&entries, start..end, FOOTER_UNITS);
        let end_of_fields = end_of_run(&unread, near.clone(), near.len());
        if let Some(end) = end_of_list.max(end_of_fields) {
            return Some(Rest { units: start..end, is_alike: true });
        }
        let is_all_shown = self.prompt(item)?.after.end
            >= text.bytes(&(start..end)).start + text.text(&(start..end)).trim_end().len();
        let lacks_a_field = !usual_keys(earlier).iter().all(|key| has(item, key));
        (lacks_a_field && !is_all_shown).then_some(Rest { units: near, is_alike: false })
    }

    /// Doubts the first item of a chunk if it lacks a field that the `recent` items have. A chunk
    /// that is not told of earlier items may not have seen the date or the header that this item
    /// needs.
    fn doubt_lost_values(&self, recent: &[Node], next: &mut Node) {
        let Some((prompt, last)) = self.prompt(next).filter(|it| it.is_blind).zip(recent.last())
        else {
            return;
        };
        let is_shown = |place: &Range<usize>| {
            place.start >= prompt.document[0].start
                || prompt.before.iter().any(|passage| passage.contains(&place.start))
        };
        let usual = usual_keys(recent);
        for (key, field) in last.entries().iter().filter(|(key, _)| has(last, key)) {
            if !has(next, key) && (usual.contains(&&**key) || !field.places().iter().all(is_shown))
            {
                let message = "is empty in the first item of a chunk, though the item before has it, \
                               so it may be printed further up; chunks that are read one at a time \
                               carry such a value";
                let path = Path(vec![Segment::Key(key.clone())]);
                next.doubts.push(Doubt::of(DoubtKind::Distant, path, message));
            }
        }
    }

    /// Doubts each empty field whose value may be printed further down than its chunk was shown.
    /// That can happen where a line such as `Total for Leeds` gives a value to the rows above it.
    fn doubt_values_below(&self, items: &mut [Node]) {
        for key in keys_printed_below(items) {
            let mut next_value = None;
            for item in items.iter_mut().rev() {
                next_value = place_of(item, &key).or(next_value);
                let shown = self.prompt(item).map_or(usize::MAX, |prompt| prompt.after.end);
                if let Some(byte) = next_value.filter(|byte| *byte >= shown && !has(item, &key)) {
                    let message = format!(
                        "is empty, but other items take it from a line below them, and this item's \
                         chunk was not shown the next such line, at byte {}; try larger chunks",
                        self.text.in_input(&(byte..byte)).start
                    );
                    let path = Path(vec![Segment::Key(key.clone())]);
                    item.doubts.push(Doubt::of(DoubtKind::Distant, path, message));
                }
            }
        }
    }
}

/// The fields that the `earlier` items each print for themselves, and that `item` has not read from
/// further down: it left them empty, made them up or copied them. Each comes with its earlier places.
fn unread_fields(item: &Node, earlier: &[Node]) -> BTreeMap<Path, Vec<Range<usize>>> {
    let mut fields: BTreeMap<Path, Vec<Range<usize>>> = BTreeMap::new();
    for earlier in earlier {
        earlier.walk(&mut Path::default(), &mut |path, node| {
            let is_in_list = path.0.iter().any(|step| matches!(step, Segment::Index(_)));
            if let Some(place) = node.place.clone().filter(|_| !is_in_list) {
                fields.entry(path.clone()).or_default().push(place);
            }
        });
    }
    fields.retain(|_, places| places.len() > 1 && places.is_sorted_by(|a, b| a.start < b.start));
    let start = |item: &Node, path: &Path| Some(item.at(path)?.place.as_ref()?.start);
    let (read, mut unread): (BTreeMap<_, _>, _) = fields
        .into_iter()
        .partition(|(path, places)| start(item, path) > places.last().map(|last| last.start));
    // Only a field that is printed after one that was read can have been lost to the cut.
    unread.retain(|path, _| {
        let is_after = |it, other| start(it, other).is_some_and(|at| Some(at) < start(it, path));
        earlier.iter().any(|it| read.keys().any(|other| is_after(it, other)))
    });
    unread
}

/// The keys whose value, where two neighbouring items share it, is more often printed below both of
/// them than not.
fn keys_printed_below(items: &[Node]) -> Vec<String> {
    let mut votes: BTreeMap<&str, isize> = BTreeMap::new();
    for pair in items.windows(2) {
        for (key, _) in pair[0].entries() {
            let shared = place_of(&pair[0], key).filter(|it| place_of(&pair[1], key) == Some(*it));
            let Some(shared) = shared else { continue };
            let [first, second] = [&pair[0], &pair[1]].map(Node::places);
            let own = second.iter().filter(|place| !first.contains(place)).map(|it| it.start).max();
            *votes.entry(key).or_default() +=
                if own.is_some_and(|own| own < shared) { 1 } else { -1 };
        }
    }
    votes.into_iter().filter(|(_, votes)| *votes > 0).map(|(key, _)| key.to_owned()).collect()
}

fn place_of(item: &Node, key: &str) -> Option<usize> {
    Some(item.get(key)?.place.as_ref()?.start)
}

fn has(item: &Node, key: &str) -> bool {
    item.get(key).is_some_and(|field| !field.leaves().is_empty())
}

/// The keys that all of the `items` have a value for, if there are enough items to judge by.
fn usual_keys(items: &[Node]) -> Vec<&str> {
    let first = items.first().filter(|_| items.len() > 2);
    let keys = first.into_iter().flat_map(Node::entries).map(|(key, _)| key.as_str());
    keys.filter(|key| items.iter().all(|item| has(item, key))).collect()
}
