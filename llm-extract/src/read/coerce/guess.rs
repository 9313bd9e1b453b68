//! Coercions of structure, for a value that is the answer in another wrapping. At most one
//! applies to a value.

use std::ops::Range;

use super::envelope::{Envelope, call_names, envelope, is_schema};
use super::naming::is_word_of;
use crate::json::{Kind, MAX_BYTES, Tree, tokenize};
use crate::read::{Chosen, Node, Note, Outline, Reader, Remark, Wanted};
use crate::report::{Path, Repair, RepairKind};
use crate::schema::VALUE;
use crate::shape::Shape;

type Read<'r> = &'r mut dyn FnMut(&mut Reader<'_>, Node);

/// A key with one of these words holds a report of what went wrong, and never the answer.
const REPORTS: [&str; 4] = ["error", "exception", "failure", "warning"];

/// How often JSON may be encoded in JSON, and how deep it may be in a field. Each layer is read
/// again and adds to the stack.
const MOST_LAYERS: u8 = 3;
const FIELD_DEPTH: usize = 16;

const JSON_TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

impl Reader<'_> {
    /// Tries the coercions on a value that does not fit `shape`, and reports it if none applies.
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
        if self.as_argument_text(node, wanted, read) {
            return;
        }
        let holds_json = self.kind(node).is_container() || self.is_encoded(node);
        if holds_json && self.options.coerce && !node.is(Node::SHARED | Node::KEY) {
            let outline = wanted.outline();
            let inner = match envelope(self.doc, node, &outline) {
                Envelope::Around(arguments) => {
                    self.coercions.calls.extend(call_names(self.doc, node.index()));
                    Some((RepairKind::Envelope, node.moved(arguments)))
                }
                _ if node.is(Node::GUESSED) => None,
                Envelope::Doubtful => None,
                Envelope::None => self.unwrap(node, &outline),
            };
            if let Some((repair, inner)) = inner {
                self.log(repair, node.index());
                if repair == RepairKind::Wrapper && !self.options.is_stored {
                    let key = self.doc.string(node.index() + 1);
                    if key != VALUE && !outline.naming.is_own(&key) {
                        self.notes.add(node.index(), Note::OddWrapper);
                    }
                }
                self.notes.add(node.index(), Note::Inside(inner.index()));
                return read(self, inner);
            }
            let takes_json = outline.object || outline.list || node.is(Node::ROOT);
            if takes_json && self.decode(node, read) {
                return;
            }
        }
        let is_call = node.is(Node::TOP)
            && self.kind(node) == Kind::Object
            && !matches!(envelope(self.doc, node, &wanted.outline()), Envelope::None);
        match is_call {
            false => self.wrong_type(node, &|| wanted.words()),
            true => self.report(|reader| {
                let expected = "the answer itself, and not a call with a name and arguments";
                reader.issue("envelope", node, expected)
            }),
        }
    }

    /// Reads the JSON in the string at `node`. Returns whether there is any.
    pub(crate) fn decode(&mut self, node: Node, read: Read<'_>) -> bool {
        self.options.coerce
            && self.is_encoded(node)
            && !node.is(Node::GUESSED)
            && self.coercions.layers < MOST_LAYERS
            && {
                let json = self.doc.string(node.index());
                self.read_instead(node, &json, Some(RepairKind::EncodedTwice), read)
            }
    }

    /// Reads an argument such as `<parameter=code>[1]</parameter>` as the text that it is, where
    /// text is wanted. Returns whether it did.
    fn as_argument_text(&mut self, node: Node, wanted: &dyn Wanted, read: Read<'_>) -> bool {
        let kind = self.kind(node);
        let takes_text = |outline: Outline| outline.text || !outline.labels.is_empty();
        self.coercions.untyped.binary_search(&node.index()).is_ok()
            && !(kind.is_text() || kind == Kind::Null)
            && takes_text(wanted.outline())
            && {
                let json = Tree::from(&self.doc.text[self.doc.span(node.index())]).to_string();
                self.read_instead(node, &json, None, read)
            }
    }

    fn read_instead(
        &mut self,
        node: Node,
        json: &str,
        repair: Option<RepairKind>,
        read: Read<'_>,
    ) -> bool {
        let span = self.doc.span(node.index());
        let inner = self.within(json, span, node.with(Node::GUESSED), repair, read);
        inner.map(|inner| self.notes.add(node.index(), Note::Decoded(inner))).is_some()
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

    /// Whether an object is one key around the answer. A bare value has no keys of its own to
    /// check, so the wrapper's key must name an answer: `{"category": "billing"}` is read, and `{"avoid": "billing"}` is not.
    pub(crate) fn is_wrapper(&self, node: Node, outline: &Outline) -> bool {
        let Some(key) = self.doc.only_child(node.index()) else { return false };
        let (name, naming) = (self.doc.string(key), &outline.naming);
        let is_known = self.options.is_stored || naming.accepts(&name);
        let is_report = || REPORTS.iter().any(|word| is_word_of(&name, word));
        let fits = match self.doc.kind(key + 1) {
            Kind::Object => {
                let has_keys = self.doc.keys(key + 1).next().is_some();
                outline.object && has_keys && (is_known || !is_report())
            }
            Kind::List => outline.list && (is_known || !is_report()),
            Kind::Null => false,
            // Below the root, `{"first": "Ada"}` is a part of a name and not a wrapped one.
            _ => {
                let is_schema = name == "type" && JSON_TYPES.contains(&self.doc.raw(key + 1));
                node.is(Node::ROOT) && (outline.is_bare() || outline.text) && is_known && !is_schema
            }
        };
        fits && !outline.has_key(&name)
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
            Kind::Object if !matches!(envelope(self.doc, node, &outline), Envelope::None) => false,
            Kind::Object => {
                let wraps_list =
                    doc.only_child(at).is_some_and(|key| doc.kind(key + 1) == Kind::List);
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
        let (tape, result) = (text.len() <= MAX_BYTES).then(|| tokenize(text, depth))?;
        result.ok()?;
        let mut inner = Reader::new(tape.doc(text), self.options, self.limits);
        (inner.issues, inner.notes) = (self.issues.inner(), self.notes.inner());
        inner.source = self.source;
        inner.coercions.layers = self.coercions.layers + 1;
        if repair == Some(RepairKind::Envelope) {
            inner.coercions.untyped = inner.doc.keys(0).map(|key| key + 1).collect();
        }
        inner.conversions = std::mem::take(&mut self.conversions);
        read(&mut inner, node.moved(0));
        inner.refuse_leak(0);
        self.conversions = inner.conversions;
        self.coercions.calls.append(&mut inner.coercions.calls);

        inner.issues.since(0).for_each(|issue| issue.span = span.clone());
        self.issues.append(inner.issues);
        let kinds = tape.repairs.iter().chain(&inner.coercions.repairs).map(|repair| repair.kind);
        let repairs = repair.into_iter().chain(kinds);
        self.coercions.repairs.extend(repairs.map(|kind| Repair { kind, span: span.clone() }));
        let mut chosen = inner.notes.choose(inner.doc, 0);
        chosen.leaves.iter_mut().for_each(|leaf| leaf.span = span.clone());
        if tape.repairs.iter().any(|repair| repair.kind == RepairKind::Comment) {
            let what = "the JSON in a string has a comment";
            chosen.remarks.push(Remark { path: Path::default(), span: 0..0, what });
        }
        chosen.remarks.iter_mut().for_each(|remark| remark.span = span.clone());
        Some(chosen)
    }
}
