//! Fits labels from a table to the results that they are scored against.
//!
//! Scoring has no schema. A cell that it could not read as the results' type would count as the
//! model's mistake, so such a cell is refused.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::rows::as_json;
use crate::fields::{DATE, Field, Kind};

/// Spells each key as the results do, and gives each cell their type.
pub fn fit(label: &mut Value, results: &Field) -> Result<()> {
    // A code such as `12E3` only looks like a number.
    let is_text = matches!(results, Field::Scalar { kind: Kind::Text, .. });
    if let Some(json) = label.as_str().filter(|_| !is_text).and_then(as_json) {
        *label = json;
    }
    match (label, results) {
        (Value::Array(items), Field::List(item)) => {
            items.iter_mut().try_for_each(|it| fit(it, item))?
        }
        (Value::Object(object), Field::Object(fields)) => {
            for (key, mut part) in std::mem::take(object) {
                let alike =
                    || fields.iter().find(|(name, _)| name.to_lowercase() == key.to_lowercase());
                let (name, field) =
                    fields.get_key_value(&key).or_else(alike).unwrap_or((&key, &Field::Unknown));
                fit(&mut part, field).with_context(|| format!("`{name}`"))?;
                object.insert(name.clone(), part);
            }
        }
        (Value::String(text), Field::Scalar { kind: Kind::Number, .. }) => {
            let unit = |c: char| c.is_ascii_alphabetic() || " $€£¥%".contains(c);
            let digits = text.trim_matches(unit).trim_start_matches('-').trim_matches(unit);
            let is_plain = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'".contains(c);
            ensure!(
                !digits.is_empty() && digits.chars().all(is_plain),
                "{text:?} is not a plain number: write it as -1234.5, or leave the cell blank"
            );
        }
        (label, Field::Scalar { kind: DATE, .. }) => {
            let is_serial =
                label.is_number() || label.as_str().is_some_and(|it| it.parse::<f64>().is_ok());
            ensure!(!is_serial, "{label} is not a date: write it as 2024-03-31");
        }
        (Value::String(text), Field::Scalar { kind: Kind::Boolean, .. }) => {
            bail!("{text:?} is not true or false")
        }
        (Value::String(text), Field::List(_) | Field::Object(_)) => {
            bail!("{text:?} is not a list or a group: write it as JSON, such as [\"a\", \"b\"]")
        }
        _ => {}
    }
    Ok(())
}
