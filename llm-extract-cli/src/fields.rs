//! A tree of named, typed fields, and the JSON Schema that describes it.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

/// What a field holds.
#[derive(Clone, Default, PartialEq)]
pub enum Field {
    /// Nothing but null has been seen in it.
    #[default]
    Unknown,
    /// It holds values that no one type describes.
    Mixed,
    Scalar {
        kind: Kind,
        is_grounded: bool,
    },
    List(Box<Field>),
    Object(IndexMap<String, Field>),
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Integer,
    Boolean,
    /// Text in one of JSON Schema's formats, such as `date`.
    Format(&'static str),
    Choice(Vec<String>),
}

pub const DATE: Kind = Kind::Format("date");

/// The keywords that a field needs, in the order in which they are easiest to read.
#[derive(Default, Serialize)]
pub struct Schema {
    #[serde(rename = "type", skip_serializing_if = "Value::is_null")]
    types: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'static str>,
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    choices: Vec<Option<String>>,
    #[serde(rename = "x-grounded", skip_serializing_if = "Option::is_none")]
    grounded: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Schema>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    properties: IndexMap<String, Schema>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    required: Vec<String>,
}

impl Field {
    /// The narrowest field that holds all these values.
    pub fn holding<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut field = Self::Unknown;
        values.into_iter().for_each(|value| field.widen(value));
        field
    }

    fn widen(&mut self, value: &Value) {
        let scalar = |kind| Self::Scalar { kind, is_grounded: false };
        if *self == Self::Unknown {
            *self = match value {
                Value::Null => Self::Unknown,
                Value::Bool(_) => scalar(Kind::Boolean),
                Value::Number(_) => scalar(Kind::Number),
                Value::String(_) => scalar(DATE),
                Value::Array(_) => Self::List(Box::default()),
                Value::Object(_) => Self::Object(IndexMap::new()),
            };
        }
        match (self, value) {
            (_, Value::Null)
            | (Self::Scalar { kind: Kind::Boolean, .. }, Value::Bool(_))
            | (Self::Scalar { kind: Kind::Number, .. }, Value::Number(_))
            | (Self::Scalar { kind: Kind::Text, .. }, Value::String(_)) => {}
            (Self::Scalar { kind: kind @ DATE, .. }, Value::String(text)) => {
                if text.replace(|c: char| c.is_ascii_digit(), "0") != "0000-00-00" {
                    *kind = Kind::Text;
                }
            }
            (Self::List(item), Value::Array(items)) => items.iter().for_each(|it| item.widen(it)),
            (Self::Object(fields), Value::Object(values)) => {
                for (name, value) in values {
                    fields.entry(name.clone()).or_default().widen(value);
                }
            }
            (field, _) => *field = Self::Mixed,
        }
    }

    /// Every key is required, so that a model cannot skip one. Every scalar in an object may be
    /// null, so that it need not invent what a document lacks.
    pub fn schema(&self) -> Schema {
        self.schema_with(false)
    }

    fn schema_with(&self, may_be_null: bool) -> Schema {
        let types = |name: &str| if may_be_null { [name, "null"].into() } else { name.into() };
        match self {
            Self::Mixed => Schema::default(),
            Self::Unknown => Schema { types: types("string"), ..Schema::default() },
            Self::List(item) => {
                let items = Some(Box::new(item.schema()));
                Schema { types: "array".into(), items, ..Schema::default() }
            }
            Self::Object(fields) => Schema {
                types: types("object"),
                properties: (fields.iter())
                    .map(|(name, field)| (name.clone(), field.schema_with(true)))
                    .collect(),
                required: fields.keys().cloned().collect(),
                ..Schema::default()
            },
            Self::Scalar { kind, is_grounded } => {
                let grounded = is_grounded.then_some("soft");
                let schema = Schema { types: types("string"), grounded, ..Schema::default() };
                match kind {
                    Kind::Text => schema,
                    Kind::Number => Schema { types: types("number"), ..schema },
                    Kind::Integer => Schema { types: types("integer"), ..schema },
                    Kind::Boolean => Schema { types: types("boolean"), ..schema },
                    Kind::Format(format) => Schema { format: Some(format), ..schema },
                    Kind::Choice(labels) => {
                        let labels = labels.iter().cloned().map(Some);
                        Schema {
                            choices: labels.chain(may_be_null.then_some(None)).collect(),
                            ..schema
                        }
                    }
                }
            }
        }
    }
}
