//! Coerces a value that has the right data in the wrong wrapping: in a tool call, under an extra
//! key, in a list of one, or encoded as a string. At most one of these applies to a value.

use std::ops::Range;

use super::envelope::{Envelope, call_names, envelope, is_schema};
use super::naming::is_word_of;
use crate::json::{Kind, MAX_BYTES, Tree, tokenize};
use crate::read::expected::wrong_type;
use crate::read::{Chosen, Node, Note, Outline, Reader, Remark, Wanted};
use crate::report::{Path, Repair, RepairKind};
use crate::schema::{TYPES, VALUE};
use crate::shape::Shape;

type Read<'r> = &'r mut dyn FnMut(&mut Reader<'_>, Node);

/// A key with one of these words holds an error report, and so is not a wrapper around the answer.
const REPORTS: [&str; 4] = ["error", "exception", "failure", "warning"];

/// How many times JSON may be encoded as a string inside JSON. Each layer is read again, and uses
/// more stack.
const MAX_LAYERS: u8 = 3;
/// How deeply nested the JSON in a field's string may be.
const FIELD_DEPTH: usize = 16;

/// Tries the coercions on a value that does not fit `shape`, and reports it if none applies.
#[cold]
pub fn coerce_to_shape<T>(
    reader: &mut Reader<'_>,
    node: Node,
    shape: &'static Shape,
    read: fn(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<T> {
    let mut value = None;
    coerce_structure(reader, node, &shape, &mut |reader, node| value = read(reader, node));
    value
}

/// Calls `read` on the value inside the wrapping at `node`, or reports that it has the wrong type.
pub(crate) fn coerce_structure(
    reader: &mut Reader<'_>,
    node: Node,
    wanted: &dyn Wanted,
    read: Read<'_>,
) {
    if read_argument_as_text(reader, node, wanted, read) {
        return;
    }
    let holds_json = reader.kind(node).is_container() || is_encoded(reader, node);
    if holds_json && reader.options.coerce && !node.is(Node::SHARED | Node::KEY) {
        let outline = wanted.outline();
        let inner = match envelope(reader.doc, node, &outline) {
            Envelope::Around(arguments) => {
                reader.coercions.calls.extend(call_names(reader.doc, node.index()));
                Some((RepairKind::Envelope, node.moved(arguments)))
            }
            _ if node.is(Node::COERCED) => None,
            Envelope::Doubtful => None,
            Envelope::None => unwrapped(reader, node, &outline),
        };
        if let Some((repair, inner)) = inner {
            reader.log(repair, node.index());
            if repair == RepairKind::Wrapper && !reader.options.is_stored {
                let key = reader.doc.string(node.index() + 1);
                if key != VALUE && !outline.naming.is_own(&key) {
                    reader.notes.add(node.index(), Note::OddWrapper);
                }
            }
            reader.notes.add(node.index(), Note::Inside(inner.index()));
            return read(reader, inner);
        }
        let takes_json = outline.object || outline.list || node.is(Node::ROOT);
        if takes_json && read_encoded(reader, node, read) {
            return;
        }
    }
    let is_call = node.is(Node::TOP)
        && reader.kind(node) == Kind::Object
        && !matches!(envelope(reader.doc, node, &wanted.outline()), Envelope::None);
    match is_call {
        false => wrong_type(reader, node, &|| wanted.words()),
        true => reader.report(|reader| {
            let expected = "the answer itself, and not a call with a name and arguments";
            reader.issue("envelope", node, expected)
        }),
    }
}

/// Reads the JSON in the string at `node`. Returns whether there is any.
pub(crate) fn read_encoded(reader: &mut Reader<'_>, node: Node, read: Read<'_>) -> bool {
    reader.options.coerce
        && is_encoded(reader, node)
        && !node.is(Node::COERCED)
        && reader.coercions.layers < MAX_LAYERS
        && {
            let json = reader.doc.string(node.index());
            read_instead(reader, node, &json, Some(RepairKind::EncodedTwice), read)
        }
}

/// Reads a tool argument such as `<parameter=code>[1]</parameter>` as a string, if the field is
/// one. Such markup has no quotes, so `[1]` was first taken for a list. Returns whether it applied.
fn read_argument_as_text(
    reader: &mut Reader<'_>,
    node: Node,
    wanted: &dyn Wanted,
    read: Read<'_>,
) -> bool {
    let kind = reader.kind(node);
    let takes_text = |outline: Outline| outline.text || !outline.labels.is_empty();
    reader.coercions.untyped.binary_search(&node.index()).is_ok()
        && !(kind.is_text() || kind == Kind::Null)
        && takes_text(wanted.outline())
        && {
            let json = Tree::from(&reader.doc.text[reader.doc.span(node.index())]).to_string();
            read_instead(reader, node, &json, None, read)
        }
}

fn read_instead(
    reader: &mut Reader<'_>,
    node: Node,
    json: &str,
    repair: Option<RepairKind>,
    read: Read<'_>,
) -> bool {
    let span = reader.doc.span(node.index());
    let inner = read_embedded(reader, json, span, node.with(Node::COERCED), repair, read);
    inner.map(|inner| reader.notes.add(node.index(), Note::Decoded(inner))).is_some()
}

/// The item of a list of one, or the value in a one-key wrapper.
fn unwrapped(reader: &Reader<'_>, node: Node, outline: &Outline) -> Option<(RepairKind, Node)> {
    let child = reader.doc.only_child(node.index())?;
    let coerced = |at| node.moved(at).with(Node::COERCED);
    match reader.kind(node) {
        Kind::List => (!outline.list).then(|| (RepairKind::ListAsItem, coerced(child))),
        _ => is_wrapper(reader, node, outline).then(|| (RepairKind::Wrapper, coerced(child + 1))),
    }
}

/// Whether an object is a wrapper: a single key around the answer. A scalar has no keys of its own
/// to check, so there the wrapper's key must be a name for the answer. `{"category": "billing"}` is
/// unwrapped, and `{"avoid": "billing"}` is not.
pub(crate) fn is_wrapper(reader: &Reader<'_>, node: Node, outline: &Outline) -> bool {
    let Some(key) = reader.doc.only_child(node.index()) else { return false };
    let (name, naming) = (reader.doc.string(key), &outline.naming);
    let is_known = reader.options.is_stored || naming.accepts(&name);
    let is_report = || REPORTS.iter().any(|word| is_word_of(&name, word));
    let fits = match reader.doc.kind(key + 1) {
        Kind::Object => {
            let has_keys = reader.doc.keys(key + 1).next().is_some();
            outline.object && has_keys && (is_known || !is_report())
        }
        Kind::List => outline.list && (is_known || !is_report()),
        Kind::Null => false,
        // Below the root, `{"first": "Ada"}` is a part of a name and not a wrapped one.
        _ => {
            let is_schema = name == "type" && TYPES.contains(&reader.doc.raw(key + 1));
            node.is(Node::ROOT) && (outline.is_bare() || outline.text) && is_known && !is_schema
        }
    };
    fits && !outline.has_key(&name)
}

fn is_encoded(reader: &Reader<'_>, node: Node) -> bool {
    reader.kind(node).is_text()
        && reader.doc.string(node.index()).trim_start().starts_with(['{', '['])
}

/// Returns `node` if it can be read as the only item of a list of `item`, and logs that repair.
pub(crate) fn lone_item(reader: &mut Reader<'_>, node: Node, item: impl Wanted) -> Option<Node> {
    is_lone_item(reader, node, &item).then(|| {
        reader.log(RepairKind::ItemAsList, node.index());
        reader.notes.add(node.index(), Note::Listed);
        Node::new(node.index()).with(Node::COERCED)
    })
}

fn is_lone_item(reader: &Reader<'_>, node: Node, item: &dyn Wanted) -> bool {
    if !reader.options.coerce || node.is(Node::COERCED | Node::SHARED | Node::KEY | Node::ITEM) {
        return false;
    }
    let (doc, at, outline) = (reader.doc, node.index(), item.outline());
    match reader.kind(node) {
        Kind::Null | Kind::Absent => false,
        Kind::Object if is_schema(doc, at, &outline) => false,
        Kind::Object if !matches!(envelope(reader.doc, node, &outline), Envelope::None) => false,
        Kind::Object => {
            let wraps_list = doc.only_child(at).is_some_and(|key| doc.kind(key + 1) == Kind::List);
            doc.keys(at)
                .any(|key| outline.has_key(&doc.string(key)) || outline.any_key && !wraps_list)
        }
        // A reply that is only a string, such as `"None found"`, is a comment by the model and
        // not a list of one item.
        _ if node.is(Node::ROOT) && outline.text => false,
        Kind::Text | Kind::Escaped => {
            let text = doc.string(at);
            let is_nothing =
                ["", "none", "null", "n/a"].iter().any(|w| text.trim().eq_ignore_ascii_case(w));
            !is_nothing && !is_encoded(reader, node)
        }
        _ => true,
    }
}

/// Reads JSON that was taken from the reply's `span`, such as the content of a string. Its issues
/// and repairs all get that span. Returns `None` if `text` is not JSON.
pub(crate) fn read_embedded(
    reader: &mut Reader<'_>,
    text: &str,
    span: Range<usize>,
    node: Node,
    repair: Option<RepairKind>,
    read: Read<'_>,
) -> Option<Chosen> {
    let is_field = repair == Some(RepairKind::EncodedTwice) && !node.is(Node::ROOT);
    let depth = if is_field { reader.limits.depth.min(FIELD_DEPTH) } else { reader.limits.depth };
    let (tape, result) = (text.len() <= MAX_BYTES).then(|| tokenize(text, depth))?;
    result.ok()?;
    let mut inner = Reader::new(tape.doc(text), reader.options, reader.limits);
    (inner.issues, inner.notes) = (reader.issues.inner(), reader.notes.inner());
    inner.source = reader.source;
    inner.coercions.layers = reader.coercions.layers + 1;
    if repair == Some(RepairKind::Envelope) {
        inner.coercions.untyped = inner.doc.keys(0).map(|key| key + 1).collect();
    }
    inner.conversions = std::mem::take(&mut reader.conversions);
    read(&mut inner, node.moved(0));
    inner.refuse_leak(0);
    reader.conversions = inner.conversions;
    reader.coercions.calls.append(&mut inner.coercions.calls);

    inner.issues.since(0).for_each(|issue| issue.span = span.clone());
    reader.issues.append(inner.issues);
    let kinds = tape.repairs.iter().chain(&inner.coercions.repairs).map(|repair| repair.kind);
    let repairs = repair.into_iter().chain(kinds);
    reader.coercions.repairs.extend(repairs.map(|kind| Repair { kind, span: span.clone() }));
    let mut chosen = inner.notes.choose(inner.doc, 0);
    chosen.leaves.iter_mut().for_each(|leaf| leaf.span = span.clone());
    if tape.repairs.iter().any(|repair| repair.kind == RepairKind::Comment) {
        let what = "the JSON in a string has a comment";
        chosen.remarks.push(Remark { path: Path::default(), span: 0..0, what });
    }
    chosen.remarks.iter_mut().for_each(|remark| remark.span = span.clone());
    Some(chosen)
}
