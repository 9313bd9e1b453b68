//! A PDF's text layer, with each row of a table on one line.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow, ensure};
use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform};

/// `None` if the text would leave out a page: one that was scanned, or whose letters have no codes.
pub fn text(bytes: &[u8]) -> Result<Option<String>> {
    // The crate panics on fonts that it does not know. That is handled, so it is not printed.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let text = catch_unwind(|| pages(bytes));
    std::panic::set_hook(hook);
    text.unwrap_or_else(|_| Err(anyhow!("it is a damaged PDF")))
}

fn pages(bytes: &[u8]) -> Result<Option<String>> {
    let pdf = Document::load_mem(bytes).context("it is not a PDF, or it is damaged")?;
    ensure!(!pdf.is_encrypted(), "it is a PDF with a password");
    let (ids, mut pages) = (pdf.get_pages(), Vec::new());
    ensure!(!ids.is_empty(), "it is a PDF with no pages that can be read");
    for (number, id) in ids {
        let mut page = Page::default();
        let read = AssertUnwindSafe(|| pdf_extract::output_doc_page(&pdf, &mut page, number));
        let has_images = || pdf.get_page_images(id).is_ok_and(|images| !images.is_empty());
        if !matches!(catch_unwind(read), Ok(Ok(()))) || page.is_illegible() {
            return Ok(None);
        }
        // A scan often has a page number or a stamp as text.
        let text = page.text();
        let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_drawn = || pdf.get_page_content(id).is_ok_and(|content| content.len() > 200);
        if (letters < 40 && has_images()) || (letters == 0 && is_drawn()) {
            return Ok(None);
        }
        pages.push(text);
    }
    Ok(Some(pages.join("\n\n")).filter(|text| !text.trim().is_empty()))
}

#[derive(Default)]
struct Page {
    glyphs: Vec<Glyph>,
}

/// Placed along its own baseline, so that a page on its side reads as any other.
struct Glyph {
    /// The baseline's direction, in quarter turns.
    turn: i8,
    x: f64,
    y: f64,
    width: f64,
    size: f64,
    text: String,
}

impl Page {
    /// A font with no map to Unicode gives nothing, or control codes.
    fn is_illegible(&self) -> bool {
        let is_lost = |c: char| (c.is_control() && !c.is_whitespace()) || c == '\u{fffd}';
        let lost = self.glyphs.iter().filter(|it| it.text.is_empty() || it.text.contains(is_lost));
        lost.count() * 10 > self.glyphs.len()
    }

    /// A file may draw a table column by column, so the order is that of the page, not the file.
    fn text(mut self) -> String {
        self.glyphs.sort_by(|a, b| a.turn.cmp(&b.turn).then(b.y.total_cmp(&a.y)));
        let is_level =
            |a: &Glyph, b: &Glyph| a.turn == b.turn && a.y - b.y < a.size.min(b.size) * 0.3;
        self.glyphs.chunk_by_mut(is_level).map(line).collect::<Vec<_>>().join("\n")
    }
}

/// A wide gap becomes two spaces, which keeps the cells `2` and `50` from reading as one number.
fn line(glyphs: &mut [Glyph]) -> String {
    glyphs.sort_by(|a, b| a.x.total_cmp(&b.x));
    let (mut line, mut last) = (String::new(), None::<&Glyph>);
    for glyph in glyphs.iter().filter(|glyph| !glyph.text.trim().is_empty()) {
        if let Some(last) = last {
            // Bold is sometimes made by drawing a letter twice.
            if last.text == glyph.text && glyph.x - last.x < last.width * 0.2 {
                continue;
            }
            line.push_str(match (glyph.x - last.x - last.width) / glyph.size {
                0.8.. => "  ",
                0.15.. => " ",
                _ => "",
            });
        }
        line.push_str(&glyph.text);
        last = Some(glyph);
    }
    line
}

type Done = Result<(), OutputError>;

impl OutputDev for Page {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Done {
        let turn = (at.m12.atan2(at.m11) / std::f64::consts::FRAC_PI_2).round();
        let (sin, cos) = (turn * std::f64::consts::FRAC_PI_2).sin_cos();
        self.glyphs.push(Glyph {
            turn: (turn as i8).rem_euclid(4),
            x: at.m31 * cos + at.m32 * sin,
            y: at.m32 * cos - at.m31 * sin,
            width: width * size * at.m11.hypot(at.m12),
            size: size * at.m21.hypot(at.m22),
            text: text.to_owned(),
        });
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Done {
        Ok(())
    }

    fn end_page(&mut self) -> Done {
        Ok(())
    }

    fn begin_word(&mut self) -> Done {
        Ok(())
    }

    fn end_word(&mut self) -> Done {
        Ok(())
    }

    fn end_line(&mut self) -> Done {
        Ok(())
    }
}
