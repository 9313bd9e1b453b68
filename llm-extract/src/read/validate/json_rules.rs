//! The checks that run on the JSON: `schemars` and `garde` attributes, and a foreign type's schema.

use std::collections::HashSet;

use serde_json::Value;

use crate::json::Tree;
use crate::read::derived::field::in_field;
use crate::read::{At, Node, Reader};
use crate::report::{Issue, Path, Segment};
use crate::schema::{TypeGraph, Violation};
use crate::shape::{INVALID_REGEX, Shape};

/// Reads a field, and checks its `schemars` and `garde` rules on the JSON after coercion, so that
/// `"7"` counts as 7.
pub fn read_and_check<T>(
    reader: &mut Reader<'_>,
    at: At,
    read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
) -> Option<T> {
    let notes = reader.notes.len();
    let value = read(reader)?;
    check_json_rules(reader, at, notes);
    Some(value)
}

fn check_json_rules(reader: &mut Reader<'_>, at: At, notes: usize) {
    let json_rules = at.field().and_then(|field| field.json_rules).filter(|_| !at.node.is_absent());
    let Some(json_rules) = json_rules else { return };
    let mut tree = reader.notes.tree_since(notes, reader.doc, at.node.index());
    // A set keeps one of each item, so a repeated item must not count towards its length.
    if let Tree::List(items) = &mut tree
        && let Some(Shape::List { unique: true, .. }) = at.field().map(|it| it.shape().core())
    {
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.to_string()));
    }
    let violations = json_rules().violations(&tree);
    if !violations.is_empty() && json_rules().has_invalid_regex() {
        reader.issues.regex_error = Some(INVALID_REGEX);
    }
    in_field(reader, at, |reader, node| report_violations(reader, node, violations));
}

/// Checks a value that serde has accepted against the schema that the model was sent. `accepts`
/// runs that serde code on another value.
pub(crate) fn check_against_schema(
    reader: &mut Reader<'_>,
    node: Node,
    graph: &TypeGraph,
    value: &Value,
    accepts: &dyn Fn(&Value) -> bool,
) {
    let mut refuses = |path: &Path, garbage: &Tree| {
        let mut altered = value.clone();
        let place = path.0.iter().try_fold(&mut altered, |value, segment| match segment {
            Segment::Index(index) => value.get_mut(index),
            Segment::Field(name) => value.get_mut(&**name),
            Segment::Key(key) => value.get_mut(key),
        });
        let Some(place) = place else { return false };
        *place = serde_json::to_value(garbage).unwrap_or_default();
        !accepts(&altered)
    };
    let violations = graph.violations(&Tree::from(value), &mut refuses);
    report_violations(reader, node, violations);
}

fn report_violations(reader: &mut Reader<'_>, node: Node, violations: Vec<Violation>) {
    for Violation { path, code, expected, found } in violations {
        reader.report(|reader| Issue {
            path: path.to_string(),
            found: found.unwrap_or_else(|| "nothing".to_owned()),
            ..reader.issue(code, reader.follow(node, &path.0), expected)
        });
    }
}
