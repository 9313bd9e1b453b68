//! Chooses among untagged variants by trying them.
//!
//! The first that fits wins, as in serde, unless it drops a key that another variant has a field
//! for: `Open { id }` must not take `{"id": "a", "cents": "250"}` from `Paid { id, cents }`.
//!
//! Each choice made inside another trial is remembered. Without that, the work is exponential in
//! the depth.

use std::collections::BTreeMap;

use super::variant::{Content, Outcome, read_tagged};
use crate::json::Kind;
use crate::read::{Node, Options, Reader};
use crate::shape::{Enum, Named};

/// The key under which a choice is remembered: the value, the enum, and everything else that the
/// choice depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trial {
    node: Node,
    id: UnionId,
    coerce: bool,
    deny_unknown: bool,
    claims: usize,
}

/// Identifies an untagged enum, or a union in a loaded schema.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UnionId {
    Derived(std::any::TypeId),
    /// The address of a type that was loaded at run time.
    #[cfg(feature = "json-schema")]
    Loaded(usize),
}

#[derive(Default)]
pub(crate) struct Trials {
    /// The trials in progress, the outermost first.
    open: Vec<Trial>,
    /// The variant that each finished trial chose.
    choices: BTreeMap<Trial, Option<usize>>,
    /// The unknown keys that the trials in progress have dropped.
    dropped: Vec<usize>,
    /// The keys that were matched to a field. It is `Some` only while they are being collected.
    pub named: Option<Vec<usize>>,
}

impl Trials {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn note_dropped(&mut self, key: usize) {
        if !self.is_empty() {
            self.dropped.push(key);
        }
    }
}

/// The choice of a variant for one value.
struct Choice<'c> {
    node: Node,
    count: usize,
    content: Content<'c>,
    /// For each candidate, the sorted keys that it has a field for. Few choices need them, so they
    /// are collected on first use.
    named: Option<Vec<Vec<usize>>>,
}

impl Choice<'_> {
    fn candidates(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.count
    }

    fn read(&mut self, reader: &mut Reader<'_>, index: usize) -> bool {
        (self.content)(reader, index, self.node)
    }

    /// Runs `trial` under `options`, and then discards the issues and notes that it made.
    fn quietly<T>(
        reader: &mut Reader<'_>,
        options: Options,
        trial: impl FnOnce(&mut Reader<'_>) -> T,
    ) -> T {
        let (mark, dropped) = (reader.mark(), reader.trials.dropped.len());
        let saved = (reader.options, reader.issues.quiet);
        let taken = (reader.conversions.verdict.take(), reader.trials.named.take());
        (reader.options, reader.issues.quiet) = (options, true);
        let result = trial(reader);
        (reader.options, reader.issues.quiet) = saved;
        (reader.conversions.verdict, reader.trials.named) = taken;
        reader.trials.dropped.truncate(dropped);
        reader.rewind(mark);
        result
    }

    fn named(&mut self, reader: &mut Reader<'_>) -> &[Vec<usize>] {
        let named_by = |choice: &mut Self, reader: &mut Reader<'_>, index| {
            Self::quietly(reader, reader.options, |reader| {
                reader.trials.named = Some(Vec::new());
                choice.read(reader, index);
                let mut keys = reader.trials.named.take().unwrap_or_default();
                keys.sort_unstable();
                keys
            })
        };
        if self.named.is_none() {
            self.named = Some(self.candidates().map(|it| named_by(self, reader, it)).collect());
        }
        self.named.as_deref().unwrap_or_default()
    }

    /// Whether a candidate can be read under `options` without dropping a key that another
    /// candidate has a field for. If `valid` is set, it must also pass its `validate` rules.
    fn fits(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        options: Options,
        valid: bool,
    ) -> bool {
        let (doc, node) = (reader.doc, self.node);
        let dropped = Self::quietly(reader, options, |reader| {
            let (issues, earlier) = (reader.issues.count(), reader.trials.dropped.len());
            let fits = self.read(reader, index) && (!valid || reader.issues.count() == issues);
            let mut dropped = fits.then(|| reader.trials.dropped.split_off(earlier))?;
            if node.is(Node::SHARED) {
                dropped.extend(doc.keys(node.index()).filter(|&key| !reader.claims.has(key)));
            }
            Some(dropped)
        });
        dropped.is_some_and(|dropped| {
            let mut values = dropped.iter().filter(|&key| doc.kind(key + 1) != Kind::Null);
            values.all(|key| self.named(reader).iter().all(|keys| keys.binary_search(key).is_err()))
        })
    }

    /// Reports the issues of the one candidate that has fields for the most keys. They tell a model
    /// more than a list of all the candidates does.
    fn report_closest(&mut self, reader: &mut Reader<'_>) -> Outcome {
        let counts: Vec<_> = self.named(reader).iter().map(Vec::len).collect();
        let max = counts.iter().max().filter(|&&max| max > 0);
        let mut closest = self.candidates().filter(|&index| counts.get(index) == max);
        let Some(index) = closest.next().filter(|_| closest.next().is_none()) else {
            return Outcome::Other;
        };
        let mark = reader.mark();
        if !self.read(reader, index) && reader.issues.count() > mark.issues {
            return Outcome::Failed;
        }
        reader.rewind(mark);
        Outcome::Other
    }

    /// Picks the first candidate that fits without coercion. Failing that, it picks one that fits
    /// with coercion, but only if no other does.
    fn choose(&mut self, reader: &mut Reader<'_>) -> Option<usize> {
        let options = reader.options;
        let plain = Options { coerce: false, ..options };
        let exact =
            options.closest_variant.then_some((Options { deny_unknown: true, ..plain }, true));
        for (options, valid) in exact.into_iter().chain([(plain, false)]) {
            if let Some(index) =
                self.candidates().find(|&index| self.fits(reader, index, options, valid))
            {
                return Some(index);
            }
        }
        let mut coerced = self
            .candidates()
            .filter(|&index| options.coerce && self.fits(reader, index, options, false));
        coerced.next().filter(|_| coerced.next().is_none())
    }
}

pub(crate) fn read_untagged(
    reader: &mut Reader<'_>,
    node: Node,
    named: &'static Named,
    body: &'static Enum,
    content: Content<'_>,
) -> Outcome {
    // The tagged variants come first, and together are the first candidate.
    let tagged = body.variants.iter().take_while(|variant| !variant.untagged).count();
    let skipped = tagged.saturating_sub(1);
    let read = &mut |reader: &mut Reader<'_>, index: usize, node| match index + skipped {
        index if index >= tagged => content(reader, index, node),
        _ => matches!(read_tagged(reader, node, &named.body, body, content), Outcome::Read),
    };
    read_one_of(reader, node, UnionId::Derived(named.type_id), body.variants.len() - skipped, read)
}

/// Chooses among `count` candidates, and reads the value as the chosen one.
pub(crate) fn read_one_of(
    reader: &mut Reader<'_>,
    node: Node,
    id: UnionId,
    count: usize,
    content: Content<'_>,
) -> Outcome {
    let Options { coerce, deny_unknown, .. } = reader.options;
    let claims = if node.is(Node::SHARED) { reader.claims.len() } else { 0 };
    let trial = Trial { node, id, coerce, deny_unknown, claims };
    // A variant that holds the enum itself would try the same value for ever.
    if reader.trials.open.iter().rev().take_while(|t| t.node == node).any(|t| t.id == id) {
        return Outcome::Other;
    }
    let mut choice = Choice { node, count, content, named: None };
    reader.trials.open.push(trial);
    let chosen =
        reader.trials.choices.get(&trial).copied().unwrap_or_else(|| choice.choose(reader));
    if reader.trials.open.len() > 1 && reader.kind(node).is_container() {
        reader.trials.choices.insert(trial, chosen);
    }
    let outcome = match chosen {
        Some(index) => choice.read(reader, index).into(),
        None if reader.issues.quiet => Outcome::Other,
        None => choice.report_closest(reader),
    };
    reader.trials.open.pop();
    if reader.trials.is_empty() {
        reader.trials.choices.clear();
        reader.trials.dropped.clear();
    }
    outcome
}
