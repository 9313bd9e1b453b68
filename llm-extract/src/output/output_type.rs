//! An output type that a program holds as a value.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::narrowed::Narrowed;
use super::{AllowedValue, Derived, LlmOutput, SharedOutput};
use crate::dialect::Dialect;
use crate::read::Allowed;
use crate::schema::{Schema, SchemaError};

/// A type that is known only at run time: a JSON Schema, or a derived type with the allowed values
/// of a field. Cheap to clone.
///
/// Give it to the methods that end in `_as`, such as [`Parser::parse_as`](crate::Parser::parse_as).
///
/// ```
/// use llm_extract::{Finish, LlmOutput, OutputType, Parser};
///
/// #[derive(LlmOutput)]
/// struct Ticket {
///     queue: String,
/// }
///
/// let ticket = OutputType::<Ticket>::derived().allowed_values("queue", ["billing", "returns"])?;
/// let parsed = Parser::new().parse_as(&ticket, "{'queue': 'Returns'}", Finish::Stop)?;
/// assert_eq!(parsed.value.queue, "returns");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OutputType<T = Value> {
    pub(crate) one: SharedOutput<T>,
    pub(crate) list: SharedOutput<Vec<T>>,
}

#[cfg(feature = "json-schema")]
impl OutputType {
    /// Loads a JSON Schema of any draft from 4 to 2020-12, or of OpenAPI. A value that is read with
    /// it is valid under that schema. Keys that are no keywords are listed in
    /// [`remarks`](Self::remarks).
    ///
    /// # Errors
    ///
    /// If the schema is invalid, has a misspelt keyword, refers to another document, or is over a
    /// limit of size or depth. The error names the keyword and its place.
    pub fn from_json(schema: &str) -> Result<Self, SchemaError> {
        use super::loaded::{Loaded, Many, One};
        let crate::schema::Loaded { one, list, validator } = crate::schema::load(schema)?;
        let validator = Arc::new(validator);
        let loaded = |described| Loaded { described, validator: validator.clone() };
        Ok(Self { one: Arc::new(One(loaded(one))), list: Arc::new(Many(loaded(list))) })
    }

    /// As [`from_json`](Self::from_json), which is better where you have the text: a `Value` sorts
    /// its keys, and a model writes its fields in the schema's order.
    ///
    /// # Errors
    ///
    /// As [`from_json`](Self::from_json).
    pub fn from_value(schema: &Value) -> Result<Self, SchemaError> {
        Self::from_json(&schema.to_string())
    }
}

impl<T: LlmOutput> OutputType<T> {
    /// The type `T`, with no changes.
    pub fn derived() -> Self {
        Self { one: Arc::new(Derived), list: Arc::new(Derived) }
    }

    /// The same type, with only these values allowed in one field. They go into the schema, and are
    /// matched and reported as an enum's labels are.
    ///
    /// `path` is in wire names, as `lines[].category`, or is empty for the whole value. The field
    /// holds a string, a label or an integer, or an `Option` or a list of those. Give pairs, such
    /// as `(7, "Travel and hotels")`, to tell the model what each value means.
    ///
    /// # Errors
    ///
    /// If the field does not exist, if `values` is empty, or if the field cannot hold one of them.
    pub fn allowed_values<Kind>(
        &self,
        path: &str,
        values: impl IntoIterator<Item: AllowedValue<Kind>>,
    ) -> Result<Self, SchemaError> {
        let keys =
            path.split('.').map(|key| key.trim_end_matches("[]")).filter(|key| !key.is_empty());
        let mut seen = HashSet::new();
        let values = values.into_iter().map(|value| value.into_choice().0);
        let values = values.filter(|label| seen.insert(label.value.to_string()));
        let allowed =
            Arc::new(Allowed { keys: keys.map(str::to_owned).collect(), values: values.collect() });
        Ok(Self {
            one: Narrowed::shared(self.one.clone(), allowed.clone())?,
            list: Narrowed::shared(self.list.clone(), allowed)?,
        })
    }
}

impl<T> OutputType<T> {
    /// The type's name, or the schema's `title`.
    pub fn name(&self) -> &str {
        self.one.expected().described().name()
    }

    /// Messages about the parts of a loaded JSON Schema that were ignored, such as an unknown
    /// keyword. A derived type has none.
    pub fn remarks(&self) -> &[String] {
        &self.one.expected().described().remarks
    }

    /// As [`schema`](crate::schema()). In [`Dialect::JsonSchema`], a loaded schema is as it was
    /// written, unless it asks for quotes.
    ///
    /// # Errors
    ///
    /// If the provider would refuse it. For a derived type, `#[llm(check(...))]` says the same at
    /// compile time.
    pub fn schema(&self, dialect: Dialect) -> Result<Schema, SchemaError> {
        self.one.expected().described().schema(dialect)
    }

    /// The schema of the values that you get back, for building a form or a table. Do not send it
    /// to a model: a `grounded(quote)` field has only its plain type here.
    ///
    /// It uses draft 2020-12. Each `allOf` is merged, and each `$ref` is inlined unless it is
    /// recursive. Rules such as `not` and `if` appear only in descriptions.
    pub fn value_schema(&self) -> Schema {
        self.one.expected().described().value_schema()
    }

    /// As [`instructions`](crate::instructions).
    pub fn instructions(&self) -> String {
        super::schemas::instructions_for(self.one.expected().described())
    }
}

impl<T> Clone for OutputType<T> {
    fn clone(&self) -> Self {
        Self { one: self.one.clone(), list: self.list.clone() }
    }
}

impl<T> fmt::Debug for OutputType<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OutputType").field(&self.name()).finish()
    }
}
