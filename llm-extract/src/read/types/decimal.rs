//! `Decimal`, read from the number's text so that no digit is lost.

use rust_decimal::Decimal;

use crate::json::{Exact, is_number};
use crate::read::coerce::structure::coerce_to_shape;
use crate::read::partial::whole::read_whole;
use crate::read::types::scalars::number;
use crate::read::{Codec, Node, Reader, Role, Whole};
use crate::shape::Shape;

/// Keeps the scale as written where it can.
fn parse(text: &str) -> Option<Decimal> {
    let as_written =
        (!text.contains(['e', 'E']) && text.len() < 28).then(|| Decimal::from_str_exact(text).ok());
    as_written.flatten().or_else(|| {
        let exact = Exact::new(text);
        let scale = u32::try_from(-exact.exponent.min(0)).ok()?;
        Decimal::try_from_i128_with_scale(exact.scaled(scale)?.parse().ok()?, scale).ok()
    })
}

impl Codec for Decimal {
    type Decoded = Self;
    type Draft = Whole<Self>;

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        // serde writes a `Decimal` as a string, so a string is no repair.
        let string = reader.kind(node).is_text().then(|| reader.doc.string(node.index()));
        let Some(text) = string.filter(|text| is_number(text)).or_else(|| number(reader, node))
        else {
            return coerce_to_shape(reader, node, &Shape::Float, Self::read);
        };
        reader.notes.add_role(node.index(), Role::Number);
        parse(&text)
            .or_else(|| reader.refuse("range", node, || "a number of at most 28 digits".to_owned()))
    }

    fn grow(
        reader: &mut Reader<'_>,
        node: Node,
        _: Option<&mut Whole<Self>>,
    ) -> Option<Whole<Self>> {
        read_whole(reader, node, Some(|value| Some(format!("\"{value}\""))), Self::read)
    }
}
