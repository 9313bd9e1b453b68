//! Writes a type as JSON Schema in each dialect, and as compact notation for a prompt.
//!
//! Everything starts from a [`TypeGraph`], which `build` makes from a Rust type and `import` from a
//! JSON Schema. `lower` fits it to a dialect. `emit` writes it as JSON Schema, and `notation` as
//! prompt text. `reshape` converts a value to and from a dialect, and `violations` checks a value.

mod annotate;
mod build;
mod cache;
mod compare;
mod constraint;
mod emit;
#[cfg(feature = "runtime")]
mod fields;
#[cfg(feature = "runtime")]
mod fingerprint;
mod formats;
mod graph;
mod import;
mod limits;
#[cfg(feature = "json-schema")]
mod loaded;
mod lower;
#[cfg(feature = "runtime")]
mod merge;
mod narrow;
mod notation;
mod pairing;
mod quotes;
mod reshape;
mod rules;
mod stored;
mod violations;

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

pub(crate) use cache::{Described, described};
pub(crate) use compare::Difference;
pub(crate) use emit::parts;
#[cfg(feature = "runtime")]
pub(crate) use fields::Field;
#[cfg(any(feature = "json-schema", feature = "runtime"))]
pub(crate) use graph::Type;
pub(crate) use graph::{KEY, Label, QUOTE, TypeGraph, VALUE, item_name};
#[cfg(feature = "json-schema")]
pub(crate) use graph::{Kind, Object, Property};
pub(crate) use import::keywords::TYPES;
#[cfg(feature = "json-schema")]
pub(crate) use loaded::{Loaded, Tag, Validator, load};
pub(crate) use lower::Form;
#[cfg(feature = "runtime")]
pub(crate) use merge::Merging;
pub(crate) use stored::with_name;
pub(crate) use violations::Violation;

use crate::dialect::Dialect;
use crate::json::Tree;
use crate::text::Printable;

/// A JSON Schema, with its properties in declaration order. Cheap to clone.
///
/// Serialize it straight into a request, or use `Display`, which gives compact JSON.
/// `serde_json::Value` sorts keys, and a model writes its fields in the order of the schema.
#[derive(Clone)]
pub struct Schema(Arc<(String, Tree, Dialect)>);

impl Schema {
    /// The type's name, in the form that providers take for a schema or a tool.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.0.2
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.1.serialize(serializer)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.1)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({self})")
    }
}

/// A type that a dialect cannot express, or a JSON Schema that cannot be loaded. The message says
/// where the problem is and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    message: String,
    keyword: Option<String>,
    place: Option<String>,
}

impl SchemaError {
    fn new(message: String) -> Self {
        Self { message, keyword: None, place: None }
    }

    fn at(keyword: Option<&str>, place: String, why: &str) -> Self {
        use crate::text::excerpt;
        let what = keyword.map_or("the schema".to_owned(), |it| format!("`{}`", excerpt(it, 60)));
        let message =
            format!("{what} at {} is refused: {}", excerpt(&place, 300), excerpt(why, 400));
        Self { message, keyword: keyword.map(str::to_owned), place: Some(place) }
    }

    /// The keyword that a JSON Schema was refused for.
    pub fn keyword(&self) -> Option<&str> {
        self.keyword.as_deref()
    }

    /// The part of a JSON Schema that was refused, as a pointer such as `#/properties/total`.
    pub fn place(&self) -> Option<&str> {
        self.place.as_deref()
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.message).fmt(f)
    }
}

impl std::error::Error for SchemaError {}
