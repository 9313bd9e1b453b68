//! `Option`, pointers, lists and sets.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use crate::json::Kind;
use crate::read::coerce::structure::{coerce_to_shape, lone_item};
use crate::read::expected::{offer_null, wrong_shape};
use crate::read::partial::grow_list;
use crate::read::{Codec, Node, Reader, Step};
use crate::report::Rejection;
use crate::shape::{Zero, shape_of};

impl<S: Codec> Codec for Option<S> {
    type Decoded = Option<S::Decoded>;
    type Draft = Option<S::Draft>;

    #[inline]
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
        match reader.kind(node) {
            Kind::Null | Kind::Absent => Some(None),
            _ if node.is(Node::SHARED) => flattened::<S>(reader, node),
            _ => {
                let issues = reader.issues.count();
                let value = S::read(reader, node);
                if value.is_none() {
                    offer_null(reader, issues, node);
                }
                value.map(Some)
            }
        }
    }

    fn grow(
        reader: &mut Reader<'_>,
        node: Node,
        draft: Option<&mut Self::Draft>,
    ) -> Option<Self::Draft> {
        match reader.kind(node) {
            Kind::Null => Some(None),
            _ => S::grow(reader, node, draft.and_then(Option::as_mut)).map(Some),
        }
    }

    fn validate(reader: &mut Reader<'_>, value: &Self::Decoded) {
        value.iter().for_each(|value| S::validate(reader, value));
    }

    fn rules(value: &Self::Decoded) -> Result<(), Rejection> {
        value.iter().try_for_each(S::rules)
    }
}

/// Reads a flattened `Option`. It is `None` only if none of its keys is present, whereas serde also
/// gives `None` for an error.
#[cold]
fn flattened<S: Codec>(reader: &mut Reader<'_>, node: Node) -> Option<Option<S::Decoded>> {
    let mark = reader.mark();
    let value = S::read(reader, node);
    if value.is_none() && reader.mark().claims == mark.claims {
        reader.rewind(mark);
        return Some(None);
    }
    value.map(Some)
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        impl<S: Codec> Codec for $pointer<S> {
            type Decoded = $pointer<S::Decoded>;
            type Draft = Box<S::Draft>;

            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
                S::read(reader, node).map($pointer::new)
            }

            fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut Self::Draft>) -> Option<Self::Draft> {
                S::grow(reader, node, draft.map(|draft| &mut **draft)).map(Box::new)
            }

            fn validate(reader: &mut Reader<'_>, value: &Self::Decoded) {
                S::validate(reader, value);
            }

            fn rules(value: &Self::Decoded) -> Result<(), Rejection> {
                S::rules(value)
            }
        }
    )*};
}

pointers!(Box Arc);

impl<S: Codec> Codec for Vec<S> {
    type Decoded = Vec<S::Decoded>;
    type Draft = Vec<S::Draft>;

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
        if reader.kind(node) != Kind::List {
            return not_a_list::<S>(reader, node);
        }
        read_items(reader, node, S::read)
    }

    fn grow(
        reader: &mut Reader<'_>,
        node: Node,
        draft: Option<&mut Self::Draft>,
    ) -> Option<Self::Draft> {
        grow_list::<S>(reader, node, draft)
    }

    fn validate(reader: &mut Reader<'_>, value: &Self::Decoded) {
        validate_items::<S>(reader, value.iter());
    }

    fn rules(value: &Self::Decoded) -> Result<(), Rejection> {
        value.iter().try_for_each(S::rules)
    }
}

/// Reads each item of a list.
#[inline]
pub(crate) fn read_items<T>(
    reader: &mut Reader<'_>,
    node: Node,
    read: impl Fn(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<Vec<T>> {
    let items = reader.doc.items(node.index());
    // Limit the reserved memory, since a reply may have very many tiny items where `T` is large.
    let room = reader.doc.text.len() * 4 / size_of::<T>().max(1);
    let mut list = Some(Vec::with_capacity(items.clone().count().min(room)));
    let flags = Node::ITEM | if node.is(Node::ROOT) { Node::TOP } else { 0 };
    for (index, item) in items.enumerate() {
        let item = reader.under(Step::Index(index), |r| read(r, Node::new(item).with(flags)));
        match (item, &mut list) {
            (Some(item), Some(list)) => list.push(item),
            _ if reader.issues.quiet => return None,
            _ => list = None,
        }
    }
    list
}

fn validate_items<'v, S: Codec>(
    reader: &mut Reader<'_>,
    items: impl Iterator<Item = &'v S::Decoded>,
) {
    for (index, item) in items.enumerate() {
        reader.under(Step::Index(index), |reader| S::validate(reader, item));
    }
}

#[cold]
fn not_a_list<S: Codec>(reader: &mut Reader<'_>, node: Node) -> Option<Vec<S::Decoded>> {
    match lone_item(reader, node, shape_of::<S, Zero>()) {
        Some(item) => Some(vec![reader.under(Step::Index(0), |reader| S::read(reader, item))?]),
        None => coerce_to_shape(reader, node, shape_of::<Vec<S>, Zero>(), Vec::<S>::read),
    }
}

/// Implements `Codec` for a collection that is read as a `Vec`. Each row has the generic
/// parameters, the type, what it decodes to, and the conversion from the `Vec`.
macro_rules! lists {
    ($([$($generics:tt)*] $type:ty => $decoded:ty, $convert:expr;)*) => {$(
        impl<$($generics)*> Codec for $type {
            type Decoded = $decoded;
            type Draft = Vec<S::Draft>;

            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
                let convert: fn(Vec<S::Decoded>) -> Option<Self::Decoded> = $convert;
                let items = Vec::<S>::read(reader, node)?;
                convert(items).or_else(|| wrong_shape(reader, node, shape_of::<Self, Zero>()))
            }

            fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut Self::Draft>) -> Option<Self::Draft> {
                grow_list::<S>(reader, node, draft)
            }

            fn validate(reader: &mut Reader<'_>, value: &Self::Decoded) {
                validate_items::<S>(reader, value.iter());
            }

            fn rules(value: &Self::Decoded) -> Result<(), Rejection> {
                value.iter().try_for_each(S::rules)
            }
        }
    )*};
}

lists! {
    [S: Codec] VecDeque<S> => VecDeque<S::Decoded>, |items| Some(items.into());
    [S: Codec] Box<[S]> => Box<[S::Decoded]>, |items| Some(items.into());
    [S: Codec] Arc<[S]> => Arc<[S::Decoded]>, |items| Some(items.into());
    [S: Codec, const N: usize] [S; N] => [S::Decoded; N], |items| items.try_into().ok();
    [S: Codec<Decoded: Ord>] BTreeSet<S> => BTreeSet<S::Decoded>, |items| Some(items.into_iter().collect());
    [S: Codec<Decoded: Hash + Eq>, H: BuildHasher + Default + 'static]
        HashSet<S, H> => HashSet<S::Decoded, H>, |items| Some(items.into_iter().collect());
}
