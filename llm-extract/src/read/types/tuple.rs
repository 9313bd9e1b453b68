//! Tuples: a list of fixed length, or under a dialect an object with a key for each item.

use crate::json::Kind;
use crate::read::coerce::structure::coerce_to_shape;
use crate::read::derived::object::assign_key;
use crate::read::expected::wrong_shape;
use crate::read::partial::whole::read_whole;
use crate::read::{Codec, Node, Note, Reader, Step, Whole};
use crate::report::Rejection;
use crate::schema::item_name;
use crate::shape::{Zero, shape_of};

/// Finds a tuple's items, some of which may be absent. `None` if `node` is no such tuple.
pub(crate) fn match_items(reader: &mut Reader<'_>, node: Node, slots: &mut [Node]) -> Option<bool> {
    let (doc, at) = (reader.doc, node.index());
    match reader.kind(node) {
        Kind::List if doc.items(at).count() <= slots.len() => {
            slots.iter_mut().zip(doc.items(at)).for_each(|(slot, item)| *slot = Node::new(item));
            Some(true)
        }
        Kind::Object if reader.options.form.is_lowered() => {
            let len = slots.len();
            let index = |key| (0..len).find(|&index| doc.string(key) == item_name(index));
            let keys: Vec<_> =
                doc.keys(at).map(|key| Some((key, index(key)?))).collect::<Option<_>>()?;
            let is_valid = keys
                .into_iter()
                .all(|(key, index)| assign_key(reader, &mut slots[index], key, false));
            let items = slots.iter().take_while(|slot| !slot.is_absent()).map(|slot| slot.index());
            reader.notes.add(at, Note::Items(items.collect()));
            Some(is_valid)
        }
        _ => None,
    }
}

macro_rules! tuples {
    ($($len:literal: ($($item:ident $index:tt)*))*) => {$(
        impl<$($item: Codec<Decoded: Send + Sync>),*> Codec for ($($item,)*) {
            type Decoded = ($($item::Decoded,)*);
            type Draft = Whole<Self::Decoded>;

            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self::Decoded> {
                let (mut slots, shape) = ([Node::ABSENT; $len], shape_of::<Self, Zero>());
                let Some(is_valid) = match_items(reader, node, &mut slots) else {
                    return coerce_to_shape(reader, node, shape, Self::read);
                };
                if slots.iter().any(|slot| slot.is_absent()) {
                    return wrong_shape(reader, node, shape);
                }
                let items = ($(reader.under(Step::Index($index), |r| $item::read(r, slots[$index])),)*);
                Some(($(items.$index?,)*)).filter(|_| is_valid)
            }

            fn grow(reader: &mut Reader<'_>, node: Node, _: Option<&mut Self::Draft>) -> Option<Self::Draft> {
                read_whole(reader, node, None, Self::read)
            }

            fn validate(reader: &mut Reader<'_>, value: &Self::Decoded) {
                $(reader.under(Step::Index($index), |r| $item::validate(r, &value.$index));)*
            }

            fn rules(value: &Self::Decoded) -> Result<(), Rejection> {
                $($item::rules(&value.$index)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    1: (A 0)
    2: (A 0 B 1)
    3: (A 0 B 1 C 2)
    4: (A 0 B 1 C 2 D 3)
    5: (A 0 B 1 C 2 D 3 E 4)
    6: (A 0 B 1 C 2 D 3 E 4 F 5)
    7: (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    8: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    9: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    10: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    11: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    12: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
