//! Searches prose for the starts of words, such as those that admit to a shortened list.

/// A comment or a remark is accepted for its place or its form. These words overrule that.
#[rustfmt::skip]
pub(crate) static SHORTENED: Stems = Stems::new(&[
    "remain", "the rest", "omit", "truncat", "brevity", "continu", "etc", "so on", "so forth",
    "the first", "first few", "partial", "excerpt", "subset", "shorten", "abbreviat", "abridg",
    "incomplete", "left out", "skip", "not shown", "not all", "a sample", "same pattern",
]);
/// So do these, except in a courtesy: `Let me know if you need more.`
pub(crate) static QUANTITIES: Stems =
    Stems::new(&["more", "only", "further", "others", "additional", "similar", "out of", "limit"]);

/// Starts of words, in lowercase and of two bytes or more. They match in any ASCII letter case.
pub(crate) struct Stems {
    stems: &'static [&'static str],
    /// One bit for each stem's first two bytes, so that most words need no comparison.
    pairs: [u32; 32],
}

impl Stems {
    pub const fn new(stems: &'static [&'static str]) -> Self {
        let (mut pairs, mut rest) = ([0; 32], stems);
        while let [stem, later @ ..] = rest {
            pairs[stem.as_bytes()[0] as usize % 32] |= 1 << (stem.as_bytes()[1] % 32);
            rest = later;
        }
        Self { stems, pairs }
    }

    #[inline]
    fn may_start(&self, text: &[u8]) -> bool {
        matches!(*text, [a, b, ..] if self.pairs[usize::from(a) % 32] >> (b % 32) & 1 == 1)
    }

    /// What follows the stem that `text` starts with.
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let bytes = text.as_bytes();
        let first = self.may_start(bytes).then(|| bytes[0].to_ascii_lowercase())?;
        let mut stems = self.stems.iter().filter(|stem| stem.as_bytes()[0] == first);
        stems.find_map(|stem| {
            let (start, rest) = text.split_at_checked(stem.len())?;
            start.eq_ignore_ascii_case(stem).then_some(rest)
        })
    }

    pub fn start_a_word_of(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        let pairs = bytes.windows(2).enumerate();
        pairs.filter(|(_, pair)| self.may_start(pair)).any(|(at, _)| {
            is_letter(at) && !is_letter(at.wrapping_sub(1)) && self.strip(&text[at..]).is_some()
        })
    }
}
