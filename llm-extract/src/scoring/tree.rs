//! A value in the form in which it is compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{Hash, Hasher};

use serde_json::Value;

use super::leaf::{self, Leaf};
use crate::text::excerpt;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Tree<'a> {
    /// Also a blank string.
    Null,
    Leaf(Scalar<'a>),
    Object(BTreeMap<&'a str, Tree<'a>>),
    List(Vec<Tree<'a>>),
}

/// A leaf with the JSON that it was read from. Two are equal if their leaves are.
pub(super) struct Scalar<'a> {
    pub leaf: Leaf,
    pub json: &'a Value,
}

impl PartialEq for Scalar<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.leaf == other.leaf
    }
}

impl Eq for Scalar<'_> {}

impl Hash for Scalar<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.leaf.hash(state);
    }
}

impl Tree<'_> {
    /// The JSON of a leaf. Anything else is null, since its parts are reported one by one.
    pub fn json(&self) -> Value {
        if let Self::Leaf(scalar) = self { scalar.json.clone() } else { Value::Null }
    }
}

/// The path of an object's key, as doubts write it.
pub(super) fn key_of(parent: &str, key: &str) -> String {
    let key = excerpt(key, 60);
    if parent.is_empty() { key } else { format!("{parent}.{key}") }
}

/// All of a list's items count as one field.
pub(super) fn items_of(field: &str) -> String {
    format!("{field}[]")
}

/// What the labels as a whole say about each field.
#[derive(Default)]
pub(super) struct Survey {
    /// The keys that they give to each object. Labels often cover only some of a type's fields.
    keys: HashMap<String, HashSet<String>>,
    /// Whether a field's dates have the day first. It is `None` where both orders occur.
    is_day_first: HashMap<String, Option<bool>>,
    /// The fields that results have, and that no label has.
    pub unlabelled: BTreeSet<String>,
}

impl Survey {
    pub fn add(&mut self, label: &Value, field: &str) {
        match label {
            Value::Array(items) => items.iter().for_each(|it| self.add(it, &items_of(field))),
            Value::Object(object) => object.iter().for_each(|(key, value)| {
                self.keys.entry(field.to_owned()).or_default().insert(key.clone());
                self.add(value, &key_of(field, key));
            }),
            Value::String(text) if let order @ Some(_) = leaf::is_day_first(text) => {
                let known = self.is_day_first.entry(field.to_owned()).or_insert(order);
                *known = known.filter(|_| *known == order);
            }
            _ => {}
        }
    }

    /// The part of a value that the labels cover.
    pub fn tree<'a>(&mut self, json: &'a Value, field: &str) -> Tree<'a> {
        match json {
            Value::Null => Tree::Null,
            Value::String(text) if text.trim().is_empty() => Tree::Null,
            Value::Array(items) => {
                Tree::List(items.iter().map(|it| self.tree(it, &items_of(field))).collect())
            }
            Value::Object(object) => {
                let mut kept = BTreeMap::new();
                for (key, value) in object {
                    let child = key_of(field, key);
                    if self.keys.get(field).is_none_or(|keys| keys.contains(key)) {
                        kept.insert(key.as_str(), self.tree(value, &child));
                    } else if !value.is_null() {
                        self.unlabelled.insert(child);
                    }
                }
                Tree::Object(kept)
            }
            _ => {
                let is_day_first = self.is_day_first.get(field).copied().flatten();
                Tree::Leaf(Scalar { leaf: Leaf::new(json, is_day_first), json })
            }
        }
    }
}
