//! Results as CSV, with a row for each document or list item.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use llm_extract::{Dialect, OutputType};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::lines::Line;
use crate::{path, text};

/// It is printed at the end, since a value may have a key that the schema does not list.
pub struct Sheet {
    keys: IndexSet<String>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    id: String,
    values: Map<String, Value>,
    doubts: String,
    error: String,
}

const OWN_COLUMNS: [&str; 3] = ["id", "doubts", "error"];

impl Sheet {
    pub fn new(output: &OutputType) -> Result<Self> {
        #[derive(Default, serde::Deserialize)]
        struct Root {
            properties: IndexMap<String, IgnoredAny>,
        }
        let schema = output.schema(Dialect::JsonSchema)?.to_string();
        let root: Root = serde_json::from_str(&schema).unwrap_or_default();
        Ok(Self { keys: root.properties.into_keys().collect(), rows: Vec::new() })
    }

    /// A doubt on a whole list stands on each of its rows, and an empty list still has one row.
    pub fn add(&mut self, Line { id, value, error, doubts, .. }: Line) {
        let is_list = matches!(value, Some(Value::Array(_)));
        let mut said = HashMap::<_, Vec<_>>::new();
        for doubt in &doubts {
            let item = path::split_item(&doubt.path).filter(|_| is_list);
            let path = item.map_or(&*doubt.path, |(_, path)| path);
            let colon = if path.is_empty() { "" } else { ": " };
            let text = format!("{path}{colon}{} ({})", doubt.message, doubt.code);
            said.entry(item.map(|(index, _)| index)).or_default().push(text);
        }
        let error = error.map_or_else(String::new, |it| format!("{}: {}", it.code, it.message));
        let items = match value {
            Some(Value::Array(items)) if !items.is_empty() => items,
            Some(Value::Array(_)) | None => vec![Value::Null],
            Some(value) => vec![value],
        };
        for (index, item) in items.into_iter().enumerate() {
            let values = match item {
                Value::Object(values) => values,
                Value::Null => Map::new(),
                other => Map::from_iter([("value".to_owned(), other)]),
            };
            self.keys.extend(values.keys().cloned());
            let doubts = [Some(index), None].into_iter().filter_map(|at| said.get(&at)).flatten();
            let doubts = doubts.map(String::as_str).collect::<Vec<_>>().join("; ");
            self.rows.push(Row { id: id.clone(), values, doubts, error: error.clone() });
        }
    }

    pub fn print(self) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = self.keys.iter().map(|key| match OWN_COLUMNS.contains(&&**key) {
            true => format!("value.{key}"),
            false => key.clone(),
        });
        let [id, doubts, error] = OWN_COLUMNS.map(str::to_owned);
        writer.write_record([id].into_iter().chain(names).chain([doubts, error]).map(as_text))?;
        for Row { id, mut values, doubts, error } in self.rows {
            let cells = self.keys.iter().map(|key| match values.remove(key) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text,
                Some(other) => other.to_string(),
            });
            writer
                .write_record([id].into_iter().chain(cells).chain([doubts, error]).map(as_text))?;
        }
        let sheet = String::from_utf8(writer.into_inner()?)?;
        let mut out = std::io::stdout();
        let sheet = if out.is_terminal() { text::printable(&sheet) } else { sheet };
        Ok(out.write_all(sheet.as_bytes())?)
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it.
fn as_text(cell: String) -> String {
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(signs);
    let is_number = cell.starts_with('-') && cell.parse::<serde_json::Number>().is_ok();
    if is_formula && !is_number { format!("'{cell}") } else { cell }
}
