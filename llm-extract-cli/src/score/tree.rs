//! A value in the form in which it is compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use serde_json::{Number, Value};
use unicode_normalization::UnicodeNormalization;

use crate::path;

#[derive(PartialEq, Eq, Hash)]
pub enum Tree {
    Null,
    Leaf(Leaf),
    Object(BTreeMap<String, Tree>),
    List(Vec<Tree>),
}

/// A string such as `"60.30"` is both a number and a text, since decimals are written as strings.
#[derive(PartialEq, Eq, Hash)]
pub struct Leaf {
    number: Option<Decimal>,
    text: Option<String>,
}

impl Leaf {
    /// Numbers come first, since `1.50` and `15.0` are the same text without their punctuation.
    pub fn agrees(&self, other: &Self) -> bool {
        match (self.number, other.number) {
            (Some(a), Some(b)) => a == b,
            _ => self.text.is_some() && self.text == other.text,
        }
    }
}

fn number(text: &str) -> Option<Decimal> {
    // By JSON's grammar, so that `007` stays a text.
    text.parse::<Number>().ok()?;
    Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text)).ok()
}

fn folded(text: &str) -> String {
    static IGNORED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\p{P}\p{Cf}\s]").expect("a valid pattern"));
    // By way of upper case, so that `ß` is `ss`.
    IGNORED.replace_all(&text.nfkc().collect::<String>(), "").to_uppercase().to_lowercase()
}

/// The keys that the labels give to each object. Labels often cover only some of a type's fields.
#[derive(Default)]
pub struct Labelled {
    keys: HashMap<String, HashSet<String>>,
    /// The fields that results have, and that no label has.
    pub others: BTreeSet<String>,
}

impl Labelled {
    pub fn learn(&mut self, label: &Value, field: &str) {
        match label {
            Value::Array(items) => items.iter().for_each(|it| self.learn(it, &items_of(field))),
            Value::Object(object) => object.iter().for_each(|(key, value)| {
                self.keys.entry(field.to_owned()).or_default().insert(key.clone());
                self.learn(value, &path::key(field, key));
            }),
            _ => {}
        }
    }

    /// The labelled part of a value.
    pub fn tree(&mut self, value: &Value, field: &str) -> Tree {
        let leaf = |number, text| Tree::Leaf(Leaf { number, text });
        match value {
            Value::Null => Tree::Null,
            Value::Bool(it) => leaf(None, Some(it.to_string())),
            Value::String(it) => leaf(number(it.trim()), Some(folded(it))),
            Value::Number(it) => match number(&it.to_string()) {
                None => leaf(None, Some(it.to_string())),
                number => leaf(number, None),
            },
            Value::Array(items) => {
                Tree::List(items.iter().map(|it| self.tree(it, &items_of(field))).collect())
            }
            Value::Object(object) => {
                let mut kept = BTreeMap::new();
                for (key, value) in object {
                    let child = path::key(field, key);
                    if self.keys.get(field).is_none_or(|keys| keys.contains(key)) {
                        kept.insert(key.clone(), self.tree(value, &child));
                    } else if !value.is_null() {
                        self.others.insert(child);
                    }
                }
                Tree::Object(kept)
            }
        }
    }
}

/// All of a list's items count as one field.
pub fn items_of(field: &str) -> String {
    format!("{field}[]")
}
