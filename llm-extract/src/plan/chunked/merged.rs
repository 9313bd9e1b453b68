//! Takes values from the parts of a long text, each with its spans and doubts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::copies::copies;
use super::coverage;
use super::places::Placed;
use crate::chunk::{Chunk, Units};
use crate::extracted::Extracted;
use crate::json::Tree;
use crate::report::{Doubt, Path, Repair, Segment};
use crate::schema::{Document, Holds, Slot};

/// What one chunk gave.
pub(super) struct Part {
    pub chunk: Chunk,
    pub tree: Tree,
    pub repairs: Vec<Repair>,
    pub spans: Vec<(Path, Range<usize>)>,
    doubts: Vec<Doubt>,
}

impl Part {
    pub fn new(chunk: Chunk, read: Extracted<()>) -> Self {
        let Extracted { tree, repairs, grounding, doubts, .. } = read;
        Self { chunk, tree, repairs, spans: grounding.into_spans().collect(), doubts }
    }
}

/// A value, and the part that gave it.
pub(super) type Reading<'a> = (&'a Part, &'a Tree);

/// The evidence for the values that were taken so far.
pub(super) struct Merged<'a> {
    units: &'a Units,
    pub parts: &'a [Part],
    pub spans: Vec<(Path, Range<usize>)>,
    pub doubts: Vec<Doubt>,
}

impl<'a> Merged<'a> {
    pub fn new(units: &'a Units, parts: &'a [Part]) -> Self {
        Self { units, parts, spans: Vec::new(), doubts: Vec::new() }
    }

    /// The different values of a slot. Each is from the first part that found it in the text, if
    /// any did. An empty text is a part's way of saying that it has none, so it stands only if
    /// no part has more.
    pub fn readings(&self, document: &Document, slot: &Slot<'a>) -> Vec<Reading<'a>> {
        let has_span =
            |part: &Part| part.spans.iter().any(|(path, _)| path.0.starts_with(&slot.path.0));
        let mut readings: Vec<Reading> = Vec::new();
        for (part, value) in slot.values.iter().map(|&(part, value)| (&self.parts[part], value)) {
            match readings.iter_mut().find(|known| document.agree(&slot.path, [known.1, value])) {
                Some(known) if !has_span(known.0) && has_span(part) => *known = (part, value),
                Some(_) => {}
                None if document.agree(&slot.path, [value, &Tree::Null]) => {}
                None => readings.push((part, value)),
            }
        }
        if readings.is_empty() {
            readings.extend(slot.values.first().map(|&(part, value)| (&self.parts[part], value)));
        }
        readings
    }

    pub fn value(&mut self, path: &Path, (part, value): Reading) -> Tree {
        self.take_evidence(part, |found| found.0.starts_with(&path.0).then_some(found));
        value.clone()
    }

    /// Joins the parts' items in order, less those that two parts read at the same place.
    pub fn list(&mut self, slot: &Slot) -> Option<Tree> {
        let mut lists = vec![Vec::new(); self.parts.len()];
        slot.values.iter().for_each(|(part, list)| lists[*part] = list.children());
        let place =
            |(part, items): (&Part, &Vec<_>)| Placed::new(self.units, part.chunk.clone(), items);
        let placed: Vec<_> = self.parts.iter().zip(&lists).map(place).collect();
        let lists: Vec<_> = placed.iter().zip(lists).collect();
        let copies = copies(self.units, &lists);

        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        for (at, (_, list)) in lists.iter().enumerate() {
            let mut indexes = HashMap::new();
            for (index, &item) in list.iter().enumerate().filter(|it| !copies.contains(&(at, it.0)))
            {
                if slot.holds == Holds::List || seen.insert(item.to_string()) {
                    indexes.insert(index, items.len());
                    items.push(item.clone());
                }
            }
            self.take_evidence(&self.parts[at], |mut path| {
                if let Some(Segment::Index(index)) = path.0.get_mut(slot.path.0.len()) {
                    *index = *indexes.get(index)?;
                }
                path.0.starts_with(&slot.path.0).then_some(path)
            });
        }
        if slot.holds == Holds::List {
            self.doubts.extend(coverage::doubts(
                self.units,
                &placed.iter().collect::<Vec<_>>(),
                &slot.path,
            ));
        }
        (!items.is_empty()).then_some(Tree::List(items))
    }

    /// Keeps the doubts about what a part did not give, such as a second opinion that has a value.
    pub fn add_other_doubts(&mut self, slots: &[Slot]) {
        for (at, part) in self.parts.iter().enumerate() {
            let is_given = |slot: &&Slot| {
                slot.holds != Holds::Value || slot.values.iter().any(|it| it.0 == at)
            };
            let is_other = |path: &Path| {
                !slots.iter().filter(is_given).any(|it| path.0.starts_with(&it.path.0))
            };
            let others = part
                .doubts
                .iter()
                .filter_map(|it| it.clone().moved(|path| Some(path).filter(is_other)));
            for doubt in others {
                if !self.doubts.contains(&doubt) {
                    self.doubts.push(doubt);
                }
            }
        }
    }

    /// Takes a part's spans and doubts, at the paths that `to` makes of theirs.
    fn take_evidence(&mut self, part: &Part, to: impl Fn(Path) -> Option<Path>) {
        self.spans.extend(
            part.spans.iter().filter_map(|(path, span)| Some((to(path.clone())?, span.clone()))),
        );
        self.doubts.extend(part.doubts.iter().filter_map(|doubt| doubt.clone().moved(&to)));
    }
}
