//! Reads `{"quote": …, "value": …}`, the form in which an inferred value is asked for.

use super::{At, Node, Note, Reader, alike};
use crate::json::Kind;
use crate::report::RepairKind;
use crate::schema::{QUOTE, VALUE};
use crate::shape::Marks;

const EXPECTED: &str = r#"{"quote": the words of the document that show it, "value": the answer}"#;

impl Reader<'_> {
    /// The value of a `grounded(quote)` field, without the object around it.
    pub fn quoted_field(&mut self, at: At) -> Option<At> {
        let marks = at.field()?.marks;
        let node = self.field_by(at, |reader, node| reader.quoted_value(node, marks))?;
        Some(At { node, ..at })
    }

    /// Notes the quote in the object at `node`, and returns the value beside it. Null and a missing
    /// value need no quote, and are left for the value's own type to take or refuse.
    pub(crate) fn quoted_value(&mut self, node: Node, marks: Marks) -> Option<Node> {
        let is_nothing = matches!(self.kind(node), Kind::Null | Kind::Absent);
        if is_nothing || self.options.is_stored || node.is(Node::QUOTED) {
            return Some(node);
        }
        let is_null = |at: usize| self.doc.kind(at) == Kind::Null;
        let (quote, value) = match self.quote_and_value(node) {
            Some([_, Some(value)]) if is_null(value) => (None, value),
            Some([Some(quote), Some(value)]) if self.doc.kind(quote).is_text() => {
                (Some(quote), value)
            }
            _ => return self.refuse("type", node, || EXPECTED.to_owned()),
        };
        for key in self.doc.keys(node.index()) {
            if ![QUOTE, VALUE].contains(&&*self.doc.string(key)) {
                self.log(RepairKind::Spelling, key);
            }
        }
        self.notes.add(node.index(), Note::Inside(value));
        match quote {
            Some(quote) if !self.doc.string(quote).contains(char::is_alphanumeric) => {
                let expected = || "a quote: the words of the document that show it".to_owned();
                self.refuse::<()>("grounded", Node::new(quote), expected);
            }
            Some(quote) => {
                let grounded = self.next_grounded(node, marks, false);
                self.notes.add(node.index(), Note::Quoted(quote, grounded));
            }
            None => {}
        }
        Some(Node::new(value).with(Node::QUOTED))
    }

    /// The tokens under the two keys. `None` unless `node` is an object with no other key.
    fn quote_and_value(&self, node: Node) -> Option<[Option<usize>; 2]> {
        (self.kind(node) == Kind::Object && !node.is(Node::SHARED)).then_some(())?;
        let mut slots = [None; 2];
        for key in self.doc.keys(node.index()) {
            let index = [QUOTE, VALUE].iter().position(|name| self.is_key(key, name))?;
            slots[index].replace(key + 1).is_none().then_some(())?;
        }
        Some(slots)
    }

    pub(super) fn is_key(&self, key: usize, name: &str) -> bool {
        let written = self.doc.string(key);
        written == name || self.options.coerce && alike(&written, name)
    }
}
