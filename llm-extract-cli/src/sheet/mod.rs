//! Results as the rows of a spreadsheet, with a row for each document or list item.

mod csv;
mod rows;
mod xlsx;

use std::collections::HashSet;

use anyhow::Result;
pub use csv::is_formula;
use indexmap::{IndexMap, IndexSet};
use llm_extract::OutputType;
pub use rows::Layout;
use rows::Row;
use serde::Deserialize;
use serde_json::Value;

use crate::lines::Line;
use crate::path;

/// The columns that have a meaning of their own, in results or in labels.
pub const RESERVED: [&str; 5] = ["id", "text", "sample", "doubts", "error"];

/// A header is read in any letter case.
pub fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name.trim()))
}

/// It is written at the end, since the last value may have a key that no other has.
pub struct Sheet {
    layout: Layout,
    /// The columns that were carried from a table of documents.
    carried: IndexSet<String>,
    fields: IndexSet<String>,
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Cell {
    value: Value,
    is_doubted: bool,
}

impl Sheet {
    /// The schema gives the order of the columns.
    pub fn new(output: Option<&OutputType>, layout: Layout) -> Result<Self> {
        let mut fields = IndexSet::new();
        if let Some(output) = output {
            let schema = output.value_schema().to_string();
            serde_json::from_str::<Outline>(&schema).unwrap_or_default().columns(
                "",
                &layout,
                &mut fields,
            );
        }
        Ok(Self { layout, carried: IndexSet::new(), fields, rows: Vec::new() })
    }

    pub fn add(&mut self, line: Line) {
        self.carried.extend(line.columns.keys().cloned());
        for row in rows::of(line, &self.layout) {
            self.fields.extend(row.fields.keys().cloned());
            self.rows.push(row);
        }
    }

    /// The header, and then the rows. A name that is taken gets `value.` or `input.` before it.
    fn into_cells(self) -> impl Iterator<Item = Vec<Cell>> {
        let Self { carried, mut fields, rows, layout } = self;
        // An object that is sometimes null needs no column beside those of its fields.
        let groups =
            fields.iter().flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]));
        for group in groups.map(str::to_owned).collect::<HashSet<_>>() {
            if rows.iter().filter_map(|row| row.fields.get(&group)).all(|it| it.value.is_null()) {
                fields.shift_remove(&group);
            }
        }
        let plain = |value: Value| Cell { value, is_doubted: false };
        let is_own = |name: &str| match layout {
            Layout::Nested => matches!(name, "id" | "doubts" | "error"),
            Layout::Flat { .. } => is_reserved(name),
        };
        let mut header = vec!["id".to_owned()];
        header.extend(carried.iter().map(|name| match is_own(name) || fields.contains(name) {
            true => format!("input.{name}"),
            false => name.clone(),
        }));
        header.extend(fields.iter().map(|name| match is_own(name) {
            true => format!("value.{name}"),
            false => name.clone(),
        }));
        header.extend(["doubts", "error"].map(str::to_owned));
        let header = header.into_iter().map(|name| plain(name.into())).collect();

        let rows =
            rows.into_iter().map(move |mut row| {
                let mut cells = vec![plain(row.id.into())];
                cells.extend(
                    carried
                        .iter()
                        .map(|name| plain(row.carried.get(name).cloned().unwrap_or_default())),
                );
                cells.extend(fields.iter().map(|name| {
                    row.fields.swap_remove(name).unwrap_or_else(|| plain(Value::Null))
                }));
                cells.extend(
                    [row.doubts, row.error]
                        .map(|words| Cell { is_doubted: !words.is_empty(), value: words.into() }),
                );
                cells
            });
        std::iter::once(header).chain(rows)
    }
}

/// As much of a JSON Schema as gives the order of its fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    properties: IndexMap<String, Outline>,
    items: Option<Box<Outline>>,
    #[serde(rename = "anyOf")]
    choices: Vec<Outline>,
}

impl Outline {
    fn columns(&self, path: &str, layout: &Layout, to: &mut IndexSet<String>) {
        let is_open = path.is_empty() || matches!(layout, Layout::Flat { .. });
        let has_parts = |choice: &&Self| choice.items.is_some() || !choice.properties.is_empty();
        let mut choices = self.choices.iter().filter(has_parts).peekable();
        match &self.items {
            _ if choices.peek().is_some() => choices.for_each(|it| it.columns(path, layout, to)),
            Some(items) if path.is_empty() => items.columns("", layout, to),
            Some(items) if layout.list() == path => items.columns(&format!("{path}[]"), layout, to),
            _ if is_open && !self.properties.is_empty() => (self.properties.iter())
                .for_each(|(key, field)| field.columns(&path::key(path, key), layout, to)),
            _ => to.extend((!path.is_empty()).then(|| path.to_owned())),
        }
    }
}

/// A cell's text. A list or an object is written as JSON.
fn as_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
