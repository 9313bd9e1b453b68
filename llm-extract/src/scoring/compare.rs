//! Compares each field of one result with its label.

use std::collections::{BTreeMap, HashSet};

use llm_extract_learn::statistics::Judged;
use serde_json::Value;

use super::Answer;
use super::pairing::pair;
use super::tree::{Tree, items_of, key_of};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Right,
    Wrong,
    Missing,
}

/// A place in a result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    /// The path without its indexes.
    pub field: String,
    /// The path. For an item that is missing, it has `[]` in place of an index.
    pub path: String,
    /// Whether it or something that contains it has a doubt, or the whole document failed.
    pub is_doubted: bool,
    /// Its confidence, or else that of the nearest object or list that contains it.
    pub confidence: Option<f64>,
    /// The lowest confidence among it and everything that contains it.
    pub least_confidence: Option<f64>,
}

/// One field of a result, compared with its label.
#[derive(Clone, Debug)]
pub(crate) struct Compared {
    pub place: Place,
    pub verdict: Verdict,
    /// The label and the value, unless they agree.
    pub mistake: Option<Box<(Value, Value)>>,
}

impl Compared {
    /// The field as a threshold sees it. One that has a doubt passes no threshold.
    pub fn for_threshold(&self) -> Judged {
        let confidence = self.place.least_confidence.unwrap_or(1.0);
        let confidence = if self.place.is_doubted { -1.0 } else { confidence };
        Judged { confidence, is_right: self.verdict == Verdict::Right }
    }
}

/// `value` is `None` for a document that failed, or that has no result.
pub(super) fn compare(
    label: &Tree<'_>,
    value: Option<&Tree<'_>>,
    answer: &Answer,
) -> Result<Vec<Compared>, String> {
    let doubts = answer.doubts.iter().map(String::as_str).collect();
    let mut walk = Walk { answer, doubts, has_failed: value.is_none(), fields: Vec::new() };
    let root = walk.enter(&Place::default(), String::new(), String::new());
    walk.compare(Some(label), value.unwrap_or(&Tree::Null), root)?;
    Ok(walk.fields)
}

struct Walk<'a> {
    answer: &'a Answer,
    doubts: HashSet<&'a str>,
    /// A failed document has no value, so not even a null in it is right.
    has_failed: bool,
    fields: Vec<Compared>,
}

impl Walk<'_> {
    fn enter(&self, holder: &Place, field: String, path: String) -> Place {
        let own = self.answer.confidence.get(&path).copied();
        Place {
            is_doubted: holder.is_doubted || self.has_failed || self.doubts.contains(&*path),
            confidence: own.or(holder.confidence),
            least_confidence: own.into_iter().chain(holder.least_confidence).reduce(f64::min),
            field,
            path,
        }
    }

    /// `label` is `None` where the result has something that the label has not.
    fn compare(
        &mut self,
        label: Option<&Tree<'_>>,
        value: &Tree<'_>,
        at: Place,
    ) -> Result<(), String> {
        let is_empty = |tree: &Tree<'_>| match tree {
            Tree::Null => true,
            Tree::Leaf(_) => false,
            Tree::List(items) => items.is_empty(),
            Tree::Object(entries) => entries.values().all(|it| *it == Tree::Null),
        };
        let names_no_part = |label: &Tree<'_>| match label {
            Tree::Object(entries) => entries.is_empty(),
            other => is_empty(other),
        };
        let verdict = match (label, value) {
            (None, _) if is_empty(value) => return Ok(()),
            (Some(label), _) if names_no_part(label) && self.has_failed => Verdict::Missing,
            (Some(label), _) if names_no_part(label) && is_empty(value) => Verdict::Right,
            (Some(Tree::Leaf(label)), Tree::Leaf(value)) if label.leaf.agrees(&value.leaf) => {
                Verdict::Right
            }
            (Some(Tree::Leaf(_)), Tree::Null) => Verdict::Missing,
            (Some(Tree::Object(labels)), Tree::Object(values)) => {
                return self.objects(labels, values, &at);
            }
            (Some(Tree::Object(labels)), Tree::Null) => {
                return self.objects(labels, &BTreeMap::new(), &at);
            }
            (None | Some(Tree::Null), Tree::Object(values)) => {
                return self.objects(&BTreeMap::new(), values, &at);
            }
            (Some(Tree::List(labels)), Tree::List(items)) => return self.lists(labels, items, &at),
            (Some(Tree::List(labels)), Tree::Null) => return self.lists(labels, &[], &at),
            (None | Some(Tree::Null), Tree::List(items)) => return self.lists(&[], items, &at),
            // The value's shape differs from its label's, so every field of the label counts as
            // missing too.
            (Some(label @ (Tree::Object(_) | Tree::List(_))), _) if !names_no_part(label) => {
                self.compare(Some(label), &Tree::Null, at.clone())?;
                Verdict::Wrong
            }
            _ => Verdict::Wrong,
        };
        let mistake = || Box::new((label.map_or(Value::Null, Tree::json), value.json()));
        let mistake = (verdict != Verdict::Right).then(mistake);
        self.fields.push(Compared { place: at, verdict, mistake });
        Ok(())
    }

    fn objects(
        &mut self,
        labels: &BTreeMap<&str, Tree<'_>>,
        values: &BTreeMap<&str, Tree<'_>>,
        at: &Place,
    ) -> Result<(), String> {
        let extra = values.keys().filter(|key| !labels.contains_key(*key));
        labels.keys().chain(extra).try_for_each(|key| {
            let place = self.enter(at, key_of(&at.field, key), key_of(&at.path, key));
            self.compare(labels.get(key), values.get(key).unwrap_or(&Tree::Null), place)
        })
    }

    fn lists(&mut self, labels: &[Tree<'_>], items: &[Tree<'_>], at: &Place) -> Result<(), String> {
        let pairs = pair(labels, items)?;
        let paired: HashSet<_> = pairs.iter().flatten().copied().collect();
        let extra = (0..items.len()).filter(|index| !paired.contains(index));
        let labelled = labels.iter().map(Some).zip(pairs);
        labelled.chain(extra.map(|index| (None, Some(index)))).try_for_each(|(label, index)| {
            let path = index.map_or_else(|| items_of(&at.path), |it| format!("{}[{it}]", at.path));
            let place = self.enter(at, items_of(&at.field), path);
            self.compare(label, index.map_or(&Tree::Null, |index| &items[index]), place)
        })
    }
}
