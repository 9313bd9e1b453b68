//! Updates a partial value in place, from where the last update stopped.

pub(super) mod whole;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use serde::ser::{Error, SerializeMap};

use super::partial::whole::read_whole;
use super::quoted::is_key;
use super::types::foreign::read_with_serde;
use crate::json::{Kind, Tree, decode_into};
use crate::read::coerce::spelling::{Match, find};
use crate::read::derived::object::named;
use crate::read::types::maps::pair;
use crate::read::{Codec, Node, Reader, Whole};
use crate::schema::VALUE;
use crate::shape::{Body, Describe, Field};

/// The longest key that partial values include. A key is read again for each piece of its value, so
/// a longer one would be slow.
pub(crate) const LONGEST_KEY: usize = 1024;

/// The position that the last update of a partial value reached.
#[derive(Default)]
pub(crate) struct Progress {
    /// One for each level of nesting, so that an update skips the children that are done.
    cursors: Vec<Cursor>,
    level: usize,
    /// The range of the unfinished string at the end of the text so far.
    pub open_string: Option<Range<usize>>,
    /// Where that string ended at the last update.
    pub string_shown: usize,
}

#[derive(Clone, Copy)]
struct Cursor {
    container: usize,
    next: usize,
    /// Whether the item or entry at `next` already has a partial value.
    started: bool,
    /// The index of that child's field, once its key has been looked up.
    field: Option<Option<usize>>,
}

impl Cursor {
    fn at(container: usize, next: usize) -> Self {
        Self { container, next, started: false, field: None }
    }
}

/// A field's value on the tape. `started` is true if an earlier update has begun this same value.
#[derive(Clone, Copy)]
pub struct Child {
    node: Node,
    started: bool,
}

/// Calls `visit` on each child that is new or has grown. `visit` returns whether the child has
/// a draft.
///
/// Most pieces only add to the child that the last one ended in, so nothing is checked twice.
#[inline(always)]
fn visit_children(
    reader: &mut Reader<'_>,
    node: Node,
    is_object: bool,
    mut visit: impl FnMut(&mut Reader<'_>, &mut Cursor) -> bool,
) {
    let (container, level, lead) = (node.index(), reader.progress.level, usize::from(is_object));
    let mut cursor = match reader.progress.cursors.get(level) {
        Some(cursor) if cursor.container == container => *cursor,
        _ => new_cursor(reader, container),
    };
    reader.progress.level = level + 1;
    while cursor.started || has_begun(reader, cursor.next, lead) {
        let is_followed =
            cursor.started || !is_object || reader.doc.token(cursor.next).size() <= LONGEST_KEY;
        cursor.started = is_followed && visit(reader, &mut cursor);
        let value = cursor.next + lead;
        if reader.doc.tokens.get(value).is_none_or(|token| token.kind().is_open()) {
            break;
        }
        cursor = Cursor::at(container, reader.doc.after(value));
    }
    reader.progress.level = level;
    reader.progress.cursors[level] = cursor;
}

fn new_cursor(reader: &mut Reader<'_>, container: usize) -> Cursor {
    let first = Cursor::at(container, container + 1);
    if reader.progress.cursors.len() <= reader.progress.level {
        reader.progress.cursors.resize(reader.progress.level + 1, first);
    }
    first
}

/// Whether the value of the item or entry at `at` has begun to arrive. `lead` is 1 if a key comes
/// before it.
#[inline]
fn has_begun(reader: &Reader<'_>, at: usize, lead: usize) -> bool {
    let arrived = reader.doc.tokens.len() + usize::from(reader.progress.open_string.is_some());
    at + lead < arrived && !reader.doc.token(at).is(Kind::Close)
}

/// Updates `draft`, or a new one. The root gets a draft only once it has something in it.
#[inline(always)]
fn grow_with<D: Default>(
    reader: &mut Reader<'_>,
    node: Node,
    draft: Option<&mut D>,
    update: impl FnOnce(&mut Reader<'_>, &mut D) -> bool,
) -> Option<D> {
    let mut new = None;
    let has_any = update(reader, draft.unwrap_or_else(|| new.insert(D::default())));
    new.filter(|_| {
        has_any || !node.is(Node::ROOT) || reader.doc.kind(node.index() + 1) == Kind::Close
    })
}

#[inline]
pub(crate) fn grow_list<S: Codec>(
    reader: &mut Reader<'_>,
    node: Node,
    draft: Option<&mut Vec<S::Draft>>,
) -> Option<Vec<S::Draft>> {
    if !matches!(reader.kind(node), Kind::List | Kind::OpenList) {
        return None;
    }
    grow_with(reader, node, draft, |reader, list| {
        visit_children(reader, node, false, |reader, &mut Cursor { next: item, started, .. }| {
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
    reader: &mut Reader<'_>,
    node: Node,
    draft: Option<&mut BTreeMap<String, S::Draft>>,
) -> Option<BTreeMap<String, S::Draft>> {
    let is_object = matches!(reader.kind(node), Kind::Object | Kind::OpenObject);
    if !is_object && !matches!(reader.kind(node), Kind::List | Kind::OpenList) {
        return None;
    }
    grow_with(reader, node, draft, |reader, map| {
        visit_children(reader, node, is_object, |reader, &mut Cursor { next: at, started, .. }| {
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
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Body,
    draft: Option<&mut D>,
    fill: impl Fn(&mut Reader<'_>, usize, Child, &mut D) -> bool,
) -> Option<D> {
    if !matches!(reader.kind(node), Kind::Object | Kind::OpenObject) {
        return None;
    }
    grow_with(reader, node, draft, |reader, draft| {
        let mut any = false;
        visit_children(
            reader,
            node,
            true,
            |reader, &mut Cursor { next: key, started, ref mut field, .. }| {
                let child = Child { node: Node::new(key + 1), started };
                let index = *field.get_or_insert_with(|| field_index(reader, key, body.fields()));
                any |= index.is_some();
                index.is_some_and(|index| fill(reader, index, child, draft))
            },
        );
        if matches!(body, Body::Object(object) if object.has_flatten)
            && reader.kind(node) == Kind::Object
        {
            any |= grow_flattened(reader, node, body, &mut |r, index, child| {
                fill(r, index, child, draft)
            });
        }
        any
    })
}

#[inline]
pub(crate) fn field_index(
    reader: &Reader<'_>,
    key: usize,
    fields: &'static [Field],
) -> Option<usize> {
    let name = reader.doc.bytes(reader.doc.token(key));
    let exact =
        fields.iter().position(|field| field.name.as_bytes() == name && !field.is_flatten());
    exact.or_else(|| field_alike(reader, key, fields))
}

#[cold]
fn field_alike(reader: &Reader<'_>, key: usize, fields: &'static [Field]) -> Option<usize> {
    match find(&reader.doc.string(key), named(fields), reader.options.coerce) {
        Match::Exact(index) | Match::Alike(index) => Some(index),
        Match::None | Match::Several => None,
    }
}

/// Flattened fields appear when their object closes, since any later key may be theirs.
#[cold]
fn grow_flattened(
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Body,
    fill: &mut dyn FnMut(&mut Reader<'_>, usize, Child) -> bool,
) -> bool {
    let (mark, mut any) = (reader.mark(), false);
    for key in reader.doc.keys(node.index()) {
        if field_index(reader, key, body.fields()).is_some() {
            reader.claims.add(key);
        }
    }
    let child = Child { node: Node::new(node.index()).with(Node::SHARED), started: false };
    for index in body.flatten_order() {
        reader.progress.cursors.truncate(reader.progress.level);
        any |= fill(reader, index, child);
    }
    reader.claims.release(mark.claims);
    any
}

/// Updates one field's draft, and says whether it has one.
#[inline]
pub fn fill_field<S: Codec>(
    reader: &mut Reader<'_>,
    child: Child,
    slot: &mut Option<S::Draft>,
) -> bool {
    let new = S::grow(reader, child.node, slot.as_mut().filter(|_| child.started));
    if new.is_some() || !child.started {
        *slot = new;
    }
    slot.is_some()
}

/// Updates the draft of a `grounded(quote)` field, by calling `fill` on the `value` beside the
/// quote.
pub fn fill_quoted(
    reader: &mut Reader<'_>,
    child: Child,
    mut fill: impl FnMut(&mut Reader<'_>, Child) -> bool,
) -> bool {
    match reader.kind(child.node) {
        Kind::Null => fill(reader, child),
        Kind::Object | Kind::OpenObject => {
            let mut has_draft = child.started;
            visit_children(
                reader,
                child.node,
                true,
                |reader, &mut Cursor { next: key, started, .. }| {
                    is_key(reader, key, VALUE) && {
                        has_draft = fill(reader, Child { node: Node::new(key + 1), started });
                        has_draft
                    }
                },
            );
            has_draft
        }
        _ => false,
    }
}

/// As [`fill_field`], for a `deserialize_with` field.
pub fn fill_with<S: Describe, T>(
    reader: &mut Reader<'_>,
    child: Child,
    slot: &mut Option<Whole<T>>,
    read: fn(&serde_json::Value) -> serde_json::Result<T>,
) -> bool {
    *slot = read_whole(reader, child.node, None, |reader, node| {
        read_with_serde::<S, T>(reader, node, None, read)
    });
    slot.is_some()
}

#[inline]
pub(crate) fn grow_string(reader: &mut Reader<'_>, draft: Option<&mut String>) -> Option<String> {
    let arrived = reader.progress.open_string.clone()?;
    if let Some(draft) = draft {
        decode_into(reader.doc.text.get(reader.progress.string_shown..arrived.end)?, draft);
        return None;
    }
    let mut new = String::new();
    decode_into(reader.doc.text.get(arrived)?, &mut new);
    Some(new)
}

/// Serializes the draft of a flattened field as entries of the struct that contains it.
pub fn flatten_into<M: SerializeMap>(map: &mut M, draft: &impl Serialize) -> Result<(), M::Error> {
    match Tree::parse(&serde_json::to_string(draft).map_err(M::Error::custom)?) {
        Some(Tree::Object(entries)) => {
            entries.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))
        }
        _ => Ok(()),
    }
}
