//! What the text around digits says: a sign, a currency, or that they are in a code.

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

fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20a0}'..='\u{20c0}' | '＄' | '￡' | '￥' | '￦')
}

/// Hebrew and Arabic join prepositions to a number, so their letters make no code.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c) && !matches!(c, '\u{590}'..='\u{6ff}')
}

/// Whether digits stand apart, but for a currency before them or a unit after.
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
    // As in `2x3.00`.
    let is_factor = before.strip_suffix(['x', 'X']).is_some_and(|rest| rest.ends_with(is_digit));
    let is_multiplier = after.strip_prefix(['x', 'X']).is_some_and(|rest| rest.len() == unit.len());
    !is_in_code
        && (is_factor || lead.is_empty() || lead == "x" || is_currency_code(lead))
        && (is_multiplier || !unit.starts_with(is_digit))
}

/// Whether the digits are joined to others, as in a date or a time.
pub(super) fn is_linked(text: &str, span: &Range<usize>) -> bool {
    const LINKS: [char; 3] = ['-', '/', ':'];
    text[..span.start].strip_suffix(LINKS).is_some_and(|rest| rest.ends_with(is_digit))
        || text[span.end..].strip_prefix(LINKS).is_some_and(|rest| rest.starts_with(is_digit))
}

/// Where the point of `.50` is, if `before` ends in such a point and not in a full stop.
pub(in crate::grounding) fn bare_point(before: &str) -> Option<usize> {
    let rest = before.strip_suffix('.')?;
    let opens = |c: char| c.is_whitespace() || is_currency_sign(c) || "(-+=<>~±".contains(plain(c));
    rest.chars().next_back().is_none_or(opens).then_some(rest.len())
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

/// Whether `text` is a currency or nothing.
pub(in crate::grounding) fn is_currency(text: &str) -> bool {
    without_currency(text).is_empty()
}

pub(in crate::grounding) fn starts_with_currency(text: &str) -> bool {
    let text = text.strip_prefix(is_blank).unwrap_or(text);
    text.starts_with(is_currency_sign) || is_currency_code(head(text, is_letter))
}

pub(super) fn has_currency(text: &str, span: &Range<usize>) -> bool {
    without_currency(&text[..span.start]).len() < span.start
        || starts_with_currency(&text[span.end..])
}

/// Whether the amount is in a currency whose users write a decimal point.
pub(super) fn has_point_currency(text: &str, span: &Range<usize>) -> bool {
    let before = without_tail(&text[..span.start], is_blank);
    let lead = [tail(before, |c| !c.is_whitespace()), &text[span.clone()]];
    lead.iter().any(|part| part.contains(['$', '£', '¥', '￥', '₹', '₩', '△', '▲']))
        || text[span.end..].starts_with(['円', '元', '원'])
}

/// The sign of a number, with the span that takes it in.
pub(super) enum Sign {
    None,
    Minus(Range<usize>),
    /// Brackets, and a dash that is apart or behind, may be only punctuation.
    Either(Range<usize>),
}

/// Whether what follows `before` is surely negative.
pub(in crate::grounding) fn has_minus(before: &str) -> bool {
    matches!(sign(before, &(before.len()..before.len())), Sign::Minus(_))
}

pub(super) fn sign(text: &str, span: &Range<usize>) -> Sign {
    let (before, after) = (without_currency(&text[..span.start]), &text[span.end..]);
    let is_dash = |c| plain(c) == '-' && !matches!(c, '—' | '―');
    // Japanese accounts mark a loss with a triangle.
    if let Some(rest) = before.strip_suffix(' ').unwrap_or(before).strip_suffix(['△', '▲']) {
        return Sign::Minus(rest.len()..span.end);
    }
    if let Some(rest) = before.strip_suffix(is_dash) {
        // A range, as in `10%-20%`, or a hyphen.
        let lead = without_currency(rest).trim_end_matches('%');
        let lead = if rest.ends_with(char::is_whitespace) { rest } else { lead };
        let is_joined = |c: char| c.is_alphanumeric() && !is_unspaced(c) || c == '-';
        return match lead.chars().next_back() {
            Some(c) if is_joined(c) => Sign::None,
            // As in `Total:-500`.
            Some(':') if rest.ends_with(':') && !rest.ends_with("\":") => {
                Sign::Either(rest.len()..span.end)
            }
            _ => Sign::Minus(rest.len()..span.end),
        };
    }
    if let Some(rest) = before.strip_suffix(is_blank).and_then(|rest| rest.strip_suffix(is_dash)) {
        let is_amount = before.len() < span.start || starts_with_currency(after);
        let lead = rest.strip_suffix(' ').unwrap_or(rest);
        let is_range = without_currency(lead).trim_end_matches('%').ends_with(is_digit)
            && !lead.ends_with(' ');
        let indent = without_tail(rest, is_blank);
        let is_bullet = (indent.is_empty() || indent.ends_with('\n')) && !is_amount;
        if !is_range && !is_bullet && !rest.ends_with('-') {
            return Sign::Either(rest.len()..span.end);
        }
    }
    let is_unit = |c: char| {
        matches!(c, ' ' | '%' | '円' | '元') || c.is_ascii_uppercase() || is_currency_sign(c)
    };
    let closer = after.char_indices().take(5).find(|&(_, c)| !is_unit(c));
    let opened = before.strip_suffix(' ').unwrap_or(before).strip_suffix(['(', '（']);
    if let (Some((at, c @ (')' | '）'))), Some(rest)) = (closer, opened) {
        return Sign::Either(rest.len()..span.end + at + c.len_utf8());
    }
    let mark = ["-", " CR", "CR"].into_iter().find(|mark| {
        after
            .strip_prefix(mark)
            .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    });
    let Some(mark) = mark else { return Sign::None };
    // Ledgers print a minus after the cents. After `45`, or before more digits, it may open a range.
    let has_cents = without_tail(&text[span.clone()], is_digit).ends_with(['.', ',']);
    let is_range = after.strip_prefix("- ").is_some_and(|rest| rest.starts_with(is_digit));
    let span = span.start..span.end + mark.len();
    if mark == "-" && has_cents && !is_range { Sign::Minus(span) } else { Sign::Either(span) }
}
