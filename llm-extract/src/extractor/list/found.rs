//! Gathers the chunks' items into one list.

use std::collections::{BTreeMap, HashSet};

use serde_json::value::RawValue;

use super::Key;
use crate::exchange::Extracted;
use crate::grounding::Grounding;
use crate::ledger::Ledger;

/// The most bytes of earlier items that a prompt carries, whatever their number.
const ALREADY_USED_BYTES: usize = 4_000;

/// The finished chunks, by where they start in the input.
pub(super) struct Found<T>(BTreeMap<usize, (Extracted<Vec<T>>, ItemsAsJson)>);

type ItemsAsJson = Vec<Box<RawValue>>;

impl<T> Found<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// `json` is the chunk's list as JSON, or empty if that was not asked for.
    pub fn insert(&mut self, start: usize, chunk: Extracted<Vec<T>>, json: &str) {
        if !chunk.value.is_empty() || !chunk.repairs.is_empty() {
            self.0.insert(start, (chunk, serde_json::from_str(json).unwrap_or_default()));
        }
    }

    /// The newest items or their keys, one to a line, oldest first. None is cut short.
    pub fn newest(&self, count: usize, key: Option<&Key<'_, T>>) -> String {
        let chunks = self.0.values().rev();
        let items = chunks.flat_map(|(chunk, json)| chunk.value.iter().zip(json).rev());
        let mut room = ALREADY_USED_BYTES;
        let mut lines = Vec::new();
        for (item, json) in items.take(count) {
            let line = match key {
                Some(key) => serde_json::Value::from(key(item)).to_string(),
                None => json.get().to_owned(),
            };
            if let Some(left) = room.checked_sub(line.len() + 1) {
                room = left;
                lines.push(line);
            }
        }
        lines.reverse();
        lines.join("\n")
    }

    /// Joins the chunks, keeping the first item of each `unique` key. Grounded paths and spans
    /// become those of the whole list and the whole input.
    pub fn join(self, unique: Option<&Key<'_, T>>, checked: bool) -> (Extracted<Vec<T>>, String) {
        let (mut items, mut repairs, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        let mut kept_json = Vec::new();
        let mut seen = HashSet::new();
        for (start, (chunk, json)) in self.0 {
            let mut json = json.into_iter();
            let mut places = Vec::new();
            for item in chunk.value {
                let item_json = json.next();
                let is_new = unique.is_none_or(|key| seen.insert(key(&item)));
                places.push(is_new.then_some(items.len()));
                if is_new {
                    items.push(item);
                    kept_json.extend(item_json);
                }
            }
            spans.extend(chunk.grounding.iter().filter_map(|(path, span)| {
                let (index, field) = path.strip_prefix('[')?.split_once(']')?;
                let place = (*places.get(index.parse::<usize>().ok()?)?)?;
                Some((format!("[{place}]{field}"), start + span.start..start + span.end))
            }));
            repairs.extend(chunk.repairs);
        }
        let json = kept_json.iter().map(|item| item.get()).collect::<Vec<_>>().join(",");
        let (grounding, ledger) = (Grounding { checked, spans }, Ledger::default());
        (Extracted { value: items, repairs, grounding, ledger }, format!("[{json}]"))
    }
}
