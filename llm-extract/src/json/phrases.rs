//! Matches prose against a short list of phrases.

/// `text` from its first letter or digit on.
#[inline]
pub(crate) fn from_next_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// A list of at most 128 phrases, in lowercase ASCII. They match whole words, in any letter case.
///
/// A space in a phrase matches any spaces and punctuation, and `#` matches a number.
pub(crate) struct Phrases {
    phrases: &'static [&'static str],
    /// For each first letter, one bit for each phrase that starts with it.
    by_initial: [u128; 32],
}

const fn initial(byte: u8) -> usize {
    if byte.is_ascii_alphabetic() { byte as usize % 32 } else { 0 }
}

impl Phrases {
    pub const fn new(phrases: &'static [&'static str]) -> Self {
        let (mut by_initial, mut index) = ([0; 32], 0);
        while index < phrases.len() {
            by_initial[initial(phrases[index].as_bytes()[0])] |= 1 << index;
            index += 1;
        }
        Self { phrases, by_initial }
    }

    /// What follows the first listed phrase that `text` starts with.
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut candidates = self.by_initial[initial(*text.as_bytes().first()?)];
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

#[inline]
fn strip_phrase<'t>(phrase: &str, text: &'t str) -> Option<&'t str> {
    let mut at = 0;
    for expected in phrase.bytes() {
        let found = *text.as_bytes().get(at)?;
        at = match expected {
            b' ' | b'#' => {
                let rest = match expected {
                    b' ' => from_next_word(&text[at..]),
                    _ => text[at..].trim_start_matches(|c: char| c.is_ascii_digit()),
                };
                Some(text.len() - rest.len()).filter(|&end| end > at)?
            }
            _ if found | 0x20 == expected => at + 1,
            _ => return None,
        };
    }
    Some(&text[at..]).filter(|rest| !rest.starts_with(char::is_alphanumeric))
}
