//! A cursor over a text, with the basic steps for parsing dates and times.

use std::ops::RangeInclusive;

use crate::grounding::chars::{digit, head, is_digit, is_letter, is_one_of, plain};

/// A position in a text. A step that fails does not move it.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Runs `steps`, and leaves the cursor where it was if they fail.
    pub fn attempt<T>(&mut self, steps: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        steps(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Skips the characters that `test` accepts.
    pub fn skip(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let passed = head(self.rest(), test);
        self.at += passed.len();
        passed
    }

    /// Consumes one of `marks`, in any of its typographic forms.
    pub fn mark(&mut self, marks: &str) -> Option<char> {
        let c = self.rest().chars().next().filter(|&c| marks.contains(plain(c)))?;
        self.at += c.len_utf8();
        Some(plain(c))
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.mark(mark.encode_utf8(&mut [0; 4])).is_some()
    }

    /// Consumes the first of `texts` that comes next, and gives its index.
    pub fn eat_any(&mut self, texts: &[&str]) -> Option<usize> {
        let index = texts.iter().position(|text| self.rest().starts_with(text))?;
        self.at += texts[index].len();
        Some(index)
    }

    /// Consumes a whole word that is in `list`.
    pub fn word(&mut self, list: &str) -> Option<&'a str> {
        self.attempt(|cursor| Some(cursor.skip(is_letter)).filter(|word| is_one_of(word, list)))
    }

    /// Consumes a whole run of digits, if its length is within `count`, which is at most 9.
    pub fn digits(&mut self, count: RangeInclusive<usize>) -> Option<u32> {
        self.attempt(|cursor| {
            let digits = cursor.skip(is_digit).chars().filter_map(digit);
            count
                .contains(&digits.clone().count())
                .then(|| digits.fold(0, |sum, digit| sum * 10 + digit))
        })
    }

    /// Whether one of `links` and then a digit come next.
    pub fn goes_on(&self, links: &str) -> bool {
        let mut ahead = *self;
        ahead.mark(links).is_some() && ahead.rest().starts_with(is_digit)
    }
}

/// Where each run of characters that pass `test` starts.
pub(super) fn starts(text: &str, test: impl Fn(char) -> bool) -> impl Iterator<Item = usize> {
    let mut was_in = false;
    text.char_indices().filter_map(move |(at, c)| {
        let is_in = test(c);
        (!std::mem::replace(&mut was_in, is_in) && is_in).then_some(at)
    })
}
