//! Turns a foreign type's JSON Schema into the schema model.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::build::{Builder, product};
use super::constraint::Constraint;
use super::model::{Kind, Label, Object, Property, Type};
use crate::json::Tree;
use crate::shape::{hash, mix};

/// Keywords that state a rule about a single value. They are carried over as they are.
const RULES: [&str; 14] = [
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

pub(super) fn import(
    builder: &mut Builder,
    schema: fn(&mut SchemaGenerator) -> schemars::Schema,
) -> Type {
    let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let root = schema(&mut generator);
    Importer { builder, definitions: generator.definitions() }.ty(root.as_value())
}

struct Importer<'a> {
    builder: &'a mut Builder,
    definitions: &'a Map<String, Value>,
}

impl Importer<'_> {
    fn ty(&mut self, schema: &Value) -> Type {
        let types: Vec<&str> = match &schema["type"] {
            Value::Array(types) => types.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().into_iter().collect(),
        };
        let mut parts = self.parts(schema);
        let mut ty = if let Some(values) = schema["enum"].as_array() {
            union(values.iter().map(label).collect())
        } else if let Some(value) = schema.get("const") {
            label(value)
        } else if parts.len() + usize::from(schema.get("properties").is_some()) > 1 {
            self.merged(schema, parts)
        } else if let Some(only) = parts.pop() {
            only
        } else if types.is_empty() {
            Kind::Any.into()
        } else {
            union(types.iter().map(|name| self.typed(name, schema)).collect())
        };
        ty.describe(schema["description"].as_str().unwrap_or_default());
        ty.subject()
            .examples
            .extend(schema["examples"].as_array().into_iter().flatten().map(Tree::from));
        ty
    }

    /// The other schemas that a value must fit too.
    fn parts(&mut self, schema: &Value) -> Vec<Type> {
        let mut parts = Vec::from_iter(schema["$ref"].as_str().map(|to| self.reference(to)));
        for choices in ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()) {
            parts.push(union(choices.iter().map(|choice| self.ty(choice)).collect()));
        }
        let all = schema["allOf"].as_array().into_iter().flatten().map(|part| self.ty(part));
        parts.extend(all.filter(|part| !matches!(part.kind, Kind::Any)));
        parts
    }

    /// One object's keys from several schemas: flattened fields, or a variant beside its tag.
    fn merged(&mut self, schema: &Value, parts: Vec<Type>) -> Type {
        let own = self.object(schema).into();
        let mut objects = self.builder.objects(own, "");
        for mut part in parts {
            // An empty choice is how schemars says that a flattened enum is optional.
            if let Kind::Union(choices) = &mut part.kind {
                let empty = choices.iter_mut().filter(|choice| matches!(choice.kind, Kind::Any));
                empty.for_each(|choice| choice.kind = Kind::Null);
            }
            objects = product(&objects, &self.builder.objects(part, ""));
        }
        Type::union(objects)
    }

    fn reference(&mut self, reference: &str) -> Type {
        let (definitions, name) =
            (self.definitions, reference.rsplit('/').next().unwrap_or_default());
        let Some(schema) = definitions.get(name) else { return Kind::Any.into() };
        let id = mix(hash(name), hash(&schema.to_string()));
        self.builder.guarded(id, name, |builder| Importer { builder, definitions }.ty(schema))
    }

    fn typed(&mut self, name: &str, schema: &Value) -> Type {
        let mut ty = Type::from(match (name, schema["prefixItems"].as_array()) {
            ("null", _) => return Kind::Null.into(),
            ("array", Some(items)) => {
                return Kind::Tuple(items.iter().map(|item| self.ty(item)).collect()).into();
            }
            ("array", None) => Kind::List(Box::new(self.ty(&schema["items"]))),
            ("object", _) => self.object(schema),
            ("boolean", _) => Kind::Bool,
            ("integer", _) => Kind::Integer,
            ("number", _) => Kind::Number,
            _ => Kind::Text,
        });
        for (keyword, value) in RULES.iter().filter_map(|&k| Some((k, schema.get(k)?))) {
            let words = match (keyword, value.as_str()) {
                // Such as `uint32` or `double`.
                ("format", _) if name != "string" => continue,
                // `Decimal` is a string or a number, under one pattern.
                ("pattern", _) if name != "string" => continue,
                ("format", Some("date")) => "a date as YYYY-MM-DD".to_owned(),
                ("format", Some("partial-date-time")) => {
                    "a date and time as YYYY-MM-DDTHH:MM:SS".to_owned()
                }
                ("format", Some("partial-time")) => "a time as HH:MM:SS".to_owned(),
                ("format", Some("date-time")) => {
                    "a date and time as YYYY-MM-DDTHH:MM:SSZ, or with an offset".to_owned()
                }
                (_, Some(text)) => format!("{keyword} {text}"),
                (_, None) => format!("{keyword} {value}"),
            };
            ty.constraints.push(Constraint::new(keyword, value.into(), words));
        }
        ty
    }

    fn object(&mut self, schema: &Value) -> Kind {
        let others = &schema["additionalProperties"];
        let by_pattern = schema["patternProperties"].as_object().and_then(|p| p.values().next());
        let rest = by_pattern.or((others.is_object() || others == true).then_some(others));
        let rest = rest.map(|rest| Box::new(self.ty(rest)));
        match (self.properties(schema), rest) {
            (properties, Some(rest)) if properties.is_empty() => {
                Kind::Map(Box::new(Kind::Text.into()), rest)
            }
            (properties, rest) => {
                Kind::Object(Object { properties, rest, deny_unknown: others == false })
            }
        }
    }

    fn properties(&mut self, schema: &Value) -> Vec<Property> {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let rank = |name: &str| required.iter().position(|key| key == name);
        let mut properties = Vec::new();
        for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
            let (ty, required) = (self.ty(schema), rank(name).is_some());
            let absent_is_null = !required && ty.admits_null() && schema["default"].is_null();
            properties.push(Property { required, absent_is_null, ..Property::required(name, ty) });
        }
        // The map's keys may be sorted, but `required` is in declaration order.
        properties.sort_by_key(|property| rank(&property.name).unwrap_or(usize::MAX));
        properties
    }
}

fn label(value: &Value) -> Type {
    match value {
        Value::Null => Kind::Null.into(),
        _ => Kind::Labels(vec![Label { value: value.into(), doc: String::new() }]).into(),
    }
}

/// A union, with its labels gathered and its null taken out.
fn union(choices: Vec<Type>) -> Type {
    let (mut labels, mut others, mut nullable) = (Vec::new(), Vec::new(), false);
    for choice in choices {
        match choice.kind {
            Kind::Null => nullable = true,
            Kind::Labels(more) if more.len() == 1 => {
                labels.extend(
                    more.into_iter().map(|label| Label { doc: choice.doc.clone(), ..label }),
                );
            }
            Kind::Labels(more) => labels.extend(more),
            _ => others.push(choice),
        }
    }
    if !labels.is_empty() {
        others.insert(0, Kind::Labels(labels).into());
    }
    match (others.is_empty(), nullable) {
        (true, _) => Kind::Null.into(),
        (false, true) => Type::union(others).or_null(),
        (false, false) => Type::union(others),
    }
}
