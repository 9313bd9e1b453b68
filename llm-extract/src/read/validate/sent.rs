//! The checks that run on the JSON: `schemars` and `garde` attributes, and a foreign type's schema.

use std::collections::HashSet;

use serde_json::Value;

use crate::json::{Kind, Tree};
use crate::read::{At, Node, Reader};
use crate::report::{Issue, Path, Segment};
use crate::schema::{TypeGraph, Violation};
use crate::shape::{INVALID_REGEX, Shape};

impl Reader<'_> {
    /// Reads a field, and checks its stated rules on the JSON as it was understood: `"7"` is 7.
    pub fn stated<T>(&mut self, at: At, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let notes = self.notes.len();
        let value = read(self)?;
        self.check_stated(at, notes);
        Some(value)
    }

    fn check_stated(&mut self, at: At, notes: usize) {
        let stated = at.field().and_then(|field| field.stated).filter(|_| !at.node.is_absent());
        let Some(stated) = stated else { return };
        let mut tree = self.notes.tree_since(notes, self.doc, at.node.index());
        // A set keeps one of each item, so a repeated item must not count towards its length.
        if let Tree::List(items) = &mut tree
            && let Some(Shape::List { unique: true, .. }) = at.field().map(|it| it.shape().core())
        {
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(item.to_string()));
        }
        let violations = stated().violations(&tree);
        if !violations.is_empty() && stated().has_invalid_regex() {
            self.issues.regex_error = Some(INVALID_REGEX);
        }
        self.field_by(at, |reader, node| reader.report_violations(node, violations));
    }

    /// Checks `value` against the schema that the model was sent. serde, through `accepts`, has
    /// already accepted it.
    pub(crate) fn check_sent(
        &mut self,
        node: Node,
        graph: &TypeGraph,
        value: &Value,
        accepts: &dyn Fn(&Value) -> bool,
    ) {
        let mut refuses = |path: &Path, junk: &Tree| {
            let mut spoiled = value.clone();
            let place = path.0.iter().try_fold(&mut spoiled, |value, segment| match segment {
                Segment::Index(index) => value.get_mut(index),
                Segment::Field(name) => value.get_mut(&**name),
                Segment::Key(key) => value.get_mut(key),
            });
            let Some(place) = place else { return false };
            *place = serde_json::to_value(junk).unwrap_or_default();
            !accepts(&spoiled)
        };
        let violations = graph.violations(&Tree::from(value), &mut refuses);
        self.report_violations(node, violations);
    }

    fn report_violations(&mut self, node: Node, violations: Vec<Violation>) {
        for Violation { path, code, expected, found } in violations {
            self.report(|reader| Issue {
                path: path.to_string(),
                found: found.unwrap_or_else(|| "nothing".to_owned()),
                ..reader.issue(code, reader.follow(node, &path), expected)
            });
        }
    }

    /// The node at `path` below `node`. If the reply spells part of the path differently, it is the
    /// deepest node that does match.
    fn follow(&self, node: Node, path: &Path) -> Node {
        let (doc, mut at) = (self.doc, node.index());
        for segment in &path.0 {
            let next = match (segment, doc.kind(at)) {
                (Segment::Index(index), Kind::List) => doc.items(at).nth(*index),
                (Segment::Key(key), Kind::Object) => doc.get(at, key),
                _ => None,
            };
            let Some(next) = next else { break };
            at = next;
        }
        Node::new(at)
    }
}
