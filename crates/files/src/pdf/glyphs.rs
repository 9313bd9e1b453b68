//! Joins the glyphs that a page draws into words.

use std::collections::{HashMap, HashSet};
use std::f64::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

use hayro::hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro::hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro::kurbo::{Affine, Point, Rect, Shape, Vec2};
use unicode_normalization::UnicodeNormalization;

use crate::layout::{Rules, Word, is_right_to_left};

/// What stands for a glyph whose font does not say which letter it is.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
/// The number of font units in an em.
const UNITS: f64 = 1000.0;
/// A gap wider than this, in ems, is a space.
const SPACE: f64 = 0.15;

/// A glyph, as it lies on the page.
struct Letter {
    text: String,
    origin: Point,
    /// The direction of its baseline, with a length of 1.
    along: Vec2,
    width: f64,
    size: f64,
}

impl Letter {
    /// How far `next` starts beyond this letter's end, and below its baseline, in ems.
    fn offset(&self, next: &Letter) -> (f64, f64) {
        let step = next.origin - self.origin;
        ((step.dot(self.along) - self.width) / self.size, self.along.cross(step) / self.size)
    }

    /// Where a rule that runs through the middle of the letter starts and ends.
    fn crossing(&self, rules: &Rules) -> Option<RangeInclusive<f64>> {
        let (top, bottom) = (self.origin.y - 0.45 * self.size, self.origin.y - 0.15 * self.size);
        rules
            .horizontal(top, bottom, self.origin.x + self.width / 2.0)
            .filter(|_| self.along.x > 0.99)
    }
}

#[derive(Default)]
pub struct Words {
    /// The letters of each finished word, and whether a space came before it.
    done: Vec<(Vec<Letter>, bool)>,
    /// The letters of the word that is being drawn.
    open: Vec<Letter>,
    /// Whether a space came before the open word.
    is_apart: bool,
}

impl Words {
    pub fn add(&mut self, run: &GlyphRun<'_, '_>, transform: Affine, clip: Rect) {
        let letters = letters(run, transform);
        let spacing = letter_spacing(&letters);
        for mut letter in letters {
            let reach =
                Rect::from_center_size(letter.origin, (2.0 * letter.size, 2.0 * letter.size));
            if letter.text.is_empty() || !reach.overlaps(clip) || clip.is_zero_area() {
                continue;
            }
            if letter.text.trim().is_empty() {
                self.close();
                self.is_apart = true;
                continue;
            }
            letter.width += spacing * letter.size;
            if let Some(last) = self.open.last_mut() {
                let (gap, drop) = last.offset(&letter);
                let is_on_top = gap * last.size < -0.7 * last.width.min(letter.width) && gap > -1.2;
                // Bold is sometimes made by drawing a letter twice.
                if last.text == letter.text
                    && last.origin.distance(letter.origin) < 0.2 * last.width
                {
                    continue;
                }
                if let Some(accented) = with_accent(&last.text, &letter.text).filter(|_| is_on_top)
                {
                    if is_accent(&last.text) {
                        *last = letter;
                    }
                    last.text = accented;
                    continue;
                }
                let follows = (-0.35..SPACE).contains(&gap)
                    && drop.abs() < 0.07
                    && (letter.size / last.size - 1.0).abs() < 0.1
                    && letter.along.dot(last.along) > 0.99;
                if !follows {
                    self.close();
                }
            }
            self.open.push(letter);
        }
    }

    /// Ends the open word. Rows of dots and underscores only guide the eye, so they are left out.
    fn close(&mut self) {
        let is_leader = |letter: &Letter| matches!(&*letter.text, "." | "_" | "…" | "·");
        let mut letters = std::mem::take(&mut self.open);
        for run in letters.chunk_by_mut(|a, b| is_leader(a) && a.text == b.text) {
            if run.len() >= 4 {
                run.iter_mut().for_each(|letter| letter.text.clear());
            }
        }
        let mut letters = letters.into_iter();
        while letters.len() > 0 {
            let part: Vec<_> = letters.by_ref().take_while(|it| !it.text.is_empty()).collect();
            if !part.is_empty() {
                self.done.push((part, std::mem::take(&mut self.is_apart)));
            }
        }
    }

    /// The words. One that was drawn twice, for a shadow or an outline, comes once.
    pub fn finish(mut self, rules: &Rules) -> Vec<Word> {
        self.close();
        let words = with_struck_text_marked(&self.done, rules);
        let mut seen = HashSet::new();
        let is_new: Vec<bool> = (words.iter())
            .map(|word| {
                let step = (0.1 * word.size).min(0.25 * word.width);
                let [x, y] = [word.origin.x, word.origin.y].map(|it| (it / step) as i32);
                let near = [-1, 0, 1]
                    .map(|dx| [-1, 0, 1].map(|dy| (x.wrapping_add(dx), y.wrapping_add(dy))));
                let is_copy =
                    near.as_flattened().iter().any(|at| seen.contains(&(*at, &*word.text)));
                !is_copy && seen.insert(((x, y), &*word.text))
            })
            .collect();
        words.into_iter().zip(is_new).filter_map(|(word, is_new)| is_new.then_some(word)).collect()
    }
}

/// Makes the words, and puts `~~` around the letters that a rule strikes out. Such a rule is about
/// as long as its letters, which a border that happens to cross some text is not.
fn with_struck_text_marked(done: &[(Vec<Letter>, bool)], rules: &Rules) -> Vec<Word> {
    let key = |rule: &RangeInclusive<f64>| [rule.start(), rule.end()].map(|it| it.to_bits());
    let mut covered = HashMap::new();
    for letter in done.iter().flat_map(|(letters, _)| letters) {
        if let Some(rule) = letter.crossing(rules) {
            *covered.entry((key(&rule), letter.origin.y as i64)).or_insert(0.0) += letter.width;
        }
    }
    let strike = |letter: &Letter| {
        let rule = if covered.is_empty() { None } else { letter.crossing(rules) }?;
        let id = (key(&rule), letter.origin.y as i64);
        (*covered.get(&id)? > 0.7 * (rule.end() - rule.start())).then_some(id)
    };
    let (mut words, mut last_strike) = (Vec::<Word>::new(), None);
    for (letters, is_apart) in done {
        for (index, part) in letters.chunk_by(|a, b| strike(a) == strike(b)).enumerate() {
            let (first, last) = (&part[0], &part[part.len() - 1]);
            let mut text: String = part.iter().map(|letter| &*letter.text).collect();
            let previous = std::mem::replace(&mut last_strike, strike(first));
            if last_strike.is_some() {
                match words.last_mut().filter(|_| previous == last_strike) {
                    Some(before) => before.text.truncate(before.text.len() - "~~".len()),
                    None => text.insert_str(0, "~~"),
                }
                text.push_str("~~");
            }
            let width =
                ((last.origin - first.origin).dot(first.along) + last.width).max(0.05 * first.size);
            let word = Word::new(text, first.origin, first.along.atan2(), width, first.size);
            words.push(Word { is_apart: *is_apart && index == 0, ..word });
        }
    }
    words
}

fn letters(run: &GlyphRun<'_, '_>, transform: Affine) -> Vec<Letter> {
    // A font that is not in the file is replaced, and each glyph is then stretched to its width.
    let stretch = |glyph: &PositionedGlyph<'_>| glyph.transform().as_coeffs()[0];
    let is_stretched = run.glyphs().windows(2).any(|it| stretch(&it[0]) != stretch(&it[1]));
    let letters = run.glyphs().iter().map(|glyph| {
        let [a, b, c, d, x, y] = (transform * glyph.transform()).as_coeffs();
        let (scale, origin) = (a.hypot(b), Point::new(x, y));
        let (along, height) = (Vec2::new(a, b) / scale, (a * d - b * c).abs() / scale);
        let advance = match &**glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let width = f64::from(advance.unwrap_or(500.0)) * if is_stretched { height } else { scale };
        let (text, size) = (text(glyph), UNITS * height);
        match run.writing_mode() {
            WritingMode::Horizontal => Letter { text, origin, along, width, size },
            WritingMode::Vertical => {
                let along = Vec2::from_angle(along.atan2() + FRAC_PI_2);
                Letter { text, origin: origin - 0.9 * size * along, along, width: size, size }
            }
        }
    });
    let is_placed =
        |it: &Letter| it.size > 1e-3 && (it.size + it.width).is_finite() && it.origin.is_finite();
    let mut letters: Vec<Letter> = letters.filter(is_placed).collect();
    // A Type 3 font has its own scale, so only its glyphs' widths show how large it is.
    if matches!(run.glyphs().first().map(|it| &**it), Some(Glyph::Type3(_))) {
        let mean = letters.iter().map(|letter| letter.width).sum::<f64>() / letters.len() as f64;
        let is_odd =
            |letter: &&mut Letter| mean > 0.0 && !(0.6..6.0).contains(&(letter.size / mean));
        letters.iter_mut().filter(is_odd).for_each(|letter| letter.size = 2.0 * mean);
    }
    letters
}

/// The extra space between all the letters of a spaced-out heading, in ems.
fn letter_spacing(letters: &[Letter]) -> f64 {
    let least = letters.windows(2).map(|pair| pair[0].offset(&pair[1]).0).fold(f64::MAX, f64::min);
    let alphabetic = letters.iter().filter(|letter| letter.text.contains(char::is_alphabetic));
    if (0.1..0.6).contains(&least) && alphabetic.count() >= 3 { least } else { 0.0 }
}

fn text(glyph: &Glyph<'_>) -> String {
    let text = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => letter.to_string(),
        Some(BfString::String(letters)) => letters,
        None => return by_shape(glyph),
    };
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text;
    }
    let mut plain = String::new();
    for letter in text.chars() {
        match letter {
            '\u{ad}' => plain.push('-'),
            '\u{200b}'..='\u{200f}' | '\u{feff}' => {}
            // The boxes and ticks of Wingdings, and the bullets that Word takes from symbol fonts.
            '\u{f06f}' | '\u{f0a8}' => plain.push('☐'),
            '\u{f078}' | '\u{f0fd}' => plain.push('☒'),
            '\u{f0fe}' => plain.push('☑'),
            '\u{f0fc}' => plain.push('✓'),
            '\u{f0a7}' | '\u{f0b7}' => plain.push('•'),
            // Ligatures, and the joined forms of Arabic letters.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => plain.extend(letter.nfkc()),
            UNKNOWN | '\u{e000}'..='\u{f8ff}' => return by_shape(glyph),
            _ if letter.is_control() => return by_shape(glyph),
            _ => plain.push(letter),
        }
    }
    // Letters are kept in their order on the page, so a right-to-left ligature is reversed.
    if plain.contains(is_right_to_left) { plain.chars().rev().collect() } else { plain }
}

/// Guesses a glyph's character when its font does not say. A space and a minus sign can be
/// recognised by their outlines, and a missed minus would change a value.
fn by_shape(glyph: &Glyph<'_>) -> String {
    let Glyph::Outline(glyph) = glyph else { return UNKNOWN.into() };
    let outline = glyph.outline();
    let bounds = outline.bounding_box();
    let is_bar = bounds.width() > 3.0 * bounds.height() && bounds.height() < 130.0;
    match () {
        () if outline.is_empty() && glyph.glyph_id().to_u32() != 0 => ' ',
        () if is_bar && (150.0..450.0).contains(&bounds.center().y) => '-',
        () => UNKNOWN,
    }
    .into()
}

const ACCENTS: [(&str, char); 9] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¨", '\u{308}'),
    ("˚", '\u{30a}'),
    ("˘", '\u{306}'),
    ("ˇ", '\u{30c}'),
    ("¸", '\u{327}'),
];

fn is_accent(text: &str) -> bool {
    ACCENTS.iter().any(|(accent, _)| *accent == text)
}

/// The accented letter, if one of the two is an accent. TeX draws an accent as a glyph of its own.
fn with_accent(first: &str, second: &str) -> Option<String> {
    let (accent, base) = if is_accent(first) { (first, second) } else { (second, first) };
    let (_, mark) = ACCENTS.iter().find(|(it, _)| *it == accent)?;
    Some(base.replace('ı', "i").chars().chain([*mark]).nfc().collect())
}
