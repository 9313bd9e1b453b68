//! The kinds of character that matter to a search.

/// The zeros of Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS: [char; 6] = ['٠', '۰', '०', '০', '๐', '０'];

/// The value of a decimal digit of any script.
pub(super) fn digit(c: char) -> Option<u32> {
    match c.is_ascii() {
        true => c.to_digit(10),
        false => {
            ZEROS.iter().find_map(|&zero| (c as u32).checked_sub(zero as u32).filter(|&n| n < 10))
        }
    }
}

pub(super) fn is_digit(c: char) -> bool {
    digit(c).is_some()
}

/// Converts typographic punctuation, full-width characters and other scripts' digits to ASCII.
pub(super) fn plain(c: char) -> char {
    match c {
        _ if c.is_ascii() => c,
        '’' | '‘' | 'ʼ' => '\'',
        '“' | '”' | '„' | '«' | '»' => '"',
        '‐'..='―' | '−' => '-',
        '٫' => '.',
        '٬' => ',',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => digit(c).and_then(|value| char::from_digit(value, 10)).unwrap_or(c),
    }
}

/// Scripts that put no spaces between words, or between a word and its particle.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Accents, vowel signs and voicing marks, which belong to the letter before them.
pub(super) fn is_mark(c: char) -> bool {
    matches!(c,
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{64b}'..='\u{65f}'
        | '\u{e31}' | '\u{e34}'..='\u{e3a}' | '\u{e47}'..='\u{e4e}' | '\u{1160}'..='\u{11ff}'
        | '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}')
}

/// Characters that take no room: a soft hyphen, zero-width spaces, and marks of direction.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'
        | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A letter, digit or mark of a script that separates its words with spaces.
pub(super) fn is_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let is_indic = matches!(c, '\u{900}'..='\u{963}' | '\u{966}'..='\u{dff}');
    let is_raised = matches!(c, '¹' | '²' | '³' | '⁰'..='⁹');
    (c.is_alphanumeric() || is_mark(c) || is_indic) && !is_raised && !is_unspaced(c) && c != 'ʼ'
}

pub(super) fn is_letter(c: char) -> bool {
    is_word(c) && !is_digit(c)
}

pub(super) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '‐' | '‑')
}

/// A space within a line.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
}

/// How far the helpers here scan to either side. The limit keeps a search linear.
const REACH: usize = 40;

/// The longest suffix of `text` whose characters pass `test`, up to `REACH` characters.
pub(super) fn tail(text: &str, test: impl Fn(char) -> bool) -> &str {
    let start = text.char_indices().rev().take(REACH).take_while(|&(_, c)| test(c)).last();
    &text[start.map_or(text.len(), |(at, _)| at)..]
}

/// The longest prefix of `text` whose characters pass `test`, up to `REACH` characters.
pub(super) fn head(text: &str, test: impl Fn(char) -> bool) -> &str {
    let last = text.char_indices().take(REACH).take_while(|&(_, c)| test(c)).last();
    &text[..last.map_or(0, |(at, c)| at + c.len_utf8())]
}

pub(super) fn without_tail(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - tail(text, test).len()]
}

pub(super) fn without_head(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[head(text, test).len()..]
}

/// Whether `word` is in a space-separated list, in any ASCII case.
pub(super) fn is_one_of(word: &str, list: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Each line, with the offset at which it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    [0].into_iter().chain(starts).zip(text.lines())
}
