//! Recognises two objects that must not be read as the answer: a tool call and an echoed schema.

use crate::json::{Doc, Kind};
use crate::read::{Node, Outline, Wanted, alike};

const ARGUMENTS: [&str; 7] =
    ["arguments", "parameters", "input", "args", "params", "tool_input", "action_input"];
/// In an object that also has a name, these keys may hold the answer or only a part of it.
const PAYLOADS: [&str; 4] = ["properties", "result", "output", "data"];
const NAMES: [&str; 5] = ["name", "tool", "tool_name", "function", "action"];
const BOOKKEEPING: [&str; 5] = ["type", "id", "call_id", "index", "status"];

fn is_among(names: &[&str], key: &str) -> bool {
    names.iter().any(|name| alike(name, key))
}

/// The key of a call's arguments, or of the call inside OpenAI's outer envelope.
fn arguments_key(doc: Doc<'_>, object: usize) -> Option<usize> {
    let direct = |object| {
        let is_name = |key| is_among(&NAMES, doc.raw(key)) && doc.kind(key + 1).is_text();
        let key = doc.keys(object).find(|&key| is_among(&ARGUMENTS, doc.raw(key)))?;
        doc.keys(object).any(is_name).then_some(key)
    };
    let is_call = |&key: &usize| {
        doc.raw(key) == "function" && doc.kind(key + 1) == Kind::Object && direct(key + 1).is_some()
    };
    direct(object).or_else(|| doc.keys(object).find(is_call))
}

/// The key that shows an object to be a JSON Schema, if there is one.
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

/// Whether the value at `at` is a JSON Schema, and the wanted type has no field that could explain
/// it.
pub(crate) fn is_schema(doc: Doc<'_>, at: usize, outline: &Outline) -> bool {
    doc.kind(at) == Kind::Object
        && schema_key(doc, at).is_some_and(|key| !outline.has_key(doc.raw(key)))
}

pub(crate) enum Envelope {
    None,
    /// It is a call, and its arguments are at this token.
    Around(usize),
    /// It looks like a call but has other keys too, so its arguments may be only a part of the
    /// answer.
    Doubtful,
}

/// Whether the object at `node` is a tool call around the answer.
pub(crate) fn envelope(doc: Doc<'_>, node: Node, outline: &Outline) -> Envelope {
    let object = node.index();
    if !node.is(Node::TOP) || node.is(Node::SHARED) || doc.kind(object) != Kind::Object {
        return Envelope::None;
    }
    let is_foreign = |key: &usize| !outline.has_key(doc.raw(*key));
    let Some(key) = arguments_key(doc, object).filter(is_foreign) else {
        let is_payload = |key| {
            is_among(&PAYLOADS, doc.raw(key))
                && is_foreign(&key)
                && outline.is_named_in(doc, key + 1)
        };
        let is_doubtful = doc.keys(object).any(is_payload) && doc.get(object, "name").is_some();
        return if is_doubtful { Envelope::Doubtful } else { Envelope::None };
    };
    let is_plain = |other| {
        other == key || is_among(&NAMES, doc.raw(other)) || is_among(&BOOKKEEPING, doc.raw(other))
    };
    let holds_json =
        doc.kind(key + 1).is_container() || doc.raw(key + 1).trim_start().starts_with(['{', '[']);
    match holds_json && doc.keys(object).all(is_plain) {
        true => Envelope::Around(key + 1),
        false => Envelope::Doubtful,
    }
}

/// The tool names in the call at `object`.
pub(super) fn call_names(doc: Doc<'_>, object: usize) -> impl Iterator<Item = String> {
    let is_name = move |&key: &usize| is_among(&NAMES, doc.raw(key)) && doc.kind(key + 1).is_text();
    doc.keys(object).filter(is_name).map(move |key| doc.string(key + 1).into_owned())
}

/// Whether an object is a tool call or an echoed schema, and so must not be read as the wanted type
/// even if they share keys.
pub(crate) fn is_about_answer(doc: Doc<'_>, node: Node, wanted: impl Wanted) -> bool {
    let object = node.index();
    // A call or a schema has one of these keys. Most objects have none, and need no outline.
    let is_suspect = |key| {
        is_among(&NAMES, doc.raw(key)) || ["type", "schema", "input_schema"].contains(&doc.raw(key))
    };
    let is_top = node.is(Node::TOP) && !node.is(Node::SHARED) && doc.kind(object) == Kind::Object;
    is_top && doc.keys(object).any(is_suspect) && {
        let outline = wanted.outline();
        is_schema(doc, object, &outline) || !matches!(envelope(doc, node, &outline), Envelope::None)
    }
}
