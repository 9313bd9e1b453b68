//! Word and PowerPoint files, which `office_oxide` parses.

use std::io::Cursor;

use office_oxide::ir::{Element, InlineContent, List, ListStyle, Note, Section, VerticalAlign};
use office_oxide::options::ParseOptions;
use office_oxide::{Document, DocumentFormat};

use super::{Block, grid, sheets};
use crate::error::{Error, Result};
use crate::limits::{self, INFLATED_BYTES, INFLATED_PART_BYTES, TEXT_BYTES};

pub fn read(bytes: &[u8], format: DocumentFormat) -> Result<Vec<Block>> {
    let document = open(bytes, format)?;
    if let Some(workbook) = sheets::of_office(&document, bytes)? {
        return Ok(sheets::blocks(workbook));
    }
    if let Some(loss) = document.damage().iter().find(|damage| damage.is_loss()) {
        return Err(Error::damaged("an Office file", loss));
    }
    let has_slides = matches!(format, DocumentFormat::Pptx | DocumentFormat::Ppt);
    let (mut blocks, mut margins) = (Vec::new(), Vec::new());
    for section in &document.to_ir().sections {
        blocks.extend(has_slides.then_some(Block::NewPage));
        write_section(section, &mut margins, &mut blocks)?;
    }
    Ok(blocks)
}

pub fn open(bytes: &[u8], format: DocumentFormat) -> Result<Document> {
    check_parts(bytes)?;
    let mut options = ParseOptions::default();
    options.limits.part_bytes = INFLATED_PART_BYTES as u64;
    options.limits.package_bytes = INFLATED_BYTES as u64;
    options.limits.text_chars = TEXT_BYTES;
    (options.include_hidden_text, options.include_deleted_text) = (false, false);
    Document::from_reader_with(Cursor::new(bytes.to_vec()), format, &options).map_err(|error| {
        let cause = error.to_string();
        match () {
            () if cause.contains("limit exceeded") => Error::too_large(cause),
            () if cause.contains("encrypted") => {
                Error::unsupported("it is an Office file with a password: save it without one")
            }
            () => Error::damaged("an Office file", cause),
        }
    })
}

/// Refuses a ZIP file by the sizes that it states, before any part is inflated.
pub fn check_parts(bytes: &[u8]) -> Result<()> {
    let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut total = 0;
    for index in 0..zip.len() {
        let size = zip
            .by_index_raw(index)
            .map_or(0, |part| usize::try_from(part.size()).unwrap_or(usize::MAX));
        limits::check_bytes(size, INFLATED_PART_BYTES, "one of its parts, once inflated,")?;
        total += size;
        limits::check_bytes(total, INFLATED_BYTES, "its content, once inflated,")?;
    }
    Ok(())
}

/// `margins` has the headers and footers that were written already, which are not repeated.
fn write_section<'a>(
    section: &'a Section,
    margins: &mut Vec<&'a [Element]>,
    out: &mut Vec<Block>,
) -> Result<()> {
    let headers = [&section.first_page_header, &section.header, &section.even_page_header];
    let footers = [&section.first_page_footer, &section.footer, &section.even_page_footer];
    let [headers, footers] = [headers, footers].map(|all| {
        let start = margins.len();
        for margin in all.into_iter().flatten() {
            if !margins.contains(&&*margin.content) {
                margins.push(&margin.content);
            }
        }
        margins[start..].to_vec()
    });
    for elements in headers.into_iter().chain([&*section.elements]).chain(footers) {
        out.extend(blocks(elements)?);
    }
    if let Some(notes) = &section.speaker_notes {
        out.extend(super::list_item("Notes:", blocks(notes)?));
    }
    Ok(())
}

fn blocks(elements: &[Element]) -> Result<Vec<Block>> {
    let mut out = Vec::new();
    for element in elements {
        match element {
            Element::Heading(it) => out.push(Block::heading(it.level.into(), &inline(&it.content))),
            Element::Paragraph(it) => out.push(Block::Paragraph(inline(&it.content))),
            Element::CodeBlock(it) => out.push(Block::Paragraph(it.content.clone())),
            Element::List(it) => out.extend(items(it, &mut Vec::new())?),
            Element::TextBox(it) => out.extend(blocks(&it.content)?),
            Element::Image(it) => out.extend(it.data.clone().map(Block::Picture)),
            Element::Footnote(it) => out.extend(note(it, "")?),
            Element::Endnote(it) => out.extend(note(it, "e")?),
            Element::Table(table) => {
                let rows = table.rows.iter().map(|row| {
                    let cells = row.cells.iter().map(|cell| {
                        let (columns, rows) = (cell.col_span as usize, cell.row_span as usize);
                        Ok(grid::Cell { blocks: blocks(&cell.content)?, columns, rows })
                    });
                    cells.collect()
                });
                out.extend(grid::table(rows.collect::<Result<_>>()?)?);
            }
            _ => {}
        }
    }
    out.retain(|block| !matches!(block, Block::Paragraph(text) if text.trim().is_empty()));
    Ok(out)
}

fn note(note: &Note, series: &str) -> Result<impl Iterator<Item = Block>> {
    let label = match &note.author {
        Some(author) => format!("Comment by {author}:"),
        None => format!("[^{series}{}]:", note.id),
    };
    let blocks = blocks(&note.content)?;
    Ok(super::list_item(&label, blocks).collect::<Vec<_>>().into_iter())
}

fn inline(content: &[InlineContent]) -> String {
    let mut line = String::new();
    for part in content {
        match part {
            InlineContent::Text(span)
                if span.vertical_align == Some(VerticalAlign::Superscript) =>
            {
                super::push_raised(&mut line, &span.text);
            }
            InlineContent::Text(span) if span.strikethrough => {
                super::push_struck(&mut line, &span.text)
            }
            InlineContent::Text(span) => line += &span.text,
            InlineContent::LineBreak => line.push('\n'),
            InlineContent::FootnoteRef(it) => line += &format!("[^{}]", it.note_id),
            InlineContent::EndnoteRef(it) => line += &format!("[^e{}]", it.note_id),
            _ => {}
        }
    }
    line
}

/// `numbers` has the current number of each outer list, for markers such as `3.2`.
fn items(list: &List, numbers: &mut Vec<String>) -> Result<Vec<Block>> {
    let series = match list.style {
        Some(ListStyle::LowerAlpha) => "a",
        Some(ListStyle::UpperAlpha) => "A",
        Some(ListStyle::LowerRoman) => "i",
        Some(ListStyle::UpperRoman) => "I",
        _ => "1",
    };
    let mut out = Vec::new();
    for (item, count) in list.items.iter().zip(u64::from(list.start_number.unwrap_or(1))..) {
        let number = super::numeral(count, series);
        numbers.push(number.clone());
        let marker = match &list.marker_pattern {
            _ if !list.ordered => "-".to_owned(),
            Some(pattern) => fill(pattern, numbers),
            None => format!("{number}."),
        };
        let mut content = blocks(&item.content)?;
        if let Some(nested) = &item.nested {
            content.extend(items(nested, numbers)?);
        }
        numbers.pop();
        out.extend(super::list_item(&marker, content));
    }
    Ok(out)
}

/// Fills a pattern such as `%1.%2` from its end, since a list may start below the first level.
fn fill(pattern: &str, numbers: &[String]) -> String {
    let mut pieces: Vec<String> = pattern.split('%').map(String::from).collect();
    let mut numbers = numbers.iter().rev();
    for piece in pieces.iter_mut().skip(1).rev() {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
        *piece = numbers.next().map_or(String::new(), |number| format!("{number}{rest}"));
    }
    pieces.concat()
}
