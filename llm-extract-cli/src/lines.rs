//! JSON Lines, and the line that holds a document's result.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use indexmap::IndexMap;
use llm_extract::Grounding;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::text;

/// What came of one document. Labels have the same form, with only `id` and `value`.
#[derive(Default, Deserialize, Serialize)]
pub struct Line {
    #[serde(deserialize_with = "id")]
    pub id: String,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Fault>,
    #[serde(default)]
    pub spans: IndexMap<String, [usize; 2]>,
    #[serde(default)]
    pub confidence: IndexMap<String, f64>,
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    #[serde(default)]
    pub calls: usize,
}

#[derive(Deserialize, Serialize)]
pub struct Fault {
    pub code: String,
    #[serde(default)]
    pub message: String,
}

#[derive(Deserialize, Serialize)]
pub struct Doubt {
    pub path: String,
    pub code: String,
    #[serde(default)]
    pub message: String,
}

impl Line {
    pub fn found(
        id: String,
        value: Value,
        grounding: &Grounding,
        doubts: &[llm_extract::Doubt],
    ) -> Self {
        let spans = grounding.iter().map(|(path, at)| (path.to_owned(), [at.start, at.end]));
        let doubts = doubts.iter().map(|doubt| Doubt {
            path: doubt.path().to_owned(),
            code: doubt.code().to_owned(),
            message: doubt.message().to_owned(),
        });
        Self {
            id,
            value: Some(value),
            spans: spans.collect(),
            doubts: doubts.collect(),
            ..Self::default()
        }
    }

    pub fn failed(id: String, code: &str, message: String) -> Self {
        Self { id, error: Some(Fault { code: code.to_owned(), message }), ..Self::default() }
    }
}

/// An id may be written as a whole number, as exports from a database do.
pub fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(id) if !id.trim().is_empty() => Ok(id),
        Value::Number(id) if !id.is_f64() => Ok(id.to_string()),
        other => Err(D::Error::custom(format!("the id {other} is not a name or a whole number"))),
    }
}

/// Keeps a value that is null apart from one that is absent.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Each line that is not blank, with its number.
pub fn each<T: DeserializeOwned>(text: &str) -> impl Iterator<Item = (usize, Result<T>)> {
    // Files that were joined have a byte order mark in the middle.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    lines.filter(|(_, line)| !line.is_empty()).map(|(number, line)| {
        let read = match line.starts_with('{') {
            true => serde_json::from_str(line).map_err(|error| {
                anyhow!("{}", error.to_string().replace(" at line 1 column ", " at column "))
            }),
            false => Err(anyhow!("it is not a JSON object: write one object on each line")),
        };
        (number, read)
    })
}

/// A file of results or labels, in which each id stands once.
pub fn read(path: &Path) -> Result<Vec<Line>> {
    let mut ids = HashSet::new();
    let mut check = |line: Line| match (&line.value, &line.error) {
        (None, None) => bail!("it has no `value`"),
        _ if !ids.insert(line.id.clone()) => bail!("the id {:?} is repeated", line.id),
        (_, Some(_)) => Ok(Line { value: None, ..line }),
        _ => Ok(line),
    };
    each(&text::read(path)?)
        .map(|(number, line)| {
            line.and_then(&mut check).with_context(|| format!("{}, line {number}", path.display()))
        })
        .collect()
}
