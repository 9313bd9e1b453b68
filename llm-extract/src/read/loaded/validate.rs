//! Returns a value only if the JSON Schema validator accepts it, and otherwise reports what is
//! wrong.

use jsonschema::ValidationError;
use serde_json::Value;

use super::Decoder;
use crate::read::types::foreign::require_exact_numbers;

use crate::read::{Codec, Node, Reader, Step};
use crate::report::{Issue, Path, Segment};
use crate::schema::{Described, Validator};
use crate::text::excerpt;

/// The deepest value of a recursive schema for which the validator's errors are listed. It explains
/// a failure under each choice of each union, which takes time exponential in the depth.
const DEEPEST_EXPLAINED: usize = 5;

/// Reads a value of `described`. If `is_list`, the value is a list and `validator` checks each
/// item.
pub(crate) fn read_valid(
    reader: &mut Reader<'_>,
    node: Node,
    described: &Described,
    validator: &Validator,
    is_list: bool,
) -> Option<Value> {
    let graph = &described.graph;
    let is_valid =
        |value: &Value| subjects(value, is_list).iter().all(|it| validator.whole.is_valid(it));
    let read = |reader: &mut Reader<'_>, is_diagnostic| {
        Decoder { graph, validator, is_diagnostic }.read(reader, graph.root(), node)
    };
    // Strict mode returns the reply unchanged. That is impossible if `grounded(quote)` objects must
    // be unwrapped.
    let (start, is_strict) = (reader.mark(), reader.options.strict && !described.has_quotes);
    let has_no_issue = |reader: &Reader<'_>| reader.issues.count() == start.issues;
    let first = match is_strict {
        true => Some(
            require_exact_numbers(reader, node.index()).and_then(|()| Value::read(reader, node))?,
        ),
        false => read(reader, reader.options.strict),
    };
    if has_no_issue(reader) && first.as_ref().is_some_and(is_valid) {
        if is_strict && reader.notes.are_for_grounding {
            // Read it with the type anyway, since only the type says which values are grounded.
            read(reader, false)?;
            reader.coercions.repairs.truncate(start.repairs);
        }
        return first;
    }

    reader.rewind(start);
    let second = read(reader, true).filter(|_| has_no_issue(reader))?;
    // A default may break the schema's own rules, so the second read, which has none, may be valid.
    let value = first.filter(|_| is_strict).unwrap_or(second);
    for (index, subject) in
        subjects(&value, is_list).iter().enumerate().filter(|(_, it)| !validator.whole.is_valid(it))
    {
        let (step, at) = match is_list {
            true => (Step::Index(index), reader.follow(node, &[Segment::Index(index)])),
            false => (Step::Here, node),
        };
        reader.under(step, |reader| {
            let before = reader.issues.count();
            if !graph.is_recursive() || depth(subject) <= DEEPEST_EXPLAINED {
                for error in validator.whole.iter_errors(subject) {
                    reader.report(|reader| issue(reader, at, subject, &error));
                }
            }
            if reader.issues.count() == before {
                reader.refuse::<()>("schema", at, || {
                    "a value that is valid under the schema".to_owned()
                });
            }
        });
        if !reader.issues.has_room() {
            break;
        }
    }
    has_no_issue(reader).then_some(value)
}

/// The values that the validator checks: the items if `is_list`, and otherwise the value itself.
fn subjects(value: &Value, is_list: bool) -> &[Value] {
    match value {
        Value::Array(items) if is_list => items,
        _ => std::slice::from_ref(value),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn issue(reader: &Reader<'_>, node: Node, mut value: &Value, error: &ValidationError<'_>) -> Issue {
    let mut path = Path::default();
    for step in error.instance_path().as_str().split('/').skip(1) {
        let key = step.replace("~1", "/").replace("~0", "~");
        let segment;
        (value, segment) = match key.parse::<usize>() {
            Ok(index) if value.is_array() => (&value[index], Segment::Index(index)),
            _ => (&value[&key], Segment::Key(key)),
        };

        path.0.push(segment);
    }
    let node = reader.follow(node, &path.0);
    let expected = format!("a value that keeps the schema's `{}`", error.kind().keyword());
    let message = Some(excerpt(&error.masked_with("it").to_string(), 300));
    Issue { path: path.to_string(), message, ..reader.issue("schema", node, expected) }
}
