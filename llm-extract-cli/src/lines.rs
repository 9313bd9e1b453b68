//! JSON Lines, and the line that holds a document's result.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use indexmap::IndexMap;
use llm_extract::{Extracted, Failure, Grounding, Repair};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::table::BAD_BYTE;
use crate::text;

/// What came of one document: a value or an error.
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
    pub pages: IndexMap<String, usize>,
    #[serde(default)]
    pub confidence: IndexMap<String, f64>,
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    #[serde(default)]
    pub repairs: Vec<Value>,
    #[serde(default)]
    pub calls: usize,
    /// The other columns of the document's row, if it came from a table.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, Value>,
    /// The digest of the text that the spans point into. `review` uses it to notice an edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text_sha256: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Fault {
    pub code: String,
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Doubt>,
    /// The answer that failed a check. It is only for a person to correct.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<Value>,
}

/// A doubt on a value, or an issue with a draft.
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
        repairs: &[Repair],
    ) -> Self {
        let spans = grounding.iter().map(|(path, at)| (path.to_owned(), [at.start, at.end]));
        let pages =
            grounding.iter().filter_map(|(path, _)| Some((path.to_owned(), grounding.page(path)?)));
        let doubts = doubts.iter().map(|doubt| Doubt {
            path: doubt.path().to_owned(),
            code: doubt.code().to_owned(),
            message: doubt.message().to_owned(),
        });
        Self {
            id,
            value: Some(value),
            spans: spans.collect(),
            pages: pages.collect(),
            doubts: doubts.collect(),
            repairs: repairs.iter().map(|repair| json!(repair)).collect(),
            ..Self::default()
        }
    }

    pub fn extracted<T: Into<Value>>(id: String, found: Extracted<T>) -> Self {
        let confidence = found.confidences().map(|(path, it)| (path.to_owned(), it)).collect();
        let line =
            Self::found(id, found.value.into(), &found.grounding, &found.doubts, &found.repairs);
        Self { confidence, ..line }
    }

    /// A `doubted` failure gives the same line as a success: the value, with its doubts.
    pub fn from_failure<T: Into<Value> + 'static>(id: String, failure: Failure) -> Self {
        let error = Some(Fault::from(&failure));
        match failure.into_doubted::<T>() {
            Some(found) => Self::extracted(id, found),
            None => Self { id, error, ..Self::default() },
        }
    }

    pub fn failed(id: String, code: &str, message: String) -> Self {
        let error = Some(Fault { code: code.to_owned(), message, ..Fault::default() });
        Self { id, error, ..Self::default() }
    }

    /// False if the run stopped before this document.
    pub fn was_run(&self) -> bool {
        self.error.as_ref().is_none_or(|error| error.code != "not_run")
    }
}

impl From<&Failure> for Fault {
    fn from(failure: &Failure) -> Self {
        let issues = failure.issues().iter().map(|issue| {
            let hint = issue.message.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
            let message = format!("expected {}, found {}{hint}", issue.expected, issue.found);
            Doubt { path: issue.path.clone(), code: issue.code.clone(), message }
        });
        // The alternate form quotes the words of the reply that are at fault.
        let (code, message) = (failure.code().to_owned(), format!("{failure:#}"));
        Self { code, message, issues: issues.collect(), draft: failure.draft() }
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
            _ if line.contains(BAD_BYTE) => Err(anyhow!("it is not UTF-8 text")),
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
