//! A type's schema and notation, for those who call a model themselves.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::LlmOutput;
use crate::dialect::Dialect;
use crate::json::Tree;
use crate::schema::{Described, Form, Schema, SchemaError, described, parts};
use crate::shape::Describe;

/// The JSON Schema of `T` in a dialect. It is built once.
///
/// Read a reply to it with [`Schema::parser`].
///
/// # Errors
///
/// If the dialect cannot express `T`, or `T` is past one of its limits.
pub fn schema<T: LlmOutput>(dialect: Dialect) -> Result<Schema, SchemaError> {
    described::<T>().schema(dialect)
}

/// `T` in compact notation, with its docs, rules and examples, for a prompt.
pub fn instructions<T: LlmOutput>() -> String {
    instructions_for(described::<T>())
}

pub(super) fn instructions_for(described: &Described) -> String {
    let notation = described.prompt(Form::Free).to_string();
    described.grounding_prompt().map_or(notation.clone(), |copy| format!("{notation}\n\n{copy}"))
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
        described::<T>().name().into()
    }

    fn schema_id() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        // The id keeps these definitions apart from the generator's own.
        let prefix = format!("Llm{:08x}", <T as Describe>::ID as u32);
        let folder = generator.settings().definitions_path.trim_matches(['#', '/']).to_owned();
        let lowered = described::<T>().lowered(Form::Free);
        let (root, definitions) = parts(&lowered.graph, &format!("#/{folder}/{prefix}"));
        let value = |tree: Tree| serde_json::to_value(tree).unwrap_or_default();
        for (name, tree) in definitions {
            generator.definitions_mut().insert(format!("{prefix}{name}"), value(tree));
        }
        value(root).try_into().unwrap_or_default()
    }
}
