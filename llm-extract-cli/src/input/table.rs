//! A table of documents, each with an `id` and a `text`.

use anyhow::{Context, Result, anyhow, ensure};
use csv::{ReaderBuilder, StringRecord};
use serde::Deserialize;

use super::Document;
use crate::lines;

/// A row with no id is named by its place.
fn unreadable(file: &str, line: impl std::fmt::Display, error: anyhow::Error) -> Document {
    Document::known(format!("{file}:{line}"), Err(error))
}

pub fn json_lines(file: &str, text: &str) -> Result<Vec<Document>> {
    #[derive(Deserialize)]
    struct Row {
        #[serde(deserialize_with = "lines::id")]
        id: String,
        #[serde(default)]
        text: serde_json::Value,
    }
    let rows = lines::each(text).map(|(line, row)| match row {
        Ok(Row { id, text: serde_json::Value::String(text) }) => Document::known(id, Ok(text)),
        Ok(Row { id, .. }) => Document::known(id, Err(anyhow!("line {line} has no `text` string"))),
        Err(error) => unreadable(file, line, error),
    });
    Ok(rows.collect())
}

/// The header is the first row that has both columns. What stands above it is a title.
pub fn csv(file: &str, text: &str) -> Result<Vec<Document>> {
    let (delimiter, above, header) = [b',', b';', b'\t']
        .into_iter()
        .filter_map(|delimiter| {
            let mut rows = rows(text, delimiter).enumerate().take(20);
            let is_header = |row: &StringRecord| ["id", "text"].map(|it| columns(row, it).len());
            let (above, header) = rows.find(|(_, row)| !is_header(row).contains(&0))?;
            Some((delimiter, above, header))
        })
        .min_by_key(|(_, _, header)| start(header))
        .context(
            "it has no header with the columns `id` and `text`. \
            To read it as one document, give it on standard input, as `-`",
        )?;
    let (&[id], &[body]) = (&columns(&header, "id")[..], &columns(&header, "text")[..]) else {
        return Err(anyhow!("its header has two columns named `id`, or two named `text`"));
    };

    let mut documents = Vec::new();
    for row in rows(text, delimiter).skip(above + 1) {
        let line = row.position().map_or(0, csv::Position::line);
        ensure!(
            is_well_quoted(&row, &text[start(&row)..], delimiter),
            "line {line} has a quote that is not closed, or text after a closing quote"
        );
        if row == header || row.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        // An unquoted comma in the text moves its second half into the next column.
        let is_too_long = row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        let content = match row.get(body) {
            Some(_) if is_too_long => {
                Err(anyhow!("line {line} has more cells than the header: put its text in quotes"))
            }
            Some(text) => Ok(text.to_owned()),
            None => Err(anyhow!("line {line} has no `text` cell")),
        };
        documents.push(match row.get(id).unwrap_or_default().trim() {
            "" => unreadable(file, line, anyhow!("the row has no id")),
            id => Document::known(id.to_owned(), content),
        });
    }
    Ok(documents)
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter);
    // Flexible rows of valid UTF-8, read from memory, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten()
}

fn columns(row: &StringRecord, name: &str) -> Vec<usize> {
    (0..row.len()).filter(|&column| row[column].trim().eq_ignore_ascii_case(name)).collect()
}

fn start(row: &StringRecord) -> usize {
    row.position().map_or(0, |position| position.byte() as usize)
}

/// The reader forgives a stray quote, and so joins rows without a word. Each cell must therefore
/// stand in the file either as it is, or wholly in quotes.
fn is_well_quoted(row: &StringRecord, written: &str, delimiter: u8) -> bool {
    let rest = row.iter().try_fold(written.trim_start_matches('\n'), |rest, cell| {
        let rest = match rest.strip_prefix('"') {
            Some(rest) => rest.strip_prefix(&cell.replace('"', "\"\""))?.strip_prefix('"')?,
            None => rest.strip_prefix(cell)?,
        };
        Some(rest.strip_prefix(char::from(delimiter)).unwrap_or(rest))
    });
    rest.is_some()
}
