//! Matches prose against a short list of phrases.

/// `text` from its first letter or digit on.
#[inline]
pub(crate) fn from_next_word(text: &str) -> &str {
    let is_start = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let rest = &text[text.as_bytes().iter().position(is_start).unwrap_or(text.len())..];
    match rest.as_bytes().first() {
        Some(0x80..) => rest.trim_start_matches(|c: char| !c.is_alphanumeric()),
        _ => rest,
    }
}

/// A list of at most 128 phrases, in lowercase ASCII. They match whole words, in any letter case.
///
/// A space in a phrase matches any spaces and punctuation, and `#` matches a number.
pub(crate) struct Phrases {
    phrases: &'static [&'static str],
    /// An index by a word's first three letters. `by_letter[position][letter]` has a bit set for
    /// each phrase with that letter at that position.
    by_letter: [[u128; 32]; 3],
}

/// The alphabet positions (1 to 26) of a word's first three letters, or 0 where the word is
/// shorter.
#[inline]
const fn letters(text: &str) -> [usize; 3] {
    let (bytes, mut letters, mut at) = (text.as_bytes(), [0; 3], 0);
    while at < 3 && at < bytes.len() && bytes[at].is_ascii_alphabetic() {
        letters[at] = bytes[at] as usize % 32;
        at += 1;
    }
    letters
}

impl Phrases {
    pub const fn new(phrases: &'static [&'static str]) -> Self {
        let (mut by_letter, mut index) = ([[0; 32]; 3], 0);
        while index < phrases.len() {
            let [first, second, third] = letters(phrases[index]);
            by_letter[0][first] |= 1 << index;
            by_letter[1][second] |= 1 << index;
            by_letter[2][third] |= 1 << index;
            index += 1;
        }
        Self { phrases, by_letter }
    }

    /// What follows the first listed phrase that `text` starts with.
    #[inline]
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let [first, second, third] = letters(text);
        let mut candidates =
            self.by_letter[0][first] & self.by_letter[1][second] & self.by_letter[2][third];
        while candidates != 0 {
            let phrase = self.phrases[candidates.trailing_zeros() as usize];
            if let Some(rest) = strip_phrase(phrase, text) {
                return Some(rest);
            }
            candidates &= candidates - 1;
        }
        None
    }
}

fn strip_phrase<'t>(phrase: &str, text: &'t str) -> Option<&'t str> {
    let mut at = 0;
    for expected in phrase.bytes() {
        if expected >= b'a' {
            at += (text.as_bytes().get(at)? | 0x20 == expected).then_some(1)?;
            continue;
        }
        let rest = match expected {
            b'#' => text[at..].trim_start_matches(|c: char| c.is_ascii_digit()),
            _ => from_next_word(&text[at..]),
        };
        at = Some(text.len() - rest.len()).filter(|&end| end > at)?;
    }
    Some(&text[at..]).filter(|rest| !rest.starts_with(char::is_alphanumeric))
}
