//! Reads the words in a picture: a scan, a photo, or a picture inside a document.

mod clean;
mod mend;
mod tesseract;

use std::sync::Arc;

use hayro::kurbo::{Affine, Size, Vec2};
use image::{DynamicImage, GrayImage};

use self::tesseract::{Recognised, Segmentation};
use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Layout, Marks, Word};
use crate::options::{Method, Options};
use crate::picture::{self, Picture};
use crate::reader::Reader;

/// The most pixels on a side of what Tesseract is given.
pub const LONGEST_SIDE: u32 = 5000;
/// Tesseract's confidence, out of 100, above which a word is seldom wrong.
const CONFIDENT: f64 = 80.0;
/// The mean confidence below which a picture's words are mostly noise.
const LEGIBLE: f64 = 60.0;

/// A picture's role in its document, which decides how much effort OCR spends on it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is the page.
    Page,
    /// It is a large picture among text.
    Figure,
    /// It is small. Its words are taken if they are clear, and it never makes a document fail.
    Logo,
}

#[derive(Clone)]
pub struct Outcome {
    pub marks: Marks,
    pub method: Method,
    /// Whether the picture should be sent to a model that takes images.
    pub is_shown: bool,
}

impl Outcome {
    fn without_words(method: Method, is_shown: bool) -> Self {
        Self { marks: Marks::default(), method, is_shown }
    }
}

/// Reads an image file, with a page for each of its frames.
pub fn read(reader: &mut Reader<'_>, bytes: Vec<u8>) -> Result<()> {
    if reader.options.method == Some(Method::Text) {
        return Err(Error::unsupported("it is an image, and only text was asked for"));
    }
    let (file, mut layout) = (Arc::new(bytes), Layout::default());
    for directory in picture::frames(&file)? {
        let image = picture::shrink(picture::decode(&file, directory)?, LONGEST_SIDE);
        let size = Size::new(image.width().into(), image.height().into());
        let outcome =
            recognise(|| Ok(image), Role::Page, Affine::IDENTITY, |_| true, reader.options)?;
        let view = Picture::Frame { file: file.clone(), directory };
        reader.record_method(outcome.method, outcome.is_shown.then(|| view.clone()));
        reader.write_page(layout.page(outcome.marks), view, size)?;
    }
    Ok(())
}

/// Reads a picture that stands in the flow of a document or a mail.
pub fn read_embedded(reader: &mut Reader<'_>, bytes: Vec<u8>) -> Result<()> {
    if reader.options.method == Some(Method::Text) {
        return Ok(());
    }
    let image = match picture::decode(&bytes, None) {
        Ok(image) => picture::shrink(image, LONGEST_SIDE),
        Err(error) if error.kind() == ErrorKind::TooLarge => return Err(error),
        // Such as a chart in one of Windows' vector formats.
        Err(_) => {
            return reader.write("\n\n", &"[A picture that could not be read]".to_owned().into());
        }
    };
    let (width, height) = (image.width(), image.height());
    if width < 48 || height < 12 {
        return Ok(());
    }
    let role = match () {
        () if width * height < 80_000 => Role::Logo,
        () if width.min(height) < 1000 => Role::Figure,
        () => Role::Page,
    };
    let outcome = recognise(|| Ok(image), role, Affine::IDENTITY, |_| true, reader.options)?;
    let picture = Picture::Frame { file: Arc::new(bytes), directory: None };
    reader.record_method(outcome.method, outcome.is_shown.then_some(picture));
    // The word boxes are dropped, since this format has no fixed page to place them on.
    reader.write("\n\n", &Layout::default().page(outcome.marks).string.into())
}

/// Reads the picture that `draw` gives. `to_page` takes its pixels to the page's coordinates, and
/// only the words that are `wanted` there are kept.
pub fn recognise(
    draw: impl FnOnce() -> Result<DynamicImage>,
    role: Role,
    to_page: Affine,
    wanted: impl Fn(&Word) -> bool,
    options: &Options,
) -> Result<Outcome> {
    let unread = match role {
        Role::Logo => Outcome::without_words(Method::Text, false),
        _ => Outcome::without_words(Method::Picture, true),
    };
    if options.method == Some(Method::Picture) {
        return Ok(unread);
    }
    let image = DynamicImage::from(picture::on_white(draw()?)).into_luma8();
    if clean::is_blank(&image) {
        return Ok(Outcome::without_words(Method::Text, false));
    }
    let is_paper = clean::is_paper(&image);
    let Some(mut best) = best_reading(image, role, options)? else {
        return match options.method {
            Some(Method::Ocr) => Err(Error::new(
                ErrorKind::Ocr,
                "OCR needs the program `tesseract`: install `tesseract-ocr`",
            )),
            _ => Ok(unread),
        };
    };
    best.transform(to_page);
    best.words.retain(|(word, _)| wanted(word));
    let is_legible = best.confidence() > LEGIBLE;
    // On paper, many words that make no sense are handwriting, or a language that was not named.
    if role == Role::Page && is_paper && !is_legible && best.words.len() >= 15 {
        return Ok(unread);
    }
    best.words.retain(|(word, confidence)| {
        let letters = word.text.chars().filter(|it| it.is_alphanumeric()).count();
        match role != Role::Logo && is_legible {
            true => letters > 0 || *confidence > 50.0,
            false => letters > 1 && *confidence > CONFIDENT,
        }
    });
    let words: Vec<Word> = best.words.into_iter().map(|(word, _)| word).collect();
    // A logo with only a name in it is not worth sending with every request. One with a number is.
    let is_shown = role != Role::Logo || words.iter().any(Word::is_number);
    let method = if words.is_empty() && role != Role::Page { Method::Text } else { Method::Ocr };
    Ok(Outcome { marks: Marks { words, rules: best.rules }, method, is_shown })
}

/// Reads the picture as rows of text, which suits tables. If that goes badly, the picture is turned
/// upright, and then left to Tesseract's own search for columns. `None` if Tesseract is missing.
fn best_reading(image: GrayImage, role: Role, options: &Options) -> Result<Option<Recognised>> {
    let attempt = |quarter_turns: u32, segmentation| -> Result<Option<Recognised>> {
        let (mut upright, to_image) = clean::upright(&image, quarter_turns);
        let is_rows = matches!(segmentation, Segmentation::Rows);
        let rules = if is_rows { clean::erase_rules(&mut upright) } else { Vec::new() };
        let Some(words) = tesseract::words(&upright, segmentation, options)? else {
            return Ok(None);
        };
        let mut found = Recognised { words, rules };
        let unsure = found.words.iter().filter(|(word, it)| word.text.len() > 2 && *it < 50.0);
        if is_rows && role != Role::Logo && found.confidence() > LEGIBLE && unsure.count() >= 3 {
            let others = tesseract::words(&upright, Segmentation::Scattered, options)?;
            mend::take_more_confident(&mut found.words, others.unwrap_or_default());
        }
        mend::words(&mut found.words, &upright, &found.rules);
        found.transform(to_image);
        Ok(Some(found))
    };
    let Some(mut best) = attempt(0, Segmentation::Rows)? else { return Ok(None) };
    if role != Role::Page || best.confidence() > CONFIDENT {
        return Ok(Some(best));
    }
    let turns = match best.confidence() < LEGIBLE {
        true => tesseract::orientation(&image, options)?.map_or(vec![1, 2, 3], |turn| vec![turn]),
        false => Vec::new(),
    };
    let mut best_turn = 0;
    for turn in turns.into_iter().filter(|&turn| turn != 0) {
        if let Some(other) =
            attempt(turn, Segmentation::Rows)?.filter(|it| it.score() > best.score())
        {
            (best, best_turn) = (other, turn);
        }
        if best.confidence() > CONFIDENT {
            return Ok(Some(best));
        }
    }
    let other = attempt(best_turn, Segmentation::Automatic)?;
    Ok(Some(other.filter(|it| it.score() > best.score()).unwrap_or(best)))
}

impl Recognised {
    /// The mean confidence of its letters.
    fn confidence(&self) -> f64 {
        let letters: usize = self.words.iter().map(|(word, _)| word.text.len()).sum();
        let sum: f64 = self.words.iter().map(|(word, it)| word.text.len() as f64 * it).sum();
        sum / letters.max(1) as f64
    }

    /// How many letters were read with confidence.
    fn score(&self) -> usize {
        self.words.iter().filter(|(_, it)| *it > CONFIDENT).map(|(word, _)| word.text.len()).sum()
    }

    /// Moves, turns and scales all that was found.
    fn transform(&mut self, by: Affine) {
        let [a, b, ..] = by.as_coeffs();
        let axis = Vec2::new(a, b);
        for (word, _) in &mut self.words {
            word.origin = by * word.origin;
            word.bounds = by.transform_rect_bbox(word.bounds);
            word.angle += axis.atan2();
            word.width *= axis.length();
            word.size *= axis.length();
        }
        self.rules.iter_mut().for_each(|rule| *rule = by * *rule);
    }
}
