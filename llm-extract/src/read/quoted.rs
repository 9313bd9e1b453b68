//! Reads `{"quote": …, "value": …}`, the form in which an inferred value is asked for.

use super::derived::field::in_field;
use super::validate::grounded::next_grounded;
use super::{At, Node, Note, Reader, alike};
use crate::json::Kind;
use crate::report::RepairKind;
use crate::schema::{QUOTE, VALUE};
use crate::shape::Marks;

const EXPECTED: &str = r#"{"quote": the words of the document that show it, "value": the answer}"#;

/// The position of the value inside a `grounded(quote)` field's object.
pub fn quoted_field(reader: &mut Reader<'_>, at: At) -> Option<At> {
    let marks = at.field()?.marks;
    let node = in_field(reader, at, |reader, node| quoted_value(reader, node, marks))?;
    Some(At { node, ..at })
}

/// Notes the quote in the object at `node`, and returns the value beside it. Null and a missing
/// value need no quote, and are left for the value's own type to take or refuse.
pub(crate) fn quoted_value(reader: &mut Reader<'_>, node: Node, marks: Marks) -> Option<Node> {
    let is_nothing = matches!(reader.kind(node), Kind::Null | Kind::Absent);
    if is_nothing || reader.options.is_stored || node.is(Node::QUOTED) {
        return Some(node);
    }
    let is_null = |at: usize| reader.doc.kind(at) == Kind::Null;
    let (quote, value) = match quote_and_value(reader, node) {
        Some([_, Some(value)]) if is_null(value) => (None, value),
        Some([Some(quote), Some(value)]) if reader.doc.kind(quote).is_text() => {
            (Some(quote), value)
        }
        _ => return reader.refuse("type", node, || EXPECTED.to_owned()),
    };
    for key in reader.doc.keys(node.index()) {
        if ![QUOTE, VALUE].contains(&&*reader.doc.string(key)) {
            reader.log(RepairKind::Spelling, key);
        }
    }
    reader.notes.add(node.index(), Note::Inside(value));
    match quote {
        Some(quote) if !reader.doc.string(quote).contains(char::is_alphanumeric) => {
            let expected = || "a quote: the words of the document that show it".to_owned();
            reader.refuse::<()>("grounded", Node::new(quote), expected);
        }
        Some(quote) => {
            let grounded = next_grounded(reader, marks);
            reader.notes.add(node.index(), Note::Quoted(quote, grounded));
        }
        None => {}
    }
    Some(Node::new(value).with(Node::QUOTED))
}

/// The tokens of the quote and the value. Returns `None` unless `node` is an object with no other
/// key.
fn quote_and_value(reader: &Reader<'_>, node: Node) -> Option<[Option<usize>; 2]> {
    (reader.kind(node) == Kind::Object && !node.is(Node::SHARED)).then_some(())?;
    let mut slots = [None; 2];
    for key in reader.doc.keys(node.index()) {
        let index = [QUOTE, VALUE].iter().position(|name| is_key(reader, key, name))?;
        slots[index].replace(key + 1).is_none().then_some(())?;
    }
    Some(slots)
}

pub(super) fn is_key(reader: &Reader<'_>, key: usize, name: &str) -> bool {
    let written = reader.doc.string(key);
    written == name || reader.options.coerce && alike(&written, name)
}
