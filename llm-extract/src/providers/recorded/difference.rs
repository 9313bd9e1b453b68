//! Says how a request differs from one that was recorded.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::text::excerpt;

/// How many characters are shown before the first difference, and how many in total.
const LEAD: usize = 20;
const SHOWN: usize = 80;
const PLACES_SHOWN: usize = 3;

#[derive(Default)]
pub(super) struct Difference {
    /// About how many characters differ.
    pub size: usize,
    /// Each path, with what was recorded there and what is there now.
    places: Vec<(String, [String; 2])>,
}

impl Difference {
    pub fn between(recorded: &Value, wanted: &Value) -> Self {
        let mut difference = Self::default();
        difference.compare(String::new(), recorded, wanted);
        difference
    }

    fn compare(&mut self, path: String, recorded: &Value, wanted: &Value) {
        match (recorded, wanted) {
            _ if recorded == wanted => {}
            (Value::Object(old), Value::Object(new)) => {
                for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                    let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                    self.compare(path, &recorded[key], &wanted[key]);
                }
            }
            (Value::Array(old), Value::Array(new)) => {
                for index in 0..old.len().max(new.len()) {
                    self.compare(format!("{path}[{index}]"), &recorded[index], &wanted[index]);
                }
            }
            _ => {
                let [old, new] =
                    [recorded, wanted].map(|it| it.to_string().chars().collect::<Vec<_>>());
                let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
                let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
                self.size +=
                    old.len().max(new.len()) - start - ends.take_while(|(a, b)| a == b).count();
                let from = start.saturating_sub(LEAD);
                let shown = |text: Vec<char>| {
                    let rest: String = text[from..].iter().take(SHOWN + 1).collect();
                    format!("{}{}", if from > 0 { "…" } else { "" }, excerpt(&rest, SHOWN))
                };
                self.places.push((path, [old, new].map(shown)));
            }
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // JSON objects are equal whatever the order of their keys, but the order matters to a model
        // and to a recording's file name.
        if self.places.is_empty() {
            return f.write_str("differs in the order of the schema's properties, or was edited");
        }
        f.write_str("differs")?;
        for (index, (path, [old, new])) in self.places.iter().take(PLACES_SHOWN).enumerate() {
            write!(
                f,
                "{} at {path}, which was {old} and is now {new}",
                if index == 0 { "" } else { ";" }
            )?;
        }
        match self.places.len().saturating_sub(PLACES_SHOWN) {
            0 => Ok(()),
            more => write!(f, "; and in {more} more places"),
        }
    }
}
