//! Finds where a chunk's items are in the text, grounded or not.

use std::collections::HashSet;
use std::ops::Range;

use crate::chunk::{Chunk, Units};
use crate::grounding::{Evidence, Sought, SoughtKind, Source};
use crate::json::Tree;
use crate::report::{Path, Segment};

/// The items of one list that one chunk gave.
pub(super) struct Placed {
    pub chunk: Chunk,
    pub items: Vec<Item>,
    /// Whether the model may well have stopped early: the chunk is the rest of one in which it
    /// did, or it gave as many items as it has stopped after.
    pub is_suspect: bool,
}

pub(super) struct Item {
    /// Where its values were found: in its chunk, or in that chunk's context.
    pub spans: Vec<Range<usize>>,
    /// Whether all of its strings and numbers were.
    pub is_all_found: bool,
}

impl Placed {
    pub fn new(units: &Units, chunk: Chunk, trees: &[&Tree]) -> Self {
        let (own, before) = (units.bytes(&chunk), units.before(&chunk));
        let up_to = |end: usize| {
            let passages = std::iter::once(own.start..end).chain(before.iter().cloned());
            let source = Source::of(passages.map(|it| (units.passage(&it).into(), Some(it.start))));
            locate(&source, trees).into_iter().map(Item::new).collect::<Vec<_>>()
        };
        // The chunk and what follows it are one passage here, since an item may lie across the cut.
        let mut items = up_to(own.end.max(units.after(&chunk).end));
        // A like item past the cut may fit as well. One that has a place to itself here is from here.
        if items.iter().flat_map(|item| &item.spans).any(|span| span.start >= own.end) {
            let mut used = HashSet::new();
            for (item, here) in items.iter_mut().zip(up_to(own.end)) {
                let starts = here.spans.iter().map(|span| span.start).filter(|at| own.contains(at));
                let starts: HashSet<_> = starts.collect();
                if !starts.is_empty()
                    && used.is_disjoint(&starts)
                    && here.spans.len() >= item.spans.len()
                {
                    *item = here;
                }
                used.extend(starts);
            }
        }
        Self { chunk, items, is_suspect: false }
    }
}

impl Item {
    fn new(spans: Vec<Option<Range<usize>>>) -> Self {
        let is_all_found = spans.iter().all(Option::is_some);
        Self { is_all_found, spans: spans.into_iter().flatten().collect() }
    }
}

/// For each item, the span of each of its strings and numbers, if `source` has it.
pub(super) fn locate(source: &Source, items: &[&Tree]) -> Vec<Vec<Option<Range<usize>>>> {
    let (mut sought, mut counts) = (Vec::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        let known = sought.len();
        leaves(item, &mut Path(vec![Segment::Index(index)]), &mut sought);
        counts.push(sought.len() - known);
    }
    let mut spans = source.locate(&sought).into_iter().map(|evidence| match evidence {
        Evidence::Present { span, .. } => span,
        Evidence::Absent => None,
    });
    counts.into_iter().map(|count| spans.by_ref().take(count).collect()).collect()
}

fn leaves(tree: &Tree, path: &mut Path, sought: &mut Vec<Sought>) {
    let mut under = |segment, child| {
        path.0.push(segment);
        leaves(child, path, sought);
        path.0.pop();
    };
    let (value, kind) = match tree {
        Tree::List(items) => {
            return items.iter().enumerate().for_each(|(at, it)| under(Segment::Index(at), it));
        }
        Tree::Object(entries) => {
            return entries.iter().for_each(|(key, it)| under(Segment::Key(key.clone()), it));
        }
        Tree::Number(number) => (number.as_str(), SoughtKind::Number),
        Tree::Text(text) if !text.trim().is_empty() => (text.trim(), SoughtKind::TextOrDate),
        _ => return,
    };
    sought.push(Sought { path: path.clone(), value: value.to_owned(), kind });
}
