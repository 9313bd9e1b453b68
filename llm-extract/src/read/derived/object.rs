//! Matches an object's keys to a struct's fields.

use crate::json::{Doc, Kind};
use crate::read::coerce::envelope::is_about_answer;
use crate::read::coerce::spelling::{Candidate, Index, Match, find};
use crate::read::coerce::structure::is_wrapper;
use crate::read::derived::shared::close_shared;
use crate::read::types::tuple::match_items;
use crate::read::unknown::{Absent, drop_keys};
use crate::read::{At, Node, Note, Outline, Reader, Step};
use crate::report::{Issue, RepairKind};
use crate::shape::{Body, Field, Object};

/// Above this many fields and keys, an index is quicker than comparing each with each.
const MANY_FIELDS: usize = 32;

/// An object or tuple whose keys have been matched to fields. `slots` has each field's value.
pub struct Opened<const N: usize> {
    pub(crate) body: &'static Body,
    pub(crate) node: Node,
    pub(crate) slots: [Node; N],
    pub(crate) state: State,
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    /// False if the keys had an issue.
    pub is_valid: bool,
    /// Set if this type shares its object with flattened fields. It is the number of keys that had
    /// been claimed when the object was opened.
    pub claims: Option<usize>,
}

impl<const N: usize> Opened<N> {
    #[inline]
    pub fn at(&self, index: usize) -> At {
        At { body: self.body, index, node: self.slots[index], owner: self.node }
    }
}

pub(crate) fn named(
    fields: &'static [Field],
) -> impl Iterator<Item = (usize, &'static str, &'static [&'static str])> + Clone {
    let own = fields.iter().enumerate().filter(|(_, field)| !field.is_flatten());
    own.map(|(index, field)| (index, field.name, field.aliases))
}

/// The usual case: the keys are the fields' exact names, in the fields' order.
///
/// Once it is inlined in a type's reader, the names are constants and need no call to compare.
#[cfg_attr(not(debug_assertions), inline(always))]
fn match_in_order<const N: usize>(
    doc: Doc<'_>,
    node: Node,
    fields: &[Field],
    slots: &mut [Node; N],
) -> bool {
    let mut key = node.index() + 1;
    for (field, slot) in fields.iter().zip(slots) {
        let token = doc.token(key);
        if token.is(Kind::Text) && doc.bytes(token) == field.name.as_bytes() {
            *slot = Node::new(key + 1);
            key = doc.after(key + 1);
        }
    }
    doc.token(key).is(Kind::Close)
}

/// The next most common case: each key is a field's exact name and occurs once, in any order.
fn match_exact_keys(doc: Doc<'_>, node: Node, fields: &[Field], slots: &mut [Node]) -> bool {
    slots.fill(Node::ABSENT);
    doc.keys(node.index()).all(|key| {
        let token = doc.token(key);
        let index = fields.iter().position(|field| field.name.as_bytes() == doc.bytes(token));
        let slot = index.and_then(|index| slots.get_mut(index));
        let slot = slot.filter(|slot| slot.is_absent() && token.is(Kind::Text));
        slot.map(|slot| *slot = Node::new(key + 1)).is_some()
    })
}

/// Whether an object has keys, and none of them is one of the fields in `slots`.
pub(crate) fn is_other_object(unknown: &[usize], slots: &[Node]) -> bool {
    !unknown.is_empty() && !slots.is_empty() && slots.iter().all(|slot| slot.is_absent())
}

/// Finds the values of a struct's or tuple's fields. `None` if `node` is something else.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn open_fields<const N: usize>(
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Body,
) -> Option<Opened<N>> {
    let mut slots = [Node::ABSENT; N];
    let state = match body {
        Body::Object(object)
            if is_plain_object(reader, node, object)
                && (match_in_order(reader.doc, node, object.fields, &mut slots)
                    || match_exact_keys(reader.doc, node, object.fields, &mut slots)) =>
        {
            State { is_valid: true, claims: None }
        }
        Body::Object(object) => match_keys(reader, node, body, object, &mut slots)?,
        _ => State { is_valid: match_items(reader, node, &mut slots)?, claims: None },
    };
    Some(Opened { body, node, slots, state })
}

/// Ends the reading of fields. Returns `None` if the object's keys had an issue.
#[inline]
pub fn close_fields<const N: usize>(reader: &mut Reader<'_>, opened: &Opened<N>) -> Option<()> {
    let is_valid = match (opened.state.claims, opened.body) {
        (Some(claims), Body::Object(object)) => {
            close_shared(reader, opened.node, claims, opened.body, object.deny_unknown)
        }
        _ => true,
    };
    (is_valid && opened.state.is_valid).then_some(())
}

/// Whether `node` is an object that the fast paths can match: no other type shares its keys, and no
/// untagged enum is collecting them.
#[inline]
fn is_plain_object(reader: &Reader<'_>, node: Node, object: &Object) -> bool {
    reader.doc.token(node.index()).is(Kind::Object)
        && !object.has_flatten
        && !node.is(Node::SHARED)
        && reader.trials.named.is_none()
}

#[cold]
fn match_keys(
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Body,
    object: &'static Object,
    slots: &mut [Node],
) -> Option<State> {
    if reader.kind(node) != Kind::Object || is_about_answer(reader.doc, node, body) {
        return None;
    }
    let is_owner = object.has_flatten && !node.is(Node::SHARED);
    if is_owner && reader.doc.only_child(node.index()).is_some() {
        let outline = Outline::of_body(body);
        if !outline.any_key && is_wrapper(reader, node, &outline) {
            return None;
        }
    }
    let (claims, shared) = (reader.claims.len(), object.has_flatten || node.is(Node::SHARED));
    let name = |index: usize| object.fields[index].name;
    let (mut is_valid, unknown) =
        assign_keys(reader, node, named(object.fields), name, slots, shared);
    let absent = object.fields.iter().zip(&*slots).filter_map(|(field, slot)| {
        let is_optional = field.has_default() || field.shape().may_be_absent();
        (slot.is_absent() && is_optional && !field.hidden && !field.is_flatten()).then_some(field)
    });
    if !shared {
        // The tag of a `#[serde(tag)]` struct is not a field, but it shows that this is the right
        // object.
        let is_tag =
            |&key: &usize| object.tag == Some((reader.doc.raw(key), reader.doc.raw(key + 1)));
        if is_valid && !unknown.iter().any(is_tag) && is_other_object(&unknown, slots) {
            return None;
        }
        let deny = object.deny_unknown || reader.options.deny_unknown;
        let (tags, unknown): (Vec<_>, Vec<_>) =
            unknown.into_iter().partition(|key| is_tag(key) && !deny);
        for key in tags {
            reader.log(RepairKind::UnknownKey, key);
            reader.notes.add(key + 1, Note::Ignored);
        }
        is_valid &= drop_keys(reader, &unknown, absent.map(Absent::of), &body, deny);
    } else {
        absent.for_each(|field| reader.claims.note_absent(node, field));
    }
    let flattened = slots.iter_mut().zip(object.fields).filter(|(_, field)| field.is_flatten());
    flattened.for_each(|(slot, _)| *slot = Node::new(node.index()).with(Node::SHARED));
    Some(State { is_valid, claims: is_owner.then_some(claims) })
}

/// Puts the value of each key in the slot of the field with that name. Returns false if that gave
/// an issue, along with the keys that match no field.
pub(crate) fn assign_keys<'n>(
    reader: &mut Reader<'_>,
    node: Node,
    names: impl Iterator<Item = Candidate<'n>> + Clone,
    name: impl Fn(usize) -> &'n str,
    slots: &mut [Node],
    shared: bool,
) -> (bool, Vec<usize>) {
    let (mut is_valid, mut inexact, mut unknown) = (true, Vec::new(), Vec::new());
    slots.fill(Node::ABSENT);
    let is_large = slots.len() > MANY_FIELDS && reader.doc.keys(node.index()).count() > MANY_FIELDS;
    let (index, coerce) = (is_large.then(|| Index::new(names.clone())), reader.options.coerce);
    for key in reader.doc.keys(node.index()) {
        let written = reader.doc.string(key);
        let found = match &index {
            Some(index) => index.find(&written, coerce),
            None => find(&written, names.clone(), coerce),
        };
        match found {
            _ if reader.claims.has(key) => {}
            Match::Exact(index) => {
                reader.named(key, name(index));
                is_valid &= assign_key(reader, &mut slots[index], key, shared);
            }
            Match::Alike(index) => inexact.push((key, index)),
            Match::Several => is_valid = report_ambiguous_key(reader, key),
            Match::None => unknown.push(key),
        }
    }
    // With both `total` and `Total`, the exact key is the field's, and the other is unknown.
    let (shadowed, inexact): (Vec<_>, Vec<_>) =
        inexact.into_iter().partition(|&(_, index)| !slots[index].is_absent());
    unknown.extend(shadowed.into_iter().map(|(key, _)| key));
    for (key, index) in inexact {
        reader.coerced(RepairKind::Spelling, key, name(index).into());
        is_valid &= assign_key(reader, &mut slots[index], key, shared);
    }
    if let Some(named) = &mut reader.trials.named {
        named.extend(slots.iter().filter(|slot| !slot.is_absent()).map(|slot| slot.index() - 1));
    }
    (is_valid, unknown)
}

/// Puts the value of `key` in a slot. Returns false if the slot already has a different value.
pub(crate) fn assign_key(
    reader: &mut Reader<'_>,
    slot: &mut Node,
    key: usize,
    shared: bool,
) -> bool {
    if shared {
        reader.claims.add(key);
    }
    if slot.is_absent() {
        *slot = Node::new(key + 1);
        return true;
    }
    if reader.options.strict && reader.doc.same(slot.index(), key + 1) {
        let refuse = |reader: &mut Reader<'_>| {
            reader.refuse("duplicate", Node::new(key), || "each key once".to_owned())
        };
        return reader.under(Step::Key(key), refuse).unwrap_or(false);
    }
    repeated_key(reader, slot.index(), key, key + 1)
}

/// Handles a key that occurs twice. Returns true if both have the same value, and otherwise reports
/// it.
#[cold]
pub(crate) fn repeated_key(
    reader: &mut Reader<'_>,
    earlier: usize,
    key: usize,
    value: usize,
) -> bool {
    if reader.doc.same(earlier, value) {
        reader.log(RepairKind::RepeatedKey, key);
        reader.notes.add(value, Note::Ignored);
        return true;
    }
    report_two_values(reader, key, value)
}

pub(crate) fn report_two_values(reader: &mut Reader<'_>, key: usize, value: usize) -> bool {
    reader.issues.is_ambiguous = true;
    let issue = |reader: &Reader<'_>| {
        let issue = reader.issue("duplicate", Node::new(value), "one value for this key");
        Issue { found: format!("a second one, {}", issue.found), ..issue }
    };
    reader.under(Step::Key(key), |reader| reader.report(issue));
    false
}

pub(crate) fn report_ambiguous_key(reader: &mut Reader<'_>, key: usize) -> bool {
    let expected = || "a name spelled exactly, since it is like more than one".to_owned();
    reader.refuse("spelling", Node::new(key), expected).unwrap_or(false)
}
