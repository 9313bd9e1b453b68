//! Digits that are identifiers and not quantities: `INV/2053`, `20-45-67`, a web address, `Page 2`.

use std::ops::Range;

use super::{Kind, Token, announces_identifier, is_padded, is_year, runs};
use crate::grounding::chars::{
    head, is_blank, is_digit, is_letter, is_one_of, is_word, plain, tail, without_head,
    without_tail,
};
use crate::grounding::csv::{Borders, Comma};
use crate::grounding::numbers::surroundings::is_currency;
use crate::grounding::pages::PAGE;

/// A run of letters and digits, which may contain decimal points.
struct Part<'a> {
    span: Range<usize>,
    text: &'a str,
    /// What joins it to the part before: `-`, `/`, `:` or `_`.
    link: Option<char>,
}

impl Part<'_> {
    /// Whether it is a whole number, or like one: `0053` or `12.345.678`, but not `3.5`.
    fn is_digits(&self) -> bool {
        self.text.chars().all(|c| is_digit(c) || c == '.') && self.text.matches('.').count() != 1
    }

    /// Whether it is like the `INV` of `INV/2053` or the `AB12` of `AB12-345`.
    fn opens_code(&self) -> bool {
        let letters = head(self.text, is_letter);
        let is_all_letters = letters.len() == self.text.len();
        let is_capitals = letters.len() > 1 && letters.chars().all(char::is_uppercase);
        !is_currency(letters) && (is_capitals || !is_all_letters && letters != "x")
    }
}

fn parts(text: &str) -> impl Iterator<Item = Part<'_>> {
    let (mut words, mut last_end) = (runs(text, is_word).peekable(), 0);
    std::iter::from_fn(move || {
        let mut span = words.next()?;
        while let Some(next) = words.next_if(|next| {
            &text[span.end..next.start] == "."
                && text[..span.end].ends_with(is_digit)
                && text[next.start..].starts_with(is_digit)
        }) {
            span.end = next.end;
        }
        let gap = &text[std::mem::replace(&mut last_end, span.end)..span.start];
        // A code may be broken at a hyphen. After cents, that hyphen is a minus.
        let is_broken = matches!(gap, "-\n" | "-\r\n")
            && !without_tail(&text[..span.start - gap.len()], is_digit).ends_with(['.', ',']);
        let link = if is_broken { Some('-') } else { gap.parse().ok().map(plain) };
        Some(Part { text: &text[span.clone()], span, link: link.filter(|&c| "-/:_".contains(c)) })
    })
}

/// Finds the codes whose parts are joined by `-`, `/`, `:` or `_`.
pub(super) fn joined(text: &str, borders: &Borders) -> Vec<Token> {
    let (mut tokens, mut chain) = (Vec::new(), Vec::new());
    for part in parts(text) {
        // A colon after a word ends a label, as in `QTY:2`.
        let ends_label = part.link == Some(':') && !chain.last().is_some_and(Part::is_digits);
        if part.link.is_none() || ends_label {
            classify(text, borders, &chain, &mut tokens);
            chain.clear();
        }
        chain.push(part);
    }
    classify(text, borders, &chain, &mut tokens);
    tokens
}

fn classify(text: &str, borders: &Borders, chain: &[Part<'_>], tokens: &mut Vec<Token>) {
    let [first, .., last] = chain else { return };
    let is_in_number = |comma: usize| {
        text[..comma].ends_with(is_digit)
            && text[comma..].strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit))
            && borders.comma_at(comma) == Comma::Free
    };
    let may_go_on = |part: &Part<'_>| part.text.len() <= 3 && is_in_number(part.span.end);
    if chain.windows(2).any(|pair| pair[0].opens_code() && pair[1].is_digits()) {
        // In `TOTAL-1,200.00`, include the whole amount in the code, or `200.00` would be read as a
        // number.
        let rest = &text[last.span.end..];
        let more =
            if may_go_on(last) { head(rest, |c| is_digit(c) || c == ',' || c == '.') } else { "" };
        return tokens
            .push(Token::certain(first.span.start..last.span.end + more.len(), Kind::Code));
    }
    // As in `2053-A`.
    if let [numbers @ .., letters] = chain
        && numbers.iter().all(Part::is_digits)
        && numbers.iter().any(|number| number.text.len() > 2)
        && letters.link == Some('-')
        && letters.text.len() <= 2
        && letters.text.chars().all(char::is_uppercase)
    {
        return tokens.push(Token::likely(first.span.start..last.span.end, Kind::Code));
    }
    for numbers in chain.chunk_by(|a, b| a.is_digits() && b.is_digits()) {
        let [first, .., last] = numbers else { continue };
        let span = first.span.start..last.span.end;
        let has_fraction = may_go_on(last)
            || first.text.len() <= 3
                && text[..span.start].ends_with(',')
                && is_in_number(span.start - 1);
        match numbers {
            // As in the range `3,5-5,1`.
            [_, _] if has_fraction => {}
            [_, _] => tokens.extend(pair(text, first, last)),
            _ => tokens.push(Token::certain(span, Kind::Code)),
        }
    }
}

/// Two runs of digits with a mark between them. `None` if they are two numbers, as in the range
/// `135-145`, the blood pressure `120/80`, the score `4/5` and the ratio `1:160`.
fn pair(text: &str, first: &Part<'_>, second: &Part<'_>) -> Option<Token> {
    let (mut span, (left, right)) = (first.span.start..second.span.end, (first.text, second.text));
    let value = |digits: &str| {
        digits
            .matches(is_digit)
            .flat_map(str::chars)
            .map(plain)
            .collect::<String>()
            .parse::<u64>()
            .ok()
    };
    let (Some(a), Some(b)) = (value(left), value(right)) else {
        return Some(Token::certain(span, Kind::Code));
    };
    // The area code of `415 555-0132`.
    if let Some(before) = text[..span.start].strip_suffix(' ')
        && (left.len(), second.link, right.len()) == (3, Some('-'), 4)
        && tail(before, |c| !c.is_whitespace()).len() == 3
        && tail(before, |c| c.is_ascii_digit()).len() == 3
    {
        span.start -= 4;
    }
    let is_long = left.len() + right.len() >= 7;
    let is_day = a.min(b) > 0 && (a <= 12 && b <= 40 || a <= 31 && b <= 12);
    let is_score = matches!(b, 5 | 10) && a <= b;
    Some(match second.link? {
        _ if is_padded(left) || is_padded(right) => Token::certain(span, Kind::Code),
        '_' => Token::certain(span, Kind::Code),
        '-' if a > b => Token { span, kind: Kind::Code, is_certain: left.len() > 2 },
        '-' if is_long && b % 10 != 0 && !is_year(right) => Token::likely(span, Kind::Code),
        '/' | ':' if is_year(left) || is_year(right) => Token::certain(span, Kind::Code),
        '/' if is_long => Token::likely(span, Kind::Code),
        '/' if is_day && !is_score => Token::likely(span, Kind::DateOrFraction),
        _ => return None,
    })
}

/// Finds digits followed by letters, where a label shows that the letters are not a unit:
/// `Tax code 1257L`.
pub(super) fn labelled(text: &str) -> Vec<Token> {
    let is_code = |span: &Range<usize>| {
        let word = &text[span.clone()];
        word.starts_with(is_digit)
            && word.ends_with(char::is_uppercase)
            && announces_identifier(&text[..span.start])
    };
    runs(text, is_word).filter(is_code).map(|span| Token::certain(span, Kind::Code)).collect()
}

/// Web and mail addresses.
pub(super) fn addresses(text: &str) -> Vec<Token> {
    let is_address = |span: &Range<usize>| {
        let word = &text[span.clone()];
        let is_host = |host: &str| {
            let host = host.split('/').next().unwrap_or(host).trim_end_matches('.');
            let domain = host.rsplit_once('.').map_or("", |(_, domain)| domain);
            domain.len() > 1 && domain.chars().all(|c| c.is_ascii_lowercase())
        };
        word.contains("://")
            || word.starts_with("www.")
            || word.split_once('@').is_some_and(|(_, host)| is_host(host))
    };
    let words = runs(text, |c| c.is_ascii_graphic() && !",;|\"<>()[]".contains(c));
    words.filter(is_address).map(|span| Token::certain(span, Kind::Code)).collect()
}

/// The numbers of pages, and those of headings and items.
pub(super) fn numbering(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for span in runs(text, is_digit).filter(|span| span.len() <= 3) {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let lead = without_tail(before, is_blank);
        let word = tail(lead, is_letter);
        let start = lead.len() - word.len();
        let follows_page = tokens.last().is_some_and(|last| {
            last.kind == Kind::PageNumber && last.span.end + 1 == start && word.len() <= 3
        });
        if follows_page && let Some(page) = tokens.last_mut() {
            page.span.end = span.end;
        } else if is_one_of(word, PAGE) {
            tokens.push(Token::likely(start..span.end, Kind::PageNumber));
        } else if let Some(rest) = after.strip_prefix(['.', ')']) {
            let indent = without_tail(before.strip_suffix('(').unwrap_or(before), is_blank);
            let starts_line = indent.is_empty() || indent.ends_with('\n');
            let has_text =
                rest.starts_with(is_blank) && without_head(rest, is_blank).starts_with(is_letter);
            if span.len() <= 2 && starts_line && has_text {
                tokens.push(Token::likely(span.start..span.end + 1, Kind::ItemNumber));
            }
        }
    }
    tokens
}
