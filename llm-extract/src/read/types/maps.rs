//! Maps: an object, or a list of keys and values, as some dialects write them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use crate::json::{Doc, Kind};
use crate::read::coerce::structure::coerce_to_shape;
use crate::read::derived::object::{repeated_key, report_two_values};
use crate::read::derived::shared::take_keys;
use crate::read::partial::grow_map;
use crate::read::{Codec, Node, Note, Reader, Step};
use crate::report::{Rejection, RepairKind};
use crate::schema::{KEY, VALUE};
use crate::shape::{Zero, shape_of};

/// The tokens of each key and its value. `None` if `node` is not a map.
pub(crate) fn entries(reader: &mut Reader<'_>, node: Node) -> Option<Vec<(usize, usize)>> {
    let doc = reader.doc;
    // In a dialect a map is a list of `{key, value}`. While untagged variants are tried, an object
    // must not pass for a map, or `[{"key": ..}]` would also fit a variant with a list of maps.
    let wants_list =
        reader.options.form.is_lowered() && !reader.options.coerce && !reader.trials.is_empty();
    match reader.kind(node) {
        Kind::Object if wants_list && !node.is(Node::SHARED) => None,
        Kind::Object => {
            Some(take_keys(reader, node, |_| true).into_iter().map(|key| (key, key + 1)).collect())
        }
        Kind::List => {
            let entries: Vec<_> =
                doc.items(node.index()).map(|at| pair(reader.doc, at)).collect::<Option<_>>()?;
            // The caller may have sent a dialect's schema, and not told the parser.
            if !reader.options.form.is_lowered() {
                (reader.options.coerce && !entries.is_empty()).then_some(())?;
                reader.log(RepairKind::Entries, node.index());
            }
            reader.notes.add(node.index(), Note::Entries(entries.clone()));
            Some(entries)
        }
        _ => None,
    }
}

/// One entry of a map that is written as a list.
pub(crate) fn pair(doc: Doc<'_>, at: usize) -> Option<(usize, usize)> {
    let is_pair = doc.kind(at) == Kind::Object && doc.keys(at).count() == 2;
    is_pair.then(|| doc.get(at, KEY).zip(doc.get(at, VALUE)))?
}

/// Reads each entry. `insert` says whether the key was new.
pub(crate) fn read_entries<K, V>(
    reader: &mut Reader<'_>,
    entries: &[(usize, usize)],
    read_key: impl Fn(&mut Reader<'_>, Node) -> Option<K>,
    read_value: impl Fn(&mut Reader<'_>, Node) -> Option<V>,
    mut insert: impl FnMut(K, V) -> bool,
) -> Option<()> {
    let (mut is_valid, mut repeats) = (true, Vec::new());
    for &(key, value) in entries {
        let read = |r: &mut Reader<'_>| {
            let key = read_key(r, Node::new(key).with(Node::KEY));
            (key, read_value(r, Node::new(value).with(Node::ENTRY)))
        };
        match reader.under(Step::Key(key), read) {
            (Some(k), Some(v)) => repeats.extend((!insert(k, v)).then_some((key, value))),
            _ => is_valid = false,
        }
    }
    (is_valid && (repeats.is_empty() || repeats_agree(reader, entries, &repeats))).then_some(())
}

/// Whether each repeated key is spelled as before and has the same value.
#[cold]
fn repeats_agree(
    reader: &mut Reader<'_>,
    entries: &[(usize, usize)],
    repeats: &[(usize, usize)],
) -> bool {
    let (doc, mut first) = (reader.doc, HashMap::new());
    for &(key, value) in entries.iter().filter(|(key, _)| !doc.kind(*key).is_container()) {
        if let Entry::Vacant(entry) = first.entry(doc.string(key)) {
            entry.insert(value);
        }
    }
    repeats.iter().all(|&(key, value)| match first.get(&doc.string(key)) {
        Some(&earlier) if earlier != value => repeated_key(reader, earlier, key, value),
        _ => report_two_values(reader, key, value),
    })
}

macro_rules! maps {
    ($([$($generics:tt)*] $type:ty => $decoded:ty;)*) => {$(
        impl<V: Codec, $($generics)*> Codec for $type {
            type Decoded = $decoded;
            type Draft = BTreeMap<String, V::Draft>;

            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
                let Some(entries) = entries(reader, node) else {
                    return coerce_to_shape(reader, node, shape_of::<Self, Zero>(), Self::read);
                };
                let mut map = Self::Decoded::default();
                read_entries(reader, &entries, K::read, V::read, |key, value| map.insert(key, value).is_none())?;
                Some(map)
            }

            fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut Self::Draft>) -> Option<Self::Draft> {
                grow_map::<V>(reader, node, draft)
            }

            fn validate(reader: &mut Reader<'_>, map: &Self::Decoded) {
                for (key, value) in map {
                    K::validate(reader, key);
                    V::validate(reader, value);
                }
            }

            fn rules(map: &Self::Decoded) -> Result<(), Rejection> {
                map.iter().try_for_each(|(key, value)| K::rules(key).and_then(|()| V::rules(value)))
            }
        }
    )*};
}

maps! {
    [K: Codec<Decoded: Ord>] BTreeMap<K, V> => BTreeMap<K::Decoded, V::Decoded>;
    [K: Codec<Decoded: Hash + Eq>, H: BuildHasher + Default + 'static]
        HashMap<K, V, H> => HashMap<K::Decoded, V::Decoded, H>;
}
