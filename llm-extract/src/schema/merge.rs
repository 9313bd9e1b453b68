//! Describes a type for extraction from a long text: what each chunk is asked for, and how the
//! chunks' values are merged.

use super::graph::{Kind, Property, Type, TypeGraph};
use super::{Described, constraint::Constraint};
use crate::json::Tree;
use crate::report::{Path, Segment};

/// How the values from several chunks are combined.
pub(crate) enum Merging<'t> {
    /// The value is not combined: a chunk gives all of it or none. Anything with a quote is of this
    /// kind.
    Value,
    List,
    Set,
    ByKey(Keys<'t>),
}

/// The keys of a struct or a map.
pub(crate) struct Keys<'t> {
    pub is_struct: bool,
    properties: &'t [Property],
    /// The type of every other key.
    rest: Option<&'t Type>,
}

impl<'t> Keys<'t> {
    /// The keys that the type itself names, in order.
    pub fn named(&self) -> impl Iterator<Item = &'t str> {
        self.properties.iter().map(|property| property.name.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&'t Type> {
        self.properties.iter().find(|it| it.name == key).map(|it| &it.ty).or(self.rest)
    }

    pub fn is_required(&self, key: &str) -> bool {
        self.properties.iter().any(|it| it.name == key && it.required)
    }
}

impl Described {
    /// The same type with every field optional. If `only` has any paths, the other fields are
    /// removed.
    pub fn with_optional_fields(&self, only: &[Path]) -> Self {
        let mut root = self.graph.top().clone();
        loosen(&mut root, &only.iter().map(|path| &path.0[..]).collect::<Vec<_>>());
        if !matches!(root.kind, Kind::Object(_) | Kind::Map(..) | Kind::List(_)) {
            root = root.or_null();
        }
        self.with_graph(TypeGraph { root, ..self.graph.clone() })
    }
}

fn loosen(ty: &mut Type, only: &[&[Segment]]) {
    let ty = ty.subject();
    match &mut ty.kind {
        // One quote covers the whole value, so a chunk gives all of it or none.
        _ if ty.marks.is_quoted => {}
        // A chunk has only some of the items, so limits on their number do not apply.
        Kind::List(_) | Kind::Map(..) => ty.constraints.retain(is_uniqueness),
        Kind::Object(object) => {
            let inside = |name: &str| {
                let paths = only.iter().filter_map(|path| path.split_first());
                let here =
                    paths.filter(|(step, _)| matches!(step, Segment::Key(key) if key == name));
                here.map(|(_, rest)| rest).collect::<Vec<_>>()
            };
            if only.iter().any(|path| !path.is_empty()) {
                object.properties.retain(|property| !inside(&property.name).is_empty());
            }
            for property in &mut object.properties {
                loosen(&mut property.ty, &inside(&property.name));
                // An empty list already says that there is nothing.
                let is_collection = matches!(property.ty.kind, Kind::List(_) | Kind::Map(..));
                if !is_collection || property.ty.marks.is_quoted {
                    property.ty = property.ty.clone().or_null();
                    (property.required, property.absent_is_null) = (false, true);
                }
            }
        }
        _ => {}
    }
}

fn is_uniqueness(constraint: &Constraint) -> bool {
    constraint.keyword.as_ref().is_some_and(|(keyword, _)| keyword == "uniqueItems")
}

impl TypeGraph {
    /// The name and the description of each field, for use as search queries. Each field of a
    /// nested struct has its own entry, and a list has one entry for all its items' fields.
    pub fn field_descriptions(&self) -> Vec<String> {
        let (mut found, mut pending) = (Vec::new(), vec![(String::new(), self.top())]);
        while let Some((name, ty)) = pending.pop() {
            match ty.merging() {
                Merging::ByKey(keys) if !keys.properties.is_empty() => {
                    let inner = keys.properties.iter();
                    pending.extend(inner.map(|it| (format!("{name} {}", it.name), &it.ty)));
                }
                _ => found.push(format!("{name} {}", ty.description())),
            }
        }
        found
    }

    /// Whether two values of the field at `path` are equal, by the rules of [`Self::differences`].
    pub fn agree(&self, path: &Path, values: [&Tree; 2]) -> bool {
        let under = |value, segment: &Segment| match segment {
            Segment::Key(key) => Tree::object([(key.clone(), value)]),
            _ => value,
        };
        let [a, b] = values.map(|value| path.0.iter().rev().fold(value.clone(), under));
        self.differences(&a, &b).is_empty()
    }
}

impl Type {
    pub fn merging(&self) -> Merging<'_> {
        match &self.kind {
            _ if self.marks.is_quoted => Merging::Value,
            Kind::Nullable(inner) => inner.merging(),
            Kind::Object(object) => {
                let (properties, rest) = (&object.properties[..], object.rest.as_deref());
                Merging::ByKey(Keys { is_struct: rest.is_none(), properties, rest })
            }
            Kind::Map(_, value) => {
                Merging::ByKey(Keys { is_struct: false, properties: &[], rest: Some(value) })
            }
            Kind::List(_) if self.constraints.iter().any(is_uniqueness) => Merging::Set,
            Kind::List(_) => Merging::List,
            _ => Merging::Value,
        }
    }

    /// The value that means that nothing was found, such as null or `[]`, if the type has one.
    pub fn empty(&self) -> Option<Tree> {
        match &self.kind {
            Kind::List(_) => Some(Tree::List(Vec::new())),
            Kind::Map(..) => Some(Tree::Object(Vec::new())),
            Kind::Object(object) => {
                let required = object.properties.iter().filter(|property| property.required);
                Some(Tree::object(
                    required.filter_map(|it| Some((it.name.clone(), it.ty.empty()?))),
                ))
            }
            _ => self.admits_null().then_some(Tree::Null),
        }
    }

    /// Its description, followed by the names and descriptions of everything inside it.
    pub fn description(&self) -> String {
        let inner =
            self.children().into_iter().map(|(step, ty)| format!(" {step} {}", ty.description()));
        self.doc.clone() + &inner.collect::<String>()
    }
}
