//! Telephone, card and account numbers, which are printed in groups: `+44 20 7946 0958`.

use std::ops::Range;

use super::{Kind, Token, announces_identifier, is_padded, is_year, label, runs};
use crate::grounding::chars::{head, is_blank, is_digit, is_one_of, is_word, tail, without_head};

const TELEPHONE: &str =
    "tel telephone phone ph fax mob call telefon telefax tél téléphone teléfono telefono";

/// What may stand between two groups of a telephone number.
const JOINTS: [&str; 9] = [" ", "\u{a0}", "-", "/", ")", ") ", " (", "(", ")-"];

/// A run with more digits than this is a row of a table.
const MOST_DIGITS: usize = 20;

/// Runs of digits that are not part of a word or of an amount.
fn plain_groups(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(text, is_digit).filter(|span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        !before.ends_with(is_word)
            && !after.starts_with(|c| is_word(c) || c == '%')
            && !before.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(is_digit))
            && !after.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(is_digit))
    })
}

/// Finds the telephone and account numbers that consist only of groups of digits.
pub(super) fn in_groups(text: &str, in_date: impl Fn(&Range<usize>) -> bool) -> Vec<Token> {
    let groups: Vec<_> = plain_groups(text).filter(|span| !in_date(span)).collect();
    let gap = |a: &Range<usize>, b: &Range<usize>| &text[a.end..b.start];
    let mut tokens = Vec::new();
    for run in groups.chunk_by(|a, b| JOINTS.contains(&gap(a, b))) {
        if is_telephone(text, run) {
            tokens.push(Token::certain(span_of(run), Kind::LongNumber));
            continue;
        }
        let is_spaced = |a: &Range<usize>, b: &Range<usize>| {
            // The ends of a range, as in `139 135-145`, are not groups of one number.
            let is_linked =
                text[..a.start].ends_with(['-', '/']) || text[b.end..].starts_with(['-', '/']);
            gap(a, b).chars().all(is_blank) && a.len() > 1 && b.len() > 1 && !is_linked
        };
        let likely = run.chunk_by(is_spaced).filter(|run| looks_like_one_number(text, run));
        tokens.extend(likely.map(|run| Token::likely(span_of(run), Kind::LongNumber)));
    }
    tokens
}

fn span_of(run: &[Range<usize>]) -> Range<usize> {
    run[0].start..run[run.len() - 1].end
}

fn digits_in(run: &[Range<usize>]) -> usize {
    run.iter().map(Range::len).sum()
}

/// Whether a country code, an area code in brackets or a label shows a run to be a telephone number.
fn is_telephone(text: &str, run: &[Range<usize>]) -> bool {
    let [first, _, ..] = run else { return false };
    let (before, digits) = (&text[..first.start], digits_in(run));
    // These may be amounts: a gain of `+1 250 000`, or a loss beside two other figures, as in
    // `(212) 150 300`.
    let may_be_amounts = digits < 10 && run[1..].iter().all(|group| group.len() == 3);
    let has_country = before.ends_with('+') && first.len() <= 3 && digits >= 8;
    let has_area = before.ends_with('(')
        && text[first.end..].starts_with(')')
        && (is_padded(&text[first.clone()]) && digits >= 8 || first.len() <= 3 && digits >= 10);
    let has_label = is_one_of(&label(before).0.to_lowercase(), TELEPHONE) && digits >= 7;
    digits <= MOST_DIGITS && (has_label || (has_country || has_area) && !may_be_amounts)
}

/// Whether groups with single spaces between them are as long as a telephone or account number.
fn looks_like_one_number(text: &str, run: &[Range<usize>]) -> bool {
    let (digits, group) = (digits_in(run), |span: &Range<usize>| &text[span.clone()]);
    // Letters may come first, as in `No QQ 12 34 56`.
    let before = &text[..run[0].start];
    let (letters, lead) = label(before);
    let is_announced = announces_identifier(before)
        || letters.len() == 2
            && letters.chars().all(char::is_uppercase)
            && announces_identifier(lead);
    match run {
        [_, _, ..] if is_announced && (6..=MOST_DIGITS).contains(&digits) => true,
        [area, number] => {
            is_padded(group(area)) && area.len() <= 5 && number.len() >= 4 && digits >= 8
        }
        _ => {
            run.len() > 2
                && (9..=MOST_DIGITS).contains(&digits)
                && !run.iter().all(|span| is_year(group(span)))
        }
    }
}

/// Account numbers such as `GB29 NWBK 6016 1331 9268 19`.
pub(super) fn ibans(text: &str) -> Vec<Token> {
    let is_in_iban = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
    let mut tokens: Vec<Token> = Vec::new();
    for start in runs(text, is_word).filter(|word| word.len() == 4) {
        let is_start = matches!(
            text[start.clone()].as_bytes(),
            [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9']
        );
        if !is_start || tokens.last().is_some_and(|last| start.start < last.span.end) {
            continue;
        }
        let (mut end, mut whole_groups) = (start.end, 0);
        while whole_groups < 8
            && let Some(rest) = text[end..].strip_prefix([' ', '\u{a0}'])
        {
            let group = head(rest, is_word);
            let is_amount = rest[group.len()..]
                .strip_prefix(['.', ','])
                .is_some_and(|it| it.starts_with(is_digit));
            if !(1..=4).contains(&group.len()) || !group.chars().all(is_in_iban) || is_amount {
                break;
            }
            end = text.len() - rest.len() + group.len();
            if group.len() < 4 {
                break;
            }
            whole_groups += 1;
        }
        if whole_groups >= 3 {
            tokens.push(Token::certain(start.start..end, Kind::LongNumber));
        }
    }
    tokens
}

/// The digits of `**** 4471` and `card ending in 4471`.
pub(super) fn card_endings(text: &str) -> Vec<Token> {
    let is_ending = |span: &Range<usize>| {
        let before = &text[..span.start];
        let lead = before.strip_suffix([' ', '-']).unwrap_or(before);
        let mask = tail(lead, |c| matches!(c, '*' | '•' | '●' | '·' | 'x' | 'X'));
        // Fewer stars are Markdown's emphasis, and stars on both sides are a banner.
        let is_masked = mask.chars().count() >= if mask.is_ascii() { 4 } else { 2 }
            && !without_head(&text[span.end..], is_blank).starts_with('*');
        let lead = tail(lead, |c| c == ' ' || c.is_ascii_alphabetic()).to_ascii_lowercase();
        let is_announced =
            ["ending", "ending in", "ending with"].iter().any(|it| lead.ends_with(it))
                && !is_year(&text[span.clone()]);
        (3..=6).contains(&span.len()) && is_masked || span.len() == 4 && is_announced
    };
    plain_groups(text)
        .filter(is_ending)
        .map(|span| Token::certain(span, Kind::CardEnding))
        .collect()
}
