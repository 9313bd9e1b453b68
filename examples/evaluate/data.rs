//! The labelled documents, and how they are split.

use std::path::Path;

use llm_extract::Labelled;
use serde::Deserialize;
use serde_json::Value;

use crate::cli;

#[derive(Clone, Deserialize)]
pub struct Document {
    pub id: String,
    pub text: String,
    pub value: Value,
}

/// Every third document is held apart: no weight or setting of the library was chosen on it. The
/// first of those, in a seeded order, are tested on. So a longer run goes on from a shorter one.
pub struct Split {
    pub tested: Vec<Document>,
    pub others: Vec<Document>,
}

impl Split {
    pub fn read(folder: &Path, files: &[&str], count: usize) -> cli::Result<Self> {
        let (mut held, mut others) = (Vec::new(), Vec::new());
        for file in files {
            for line in cli::read(folder.join(format!("{file}.jsonl")))?.lines() {
                let mut document: Document = serde_json::from_str(line)?;
                document.id = format!("{file}/{}", document.id);
                let is_held = (held.len() + others.len()) % 3 == 2;
                if is_held { held.push(document) } else { others.push(document) }
            }
        }
        for documents in [&mut held, &mut others] {
            documents.sort_by_cached_key(|document| seed(&document.id));
        }
        others.extend(held.split_off(count.min(held.len())));
        Ok(Self { tested: held, others })
    }

    /// All the documents, of which the tested ones are the evidence for a calibration. The library
    /// never shows a document to itself, or judges it with a tagger that has seen it.
    pub fn all(&self) -> cli::Result<Labelled> {
        let mut labelled = self.first(usize::MAX)?;
        self.tested.iter().try_for_each(|it| labelled.add(&it.id, &it.text, &it.value))?;
        Ok(labelled)
    }

    /// The first `count` of the documents that are not tested on.
    pub fn first(&self, count: usize) -> cli::Result<Labelled> {
        let (mut labelled, mut documents) = (Labelled::new(), self.others.iter().take(count));
        documents.try_for_each(|it| labelled.add_picked(&it.id, &it.text, &it.value))?;
        Ok(labelled)
    }

    /// Whether another document has the same business.
    pub fn has_business_of(&self, document: &Document) -> bool {
        let business = |it: &Document| it.value["company"].as_str().map(letters_and_digits);
        let mut all = self.tested.iter().chain(&self.others);
        all.any(|other| other.id != document.id && business(other) == business(document))
    }
}

impl Document {
    /// Whether the letters and digits of each string of its label are in its text.
    pub fn has_its_label(&self) -> bool {
        let values = self.value.as_object().into_iter().flat_map(|object| object.values());
        let text = letters_and_digits(&self.text);
        values.filter_map(Value::as_str).all(|value| text.contains(&letters_and_digits(value)))
    }
}

fn letters_and_digits(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

pub fn seed(text: &str) -> u64 {
    use sha2::{Digest, Sha256};
    Sha256::digest(text)[..8].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
}
