//! Finds text as a run of whole tokens, whatever the spacing and letter case.

use std::collections::HashMap;
use std::ops::Range;

use crate::json::is_space;

pub(super) struct Words {
    /// Each token's id and span.
    tokens: Vec<(usize, Range<usize>)>,
    ids: HashMap<String, usize>,
    /// By id, the places of a token.
    places: Vec<Vec<usize>>,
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
    (c.is_alphanumeric() || is_mark) && !is_unspaced(c)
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
                && (is_word(c)
                    || matches!(c, '.' | ',') && in_number()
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
        _ => c,
    };
    // Through upper case, so that `ß` meets `SS` and the two sigmas meet each other.
    token.chars().map(plain).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Self { tokens: Vec::new(), ids: HashMap::new(), places: Vec::new() };
        for span in tokens(text) {
            let id = *words.ids.entry(folded(&text[span.clone()])).or_insert(words.places.len());
            words.places.resize(words.ids.len(), Vec::new());
            words.places[id].push(words.tokens.len());
            words.tokens.push((id, span));
        }
        words
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let id = |span| self.ids.get(&folded(&text[span])).copied();
        let wanted: Vec<usize> = tokens(text).map(id).collect::<Option<_>>()?;
        // Starting from the rarest token keeps the search short.
        let (offset, &rarest) =
            wanted.iter().enumerate().min_by_key(|&(_, &id)| self.places[id].len())?;
        self.places[rarest].iter().find_map(|place| {
            let run = self.tokens.get(place.checked_sub(offset)?..)?.get(..wanted.len())?;
            let span = run.first()?.1.start..run.last()?.1.end;
            run.iter().map(|(id, _)| id).eq(&wanted).then_some(span)
        })
    }
}
