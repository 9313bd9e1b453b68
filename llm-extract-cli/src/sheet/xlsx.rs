//! Writes a sheet as an Excel workbook, with its doubted cells coloured.

use anyhow::{Context, Result, ensure};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::Value;

use super::{Cell, Sheet, as_text};

/// Excel's limits.
const MOST_ROWS: usize = 1_048_576;
const MOST_CHARACTERS: usize = 32_767;
const LARGEST_EXACT_NUMBER: f64 = 1e15;

const WIDEST_COLUMN_PIXELS: u32 = 400;

impl Sheet {
    /// Text is stored as text, so none of it can be a formula.
    pub fn into_xlsx(self) -> Result<Vec<u8>> {
        ensure!(self.rows.len() < MOST_ROWS, "a workbook holds {MOST_ROWS} rows: write CSV");
        let (plain, heading) = (Format::new(), Format::new().set_bold());
        let doubted = Format::new().set_background_color(0xFFE699);
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().set_name("Results")?;

        for (row, cells) in (0..).zip(self.into_cells()) {
            let width = u16::try_from(cells.len()).context("there are too many columns")?;
            for (column, Cell { value, is_doubted }) in (0..width).zip(cells) {
                let format = match (row, is_doubted) {
                    (0, _) => &heading,
                    (_, true) => &doubted,
                    (_, false) => &plain,
                };
                let is_explanation = column + 2 >= width;
                let written = match (value.as_f64(), value) {
                    (Some(number), _) if number.abs() < LARGEST_EXACT_NUMBER => {
                        sheet.write_with_format(row, column, number, format)
                    }
                    (_, Value::Bool(truth)) => sheet.write_with_format(row, column, truth, format),
                    (_, Value::String(words)) if is_explanation => {
                        sheet.write_with_format(row, column, shortened(&words), format)
                    }
                    (_, other) => sheet.write_with_format(row, column, as_text(other), format),
                };
                written.with_context(|| {
                    format!("row {} does not fit a workbook: write CSV", row + 1)
                })?;
            }
        }
        sheet.set_freeze_panes(1, 1)?.set_autofit_max_width(WIDEST_COLUMN_PIXELS).autofit();
        Ok(workbook.save_to_buffer()?)
    }
}

fn shortened(words: &str) -> String {
    // A character may take two of the units in which Excel counts.
    match words.char_indices().nth(MOST_CHARACTERS / 2) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words.to_owned(),
    }
}
