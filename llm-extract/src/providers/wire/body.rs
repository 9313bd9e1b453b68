//! A request's JSON body, with the schema kept out of `Value`, which would sort its properties.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::protocol::ModelError;
use crate::providers::config;
use crate::schema::Schema;

pub(crate) struct Body {
    pub fields: Value,
    /// The path to the null placeholder that the schema replaces when the body is serialized. It is
    /// empty if there is no schema.
    schema_path: &'static [&'static str],
}

impl Body {
    pub(super) fn new(fields: Value) -> Self {
        Self { fields, schema_path: &[] }
    }

    /// Sets the field at `path`, if there is a value for it.
    pub(super) fn set(&mut self, path: &[&str], value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            let place =
                path.iter().fold(&mut self.fields, |parent, step| match step.parse::<usize>() {
                    Ok(index) => &mut parent[index],
                    Err(_) => &mut parent[*step],
                });
            *place = value.into();
        }
    }

    /// Says where the request's schema goes.
    pub(super) fn set_schema(&mut self, path: &'static [&'static str]) {
        self.set(path, Some(Value::Null));
        self.schema_path = path;
    }

    /// Applies one of the user's fields, as a JSON merge patch (RFC 7386).
    pub fn merge(&mut self, name: &str, patch: &Value) {
        merge(&mut self.fields, name, patch);
    }

    pub fn into_bytes(self, schema: Option<&Schema>) -> Result<Vec<u8>, ModelError> {
        let body = WithSchema { value: &self.fields, path: self.schema_path, schema };
        serde_json::to_vec(&body)
            .map_err(|error| config(format!("cannot write the request: {error}")))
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
