//! The sheets of a workbook, with dates and numbers as they are shown.

use std::path::Path;

use office_oxide::Document;
use office_oxide::xls::{self, XlsDocument};
use office_oxide::xlsx::{Cell, CellValue, SheetState, XlsxDocument};

use super::numbers::{self, XlsFormats};
use super::{Block, grid, office, open_document};
use crate::error::{Error, Result};
use crate::format::{self, Format};
use crate::limits;
use crate::text::one_line;

/// A sheet of a workbook.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sheet {
    /// The name on its tab.
    pub name: String,
    /// Whether the workbook hides it.
    pub is_hidden: bool,
    /// Its rows from the first, each up to its last cell that is not empty.
    pub rows: Vec<Vec<String>>,
}

/// A sheet, and what lies on top of its cells: comments, text boxes and pictures.
pub(crate) type Workbook = Vec<(Sheet, Vec<Block>)>;

/// The sheets of an xlsx, xls or ods file, with each cell as it is shown.
pub fn sheets(path: impl AsRef<Path>) -> std::result::Result<Vec<Sheet>, Error> {
    let (name, bytes) = (path.as_ref().to_string_lossy(), limits::read_file(path.as_ref())?);
    limits::guarded(|| {
        let workbook = match format::detect(&name, &bytes)? {
            Format::Office(format) => of_office(&office::open(&bytes, format)?, &bytes)?,
            Format::OpenDocument => open_document::workbook(&bytes)?,
            _ => None,
        };
        let workbook = workbook.ok_or_else(|| Error::unsupported("it is not a workbook"))?;
        Ok(workbook.into_iter().map(|(sheet, _)| sheet).collect())
    })
}

pub(crate) fn blocks(workbook: Workbook) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (mut sheet, extras) in workbook {
        sheet.rows.iter_mut().flatten().for_each(|cell| *cell = one_line(cell));
        let title = format!("{}{}", sheet.name, if sheet.is_hidden { " (hidden)" } else { "" });
        blocks.extend([Block::NewPage, Block::heading(1, &title)]);
        blocks.push(Block::Table(grid::without_empty_lines(sheet.rows)));
        blocks.extend(extras);
    }
    blocks
}

/// Counts what a workbook holds as its cells are set, since a small file can repeat a cell often.
#[derive(Default)]
pub(crate) struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    pub fn set(
        &mut self,
        sheet: &mut Sheet,
        row: usize,
        column: usize,
        text: String,
    ) -> Result<()> {
        if text.trim().is_empty() {
            return Ok(());
        }
        let width = sheet.rows.get(row).map_or(0, Vec::len);
        let new_rows = row.saturating_add(1).saturating_sub(sheet.rows.len());
        self.cells = self
            .cells
            .saturating_add(new_rows)
            .saturating_add(column.saturating_add(1).saturating_sub(width));
        self.bytes += text.len();
        limits::check(self.cells, limits::CELLS, "cells")?;
        limits::check_bytes(self.bytes, limits::TEXT_BYTES, "its text")?;
        sheet.rows.resize(sheet.rows.len() + new_rows, Vec::new());
        sheet.rows[row].resize(width.max(column + 1), String::new());
        sheet.rows[row][column] = text;
        Ok(())
    }
}

/// `None` if the document is not a workbook.
pub(crate) fn of_office(document: &Document, bytes: &[u8]) -> Result<Option<Workbook>> {
    let old = || document.as_xls().map(|book| of_xls(book, XlsFormats::read(bytes)));
    document.as_xlsx().map(of_xlsx).or_else(old).transpose()
}

fn of_xlsx(book: &XlsxDocument) -> Result<Workbook> {
    let lost = book.unreadable_sheets.iter().chain(&book.unreadable_parts).map(|(_, cause)| cause);
    if let Some(cause) = lost.chain(book.worksheets.iter().flat_map(|it| &it.damage)).next() {
        return Err(Error::damaged("a workbook", cause));
    }
    let (mut workbook, mut budget) = (Vec::new(), Budget::default());
    for source in &book.worksheets {
        let is_hidden = source.state != SheetState::Visible;
        let mut sheet = Sheet { name: source.name.clone(), is_hidden, rows: Vec::new() };
        for cell in source.rows.iter().flat_map(|row| &row.cells) {
            let (row, column) = (cell.reference.row as usize, cell.reference.col as usize);
            budget.set(&mut sheet, row, column, shown(book, cell))?;
        }
        let comments =
            source.comments.iter().map(|it| format!("Comment on {}: {}", it.cell_ref, it.text));
        let texts = source.text_shapes.iter().map(|it| it.text.clone()).chain(comments);
        let pictures = source.images.iter().map(|it| Block::Picture(it.data.to_vec()));
        workbook.push((sheet, texts.map(Block::Paragraph).chain(pictures).collect()));
    }
    Ok(workbook)
}

fn shown(book: &XlsxDocument, cell: &Cell) -> String {
    match (&cell.value, cell.formula()) {
        (CellValue::Number(number), _) => {
            let style = book.styles.as_ref().zip(cell.style_index);
            let code = style.and_then(|(styles, index)| {
                let own = styles.number_format_override_for(index);
                own.or_else(|| numbers::built_in(styles.number_format_id_for(index)?))
            });
            numbers::shown(*number, code, book.workbook.date1904)
        }
        // A program that writes formulas may leave them for a spreadsheet to work out.
        (CellValue::String(text), Some(formula))
            if text.is_empty() && !formula.contains("\"\"") =>
        {
            format!("={formula}")
        }
        _ => book.format_cell_value(cell),
    }
}

fn of_xls(book: &XlsDocument, formats: Option<XlsFormats>) -> Result<Workbook> {
    if book.truncated() {
        return Err(Error::damaged("a workbook", "some of its cells cannot be read"));
    }
    let (mut workbook, mut budget) = (Vec::new(), Budget::default());
    for source in &book.sheets {
        let mut sheet =
            Sheet { name: source.name.clone(), is_hidden: source.hidden, rows: Vec::new() };
        for (row, cells) in source.rows.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let style = source.xf.get(row).and_then(|styles| styles.get(column));
                let text = match (cell, &formats, style) {
                    (xls::CellValue::Number(number), Some(formats), Some(style)) => {
                        formats.shown(*number, *style)
                    }
                    _ => source.display_text(row, column).unwrap_or_default().into_owned(),
                };
                budget.set(&mut sheet, row, column, text)?;
            }
        }
        let comments = source
            .comments
            .iter()
            .map(|it| format!("Comment on row {}: {}", u32::from(it.row) + 1, it.text));
        workbook.push((sheet, comments.map(Block::Paragraph).collect()));
    }
    Ok(workbook)
}
