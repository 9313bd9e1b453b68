//! Limits one field of a type to values that are known only at run time.

use super::graph::{Kind, Label, Type};
use super::{Described, SchemaError};
use crate::json::Tree;
use crate::shape::Rule;

impl Described {
    /// The same type, with only `values` allowed in the field that `keys` lead to. If there is a
    /// list on the way, the limit applies to every item.
    pub fn narrowed(&self, keys: &[String], values: &[Label]) -> Result<Self, SchemaError> {
        let mut graph = self.graph.clone();
        let narrowing = Narrowing { definitions: &self.graph.definitions, values };
        let path =
            [self.name().to_owned()].iter().chain(keys).cloned().collect::<Vec<_>>().join(".");
        let refuse = |why: &str| SchemaError::new(format!("`{path}` {why}"));
        match narrowing.apply(&mut graph.root, keys, 0) {
            _ if values.is_empty() => return Err(refuse("would have no allowed value")),
            Ok(true) => {}
            Ok(false) => {
                return Err(refuse(
                    "is no field that holds a string or an integer; give its wire name",
                ));
            }
            Err(value) => return Err(refuse(&format!("cannot hold {value}"))),
        }
        Ok(self.with_graph(graph))
    }
}

struct Narrowing<'a> {
    definitions: &'a [(String, Type)],
    values: &'a [Label],
}

impl<'a> Narrowing<'a> {
    /// Narrows the field, and returns whether it was found. The error is a value that the field
    /// cannot hold. `references` counts the references followed since the last key.
    fn apply(&self, ty: &mut Type, keys: &[String], references: usize) -> Result<bool, &'a Tree> {
        let is_integer = matches!(ty.kind, Kind::Integer);
        let known: &[Label] = match (&mut ty.kind, keys) {
            // Only this use of a recursive type is narrowed, so it gets a copy.
            (Kind::Reference(index), _) if references < 2 => {
                let mut copy = self.definitions[*index].1.clone();
                let is_found = self.apply(&mut copy, keys, references + 1)?;
                if is_found {
                    copy.describe(&ty.doc);
                    ty.kind = copy.kind;
                    ty.mark(copy.marks);
                    ty.doc = copy.doc;
                    ty.constraints.extend(copy.constraints);
                }
                return Ok(is_found);
            }
            (Kind::Nullable(_) | Kind::List(_) | Kind::Union(_), _) => {
                let mut inner = ty.children_mut().into_iter();
                return inner
                    .try_fold(false, |found, ty| Ok(self.apply(ty, keys, references)? || found));
            }
            (Kind::Object(object), [key, rest @ ..]) => {
                let property = object.properties.iter_mut().find(|it| it.name == *key);
                return property.map_or(Ok(false), |it| self.apply(&mut it.ty, rest, 0));
            }
            (Kind::Text | Kind::Integer, []) => &[],
            (Kind::Labels(labels), []) => labels,
            _ => return Ok(false),
        };
        let limits = ty.constraints.iter().filter_map(|constraint| constraint.keyword.as_ref());
        let limits: Vec<_> = limits.filter_map(|(name, it)| Rule::of_keyword(name, it)).collect();
        let label = |given: &'a Label| match known.iter().find(|own| own.value == given.value) {
            Some(own) if given.doc.is_empty() => Ok(own.clone()),
            Some(_) => Ok(given.clone()),
            None => {
                let is_of_kind =
                    known.is_empty() && is_integer == matches!(given.value, Tree::Number(_));
                let is_in_range = !is_integer || limits.iter().all(|it| it.holds(&given.value));
                if is_of_kind && is_in_range { Ok(given.clone()) } else { Err(&given.value) }
            }
        };
        ty.kind = Kind::Labels(self.values.iter().map(label).collect::<Result<_, _>>()?);
        // The list of values makes the constraints and examples redundant, and a provider may
        // refuse them beside an `enum`.
        ty.constraints.clear();
        ty.examples.clear();
        Ok(true)
    }
}
