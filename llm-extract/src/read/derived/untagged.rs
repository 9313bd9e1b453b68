//! Chooses among untagged variants by trying them.
//!
//! Each choice made inside another trial is remembered. Without that, the work is exponential in
//! the depth.

use std::collections::BTreeMap;

use super::variant::{Content, Outcome};
use crate::read::{Node, Options, Reader};
use crate::shape::{Enum, Named};

/// A value, the enum that it is tried as, and all else that the choice depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trial {
    node: Node,
    id: UnionId,
    coerce: bool,
    deny_unknown: bool,
    claims: usize,
}

/// Tells one set of choices from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UnionId {
    Derived(std::any::TypeId),
}

#[derive(Default)]
pub(crate) struct Trials {
    /// Those under way, the outermost first.
    open: Vec<Trial>,
    /// The variant that each finished one chose.
    choices: BTreeMap<Trial, Option<usize>>,
}

impl Trials {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }
}

struct Choice<'c> {
    node: Node,
    count: usize,
    content: Content<'c>,
}

impl Choice<'_> {
    fn candidates(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.count
    }

    fn read(&mut self, reader: &mut Reader<'_>, index: usize) -> bool {
        (self.content)(reader, index, self.node)
    }

    /// Whether a candidate can be read under `options` and, if `valid`, keeps its rules. Leaves no trace.
    fn fits(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        options: Options,
        valid: bool,
    ) -> bool {
        let mark = reader.mark();
        let saved = (reader.options, reader.issues.quiet, reader.conversions.verdict.take());
        (reader.options, reader.issues.quiet) = (options, true);
        let fits = self.read(reader, index) && (!valid || reader.issues.count() == mark.issues);
        (reader.options, reader.issues.quiet, reader.conversions.verdict) = saved;
        reader.rewind(mark);
        fits
    }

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

impl Reader<'_> {
    pub(crate) fn untagged(
        &mut self,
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
            _ => matches!(reader.tagged(node, &named.body, body, content), Outcome::Read),
        };
        self.one_of(node, UnionId::Derived(named.type_id), body.variants.len() - skipped, read)
    }

    /// Chooses among `count` candidates, and reads the value as the chosen one.
    pub(crate) fn one_of(
        &mut self,
        node: Node,
        id: UnionId,
        count: usize,
        content: Content<'_>,
    ) -> Outcome {
        let Options { coerce, deny_unknown, .. } = self.options;
        let claims = if node.is(Node::SHARED) { self.claims.len() } else { 0 };
        let trial = Trial { node, id, coerce, deny_unknown, claims };
        // A variant that holds the enum itself would try the same value for ever.
        if self.trials.open.iter().rev().take_while(|t| t.node == node).any(|t| t.id == id) {
            return Outcome::Other;
        }
        let mut choice = Choice { node, count, content };
        self.trials.open.push(trial);
        let chosen =
            self.trials.choices.get(&trial).copied().unwrap_or_else(|| choice.choose(self));
        if self.trials.open.len() > 1 && self.kind(node).is_container() {
            self.trials.choices.insert(trial, chosen);
        }
        let outcome = chosen.map_or(Outcome::Other, |index| choice.read(self, index).into());
        self.trials.open.pop();
        if self.trials.is_empty() {
            self.trials.choices.clear();
        }
        outcome
    }
}
