//! Coercions of structure, for a value that is the answer in another wrapping. At most one
//! applies to a value.

use std::ops::Range;

use super::envelope::{Envelope, is_schema};
use crate::json::{Kind, tokenize};
use crate::read::{Chosen, Node, Note, Outline, Reader, Wanted, alike};
use crate::report::{Repair, RepairKind};
use crate::shape::Shape;

type Read<'r> = &'r mut dyn FnMut(&mut Reader<'_>, Node);

/// Keys under which a model says something other than its answer.
const EXCUSES: [&str; 17] = [
    "error",
    "errors",
    "exception",
    "failure",
    "message",
    "note",
    "reason",
    "reasoning",
    "refusal",
    "status",
    "warning",
    "warnings",
    "not",
    "excluded",
    "rejected",
    "required",
    "enum",
];

/// How often JSON may be encoded in JSON, and how deep it may be in a field. Each layer is read
/// again and adds to the stack.
const MOST_LAYERS: u8 = 3;
const FIELD_DEPTH: usize = 16;

const JSON_TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

impl Reader<'_> {
    /// Reads a value that is not of `shape` as it stands, or reports it.
    #[cold]
    pub fn reshape<T>(
        &mut self,
        node: Node,
        shape: &'static Shape,
        read: fn(&mut Reader<'_>, Node) -> Option<T>,
    ) -> Option<T> {
        let mut value = None;
        self.guess(node, &shape, &mut |reader, node| value = read(reader, node));
        value
    }

    pub(crate) fn guess(&mut self, node: Node, wanted: &dyn Wanted, read: Read<'_>) {
        let holds_json = self.kind(node).is_container() || self.is_encoded(node);
        if holds_json && self.options.coerce && !node.is(Node::SHARED | Node::KEY) {
            let outline = wanted.outline();
            let inner = match self.envelope(node, &outline) {
                Envelope::Around(arguments) => Some((RepairKind::Envelope, node.moved(arguments))),
                _ if node.is(Node::GUESSED) => None,
                Envelope::Doubtful => None,
                Envelope::None => self.unwrap(node, &outline),
            };
            if let Some((repair, inner)) = inner {
                self.log(repair, node.index());
                self.notes.add(node.index(), Note::Inside(inner.index()));
                return read(self, inner);
            }
            let takes_json = outline.object || outline.list || node.is(Node::ROOT);
            if takes_json
                && self.is_encoded(node)
                && !node.is(Node::GUESSED)
                && self.coercions.layers < MOST_LAYERS
            {
                let (text, span) = (self.doc.string(node.index()), self.doc.span(node.index()));
                let repair = Some(RepairKind::EncodedTwice);
                if let Some(inner) =
                    self.within(&text, span, node.with(Node::GUESSED), repair, read)
                {
                    return self.notes.add(node.index(), Note::Decoded(inner));
                }
            }
        }
        let is_call = node.is(Node::TOP)
            && self.kind(node) == Kind::Object
            && !matches!(self.envelope(node, &wanted.outline()), Envelope::None);
        match is_call {
            false => self.wrong_type(node, &|| wanted.words()),
            true => self.report(|reader| {
                let expected = "the answer itself, and not a call with a name and arguments";
                reader.issue("envelope", node, expected)
            }),
        }
    }

    /// The item of a list of one, or the value in a one-key wrapper.
    fn unwrap(&self, node: Node, outline: &Outline) -> Option<(RepairKind, Node)> {
        let child = self.doc.only_child(node.index())?;
        let guessed = |at| node.moved(at).with(Node::GUESSED);
        match self.kind(node) {
            Kind::List => (!outline.list).then(|| (RepairKind::ListAsItem, guessed(child))),
            _ => self.is_wrapper(node, outline).then(|| (RepairKind::Wrapper, guessed(child + 1))),
        }
    }

    /// Whether an object is one unknown key around a value of the right kind.
    pub(crate) fn is_wrapper(&self, node: Node, outline: &Outline) -> bool {
        let Some(key) = self.doc.only_child(node.index()) else { return false };
        let name = self.doc.string(key);
        let fits = match self.doc.kind(key + 1) {
            Kind::Object => outline.object && self.doc.keys(key + 1).next().is_some(),
            Kind::List => outline.list,
            Kind::Null => false,
            // Deeper down, `{"first": "Ada"}` is a part of a name and not a wrapped one.
            _ => {
                let is_type = name == "type" && JSON_TYPES.contains(&self.doc.raw(key + 1));
                node.is(Node::ROOT) && (outline.is_bare() || outline.text) && !is_type
            }
        };
        // A `message` or a `note` with the type's own keys in it is no excuse.
        let is_excuse = EXCUSES.iter().any(|excuse| alike(excuse, &name))
            && (self.doc.kind(key + 1) != Kind::Object || name.to_lowercase().starts_with("error"));
        fits && !is_excuse && !outline.has_key(&name)
    }

    fn is_encoded(&self, node: Node) -> bool {
        self.kind(node).is_text()
            && self.doc.string(node.index()).trim_start().starts_with(['{', '['])
    }

    /// A value that is not a list, if it can be the only item of a list of `item`.
    pub(crate) fn lone_item(&mut self, node: Node, item: impl Wanted) -> Option<Node> {
        self.is_lone_item(node, &item).then(|| {
            self.log(RepairKind::ItemAsList, node.index());
            self.notes.add(node.index(), Note::Listed);
            Node::new(node.index()).with(Node::GUESSED)
        })
    }

    fn is_lone_item(&self, node: Node, item: &dyn Wanted) -> bool {
        if !self.options.coerce || node.is(Node::GUESSED | Node::SHARED | Node::KEY | Node::ITEM) {
            return false;
        }
        let (doc, at, outline) = (self.doc, node.index(), item.outline());
        match self.kind(node) {
            Kind::Null | Kind::Absent => false,
            Kind::Object if is_schema(doc, at, &outline) => false,
            Kind::Object if !matches!(self.envelope(node, &outline), Envelope::None) => false,
            Kind::Object => {
                let wraps_list =
                    doc.only_child(at).is_some_and(|key| doc.kind(key + 1) == Kind::List);
                doc.keys(at)
                    .any(|key| outline.has_key(&doc.string(key)) || outline.any_key && !wraps_list)
            }
            // At the root, a string may be the model's own remark.
            _ if node.is(Node::ROOT) && outline.text => false,
            Kind::Text | Kind::Escaped => {
                let text = doc.string(at);
                let is_nothing =
                    ["", "none", "null", "n/a"].iter().any(|w| text.trim().eq_ignore_ascii_case(w));
                !is_nothing && !self.is_encoded(node)
            }
            _ => true,
        }
    }

    /// Reads `text`, which stands for the reply's `span`. Returns `None` if it is not JSON.
    pub(crate) fn within(
        &mut self,
        text: &str,
        span: Range<usize>,
        node: Node,
        repair: Option<RepairKind>,
        read: Read<'_>,
    ) -> Option<Chosen> {
        let is_field = repair == Some(RepairKind::EncodedTwice) && !node.is(Node::ROOT);
        let depth = if is_field { self.limits.depth.min(FIELD_DEPTH) } else { self.limits.depth };
        let (tape, result) = tokenize(text, depth);
        result.ok()?;
        let mut inner = Reader::new(tape.doc(text), self.options, self.limits);
        (inner.issues, inner.notes) = (self.issues.inner(), self.notes.inner());
        inner.coercions.layers = self.coercions.layers + 1;
        inner.conversions = std::mem::take(&mut self.conversions);
        read(&mut inner, node.moved(0));
        self.conversions = inner.conversions;

        inner.issues.since(0).for_each(|issue| issue.span = span.clone());
        self.issues.append(inner.issues);
        let kinds = tape.repairs.iter().chain(&inner.coercions.repairs).map(|repair| repair.kind);
        let repairs = repair.into_iter().chain(kinds);
        self.coercions.repairs.extend(repairs.map(|kind| Repair { kind, span: span.clone() }));
        let mut chosen = inner.notes.choose(inner.doc, 0);
        chosen.leaves.iter_mut().for_each(|leaf| leaf.span = span.clone());
        Some(chosen)
    }
}
