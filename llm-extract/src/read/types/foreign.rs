//! Values that serde code reads: other crates' types, `deserialize_with` and `try_from`.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::dates::{DateForm, read_date};
use super::names::{self, Names};
use crate::json::{Exact, Kind, Tree};
use crate::read::coerce::structure::read_embedded;
use crate::read::derived::field::in_field;
use crate::read::derived::shared::take_keys;
use crate::read::expected::wrong_shape;
use crate::read::partial::whole::read_whole;
use crate::read::types::value::json_object;
use crate::read::validate::json_rules::check_against_schema;
use crate::read::{At, Codec, Node, Note, Reader, Role, Whole};
use crate::report::Issue;
use crate::schema::described;
use crate::shape::{Depth, Describe, ForeignShape, KeysTaken, Shape, ShapeAt, Zero, shape_of};
use crate::text::excerpt;

/// A type that is read through its `Deserialize` and described by its `JsonSchema`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a model's reply",
    label = "this type implements neither `LlmOutput` nor both `Deserialize` and `JsonSchema`",
    note = "for a type of your own, add `#[derive(LlmOutput)]`",
    note = "the derive does not call a hand-written `Deserialize`; move its checks to `#[serde(try_from = \"...\")]`",
    note = "for a type with only `Deserialize`, give its field a schema: `#[schemars(with = \"String\")]`",
    note = "for chrono, jiff, url or uuid, turn on the llm-extract feature of that name",
    note = "in an alias or a type argument, wrap another crate's type in `llm_extract::Foreign`"
)]
pub trait ForeignType: Sized + Send + Sync + 'static {
    fn schema(generator: &mut SchemaGenerator) -> schemars::Schema;
    fn from_json(value: &Value) -> serde_json::Result<Self>;
    fn keys() -> Names;
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + Send + Sync + 'static> ForeignType for T {
    fn schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<T>()
    }

    fn from_json(value: &Value) -> serde_json::Result<Self> {
        T::deserialize(value)
    }

    fn keys() -> Names {
        names::of::<T>()
    }
}

/// Makes a type with `Deserialize` and `JsonSchema` an [`LlmOutput`](crate::LlmOutput).
///
/// A field needs no wrapper. This is for a root, or a type argument: `Page<Foreign<IpAddr>>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Foreign<T>(pub T);

impl<T> Deref for Foreign<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Foreign<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> Serialize for Foreign<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Foreign<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self)
    }
}

impl<T: ForeignType> Describe for Foreign<T> {
    // All foreign types share this id, since a constant cannot tell them apart. Where that matters,
    // `Named::type_id` is used.
    const ID: u64 = 1;
    type Description<D: Depth> = Self;
}

impl<T: ForeignType, D: Depth> ShapeAt<D> for Foreign<T> {
    const SHAPE: &'static Shape =
        &Shape::Foreign(ForeignShape { schema: T::schema, keys_taken: keys_taken::<T> });
}

fn keys_taken<T: ForeignType>() -> KeysTaken {
    match &described::<Foreign<T>>().graph {
        graph if graph.is_map() => KeysTaken::Rest,
        graph if T::keys().is_some() || graph.keys().is_some() => KeysTaken::ForeignKeys,
        _ => KeysTaken::OwnAndRest,
    }
}

impl<T: ForeignType> Codec for Foreign<T> {
    type Decoded = Self;
    type Draft = Whole<Self>;

    fn read(reader: &mut Reader<'_>, node: Node) -> Option<Self> {
        // An alias of an `Option` is foreign too, and may be left out.
        if node.is_absent()
            && let Ok(none) = T::from_json(&Value::Null)
        {
            return Some(Self(none));
        }
        if (reader.kind(node).is_text() || reader.kind(node).is_container())
            && let Some(form) = described::<Self>().graph.format().and_then(DateForm::of)
        {
            return read_date(reader, node, form, T::from_json).map(Self);
        }
        let keys = node.is(Node::SHARED).then(T::keys).flatten();
        read_with_serde::<Self, T>(reader, node, keys, T::from_json).map(Self)
    }

    fn grow(
        reader: &mut Reader<'_>,
        node: Node,
        _: Option<&mut Whole<Self>>,
    ) -> Option<Whole<Self>> {
        read_whole(reader, node, None, Self::read)
    }
}

/// Implements `Codec` by reading a [`Foreign`] and unwrapping it. Each row is
/// `[generic parameters] type => what it decodes to`.
macro_rules! through_serde {
    ($([$($generics:tt)*] $type:ty => $decoded:ty),*) => {const _: () = {
        use crate::read::partial::whole::read_whole;
        use crate::read::{Codec, Foreign, ForeignType, Node, Reader, Whole};
        use crate::shape::{Depth, Describe};
        $(
            impl<$($generics)*> Describe for $type where $decoded: ForeignType {
                const ID: u64 = Foreign::<$decoded>::ID;
                type Description<D: Depth> = Foreign<$decoded>;
            }

            impl<$($generics)*> Codec for $type where $decoded: ForeignType {
                type Decoded = $decoded;
                type Draft = Whole<$decoded>;

                fn read(reader: &mut Reader<'_>, node: Node) -> Option<$decoded> {
                    Foreign::read(reader, node).map(|foreign| foreign.0)
                }

                fn grow(reader: &mut Reader<'_>, node: Node, _: Option<&mut Self::Draft>) -> Option<Self::Draft> {
                    read_whole(reader, node, None, Self::read)
                }
            }
        )*
    };};
}
pub(crate) use through_serde;

/// Reads a field with the user's own function. `S` describes what that function takes.
pub fn read_field_with<S: Codec, T>(
    reader: &mut Reader<'_>,
    at: At,
    read: fn(&Value) -> serde_json::Result<T>,
) -> Option<T> {
    in_field(reader, at, |reader, node| {
        check_wire::<S>(reader, node)?;
        read_with_serde::<S, T>(reader, node, None, read)
    })
}

/// Runs the checks of the derived types in `S`, which the user's function would skip. A value that
/// cannot be read as `S` cannot be checked, so it fails unless it is null.
fn check_wire<S: Codec>(reader: &mut Reader<'_>, node: Node) -> Option<()> {
    if matches!(reader.kind(node), Kind::Absent | Kind::Null) || !described::<S>().has_checks {
        return Some(());
    }
    let (mark, options) = (reader.mark(), reader.options);
    // The function decides what is accepted. This reading only finds what to check.
    reader.options.coerce = true;
    let value = S::read(reader, node);
    reader.options = options;
    reader.coercions.repairs.truncate(mark.repairs);
    note_given(reader, node, &Tree::read(reader.doc, node.index()), mark.claims);
    run_rules_before_conversion::<S>(reader, &value?);
    reader.claims.release(mark.claims);
    Some(())
}

/// Reads a value with serde code, and then checks it against the schema of `S`. If `T` is
/// flattened, `own_keys` has its keys where they are known.
pub(crate) fn read_with_serde<S: Describe, T>(
    reader: &mut Reader<'_>,
    node: Node,
    own_keys: Names,
    read: fn(&Value) -> serde_json::Result<T>,
) -> Option<T> {
    if node.is_absent() {
        return wrong_shape(reader, node, shape_of::<S, Zero>());
    }
    let graph = || &described::<S>().graph;
    let claims = reader.claims.len();
    let mut value = if node.is(Node::SHARED) {
        let known = own_keys.map(<[_]>::to_vec).or_else(|| graph().keys());
        let mut keys =
            take_keys(reader, node, |key| known.as_ref().is_none_or(|known| known.contains(&key)));
        if own_keys.is_none() && graph().ignores_unknown_keys() {
            // A schema does not list aliases, so any unclaimed key may be one.
            keys.extend(reader.doc.keys(node.index()).filter(|&key| !reader.claims.has(key)));
        }
        for &key in &keys {
            require_exact_numbers(reader, key + 1)?;
            if !reader.claims.has(key) {
                reader.notes.add(key + 1, Note::Given(Tree::read(reader.doc, key + 1)));
            }
        }
        Value::Object(json_object(
            reader,
            &keys.iter().map(|&key| (key, key + 1)).collect::<Vec<_>>(),
        )?)
    } else {
        require_exact_numbers(reader, node.index())?;
        reader.notes.add_role(node.index(), Role::Foreign);
        Value::read(reader, Node::new(node.index()))?
    };
    let has_quotes = || !reader.options.is_stored && described::<S>().has_quotes;
    if reader.kind(node).is_container() && (reader.options.form.is_lowered() || has_quotes()) {
        let (tree, mut raised) = (graph().raise_root(&Tree::from(&value)), None);
        // A map that came as a list may have a key twice. Reading it again as an object finds that.
        read_embedded(
            reader,
            &tree.to_string(),
            reader.doc.span(node.index()),
            Node::new(0),
            None,
            &mut |r, n| raised = Value::read(r, n),
        );
        note_given(reader, node, &tree, claims);
        value = raised?;
    }
    let read_value = check_conversion(reader, node, read(&value))?;
    // A wire type with checks has been read once already, and that ran all of them.
    if !described::<S>().has_checks {
        check_against_schema(reader, node, graph(), &value, &|value| read(value).is_ok());
    }
    Some(read_value)
}

/// Notes that serde code is given `tree` for `node`. From a shared object it is given only the keys
/// that were claimed after the first `claims`.
fn note_given(reader: &mut Reader<'_>, node: Node, tree: &Tree, claims: usize) {
    if !node.is(Node::SHARED) {
        return reader.notes.add(node.index(), Note::Given(tree.clone()));
    }
    for &key in reader.claims.since(claims) {
        let name = reader.doc.string(key);
        reader.notes.add(key, Note::Means((*name).into()));
        reader.notes.add(key + 1, tree.get(&name).cloned().map_or(Note::Ignored, Note::Given));
    }
}

/// Reports a number under `at` that would be rounded on its way through `serde_json::Value`.
pub(crate) fn require_exact_numbers(reader: &mut Reader<'_>, at: usize) -> Option<()> {
    let doc = reader.doc;
    let is_exact = |text: &str| {
        let passed = super::value::number(text);
        passed.is_some_and(|passed| {
            let as_float = || passed.as_f64().map(|float| Exact::new(&format!("{float:e}")));
            passed.is_u64() || passed.is_i64() || as_float() == Some(Exact::new(text))
        })
    };
    match (at..doc.after(at)).find(|&at| doc.kind(at) == Kind::Number && !is_exact(doc.raw(at))) {
        Some(at) => reader.refuse("precision", Node::new(at), || {
            "a number of at most 15 digits, or a string".to_owned()
        }),
        None => Some(()),
    }
}

/// Reports the error of a conversion.
pub fn check_conversion<T, E: Display>(
    reader: &mut Reader<'_>,
    node: Node,
    result: Result<T, E>,
) -> Option<T> {
    let report = |error: E| {
        reader.report(|reader| Issue {
            message: Some(excerpt(&error.to_string(), 300)),
            ..reader.issue("invalid", node, "a valid value")
        });
    };
    result.map_err(report).ok()
}

/// Runs the business rules of a value that a conversion is about to consume. They run only in the
/// second read; see `Conversions`.
pub fn run_rules_before_conversion<S: Codec>(reader: &mut Reader<'_>, value: &S::Decoded) {
    reader.conversions.any = true;
    if let Some(Ok(())) = reader.conversions.verdict {
        reader.conversions.verdict = Some(S::rules(value));
    }
}
