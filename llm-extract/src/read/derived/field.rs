//! Reads one field of a struct or a tuple, and gives its issues their path.

use crate::json::Kind;
use crate::read::expected::{OR_NULL, suggest_rename, wrong_shape};
use crate::read::{Codec, Node, Note, Outline, Reader, Step};
use crate::report::RepairKind;
use crate::shape::{Body, Field, Presence, Shape, Zero, shape_of};

/// The position of one field: which field of which type it is, and where its value and its object
/// are on the tape.
#[derive(Clone, Copy)]
pub struct At {
    pub(crate) body: &'static Body,
    pub(crate) index: usize,
    pub(crate) node: Node,
    pub(crate) owner: Node,
}

impl At {
    /// The position of a whole value, which is not a field of anything.
    pub fn of(node: Node) -> Self {
        Self::whole(node, &Body::Unit)
    }

    /// The only field of a newtype.
    #[inline]
    pub fn whole(node: Node, body: &'static Body) -> Self {
        Self { body, index: 0, node, owner: node }
    }

    /// The field at `index`, read without its object, as an example is.
    pub fn alone(node: Node, body: &'static Body, index: usize) -> Self {
        Self { body, index, node, owner: node }
    }

    /// The field at `index` of a value that came from a default.
    pub fn unread(body: &'static Body, index: usize) -> Self {
        Self { body, index, node: Node::ABSENT, owner: Node::ABSENT }
    }

    /// A copy to hand to a cold function, which takes it by address. The original can then stay
    /// in registers on the path where nothing is wrong.
    #[inline(always)]
    pub(crate) fn copied(self) -> Self {
        Self { body: self.body, index: self.index, node: self.node, owner: self.owner }
    }

    pub(crate) fn field(self) -> Option<&'static Field> {
        self.body.fields().get(self.index)
    }

    #[inline]
    pub(crate) fn step(self) -> Step<'static> {
        match self.body {
            Body::Object(object) => match object.fields.get(self.index) {
                Some(field) if !field.is_flatten() => Step::Name(field.name),
                _ => Step::Here,
            },
            Body::Tuple(_) => Step::Index(self.index),
            _ => Step::Here,
        }
    }
}

/// Reads a field with the codec `S`.
#[inline]
pub fn read_field<S: Codec>(reader: &mut Reader<'_>, at: At) -> Option<S::Decoded> {
    in_field(reader, at, S::read)
}

/// Reads a tuple's field, which must be present even if it is an `Option`.
pub fn read_tuple_field<S: Codec>(reader: &mut Reader<'_>, at: At) -> Option<S::Decoded> {
    in_field(reader, at, |reader, node| match node.is_absent() {
        true => wrong_shape(reader, node, shape_of::<S, Zero>()),
        false => S::read(reader, node),
    })
}

/// Runs `read` on a field's value, and adds the field to the path of each issue that it finds.
#[inline(always)]
pub(crate) fn in_field<T>(
    reader: &mut Reader<'_>,
    at: At,
    read: impl FnOnce(&mut Reader<'_>, Node) -> T,
) -> T {
    let mark = reader.issues.count();
    if at.node.is_absent() && !at.owner.is_absent() {
        reader.owner = at.owner;
    }
    let value = read(reader, at.node);
    if reader.issues.count() != mark {
        add_field_to_issues(reader, mark, at.copied());
    }
    value
}

/// Adds the field's name to the path of each issue found since `mark`.
#[cold]
fn add_field_to_issues(reader: &mut Reader<'_>, mark: usize, at: At) {
    if let (true, Step::Name(name)) = (at.node.is_absent(), at.step()) {
        let outline = Outline::of_body(at.body);
        suggest_rename(reader, mark, name, &|key| outline.has_key(key));
    }
    // `validate(required)` forbids null, although the field is an `Option`.
    if at.field().is_some_and(|field| matches!(field.presence, Presence::Value))
        && !reader.kind(at.node).is_container()
    {
        for issue in reader.issues.since(mark) {
            issue.expected.truncate(issue.expected.trim_end_matches(OR_NULL).len());
        }
    }
    reader.prefix(mark, at.step());
}

/// Whether a field should take its default.
#[inline]
pub fn takes_default(reader: &mut Reader<'_>, at: At) -> bool {
    let takes_null = |field: &Field| {
        let shape = field.shape().bare();
        match shape.body() {
            Body::Enum(body) => body.variants.iter().any(|v| v.untagged && v.is_unit()),
            _ => matches!(shape, Shape::Option(_) | Shape::Any | Shape::Null),
        }
    };
    // Where every key is required, null is the only way to leave one out.
    let is_left_out = reader.kind(at.node) == Kind::Null
        && reader.options.form.dialect().profile().requires_all
        && !at.field().is_some_and(takes_null);
    if is_left_out {
        reader.notes.add(at.node.index(), Note::Ignored);
    }
    is_left_out || at.node.is_absent()
}

/// Ignores what a reply has for a `schemars(skip)` field, which the model was not asked for. A
/// stored value keeps it, since it was accepted that way.
pub fn ignore_hidden(reader: &mut Reader<'_>, at: At) -> At {
    if at.node.is_absent() || reader.options.is_stored {
        return at;
    }
    reader.log(RepairKind::UnknownKey, at.node.index() - 1);
    reader.notes.add(at.node.index(), Note::Ignored);
    At { node: Node::ABSENT, ..at }
}

/// Runs the `validate` rules of the derived types in a field's default.
pub fn validate_default<S: Codec>(reader: &mut Reader<'_>, at: At, value: &S::Decoded) {
    if !at.owner.is_absent() {
        reader.owner = at.owner;
    }
    reader.under(at.step(), |reader| S::validate(reader, value));
}
