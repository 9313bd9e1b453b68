//! Updates a partial value in place, from where the last update stopped.

pub(super) mod whole;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use serde::ser::{Error, SerializeMap};

use crate::json::{Kind, Tree, decode_into};
use crate::read::coerce::spelling::{Match, find};
use crate::read::derived::object::named;
use crate::read::types::maps::pair;
use crate::read::{Codec, Node, Reader, Whole};
use crate::schema::VALUE;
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
    /// The index of that child's field, once its key has been looked up.
    field: Option<Option<usize>>,
}

impl Cursor {
    fn at(container: usize, next: usize) -> Self {
        Self { container, next, started: false, field: None }
    }
}

/// A field's value, and whether the field's draft is of this value.
#[derive(Clone, Copy)]
pub struct Child {
    node: Node,
    started: bool,
}

impl Reader<'_> {
    /// Calls `visit` on each child that is new or has grown. `visit` returns whether the child has
    /// a draft.
    ///
    /// Most pieces only add to the child that the last one ended in, so nothing is checked twice.
    #[inline(always)]
    fn visit(
        &mut self,
        node: Node,
        is_object: bool,
        mut visit: impl FnMut(&mut Self, &mut Cursor) -> bool,
    ) {
        let (container, level, lead) = (node.index(), self.progress.level, usize::from(is_object));
        let mut cursor = match self.progress.cursors.get(level) {
            Some(cursor) if cursor.container == container => *cursor,
            _ => self.enter(container),
        };
        self.progress.level = level + 1;
        while cursor.started || self.has_begun(cursor.next, lead) {
            let is_followed =
                cursor.started || !is_object || self.doc.token(cursor.next).size() <= LONGEST_KEY;
            cursor.started = is_followed && visit(self, &mut cursor);
            let value = cursor.next + lead;
            if self.doc.tokens.get(value).is_none_or(|token| token.kind().is_open()) {
                break;
            }
            cursor = Cursor::at(container, self.doc.after(value));
        }
        self.progress.level = level;
        self.progress.cursors[level] = cursor;
    }

    fn enter(&mut self, container: usize) -> Cursor {
        let first = Cursor::at(container, container + 1);
        if self.progress.cursors.len() <= self.progress.level {
            self.progress.cursors.resize(self.progress.level + 1, first);
        }
        first
    }

    /// Whether any of the value of the child at `at` has arrived. `lead` tokens come before that.
    #[inline]
    fn has_begun(&self, at: usize, lead: usize) -> bool {
        let arrived = self.doc.tokens.len() + usize::from(self.progress.open_string.is_some());
        at + lead < arrived && !self.doc.token(at).is(Kind::Close)
    }

    /// Updates `draft`, or a new one. The root gets a draft only once it has something in it.
    #[inline(always)]
    fn grow_with<D: Default>(
        &mut self,
        node: Node,
        draft: Option<&mut D>,
        update: impl FnOnce(&mut Self, &mut D) -> bool,
    ) -> Option<D> {
        let mut new = None;
        let has_any = update(self, draft.unwrap_or_else(|| new.insert(D::default())));
        new.filter(|_| {
            has_any || !node.is(Node::ROOT) || self.doc.kind(node.index() + 1) == Kind::Close
        })
    }

    #[inline]
    pub(crate) fn grow_list<S: Codec>(
        &mut self,
        node: Node,
        draft: Option<&mut Vec<S::Draft>>,
    ) -> Option<Vec<S::Draft>> {
        if !matches!(self.kind(node), Kind::List | Kind::OpenList) {
            return None;
        }
        self.grow_with(node, draft, |reader, list| {
            reader.visit(node, false, |reader, &mut Cursor { next: item, started, .. }| {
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
            reader.visit(node, is_object, |reader, &mut Cursor { next: at, started, .. }| {
                let entry = if is_object { Some((at, at + 1)) } else { pair(reader.doc, at) };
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
            reader.visit(
                node,
                true,
                |reader, &mut Cursor { next: key, started, ref mut field, .. }| {
                    let child = Child { node: Node::new(key + 1), started };
                    let index =
                        *field.get_or_insert_with(|| reader.field_index(key, body.fields()));
                    any |= index.is_some();
                    index.is_some_and(|index| fill(reader, index, child, draft))
                },
            );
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

    /// Has `fill` update a `grounded(quote)` field's draft from the `value` beside its quote.
    pub fn fill_quoted(
        &mut self,
        child: Child,
        mut fill: impl FnMut(&mut Self, Child) -> bool,
    ) -> bool {
        match self.kind(child.node) {
            Kind::Null => fill(self, child),
            Kind::Object | Kind::OpenObject => {
                let mut has_draft = child.started;
                self.visit(child.node, true, |reader, &mut Cursor { next: key, started, .. }| {
                    reader.is_key(key, VALUE) && {
                        has_draft = fill(reader, Child { node: Node::new(key + 1), started });
                        has_draft
                    }
                });
                has_draft
            }
            _ => false,
        }
    }

    /// As [`Self::fill`], for a `deserialize_with` field.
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

    #[inline]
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
