//! A JSON value that keeps the order of its keys and the digits of its numbers.
//!
//! `serde_json::Value` can do both, but only with Cargo features that would change its behaviour
//! for the whole program.

use std::fmt;

use serde::{Serialize, Serializer, ser::Error};
use serde_json::Value;

use super::{Doc, Kind, MAX_BYTES, tokenize, without_padding};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Tree {
    #[default]
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

impl Tree {
    pub fn read(doc: Doc<'_>, at: usize) -> Self {
        match doc.kind(at) {
            Kind::True => Self::Bool(true),
            Kind::False => Self::Bool(false),
            Kind::Number => Self::Number(doc.raw(at).to_owned()),
            Kind::List => Self::List(doc.items(at).map(|item| Self::read(doc, item)).collect()),
            Kind::Object => {
                let entry = |key| (doc.string(key).into_owned(), Self::read(doc, key + 1));
                Self::Object(doc.keys(at).map(entry).collect())
            }
            kind if kind.is_text() => Self::Text(doc.string(at).into_owned()),
            _ => Self::Null,
        }
    }

    /// Reads JSON that a serializer wrote.
    pub fn parse(json: &str) -> Option<Self> {
        let (tape, result) = (json.len() <= MAX_BYTES).then(|| tokenize(json, 512))?;
        result.ok().map(|()| Self::read(tape.doc(json), 0))
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Tree)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The items of a list, or the values of an object.
    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().collect(),
            Self::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is, or holds, a list with an item.
    pub fn has_items(&self) -> bool {
        match self {
            Self::List(items) => !items.is_empty(),
            _ => self.children().into_iter().any(Self::has_items),
        }
    }

    /// Every string and number in the value. Numbers are passed through [`without_padding`].
    pub fn scalars(&self) -> Vec<&str> {
        match self {
            Self::Number(text) | Self::Text(text) => vec![without_padding(text)],
            _ => self.children().into_iter().flat_map(Self::scalars).collect(),
        }
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&Value> for Tree {
    fn from(value: &Value) -> Self {
        Self::parse(&value.to_string()).unwrap_or(Self::Null)
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(text) => match (text.parse(), text.parse()) {
                (Ok(unsigned), _) => serializer.serialize_u64(unsigned),
                (_, Ok(signed)) => serializer.serialize_i64(signed),
                _ => serializer.serialize_f64(text.parse().map_err(S::Error::custom)?),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}

/// Compact JSON. The alternate form has a space after each comma and colon, as models write it.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (comma, colon) = if f.alternate() { (", ", ": ") } else { (",", ":") };
        let quoted = |text: &str| Value::from(text).to_string();
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(text) => f.write_str(text),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { comma })?;
                    item.fmt(f)?;
                }
                f.write_str("]")
            }
            Self::Object(entries) => {
                f.write_str("{")?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{}{colon}", if index == 0 { "" } else { comma }, quoted(key))?;
                    value.fmt(f)?;
                }
                f.write_str("}")
            }
        }
    }
}
