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
    id: std::any::TypeId,
    coerce: bool,
    deny_unknown: bool,
    claims: usize,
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
    named: &'static Named,
    body: &'static Enum,
    content: Content<'c>,
}

impl Choice<'_> {
    /// The tagged variants are one candidate, at the index of the first.
    fn candidates(&self) -> impl Iterator<Item = usize> + use<> {
        let variants = self.body.variants.iter().enumerate();
        variants.filter(|(index, variant)| *index == 0 || variant.untagged).map(|(index, _)| index)
    }

    fn read(&mut self, reader: &mut Reader<'_>, index: usize) -> bool {
        match self.body.variants[index].untagged {
            true => (self.content)(reader, index, self.node),
            false => matches!(
                reader.tagged(self.node, &self.named.body, self.body, self.content),
                Outcome::Read
            ),
        }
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
        let Options { coerce, deny_unknown, .. } = self.options;
        let claims = if node.is(Node::SHARED) { self.claims.len() } else { 0 };
        let trial = Trial { node, id: named.type_id, coerce, deny_unknown, claims };
        // A variant that holds the enum itself would try the same value for ever.
        if self
            .trials
            .open
            .iter()
            .rev()
            .take_while(|t| t.node == node)
            .any(|t| t.id == named.type_id)
        {
            return Outcome::Other;
        }
        let mut choice = Choice { node, named, body, content };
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
