//! Splits a text into words, and hashes them.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    /// A character of a script that is written without spaces. Each counts as a word.
    Unspaced,
    Other,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '\u{300}'..='\u{36f}' => Class::Letter,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' => Class::Other,
        '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' => Class::Unspaced,
        _ if c.is_numeric() => Class::Digit,
        _ if c.is_alphabetic() => Class::Letter,
        _ => Class::Other,
    }
}

/// The bytes of each word: a run of letters, or of digits with the marks between them, as in
/// `1,250.00` and `19/10/2018`. `RM9.00` is two words.
pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut words, mut open) = (text.as_bytes(), Vec::<Range<usize>>::new(), Class::Other);
    for (at, c) in text.char_indices() {
        let joins_digits = open == Class::Digit
            && matches!(c, '.' | ',' | '/' | ':' | '-')
            && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        let class = if joins_digits { Class::Digit } else { class(c) };
        let end = at + c.len_utf8();
        match (class, words.last_mut()) {
            (Class::Other, _) => {}
            (Class::Letter | Class::Digit, Some(word)) if class == open => word.end = end,
            _ => words.push(at..end),
        }
        open = class;
    }
    words
}

/// A hash of `text` without its letter case. It is the same on every platform and in every release.
pub fn hash(text: &str) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for c in text.chars() {
        let lower = match c.is_ascii() {
            true => c.to_ascii_lowercase(),
            false => c.to_lowercase().next().unwrap_or(c),
        };
        hash = (hash ^ lower as u64).wrapping_mul(0x100_0000_01b3);
    }
    mix(hash, 0)
}

/// One hash from two.
#[inline(always)]
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let mixed = (first ^ second.rotate_left(23)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// The hash of each word, in order.
pub(crate) fn hashes(text: &str) -> Vec<u64> {
    split(text).into_iter().map(|word| hash(&text[word])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_their_inner_marks_and_part_from_letters() {
        for (text, words) in [
            ("Total: RM1,250.00.", &["Total", "RM", "1,250.00"][..]),
            ("19/10/2018 20:49, #01", &["19/10/2018", "20:49", "01"]),
            ("Müller-Straße 5", &["Müller", "Straße", "5"]),
            ("東京都 3区", &["東", "京", "都", "3", "区"]),
            (" -- ", &[]),
        ] {
            let found: Vec<_> = super::split(text).into_iter().map(|word| &text[word]).collect();
            assert_eq!(found, words);
        }
    }
}
