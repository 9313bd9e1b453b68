//! Reads a suffix that changes the value of the digits before it: an exponent, a fraction, or a
//! word such as `million`.

use std::ops::Range;

use super::surroundings::{has_currency, starts_with_currency};
use super::value::Value;
use super::{Other, han};
use crate::grounding::chars::{
    head, is_blank, is_digit, is_letter, is_one_of, is_word, plain, tail,
};
use crate::grounding::place::Fit;

/// `billion` is read as in English, as a thousand millions. In French and German it is more.
const SCALES: [(i8, &str); 6] = [
    (3, "thousand thousands tausend tsd teur mille mila mil duizend tys тыс тысяч тысячи"),
    (5, "lakh lakhs lac"),
    (
        6,
        "million millions millionen mio mn mln millón millones milione milioni milhão milhões \
        miljoen miljoner milion miliony milionów млн миллион миллиона миллионов",
    ),
    (7, "crore crores"),
    (
        9,
        "billion billions bn milliard milliards milliarde milliarden mrd mld miliardo miliardi \
        miljard miljarder miliard miliardy miliardów bilhão bilhões млрд миллиард миллиарда \
        миллиардов",
    ),
    (12, "trillion trillions tn billionen trilhão trilhões"),
];

/// Short suffixes that can also be units or codes, and so need more evidence.
const SHORT_SCALES: [(i8, &str); 3] = [(3, "k"), (6, "m mm"), (9, "b md mds")];

/// The fraction characters that have an exact decimal form, with their values in thousandths.
const FRACTIONS: [(char, i128); 12] = [
    ('½', 500),
    ('¼', 250),
    ('¾', 750),
    ('⅕', 200),
    ('⅖', 400),
    ('⅗', 600),
    ('⅘', 800),
    ('⅛', 125),
    ('⅜', 375),
    ('⅝', 625),
    ('⅞', 875),
    ('⅒', 100),
];

const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

pub(super) struct Suffix {
    /// The value of the number with its suffix. `None` if that has no exact decimal form, such as a
    /// third.
    pub value: Option<Value>,
    pub end: usize,
    /// Set if the number can also be read without the suffix. It holds the doubt that such a
    /// reading gets.
    pub without: Option<Other>,
}

/// The suffix of the number at `span`, whose digits are `value`.
pub(super) fn after(text: &str, span: &Range<usize>, value: Value) -> Option<Suffix> {
    let after = &text[span.end..];
    let suffix =
        |value, rest: &str, without| Suffix { value, end: text.len() - rest.len(), without };
    if let Some((power, rest)) =
        raised(after).filter(|_| &text[span.clone()] == "10" && !after.starts_with(['e', 'E']))
    {
        return Some(suffix(Some(Value::new(1, power)), rest, None));
    }
    if let Some((power, rest)) = exponent(after) {
        // In `6.8 x10^9/L`, the power of ten belongs to the unit, so the result is also 6.8.
        let is_unit = !after.starts_with(['e', 'E']) && is_per_unit(rest);
        return Some(suffix(Some(value.shifted(power)), rest, is_unit.then_some(Other::None)));
    }
    if let Some((cents, rest)) = cents(after) {
        return Some(suffix(value.plus(cents), rest, Some(Other::WithFraction)));
    }
    if let Some((part, rest)) = fraction(after) {
        let without = after.starts_with(is_blank).then_some(Other::WithFraction);
        return Some(suffix(part.and_then(|part| value.plus(part)), rest, without));
    }
    if let Some((sum, power, rest)) = han::after_digits(value, after) {
        return Some(suffix(Some(sum), rest, Some(Other::Scaled(power))));
    }
    if let Some(rest) = crore(after) {
        // After cents, `Cr` may as well mark a credit.
        let has_cents = text[span.clone()].rsplit_once('.').is_some_and(|(_, it)| it.len() == 2);
        let is_rupees = ["₹", "Rs", "INR"]
            .iter()
            .any(|it| tail(&text[..span.start], |c| c != '\n').contains(it));
        if is_rupees {
            let without = if has_cents { Other::None } else { Other::Scaled(7) };
            return Some(suffix(Some(value.shifted(7)), rest, Some(without)));
        }
    }
    let (power, rest) = scale(text, span)?;
    Some(suffix(Some(value.shifted(power.into())), rest, Some(Other::Scaled(power))))
}

fn is_per_unit(rest: &str) -> bool {
    let rest = rest.strip_prefix(" cells").unwrap_or(rest);
    rest.strip_prefix(' ').unwrap_or(rest).starts_with('/')
}

/// If `after` starts with `Cr`, the short form of an Indian crore, returns the text that follows
/// it.
fn crore(after: &str) -> Option<&str> {
    let start = after.strip_prefix(' ').unwrap_or(after);
    is_one_of(head(start, is_word), "cr").then(|| &start[2..])
}

/// `e-3`, ` × 10^3` or `×10⁻³`.
fn exponent(after: &str) -> Option<(i32, &str)> {
    if let Some(rest) = after.strip_prefix(['e', 'E']) {
        return power(rest);
    }
    let rest = after.strip_prefix(is_blank).unwrap_or(after).strip_prefix(['×', 'x', '*', '·'])?;
    raised(rest.strip_prefix(is_blank).unwrap_or(rest).strip_prefix("10")?)
}

/// `^3` or `⁻³`. In a unit, laboratories also write `10*9/L` and `10E9/L`.
fn raised(after: &str) -> Option<(i32, &str)> {
    if let Some(rest) = after.strip_prefix(['*', 'E', 'e']) {
        return power(rest).filter(|(_, rest)| is_per_unit(rest));
    }
    let is_raised = after.starts_with(|c| RAISED.contains(c) || c == '⁻');
    power(after.strip_prefix('^').or(is_raised.then_some(after))?)
}

fn power(rest: &str) -> Option<(i32, &str)> {
    let negative = rest.strip_prefix(['-', '−', '⁻']);
    let rest = negative.or(rest.strip_prefix('+')).unwrap_or(rest);
    let digit =
        |c: char| c.to_digit(10).or_else(|| Some(RAISED.chars().position(|it| it == c)? as u32));
    let (digits, rest) = rest.split_at(head(rest, |c| digit(c).is_some()).len());
    // More digits, or letters after them, make a code such as `4e21f`.
    if !(1..=3).contains(&digits.chars().count()) || rest.starts_with(is_letter) {
        return None;
    }
    let power = digits.chars().filter_map(digit).fold(0, |power, digit| power * 10 + digit as i32);
    Some((if negative.is_some() { -power } else { power }, rest))
}

/// The `€50` of `12€50`.
fn cents(after: &str) -> Option<(Value, &str)> {
    let after = after.strip_prefix('€')?;
    let (digits, rest) = after.split_at(head(after, |c| is_digit(c) || c == ',').len());
    Some((Value::new(digits.parse().ok().filter(|_| digits.len() == 2)?, -2), rest))
}

fn vulgar(c: char) -> Option<Value> {
    FRACTIONS
        .iter()
        .find(|(known, _)| *known == c)
        .map(|&(_, thousandths)| Value::new(thousandths, -3))
}

/// `½`, ` ½` or ` 1/2`.
fn fraction(after: &str) -> Option<(Option<Value>, &str)> {
    let spaced = after.strip_prefix([' ', '\u{a0}']);
    bare_fraction(spaced.unwrap_or(after))
}

fn bare_fraction(text: &str) -> Option<(Option<Value>, &str)> {
    let mut chars = text.chars();
    let first = chars.next()?;
    if matches!(first, '¼'..='¾' | '⅐'..='⅞') {
        return Some((vulgar(first), chars.as_str()));
    }
    let (above, '/' | '⁄', below) =
        (first.to_digit(10)?, chars.next()?, chars.next()?.to_digit(10)?)
    else {
        return None;
    };
    let goes_on = chars.as_str().starts_with(|c| is_digit(c) || c == '/');
    (!goes_on && (1..below).contains(&above) && matches!(below, 2 | 3 | 4 | 8)).then(|| {
        ((below != 3).then(|| Value::new((1000 * above / below).into(), -3)), chars.as_str())
    })
}

/// The fractions that follow no digit, as in `½ cup` and `3/4 inch`.
pub(super) fn lone_fractions(text: &str) -> impl Iterator<Item = (Range<usize>, Value, Fit)> {
    text.char_indices().filter(|(_, c)| c.is_numeric()).filter_map(|(at, _)| {
        let ((value, rest), before) = (bare_fraction(&text[at..])?, &text[..at]);
        let lead = before.strip_suffix(|c| is_blank(c) || c == '/').unwrap_or(before);
        (!lead.ends_with(is_digit)).then_some((at..text.len() - rest.len(), value?, Fit::Plain))
    })
}

/// Whether a word multiplies the number before it.
pub(super) fn is_scale(word: &str) -> bool {
    SCALES.iter().any(|(_, words)| is_one_of(&word.to_lowercase(), words))
}

/// ` million` or `k`, as a power of ten.
fn scale<'a>(text: &'a str, span: &Range<usize>) -> Option<(i8, &'a str)> {
    let after = &text[span.end..];
    let spaced = after.strip_prefix(|c: char| c.is_whitespace() || c == '-');
    let start = spaced.unwrap_or(after);
    let (word, rest) = start.split_at(head(start, is_word).len());
    if !word.starts_with(is_letter) {
        return None;
    }
    let printed: String = word.chars().map(plain).collect();
    let word = printed.to_lowercase();
    let power = |scales: &[(i8, &str)]| Some(scales.iter().find(|it| is_one_of(&word, it.1))?.0);
    if let Some(power) = power(&SHORT_SCALES) {
        // `5m` is a length and `12B` a seat, unless they are money. `10.00 B` has a tax code.
        let is_money = starts_with_currency(rest)
            || (spaced.is_none() || word.len() > 1) && has_currency(text, span);
        let is_plain = spaced.is_none() && matches!(&*printed, "k" | "K" | "M");
        return (is_plain || is_money).then_some((power, rest));
    }
    match rest.strip_prefix(" millones") {
        Some(rest) if word == "mil" => Some((9, rest)),
        _ => Some((power(&SCALES)?, rest)),
    }
}
