//! An object whose keys are divided among several types, as with flattened fields or an internally
//! tagged variant.

use super::object::assign_key;
use crate::read::coerce::spelling::{Match, find};
use crate::read::expected::wrong_body;
use crate::read::unknown::{Absent, drop_keys};
use crate::read::{Node, Reader};
use crate::report::RepairKind;
use crate::shape::{Body, Field};

/// The keys of shared objects that have been claimed, which means that some type has read them.
#[derive(Default)]
pub(crate) struct Claims {
    by_token: Vec<bool>,
    in_order: Vec<usize>,
    /// The optional fields that were absent. Each has its object, and the number of claimed keys at
    /// the time.
    absent: Vec<(Node, usize, &'static Field)>,
}

impl Claims {
    #[inline]
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn has(&self, key: usize) -> bool {
        self.by_token.get(key) == Some(&true)
    }

    pub fn since(&self, len: usize) -> &[usize] {
        &self.in_order[len..]
    }

    pub fn add(&mut self, key: usize) {
        if self.by_token.len() <= key {
            self.by_token.resize(key + 1, false);
        }
        self.by_token[key] = true;
        self.in_order.push(key);
    }

    pub fn note_absent(&mut self, object: Node, field: &'static Field) {
        self.absent.push((object, self.len(), field));
    }

    /// Releases all claimed keys except the first `keep`.
    pub fn release(&mut self, keep: usize) {
        while self.absent.pop_if(|(_, claims, _)| *claims > keep).is_some() {}
        for key in self.in_order.drain(keep.min(self.len())..) {
            self.by_token[key] = false;
        }
    }
}

/// The keys that a map or a free-form value reads. In a shared object it takes all that are left.
pub(crate) fn take_keys(
    reader: &mut Reader<'_>,
    node: Node,
    wanted: impl Fn(&str) -> bool,
) -> Vec<usize> {
    let doc = reader.doc;
    if !node.is(Node::SHARED) {
        return doc.keys(node.index()).collect();
    }
    let is_free = |&key: &usize| !reader.claims.has(key) && wanted(&doc.string(key));
    let keys: Vec<_> = doc.keys(node.index()).filter(is_free).collect();
    keys.iter().for_each(|&key| reader.claims.add(key));
    keys
}

/// Claims the key `name` and returns its value, which may be absent. Returns `None` if the key has
/// two different values.
pub(crate) fn take_key(reader: &mut Reader<'_>, node: Node, name: &str) -> Option<Node> {
    let (doc, mut slot, mut is_valid) = (reader.doc, Node::ABSENT, true);
    for coerce in [false, reader.options.coerce] {
        if !slot.is_absent() {
            break;
        }
        for key in doc.keys(node.index()) {
            let found = find(&doc.string(key), [(0, name, &[][..])].into_iter(), coerce);
            if matches!(found, Match::None) || reader.claims.has(key) {
                continue;
            }
            if matches!(found, Match::Alike(_)) {
                reader.coerced(RepairKind::Spelling, key, name.into());
            }
            is_valid &= assign_key(reader, &mut slot, key, true);
        }
    }
    is_valid.then_some(slot)
}

/// Handles the keys that no type claimed. Returns false if that gave an issue.
#[cold]
pub(crate) fn close_shared(
    reader: &mut Reader<'_>,
    node: Node,
    claims: usize,
    body: &'static Body,
    deny: bool,
) -> bool {
    let doc = reader.doc;
    let left: Vec<_> = doc.keys(node.index()).filter(|&key| !reader.claims.has(key)).collect();
    if reader.claims.len() == claims && !left.is_empty() {
        return wrong_body(reader, node, body).unwrap_or(false);
    }
    let mut absent = Vec::new();
    while let Some((.., field)) = reader.claims.absent.pop_if(|it| it.0.index() >= node.index()) {
        absent.push(field);
    }
    let is_valid = drop_keys(reader, &left, absent.into_iter().map(Absent::of), &body, deny);
    reader.claims.release(claims);
    is_valid
}
