//! Finds text as a run of whole tokens, whatever the spacing and letter case.

use std::collections::HashMap;
use std::ops::Range;

use crate::json::is_space;

/// Gives the span of a run of tokens, if it will do.
type Accept<'a> = &'a dyn Fn(Range<usize>) -> Option<Range<usize>>;

#[derive(Default)]
pub(super) struct Words {
    /// Each token's id and span.
    tokens: Vec<(usize, Range<usize>)>,
    ids: HashMap<String, usize>,
    /// By id, the places of a token.
    places: Vec<Vec<usize>>,
    /// The folded tokens with nothing between them, and where each starts in that.
    joined: String,
    starts: Vec<usize>,
}

/// Scripts that put no spaces between words, or between a word and its particle.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{fff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

fn is_word(c: char) -> bool {
    // Combining accents, and the signs of Indic scripts, belong to the letter before them.
    let is_mark =
        matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{966}'..='\u{dff}');
    let is_raised = matches!(c, '¹' | '²' | '³' | '⁰'..='⁹');
    (c.is_alphanumeric() || is_mark || c == SOFT_HYPHEN) && !is_raised && !is_unspaced(c)
}

const SOFT_HYPHEN: char = '\u{ad}';

/// Whether a comma between `number` and `rest` is in one number, and not between two cells.
fn is_in_number(number: &str, rest: &str) -> bool {
    let digits = rest.chars().take(4).take_while(|c| c.is_numeric()).count();
    let is_plain = number.chars().rev().take(24).all(|c| c.is_numeric() || matches!(c, '.' | ','));
    is_plain && (1..=3).contains(&digits)
}

fn is_date(token: &str) -> bool {
    matches!(token.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, b'0'..=b'9'])
}

/// Words, numbers with their separators, and single other characters.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut last) = chars.find(|&(_, c)| !is_space(c))?;
        let mut end = start + last.len_utf8();
        let (in_word, mut has_digit) = (is_word(last), last.is_numeric());
        while let Some((at, c)) = chars.next_if(|&(at, c)| {
            let in_number = || last.is_numeric() && text[at + 1..].starts_with(char::is_numeric);
            // `INV-2053-A` is one token, and `Paris-based` is three.
            let in_code = || {
                let next = text[at + c.len_utf8()..].chars().next().filter(|&next| is_word(next));
                next.is_some_and(|next| has_digit || next.is_numeric())
            };
            in_word
                && (is_word(c) && !(c == 'T' && is_date(&text[start..at]))
                    || c == '.' && in_number()
                    || c == ',' && is_in_number(&text[start..at], &text[at + 1..])
                    || matches!(c, '-' | '‐' | '‑') && in_code())
        }) {
            (last, end, has_digit) = (c, at + c.len_utf8(), has_digit || c.is_numeric());
        }
        Some(start..end)
    })
}

fn folded(token: &str) -> String {
    let plain = |c| match c {
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        '‐'..='—' | '−' => '-',
        'İ' => 'I',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => c,
    };
    // Through upper case, so that `ß` meets `SS` and the two sigmas meet each other.
    let letters = token.chars().filter(|&c| c != SOFT_HYPHEN).map(plain);
    letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// The characters that would join `value` to more of the same address or code.
fn links_of(value: &str) -> &'static str {
    match (value.contains('@'), value.contains(char::is_numeric)) {
        _ if value.contains(is_space) => "",
        (true, _) => ".-_+",
        (false, true) if value.contains('/') => "-_/",
        (false, true) => "-_",
        (false, false) => "",
    }
}

/// Whether one of `links` joins either end of `span` to a character that passes `test`.
pub(super) fn is_linked(
    text: &str,
    span: &Range<usize>,
    links: &str,
    test: fn(char) -> bool,
) -> bool {
    let is_link = |c| links.contains(c);
    text[..span.start].strip_suffix(is_link).is_some_and(|rest| rest.ends_with(test))
        || text[span.end..].strip_prefix(is_link).is_some_and(|rest| rest.starts_with(test))
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Self::default();
        for span in tokens(text) {
            let token = folded(&text[span.clone()]);
            words.starts.push(words.joined.len());
            words.joined += &token;
            let id = *words.ids.entry(token).or_insert(words.places.len());
            words.places.resize(words.ids.len(), Vec::new());
            words.places[id].push(words.tokens.len());
            words.tokens.push((id, span));
        }
        words.starts.push(words.joined.len());
        words
    }

    /// `source` is the text that this was made from.
    pub fn find(&self, source: &str, value: &str) -> Option<Range<usize>> {
        let wanted: Vec<_> = tokens(value).map(|span| folded(&value[span])).collect();
        let links = links_of(value);
        let whole = |run: Range<usize>| {
            let run = self.tokens.get(run)?;
            let span = run.first()?.1.start..run.last()?.1.end;
            (!is_linked(source, &span, links, is_word)).then_some(span)
        };
        let is_code = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
        self.find_run(&wanted, &whole)
            .or_else(|| is_code.then(|| self.find_respaced(&wanted.concat(), &whole))?)
    }

    fn find_run(&self, wanted: &[String], accept: Accept<'_>) -> Option<Range<usize>> {
        let id = |token| self.ids.get(token).copied();
        let wanted: Vec<usize> = wanted.iter().map(id).collect::<Option<_>>()?;
        // Starting from the rarest token keeps the search short.
        let (offset, &rarest) =
            wanted.iter().enumerate().min_by_key(|&(_, &id)| self.places[id].len())?;
        self.places[rarest].iter().find_map(|place| {
            let first = place.checked_sub(offset)?;
            let run = first..first + wanted.len();
            self.tokens
                .get(run.clone())?
                .iter()
                .map(|(id, _)| id)
                .eq(&wanted)
                .then(|| accept(run))?
        })
    }

    /// Codes and measures are spaced at will: `DE89 3704`, `500mg`.
    fn find_respaced(&self, wanted: &str, accept: Accept<'_>) -> Option<Range<usize>> {
        let token_at = |at| self.starts.binary_search(&at).ok();
        memchr::memmem::find_iter(self.joined.as_bytes(), wanted)
            .find_map(|at| accept(token_at(at)?..token_at(at + wanted.len())?))
    }
}
