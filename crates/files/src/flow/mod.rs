//! Documents whose text flows, and has no fixed place on a page: HTML, Office and OpenDocument.
//!
//! Each format's reader gives a list of [`Block`]s, so that all are written in the same way.

mod grid;
pub mod html;
mod numbering;
pub mod numbers;
pub mod office;
pub mod open_document;
mod package;
pub mod sheets;
mod style_sheet;
mod word;

use std::collections::HashSet;

use crate::error::Result;
use crate::reader::Reader;
use crate::table::{self, Row};
use crate::text::Text;
use crate::{limits, scan};

pub enum Block {
    Paragraph(String),
    /// A paragraph in a list, with its indent and its marker.
    Item(String),
    Table(Vec<Vec<String>>),
    /// An image file.
    Picture(Vec<u8>),
    /// The start of a slide or a sheet.
    NewPage,
}

impl Block {
    fn heading(level: usize, text: &str) -> Self {
        let text = crate::text::one_line(text);
        let marks =
            if text.is_empty() { String::new() } else { "#".repeat(level.clamp(1, 6)) + " " };
        Self::Paragraph(marks + &text)
    }
}

/// Turns the blocks of a list's item into lines of the list: the first gets the marker, and the
/// others are indented under it.
fn list_item(marker: &str, blocks: Vec<Block>) -> impl Iterator<Item = Block> {
    let mut marker = Some(format!("{marker} "));
    blocks.into_iter().map(move |block| match block {
        Block::Paragraph(text) => Block::Item(marker.take().unwrap_or("  ".into()) + &text),
        Block::Item(text) => Block::Item(format!("  {text}")),
        other => other,
    })
}

/// Marks raised text with a `^` where it would otherwise run into a number.
fn push_raised(line: &mut String, raised: &str) {
    if raised.trim_start().starts_with(char::is_numeric) {
        line.push('^');
    }
    line.push_str(raised);
}

/// Puts `~~` around text that is struck out, so that an old price does not read as the price.
fn push_struck(line: &mut String, struck: &str) {
    let words = struck.trim();
    match words.is_empty() {
        true => line.push_str(struck),
        false => line.push_str(&struck.replacen(words, &format!("~~{words}~~"), 1)),
    }
}

pub fn write(reader: &mut Reader<'_>, blocks: Vec<Block>) -> Result<()> {
    let (mut follows_item, mut is_first_page) = (false, true);
    let mut pictures = HashSet::new();
    for block in blocks {
        let is_item = matches!(block, Block::Item(_));
        match block {
            Block::Paragraph(text) | Block::Item(text) => {
                let text = text.trim_end().trim_start_matches('\n').replace('\u{c}', "\n");
                reader.write(if is_item && follows_item { "\n" } else { "\n\n" }, &text.into())?;
            }
            Block::Table(rows) => {
                let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
                limits::check(
                    rows.len().saturating_mul(columns),
                    limits::CELLS,
                    "cells in a table",
                )?;
                let cells =
                    |row: Vec<String>| Row::Cells(row.into_iter().map(Text::from).collect());
                reader.write(
                    "\n\n",
                    &table::write(&rows.into_iter().map(cells).collect::<Vec<_>>()),
                )?;
            }
            // A logo that stands on every slide is read once.
            Block::Picture(bytes) if !pictures.insert(bytes.clone()) => {}
            Block::Picture(bytes) => scan::read_embedded(reader, bytes)?,
            Block::NewPage if std::mem::take(&mut is_first_page) => {}
            Block::NewPage => {
                reader.write("", &"\n".to_owned().into())?;
                reader.end_page()?;
            }
        }
        follows_item = is_item;
    }
    Ok(())
}
