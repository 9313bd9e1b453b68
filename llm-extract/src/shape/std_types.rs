//! The shapes of the standard library's types, and of `Value` and `Decimal`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::num::NonZero;
use std::sync::Arc;

use super::{Depth, Describe, Shape, ShapeAt, hash, mix, shape_of};

/// Each row is `[parameters that have a shape] [other parameters] type => its shape;`.
macro_rules! describe {
    ($([$($item:ident)*] [$($other:tt)*] $type:ty => $shape:expr;)*) => {$(
        impl<$($item: Describe,)* $($other)*> Describe for $type {
            const ID: u64 = {
                let id = hash(stringify!($type));
                $(let id = mix(id, $item::ID);)*
                id
            };
            type Description<D: Depth> = Self;
        }

        impl<D: Depth, $($item: Describe,)* $($other)*> ShapeAt<D> for $type {
            const SHAPE: &'static Shape = $shape;
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {describe! {$(
        [] [] $type => &Shape::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as u128, zero: true };
        [] [] NonZero<$type> => &Shape::Integer {
            min: <NonZero<$type>>::MIN.get() as i128,
            max: <$type>::MAX as u128,
            zero: false,
        };
    )*}};
}

macro_rules! tuples {
    ($(($($item:ident)*))*) => {describe! {$(
        [$($item)*] [] ($($item,)*) => &Shape::Tuple(&[$(shape_of::<$item, D>()),*]);
    )*}};
}

const fn list<T: Describe, D: Depth>(len: Option<usize>, unique: bool) -> Shape {
    Shape::List { item: shape_of::<T, D>(), len, unique }
}

const fn map<K: Describe, V: Describe, D: Depth>() -> Shape {
    Shape::Map { key: shape_of::<K, D>(), value: shape_of::<V, D>() }
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

tuples! {
    (A) (A B) (A B C) (A B C E) (A B C E F) (A B C E F G) (A B C E F G H) (A B C E F G H I)
    (A B C E F G H I J) (A B C E F G H I J K) (A B C E F G H I J K L) (A B C E F G H I J K L M)
}

describe! {
    [] [] () => &Shape::Null;
    [] [] bool => &Shape::Bool;
    [] [] f32 => &Shape::Float;
    [] [] f64 => &Shape::Float;
    [] [] char => &Shape::Char;
    [] [] String => &Shape::Text;
    [] [] Box<str> => &Shape::Text;
    [] [] Arc<str> => &Shape::Text;
    [] [] serde_json::Value => &Shape::Any;
    [] [] serde_json::Map<String, serde_json::Value> => &map::<String, serde_json::Value, D>();
    [T] [] Option<T> => &Shape::Option(shape_of::<T, D>());
    [T] [] Box<T> => shape_of::<T, D>();
    [T] [] Arc<T> => shape_of::<T, D>();
    [T] [] Vec<T> => &list::<T, D>(None, false);
    [T] [] VecDeque<T> => &list::<T, D>(None, false);
    [T] [] Box<[T]> => &list::<T, D>(None, false);
    [T] [] Arc<[T]> => &list::<T, D>(None, false);
    [T] [const N: usize] [T; N] => &list::<T, D>(Some(N), false);
    [T] [] BTreeSet<T> => &list::<T, D>(None, true);
    [T] [H: 'static] HashSet<T, H> => &list::<T, D>(None, true);
    [K V] [] BTreeMap<K, V> => &map::<K, V, D>();
    [K V] [H: 'static] HashMap<K, V, H> => &map::<K, V, D>();
}

#[cfg(feature = "decimal")]
describe! {
    [] [] rust_decimal::Decimal => &Shape::Float;
}
