//! Microsoft Office files, which `office_oxide` parses. Workbooks are passed on to [`sheets`].

use std::io::Cursor;

use office_oxide::ir::{Element, InlineContent, List, ListStyle, Note, Section, VerticalAlign};
use office_oxide::options::ParseOptions;
use office_oxide::{Document, DocumentFormat};

use super::numbering::numeral;
use super::numbers::Cells;
use super::package::Package;
use super::{Block, grid, sheets, word};
use crate::error::{Error, Result};
use crate::limits::{INFLATED_BYTES, INFLATED_PART_BYTES, TEXT_BYTES};

pub fn read(bytes: &[u8], format: DocumentFormat) -> Result<Vec<Block>> {
    let document = open(bytes, format)?;
    if let Some(workbook) = sheets::of_office(&document, bytes, Cells::Shown)? {
        return Ok(sheets::blocks(workbook));
    }
    if let Some(loss) = document.damage().iter().find(|damage| damage.is_loss()) {
        return Err(Error::damaged("an Office file", loss));
    }
    let has_slides = matches!(format, DocumentFormat::Pptx | DocumentFormat::Ppt);
    // The parser miscounts the items of a `.doc` file's lists, and no number is better than a wrong one.
    let writer = Writer { has_numbers: format != DocumentFormat::Doc };
    let (mut blocks, mut margins) = (Vec::new(), Vec::new());
    for section in &document.to_ir().sections {
        blocks.extend(has_slides.then_some(Block::NewPage));
        blocks.extend(section.hidden.then(|| Block::Paragraph("(hidden)".into())));
        writer.section(section, &mut margins, &mut blocks)?;
    }
    Ok(blocks)
}

pub fn open(bytes: &[u8], format: DocumentFormat) -> Result<Document> {
    let bytes = match format {
        DocumentFormat::Docx => word::simplified(bytes)?,
        DocumentFormat::Xlsx => sheets::with_runs_marked(bytes)?,
        DocumentFormat::Pptx => Package::open(bytes).map(|_| bytes.to_vec())?,
        DocumentFormat::Doc => word::check_binary(bytes).map(|()| bytes.to_vec())?,
        _ => bytes.to_vec(),
    };
    let mut options = ParseOptions::default();
    options.limits.part_bytes = INFLATED_PART_BYTES as u64;
    options.limits.package_bytes = INFLATED_BYTES as u64;
    options.limits.text_chars = TEXT_BYTES;
    (options.include_hidden_text, options.include_deleted_text) = (false, false);
    Document::from_reader_with(Cursor::new(bytes), format, &options).map_err(|error| {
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

struct Writer {
    /// Whether numbered lists keep their numbers.
    has_numbers: bool,
}

impl Writer {
    /// `margins` has the headers and footers that were written already, which are not repeated.
    fn section<'a>(
        &self,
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
            out.extend(self.blocks(elements)?);
        }
        if let Some(notes) = &section.speaker_notes {
            out.extend(super::list_item("Notes:", self.blocks(notes)?));
        }
        Ok(())
    }

    fn blocks(&self, elements: &[Element]) -> Result<Vec<Block>> {
        let mut out = Vec::new();
        for element in elements {
            match element {
                Element::Heading(it) => {
                    out.push(Block::heading(it.level.into(), &inline(&it.content)))
                }
                Element::Paragraph(it) => out.push(Block::Paragraph(inline(&it.content))),
                Element::CodeBlock(it) => out.push(Block::Paragraph(it.content.clone())),
                Element::List(it) => out.extend(self.items(it)?),
                Element::TextBox(it) => out.extend(self.blocks(&it.content)?),
                Element::Image(it) => out.extend(it.data.clone().map(Block::Picture)),
                Element::Footnote(it) => out.extend(self.note(it, "")?),
                Element::Endnote(it) => out.extend(self.note(it, "e")?),
                Element::Table(table) => {
                    out.extend(table.caption.clone().map(Block::Paragraph));
                    let rows = table.rows.iter().map(|row| {
                        let cells = row.cells.iter().map(|cell| {
                            let (columns, rows) = (cell.col_span as usize, cell.row_span as usize);
                            Ok(grid::Cell { blocks: self.blocks(&cell.content)?, columns, rows })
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

    fn note(&self, note: &Note, series: &str) -> Result<Vec<Block>> {
        let label = match &note.author {
            Some(author) => format!("Comment by {author}:"),
            None => format!("[^{series}{}]:", note.id),
        };
        Ok(super::list_item(&label, self.blocks(&note.content)?).collect())
    }

    fn items(&self, list: &List) -> Result<Vec<Block>> {
        let series = match list.style {
            Some(ListStyle::LowerAlpha) => "a",
            Some(ListStyle::UpperAlpha) => "A",
            Some(ListStyle::LowerRoman) => "i",
            Some(ListStyle::UpperRoman) => "I",
            _ => "1",
        };
        let mut out = Vec::new();
        for (item, count) in list.items.iter().zip(u64::from(list.start_number.unwrap_or(1))..) {
            let marker = match list.ordered && self.has_numbers {
                true => format!("{}{}", numeral(count, series), list.ordered_delimiter()),
                false => "-".to_owned(),
            };
            let mut content = self.blocks(&item.content)?;
            if let Some(nested) = &item.nested {
                content.extend(self.items(nested)?);
            }
            out.extend(super::list_item(&marker, content));
        }
        Ok(out)
    }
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
