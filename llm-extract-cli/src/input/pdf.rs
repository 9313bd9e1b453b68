//! A PDF's text layer, with each row of a table on one line.

use std::panic::catch_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow, ensure};
use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};

/// `None` if the text would leave out a page: one that was scanned, or that cannot be put in order.
pub fn text(bytes: &[u8]) -> Result<Option<String>> {
    // One file that trips the crate must not end a run over many.
    catch_unwind(|| pages(bytes)).unwrap_or_else(|_| Err(anyhow!("it is a damaged PDF")))
}

fn pages(bytes: &[u8]) -> Result<Option<String>> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => anyhow!("it is a PDF with a password"),
        LoadPdfError::Invalid => anyhow!("it is not a PDF, or it is damaged"),
    })?;
    ensure!(!pdf.pages().is_empty(), "it is a PDF with no pages that can be read");

    // A warning means that something was not drawn, such as the text in a font that did not load.
    let is_partial = Arc::new(AtomicBool::new(false));
    let warned = is_partial.clone();
    let warning_sink = Arc::new(move |_| warned.store(true, Ordering::Relaxed));
    let settings = InterpreterSettings { warning_sink, ..InterpreterSettings::default() };
    let (cache, mut pages) = (InterpreterCache::new(), Vec::new());
    for source in pdf.pages().iter() {
        let everywhere = Rect::new(-1e6, -1e6, 1e6, 1e6);
        let mut context =
            Context::new(Affine::IDENTITY, everywhere, &cache, pdf.xref(), settings.clone());
        let mut page = Page::default();
        interpret_page(source, &mut context, &mut page);
        if is_partial.load(Ordering::Relaxed) || page.is_picture() || page.is_illegible() {
            return Ok(None);
        }
        pages.push(page.text());
    }
    Ok(Some(pages.join("\n\n")).filter(|text| !text.trim().is_empty()))
}

#[derive(Default)]
struct Page {
    glyphs: Vec<Glyph>,
    has_image: bool,
    /// The lines and curves that were drawn.
    strokes: usize,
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
    /// A scan often has a page number or a stamp as text. Letters may also be drawn as curves.
    fn is_picture(&self) -> bool {
        let letters = self.glyphs.iter().filter(|it| it.text.contains(char::is_alphanumeric));
        letters.count() < 40 && (self.has_image || self.strokes > 500)
    }

    /// A font with no map to Unicode gives nothing, or control codes. Hebrew and Arabic would come
    /// out backwards.
    fn is_illegible(&self) -> bool {
        let is_lost = |c: char| {
            let is_right_to_left = matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
            (c.is_control() && !c.is_whitespace()) || c == '\u{fffd}' || is_right_to_left
        };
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

/// A glyph's own units in the size of its font.
const UNITS: f64 = 1000.0;

impl Device<'_> for Page {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let [a, b, c, d, x, y] = (props.transform * glyph.transform()).as_coeffs();
            let turn = (b.atan2(a) / std::f64::consts::FRAC_PI_2).round();
            let (sin, cos) = (turn * std::f64::consts::FRAC_PI_2).sin_cos();
            let width = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let is_in_rows = run.writing_mode() == WritingMode::Horizontal;
            self.glyphs.push(Glyph {
                turn: (turn as i8).rem_euclid(4),
                x: x * cos + y * sin,
                y: y * cos - x * sin,
                width: f64::from(width.unwrap_or_default()) * a.hypot(b),
                size: UNITS * c.hypot(d),
                text: match glyph.as_unicode().filter(|_| is_in_rows) {
                    Some(BfString::Char(letter)) => letter.into(),
                    Some(BfString::String(letters)) => letters,
                    None => char::REPLACEMENT_CHARACTER.into(),
                },
            });
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_image = true;
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.strokes += path.elements().len();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
