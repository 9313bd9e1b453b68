//! The sheets of a workbook.

use std::path::Path;

use office_oxide::Document;
use office_oxide::xls::{self, XlsDocument};
use office_oxide::xlsx::{Cell, CellRef, CellValue, SheetState, XlsxDocument};

use super::numbers::{self, Cells, XlsFormats};
use super::package::{self, Package, attribute, child, insert, name};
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

/// What a sheet has besides its cells.
#[derive(Default)]
pub(crate) struct Extras {
    pub merged: Vec<grid::Merged>,
    /// Each with its row and its column.
    pub comments: Vec<(usize, usize, String)>,
    /// Text boxes, pictures, and the header and footer of a printed page.
    pub blocks: Vec<Block>,
}

pub(crate) type Workbook = Vec<(Sheet, Extras)>;

/// The sheets of an xlsx, xls or ods file.
pub fn sheets(path: impl AsRef<Path>, cells: Cells) -> std::result::Result<Vec<Sheet>, Error> {
    let (name, bytes) = (path.as_ref().to_string_lossy(), limits::read_file(path.as_ref())?);
    limits::guarded(|| {
        let workbook = match format::detect(&name, &bytes)? {
            Format::Office(format) => of_office(&office::open(&bytes, format)?, &bytes, cells)?,
            Format::OpenDocument => open_document::workbook(&bytes, cells)?,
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
        grid::repeat_merged_labels(&mut sheet.rows, extras.merged);
        let comments: Vec<_> = extras.comments.iter().map(|it| comment(&sheet, it)).collect();
        blocks.push(Block::Table(grid::without_empty_lines(sheet.rows)));
        blocks.extend(comments.into_iter().chain(extras.blocks));
    }
    blocks
}

/// The text shows no cell addresses, so a comment quotes its cell and the first one in its row.
fn comment(sheet: &Sheet, (row, column, text): &(usize, usize, String)) -> Block {
    let cells = sheet.rows.get(*row).map_or(&[][..], Vec::as_slice);
    let label = cells.iter().take(*column).find(|it| !it.is_empty());
    let quoted = label.into_iter().chain(cells.get(*column)).filter(|it| !it.is_empty());
    let quoted: Vec<String> = quoted.map(|it| it.chars().take(60).collect()).collect();
    Block::Paragraph(format!("Comment on [{}]: {}", quoted.join(", "), one_line(text)))
}

/// A copy of an `.xlsx` file in which the struck and the raised parts of a cell's text are marked.
/// `office_oxide` would run them into the rest.
pub(crate) fn with_runs_marked(bytes: &[u8]) -> Result<Vec<u8>> {
    const STRINGS: &str = "xl/sharedStrings.xml";
    let mut package = Package::open(bytes)?;
    let xml = package.xml(STRINGS).unwrap_or_default();
    if !xml.contains("strike") && !xml.contains("superscript") {
        return Ok(bytes.to_vec());
    }
    let mut edits = Vec::new();
    for run in package::parse(&xml)?.descendants().filter(|it| name(*it) == "r") {
        let Some(text) = child(run, &["t"]).and_then(|it| it.first_child()) else { continue };
        let setting = |tag| child(run, &["rPr", tag]).map(|it| attribute(it, "val").unwrap_or("1"));
        if matches!(setting("strike"), Some("1" | "true")) {
            edits.extend([text.range().start, text.range().end].map(|at| insert(at, "~~")));
        } else if setting("vertAlign") == Some("superscript")
            && text.text().is_some_and(|it| it.starts_with(char::is_numeric))
        {
            edits.push(insert(text.range().start, "^"));
        }
    }
    package.with_parts(&[(STRINGS.into(), package::edited(&xml, edits))])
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
pub(crate) fn of_office(
    document: &Document,
    bytes: &[u8],
    cells: Cells,
) -> Result<Option<Workbook>> {
    let old = || document.as_xls().map(|book| of_xls(book, XlsFormats::read(bytes), cells));
    document.as_xlsx().map(|book| of_xlsx(book, bytes, cells)).or_else(old).transpose()
}

fn of_xlsx(book: &XlsxDocument, bytes: &[u8], cells: Cells) -> Result<Workbook> {
    let lost = book.unreadable_sheets.iter().chain(&book.unreadable_parts).map(|(_, cause)| cause);
    if let Some(cause) = lost.chain(book.worksheets.iter().flat_map(|it| &it.damage)).next() {
        return Err(Error::damaged("a workbook", cause));
    }
    // A program that writes formulas but cannot work them out stores a 0, and asks the spreadsheet
    // to recalculate when it opens the file.
    let settings = Package::open(bytes)?.xml("xl/workbook.xml").unwrap_or_default();
    let is_stale =
        ["1", "true"].iter().any(|it| settings.contains(&format!("fullCalcOnLoad=\"{it}")));
    let (mut workbook, mut budget) = (Vec::new(), Budget::default());
    for source in &book.worksheets {
        let is_hidden = source.state != SheetState::Visible;
        let mut sheet = Sheet { name: source.name.clone(), is_hidden, rows: Vec::new() };
        for cell in source.rows.iter().flat_map(|row| &row.cells) {
            let (row, column) = (cell.reference.row as usize, cell.reference.col as usize);
            let font =
                book.styles.as_ref().zip(cell.style_index).and_then(|(all, at)| all.font_for(at));
            let mut text = text_of(book, cell, is_stale, cells);
            if font.is_some_and(|it| it.strike) && !text.contains("~~") {
                let struck = std::mem::take(&mut text);
                super::push_struck(&mut text, &struck);
            }
            budget.set(&mut sheet, row, column, text)?;
        }
        let place = |name: &str| CellRef::parse(name).map(|it| (it.row as usize, it.col as usize));
        let merged = source.merged_cells.iter().filter_map(|range| {
            let (first, last) = range.split_once(':')?;
            let ((top, left), (bottom, right)) = (place(first)?, place(last)?);
            Some((top..bottom + 1, left..right + 1))
        });
        let comments = source.comments.iter().map(|it| {
            let (row, column) = place(&it.cell_ref).unwrap_or((usize::MAX, 0));
            (row, column, it.text.clone())
        });
        let margins = source.header_footer.active(&source.name).into_iter().flatten();
        let texts = source.text_shapes.iter().map(|it| it.text.clone()).chain(margins);
        let pictures = source.images.iter().chain(&source.cell_images);
        let pictures = pictures.map(|it| Block::Picture(it.data.to_vec()));
        let blocks = texts.map(Block::Paragraph).chain(pictures).collect();
        workbook.push((
            sheet,
            Extras { merged: merged.collect(), comments: comments.collect(), blocks },
        ));
    }
    Ok(workbook)
}

fn text_of(book: &XlsxDocument, cell: &Cell, is_stale: bool, cells: Cells) -> String {
    match (&cell.value, cell.formula()) {
        (CellValue::Number(0.0), Some(formula)) if is_stale => format!("={formula}"),
        (CellValue::Number(number), _) => {
            let style = book.styles.as_ref().zip(cell.style_index);
            let code = style.and_then(|(styles, index)| {
                let own = styles.number_format_override_for(index);
                own.or_else(|| numbers::built_in(styles.number_format_id_for(index)?))
            });
            let code = code.and_then(|code| cells.format(*number, code));
            numbers::shown(*number, code, book.workbook.date1904)
        }
        // The formula has no stored result, unless its result is an empty text.
        (CellValue::String(text), Some(formula))
            if text.is_empty() && (is_stale || !formula.contains("\"\"")) =>
        {
            format!("={formula}")
        }
        _ => book.format_cell_value(cell),
    }
}

fn of_xls(book: &XlsDocument, formats: Option<XlsFormats>, cells: Cells) -> Result<Workbook> {
    if book.truncated() {
        return Err(Error::damaged("a workbook", "some of its cells cannot be read"));
    }
    let (mut workbook, mut budget) = (Vec::new(), Budget::default());
    for source in &book.sheets {
        let mut sheet =
            Sheet { name: source.name.clone(), is_hidden: source.hidden, rows: Vec::new() };
        for (row, values) in source.rows.iter().enumerate() {
            for (column, cell) in values.iter().enumerate() {
                let style = source.xf.get(row).and_then(|styles| styles.get(column));
                let text = match (cell, &formats, style) {
                    (xls::CellValue::Number(number), Some(formats), Some(style)) => {
                        formats.text(*number, *style, cells)
                    }
                    _ => source.display_text(row, column).unwrap_or_default().into_owned(),
                };
                budget.set(&mut sheet, row, column, text)?;
            }
        }
        let merged = source.merged_cells.iter().map(|&(top, bottom, left, right)| {
            (top.into()..usize::from(bottom) + 1, left.into()..usize::from(right) + 1)
        });
        let comments =
            source.comments.iter().map(|it| (it.row.into(), it.col.into(), it.text.clone()));
        let (merged, comments) = (merged.collect(), comments.collect());
        workbook.push((sheet, Extras { merged, comments, blocks: Vec::new() }));
    }
    // The parser does not say which sheet a picture is on.
    if let Some((_, extras)) = workbook.last_mut() {
        extras.blocks.extend(book.images().iter().map(|it| Block::Picture(it.data.clone())));
    }
    Ok(workbook)
}
