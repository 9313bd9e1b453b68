//! Decides what on a page needs OCR, and adds what OCR reads there to the page's own words.

use std::collections::{HashMap, HashSet};

use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect};

use super::canvas::Canvas;
use super::glyphs::UNKNOWN;
use super::render;
use crate::error::Result;
use crate::layout::{self, Marks, Word};
use crate::options::{Method, Options};
use crate::scan::{self, Outcome, Role};

/// Pictures that cover less of a page than this are logos and the like.
const LOGO_SHARE: f64 = 0.025;
/// A page with fewer letters than this has a page number or a stamp, but no text of its own.
const FEW_LETTERS: usize = 400;

pub struct PageRead {
    pub marks: Marks,
    pub method: Method,
    /// Whether the page's picture should be sent to a model that takes images.
    pub is_shown: bool,
}

/// The parts of a page that may hold text which its words lack.
struct Regions {
    bounds: Vec<Rect>,
    role: Role,
    /// Pixels per point.
    scale: f64,
    /// Identifies the images and their places, so that their words can be reused on a later page.
    /// `None` if a region is not an image.
    key: Option<Vec<(u128, [i64; 4])>>,
}

pub struct Ocr<'a> {
    options: &'a Options,
    /// What was read in earlier pages' images, so that a letterhead is read once.
    seen: HashMap<Vec<(u128, [i64; 4])>, Outcome>,
}

impl<'a> Ocr<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, seen: HashMap::new() }
    }

    pub fn complete(&mut self, page: &Page<'_>, mut canvas: Canvas) -> Result<PageRead> {
        let is_forced = matches!(self.options.method, Some(Method::Ocr | Method::Picture));
        let has_layer = !is_forced && adopt_text_layer(&mut canvas);
        let regions = match self.options.method {
            Some(Method::Text) => None,
            _ if is_forced || is_illegible(&canvas) => {
                (canvas.words, canvas.rules) = (Vec::new(), Vec::new());
                Some(Regions { bounds: vec![canvas.page], role: Role::Page, scale: 4.2, key: None })
            }
            _ => regions(&canvas),
        };
        let has_unknown = canvas.words.iter().any(|word| word.text.contains(UNKNOWN));
        let mut read = PageRead {
            marks: Marks { words: canvas.words, rules: canvas.rules },
            method: if has_layer { Method::Ocr } else { Method::Text },
            is_shown: self.options.method.is_none() && (has_layer || has_unknown),
        };
        let Some(regions) = regions else { return Ok(read) };

        let known = regions.key.as_ref().and_then(|key| self.seen.get(key)).cloned();
        let is_repeated = known.is_some() && regions.role != Role::Page;
        let outcome = match known {
            Some(outcome) => outcome,
            None => self.recognise(page, &regions, &read.marks.words)?,
        };
        self.seen.extend(regions.key.map(|key| (key, outcome.clone())));
        read.method = read.method.max(outcome.method);
        read.is_shown |= outcome.is_shown && !is_repeated;
        merge(&mut read.marks, outcome.marks);
        Ok(read)
    }

    /// What OCR reads in the regions, without the words that the page already has as text.
    fn recognise(&self, page: &Page<'_>, regions: &Regions, own: &[Word]) -> Result<Outcome> {
        let whole = regions.bounds.iter().fold(regions.bounds[0], |all, it| all.union(*it));
        let whole = whole.inflate(6.0, 6.0).intersect(super::size(page).to_rect());
        let scale = regions.scale.min(f64::from(scan::LONGEST_SIDE) / whole.size().max_side());
        let to_page = Affine::translate(whole.origin().to_vec2()) * Affine::scale(1.0 / scale);
        let is_new = |word: &Word| {
            let middle = word.bounds.center();
            let is_same = |it: &Word| {
                it.bounds.inflate(1.0, 1.0).contains(middle)
                    && it.size < 2.5 * word.size
                    && is_legible(it)
            };
            regions.bounds.iter().any(|it| it.contains(middle)) && !own.iter().any(is_same)
        };
        let draw = || render::draw(page, whole, scale).map(Into::into);
        scan::recognise(draw, regions.role, to_page, is_new, self.options)
    }
}

/// Uses the invisible words over a scan as its text, so that the scan needs no OCR. Invisible words
/// anywhere else are ignored.
fn adopt_text_layer(canvas: &mut Canvas) -> bool {
    let mut layer = std::mem::take(&mut canvas.invisible);
    let is_over = |word: &Word, bounds: Rect| bounds.contains(word.bounds.center());
    let pictures = canvas.images.iter().map(|it| it.bounds).chain(canvas.outlines.iter().copied());
    let Some(covered) = pictures.reduce(|all, it| all.union(it)) else { return false };
    layer.retain(|word| is_over(word, covered));
    if layer.is_empty() || layer.iter().filter(|word| !is_legible(word)).count() * 10 > layer.len()
    {
        return false;
    }
    layout::straighten(&mut layer);
    let text = layer.iter().fold(layer[0].bounds, |all, word| all.union(word.bounds));
    // One or two lines are only a stamp, so the rest of the scan still needs OCR.
    let across = Affine::rotate(-layer[0].angle);
    let lines: HashSet<i64> =
        layer.iter().map(|it| ((across * it.origin).y / layer[0].size) as i64).collect();
    if lines.len() > 2 {
        canvas.images.retain(|image| !image.bounds.overlaps(text));
        canvas.outlines.clear();
    }
    let mut marks = Marks { words: std::mem::take(&mut canvas.words), rules: Vec::new() };
    merge(&mut marks, Marks { words: layer, rules: Vec::new() });
    canvas.words = marks.words;
    true
}

fn is_legible(word: &Word) -> bool {
    !word.text.contains(UNKNOWN)
}

/// Whether so many of the page's letters are unknown that all of it needs OCR.
fn is_illegible(canvas: &Canvas) -> bool {
    let letters = canvas.words.iter().flat_map(|word| word.text.chars());
    let (unknown, all) =
        letters.fold((0, 0), |(unknown, all), it| (unknown + usize::from(it == UNKNOWN), all + 1));
    canvas.has_lost_font || unknown * 5 > all || (all == 0 && canvas.has_pattern)
}

fn regions(canvas: &Canvas) -> Option<Regions> {
    let letters: usize = canvas.words.iter().map(|word| word.text.len()).sum();
    // A scan may be cut into strips, so a wide image counts however small its height is.
    let may_hold_text = |bounds: Rect, resolution: f64| {
        let (short, long) = (bounds.size().min_side(), bounds.size().max_side());
        resolution > 0.5 && long > 24.0 && (short > 6.0 || canvas.images.len() > 20)
    };
    let images: Vec<_> =
        canvas.images.iter().filter(|it| may_hold_text(it.bounds, it.resolution)).collect();
    let mut bounds: Vec<Rect> = images.iter().map(|image| image.bounds).collect();
    let share = bounds.iter().map(Rect::area).sum::<f64>() / canvas.page.area();

    // A word of which some letters are unknown is read again. A symbol on its own is not.
    let is_garbled = |word: &&Word| !is_legible(word) && word.text.chars().count() > 1;
    bounds.extend(canvas.words.iter().filter(is_garbled).map(|word| word.bounds));
    let has_garbled_words = bounds.len() > images.len();
    let has_outlines = canvas.outlines.len() >= 12 || (letters == 0 && !canvas.outlines.is_empty());
    if has_outlines {
        bounds
            .extend(canvas.outlines.iter().map(|it| it.inflate(2.0 * it.height().min(12.0), 3.0)));
        bounds.dedup();
    }
    let role = match () {
        () if letters < FEW_LETTERS && (share > 0.5 || canvas.outlines.len() > 40) => Role::Page,
        () if share > LOGO_SHARE || has_garbled_words || canvas.outlines.len() > 100 => {
            Role::Figure
        }
        () => Role::Logo,
    };
    // Tesseract reads best at 200 to 300 dots to an inch.
    let is_only_images = bounds.len() == images.len();
    let finest = images.iter().map(|image| image.resolution).fold(0.0, f64::max);
    let scale = if is_only_images { finest.clamp(2.8, 4.2) } else { 4.2 };
    let place = |Rect { x0, y0, x1, y1 }| [x0, y0, x1, y1].map(|it| it as i64);
    let key = is_only_images.then(|| images.iter().map(|it| (it.key, place(it.bounds))).collect());
    (!bounds.is_empty()).then_some(Regions { bounds, role, scale, key })
}

/// Adds words that were recognised to those that the page draws. They replace garbled words.
fn merge(marks: &mut Marks, found: Marks) {
    let Some(angle) = found.words.first().map(|word| word.angle) else { return };
    let is_replaced =
        |word: &Word| found.words.iter().any(|it| word.bounds.contains(it.bounds.center()));
    marks.words.retain(|word| is_legible(word) || !is_replaced(word));
    // Text that was typed onto a tilted scan belongs to the scan's rows, so it is given the scan's
    // tilt.
    if found.words.len() > marks.words.len() && angle.abs() < 0.2 {
        marks.words.iter_mut().filter(|it| it.angle.abs() < 0.01).for_each(|it| it.angle = angle);
    }
    marks.words.extend(found.words);
    marks.rules.extend(found.rules);
}
