//! `#[schemars(with = "W")]` on a field whose type has `Deserialize` and no schema.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use crate::read::partial::whole::read_whole;
use crate::read::{Codec, Foreign, ForeignType, Node, Reader, Whole};
use crate::shape::{Depth, Describe};

/// A `T` that serde reads, and that has the schema of `W`.
pub struct StandIn<T, W>(T, PhantomData<fn() -> W>);

impl<'de, T: Deserialize<'de>, W> Deserialize<'de> for StandIn<T, W> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self(value, PhantomData))
    }
}

impl<T, W: JsonSchema> JsonSchema for StandIn<T, W> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        W::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<W>()
    }
}

impl<T, W> Describe for StandIn<T, W>
where
    Self: ForeignType,
{
    const ID: u64 = Foreign::<Self>::ID;
    type Description<D: Depth> = Foreign<Self>;
}

impl<T: Send + Sync + 'static, W> Codec for StandIn<T, W>
where
    Self: ForeignType,
{
    type Decoded = T;
    type Draft = Whole<T>;

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<T> {
        Foreign::<Self>::read(reader, node).map(|Foreign(Self(value, _))| value)
    }

    fn grow(reader: &mut Reader<'_>, node: Node, _: Option<&mut Whole<T>>) -> Option<Whole<T>> {
        read_whole(reader, node, None, Self::read)
    }
}

/// `A` if `FIRST` is true, and `B` if not.
pub type Either<const FIRST: bool, A, B> = <If<FIRST> as Choose<A, B>>::Chosen;

pub struct If<const FIRST: bool>;

pub trait Choose<A, B> {
    type Chosen;
}

impl<A, B> Choose<A, B> for If<true> {
    type Chosen = A;
}

impl<A, B> Choose<A, B> for If<false> {
    type Chosen = B;
}
