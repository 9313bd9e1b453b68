//! Files of checked documents: JSON Lines, or a table with a column for each field.

mod like_results;
mod rows;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use llm_extract::OutputType;
use llm_extract::files::Options;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::fields::Field;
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

/// A table's cells are all text. `output` says which types they stand for.
pub fn read(path: &Path, output: Option<&OutputType>) -> Result<Vec<Label>> {
    let file = path.display();
    if Source::takes(path) {
        let from_table = || {
            let source = Source::open(path, &Options::new())?;
            let tables = source.tables(&["id"])?;
            ensure!(tables.len() < 2, "several of its sheets have an `id` column: keep one");
            source.note_other_sheets(&file.to_string(), &tables);
            rows::labels(tables.first().context("it has no header with the column `id`")?, output)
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

/// Reads labels for scoring, where the results' values stand in for a schema.
pub fn read_like<'a>(
    path: &Path,
    results: impl IntoIterator<Item = &'a Value>,
) -> Result<Vec<Label>> {
    let mut labels = read(path, None)?;
    if Source::takes(path) {
        let fields = Field::holding(results);
        for Label { id, value, .. } in &mut labels {
            like_results::fit(value, &fields)
                .with_context(|| format!("{}, the label {id:?}", path.display()))?;
        }
    }
    Ok(labels)
}
