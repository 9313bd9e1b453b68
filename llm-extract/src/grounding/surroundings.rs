//! Digits, and what the text around them says: a sign, a currency, or that they are in a code.

use std::ops::Range;

use super::words::is_unspaced;

/// The zeros of ASCII, Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS: [char; 7] = ['0', '٠', '۰', '०', '০', '๐', '０'];

pub(super) fn digit(c: char) -> Option<char> {
    let value =
        ZEROS.iter().find_map(|&zero| (c as u32).checked_sub(zero as u32).filter(|&n| n < 10));
    char::from_digit(value?, 10)
}

/// Letters that may touch an amount. Any others make it a code, as in `SKU123`.
const CURRENCIES: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR \
    ILS INR JPY KES KRW MXN MYR NGN NOK NZD PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND \
    ZAR RM Rp Rs kr";

fn is_currency_code(letters: &str) -> bool {
    letters == "R" || CURRENCIES.split(' ').any(|code| code.eq_ignore_ascii_case(letters))
}

pub(super) fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20c0}' | '＄' | '￡' | '￥' | '￦')
}

/// Hebrew and Arabic join prepositions to a number, so their letters make no code.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c) && !matches!(c, '\u{590}'..='\u{6ff}')
}

/// The end of `text` whose characters pass `test`. It is clipped, which keeps the search linear.
fn tail(text: &str, test: impl Fn(char) -> bool) -> &str {
    let start = text.char_indices().rev().take(40).take_while(|&(_, c)| test(c)).last();
    start.map_or("", |(at, _)| &text[at..])
}

/// Whether digits stand apart, but for a currency before them or a unit after.
pub(super) fn stands_alone(before: &str, after: &str) -> bool {
    let is_digit = |c| digit(c).is_some();
    let lead = tail(before, |c| is_letter(c) || is_digit(c));
    let unit = after.trim_start_matches(is_letter);
    // As in `INV-2024-53`.
    let links = tail(before, |c| is_digit(c) || matches!(c, '-' | '_'));
    let head = tail(&before[..before.len() - links.len()], is_letter);
    let is_signed_amount = links == "-" && head.len() == 3 && is_currency_code(head);
    let is_in_code = links.ends_with(['-', '_']) && !head.is_empty() && !is_signed_amount;
    // As in `2x3.00`.
    let is_factor = before.strip_suffix('x').is_some_and(|rest| rest.ends_with(is_digit));
    let is_multiplier = after.strip_prefix('x') == Some(unit);
    !is_in_code
        && (is_factor || lead.is_empty() || lead == "x" || is_currency_code(lead))
        && (is_multiplier || !unit.starts_with(is_digit))
}

/// `before` without the currency that it ends in: `€ `, `US$` or `USD `.
fn without_currency(before: &str) -> &str {
    let rest = before.strip_suffix([' ', '\u{a0}']).unwrap_or(before);
    let unsigned = rest.strip_suffix(is_currency_sign);
    let rest = unsigned.unwrap_or(rest);
    let letters = tail(rest, |c| c.is_ascii_alphabetic());
    match (unsigned.is_some(), letters.len()) {
        (true, 0..=3) => &rest[..rest.len() - letters.len()],
        (false, _) if is_currency_code(letters) => &rest[..rest.len() - letters.len()],
        _ => before,
    }
}

/// The span of a number with its minus sign or its accountant's brackets.
pub(super) fn negated(text: &str, span: &Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (without_currency(&text[..span.start]), &text[span.end..]);
    if let Some(rest) = before.strip_suffix(['-', '−', '–', '－']) {
        // A range, as in `10%-20%`, or a hyphen.
        let lead = without_currency(rest).trim_end_matches('%');
        let lead = if rest.ends_with(char::is_whitespace) { rest } else { lead };
        let is_joined = |c: char| c.is_alphanumeric() && !is_unspaced(c) || c == '-';
        return (!lead.ends_with(is_joined)).then_some(rest.len()..span.end);
    }
    let currency = |c: char| c == ' ' || c.is_ascii_uppercase() || is_currency_sign(c);
    let closer = after.char_indices().take(5).find(|&(_, c)| !currency(c));
    if let (Some((at, ')')), true) = (closer, before.ends_with('(')) {
        return Some(before.len() - 1..span.end + at + 1);
    }
    let rest = after.strip_prefix('-')?;
    rest.chars().next().is_none_or(char::is_whitespace).then_some(span.start..span.end + 1)
}
