//! Reads a PDF page by page: its text, its form fields, and by OCR the pictures that may hold text.

mod attachments;
mod canvas;
mod cost;
mod fields;
mod glyphs;
mod inflation;
mod pictures;
mod render;
mod ticks;

use std::sync::Arc;

use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::object::{Dict, Object};
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::kurbo::Size;
pub use render::draw_page;

use self::canvas::Canvas;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::limits;
use crate::picture::Picture;
use crate::reader::Reader;

pub fn read(reader: &mut Reader<'_>, bytes: Vec<u8>) -> Result<()> {
    let bytes = Arc::new(bytes);
    inflation::check_before_parsing(&bytes)?;
    let pdf = load(&bytes)?;
    check_structure(&pdf)?;
    inflation::check(&pdf)?;
    cost::check(&pdf)?;

    let (cache, mut layout) = (InterpreterCache::new(), Layout::default());
    let mut ocr = pictures::Ocr::new(reader.options);
    for (index, page) in pdf.pages().iter().enumerate() {
        let within_page = |error: Error| error.within(format_args!("page {}", index + 1));
        let canvas = Canvas::draw(page, &cache).map_err(within_page)?;
        let read = ocr.complete(page, canvas).map_err(within_page)?;
        let mut text = layout.page(read.marks);
        for comment in fields::comments(page) {
            text.append("\n\n", &format!("Comment: {comment}").into());
        }
        let view = Picture::PdfPage { pdf: bytes.clone(), index };
        reader.record_method(read.method, read.is_shown.then(|| view.clone()));
        reader.write_page(text, view, size(page))?;
    }
    attachments::read(reader, &pdf)
}

fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_default()
}

fn load(bytes: &Arc<Vec<u8>>) -> Result<Pdf> {
    Pdf::new(bytes.clone()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => {
            Error::unsupported("it is a PDF with a password: save it without one")
        }
        LoadPdfError::Invalid => Error::damaged("a PDF", "its pages cannot be found"),
    })
}

/// Refuses a PDF that has lost pages, or whose pages are only a placeholder for a dynamic form.
fn check_structure(pdf: &Pdf) -> Result<()> {
    let catalog = catalog(pdf);
    if catalog.get::<bool>(b"NeedsRendering") == Some(true) {
        return Err(Error::unsupported("it is a dynamic XFA form: print it to a plain PDF"));
    }
    let found = pdf.pages().len();
    limits::check(found, limits::PAGES, "pages")?;
    // The parser recovers what it can from a file that was cut short, and does not say so.
    let stated = catalog.get::<Dict<'_>>(b"Pages").and_then(|pages| pages.get::<usize>(b"Count"));
    let is_lost = |page: &&Page<'_>| {
        page.raw().get_ref(b"Contents").is_some()
            && page.raw().get::<Object<'_>>(b"Contents").is_none()
    };
    let (whole, stated) =
        (found - pdf.pages().iter().filter(is_lost).count(), stated.unwrap_or(1).max(found));
    if whole < stated.max(1) {
        return Err(Error::damaged(
            "a PDF",
            format_args!("{whole} of its {stated} pages can be read"),
        ));
    }
    Ok(())
}

/// The page's size as it is shown, in points.
fn size(page: &Page<'_>) -> Size {
    let (width, height) = page.render_dimensions();
    Size::new(f64::from(width).max(1.0), f64::from(height).max(1.0))
}
