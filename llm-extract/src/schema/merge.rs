//! A type as a part of a long text is asked for it, and the joining of the parts' values.
//!
//! Structs and maps are joined key by key, and lists item by item. Anything else, and anything that
//! has a quote, is one value, which a part gives whole or not at all.

use std::collections::HashMap;

use super::model::{Document, Kind, Type};
use super::{Described, constraint::Constraint};
use crate::json::Tree;
use crate::report::{Path, Segment};

/// A list or a single value, with what the parts gave for it.
pub(crate) struct Slot<'t> {
    pub path: Path,
    pub holds: Holds,
    /// Each with the index of its part. None is null.
    pub values: Vec<(usize, &'t Tree)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    Value,
    List,
    Set,
}

impl Described {
    /// The same type with every field optional, and with only the field at `only`, if that is not
    /// empty. It keeps the id, since examples and refused modes of the type are true of it too.
    pub fn with_optional_fields(&self, only: &Path) -> Self {
        let mut root = self.document.top().clone();
        loosen(&mut root, &only.0);
        if !matches!(root.kind, Kind::Object(_) | Kind::Map(..) | Kind::List(_)) {
            root = root.or_null();
        }
        self.with_document(Document { root, ..self.document.clone() })
    }
}

fn loosen(ty: &mut Type, only: &[Segment]) {
    let ty = ty.subject();
    match &mut ty.kind {
        // One quote stands for the whole value, so a part gives all of it or none.
        _ if ty.marks.is_quoted => {}
        // A part holds only some of the items.
        Kind::List(_) | Kind::Map(..) => ty.constraints.retain(is_uniqueness),
        Kind::Object(object) => {
            if let Some(Segment::Key(name)) = only.first() {
                object.properties.retain(|property| property.name == *name);
            }
            for property in &mut object.properties {
                loosen(&mut property.ty, only.get(1..).unwrap_or_default());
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

impl Document {
    /// Joins the parts' values. `fill` gives the value of each slot that some part has one for, and
    /// is called in the same order each time.
    pub fn merge<'t>(
        &self,
        parts: &[&'t Tree],
        fill: &mut dyn FnMut(Slot<'t>) -> Option<Tree>,
    ) -> Tree {
        let values = parts.iter().copied().enumerate().collect();
        merge(self.top(), Path::default(), values, fill)
            .or_else(|| empty(self.top()))
            .unwrap_or(Tree::Null)
    }

    /// Whether two values of the slot at `path` say the same.
    pub fn agree(&self, path: &Path, values: [&Tree; 2]) -> bool {
        let under = |value, segment: &Segment| match segment {
            Segment::Key(key) => Tree::object([(key.clone(), value)]),
            _ => value,
        };
        let [a, b] = values.map(|value| path.0.iter().rev().fold(value.clone(), under));
        self.differences(&a, &b).is_empty()
    }
}

fn merge<'t>(
    ty: &Type,
    path: Path,
    mut values: Vec<(usize, &'t Tree)>,
    fill: &mut dyn FnMut(Slot<'t>) -> Option<Tree>,
) -> Option<Tree> {
    values.retain(|(_, value)| **value != Tree::Null);
    let all = |is: fn(&Tree) -> bool| values.iter().all(|(_, value)| is(value));
    let are_objects = all(|value| matches!(value, Tree::Object(_)));
    let (properties, rest) = match &ty.kind {
        _ if values.is_empty() => return None,
        _ if ty.marks.is_quoted => return fill(Slot { path, holds: Holds::Value, values }),
        Kind::Nullable(inner) => return merge(inner, path, values, fill),
        Kind::Object(object) if are_objects => (&object.properties[..], object.rest.as_deref()),
        Kind::Map(_, value) if are_objects => (&[][..], Some(&**value)),
        Kind::List(_) if all(|value| matches!(value, Tree::List(_))) => {
            let holds =
                if ty.constraints.iter().any(is_uniqueness) { Holds::Set } else { Holds::List };
            return fill(Slot { path, holds, values });
        }
        _ => return fill(Slot { path, holds: Holds::Value, values }),
    };
    let mut keys: Vec<_> =
        properties.iter().map(|it| (it.name.as_str(), &it.ty, Vec::new())).collect();
    let mut indexes: HashMap<_, _> = keys.iter().enumerate().map(|(at, key)| (key.0, at)).collect();
    for (part, object) in values {
        let Tree::Object(entries) = object else { continue };
        for (key, value) in entries {
            if let Some(ty) = rest.filter(|_| !indexes.contains_key(key.as_str())) {
                indexes.insert(key, keys.len());
                keys.push((key, ty, Vec::new()));
            }
            if let Some(&index) = indexes.get(key.as_str()) {
                keys[index].2.push((part, value));
            }
        }
    }
    let (mut entries, mut has_value) = (Vec::new(), false);
    for (index, (key, ty, values)) in keys.into_iter().enumerate() {
        let path = Path([&path.0[..], &[Segment::Key(key.to_owned())]].concat());
        let value = merge(ty, path, values, fill);
        has_value |= value.is_some();
        let is_required = properties.get(index).is_some_and(|property| property.required);
        entries.extend(value.or_else(|| empty(ty).filter(|_| is_required)).map(|it| (key, it)));
    }
    has_value.then(|| Tree::object(entries))
}

/// How a type says that the text has nothing for it, if it can.
fn empty(ty: &Type) -> Option<Tree> {
    match &ty.kind {
        Kind::List(_) => Some(Tree::List(Vec::new())),
        Kind::Map(..) => Some(Tree::Object(Vec::new())),
        Kind::Object(object) => {
            let required = object.properties.iter().filter(|property| property.required);
            Some(Tree::object(required.filter_map(|it| Some((it.name.clone(), empty(&it.ty)?)))))
        }
        _ => ty.admits_null().then_some(Tree::Null),
    }
}
