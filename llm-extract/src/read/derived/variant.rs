//! Finds an enum's variant, in each of serde's tagged representations.

use super::object::report_two_values;
use super::untagged::read_untagged;
use crate::json::Kind;
use crate::read::coerce::envelope::is_about_answer;
use crate::read::coerce::spelling::{Match, find, nearest};
use crate::read::coerce::structure::{coerce_to_shape, is_wrapper, read_encoded};
use crate::read::derived::shared::{close_shared, take_key};
use crate::read::expected::{wrong_body, wrong_shape};
use crate::read::{Node, Outline, Reader, Role, Step};
use crate::report::{Issue, RepairKind};
use crate::shape::{Body, Enum, Shape, Tagging};
use crate::text::excerpt;

/// Reads the content of the variant at an index, and says whether it could.
pub(crate) type Content<'c> = &'c mut dyn FnMut(&mut Reader<'_>, usize, Node) -> bool;

pub(crate) enum Outcome {
    Read,
    Failed,
    /// The value does not have the form of this enum at all. Nothing was reported, so the caller
    /// can try a coercion.
    Other,
}

impl From<bool> for Outcome {
    fn from(read: bool) -> Self {
        if read { Self::Read } else { Self::Failed }
    }
}

/// Reads an enum. `variant` reads the content of one variant. `read` reads the whole enum again,
/// after a wrapper has been removed.
#[inline]
pub fn read_enum<T>(
    reader: &mut Reader<'_>,
    node: Node,
    shape: &'static Shape,
    variant: fn(&mut Reader<'_>, usize, Node) -> Option<T>,
    read: fn(&mut Reader<'_>, Node) -> Option<T>,
) -> Option<T> {
    let mut value = None;
    let outcome = read_variant(reader, node, shape, &mut |reader, index, node| {
        value = variant(reader, index, node);
        value.is_some()
    });
    match outcome {
        Outcome::Read => value,
        Outcome::Failed => None,
        Outcome::Other => coerce_to_shape(reader, node, shape, read),
    }
}

/// Accepts the content of a unit variant or struct.
#[inline]
pub fn read_unit(reader: &mut Reader<'_>, node: Node) -> Option<()> {
    let is_unit = node.is_absent() || node.is(Node::SHARED) || reader.kind(node) == Kind::Null;
    if is_unit { Some(()) } else { wrong_shape(reader, node, &Shape::Null) }
}

/// Refuses a missing value, which serde allows only for a plain `Option`.
#[inline]
pub fn require_present(reader: &mut Reader<'_>, node: Node, body: &'static Body) -> Option<()> {
    if node.is_absent() { wrong_body(reader, node, body) } else { Some(()) }
}

fn read_variant(
    reader: &mut Reader<'_>,
    node: Node,
    shape: &'static Shape,
    content: Content<'_>,
) -> Outcome {
    let Shape::Named(named) = shape else { return Outcome::Other };
    let Body::Enum(body) = &named.body else { return Outcome::Other };
    if node.is_absent() || is_about_answer(reader.doc, node, &named.body) {
        Outcome::Other
    } else if body.variants.last().is_some_and(|variant| variant.untagged) {
        read_untagged(reader, node, named, body, content)
    } else {
        read_tagged(reader, node, &named.body, body, content)
    }
}

pub(crate) fn read_tagged(
    reader: &mut Reader<'_>,
    node: Node,
    whole: &'static Body,
    body: &'static Enum,
    content: Content<'_>,
) -> Outcome {
    match (body.tagging, reader.kind(node)) {
        (Tagging::External, kind) if kind.is_text() => {
            match variant_named(reader, node, body, true) {
                Some(index) if body.variants[index].is_unit() => {
                    content(reader, index, Node::ABSENT).into()
                }
                _ if reader.doc.raw(node.index()).starts_with(['{', '[']) => Outcome::Other,
                Some(_) => Outcome::Other,
                None => report_unknown_variant(reader, node, body),
            }
        }
        (Tagging::External, Kind::Object) => read_external(reader, node, body, content),
        (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, Kind::Object) => {
            let claims = reader.claims.len();
            let Some(name) = take_key(reader, node, tag) else { return Outcome::Failed };
            if name.is_absent() && is_wrapper(reader, node, &Outline::of_body(whole)) {
                return Outcome::Other;
            }
            let index = reader
                .kind(name)
                .is_text()
                .then(|| variant_named(reader, name, body, true))
                .flatten();
            let Some(index) = index else {
                reader.owner = node;
                return reader
                    .under(Step::Name(tag), |reader| report_unknown_variant(reader, name, body));
            };
            let mut read = read_beside_tag(reader, node, body, index, content);
            if !node.is(Node::SHARED) {
                let variant = &body.variants[index];
                let inner = variant.body.inner().map(|field| field.shape().bare().body());
                let deny = match (body.tagging, inner) {
                    _ if variant.other => false,
                    (Tagging::Internal { .. }, Some(Body::Object(inner))) => inner.deny_unknown,
                    _ => body.deny_unknown,
                };
                read &= close_shared(reader, node, claims, whole, deny);
            }
            read.into()
        }
        _ => Outcome::Other,
    }
}

fn read_beside_tag(
    reader: &mut Reader<'_>,
    node: Node,
    body: &Enum,
    index: usize,
    content: Content<'_>,
) -> bool {
    let Tagging::Adjacent { content: key, .. } = body.tagging else {
        return content(reader, index, Node::new(node.index()).with(Node::SHARED));
    };
    let Some(value) = take_key(reader, node, key) else { return false };
    reader.owner = node;
    reader.under(Step::Name(key), |reader| read_content(reader, body, index, value, content))
}

/// Reads a variant's fields, which a tool call may have encoded as a string of JSON.
fn read_content(
    reader: &mut Reader<'_>,
    body: &Enum,
    index: usize,
    node: Node,
    content: Content<'_>,
) -> bool {
    let mut is_read = false;
    let mut read = |reader: &mut Reader<'_>, node| is_read = content(reader, index, node);
    let has_fields = matches!(body.variants[index].body, Body::Object(_) | Body::Tuple(_));
    if !(has_fields && read_encoded(reader, node, &mut read)) {
        read(reader, node);
    }
    is_read
}

fn read_external(
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Enum,
    content: Content<'_>,
) -> Outcome {
    let doc = reader.doc;
    let mut free = doc.keys(node.index());
    let found = match node.is(Node::SHARED) {
        true => free.find_map(|key| {
            let index = (!reader.claims.has(key))
                .then(|| variant_named(reader, Node::new(key), body, false))??;
            Some((key, index))
        }),
        false => doc
            .only_child(node.index())
            .and_then(|key| Some((key, variant_named(reader, Node::new(key), body, false)?))),
    };
    let Some((key, index)) = found else { return Outcome::Other };
    if node.is(Node::SHARED) {
        reader.claims.add(key);
        let is_variant = |key| body.variants.iter().any(|v| v.name == doc.string(key));
        if let Some(second) = free.find(|&key| !reader.claims.has(key) && is_variant(key)) {
            return report_two_values(reader, key, second).into();
        }
    }
    let step = Step::Name(body.variants[index].name);
    reader
        .under(step, |reader| read_content(reader, body, index, Node::new(key + 1), content))
        .into()
}

/// The index of the variant that a string names. With `or_other`, an unknown name gives the
/// `#[serde(other)]` variant.
fn variant_named(
    reader: &mut Reader<'_>,
    node: Node,
    body: &'static Enum,
    or_other: bool,
) -> Option<usize> {
    let tagged = body.variants.iter().enumerate().filter(|(_, variant)| !variant.untagged);
    let names = tagged.map(|(index, variant)| (index, variant.name, variant.aliases));
    if reader.notes.are_for_grounding {
        let has_only_labels = body.variants.iter().all(|variant| body.is_label(variant));
        reader.notes.add_role(node.index(), if has_only_labels { Role::Label } else { Role::Tag });
    }
    match match_label(reader, node, names, |index| body.variants[index].name) {
        Match::Exact(index) | Match::Alike(index) => Some(index),
        Match::None if or_other => body.variants.iter().position(|variant| variant.other),
        Match::None | Match::Several => None,
    }
}

/// Matches the string at `node` against `names`, and logs a repair if it is spelled differently.
#[inline]
pub(crate) fn match_label<'n>(
    reader: &mut Reader<'_>,
    node: Node,
    names: impl Iterator<Item = (usize, &'n str, &'n [&'n str])> + Clone,
    name: impl Fn(usize) -> &'n str,
) -> Match {
    let found = find(&reader.doc.string(node.index()), names, reader.options.coerce);
    match found {
        Match::Exact(index) => reader.named(node.index(), name(index)),
        Match::Alike(index) => {
            reader.coerced(RepairKind::Spelling, node.index(), name(index).into())
        }
        Match::None | Match::Several => {}
    }
    found
}

fn report_unknown_variant(reader: &mut Reader<'_>, node: Node, body: &Enum) -> Outcome {
    let known = body.variants.iter().filter(|variant| !variant.untagged).map(|v| v.name);
    report_unknown_label(reader, node, known);
    Outcome::Failed
}

pub(crate) fn report_unknown_label<'n>(
    reader: &mut Reader<'_>,
    node: Node,
    known: impl Iterator<Item = &'n str> + Clone,
) {
    reader.report(|reader| {
        let name = reader.kind(node).is_text().then(|| reader.doc.string(node.index()));
        let code = if node.is_absent() { "missing" } else { "variant" };
        unknown_label_issue(reader.issue(code, node, ""), name.as_deref(), known)
    });
}

/// The longest list of labels that an issue gives, in bytes. Each line of a re-ask has a limited
/// length, and must still have room for the wrong value.
const LONGEST_LIST: usize = 400;
/// How many labels are named if there are too many to list.
const NEAREST: usize = 5;

/// Adds the allowed labels to the issue about an unknown label, with a suggestion if one is
/// similar.
pub(crate) fn unknown_label_issue<'n>(
    issue: Issue,
    name: Option<&str>,
    known: impl Iterator<Item = &'n str> + Clone,
) -> Issue {
    let near = name.and_then(|name| nearest(name, known.clone()));
    let message = near.map(|near| format!("did you mean {near:?}?"));
    let all: Vec<_> = known.clone().map(|label| format!("{label:?}")).collect();
    if all.iter().map(|label| label.len() + 2).sum::<usize>() <= LONGEST_LIST {
        return Issue { expected: format!("one of {}", all.join(", ")), message, ..issue };
    }
    let folded = |text: &str| excerpt(text, 100).to_lowercase();
    let (wrong, mut labels) = (folded(name.unwrap_or_default()), known.collect::<Vec<_>>());
    labels.sort_by_cached_key(|label| strsim::levenshtein(&wrong, &folded(label)));
    let closest = labels.iter().take(NEAREST).map(|label| format!("{:?}", excerpt(label, 80)));
    let closest = closest.collect::<Vec<_>>().join(", ");
    Issue { expected: format!("one of the {} labels, such as {closest}", all.len()), ..issue }
}
