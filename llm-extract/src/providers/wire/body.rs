//! A request's JSON body, with the schema kept out of `Value`, which would sort its properties.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::protocol::{ModelError, ModelErrorKind};
use crate::schema::Schema;

pub(crate) struct Body {
    pub fields: Value,
    /// The keys and indices that lead to the null which stands for the schema, if there is one.
    pub schema_path: &'static [&'static str],
}

impl Body {
    /// Applies one of the user's fields, as a JSON merge patch (RFC 7386).
    pub fn merge(&mut self, name: &str, patch: &Value) {
        merge(&mut self.fields, name, patch);
    }

    pub fn into_bytes(self, schema: Option<&Schema>) -> Result<Vec<u8>, ModelError> {
        let body = WithSchema { value: &self.fields, path: self.schema_path, schema };
        serde_json::to_vec(&body).map_err(|error| {
            ModelError::new(ModelErrorKind::Config, format!("cannot write the request: {error}"))
        })
    }
}

fn merge(target: &mut Value, name: &str, patch: &Value) {
    if !target.is_object() {
        *target = Value::Object(Default::default());
    }
    match (target, patch) {
        (Value::Object(fields), Value::Null) => drop(fields.remove(name)),
        (target, Value::Object(fields)) if !fields.is_empty() => {
            fields.iter().for_each(|(key, patch)| merge(&mut target[name], key, patch));
        }
        (target, Value::Object(_)) if target[name].is_object() => {}
        (target, _) => target[name] = patch.clone(),
    }
}

struct WithSchema<'a> {
    value: &'a Value,
    path: &'a [&'a str],
    schema: Option<&'a Schema>,
}

impl<'a> WithSchema<'a> {
    fn child(&self, key: &str, value: &'a Value) -> Self {
        match self.path {
            [step, path @ ..] if *step == key => Self { value, path, schema: self.schema },
            _ => Self { value, path: &[], schema: None },
        }
    }
}

impl Serialize for WithSchema<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.value, self.schema) {
            (Value::Null, Some(schema)) => schema.serialize(serializer),
            (Value::Object(fields), Some(_)) => {
                serializer.collect_map(fields.iter().map(|(key, v)| (key, self.child(key, v))))
            }
            (Value::Array(items), Some(_)) => serializer
                .collect_seq(items.iter().enumerate().map(|(i, v)| self.child(&i.to_string(), v))),
            (value, _) => value.serialize(serializer),
        }
    }
}
