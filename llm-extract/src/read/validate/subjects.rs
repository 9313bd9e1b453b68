//! The types that each rule applies to. `None` passes every rule but `required`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::num::NonZero;
use std::sync::Arc;

use crate::shape::Bound;

#[diagnostic::on_unimplemented(
    message = "`length` does not apply to `{Self}`",
    label = "not a string, list, set or map",
    note = "use `range` for a number, or `custom` for anything else"
)]
pub trait Length {
    /// The length. Counting may stop at `enough`.
    fn count(&self, enough: u64) -> Option<u64>;

    fn unit(&self) -> &'static str;
}

#[diagnostic::on_unimplemented(
    message = "`range` does not apply to `{Self}`",
    label = "not a number",
    note = "use `length` for a string or list, or `custom` for anything else"
)]
pub trait Numeric {
    /// Whether the number's order against `bound` passes `test`. NaN passes none.
    fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool;
}

#[diagnostic::on_unimplemented(
    message = "`contains` and `does_not_contain` do not apply to `{Self}`",
    label = "not a string, or a map with string keys",
    note = "use `custom` for anything else"
)]
pub trait Contains {
    fn has(&self, needle: &str) -> Option<bool>;
}

#[diagnostic::on_unimplemented(
    message = "this rule does not apply to `{Self}`",
    label = "not a string",
    note = "for a list of strings, put the rule on a newtype and make a list of that"
)]
pub trait Text {
    fn text(&self) -> Option<&str>;
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        impl Text for $type {
            fn text(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}

texts!(String, Box<str>, Arc<str>, Cow<'_, str>, Box<String>, Arc<String>);

#[diagnostic::do_not_recommend]
impl<T: Text> Text for Option<T> {
    fn text(&self) -> Option<&str> {
        self.as_ref()?.text()
    }
}

macro_rules! strings {
    ($($type:ty),*) => {$(
        impl Length for $type {
            #[inline]
            fn count(&self, enough: u64) -> Option<u64> {
                Some(self.chars().take(enough.try_into().unwrap_or(usize::MAX)).count() as u64)
            }

            fn unit(&self) -> &'static str {
                "character"
            }
        }

        impl Contains for $type {
            fn has(&self, needle: &str) -> Option<bool> {
                Some(self.contains(needle))
            }
        }
    )*};
}

strings!(String, str, Cow<'_, str>);

macro_rules! collections {
    ($([$($generics:tt)*] $type:ty, $unit:literal;)*) => {$(
        impl<$($generics)*> Length for $type {
            fn count(&self, _: u64) -> Option<u64> {
                Some(self.len() as u64)
            }

            fn unit(&self) -> &'static str {
                $unit
            }
        }
    )*};
}

collections! {
    [T] Vec<T>, "item";
    [T] [T], "item";
    [T, const N: usize] [T; N], "item";
    [T] VecDeque<T>, "item";
    [T] BTreeSet<T>, "item";
    [T, H] HashSet<T, H>, "item";
    [K, V] BTreeMap<K, V>, "key";
    [K, V, H] HashMap<K, V, H>, "key";
}

impl<V, H: BuildHasher> Contains for HashMap<String, V, H> {
    fn has(&self, needle: &str) -> Option<bool> {
        Some(self.contains_key(needle))
    }
}

impl<V> Contains for BTreeMap<String, V> {
    fn has(&self, needle: &str) -> Option<bool> {
        Some(self.contains_key(needle))
    }
}

macro_rules! wrappers {
    ($($wrapper:ident [$($bound:tt)*] $inner:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Length $($bound)*> Length for $wrapper<T> {
            fn count(&self, enough: u64) -> Option<u64> {
                T::count($inner(self)?, enough)
            }

            fn unit(&self) -> &'static str {
                $inner(self).map_or("", T::unit)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Numeric $($bound)*> Numeric for $wrapper<T> {
            #[inline]
            fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
                $inner(self).is_none_or(|inner| T::holds(inner, bound, test))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Contains $($bound)*> Contains for $wrapper<T> {
            fn has(&self, needle: &str) -> Option<bool> {
                T::has($inner(self)?, needle)
            }
        }
    )*};
}

fn pointee<P: std::ops::Deref>(pointer: &P) -> Option<&P::Target> {
    Some(pointer)
}

wrappers! {
    Option [] Option::as_ref;
    Box [+ ?Sized] pointee;
    Arc [+ ?Sized] pointee;
}

/// Compares an integer, given as its sign and magnitude, with a bound.
#[inline]
fn integer_order(negative: bool, size: u128, bound: Bound) -> Option<Ordering> {
    let (bound_negative, bound_size) = match bound {
        Bound::Signed(bound) => (bound < 0, bound.unsigned_abs()),
        Bound::Unsigned(bound) => (false, bound),
        _ => return (size as f64 * if negative { -1.0 } else { 1.0 }).partial_cmp(&double(bound)),
    };
    let by_size = if negative { bound_size.cmp(&size) } else { size.cmp(&bound_size) };
    Some(bound_negative.cmp(&negative).then(by_size))
}

#[inline]
fn double(bound: Bound) -> f64 {
    match bound {
        Bound::Signed(bound) => bound as f64,
        Bound::Unsigned(bound) => bound as f64,
        Bound::Double(bound) => bound,
        // Converted through its digits, since `0.1f32 as f64` is 0.10000000149.
        _ => bound.to_string().parse().unwrap_or(f64::NAN),
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Numeric for $type {
            #[inline]
            fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
                let negative = self.cmp(&0).is_lt();
                integer_order(negative, self.abs_diff(0) as u128, bound).is_some_and(test)
            }
        }

        impl Numeric for NonZero<$type> {
            fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
                self.get().holds(bound, test)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl Numeric for f64 {
    #[inline]
    fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
        self.partial_cmp(&double(bound)).is_some_and(test)
    }
}

impl Numeric for f32 {
    #[inline]
    fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
        self.partial_cmp(&(double(bound) as f32)).is_some_and(test)
    }
}

#[cfg(feature = "decimal")]
impl Numeric for rust_decimal::Decimal {
    fn holds(&self, bound: Bound, test: fn(Ordering) -> bool) -> bool {
        let exact = match bound {
            Bound::Decimal(bound) => Some(bound),
            Bound::Signed(bound) => Self::try_from_i128_with_scale(bound, 0).ok(),
            _ => bound.to_string().parse().ok(),
        };
        // A bound too large for a `Decimal`, such as `1e40`, is compared by its sign alone.
        exact
            .map(|exact| self.cmp(&exact))
            .or_else(|| 0.0.partial_cmp(&double(bound)))
            .is_some_and(test)
    }
}
