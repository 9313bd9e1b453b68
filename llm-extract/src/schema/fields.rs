//! Lists every field of a value, including those that it left out.

use super::graph::{Kind, Type, TypeGraph};
use crate::json::Tree;
use crate::report::{Path, Segment};
use crate::shape::Marks;

/// One field of a value: a scalar, a list, or a field that is empty.
pub(crate) struct Field<'a> {
    pub path: Path,
    /// The path without the indexes of lists, as `lines[].price`.
    pub name: String,
    /// The number of the innermost list item that contains it. Items are numbered across the whole
    /// value.
    pub item: Option<usize>,
    /// It is null for a key that was left out.
    pub value: &'a Tree,
    /// Its marks, combined with those of the values that contain it.
    pub marks: Marks,
}

impl TypeGraph {
    /// The fields of a value, given as the JSON that serde writes. A list comes before its items.
    /// Keys that the type lacks and fields with `compare = false` are left out.
    pub fn fields<'a>(&self, value: &'a Tree) -> Vec<Field<'a>> {
        let (path, name, marks) = (Path::default(), String::new(), Marks::NONE);
        let mut found = Vec::new();
        self.list_fields(
            Some(&self.root),
            Field { path, name, item: None, value, marks },
            &mut found,
            &mut 0,
        );
        found
    }

    fn list_fields<'a>(
        &self,
        ty: Option<&Type>,
        at: Field<'a>,
        found: &mut Vec<Field<'a>>,
        items: &mut usize,
    ) {
        let subject = ty.map(|ty| if let Kind::Nullable(inner) = &ty.kind { inner } else { ty });
        let ty = ty.map(|ty| self.resolve(ty, at.value));
        let marks = subject.into_iter().chain(ty).fold(at.marks, |marks, ty| marks.and(ty.marks));
        if !marks.is_compared {
            return;
        }
        let part = |step: Segment, name: String, value| {
            let ty = ty.and_then(|ty| ty.child(&step));
            let path = Path([&at.path.0[..], &[step]].concat());
            (ty, Field { path, name, item: at.item, value, marks })
        };
        let of_key = |key: &str, value| {
            let name =
                if at.name.is_empty() { key.to_owned() } else { format!("{}.{key}", at.name) };
            part(Segment::Key(key.to_owned()), name, value)
        };
        let parts: Vec<_> = match (at.value, ty.map(|ty| &ty.kind)) {
            (Tree::List(values), Some(Kind::Tuple(_))) => (0..)
                .zip(values)
                .map(|(index, it)| part(Segment::Index(index), format!("{}[{index}]", at.name), it))
                .collect(),
            (Tree::List(values), _) => {
                found.push(Field { path: at.path.clone(), name: at.name.clone(), marks, ..at });
                let item = |(index, value)| {
                    let (ty, field) = part(Segment::Index(index), format!("{}[]", at.name), value);
                    *items += 1;
                    (ty, Field { item: Some(*items), ..field })
                };
                values.iter().enumerate().map(item).collect()
            }
            (Tree::Object(entries), Some(Kind::Object(object))) => {
                let named = object.properties.iter().map(|it| &it.name);
                let others = entries.iter().filter(|(key, _)| {
                    object.rest.is_some() && !object.properties.iter().any(|it| it.name == *key)
                });
                let named = named.map(|key| of_key(key, at.value.get(key).unwrap_or(&Tree::Null)));
                named.chain(others.map(|(key, value)| of_key(key, value))).collect()
            }
            (Tree::Object(entries), _) if !entries.is_empty() => {
                entries.iter().map(|(key, value)| of_key(key, value)).collect()
            }
            _ => return found.push(Field { marks, ..at }),
        };
        parts.into_iter().for_each(|(ty, field)| self.list_fields(ty, field, found, items));
    }
}
