//! Files of checked documents: JSON Lines, or a table with a column for each field.

mod like_results;
mod rows;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use llm_extract::OutputType;
use llm_extract::files::{Cells, Options};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::fields::Field;
use crate::lines::Line;
use crate::table::Source;
use crate::{lines, text};

#[derive(Default, Deserialize, Serialize)]
pub struct Label {
    #[serde(deserialize_with = "lines::id")]
    pub id: String,
    /// Only scoring can do without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub value: Value,
    /// It is `picked` if the document was chosen for being unsure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<String>,
    /// The user's own keys, which the review page saves again.
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Label {
    /// Whether the run read another text, as it does after a file is edited or a table is sorted.
    pub fn is_of_another_text(&self, result: &Line) -> bool {
        let both = self.text.as_ref().zip(result.text_sha256.as_ref());
        both.is_some_and(|(text, digest)| text::digest(text) != *digest)
    }
}

/// A table's cells are all text. They are read as the types of `output`, or without one as those of
/// `results`, or else as they look. If the results are lists, each row is an item.
pub fn read(path: &Path, output: Option<&OutputType>, results: &Field) -> Result<Vec<Label>> {
    let file = path.display();
    if Source::takes(path) {
        let from_table = || {
            let source = Source::open(path, &Options::new(), Cells::Stored)?;
            let tables = source.tables(&["id"])?;
            ensure!(tables.len() < 2, "several of its sheets have an `id` column: keep one");
            source.note_other_sheets(&file.to_string(), &tables);
            let table = tables.first().context("it has no header with the column `id`")?;
            rows::labels(table, output, results)
        };
        return from_table().with_context(|| file.to_string());
    }
    let mut ids = HashSet::new();
    let mut check = |line: Map<String, Value>| {
        ensure!(line.contains_key("value"), "it has no `value`");
        let label = Label::deserialize(Value::Object(line))?;
        ensure!(ids.insert(label.id.clone()), "the id {:?} is repeated", label.id);
        Ok(label)
    };
    lines::each(&text::read(path)?)
        .map(|(number, line)| {
            line.and_then(&mut check).with_context(|| format!("{file}, line {number}"))
        })
        .collect()
}
