//! Updates a partial value in place, from where the last update stopped.

pub(super) mod whole;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use serde::ser::{Error, SerializeMap};

use crate::json::{Kind, Tree, decode_into};
use crate::read::coerce::spelling::{Match, find};
use crate::read::derived::object::named;
use crate::read::{Codec, Node, Reader, Whole};
use crate::shape::{Body, Describe, Field};

/// A key is looked at again for each piece of its value, so a longer one is left out of partials.
pub(crate) const LONGEST_KEY: usize = 1024;

/// How far the updates have come.
#[derive(Default)]
pub(crate) struct Progress {
    /// One for each level of nesting, so that an update skips the children that are done.
    cursors: Vec<Cursor>,
    level: usize,
    /// What has arrived of the string that the text ends in.
    pub open_string: Option<Range<usize>>,
    /// Where that string ended at the last update.
    pub string_shown: usize,
}

#[derive(Clone, Copy)]
struct Cursor {
    container: usize,
    next: usize,
    /// Whether the child at `next` has a draft already.
    started: bool,
}

/// A field's value, and whether the field's draft is of this value.
#[derive(Clone, Copy)]
pub struct Child {
    node: Node,
    started: bool,
}

impl Reader<'_> {
    /// Calls `visit` on each child that is new or has grown. It says whether that has a draft.
    #[inline]
    fn visit(&mut self, node: Node, mut visit: impl FnMut(&mut Self, usize, bool) -> bool) {
        let (container, level) = (node.index(), self.progress.level);
        let lead = usize::from(matches!(self.kind(node), Kind::Object | Kind::OpenObject));
        let fresh = Cursor { container, next: container + 1, started: false };
        if self.progress.cursors.len() <= level {
            self.progress.cursors.resize(level + 1, fresh);
        }
        let mut cursor = Some(self.progress.cursors[level])
            .filter(|c| c.container == container)
            .unwrap_or(fresh);
        self.progress.level += 1;
        loop {
            let value = cursor.next + lead;
            let is_arriving = value == self.doc.tokens.len() && self.progress.open_string.is_some();
            let kind = self.doc.kind(value);
            if self.doc.kind(cursor.next) == Kind::Close || kind == Kind::Absent && !is_arriving {
                break;
            }
            let is_followed = lead == 0 || self.doc.token(cursor.next).size() <= LONGEST_KEY;
            cursor.started = is_followed && visit(self, cursor.next, cursor.started);
            if kind.is_open() || is_arriving {
                break;
            }
            cursor = Cursor { next: self.doc.after(value), ..fresh };
        }
        self.progress.level = level;
        self.progress.cursors[level] = cursor;
    }

    /// Updates `draft`, or a new one. The root gets a draft only once it has something in it.
    #[inline]
    fn grow_with<D: Default>(
        &mut self,
        node: Node,
        draft: Option<&mut D>,
        update: impl FnOnce(&mut Self, &mut D) -> bool,
    ) -> Option<D> {
        if let Some(draft) = draft {
            update(self, draft);
            return None;
        }
        let mut new = D::default();
        let is_empty = self.doc.kind(node.index() + 1) == Kind::Close;
        (update(self, &mut new) || is_empty || !node.is(Node::ROOT)).then_some(new)
    }

    pub(crate) fn grow_list<S: Codec>(
        &mut self,
        node: Node,
        draft: Option<&mut Vec<S::Draft>>,
    ) -> Option<Vec<S::Draft>> {
        if !matches!(self.kind(node), Kind::List | Kind::OpenList) {
            return None;
        }
        self.grow_with(node, draft, |reader, list| {
            reader.visit(node, |reader, item, started| {
                let new = S::grow(reader, Node::new(item), list.last_mut().filter(|_| started));
                let Some(new) = new else { return started };
                list.truncate(list.len() - usize::from(started));
                list.push(new);
                true
            });
            !list.is_empty()
        })
    }

    pub(crate) fn grow_map<S: Codec>(
        &mut self,
        node: Node,
        draft: Option<&mut BTreeMap<String, S::Draft>>,
    ) -> Option<BTreeMap<String, S::Draft>> {
        let is_object = matches!(self.kind(node), Kind::Object | Kind::OpenObject);
        if !is_object && !matches!(self.kind(node), Kind::List | Kind::OpenList) {
            return None;
        }
        self.grow_with(node, draft, |reader, map| {
            reader.visit(node, |reader, at, started| {
                let entry = if is_object { Some((at, at + 1)) } else { reader.pair(at) };
                let Some((key, value)) = entry.filter(|_| !reader.claims.has(at)) else {
                    return false;
                };
                let key = reader.doc.string(key);
                let new = S::grow(reader, Node::new(value), map.get_mut(&*key).filter(|_| started));
                new.map(|new| map.insert(key.into_owned(), new)).is_some() || started
            });
            !map.is_empty()
        })
    }

    /// Updates a struct's draft. `fill` updates the field at an index, and says if it has a value.
    #[inline]
    pub fn grow_object<D: Default>(
        &mut self,
        node: Node,
        body: &'static Body,
        draft: Option<&mut D>,
        fill: impl Fn(&mut Self, usize, Child, &mut D) -> bool,
    ) -> Option<D> {
        if !matches!(self.kind(node), Kind::Object | Kind::OpenObject) {
            return None;
        }
        self.grow_with(node, draft, |reader, draft| {
            let mut any = false;
            reader.visit(node, |reader, key, started| {
                let child = Child { node: Node::new(key + 1), started };
                let index = reader.field_index(key, body.fields());
                any |= index.is_some();
                index.is_some_and(|index| fill(reader, index, child, draft))
            });
            if matches!(body, Body::Object(object) if object.has_flatten)
                && reader.kind(node) == Kind::Object
            {
                any |= reader.grow_flattened(node, body, &mut |r, index, child| {
                    fill(r, index, child, draft)
                });
            }
            any
        })
    }

    #[inline]
    pub(crate) fn field_index(&self, key: usize, fields: &'static [Field]) -> Option<usize> {
        let name = self.doc.bytes(self.doc.token(key));
        let exact =
            fields.iter().position(|field| field.name.as_bytes() == name && !field.is_flatten());
        exact.or_else(|| self.field_alike(key, fields))
    }

    #[cold]
    fn field_alike(&self, key: usize, fields: &'static [Field]) -> Option<usize> {
        match find(&self.doc.string(key), named(fields), self.options.coerce) {
            Match::Exact(index) | Match::Alike(index) => Some(index),
            Match::None | Match::Several => None,
        }
    }

    /// Flattened fields appear when their object closes, since any later key may be theirs.
    #[cold]
    fn grow_flattened(
        &mut self,
        node: Node,
        body: &'static Body,
        fill: &mut dyn FnMut(&mut Self, usize, Child) -> bool,
    ) -> bool {
        let (mark, mut any) = (self.mark(), false);
        for key in self.doc.keys(node.index()) {
            if self.field_index(key, body.fields()).is_some() {
                self.claims.add(key);
            }
        }
        let child = Child { node: Node::new(node.index()).with(Node::SHARED), started: false };
        for index in body.flatten_order() {
            self.progress.cursors.truncate(self.progress.level);
            any |= fill(self, index, child);
        }
        self.claims.release(mark.claims);
        any
    }

    /// Updates one field's draft, and says whether it has one.
    #[inline]
    pub fn fill<S: Codec>(&mut self, child: Child, slot: &mut Option<S::Draft>) -> bool {
        let new = S::grow(self, child.node, slot.as_mut().filter(|_| child.started));
        if new.is_some() || !child.started {
            *slot = new;
        }
        slot.is_some()
    }

    /// The same for a `deserialize_with` field.
    pub fn fill_with<S: Describe, T>(
        &mut self,
        child: Child,
        slot: &mut Option<Whole<T>>,
        read: fn(&serde_json::Value) -> serde_json::Result<T>,
    ) -> bool {
        *slot = self
            .whole(child.node, None, |reader, node| reader.deserialize::<S, T>(node, None, read));
        slot.is_some()
    }

    pub(crate) fn grow_string(&mut self, draft: Option<&mut String>) -> Option<String> {
        let arrived = self.progress.open_string.clone()?;
        if let Some(draft) = draft {
            decode_into(self.doc.text.get(self.progress.string_shown..arrived.end)?, draft);
            return None;
        }
        let mut new = String::new();
        decode_into(self.doc.text.get(arrived)?, &mut new);
        Some(new)
    }
}

/// Writes the entries of a flattened field's draft into its owner's.
pub fn flatten_into<M: SerializeMap>(map: &mut M, draft: &impl Serialize) -> Result<(), M::Error> {
    match Tree::parse(&serde_json::to_string(draft).map_err(M::Error::custom)?) {
        Some(Tree::Object(entries)) => {
            entries.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))
        }
        _ => Ok(()),
    }
}
