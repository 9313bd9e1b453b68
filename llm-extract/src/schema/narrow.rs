//! Limits one field of a type to values that are known only at run time.

use super::model::{Kind, Label, Type};
use super::{Described, SchemaError};
use crate::json::Tree;

impl Described {
    /// The same type, with only `values` allowed under `keys`. Lists on the way are passed through.
    /// It keeps the id, so that worked examples of the type are shown for it too.
    pub fn narrowed(&self, keys: &[String], values: &[String]) -> Result<Self, SchemaError> {
        let mut document = self.document.clone();
        let narrowing = Narrowing { definitions: &self.document.definitions, values };
        let path =
            [self.name().to_owned()].iter().chain(keys).cloned().collect::<Vec<_>>().join(".");
        let refuse = |why: &str| SchemaError::new(format!("`{path}` {why}"));
        match narrowing.apply(&mut document.root, keys, 0) {
            _ if values.is_empty() => return Err(refuse("would have no allowed value")),
            Ok(true) => {}
            Ok(false) => return Err(refuse("is no field that holds a string; give its wire name")),
            Err(value) => return Err(refuse(&format!("cannot hold {value:?}"))),
        }
        let mut narrowed = Self::new(document);
        (narrowed.id, narrowed.has_checks) = (self.id, self.has_checks);
        (narrowed.grounded, narrowed.has_grounded) = (self.grounded.clone(), self.has_grounded);
        narrowed.soft.clone_from(&self.soft);
        narrowed.has_converted_rules = self.has_converted_rules;
        Ok(narrowed)
    }
}

struct Narrowing<'a> {
    definitions: &'a [(String, Type)],
    values: &'a [String],
}

impl<'a> Narrowing<'a> {
    /// Whether the field was found, or a value that its own labels lack. `references` counts those
    /// followed since the last key.
    fn apply(&self, ty: &mut Type, keys: &[String], references: usize) -> Result<bool, &'a str> {
        let known: &[Label] = match (&mut ty.kind, keys) {
            // Only this use of a recursive type is narrowed, so it gets a copy.
            (Kind::Reference(index), _) if references < 2 => {
                let mut copy = self.definitions[*index].1.clone();
                let is_found = self.apply(&mut copy, keys, references + 1)?;
                if is_found {
                    copy.describe(&ty.doc);
                    ty.kind = copy.kind;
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
            (Kind::Text, []) => &[],
            (Kind::Labels(labels), []) => labels,
            _ => return Ok(false),
        };
        let label = |text: &'a String| {
            let value = Tree::from(text.as_str());
            match known.iter().find(|label| label.value == value) {
                None if known.is_empty() => Ok(Label { value, doc: String::new() }),
                own => own.cloned().ok_or(text.as_str()),
            }
        };
        ty.kind = Kind::Labels(self.values.iter().map(label).collect::<Result<_, _>>()?);
        // The list says all that these could, and a provider may refuse them beside it.
        ty.constraints.clear();
        ty.examples.clear();
        Ok(true)
    }
}
