//! Lets a derive pick how to read a field by what its type implements.
//!
//! `Probe::<T>::NATIVE` names an inherent constant if `T` meets that impl's bound. If not, the
//! compiler goes on to the constant of `Fallback`, which is false.

use std::marker::PhantomData;

use serde::Serialize;

use crate::read::partial::whole::ToJson;
use crate::read::types::foreign::through_serde;
use crate::read::{Codec, ForeignType, Node, Reader};
use crate::report::Rejection;
use crate::shape::{Depth, Describe};

pub struct Probe<T>(PhantomData<T>);

pub trait Fallback<T> {
    const NATIVE: bool = false;
    const FOREIGN: bool = false;
    const DESERIALIZE: bool = false;
    const SCHEMA: bool = false;
    const CHECKED: bool = false;
    const VALIDATE: bool = false;
    const TO_JSON: Option<ToJson<T>> = None;
}

impl<T> Fallback<T> for Probe<T> {}

// This is the bound that makes a type an `LlmOutput`.
impl<T: Codec<Decoded = T> + Send + Sync> Probe<T> {
    pub const NATIVE: bool = true;
}

impl<T: ForeignType> Probe<T> {
    pub const FOREIGN: bool = true;
}

impl<T: serde::de::DeserializeOwned + Send + Sync + 'static> Probe<T> {
    pub const DESERIALIZE: bool = true;
}

impl<T: schemars::JsonSchema> Probe<T> {
    pub const SCHEMA: bool = true;
}

/// A derived type with checks of its own, which serde would not run.
pub trait Checked {}

impl<T: Checked> Probe<T> {
    pub const CHECKED: bool = true;
}

#[cfg(feature = "validator")]
impl<T: validator::Validate> Probe<T> {
    pub const VALIDATE: bool = true;
}

impl<T: Serialize> Probe<T> {
    pub const TO_JSON: Option<ToJson<T>> = Some(|value| serde_json::to_string(value).ok());
}

/// Reads a `T` natively if it can, and through serde if not.
pub struct Auto<T, const HOW: u8>(PhantomData<T>);

const NATIVE: u8 = 0;
const FOREIGN: u8 = 1;
const UNREADABLE: u8 = 2;

pub const fn pick(native: bool, foreign: bool) -> u8 {
    match (native, foreign) {
        (true, _) => NATIVE,
        (_, true) => FOREIGN,
        _ => UNREADABLE,
    }
}

impl<T: Describe> Describe for Auto<T, NATIVE> {
    const ID: u64 = T::ID;
    type Description<D: Depth> = T::Description<D>;
}

impl<T: Codec> Codec for Auto<T, NATIVE> {
    type Decoded = T::Decoded;
    type Draft = T::Draft;

    #[inline]
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<T::Decoded> {
        T::read(reader, node)
    }

    #[inline]
    fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut T::Draft>) -> Option<T::Draft> {
        T::grow(reader, node, draft)
    }

    #[inline]
    fn validate(reader: &mut Reader<'_>, value: &T::Decoded) {
        T::validate(reader, value);
    }

    #[inline]
    fn rules(value: &T::Decoded) -> Result<(), Rejection> {
        T::rules(value)
    }
}

through_serde!([T] Auto<T, FOREIGN> => T);

// These two impls exist so that the only compile error is that of `assert_readable`. They are never
// used in a program that compiles.
impl<T: 'static> Describe for Auto<T, UNREADABLE> {
    const ID: u64 = 0;
    type Description<D: Depth> = ();
}

impl<T: 'static> Codec for Auto<T, UNREADABLE> {
    type Decoded = T;
    type Draft = ();

    fn read(_: &mut Reader<'_>, _: Node) -> Option<T> {
        None
    }

    fn grow(_: &mut Reader<'_>, _: Node, _: Option<&mut ()>) -> Option<()> {
        None
    }
}

pub trait Readable {}

impl<T> Readable for Auto<T, NATIVE> {}
impl<T> Readable for Auto<T, FOREIGN> {}
impl<T: ForeignType> Readable for Auto<T, UNREADABLE> {}

pub const fn assert_readable<S: Readable>() {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a model's reply",
    label = "a type that holds a type parameter must be `LlmOutput` itself",
    note = "use a struct of your own with `#[derive(LlmOutput)]`, or a standard list or map",
    note = "or wrap it in `llm_extract::Foreign`, and bound the parameter by `DeserializeOwned + JsonSchema`"
)]
pub trait Generic {}

#[diagnostic::do_not_recommend]
impl<T: Codec> Generic for T {}

pub const fn assert_generic<T: Generic>() {}
