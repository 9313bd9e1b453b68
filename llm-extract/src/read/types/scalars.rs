//! Strings, numbers, booleans and null, with the coercions that lose nothing.

use std::borrow::Cow;
use std::num::NonZero;
use std::str::FromStr;
use std::sync::Arc;

use super::value::{is_rounded, refuse_rounding};
use crate::json::{Exact, Kind, Tree, is_number, may_be_grouped, ungrouped};
use crate::read::coerce::structure::coerce_to_shape;
use crate::read::derived::variant::read_unit;
use crate::read::expected::wrong_shape;
use crate::read::partial::grow_string;
use crate::read::partial::whole::read_complete;
use crate::read::{Codec, Node, Reader, placeholder};
use crate::report::RepairKind;
use crate::shape::{Shape, Zero, shape_of};

/// The text of the number or boolean in a string, if `meaning` recognises one.
#[cold]
fn unquoted<'a>(
    reader: &mut Reader<'a>,
    node: Node,
    meaning: fn(&str) -> Option<String>,
) -> Option<Cow<'a, str>> {
    let text = reader.kind(node).is_text().then(|| reader.doc.string(node.index()))?;
    if node.is(Node::KEY) {
        return meaning(&text).is_some_and(|json| json.eq_ignore_ascii_case(&text)).then_some(text);
    }
    let json = meaning(text.trim()).filter(|_| reader.options.coerce)?;
    let tree = json.parse().map_or_else(|_| Tree::Number(json.clone()), Tree::Bool);
    reader.coerced(RepairKind::Unquoted, node.index(), tree);
    Some(json.into())
}

/// The text of a number, quoted or not.
#[inline]
pub(crate) fn number<'a>(reader: &mut Reader<'a>, node: Node) -> Option<Cow<'a, str>> {
    match reader.kind(node) {
        Kind::Number => Some(reader.doc.raw(node.index()).into()),
        // Accept the string: a map's key cannot be a bare number, and a stored value was already
        // accepted.
        _ if node.is(Node::KEY) || reader.options.is_stored => {
            unquoted(reader, node, |text| is_number(text).then(|| text.to_owned()))
        }
        _ => unquoted(reader, node, ungrouped),
    }
}

/// An unsigned integer of up to 19 digits.
#[inline]
fn plain_integer(reader: &Reader<'_>, node: Node) -> Option<u64> {
    let token = reader.doc.token(node.index());
    if !token.is(Kind::Number) || token.size() > 19 {
        return None;
    }
    let push =
        |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0'));
    reader.doc.bytes(token).iter().try_fold(0, push)
}

/// An unsigned decimal of up to 15 digits. Both it and its power of ten are exact in an `f64`,
/// so one division rounds correctly.
#[inline]
fn plain_double(reader: &Reader<'_>, node: Node) -> Option<f64> {
    let token = reader.doc.token(node.index());
    if !token.is(Kind::Number) || token.size() > 15 {
        return None;
    }
    let (mut digits, mut scale, mut step) = (0, 1_i64, 1);
    for &byte in reader.doc.bytes(token) {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10 + i64::from(byte - b'0'), scale * step),
            b'.' => step = 10,
            _ => return None,
        }
    }
    Some(digits as f64 / scale as f64)
}

#[inline(never)]
fn float<T: FromStr + ToString + Copy + Into<f64>>(
    reader: &mut Reader<'_>,
    node: Node,
    read: fn(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<T> {
    let Some(text) = number(reader, node) else {
        return coerce_to_shape(reader, node, &Shape::Float, read);
    };
    match text.parse().ok().filter(|&value: &T| value.into().is_finite()) {
        Some(value) if is_rounded(reader, &text, &value) => refuse_rounding(reader, node),
        Some(value) => Some(value),
        None => reader.refuse("range", node, || "a smaller number".to_owned()),
    }
}

#[inline(never)]
fn integer<T: FromStr>(
    reader: &mut Reader<'_>,
    node: Node,
    shape: &'static Shape,
    read: fn(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<T> {
    let Some(text) = number(reader, node) else {
        return coerce_to_shape(reader, node, shape, read);
    };
    if let Ok(value) = text.parse() {
        return Some(value);
    }
    let exact = Exact::new(&text);
    // The model that writes `12.000` for a count may well mean twelve thousand.
    if exact.exponent < 0
        || may_be_grouped(&text)
        || !reader.options.coerce && text.contains(['.', 'e', 'E'])
    {
        return wrong_shape(reader, node, shape);
    }
    if let Some(digits) = exact.scaled(0)
        && let Ok(value) = digits.parse()
    {
        reader.coerced(RepairKind::WholeNumber, node.index(), Tree::Number(digits));
        return Some(value);
    }
    reader.refuse("range", node, || match shape {
        Shape::Integer { zero: false, .. } if exact.digits.is_empty() => {
            "a whole number other than 0".to_owned()
        }
        Shape::Integer { min, max, .. } => format!("a whole number from {min} to {max}"),
        _ => "a whole number".to_owned(),
    })
}

/// Implements `grow` for a scalar, which a stream shows only once it is complete.
macro_rules! when_complete {
    () => {
        type Decoded = Self;
        type Draft = Self;

        #[inline]
        fn grow(reader: &mut Reader<'_>, node: Node, _: Option<&mut Self>) -> Option<Self> {
            crate::read::partial::whole::read_complete(reader, node, Self::read)
        }
    };
}
pub(crate) use when_complete;

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Codec for $type {
            when_complete!();

            #[inline]
            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
                let plain = plain_integer(reader, node).and_then(|value| Self::try_from(value).ok());
                plain.or_else(|| integer(reader, node, shape_of::<Self, Zero>(), Self::read))
            }
        }

        impl Codec for NonZero<$type> {
            when_complete!();

            #[inline]
            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
                integer(reader, node, shape_of::<Self, Zero>(), Self::read)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl Codec for f64 {
    when_complete!();

    #[inline]
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        plain_double(reader, node).or_else(|| float(reader, node, Self::read))
    }
}

impl Codec for f32 {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        float(reader, node, Self::read)
    }
}

impl Codec for bool {
    when_complete!();

    #[inline]
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        let meaning = |text: &str| {
            let word = ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word));
            word.map(str::to_owned)
        };
        match reader.kind(node) {
            Kind::True => Some(true),
            Kind::False => Some(false),
            _ => match unquoted(reader, node, meaning) {
                Some(text) => Some(text.eq_ignore_ascii_case("true")),
                None => coerce_to_shape(reader, node, &Shape::Bool, Self::read),
            },
        }
    }
}

impl Codec for () {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        if node.is_absent() {
            wrong_shape(reader, node, &Shape::Null)
        } else {
            read_unit(reader, node)
        }
    }
}

impl Codec for char {
    when_complete!();

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        let text = reader.kind(node).is_text().then(|| reader.doc.string(node.index()));
        text.and_then(|text| text.parse().ok())
            .or_else(|| coerce_to_shape(reader, node, &Shape::Char, Self::read))
    }
}

impl Codec for String {
    type Decoded = Self;
    type Draft = Self;

    #[inline]
    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        match reader.kind(node) {
            Kind::Text => {
                let text = reader.doc.raw(node.index());
                placeholder::check(reader, node, text);
                Some(text.to_owned())
            }
            kind if kind.is_text() => {
                let text = reader.doc.string(node.index());
                placeholder::check(reader, node, &text);
                Some(text.into_owned())
            }
            Kind::Number if reader.options.coerce && !node.is(Node::COERCED) => {
                let text = reader.doc.raw(node.index());
                reader.coerced(RepairKind::NumberAsText, node.index(), text.into());
                Some(text.to_owned())
            }
            _ => coerce_to_shape(reader, node, &Shape::Text, Self::read),
        }
    }

    fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut Self>) -> Option<Self> {
        match reader.kind(node) {
            Kind::Absent => grow_string(reader, draft),
            _ => read_complete(reader, node, Self::read),
        }
    }
}

macro_rules! strings {
    ($($type:ty)*) => {$(
        impl Codec for $type {
            type Decoded = Self;
            type Draft = String;

            fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
                String::read(reader, node).map(Self::from)
            }

            fn grow(reader: &mut Reader<'_>, node: Node, draft: Option<&mut String>) -> Option<String> {
                String::grow(reader, node, draft)
            }
        }
    )*};
}

strings!(Box<str> Arc<str>);
