//! Text that is being put together, with the box of each word that has one.

use std::ops::Range;

use hayro::kurbo::Rect;

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub string: String,
    /// Each word's bytes in `string`, in order, and its box on the page.
    pub words: Vec<(Range<usize>, Rect)>,
}

impl Text {
    pub fn is_empty(&self) -> bool {
        self.string.is_empty()
    }

    pub fn push(&mut self, text: &str) {
        self.string.push_str(text);
    }

    pub fn push_word(&mut self, word: &str, bounds: Rect) {
        let start = self.string.len();
        self.push(word);
        self.words.push((start..self.string.len(), bounds));
    }

    /// Adds `other`, after `separator` if both texts have something in them.
    pub fn append(&mut self, separator: &str, other: &Text) {
        if !self.is_empty() && !other.is_empty() {
            self.push(separator);
        }
        let shift = self.string.len();
        self.push(&other.string);
        let words = other.words.iter();
        self.words.extend(words.map(|(span, at)| (span.start + shift..span.end + shift, *at)));
    }
}

impl From<String> for Text {
    fn from(string: String) -> Self {
        Self { string, words: Vec::new() }
    }
}

/// `text` on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
