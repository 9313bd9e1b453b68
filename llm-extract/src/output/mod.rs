//! The types that a model can be asked for: the `LlmOutput` trait, and `OutputType` for run time.

mod allowed_value;
#[cfg(feature = "json-schema")]
mod loaded;
mod narrowed;
mod output_type;
#[cfg(feature = "runtime")]
mod part;
mod schemas;
mod value;

use std::fmt::Debug;

pub use allowed_value::AllowedValue;
pub use output_type::OutputType;
#[cfg(feature = "runtime")]
pub(crate) use part::{PartOf, TreeOf};
pub use schemas::{SchemaOf, instructions, schema};
use serde::Serialize;
pub(crate) use value::{Derived, Expected, Output, SharedOutput, expected};

use crate::read::Codec;

/// A type that a model's reply can be read into. Derive it.
///
/// It is also implemented for `bool`, numbers, `char`, `String`, `Option`, `Box`, `Arc`, lists,
/// sets, arrays, tuples, maps, `serde_json::Value`, `rust_decimal::Decimal`, and the types of the
/// features `chrono`, `jiff`, `url` and `uuid`. Its supertrait is private, so it cannot be
/// implemented by hand: use `#[serde(try_from = "...")]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a model's reply",
    note = "add `#[derive(LlmOutput)]` to it",
    note = "the derive does not call a hand-written `Deserialize`; move its checks to `#[serde(try_from = \"...\")]`",
    note = "wrap another crate's type in `llm_extract::Foreign`"
)]
pub trait LlmOutput:
    Codec<Decoded = Self, Draft = <Self as LlmOutput>::Partial> + Sized + Send + Sync + 'static
{
    /// The value so far, in a stream.
    ///
    /// `#[llm(partial)]` generates a struct of `Option`s. A list's is a `Vec` of its items'
    /// partials. Any other derived type's is [`Whole`](crate::Whole).
    type Partial: Serialize + Clone + Debug + Send + Sync + 'static;
}

impl<T: Codec<Decoded = T> + Send + Sync> LlmOutput for T {
    type Partial = T::Draft;
}
