//! Objects that are about the answer and are not the answer: a tool call, and an echoed schema.

use super::{Node, Outline, Reader};
use crate::json::{Doc, Kind};
use crate::shape::Body;

const ARGUMENTS: [&str; 4] = ["arguments", "parameters", "input", "args"];
const NAMES: [&str; 4] = ["name", "tool", "tool_name", "function"];
const BOOKKEEPING: [&str; 5] = ["type", "id", "call_id", "index", "status"];

/// The key of a call's arguments, or of the call inside OpenAI's outer envelope.
fn arguments_key(doc: Doc<'_>, object: usize) -> Option<usize> {
    let direct = |object| {
        let is_name = |key| NAMES.contains(&doc.raw(key)) && doc.kind(key + 1).is_text();
        let key = doc.keys(object).find(|&key| ARGUMENTS.contains(&doc.raw(key)))?;
        doc.keys(object).any(is_name).then_some(key)
    };
    let is_call = |&key: &usize| {
        doc.raw(key) == "function" && doc.kind(key + 1) == Kind::Object && direct(key + 1).is_some()
    };
    direct(object).or_else(|| doc.keys(object).find(is_call))
}

/// The key that makes an object a JSON Schema.
fn schema_key(doc: Doc<'_>, object: usize) -> Option<usize> {
    let ty = doc.get(object, "type").map(|ty| doc.raw(ty));
    doc.keys(object).find(|&key| match (doc.raw(key), doc.kind(key + 1)) {
        ("$schema", _) => doc.raw(key + 1).contains("json-schema.org") && ty.is_some(),
        ("properties", Kind::Object) => ty == Some("object"),
        ("items", Kind::Object) => ty == Some("array"),
        ("schema" | "input_schema", Kind::Object) => schema_key(doc, key + 1).is_some(),
        _ => false,
    })
}

/// Whether the value at `at` is a JSON Schema, in a type that has no place for one.
pub(crate) fn is_schema(doc: Doc<'_>, at: usize, outline: &Outline) -> bool {
    doc.kind(at) == Kind::Object
        && schema_key(doc, at).is_some_and(|key| !outline.has_key(doc.raw(key)))
}

pub(super) enum Envelope {
    None,
    Around(usize),
    /// It has keys that a call does not, so its arguments may be only a part of the answer.
    Doubtful,
}

impl Reader<'_> {
    pub(super) fn envelope(&self, node: Node, outline: &Outline) -> Envelope {
        let (doc, object) = (self.doc, node.index());
        let is_top_object = node.is(Node::TOP) && self.kind(node) == Kind::Object;
        let key = is_top_object.then(|| arguments_key(doc, object)).flatten();
        let Some(key) = key.filter(|&key| !outline.has_key(doc.raw(key))) else {
            return Envelope::None;
        };
        let is_plain = |other| {
            other == key || NAMES.contains(&doc.raw(other)) || BOOKKEEPING.contains(&doc.raw(other))
        };
        let holds_json = doc.kind(key + 1).is_container()
            || doc.raw(key + 1).trim_start().starts_with(['{', '[']);
        match holds_json && doc.keys(object).all(is_plain) {
            true => Envelope::Around(key + 1),
            false => Envelope::Doubtful,
        }
    }

    /// Whether an object must not be read as a `body`, whatever keys they share.
    pub(super) fn is_about_answer(&self, node: Node, body: &'static Body) -> bool {
        let (doc, object) = (self.doc, node.index());
        if !node.is(Node::TOP) || node.is(Node::SHARED) || self.kind(node) != Kind::Object {
            return false;
        }
        let key = arguments_key(doc, object).or_else(|| schema_key(doc, object));
        key.is_some_and(|key| !Outline::of_body(body).has_key(doc.raw(key)))
    }
}
