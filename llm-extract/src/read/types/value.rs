//! `serde_json::Value`, read as serde_json reads it, but for a key with two values.

use serde_json::{Map, Value};

use super::scalars::when_complete;
use crate::json::Kind;
use crate::read::{Codec, Node, Reader};
use crate::shape::{Shape, Zero, shape_of};

impl Codec for Value {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match reader.kind(node) {
            Kind::Null => Some(Self::Null),
            Kind::True => Some(Self::Bool(true)),
            Kind::False => Some(Self::Bool(false)),
            Kind::Number => match reader.doc.raw(node.index()).parse() {
                Ok(number) => Some(Self::Number(number)),
                Err(_) => {
                    reader.refuse("range", node, || format!("a number within ±{:e}", f64::MAX))
                }
            },
            Kind::List => Vec::<Self>::read(reader, node).map(Self::Array),
            Kind::Object => Map::read(reader, node).map(Self::Object),
            kind if kind.is_text() => String::read(reader, node).map(Self::String),
            _ => reader.wrong_shape(node, &Shape::Any),
        }
    }
}

impl Codec for Map<String, Value> {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match reader.entries(node) {
            Some(entries) => reader.json_object(&entries),
            None => reader.reshape(node, shape_of::<Self, Zero>(), Self::read),
        }
    }
}

impl Reader<'_> {
    pub(crate) fn json_object(&mut self, entries: &[(usize, usize)]) -> Option<Map<String, Value>> {
        let mut map = Map::new();
        self.read_entries::<String, Value>(entries, |key, value| map.insert(key, value).is_none())?;
        Some(map)
    }
}
