//! A type's shape as JSON Schema in each dialect, and as compact notation for a prompt.
//!
//! `build` and `import` make a [`Document`], `lower` fits it to a dialect, and `emit`, `notation`
//! and `reshape` write from it.

mod build;
mod cache;
mod constraint;
mod emit;
mod import;
mod limits;
mod lower;
mod model;
mod notation;
mod reshape;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Serialize, Serializer};

pub(crate) use cache::{Described, described};
pub(crate) use lower::Form;
pub(crate) use model::{Document, KEY, VALUE, item_name};

use crate::LlmOutput;
use crate::dialect::Dialect;
use crate::json::Tree;
use crate::shape::Describe;

/// A JSON Schema, with its properties in declaration order. Cheap to clone.
///
/// Serialize it straight into a request, or use `Display`, which gives compact JSON.
/// `serde_json::Value` sorts keys, and a model writes its fields in the order of the schema.
#[derive(Clone)]
pub struct Schema(Arc<(String, Tree)>);

impl Schema {
    /// The type's name, in the form that providers take for a schema or a tool.
    pub fn name(&self) -> &str {
        &self.0.0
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

/// A type that a dialect cannot express. The message names the field and a way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError(String);

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}

/// The JSON Schema of `T` in a dialect. It is built once.
///
/// Read a reply to it with [`Parser::dialect`](crate::Parser::dialect).
///
/// # Errors
///
/// If the dialect cannot express `T`, or `T` is past one of its limits.
pub fn schema<T: LlmOutput>(dialect: Dialect) -> Result<Schema, SchemaError> {
    described::<T>().schema(dialect)
}

/// `T` in compact notation, with its docs, rules and examples, for a prompt.
pub fn instructions<T: LlmOutput>() -> String {
    described::<T>().prompt(Form::Free).to_string()
}

/// Gives `T`'s schema to a library that wants a `schemars::JsonSchema`.
pub struct SchemaOf<T>(PhantomData<fn() -> T>);

impl<T> fmt::Debug for SchemaOf<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SchemaOf<{}>", std::any::type_name::<T>())
    }
}

impl<T: LlmOutput> schemars::JsonSchema for SchemaOf<T> {
    fn schema_name() -> Cow<'static, str> {
        described::<T>().name.into()
    }

    fn schema_id() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        // The id keeps these definitions apart from the generator's own.
        let prefix = format!("Llm{:08x}", <T as Describe>::ID as u32);
        let folder = generator.settings().definitions_path.trim_matches(['#', '/']).to_owned();
        let document = &described::<T>().document;
        let (root, definitions) = emit::parts(document, &format!("#/{folder}/{prefix}"));
        let value = |tree: Tree| serde_json::to_value(tree).unwrap_or_default();
        for (name, tree) in definitions {
            generator.definitions_mut().insert(format!("{prefix}{name}"), value(tree));
        }
        value(root).try_into().unwrap_or_default()
    }
}
