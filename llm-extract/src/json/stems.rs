//! Searches prose for the starts of words, such as those that admit to a shortened list.

/// A comment or a remark is accepted for its place or its form. These words overrule that.
pub(crate) static SHORTENED: Stems = Stems::new(
    "remain|the rest|omit|truncat|brevity|continu|etc|so on|so forth|the first|first few|partial|\
    excerpt|subset|shorten|abbreviat|abridg|incomplete|left out|skip|not shown|not all|a sample|\
    same pattern",
);
/// So do these, except in a courtesy: `Let me know if you need more.`
pub(crate) static QUANTITIES: Stems =
    Stems::new("more|only|further|others|additional|similar|out of|limit");

/// Starts of words in lowercase. They match in any ASCII letter case.
pub(crate) struct Stems {
    list: &'static str,
    /// One bit for each stem's first three bytes, so that most words need no comparison.
    filter: [u64; 64],
}

/// The index and the bit in a filter. A text of under three bytes counts as padded with spaces.
const fn slot(text: &[u8]) -> (usize, u64) {
    let (a, b, c) = match *text {
        [a, b' ', ..] | [a] => (a, b' ', b' '),
        [a, b, c, ..] => (a, b, c),
        [a, b] => (a, b, b' '),
        [] => (b' ', b' ', b' '),
    };
    let hash = ((a & 31) as usize * 127) ^ ((b & 31) as usize * 32) ^ (c & 31) as usize;
    (hash / 64 % 64, 1 << (hash % 64))
}

impl Stems {
    /// `list` has a `|` between stems. Each has three bytes, or a space as its second.
    pub const fn new(list: &'static str) -> Self {
        let (mut filter, mut rest, mut is_start) = ([0; 64], list.as_bytes(), true);
        while let [byte, later @ ..] = rest {
            if is_start {
                let (index, bit) = slot(rest);
                filter[index] |= bit;
            }
            (is_start, rest) = (*byte == b'|', later);
        }
        Self { list, filter }
    }

    /// What follows the stem that `text` starts with.
    #[inline]
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (index, bit) = slot(text.as_bytes());
        let mut stems = (self.filter[index] & bit != 0).then(|| self.list.split('|'))?;
        stems.find_map(|stem| {
            let (start, rest) = text.split_at_checked(stem.len())?;
            start.eq_ignore_ascii_case(stem).then_some(rest)
        })
    }

    pub fn start_a_word_of(&self, text: &str) -> bool {
        let mut is_in_word = false;
        text.bytes().enumerate().any(|(at, byte)| {
            let is_inner = std::mem::replace(&mut is_in_word, byte.is_ascii_alphabetic());
            is_in_word && !is_inner && self.strip(&text[at..]).is_some()
        })
    }
}
