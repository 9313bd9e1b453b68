//! Matches an object's keys to a struct's fields.

use crate::json::{Doc, Kind};
use crate::read::coerce::envelope::is_about_answer;
use crate::read::coerce::spelling::{Candidate, Index, Match, find};
use crate::read::derived::shared::close_shared;
use crate::read::expected::OR_NULL;
use crate::read::unknown::{Absent, drop_keys};
use crate::read::{Codec, Node, Note, Outline, Reader, Step};
use crate::report::{Issue, RepairKind};
use crate::shape::{Body, Field, Object, Presence, Shape, Zero, shape_of};

/// Above this many fields and keys, an index is quicker than comparing each with each.
const MANY_FIELDS: usize = 32;

/// An object or tuple whose values have been found.
pub struct Opened<const N: usize> {
    pub(crate) body: &'static Body,
    pub(crate) node: Node,
    pub(crate) slots: [Node; N],
    pub(crate) state: State,
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    pub sound: bool,
    /// If this type owns an object that it shares with flattened fields: how many keys had been
    /// claimed when it was opened.
    pub claims: Option<usize>,
}

/// One field's value, and where it is.
#[derive(Clone, Copy)]
pub struct At {
    pub(crate) body: &'static Body,
    pub(crate) index: usize,
    pub(crate) node: Node,
    pub(crate) owner: Node,
}

impl At {
    /// A value as a whole.
    pub fn of(node: Node) -> Self {
        Self::whole(node, &Body::Unit)
    }

    /// The only field of a newtype.
    #[inline]
    pub fn whole(node: Node, body: &'static Body) -> Self {
        Self { body, index: 0, node, owner: node }
    }

    /// The field at `index`, read apart from its object.
    pub fn alone(node: Node, body: &'static Body, index: usize) -> Self {
        Self { body, index, node, owner: node }
    }

    /// A copy to hand to a cold function, which takes it by address. The original can then stay
    /// in registers on the path where nothing is wrong.
    #[inline(always)]
    pub(crate) fn copied(self) -> Self {
        Self { body: self.body, index: self.index, node: self.node, owner: self.owner }
    }

    pub(crate) fn field(self) -> Option<&'static Field> {
        self.body.fields().get(self.index)
    }

    #[inline]
    pub(crate) fn step(self) -> Step<'static> {
        match self.body {
            Body::Object(object) => match object.fields.get(self.index) {
                Some(field) if !field.is_flatten() => Step::Name(field.name),
                _ => Step::Here,
            },
            Body::Tuple(_) => Step::Index(self.index),
            _ => Step::Here,
        }
    }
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

/// The next most usual: each key is a field's exact name, once, in any order.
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

impl Reader<'_> {
    /// Finds the values of a struct's or tuple's fields. `None` if `node` is something else.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open<const N: usize>(&mut self, node: Node, body: &'static Body) -> Option<Opened<N>> {
        let mut slots = [Node::ABSENT; N];
        let state = match body {
            Body::Object(object)
                if self.is_plain_object(node, object)
                    && (match_in_order(self.doc, node, object.fields, &mut slots)
                        || match_exact_keys(self.doc, node, object.fields, &mut slots)) =>
            {
                State { sound: true, claims: None }
            }
            Body::Object(object) => self.match_keys(node, body, object, &mut slots)?,
            _ => State { sound: self.match_items(node, &mut slots)?, claims: None },
        };
        Some(Opened { body, node, slots, state })
    }

    /// Ends the reading of fields. Returns `None` if the object's keys had an issue.
    #[inline]
    pub fn close<const N: usize>(&mut self, opened: &Opened<N>) -> Option<()> {
        let sound = match (opened.state.claims, opened.body) {
            (Some(claims), Body::Object(object)) => {
                close_shared(self, opened.node, claims, opened.body, object.deny_unknown)
            }
            _ => true,
        };
        (sound && opened.state.sound).then_some(())
    }

    #[inline]
    pub fn field<S: Codec>(&mut self, at: At) -> Option<S::Decoded> {
        self.field_by(at, S::read)
    }

    /// A tuple's field, which must be there even if it is an `Option`.
    pub fn item<S: Codec>(&mut self, at: At) -> Option<S::Decoded> {
        self.field_by(at, |reader, node| match node.is_absent() {
            true => reader.wrong_shape(node, shape_of::<S, Zero>()),
            false => S::read(reader, node),
        })
    }

    #[inline(always)]
    pub(crate) fn field_by<T>(&mut self, at: At, read: impl FnOnce(&mut Self, Node) -> T) -> T {
        let mark = self.issues.count();
        if at.node.is_absent() && !at.owner.is_absent() {
            self.owner = at.owner;
        }
        let value = read(self, at.node);
        if self.issues.count() != mark {
            self.locate(mark, at.copied());
        }
        value
    }

    /// Adds the field's name to the path of each issue found since `mark`.
    #[cold]
    fn locate(&mut self, mark: usize, at: At) {
        if let (true, Step::Name(name)) = (at.node.is_absent(), at.step()) {
            let outline = Outline::of_body(at.body);
            self.hint_at_slip(mark, name, &|key| outline.has_key(key));
        }
        // `validate(required)` forbids null, although the field is an `Option`.
        if at.field().is_some_and(|field| matches!(field.presence, Presence::Value))
            && !self.kind(at.node).is_container()
        {
            for issue in self.issues.since(mark) {
                issue.expected.truncate(issue.expected.trim_end_matches(OR_NULL).len());
            }
        }
        self.prefix(mark, at.step());
    }

    /// Whether a field should take its default.
    #[inline]
    pub fn defaulted(&mut self, at: At) -> bool {
        let takes_null = |field: &Field| {
            let shape = field.shape().bare();
            match shape.body() {
                Body::Enum(body) => body.variants.iter().any(|v| v.untagged && v.is_unit()),
                _ => matches!(shape, Shape::Option(_) | Shape::Any | Shape::Null),
            }
        };
        // Where every key is required, null is the only way to leave one out.
        let is_left_out = self.kind(at.node) == Kind::Null
            && self.options.form.dialect().profile().requires_all
            && !at.field().is_some_and(takes_null);
        if is_left_out {
            self.notes.add(at.node.index(), Note::Ignored);
        }
        is_left_out || at.node.is_absent()
    }

    /// Whether `node` is an object whose keys are all for `object`'s own fields to take.
    #[inline]
    fn is_plain_object(&self, node: Node, object: &Object) -> bool {
        self.doc.token(node.index()).is(Kind::Object)
            && !object.has_flatten
            && !node.is(Node::SHARED)
            && self.trials.named.is_none()
    }

    #[cold]
    fn match_keys(
        &mut self,
        node: Node,
        body: &'static Body,
        object: &'static Object,
        slots: &mut [Node],
    ) -> Option<State> {
        if self.kind(node) != Kind::Object || is_about_answer(self.doc, node, body) {
            return None;
        }
        let is_owner = object.has_flatten && !node.is(Node::SHARED);
        if is_owner && self.doc.only_child(node.index()).is_some() {
            let outline = Outline::of_body(body);
            if !outline.any_key && self.is_wrapper(node, &outline) {
                return None;
            }
        }
        let (claims, shared) = (self.claims.len(), object.has_flatten || node.is(Node::SHARED));
        let name = |index: usize| object.fields[index].name;
        let (mut sound, unknown) = self.sort_keys(node, named(object.fields), name, slots, shared);
        let absent = object.fields.iter().zip(&*slots).filter_map(|(field, slot)| {
            let is_optional = field.has_default() || field.shape().may_be_absent();
            (slot.is_absent() && is_optional && !field.hidden && !field.is_flatten())
                .then_some(field)
        });
        if !shared {
            // A struct's tag is no field, but it shows that this is the right object.
            let is_tag =
                |&key: &usize| object.tag == Some((self.doc.raw(key), self.doc.raw(key + 1)));
            if sound && !unknown.iter().any(is_tag) && is_other_object(&unknown, slots) {
                return None;
            }
            let deny = object.deny_unknown || self.options.deny_unknown;
            let (tags, unknown): (Vec<_>, Vec<_>) =
                unknown.into_iter().partition(|key| is_tag(key) && !deny);
            for key in tags {
                self.log(RepairKind::UnknownKey, key);
                self.notes.add(key + 1, Note::Ignored);
            }
            sound &= drop_keys(self, &unknown, absent.map(Absent::of), &body, deny);
        } else {
            absent.for_each(|field| self.claims.note_absent(node, field));
        }
        let flattened = slots.iter_mut().zip(object.fields).filter(|(_, field)| field.is_flatten());
        flattened.for_each(|(slot, _)| *slot = Node::new(node.index()).with(Node::SHARED));
        Some(State { sound, claims: is_owner.then_some(claims) })
    }

    /// Puts the value of each key in the slot of its name. Returns whether that went well, and the
    /// keys that have no slot.
    pub(crate) fn sort_keys<'n>(
        &mut self,
        node: Node,
        names: impl Iterator<Item = Candidate<'n>> + Clone,
        name: impl Fn(usize) -> &'n str,
        slots: &mut [Node],
        shared: bool,
    ) -> (bool, Vec<usize>) {
        let (mut sound, mut inexact, mut unknown) = (true, Vec::new(), Vec::new());
        slots.fill(Node::ABSENT);
        let is_large =
            slots.len() > MANY_FIELDS && self.doc.keys(node.index()).count() > MANY_FIELDS;
        let (index, coerce) = (is_large.then(|| Index::new(names.clone())), self.options.coerce);
        for key in self.doc.keys(node.index()) {
            let written = self.doc.string(key);
            let found = match &index {
                Some(index) => index.find(&written, coerce),
                None => find(&written, names.clone(), coerce),
            };
            match found {
                _ if self.claims.has(key) => {}
                Match::Exact(index) => {
                    self.named(key, name(index));
                    sound &= self.assign(&mut slots[index], key, shared);
                }
                Match::Alike(index) => inexact.push((key, index)),
                Match::Several => sound = self.fits_several(key),
                Match::None => unknown.push(key),
            }
        }
        // With both `total` and `Total`, the exact key is the field's, and the other is unknown.
        let (beaten, inexact): (Vec<_>, Vec<_>) =
            inexact.into_iter().partition(|&(_, index)| !slots[index].is_absent());
        unknown.extend(beaten.into_iter().map(|(key, _)| key));
        for (key, index) in inexact {
            self.coerced(RepairKind::Spelling, key, name(index).into());
            sound &= self.assign(&mut slots[index], key, shared);
        }
        if let Some(named) = &mut self.trials.named {
            named
                .extend(slots.iter().filter(|slot| !slot.is_absent()).map(|slot| slot.index() - 1));
        }
        (sound, unknown)
    }

    /// Puts the value of `key` in a slot. Returns whether that leaves the slot with one value.
    pub(crate) fn assign(&mut self, slot: &mut Node, key: usize, shared: bool) -> bool {
        if shared {
            self.claims.add(key);
        }
        if slot.is_absent() {
            *slot = Node::new(key + 1);
            return true;
        }
        if self.options.strict && self.doc.same(slot.index(), key + 1) {
            let refuse = |reader: &mut Self| {
                reader.refuse("duplicate", Node::new(key), || "each key once".to_owned())
            };
            return self.under(Step::Key(key), refuse).unwrap_or(false);
        }
        self.repeated_key(slot.index(), key, key + 1)
    }

    /// Compares the value of `key` with an earlier one for the same key.
    #[cold]
    pub(crate) fn repeated_key(&mut self, earlier: usize, key: usize, value: usize) -> bool {
        if self.doc.same(earlier, value) {
            self.log(RepairKind::RepeatedKey, key);
            self.notes.add(value, Note::Ignored);
            return true;
        }
        self.two_values(key, value)
    }

    pub(crate) fn two_values(&mut self, key: usize, value: usize) -> bool {
        self.issues.is_ambiguous = true;
        let issue = |reader: &Self| {
            let issue = reader.issue("duplicate", Node::new(value), "one value for this key");
            Issue { found: format!("a second one, {}", issue.found), ..issue }
        };
        self.under(Step::Key(key), |reader| reader.report(issue));
        false
    }

    pub(crate) fn fits_several(&mut self, key: usize) -> bool {
        let expected = || "a name spelled exactly, since it is like more than one".to_owned();
        self.refuse("spelling", Node::new(key), expected).unwrap_or(false)
    }
}
