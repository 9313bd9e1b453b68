//! A file in which tables can be looked for.

use std::path::Path;

use anyhow::Result;
use llm_extract::files::{self, Cells, Options, Sheet};

use super::{BAD_BYTE, HEADER_ROWS, Row, Table, delimited, is_header};
use crate::text;

const DELIMITED: [&str; 2] = ["csv", "tsv"];
const WORKBOOKS: [&str; 4] = ["xlsx", "xlsm", "xls", "ods"];

pub enum Source {
    Delimited(String),
    Workbook(Vec<Sheet>),
}

impl Source {
    pub fn takes(path: &Path) -> bool {
        let extension = text::extension(path);
        DELIMITED.contains(&&*extension) || WORKBOOKS.contains(&&*extension)
    }

    pub fn open(path: &Path, options: &Options, cells: Cells) -> Result<Self> {
        Ok(match WORKBOOKS.contains(&&*text::extension(path)) {
            true => Self::Workbook(files::sheets(path, cells)?),
            false => Self::Delimited(read_text(path, options)?),
        })
    }

    /// The tables whose headers have all of `names`. A workbook has at most one on each sheet.
    pub fn tables(&self, names: &[&str]) -> Result<Vec<Table>> {
        Ok(match self {
            Self::Delimited(text) => Vec::from_iter(delimited::read(text, names)?),
            Self::Workbook(sheets) => sheets.iter().filter_map(|it| in_sheet(it, names)).collect(),
        })
    }

    /// Says which sheets have cells, but gave none of `tables`.
    pub fn note_other_sheets(&self, file: &str, tables: &[Table]) {
        let Self::Workbook(sheets) = self else { return };
        for Sheet { name, is_hidden, rows, .. } in sheets {
            if !rows.is_empty() && !tables.iter().any(|table| table.sheet == *name) {
                let why = if *is_hidden { "is hidden" } else { "lacks the columns" };
                text::note(&format!("note: {file}: the sheet {name:?} {why}, and is not read"));
            }
        }
    }
}

fn in_sheet(sheet: &Sheet, names: &[&str]) -> Option<Table> {
    let mut rows = (1..).zip(&sheet.rows).filter(|_| !sheet.is_hidden);
    let (_, header) = rows.by_ref().take(HEADER_ROWS).find(|(_, row)| is_header(row, names))?;
    // A sheet's rows end at their last cell that is not empty.
    let width = sheet.rows.iter().map(Vec::len).max()?;
    let padded = |cells: &[String]| [cells, &vec![String::new(); width - cells.len()]].concat();
    let rows = rows
        .filter(|(_, cells)| !cells.is_empty())
        .map(|(line, cells)| Row { line, cells: padded(cells) });
    Some(Table { sheet: sheet.name.clone(), ..Table::new(padded(header), rows) })
}

/// A table's text. If it cannot be decoded as a whole, [`BAD_BYTE`] stands for what is not UTF-8, so
/// that only those rows are lost.
pub fn read_text(path: &Path, options: &Options) -> Result<String> {
    let bytes = text::bytes(path)?;
    Ok(files::decode(&bytes, options).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend((!chunk.invalid().is_empty()).then_some(BAD_BYTE));
        }
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
    }))
}
