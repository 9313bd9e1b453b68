//! A text as words and lines, and the features by which a word is tagged.

use std::collections::HashMap;
use std::ops::Range;

use crate::words::{self, hash, mix};

/// How many words of a line are features of a number on it, or on the lines beside it.
const LINE_WORDS: usize = 6;

#[derive(Clone, Copy, Default)]
struct Word {
    /// The hash of the word. For a number it is the hash of its shape, since figures seldom recur.
    text: u64,
    exact: u64,
    shape: u64,
    /// The shape without the lengths of its runs, as `9.9` for `1250.00`.
    outline: u64,
    prefix: u64,
    suffix: u64,
    /// The marks and the kind of space before it.
    gap: u64,
    line: u32,
    is_number: bool,
    /// How often it is in the text, up to 4.
    repeats: u8,
    /// For a number: how many different numbers of its outline are larger, up to 3.
    larger: u8,
}

pub(super) struct Layout {
    words: Vec<Word>,
    bytes: Vec<Range<usize>>,
    /// The words of each line that has any.
    lines: Vec<Range<usize>>,
}

/// The hashes of a word's shape and of its outline.
fn shape(word: &str) -> (u64, u64) {
    let (mut shape, mut outline, mut last, mut run) = (1, 1, ' ', 0);
    for c in word.chars() {
        let class = match c {
            _ if c.is_numeric() => '9',
            _ if c.is_uppercase() => 'A',
            _ if c.is_alphabetic() => 'a',
            mark => mark,
        };
        run = if class == last { run + 1 } else { 0 };
        if run == 0 {
            outline = mix(outline, class as u64);
        }
        if run < if class == '9' { 6 } else { 3 } {
            shape = mix(shape, class as u64);
        }
        last = class;
    }
    (shape, outline)
}

fn gap(between: &str) -> u64 {
    let space = match () {
        () if between.contains(['\n', '\u{c}']) => 3,
        () if between.contains("  ") || between.contains('\t') => 2,
        () => u64::from(between.contains(' ')),
    };
    let marks = between.chars().filter(|c| !c.is_whitespace()).take(2);
    marks.fold(space, |gap, mark| mix(gap, mark as u64))
}

impl Layout {
    pub fn new(text: &str) -> Self {
        let bytes = words::split(text);
        let (mut words, mut lines, mut end) = (Vec::new(), Vec::<Range<usize>>::new(), 0);
        let (mut repeats, mut sizes) = (HashMap::<_, u8>::new(), Vec::new());
        for (index, at) in bytes.iter().enumerate() {
            let (word, between) = (&text[at.clone()], &text[end..at.start]);
            match lines.last_mut().filter(|_| !between.contains(['\n', '\u{c}'])) {
                Some(line) => line.end += 1,
                None => lines.push(index..index + 1),
            }
            let ((shape, outline), exact) = (shape(word), hash(word));
            let is_number = word.starts_with(char::is_numeric);
            if is_number {
                let digits = word.bytes().filter(u8::is_ascii_digit).take(18);
                let size = digits.fold(0, |size, digit| size * 10 + u64::from(digit - b'0'));
                sizes.push((outline, u64::MAX - size, index));
            }
            let count = repeats.entry(exact).or_default();
            *count = (*count + 1).min(4);
            words.push(Word {
                text: if is_number { shape } else { exact },
                exact,
                shape,
                outline,
                prefix: hash(&word[..word.floor_char_boundary(3)]),
                suffix: hash(&word[word.ceil_char_boundary(word.len().saturating_sub(3))..]),
                gap: gap(between),
                line: lines.len() as u32 - 1,
                is_number,
                ..Word::default()
            });
            end = at.end;
        }
        words.iter_mut().for_each(|word| word.repeats = repeats[&word.exact]);
        sizes.sort_unstable();
        for alike in sizes.chunk_by(|a, b| a.0 == b.0) {
            for (larger, equal) in alike.chunk_by(|a, b| a.1 == b.1).enumerate() {
                equal.iter().for_each(|it| words[it.2].larger = larger.min(3) as u8);
            }
        }
        Self { words, bytes, lines }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The words that overlap these bytes, if there are any.
    pub fn words_in(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let start = self.bytes.partition_point(|word| word.end <= bytes.start);
        let end = self.bytes.partition_point(|word| word.start < bytes.end);
        (start < end).then_some(start..end)
    }

    pub fn line_of(&self, word: usize) -> usize {
        self.words[word].line as usize
    }

    /// These words with the rest of their lines, up to 20 more on each side.
    pub fn surroundings(&self, words: &Range<usize>) -> Range<usize> {
        let [first, last] = [words.start, words.end - 1].map(|it| &self.lines[self.line_of(it)]);
        first.start.max(words.start.saturating_sub(20))..last.end.min(words.end + 20)
    }

    /// The features of a passage as a whole: a constant, its words, and their beginnings.
    pub fn passage_features(&self, words: Range<usize>) -> Vec<u64> {
        let mut features = vec![mix(1, 1)];
        for word in &self.words[words] {
            features.extend([mix(word.exact, 2), mix(word.prefix, 3)]);
        }
        features.sort_unstable();
        features.dedup();
        features
    }

    /// Replaces `features` with those of one word.
    pub fn word_features(&self, index: usize, features: &mut Vec<u64>) {
        let (words, edge) = (&self.words[..], Word::default());
        let near = |offset| words.get(index.wrapping_add_signed(offset)).unwrap_or(&edge);
        let (word, before, after) = (near(0), near(-1), near(1));
        let (number, line) = (u64::from(word.is_number), word.line as usize);
        let line_at = |offset| self.lines.get(line.wrapping_add_signed(offset));
        let first_of = |offset| line_at(offset).map_or(&edge, |line| &words[line.start]);
        let last_of = |offset| line_at(offset).map_or(&edge, |line| &words[line.end - 1]);
        let line_from_top = if line < 6 { line } else { 4 + line.ilog2() as usize };
        let own = [
            0,
            word.exact,
            word.shape,
            word.outline,
            word.prefix,
            word.suffix,
            word.gap,
            after.gap,
            mix(mix(word.gap, word.outline), after.gap),
            before.text,
            after.text,
            near(-2).text,
            near(2).text,
            mix(before.text, word.outline),
            mix(after.text, word.outline),
            mix(before.text, word.text),
            mix(near(-2).text, before.text),
            mix(mix(before.outline, word.gap), word.outline),
            mix(mix(after.shape, after.gap), word.outline),
            mix(first_of(0).text, number),
            mix(last_of(0).text, number),
            mix(mix(first_of(0).outline, last_of(0).outline), number),
            mix(first_of(-1).text, number),
            mix(first_of(1).text, number),
            mix(line_from_top as u64, number),
            mix((self.lines.len() - line).min(5) as u64, number),
            mix((6 * line / self.lines.len()) as u64, number),
            mix(word.repeats.into(), word.outline),
            mix(word.larger.into(), word.outline),
        ];
        features.clear();
        features.extend_from_slice(&own);
        let (all, mut kind) = (&mut features[..], 0);
        while kind < all.len() {
            all[kind] = mix(mix(all[kind], 1), kind as u64);
            kind += 1;
        }
        // A number says little by itself. Its label is on its line, or on a line beside it.
        let lines: &[isize] = if word.is_number { &[0, -1, 1] } else { &[0] };
        for &offset in lines {
            let Some(line) = line_at(offset) else { continue };
            // Of a long line, only the words near this one count.
            let nearby = index.min(line.end).saturating_sub(3 * LINE_WORDS);
            let line = &words[line.start.max(nearby)..line.end];
            let labels = line.iter().take(4 * LINE_WORDS).filter(|word| !word.is_number);
            let kind = mix(offset as u64, number + 100);
            features.extend(labels.take(LINE_WORDS).map(|label| mix(label.prefix, kind)));
        }
    }
}
