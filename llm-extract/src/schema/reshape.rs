//! Converts a value from the JSON that serde writes to a dialect's JSON, which is called lowering,
//! and back, which is called raising.

use super::graph::{KEY, Kind, Object, QUOTE, Type, TypeGraph, VALUE, item_name};
use super::quotes::{self, quoted_value};
use crate::json::{Tree, is_number};

impl TypeGraph {
    /// Converts a value from serde's JSON to the form of this lowered graph. Quotes are chosen from
    /// `text`.
    pub(super) fn lower_root(&self, value: Tree, text: &str) -> Tree {
        let value = if self.wrapped { Tree::object([(VALUE, value)]) } else { value };
        self.lower_field(&self.root, &value, &self.name, text)
    }

    /// Converts a value from a dialect's JSON to serde's, and removes its quotes. Call it on a
    /// graph that has not been lowered.
    pub fn raise_root(&self, value: &Tree) -> Tree {
        self.raise(&self.root, value)
    }

    /// The type of `value`, found by following references, `Nullable` and the choice that fits.
    pub(super) fn resolve<'a>(&'a self, ty: &'a Type, value: &Tree) -> &'a Type {
        self.follow(ty, value, false)
    }

    fn follow<'a>(&'a self, mut ty: &'a Type, value: &Tree, stops_at_quote: bool) -> &'a Type {
        // The steps are limited, since a union may have itself as a choice.
        for _ in 0..32 {
            ty = match &ty.kind {
                Kind::Nullable(inner) if *value != Tree::Null => inner,
                _ if ty.marks.is_quoted && stops_at_quote => break,
                Kind::Reference(index) => &self.definitions[*index].1,
                Kind::Union(choices) => {
                    let best =
                        |exact| choices.iter().find(|choice| self.fits(choice, value, exact, 3));
                    match best(true).or_else(|| best(false)) {
                        Some(choice) => choice,
                        None => break,
                    }
                }
                _ => break,
            };
        }
        ty
    }

    /// Whether `value` looks like a `ty`, down to `depth` levels. It may be in serde's JSON or a
    /// dialect's.
    pub(super) fn fits(&self, ty: &Type, value: &Tree, exact: bool, depth: usize) -> bool {
        let Some(deeper) = depth.checked_sub(1) else { return true };
        let fits = |ty, value| self.fits(ty, value, exact, deeper);
        let ty = quoted_value(ty).filter(|_| self.asks_for_quotes).unwrap_or(ty);
        match (&ty.kind, value) {
            (Kind::Any, _) | (Kind::Null | Kind::Nullable(_), Tree::Null) => true,
            (Kind::Bool, Tree::Bool(_)) | (Kind::Text, Tree::Text(_)) => true,
            (Kind::Integer, Tree::Number(number)) => !number.contains(['.', 'e', 'E']),
            (Kind::Number, Tree::Number(_)) => true,
            (Kind::Number, Tree::Text(text)) => !exact && is_number(text),
            (Kind::Labels(labels), _) => labels.iter().any(|label| label.value == *value),
            (Kind::Nullable(inner), _) => self.fits(inner, value, exact, depth),
            (Kind::Reference(index), _) => fits(&self.definitions[*index].1, value),
            (Kind::Union(choices), _) => choices.iter().any(|c| self.fits(c, value, exact, depth)),
            (Kind::List(item), Tree::List(items)) => items.iter().all(|value| fits(item, value)),
            (Kind::Tuple(types), Tree::List(items)) => {
                types.len() == items.len() && types.iter().zip(items).all(|(ty, v)| fits(ty, v))
            }
            (Kind::Map(_, ty), Tree::Object(entries)) => entries.iter().all(|(_, v)| fits(ty, v)),
            (Kind::Map(..), Tree::List(pairs)) => pairs.iter().all(|pair| pair.get(KEY).is_some()),
            (Kind::Tuple(_), Tree::Object(_)) => {
                ty.as_entry().is_some_and(|object| self.fits(&object, value, exact, depth))
            }
            (Kind::Object(Object { properties, rest, .. }), Tree::Object(entries)) => {
                let is_known =
                    |key: &String| rest.is_some() || properties.iter().any(|p| p.name == *key);
                (!exact || entries.iter().all(|(key, _)| is_known(key)))
                    && properties.iter().all(|property| match value.get(&property.name) {
                        None | Some(Tree::Null)
                            if !property.required || property.ty.admits_null() =>
                        {
                            true
                        }
                        found => found.is_some_and(|value| fits(&property.ty, value)),
                    })
            }
            _ => false,
        }
    }

    /// Lowers the value of an `example` attribute, which has no document to quote from.
    pub(super) fn lower_value(&self, ty: &Type, value: &Tree) -> Tree {
        self.lower_field(ty, value, "", "")
    }

    /// Lowers a field's value. The field's `name` helps to choose its quote from `text`.
    fn lower_field(&self, ty: &Type, value: &Tree, name: &str, text: &str) -> Tree {
        let lower = |ty, value| self.lower_field(ty, value, name, text);
        let ty = self.resolve(ty, value);
        if let Some(inner) = quoted_value(ty).filter(|_| *value != Tree::Null) {
            let quote = quotes::choose(text, name, &ty.doc, value);
            return Tree::object([(QUOTE, quote.into()), (VALUE, lower(inner, value))]);
        }
        match (&ty.kind, value) {
            // `Decimal` serializes as a string, and so does any key.
            (Kind::Number | Kind::Integer, Tree::Text(text)) if is_number(text) => {
                Tree::Number(text.clone())
            }
            (Kind::Bool, Tree::Text(text)) => text.parse().map_or(value.clone(), Tree::Bool),
            (Kind::List(item), Tree::List(items)) => {
                Tree::List(items.iter().map(|v| lower(item, v)).collect())
            }
            (Kind::Tuple(types), Tree::List(items)) => {
                let items = types.iter().zip(items).map(|(ty, value)| lower(ty, value));
                match self.is_lowered() {
                    true => Tree::object(items.enumerate().map(|(i, value)| (item_name(i), value))),
                    false => Tree::List(items.collect()),
                }
            }
            (Kind::Map(key_type, ty), Tree::Object(entries)) if self.is_lowered() => {
                let pair = |(key, value): &(String, Tree)| {
                    let key = self.lower_value(key_type, &key.as_str().into());
                    Tree::object([(KEY, key), (VALUE, self.lower_field(ty, value, name, text))])
                };
                Tree::List(entries.iter().map(pair).collect())
            }
            (Kind::Map(_, ty), Tree::Object(entries)) => {
                Tree::object(entries.iter().map(|(key, value)| (key, lower(ty, value))))
            }
            (Kind::Object(object), Tree::Object(entries)) => {
                let mut lowered = Vec::new();
                for property in &object.properties {
                    let nullable = property.ty.admits_null();
                    let value = match value.get(&property.name) {
                        Some(Tree::Null) if !nullable && property.absent_is_null => continue,
                        Some(value) => self.lower_field(&property.ty, value, &property.name, text),
                        None if nullable && property.required => Tree::Null,
                        None => continue,
                    };
                    lowered.push((property.name.clone(), value));
                }
                let others = entries
                    .iter()
                    .filter(|(key, _)| object.properties.iter().all(|p| p.name != *key));
                for ((key, value), rest) in
                    others.filter_map(|other| Some((other, object.rest.as_ref()?)))
                {
                    lowered.push((key.clone(), lower(rest, value)));
                }
                Tree::Object(lowered)
            }
            _ => value.clone(),
        }
    }

    fn raise(&self, ty: &Type, value: &Tree) -> Tree {
        let is_quoted = self.follow(ty, value, true).marks.is_quoted;
        let value = value.get(VALUE).filter(|_| is_quoted).unwrap_or(value);
        let raised = match (&self.resolve(ty, value).kind, value) {
            (Kind::Map(_, ty), Tree::Object(entries)) => {
                Some(Tree::object(entries.iter().map(|(key, value)| (key, self.raise(ty, value)))))
            }
            (Kind::List(item), Tree::List(items)) => {
                Some(Tree::List(items.iter().map(|value| self.raise(item, value)).collect()))
            }
            (Kind::Tuple(types), Tree::Object(entries)) if entries.len() == types.len() => {
                let item = |(i, ty)| Some(self.raise(ty, value.get(&item_name(i))?));
                types.iter().enumerate().map(item).collect::<Option<_>>().map(Tree::List)
            }
            (Kind::Map(_, ty), Tree::List(pairs)) => {
                let entry = |pair: &Tree| {
                    let key = match pair.get(KEY)? {
                        Tree::Text(key) => key.clone(),
                        other => other.to_string(),
                    };
                    Some((key, self.raise(ty, pair.get(VALUE)?)))
                };
                pairs.iter().map(entry).collect::<Option<_>>().map(Tree::Object)
            }
            (Kind::Object(object), Tree::Object(entries)) => {
                let entry = |(key, value): &(String, Tree)| {
                    let property = object.properties.iter().find(|property| property.name == *key);
                    if *value == Tree::Null
                        && property.is_some_and(|p| !p.required && !p.ty.admits_null())
                    {
                        return None;
                    }
                    let ty = property.map(|property| &property.ty).or(object.rest.as_deref());
                    Some((key.clone(), ty.map_or(value.clone(), |ty| self.raise(ty, value))))
                };
                Some(Tree::Object(entries.iter().filter_map(entry).collect()))
            }
            _ => None,
        };
        raised.unwrap_or_else(|| value.clone())
    }
}
