//! Checked documents, and the file that holds them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::document::Document;
use crate::json::Tree;
use crate::text::{Printable, excerpt};

/// Documents whose values a person has checked. Give them to `Extractor::learn_from`.
///
/// It is cheap to clone.
#[derive(Clone, Default)]
pub struct Labelled {
    pub(super) checked: Arc<Vec<Checked>>,
    ids: Arc<HashSet<String>>,
}

#[derive(Clone)]
pub(super) struct Checked {
    pub id: String,
    pub text: Arc<str>,
    pub value: Tree,
    /// Whether it was chosen for being unsure, and so is no fair sample of the documents.
    pub is_picked: bool,
}

#[derive(Deserialize)]
struct Line<'a> {
    id: Value,
    text: String,
    #[serde(borrow, deserialize_with = "even_if_null")]
    value: &'a RawValue,
    sample: Option<String>,
}

fn even_if_null<'de, D: Deserializer<'de>>(value: D) -> Result<&'de RawValue, D::Error> {
    Deserialize::deserialize(value)
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// The text of a UTF-8 file. An error names the file.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", Printable(&name))))?;
    // UTF-16 without a byte order mark is valid UTF-8, with a zero after each letter.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| invalid(format!("{} is not UTF-8 text: save it as UTF-8", Printable(&name))))
}

impl Labelled {
    /// No documents yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a file of JSON Lines, each with `id`, `text` and `value`.
    ///
    /// A line with `"sample": "picked"` is a document that was chosen for being unsure. It is learnt
    /// from, but it is no evidence for a calibration. Other keys are ignored.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has no documents, or if a line is malformed or repeats an id.
    /// The error names the file and the line.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let (text, name) = (read_text(path.as_ref())?, path.as_ref().display().to_string());
        let (text, name, mut labelled) =
            (text.replace("\r\n", "\n"), Printable(&name), Self::new());
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            // Files that were joined have a byte order mark in the middle.
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                labelled
                    .read_line(line)
                    .map_err(|why| invalid(format!("{name}, line {number}: {why}")))?;
            }
        }
        match labelled.is_empty() {
            true => Err(invalid(format!("{name} has no checked documents"))),
            false => Ok(labelled),
        }
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        if !line.starts_with('{') || line == "{" {
            return Err("it is not a whole JSON object: write one object on each line".to_owned());
        }
        let line: Line<'_> = serde_json::from_str(line).map_err(|error| {
            excerpt(&error.to_string().replace(" at line 1 column ", " at column "), 200)
        })?;
        let id = match line.id {
            Value::String(id) if !id.trim().is_empty() => id,
            Value::Number(id) if !id.is_f64() => id.to_string(),
            _ => return Err("its id is not a name or a whole number".to_owned()),
        };
        // Refuse unknown values, so that a misspelt `picked` does not count as a random sample.
        let is_picked = match line.sample.map(|it| it.trim().to_lowercase()).as_deref() {
            Some("picked") => true,
            None | Some("" | "random") => false,
            Some(other) => {
                return Err(format!("its sample is {other:?}, and not \"picked\" or \"random\""));
            }
        };
        self.push(id, &line.text, line.value.get(), is_picked)
    }

    /// Adds a document that was taken at random from those that will be extracted from.
    ///
    /// # Errors
    ///
    /// If the id is repeated, or the value cannot be written as JSON.
    pub fn add(&mut self, id: impl ToString, text: &str, value: &impl Serialize) -> io::Result<()> {
        self.push(id.to_string(), text, &serde_json::to_string(value)?, false).map_err(invalid)
    }

    /// Adds a document that was chosen for being unsure, such as one from a review queue. It is
    /// learnt from, but it is no evidence for a calibration.
    ///
    /// # Errors
    ///
    /// As [`add`](Self::add).
    pub fn add_picked(
        &mut self,
        id: impl ToString,
        text: &str,
        value: &impl Serialize,
    ) -> io::Result<()> {
        self.push(id.to_string(), text, &serde_json::to_string(value)?, true).map_err(invalid)
    }

    fn push(&mut self, id: String, text: &str, json: &str, is_picked: bool) -> Result<(), String> {
        let value = Tree::parse(json).ok_or("its value is too large, or nested too deeply")?;
        if !Arc::make_mut(&mut self.ids).insert(id.clone()) {
            return Err(format!("the id {id:?} is repeated"));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        Arc::make_mut(&mut self.checked).push(Checked { id, text, value, is_picked });
        Ok(())
    }

    /// How many documents there are.
    pub fn len(&self) -> usize {
        self.checked.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.checked.is_empty()
    }

    /// The documents that a calibration runs the model on: all but the picked ones.
    pub fn sample(&self) -> Vec<Document> {
        let sample = self.checked.iter().filter(|it| !it.is_picked && !it.text.trim().is_empty());
        sample.map(|it| Document::new(&it.id, &*it.text)).collect()
    }

    /// It is the same for any order of the documents or of their keys, and any spacing of the JSON.
    pub(super) fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for Checked { id, text, value, is_picked } in self.by_id() {
            digest.update(
                serde_json::json!([id, &**text, sorted(value).to_string(), is_picked]).to_string(),
            );
        }
        format!("{:x}", digest.finalize())
    }

    pub(super) fn by_id(&self) -> Vec<&Checked> {
        let mut checked: Vec<_> = self.checked.iter().collect();
        checked.sort_by_key(|it| &it.id);
        checked
    }
}

/// The same value with its keys in order, and its numbers without padding.
pub(super) fn sorted(value: &Tree) -> Tree {
    match value {
        Tree::Number(number) => Tree::Number(crate::json::without_padding(number).to_owned()),
        Tree::List(items) => Tree::List(items.iter().map(sorted).collect()),
        Tree::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| (key.as_str(), sorted(value)));
            Tree::object(entries.collect::<std::collections::BTreeMap<_, _>>())
        }
        other => other.clone(),
    }
}

// The documents are left out, since they are the user's data.
impl fmt::Debug for Labelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Labelled({} documents)", self.len())
    }
}
