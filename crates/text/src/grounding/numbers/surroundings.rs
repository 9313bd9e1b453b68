//! Reads the text around digits, to find a currency or to see that they are part of a code.

use std::ops::Range;

use crate::grounding::chars::{
    head, is_blank, is_digit, is_one_of, is_unspaced, plain, tail, without_head, without_tail,
};

/// Letters that may touch an amount. Any others make it a code, as in `SKU123`.
const CURRENCIES: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR \
    ILS INR JPY KES KRW MXN MYR NGN NOK NZD PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND \
    ZAR RM Rp Rs kr";

fn is_currency_code(letters: &str) -> bool {
    letters == "R" || matches!(letters.len(), 2 | 3) && is_one_of(letters, CURRENCIES)
}

pub(super) fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20c0}' | '＄' | '￡' | '￥' | '￦')
}

/// Hebrew and Arabic join prepositions to a number, so their letters do not turn it into a code.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c) && !matches!(c, '\u{590}'..='\u{6ff}')
}

/// Whether the digits between `before` and `after` are a number and not part of a code. A currency
/// may come directly before them, and a unit directly after.
pub(in crate::grounding) fn stands_alone(before: &str, after: &str) -> bool {
    let lead = tail(before, |c| is_letter(c) || is_digit(c));
    let unit = without_head(after, is_letter);
    // As in `INV-2024-53`.
    let links = tail(before, |c| is_digit(c) || matches!(c, '-' | '_'));
    let prefix = tail(&before[..before.len() - links.len()], is_letter);
    let is_signed_amount = links == "-" && prefix.len() > 1 && is_currency_code(prefix);
    // As in `Total-----45.00`.
    let is_leader = links.ends_with("--") || links.ends_with("__");
    let is_in_code =
        links.ends_with(['-', '_']) && !prefix.is_empty() && !is_signed_amount && !is_leader;
    // As in `2x3.00`, but not in the screw `M8x40`.
    let is_factor = lead.starts_with(is_digit)
        && before.strip_suffix(['x', 'X']).is_some_and(|rest| rest.ends_with(is_digit));
    let is_multiplier = after.strip_prefix(['x', 'X']).is_some_and(|rest| rest.len() == unit.len());
    !is_in_code
        && (is_factor || lead.is_empty() || lead == "x" || is_currency_code(lead))
        && (is_multiplier || !unit.starts_with(is_digit))
}

/// Whether the digits are joined to others, as in a range or a ratio.
pub(super) fn is_linked(text: &str, span: &Range<usize>) -> bool {
    const LINKS: [char; 3] = ['-', '/', ':'];
    text[..span.start].strip_suffix(LINKS).is_some_and(|rest| rest.ends_with(is_digit))
        || text[span.end..].strip_prefix(LINKS).is_some_and(|rest| rest.starts_with(is_digit))
}

/// If `before` ends in a leading decimal point, as in `.50`, returns its offset. A full stop does
/// not count.
pub(in crate::grounding) fn bare_point(before: &str) -> Option<usize> {
    let rest = before.strip_suffix('.')?;
    let opens = |c: char| c.is_whitespace() || is_currency_sign(c) || "(-+=<>~±".contains(plain(c));
    rest.chars().next_back().is_none_or(opens).then_some(rest.len())
}

/// `before` without the currency that it ends in: `€ `, `US$`, `USD ` or `Rs.`
pub(super) fn without_currency(before: &str) -> &str {
    let rest = before.strip_suffix([' ', '\u{a0}']).unwrap_or(before);
    let unsigned = rest.strip_suffix(is_currency_sign);
    let rest =
        unsigned.or(rest.strip_suffix('.').filter(|rest| rest.ends_with("Rs"))).unwrap_or(rest);
    let letters = tail(rest, |c| c.is_ascii_alphabetic());
    match (unsigned.is_some(), letters.len()) {
        (true, 0..=3) => &rest[..rest.len() - letters.len()],
        (false, _) if is_currency_code(letters) => &rest[..rest.len() - letters.len()],
        _ => before,
    }
}

/// Whether `text` is a currency or nothing.
pub(in crate::grounding) fn is_currency(text: &str) -> bool {
    without_currency(text).is_empty()
}

pub(in crate::grounding) fn starts_with_currency(text: &str) -> bool {
    let text = text.strip_prefix(is_blank).unwrap_or(text);
    text.starts_with(is_currency_sign) || is_currency_code(head(text, is_letter))
}

pub(in crate::grounding) fn ends_with_currency(text: &str) -> bool {
    without_currency(text).len() < text.len()
}

pub(super) fn has_currency(text: &str, span: &Range<usize>) -> bool {
    ends_with_currency(&text[..span.start]) || starts_with_currency(&text[span.end..])
}

/// Whether the amount is in a currency whose users write a decimal point.
pub(super) fn has_point_currency(text: &str, span: &Range<usize>) -> bool {
    const CODES: &str = "AUD CNY GBP HKD INR JPY MYR NZD RM Rs SGD USD";
    let before = without_tail(&text[..span.start], is_blank);
    let lead = [tail(before, |c| !c.is_whitespace()), &text[span.clone()]];
    let codes = [
        tail(before.strip_suffix('.').unwrap_or(before), is_letter),
        head(without_head(&text[span.end..], is_blank), is_letter),
    ];
    // The Brazilian real has a decimal comma.
    lead.iter().any(|part| {
        part.contains(['$', '£', '¥', '￥', '₹', '₩', '△', '▲']) && !part.contains("R$")
    }) || codes.iter().any(|code| is_one_of(code, CODES))
        || text[span.end..].starts_with(['円', '元', '원'])
}
