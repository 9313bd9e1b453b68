//! A table whose rows are documents.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexMap;
use llm_extract::files::{Cells, Options};
use serde_json::Value;

use super::Document;
use crate::table::{self, BAD_BYTE, Source, Table};
use crate::{lines, text};

/// The flags that name a table's columns.
#[derive(clap::Args)]
pub struct Columns {
    /// The column of a table that names each row [default: id, or else the row's line]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column of a table that is sent; repeat it for several. The rest are carried to the
    /// output [default: text]
    #[arg(long, value_name = "NAME")]
    text_column: Vec<String>,
}

impl Columns {
    fn id(&self) -> &str {
        self.id_column.as_deref().unwrap_or("id")
    }

    fn texts(&self) -> Vec<&str> {
        match self.text_column.is_empty() {
            true => vec!["text"],
            false => self.text_column.iter().map(String::as_str).collect(),
        }
    }

    /// The documents in a file, or `None` if the file is not a table of documents. `file` is its id.
    pub fn read(
        &self,
        file: &str,
        path: &Path,
        options: &Options,
    ) -> Result<Option<Vec<Document>>> {
        let documents = if matches!(&*text::extension(path), "jsonl" | "ndjson") {
            self.json_lines(file, &table::read_text(path, options)?)
        } else if Source::takes(path) {
            let source = match Source::open(path, options, Cells::Shown) {
                // Reading it as one document says what is wrong, with the right code.
                Err(_) if !self.are_named() => return Ok(None),
                source => source?,
            };
            let tables = self.tables(&source)?;
            if tables.is_empty() {
                return Ok(None);
            }
            source.note_other_sheets(file, &tables);
            let place = |table: &Table| match tables.len() {
                1 => file.to_owned(),
                _ => format!("{file}:{}", table.sheet),
            };
            let sheets = tables.iter().map(|table| self.rows(&place(table), table));
            sheets.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
        } else {
            return Ok(None);
        };
        ensure!(!documents.is_empty(), "the table has no documents");
        Ok(Some(documents))
    }

    fn are_named(&self) -> bool {
        self.id_column.is_some() || !self.text_column.is_empty()
    }

    /// The tables of documents in a file. If there are none, the file is one document.
    fn tables(&self, source: &Source) -> Result<Vec<Table>> {
        let all = [vec![self.id()], self.texts()].concat();
        let mut tables = source.tables(&all)?;
        // A workbook is often a document itself, in which `id` or `text` alone means nothing.
        if matches!(source, Source::Workbook(_)) && !self.are_named() {
            return Ok(tables);
        }
        let needed = if self.id_column.is_some() { all } else { self.texts() };
        if tables.is_empty() {
            tables = source.tables(&needed)?;
        }
        ensure!(
            !tables.is_empty() || (!self.are_named() && source.tables(&["id"])?.is_empty()),
            "it has no header with `{}`. Name its columns with `--id-column` and `--text-column`, \
            or give it on standard input, as `-`, to read it as one document",
            needed.join("` and `")
        );
        Ok(tables)
    }

    fn rows(&self, file: &str, table: &Table) -> Result<Vec<Document>> {
        let id_column = table.column(self.id())?;
        let texts = self.texts().into_iter().filter_map(|name| table.column(name).transpose());
        let texts: Vec<_> = texts.collect::<Result<_>>()?;
        let last = table.header.len() - 1;
        let is_last_filled = id_column == Some(last) || texts == [last];

        let document = |row: &table::Row| {
            let (line, place) = (row.line, format!("{file}:{}", row.line));
            let cell = |&column: &usize| {
                let name = &table.header[column];
                let cell = row
                    .cells
                    .get(column)
                    .with_context(|| format!("line {line} has no `{name}` cell"));
                Ok((&**name, &**cell?))
            };
            let text = table
                .check(row, is_last_filled)
                .and_then(|()| texts.iter().map(cell).collect())
                .map(joined);
            let id = id_column.map(|column| row.cells.get(column).map_or("", |id| id.trim()));
            let mut document = match id {
                Some("") => Document::known(place, Err(anyhow!("the row has no id"))),
                Some(id) if !id.contains(BAD_BYTE) => Document::known(id.to_owned(), text),
                _ => Document::known(place, text),
            };
            for (column, (name, cell)) in table.header.iter().zip(&row.cells).enumerate() {
                let is_used = id_column == Some(column) || texts.contains(&column);
                let is_padding = name.is_empty() && table::is_blank(cell);
                if !is_used && !is_padding {
                    let is_free = !name.is_empty() && !document.columns.contains_key(name);
                    let name =
                        if is_free { name.clone() } else { format!("column {}", column + 1) };
                    document.columns.insert(name, cell.replace(BAD_BYTE, "\u{fffd}").into());
                }
            }
            document
        };
        Ok(table.rows.iter().map(document).collect())
    }

    /// The documents of a JSON Lines file, in which each key is a column.
    fn json_lines(&self, file: &str, text: &str) -> Vec<Document> {
        let document = |(line, row): (usize, Result<IndexMap<String, Value>>)| {
            let named = row.and_then(|mut row| {
                let id = row.shift_remove(self.id()).with_context(|| {
                    format!("the line has no `{}`: name another key with `--id-column`", self.id())
                })?;
                Ok((lines::id(id)?, row))
            });
            let (id, mut columns) = match named {
                Ok(named) => named,
                Err(error) => return Document::known(format!("{file}:{line}"), Err(error)),
            };
            let texts = self.texts();
            let cells = texts.iter().map(|&name| match columns.get(name) {
                Some(Value::String(text)) => Ok((name, &**text)),
                Some(Value::Null) if texts.len() > 1 => Ok((name, "")),
                _ => Err(anyhow!("line {line} has no `{name}` string")),
            });
            let text = cells.collect::<Result<_>>().map(joined);
            // A label's value is not data to carry, but a plain cell of that name is.
            columns.retain(|name, cell| {
                let is_label = name == "value" && (cell.is_object() || cell.is_array());
                !is_label && !texts.contains(&&**name)
            });
            Document { columns, ..Document::known(id, text) }
        };
        lines::each(text).map(document).collect()
    }
}

/// One column is sent as it is. Of several, each that is not blank is sent after its name.
fn joined(cells: Vec<(&str, &str)>) -> String {
    if let [(_, text)] = cells[..] {
        return text.to_owned();
    }
    let filled = cells.iter().filter(|(_, text)| !table::is_blank(text));
    filled.map(|(name, text)| format!("{name}: {text}")).collect::<Vec<_>>().join("\n\n")
}
