//! Reads a `serde_json::Value`. Unlike serde_json, it refuses a key with two values and a whole
//! number that would be rounded, and it always finds the nearest float.

use serde_json::{Map, Number, Value};

use super::scalars::when_complete;
use crate::json::{Exact, Kind};
use crate::read::coerce::structure::coerce_to_shape;
use crate::read::expected::wrong_shape;
use crate::read::types::maps::{entries, read_entries};
use crate::read::{Codec, Node, Reader};
use crate::shape::{Shape, Zero, shape_of};

/// Parses a number. serde_json alone may miss the nearest float by one step, as it does for
/// `1e-28`.
pub(in crate::read) fn number(text: &str) -> Option<Number> {
    let own = text.parse::<Number>().ok();
    if own.as_ref().is_some_and(|own| !own.is_f64()) {
        return own;
    }
    let nearest = text.parse().ok()?;
    own.filter(|own| own.as_f64() == Some(nearest)).or_else(|| Number::from_f64(nearest))
}

/// Whether `number` has kept every digit of the `text` that it was parsed from.
pub(in crate::read) fn is_exact(text: &str, number: &impl ToString) -> bool {
    text.len() <= 6 && !text.contains(['e', 'E'])
        || Exact::new(text) == Exact::new(&number.to_string())
}

/// Whether parsing `text` as `number` lost digits that matter. A float may round a long fraction,
/// but not an identifier, and not the cents of a large amount.
pub(super) fn is_rounded(reader: &Reader<'_>, text: &str, number: &impl ToString) -> bool {
    let is_checked = !reader.options.strict && !reader.options.is_stored;
    let is_meant_exactly = match text.split_once('.') {
        Some((whole, fraction)) => whole.len() > 12 && fraction != "0",
        None => true,
    };
    is_checked && is_meant_exactly && !text.contains(['e', 'E']) && !is_exact(text, number)
}

/// Reports a number that has more digits than its type keeps.
pub(in crate::read) fn refuse_rounding<T>(reader: &mut Reader<'_>, node: Node) -> Option<T> {
    let expected = || "a number with few enough digits to be kept exactly, or a string".to_owned();
    reader.refuse("precision", node, expected)
}

impl Codec for Value {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match reader.kind(node) {
            Kind::Null => Some(Self::Null),
            Kind::True => Some(Self::Bool(true)),
            Kind::False => Some(Self::Bool(false)),
            Kind::Number => match number(reader.doc.raw(node.index())) {
                Some(number)
                    if number.is_f64()
                        && is_rounded(reader, reader.doc.raw(node.index()), &number) =>
                {
                    refuse_rounding(reader, node)
                }
                Some(number) => Some(Self::Number(number)),
                None => reader.refuse("range", node, || format!("a number within ±{:e}", f64::MAX)),
            },
            Kind::List => Vec::<Self>::read(reader, node).map(Self::Array),
            Kind::Object => Map::read(reader, node).map(Self::Object),
            kind if kind.is_text() => Some(Self::String(reader.doc.string(node.index()).into())),
            _ => wrong_shape(reader, node, &Shape::Any),
        }
    }
}

impl Codec for Map<String, Value> {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match entries(reader, node) {
            Some(entries) => json_object(reader, &entries),
            None => coerce_to_shape(reader, node, shape_of::<Self, Zero>(), Self::read),
        }
    }
}

pub(crate) fn json_object(
    reader: &mut Reader<'_>,
    entries: &[(usize, usize)],
) -> Option<Map<String, Value>> {
    let mut map = Map::new();
    let read_key = |reader: &mut Reader<'_>, key: Node| match reader.kind(key).is_text() {
        true => Some(reader.doc.string(key.index()).into_owned()),
        false => String::read(reader, key),
    };
    let insert = |key, value| map.insert(key, value).is_none();
    read_entries(reader, entries, read_key, Value::read, insert)?;
    Some(map)
}
