//! A word on a page, and the cells and lines that words form.

use hayro::kurbo::{Affine, Point, Rect};

use crate::text::Text;

#[derive(Clone, Debug)]
pub struct Word {
    /// Its letters, from left to right as they stand on the page.
    pub text: String,
    /// The start of its baseline.
    pub origin: Point,
    /// The direction of its baseline, in radians, clockwise from the `x` axis.
    pub angle: f64,
    pub width: f64,
    pub size: f64,
    /// Its box on the page. Unlike `origin`, this stays as it is when the page is turned.
    pub bounds: Rect,
    /// Whether it is known to start a new word, and not to continue the one before it.
    pub is_apart: bool,
}

impl Word {
    pub fn new(text: String, origin: Point, angle: f64, width: f64, size: f64) -> Self {
        let place = Affine::translate(origin.to_vec2()) * Affine::rotate(angle);
        let bounds = place.transform_rect_bbox(Rect::new(0.0, -0.8 * size, width, 0.2 * size));
        Self { text, origin, angle, width, size, bounds, is_apart: true }
    }

    pub fn left(&self) -> f64 {
        self.origin.x
    }

    pub fn right(&self) -> f64 {
        self.origin.x + self.width
    }

    pub fn is_number(&self) -> bool {
        is_number(self.text.chars())
    }

    pub fn starts_in_lower_case(&self) -> bool {
        // Scripts without capitals count, since any of their words may continue a sentence.
        self.text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
    }
}

/// Whether digits are at least as many as letters, as in an amount, a date or a code.
fn is_number(text: impl Iterator<Item = char>) -> bool {
    let (digits, letters) = text.fold((0, 0), |(digits, letters), c| {
        (digits + usize::from(c.is_numeric()), letters + usize::from(c.is_alphabetic()))
    });
    digits > 0 && digits >= letters
}

pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && !c.is_numeric()
}

/// A horizontal range.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub left: f64,
    pub right: f64,
}

impl Extent {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right
    }

    pub fn union(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }
}

/// Words with no more than a space between them: a table's cell, or a line of a paragraph.
#[derive(Clone, Debug)]
pub struct Cell {
    /// At least one.
    pub words: Vec<Word>,
    pub extent: Extent,
    pub baseline: f64,
    pub top: f64,
    pub size: f64,
}

impl Cell {
    pub fn new(word: Word) -> Self {
        Self {
            extent: Extent { left: word.left(), right: word.right() },
            baseline: word.origin.y,
            top: word.origin.y - word.size,
            size: word.size,
            words: vec![word],
        }
    }

    pub fn push(&mut self, word: Word) {
        self.extent.right = self.extent.right.max(word.right());
        self.size = self.size.max(word.size);
        self.words.push(word);
    }

    pub fn is_number(&self) -> bool {
        is_number(self.words.iter().flat_map(|word| word.text.chars()))
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.words[0].starts_in_lower_case()
    }

    /// Its words in the order in which they are read.
    pub fn text(&self) -> Text {
        let mut words: Vec<&Word> = self.words.iter().collect();
        let is_reversed = |word: &Word| word.text.contains(is_right_to_left);
        if words.iter().any(|word| is_reversed(word)) {
            reverse_except(&mut words, |word| !is_reversed(word) && !word.is_number());
        }
        let mut text = Text::default();
        for word in words {
            text.push(if text.is_empty() { "" } else { " " });
            if is_reversed(word) {
                let mut letters: Vec<char> = word.text.chars().collect();
                reverse_except(&mut letters, |&c| c.is_alphanumeric() && !is_right_to_left(c));
                text.push_word(&String::from_iter(letters), word.bounds);
            } else {
                text.push_word(&word.text, word.bounds);
            }
        }
        text
    }
}

/// Reverses the items, except within each run of those that read from left to right.
fn reverse_except<T>(items: &mut [T], is_left_to_right: impl Fn(&T) -> bool) {
    items.reverse();
    items.chunk_by_mut(|a, b| is_left_to_right(a) && is_left_to_right(b)).for_each(<[T]>::reverse);
}

/// The cells that stand on one baseline, from left to right. There is at least one.
#[derive(Clone, Debug)]
pub struct Line {
    pub cells: Vec<Cell>,
    pub baseline: f64,
    pub top: f64,
    pub size: f64,
}

impl Line {
    pub fn new(cells: Vec<Cell>) -> Option<Self> {
        let longest = cells.iter().max_by_key(|cell| cell.words.len())?;
        let top = cells.iter().map(|cell| cell.top).fold(f64::INFINITY, f64::min);
        Some(Self { baseline: longest.baseline, size: longest.size, top, cells })
    }

    /// The distance from the line `above` to this one, in ems. Single spacing is about 1.2.
    pub fn pitch(&self, above: &Line) -> f64 {
        1.0 + (self.top - above.baseline) / self.size.max(above.size)
    }

    pub fn has_number(&self) -> bool {
        self.cells.iter().any(Cell::is_number)
    }

    /// The line's text. Two spaces separate its cells, which keeps `2` and `50` from reading as one
    /// number.
    pub fn text(&self) -> Text {
        let mut text = Text::default();
        self.cells.iter().for_each(|cell| text.append("  ", &cell.text()));
        text
    }
}
