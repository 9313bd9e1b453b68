//! Describes what was expected in an issue, in words that a small model can act on.

use super::{Node, Outline, Reader};
use crate::json::{Kind, may_be_grouped};
use crate::read::coerce::spelling::nearest;
use crate::report::Issue;
use crate::shape::{Body, Enum, Shape, Tagging};

/// The most names that one message lists.
const LISTED: usize = 30;

pub(super) const OR_NULL: &str = ", or null";

/// The little that coercions and issues need to know about the wanted type. Derived types and
/// loaded schemas both provide it.
pub(crate) trait Wanted {
    fn outline(&self) -> Outline<'_>;

    fn words(&self) -> String;
}

impl Wanted for &'static Shape {
    fn outline(&self) -> Outline<'_> {
        Outline::of(self)
    }

    fn words(&self) -> String {
        shape_words(self, 0)
    }
}

impl Wanted for &'static Body {
    fn outline(&self) -> Outline<'_> {
        Outline::of_body(self)
    }

    fn words(&self) -> String {
        body_words(self, 0)
    }
}

pub(super) fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut quoted: Vec<_> = names.take(LISTED + 1).map(|name| format!("{name:?}")).collect();
    if let Some(last) = quoted.get_mut(LISTED) {
        "…".clone_into(last);
    }
    quoted.join(", ")
}

/// Describes a shape. `depth` ends the description of a type that contains itself.
fn shape_words(shape: &'static Shape, depth: usize) -> String {
    match shape {
        Shape::Null => "null".to_owned(),
        Shape::Bool => "true or false".to_owned(),
        Shape::Integer { .. } => "a whole number".to_owned(),
        Shape::Float => "a number".to_owned(),
        Shape::Text => "a string".to_owned(),
        Shape::Char => "one character".to_owned(),
        Shape::Any | Shape::Foreign(_) => "a value".to_owned(),
        Shape::Option(inner) => format!("{} or null", shape_words(inner, depth)),
        Shape::List { len: Some(len), .. } => format!("a list of {len} items"),
        Shape::List { .. } => "a list".to_owned(),
        Shape::Tuple(items) => format!("a list of {} items", items.len()),
        Shape::Map { .. } => "an object".to_owned(),
        Shape::Named(named) => body_words(&named.body, depth),
    }
}

fn body_words(body: &'static Body, depth: usize) -> String {
    match body {
        _ if depth > 4 => "a value".to_owned(),
        Body::Unit => "null".to_owned(),
        Body::Newtype(field) | Body::Transparent(field) | Body::Converted(field) => {
            shape_words(field.shape(), depth + 1)
        }
        Body::Tuple(fields) => format!("a list of {} items", fields.len()),
        Body::Object(_) => match Outline::of_body(body).keys.as_slice() {
            [] => "an object".to_owned(),
            keys => format!("an object with the keys {}", names(keys.iter().copied())),
        },
        Body::Enum(body) => enum_words(body, depth),
    }
}

fn enum_words(body: &'static Enum, depth: usize) -> String {
    let tagged = || body.variants.iter().filter(|variant| !variant.untagged);
    let labels = names(tagged().filter(|v| body.is_label(v)).map(|v| v.name));
    let keyed = names(tagged().filter(|v| !body.is_label(v)).map(|v| v.name));
    let mut choices = Vec::new();
    choices.extend((!labels.is_empty()).then(|| format!("one of {labels}")));
    choices.extend((!keyed.is_empty()).then(|| match body.tagging {
        Tagging::External => format!("an object whose only key is one of {keyed}"),
        Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
            format!("an object whose {tag:?} is one of {keyed}")
        }
    }));
    let untagged = body.variants.iter().filter(|variant| variant.untagged).take(8);
    choices.extend(untagged.map(|variant| body_words(&variant.body, depth + 2)));
    choices.join(", or ")
}

/// Reports that `node` is missing, or is not of `shape`.
#[cold]
pub(super) fn wrong_shape<T>(
    reader: &mut Reader<'_>,
    node: Node,
    shape: &'static Shape,
) -> Option<T> {
    wrong_type(reader, node, &|| shape_words(shape, 0));
    None
}

/// Reports that `node` is missing, or is not a valid content for a variant.
#[cold]
pub fn wrong_body<T>(reader: &mut Reader<'_>, node: Node, body: &'static Body) -> Option<T> {
    wrong_type(reader, node, &|| body_words(body, 0));
    None
}

pub(super) fn wrong_type(reader: &mut Reader<'_>, node: Node, expected: &dyn Fn() -> String) {
    let code = if node.is_absent() { "missing" } else { "type" };
    reader.report(|reader| {
        let issue = reader.issue(code, node, expected());
        // If told only that a number is expected, a model would remove the quotes and leave the
        // ambiguous digit grouping.
        let is_grouped = issue.expected.contains("number")
            && !reader.kind(node).is_container()
            && may_be_grouped(reader.doc.raw(node.index()).trim());
        let hint = "write it with no thousands separator, and a point only before a fraction";
        Issue { message: is_grouped.then(|| hint.to_owned()), ..issue }
    });
}

/// Adds ", or null" to the issues about an `Option`'s scalar, starting at index `issues`. A model
/// writes `"N/A"` when it has no value, and would otherwise be pushed to invent one.
#[cold]
pub(crate) fn offer_null(reader: &mut Reader<'_>, issues: usize, node: Node) {
    let is_scalar = !reader.kind(node).is_container();
    let is_own = |issue: &&mut Issue| {
        is_scalar
            && issue.code != "range"
            && issue.code != "missing"
            && !issue.expected.contains("null")
    };
    reader.issues.since(issues).filter(is_own).for_each(|issue| issue.expected += OR_NULL);
}

/// Adds a hint to the issue of a missing field, if some key looks like a misspelling of its
/// name.
#[cold]
pub(super) fn suggest_rename(
    reader: &mut Reader<'_>,
    issues: usize,
    name: &str,
    known: &dyn Fn(&str) -> bool,
) {
    let (doc, owner) = (reader.doc, reader.owner.index());
    if let Some(issue) = reader.issues.since(issues).next()
        && issue.message.is_none()
        && doc.kind(owner) == Kind::Object
    {
        let unknown = doc.keys(owner).take(200).map(|key| doc.string(key)).filter(|k| !known(k));
        issue.message = nearest(name, unknown).map(|typo| format!("rename {typo:?} to {name:?}"));
    }
}
