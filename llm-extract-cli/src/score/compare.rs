//! Judges each field of one document.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::pairing::pair;
use super::tally::{Tally, Verdict};
use super::tree::{Tree, items_of};
use crate::path;

pub struct Comparison<'a> {
    pub fields: &'a mut BTreeMap<String, Tally>,
    pub doubts: HashSet<&'a str>,
    /// A failed document has no value, so not even a null in it is right.
    pub failed: bool,
}

/// A place in the value. `field` is its path with the indexes left out.
#[derive(Default)]
pub struct Place {
    field: String,
    path: String,
    /// Whether a doubt names something that holds it.
    doubted: bool,
}

impl Comparison<'_> {
    /// `label` is `None` where the result has something that the label has not.
    pub fn judge(&mut self, label: Option<&Tree>, value: &Tree, at: &Place) -> Result<()> {
        let doubted = at.doubted || self.failed || self.doubts.contains(&*at.path);
        let key = |key: &str| Place {
            field: path::key(&at.field, key),
            path: path::key(&at.path, key),
            doubted,
        };
        // An item that is missing has no path of its own.
        let item = |index: Option<usize>| Place {
            field: items_of(&at.field),
            path: path::item(&at.path, index.unwrap_or(usize::MAX)),
            doubted,
        };
        let (no_keys, no_items) = (BTreeMap::new(), Vec::new());
        let verdict = match (label, value) {
            (None, Tree::Null) => return Ok(()),
            (Some(Tree::Null), _) if self.failed => Verdict::Missing,
            (Some(Tree::Null), Tree::Null) => Verdict::Right,
            (Some(Tree::Null), Tree::List(items)) if items.is_empty() => Verdict::Right,
            (Some(Tree::Leaf(label)), Tree::Leaf(value)) if label.agrees(value) => Verdict::Right,
            (Some(Tree::Leaf(_)), Tree::Null) => Verdict::Missing,
            (None | Some(Tree::Object(_)), Tree::Object(_) | Tree::Null) => {
                let labels = if let Some(Tree::Object(it)) = label { it } else { &no_keys };
                let values = if let Tree::Object(it) = value { it } else { &no_keys };
                let extra = values.keys().filter(|name| !labels.contains_key(*name));
                return labels.keys().chain(extra).try_for_each(|name| {
                    self.judge(
                        labels.get(name),
                        values.get(name).unwrap_or(&Tree::Null),
                        &key(name),
                    )
                });
            }
            (None | Some(Tree::List(_)), Tree::List(_) | Tree::Null) => {
                let labels = if let Some(Tree::List(it)) = label { it } else { &no_items };
                let items = if let Tree::List(it) = value { it } else { &no_items };
                let pairs = pair(labels, items)?;
                for (label, &index) in labels.iter().zip(&pairs) {
                    self.judge(
                        Some(label),
                        index.map_or(&Tree::Null, |it| &items[it]),
                        &item(index),
                    )?;
                }
                let paired: HashSet<_> = pairs.into_iter().flatten().collect();
                return (0..items.len())
                    .filter(|index| !paired.contains(index))
                    .try_for_each(|index| self.judge(None, &items[index], &item(Some(index))));
            }
            // The value has another shape than its label, so all that was wanted is missing too.
            (Some(Tree::Object(_) | Tree::List(_)), _) => {
                self.judge(label, &Tree::Null, at)?;
                Verdict::Wrong
            }
            _ => Verdict::Wrong,
        };
        let field = if at.field.is_empty() { "(value)" } else { &at.field };
        self.fields.entry(field.to_owned()).or_default().count(verdict, doubted);
        Ok(())
    }
}
