//! `serde_json::Value`, read as serde_json reads it, but for a key with two values and the last
//! digit of some floats.

use serde_json::{Map, Number, Value};

use super::scalars::when_complete;
use crate::json::Kind;
use crate::read::{Codec, Node, Reader};
use crate::shape::{Shape, Zero, shape_of};

/// By default serde_json may miss the nearest float by one step, as it does for `1e-28`.
pub(super) fn number(text: &str) -> Option<Number> {
    let own = text.parse::<Number>().ok();
    if own.as_ref().is_some_and(|own| !own.is_f64()) {
        return own;
    }
    let nearest = text.parse().ok()?;
    own.filter(|own| own.as_f64() == Some(nearest)).or_else(|| Number::from_f64(nearest))
}

impl Codec for Value {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match reader.kind(node) {
            Kind::Null => Some(Self::Null),
            Kind::True => Some(Self::Bool(true)),
            Kind::False => Some(Self::Bool(false)),
            Kind::Number => match number(reader.doc.raw(node.index())) {
                Some(number) => Some(Self::Number(number)),
                None => reader.refuse("range", node, || format!("a number within ±{:e}", f64::MAX)),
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
