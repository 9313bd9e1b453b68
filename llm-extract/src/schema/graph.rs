//! The type graph: the internal form of a schema. Derived types, other crates' types and loaded
//! JSON Schemas are all converted to it.

use std::collections::HashSet;

use super::constraint::Constraint;
use crate::dialect::Dialect;
use crate::json::Tree;
use crate::report::{Path, Segment};
use crate::shape::Marks;

/// A whole schema: its root type, and the definitions that recursive types refer to.
#[derive(Clone)]
pub(crate) struct TypeGraph {
    pub(super) name: String,
    pub(super) root: Type,
    /// The recursive types. Every other type is written where it is used.
    pub(super) definitions: Vec<(String, Type)>,
    /// The dialect that `lower` has fitted it to.
    pub(super) dialect: Dialect,
    /// Whether the root is an object that only wraps the real type, under the key `value`.
    pub(super) wrapped: bool,
    /// Whether each `grounded(quote)` type has been wrapped in its `{"quote", "value"}` object.
    pub(super) asks_for_quotes: bool,
    /// Whether it came from a JSON Schema. Error messages then give advice about keywords, and not
    /// about Rust.
    pub(super) is_loaded: bool,
    /// An error that holds for every dialect, such as a map whose key is a struct.
    pub(super) defect: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Type {
    pub kind: Kind,
    pub doc: String,
    pub constraints: Vec<Constraint>,
    pub examples: Vec<Tree>,
    /// For a nullable type, the marks are on the type inside it.
    pub marks: Marks,
    pub from_schema: FromSchema,
}

/// What is needed to read a value of a loaded schema. A derived type has generated code for these.
#[derive(Clone, Default)]
pub(crate) struct FromSchema {
    pub default: Option<serde_json::Value>,
    #[cfg(feature = "json-schema")]
    pub tag: Option<std::sync::Arc<super::loaded::Tag>>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Null,
    Bool,
    Integer,
    Number,
    Text,
    Any,
    Labels(Vec<Label>),
    Nullable(Box<Type>),
    List(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>, Box<Type>),
    Object(Object),
    Union(Vec<Type>),
    Reference(usize),
}

#[derive(Clone)]
pub(crate) struct Label {
    pub value: Tree,
    pub doc: String,
}

#[derive(Clone, Default)]
pub(crate) struct Object {
    pub properties: Vec<Property>,
    /// The type of every other key.
    pub rest: Option<Box<Type>>,
    pub deny_unknown: bool,
}

#[derive(Clone)]
pub(crate) struct Property {
    pub name: String,
    pub ty: Type,
    pub required: bool,
    /// Whether a missing key means the same as null.
    pub absent_is_null: bool,
    /// Whether null and a missing key are two values that the program must be able to tell apart.
    pub is_patch: bool,
}

/// The key of a root that is not an object, and of a map's values.
pub(crate) const VALUE: &str = "value";
pub(crate) const KEY: &str = "key";
/// The key of the evidence for a quoted value.
pub(crate) const QUOTE: &str = "quote";

/// A type's name with only the characters that are safe in a `$ref` and in a provider's schema
/// name.
pub(super) fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

pub(crate) fn item_name(index: usize) -> String {
    format!("item{}", index + 1)
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            doc: String::new(),
            constraints: Vec::new(),
            examples: Vec::new(),
            marks: Marks::NONE,
            from_schema: FromSchema::default(),
        }
    }
}

impl Property {
    pub fn required(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, required: true, absent_is_null: false, is_patch: false }
    }
}

impl Type {
    pub fn object(properties: impl IntoIterator<Item = Property>) -> Self {
        let properties = properties.into_iter().collect();
        Kind::Object(Object { properties, ..Object::default() }).into()
    }

    pub fn union(mut choices: Vec<Self>) -> Self {
        if choices.len() == 1 { choices.remove(0) } else { Kind::Union(choices).into() }
    }

    pub fn admits_null(&self) -> bool {
        match &self.kind {
            Kind::Null | Kind::Any | Kind::Nullable(_) => true,
            Kind::Union(choices) => choices.iter().any(Self::admits_null),
            _ => false,
        }
    }

    pub fn or_null(self) -> Self {
        if self.admits_null() { self } else { Kind::Nullable(Box::new(self)).into() }
    }

    /// The type that descriptions and rules are attached to: the inner type if this one is
    /// nullable, and otherwise this one.
    pub fn subject(&mut self) -> &mut Self {
        match self.kind {
            Kind::Nullable(ref mut inner) => inner,
            _ => self,
        }
    }

    pub fn format(&self) -> Option<&str> {
        self.constraints.iter().find_map(|constraint| match &constraint.keyword {
            Some((keyword, Tree::Text(format))) if keyword == "format" => Some(format.as_str()),
            _ => None,
        })
    }

    pub fn mark(&mut self, marks: Marks) {
        let subject = self.subject();
        subject.marks = subject.marks.and(marks);
    }

    /// Puts `doc` before the description that the type already has.
    pub fn describe(&mut self, doc: &str) {
        let subject = self.subject();
        subject.doc = [doc, &subject.doc].join("\n").trim().to_owned();
    }

    /// The types directly inside this one, each with the text that it adds to a path.
    pub fn children(&self) -> Vec<(String, &Self)> {
        match &self.kind {
            Kind::Nullable(inner) => vec![(String::new(), inner)],
            Kind::List(item) => vec![("[]".to_owned(), item)],
            Kind::Map(key, value) => {
                vec![(format!("[].{KEY}"), key), (format!("[].{VALUE}"), value)]
            }
            Kind::Tuple(items) => {
                items.iter().enumerate().map(|(i, ty)| (format!(".{}", item_name(i)), ty)).collect()
            }
            Kind::Union(choices) => choices.iter().map(|ty| (String::new(), ty)).collect(),
            Kind::Object(object) => {
                let named = object.properties.iter().map(|p| (format!(".{}", p.name), &p.ty));
                named.chain(object.rest.as_deref().map(|ty| (String::new(), ty))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The type of the item or the key that `step` names.
    pub(super) fn child(&self, step: &Segment) -> Option<&Self> {
        let name: &str = match (step, &self.kind) {
            (Segment::Index(index), Kind::Tuple(items)) => return items.get(*index),
            (Segment::Index(_), Kind::List(item)) | (_, Kind::Map(_, item)) => return Some(item),
            (Segment::Index(_), _) => return None,
            (Segment::Field(name), _) => name,
            (Segment::Key(name), _) => name,
        };
        let Kind::Object(object) = &self.kind else { return None };
        let property = object.properties.iter().find(|property| property.name == name);
        property.map(|property| &property.ty).or(object.rest.as_deref())
    }

    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.kind {
            Kind::Nullable(inner) | Kind::List(inner) => vec![inner],
            Kind::Map(key, value) => vec![key, value],
            Kind::Tuple(items) | Kind::Union(items) => items.iter_mut().collect(),
            Kind::Object(Object { properties, rest, .. }) => {
                properties.iter_mut().map(|p| &mut p.ty).chain(rest.as_deref_mut()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The object that a tuple, or one entry of a map, is lowered to.
    pub fn as_entry(&self) -> Option<Self> {
        let property = |name, ty: &Self| Property::required(name, ty.clone());
        match &self.kind {
            Kind::Map(key, value) => Some(Self::object([
                property(KEY.to_owned(), key),
                property(VALUE.to_owned(), value),
            ])),
            Kind::Tuple(items) => Some(Self::object(
                items.iter().enumerate().map(|(i, ty)| property(item_name(i), ty)),
            )),
            _ => None,
        }
    }
}

impl TypeGraph {
    /// The `format` of the type itself, such as `date`.
    pub fn format(&self) -> Option<&str> {
        self.root.format()
    }

    /// The type's name, or the schema's `title`.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_lowered(&self) -> bool {
        self.dialect.profile().is_lowered
    }

    /// The root, or its definition if it is recursive. A schema's root cannot be a reference.
    pub fn top(&self) -> &Type {
        match self.root.kind {
            Kind::Reference(index) => &self.definitions[index].1,
            _ => &self.root,
        }
    }

    /// Whether the root is a label, a boolean or a number, which is asked for as plain text unless
    /// the mode needs JSON.
    pub fn is_bare(&self) -> bool {
        matches!(self.root.kind, Kind::Labels(_) | Kind::Bool | Kind::Integer | Kind::Number)
            && !self.root.marks.is_quoted
    }

    /// Every type in it, at any depth.
    pub(super) fn types(&self) -> impl Iterator<Item = &Type> {
        let mut pending: Vec<_> = self.definitions.iter().map(|(_, ty)| ty).collect();
        pending.push(&self.root);
        std::iter::from_fn(move || {
            let ty = pending.pop()?;
            pending.extend(ty.children().into_iter().map(|(_, child)| child));
            Some(ty)
        })
    }

    /// The marks of the value at `path`, combined with those of the values that contain it.
    pub fn marks_at(&self, path: &Path) -> Marks {
        self.types_along(path).iter().fold(Marks::NONE, |marks, (ty, _)| marks.and(ty.marks))
    }

    /// Whether the value at `path` may be null.
    pub fn admits_null_at(&self, path: &Path) -> bool {
        self.types_along(path).iter().any(|(ty, is_at_end)| *is_at_end && ty.admits_null())
    }

    /// The types on the way to `path`, each with whether it is a type of the value there.
    fn types_along(&self, path: &Path) -> Vec<(&Type, bool)> {
        let (mut types, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(&self.root, &path.0[..])];
        while let Some((ty, steps)) = pending.pop() {
            types.push((ty, steps.is_empty()));
            match (&ty.kind, steps) {
                (Kind::Reference(index), _) if seen.insert((*index, steps.len())) => {
                    pending.push((&self.definitions[*index].1, steps));
                }
                (Kind::Nullable(inner), _) => pending.push((inner, steps)),
                (Kind::Union(choices), _) => pending.extend(choices.iter().map(|it| (it, steps))),
                (_, [step, rest @ ..]) => pending.extend(ty.child(step).map(|it| (it, rest))),
                (_, []) => {}
            }
        }
        types
    }

    /// The strings and numbers in the examples of all its types.
    pub(super) fn example_values(&self) -> HashSet<String> {
        let examples = self.types().flat_map(|ty| &ty.examples);
        examples.flat_map(Tree::scalars).map(str::to_owned).collect()
    }

    fn choices(&self) -> &[Type] {
        match &self.top().kind {
            Kind::Union(choices) => choices,
            _ => std::slice::from_ref(self.top()),
        }
    }

    /// Whether it is a map or a free-form value, and so has no keys of its own.
    pub fn is_map(&self) -> bool {
        let ty = if let Kind::Nullable(inner) = &self.top().kind { inner } else { self.top() };
        matches!(ty.kind, Kind::Map(..) | Kind::Any)
    }

    pub fn ignores_unknown_keys(&self) -> bool {
        let ignores = |ty: &Type| matches!(&ty.kind, Kind::Object(object) if !object.deny_unknown);
        self.choices().iter().all(ignores)
    }

    /// The keys that the type reads, or `None` if it takes any.
    pub fn keys(&self) -> Option<Vec<&str>> {
        let mut keys = Vec::new();
        for ty in self.choices() {
            let Kind::Object(Object { properties, rest: None, .. }) = &ty.kind else { return None };
            keys.extend(properties.iter().map(|property| property.name.as_str()));
        }
        Some(keys)
    }
}
