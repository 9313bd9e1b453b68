//! Finds where a reply's values are in the text, grounded or not, and which of them the model can
//! only have taken from the context.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::node::{Node, Value};
use super::part::Prompt;
use super::text::Text;
use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path, Segment};
use crate::schema::Described;
use crate::text::excerpt;

/// How far below the start of an item its other values are still taken to be its own.
const RECORD_BYTES: usize = 1_000;

type Place = Option<Range<usize>>;

/// Sets the `place` and `is_borrowed` of each leaf of a chunk's `value`. If the chunk was not told
/// what earlier chunks gave, this also doubts each value whose only evidence is in distant context.
pub(super) fn mark(value: &mut Node, text: &Text, prompt: &Prompt, described: &Described) {
    let own = text.bytes(&prompt.chunk);
    let source = |passages: &[&[Range<usize>]]| {
        Source::of(passages.concat().iter().map(|it| (text.passage(it).into(), Some(it.start))))
    };
    let to_end = own.start..own.end.max(prompt.after.end).max(prompt.document[0].end);
    let (own_only, to_end) = (std::slice::from_ref(&own), std::slice::from_ref(&to_end));
    let (distant, near) = prompt.before.split_at(prompt.before.len().saturating_sub(1));
    let finder = Finder {
        described,
        has_ditto_row: has_ditto_row(text.passage(&own)),
        all: source(&[to_end, &prompt.before]),
        up_to_cut: source(&[own_only, &prompt.before]),
        own_only: source(&[own_only]),
        close_and_distant: prompt.is_blind.then(|| (source(&[to_end, near]), source(&[distant]))),
        own: own.clone(),
    };
    finder.mark(value, &mut Path::default());
}

/// Whether a line has only ditto marks or empty cells, so that it repeats the row above without
/// printing any of its values.
pub(super) fn has_ditto_row(text: &str) -> bool {
    let is_mark = |c: char| "\"'“”„″〃,;|".contains(c);
    let is_ditto = |line: &str| line.chars().all(|c| is_mark(c) || c.is_whitespace());
    text.lines().any(|line| line.contains(is_mark) && is_ditto(line))
}

/// The text and the kind by which a leaf is searched for. Nulls and `bool`s have none.
pub(super) fn sought(leaf: &Node) -> Option<(&str, SoughtKind)> {
    match leaf.scalar()? {
        Tree::Number(number) => Some((number, SoughtKind::Number)),
        Tree::Text(text) if !leaf.is_blank() => Some((text.trim(), SoughtKind::TextOrDate)),
        _ => None,
    }
}

/// The start of each place that only one of the `items` has. A place that several share, such as
/// that of an account number, does not show where any of them starts.
pub(super) fn unshared(items: &[Node]) -> HashSet<usize> {
    let mut owners: HashMap<usize, Option<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        for place in item.places() {
            let owner = owners.entry(place.start).or_insert(Some(index));
            *owner = owner.filter(|&owner| owner == index);
        }
    }
    owners.into_iter().filter_map(|(start, owner)| owner.map(|_| start)).collect()
}

/// For each item, the units of the places that no other item has.
pub(super) fn own_units(text: &Text, items: &[Node]) -> Vec<Vec<usize>> {
    let unshared = unshared(items);
    let units = |item: &Node| {
        let own = item.places().into_iter().filter(|place| unshared.contains(&place.start));
        own.flat_map(|place| text.around(&place, 0)).collect()
    };
    items.iter().map(units).collect()
}

/// The units that any part of the `values` was found in.
pub(super) fn taken_units<'n>(
    text: &Text,
    values: impl Iterator<Item = &'n Node>,
) -> HashSet<usize> {
    values.flat_map(Node::places).map(|place| text.unit_at(place.start)).collect()
}

struct Finder<'a> {
    described: &'a Described,
    own: Range<usize>,
    has_ditto_row: bool,
    /// The text to search, three ways: the chunk with all of its context, the chunk with the
    /// context before it, and the chunk alone.
    all: Source,
    up_to_cut: Source,
    own_only: Source,
    /// For a chunk that is not told of earlier items: the text that adjoins it on both sides, and
    /// the rest of its context.
    close_and_distant: Option<(Source, Source)>,
}

impl Finder<'_> {
    /// Locates the items of each list together, since their order helps. Any other value is treated
    /// as a list of one item.
    fn mark(&self, node: &mut Node, path: &mut Path) {
        let is_quoted = self.is_quoted(path);
        match &mut node.value {
            Value::Object(entries) if !is_quoted => {
                for (key, entry) in entries {
                    path.0.push(Segment::Key(key.clone()));
                    self.mark(entry, path);
                    path.0.pop();
                }
            }
            Value::List(items) if !is_quoted => self.mark_items(items, path, true),
            _ => self.mark_items(std::slice::from_mut(node), path, false),
        }
    }

    fn is_quoted(&self, path: &Path) -> bool {
        self.described.has_quotes && self.described.graph.marks_at(path).is_quoted
    }

    fn mark_items(&self, items: &mut [Node], path: &Path, is_list: bool) {
        let mut places = self.locate(&self.all, items, path, is_list);
        // A similar item after the cut may match just as well. Prefer a place in the chunk, if no
        // other item has it.
        if places.iter().flatten().flatten().any(|place| place.start >= self.own.end) {
            let (mut used, count) = (HashSet::new(), |it: &[Place]| it.iter().flatten().count());
            let before_cut = self.locate(&self.up_to_cut, items, path, is_list);
            for (places, here) in places.iter_mut().zip(before_cut) {
                let starts = here.iter().flatten().map(|place| place.start);
                let starts: HashSet<_> = starts.filter(|at| self.own.contains(at)).collect();
                if !starts.is_empty() && used.is_disjoint(&starts) && count(&here) >= count(places)
                {
                    *places = here;
                }
                used.extend(starts);
            }
        }
        for (item, places) in items.iter_mut().zip(places) {
            let mut places = places.into_iter();
            item.visit_mut(&mut |node| node.place = places.next().flatten());
        }
        self.mark_borrowed(items);
        if let Some((close, distant)) = &self.close_and_distant {
            doubt_distant(items, close, distant);
        }
    }

    /// For each item, the place of each of its nodes. A quoted value is where its quote is.
    fn locate(
        &self,
        source: &Source,
        items: &[Node],
        path: &Path,
        is_list: bool,
    ) -> Vec<Vec<Place>> {
        let (mut places, mut wanted, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for (index, item) in items.iter().enumerate() {
            let (mut of_item, mut path) = (Vec::new(), path.clone());
            path.0.extend(is_list.then_some(Segment::Index(index)));
            let mut quote: Option<(usize, Place)> = None;
            item.walk(&mut path, &mut |path, node| {
                let span = node.spans.first().map(|(_, span)| span.clone());
                quote = quote.take().filter(|(depth, _)| path.0.len() > *depth);
                if quote.is_none() && self.is_quoted(path) {
                    quote = Some((path.0.len(), span.clone()));
                }
                if let Some((value, kind)) = sought(node).filter(|_| quote.is_none()) {
                    slots.push((index, of_item.len()));
                    wanted.push(Sought { path: path.clone(), value: value.to_owned(), kind });
                }
                of_item.push(quote.as_ref().map_or(span, |(_, place)| place.clone()));
            });
            places.push(of_item);
        }
        for ((item, node), evidence) in slots.into_iter().zip(source.locate(&wanted)) {
            if let Evidence::Present { span: Some(span), .. } = evidence {
                places[item][node] = Some(span);
            }
        }
        places
    }

    /// Marks the values that the model must have taken from the context.
    ///
    /// Where rows repeat, a value may have been located in the context though it came from the chunk.
    /// So it is marked only if the chunk prints it less often than the reply has it.
    fn mark_borrowed(&self, items: &mut [Node]) {
        let is_outside =
            |leaf: &Node| leaf.place.as_ref().is_some_and(|it| !self.own.contains(&it.start));
        let mut uses: HashMap<_, usize> = HashMap::new();
        for value in items.iter().flat_map(Node::leaves).filter_map(sought) {
            *uses.entry(value).or_default() += 1;
        }
        let mut printed = HashMap::new();
        let mut borrowed = Vec::new();
        for item in &*items {
            let leaves = item.leaves();
            let mut counts = Vec::new();
            for leaf in leaves.iter().filter(|leaf| is_outside(leaf)) {
                counts.push(sought(leaf).map_or((0, 1), |value| {
                    let count = || self.own_only.spans(value.0, value.1).len();
                    (*printed.entry(value).or_insert_with(count), uses[&value])
                }));
            }
            // The chunk may have extra occurrences of a value by chance, so the counts are trusted
            // only if it has all of the item's values.
            let has_all = counts.iter().all(|(printed, _)| *printed > 0);
            let has_room = |(printed, used)| printed == used || (printed > used && has_all);
            borrowed.extend(counts.into_iter().map(|it| !has_room(it) && !self.has_ditto_row));
        }
        let mut borrowed = borrowed.into_iter();
        for item in items {
            item.visit_mut(&mut |node| {
                if node.scalar().is_some() && !node.is_blank() && is_outside(node) {
                    node.is_borrowed = borrowed.next().unwrap_or(false);
                }
            });
        }
    }
}

/// Doubts each value whose only evidence is in the `distant` context. An occurrence in the `close`
/// text is evidence too, unless it is well below the value's item.
fn doubt_distant(items: &mut [Node], close: &Source, distant: &Source) {
    let (unshared, mut known) = (unshared(items), HashMap::new());
    let mut evidence = |value: &str, kind| {
        let find = || {
            let far = distant.spans(value, kind).pop()?;
            Some((far, close.spans(value, kind).first().map(|span| span.start)))
        };
        known.entry((value.to_owned(), kind)).or_insert_with(find).clone()
    };
    for item in items {
        let own = item.places().into_iter().map(|it| it.start).filter(|it| unshared.contains(it));
        let end = own.max().map_or(usize::MAX, |start| start + RECORD_BYTES);
        item.visit_mut(&mut |leaf| {
            let Some((value, kind)) = sought(leaf) else { return };
            let Some((far, first_close)) = evidence(value, kind) else { return };
            if first_close.is_none_or(|start| start > end) {
                let message = format!(
                    "\"{}\" is only in distant context, at bytes {far:?}, and the text in between \
                     may have changed it; chunks that are read one at a time carry such a value",
                    excerpt(value, 60)
                );
                leaf.doubts.push(Doubt::of(DoubtKind::Distant, Path::default(), message));
            }
        });
    }
}
