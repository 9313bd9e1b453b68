//! Finds numbers that OCR has damaged. Their pieces would otherwise be read as numbers.

use std::ops::Range;

use super::{Kind, Token, runs};
use crate::grounding::chars::{is_blank, is_digit, is_letter, is_word, tail, without_tail};
use crate::grounding::numbers::surroundings::{is_currency, starts_with_currency};

const UNREAD: char = char::REPLACEMENT_CHARACTER;

/// Whether OCR often produces this character in place of a digit.
fn is_lookalike(c: char) -> bool {
    matches!(c, 'O' | 'o' | 'l' | 'I' | 'S' | 'B' | 'Z' | '?' | UNREAD)
}

/// Numbers with another character in place of a digit, such as `l,204.50` and `12O.50`.
pub(super) fn misread(text: &str) -> Vec<Token> {
    let token = |span: Range<usize>| {
        let word = text[span.clone()].trim_matches(['.', ',', '?']);
        let is_figure =
            word.chars().all(|c| is_digit(c) || is_lookalike(c) || c == '.' || c == ',');
        // Any other comma separates the cells of a table.
        let is_grouped = || {
            let mut groups = word.split(',').skip(1).filter_map(|rest| rest.split('.').next());
            groups.all(|group| matches!(group.chars().count(), 2 | 3))
        };
        // One letter at the end is a unit or a tax code, as in `25l` and `9.00S`.
        let body = word.strip_suffix(['l', 'I', 'S', 'B', 'Z']).unwrap_or(word);
        if !is_figure || !word.contains(is_digit) || !body.contains(is_lookalike) || !is_grouped() {
            return None;
        }
        // A character that was lost at either end may be a currency, or it may be a minus.
        let is_certain = body.trim_matches(UNREAD).contains(is_lookalike);
        Some(Token { span, kind: Kind::Damaged, is_certain })
    };
    runs(text, |c| is_word(c) || matches!(c, '.' | ',' | '?' | UNREAD)).filter_map(token).collect()
}

/// Amounts with a stray space next to a point or a comma, such as `18. 90` and `1, 204.50`.
pub(super) fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut pieces, mut last_end) =
        (runs(text, |c| is_digit(c) || c == '.' || c == ',').peekable(), 0);
    while let Some(left) = pieces.next() {
        let Some(right) = pieces.peek().filter(|right| &text[left.end..right.start] == " ") else {
            continue;
        };
        let (first, second) = (&text[left.clone()], &text[right.clone()]);
        let is_cents = |digits: &str| digits.len() == 2 && digits.chars().all(is_digit);
        let is_hundreds =
            |amount: &str| amount.split_once('.').is_some_and(|(a, b)| a.len() == 3 && is_cents(b));
        let is_split = match (first.strip_suffix(['.', ',']), second.strip_prefix(['.', ','])) {
            (None, Some(rest)) => is_cents(rest) || is_hundreds(rest),
            (Some(whole), None) if first.ends_with('.') => is_cents(second) && !whole.contains('.'),
            // In prose, a comma and a space separate two numbers.
            (Some(_), None) => {
                (is_cents(second) || is_hundreds(second)) && starts_cell(&text[..left.start])
            }
            _ => false,
        };
        if is_split
            && left.start >= last_end
            && first.starts_with(is_digit)
            && ends_cell(&text[right.end..])
        {
            tokens.push(Token::likely(left.start..right.end, Kind::Split));
            last_end = right.end;
        }
    }
    tokens
}

/// Whether an amount is likely to start here: after a wide gap, a currency or a label.
fn starts_cell(before: &str) -> bool {
    let lead = without_tail(before, is_blank);
    let word = tail(lead, |c| !c.is_whitespace());
    before.len() - lead.len() > 1
        || before.ends_with('\t')
        || word.ends_with(':')
        || !word.is_empty() && is_currency(word)
        || word.len() > 3 && word.chars().all(|c| is_letter(c) && c.is_uppercase())
}

fn ends_cell(after: &str) -> bool {
    after.is_empty()
        || after.starts_with(['\r', '\n', '\t'])
        || after.starts_with("  ")
        || starts_with_currency(after)
}
