//! Lets `length` apply to another crate's collection, such as `IndexMap`, which we cannot name.
//!
//! The derive calls `(&&&Measure(..)).measured()`. Each trait here is implemented for one `&` fewer
//! than the one before, so the compiler picks the first whose bound holds. This is known as autoref
//! specialization.

use super::subjects::Length;

/// A value, and the unit of its length: "item" or "key".
pub struct Measure<'a, T>(pub &'a T, pub &'static str);

pub trait ByLength<'a, T> {
    fn measured(&self) -> &'a T;
}

impl<'a, T: Length> ByLength<'a, T> for &&Measure<'a, T> {
    fn measured(&self) -> &'a T {
        self.0
    }
}

pub trait ByItems {
    fn measured(&self) -> Counted;
}

// `Extend` tells a collection from an `Option`, which can be iterated over too.
impl<'a, T: IntoIterator + Extend<T::Item>> ByItems for &Measure<'a, T>
where
    &'a T: IntoIterator,
{
    fn measured(&self) -> Counted {
        Counted(self.0.into_iter().count() as u64, self.1)
    }
}

/// The last resort. It returns the value unchanged, so that the compile error is the one that
/// `Length` gives.
pub trait Unmeasured<'a, T> {
    fn measured(&self) -> &'a T;
}

impl<'a, T> Unmeasured<'a, T> for Measure<'a, T> {
    fn measured(&self) -> &'a T {
        self.0
    }
}

pub struct Counted(u64, &'static str);

impl Length for Counted {
    fn count(&self, _: u64) -> Option<u64> {
        Some(self.0)
    }

    fn unit(&self) -> &'static str {
        self.1
    }
}

impl<T: Length> Length for &T {
    fn count(&self, enough: u64) -> Option<u64> {
        T::count(self, enough)
    }

    fn unit(&self) -> &'static str {
        T::unit(self)
    }
}
