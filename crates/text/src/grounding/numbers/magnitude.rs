//! Reads a suffix that changes the value of the digits before it: an exponent, a fraction, or a
//! word such as `million`.

use std::collections::HashSet;
use std::ops::Range;

use super::scale_words::{self, Meaning};
use super::surroundings::{has_currency, starts_with_currency};
use super::value::Value;
use super::{Other, han};
use crate::grounding::chars::{
    head, is_blank, is_digit, is_letter, is_one_of, is_word, plain, tail,
};
use crate::grounding::place::Fit;
use crate::grounding::raised::{self, Role};

/// The words that have one meaning. `scale_words` has those with two.
const SCALES: [(i8, &str); 7] = [
    (3, "thousand thousands tausend tsd teur mille mila duizend tys тыс тысяч тысячи"),
    (5, "lakh lakhs lac"),
    (
        6,
        "million millions millionen mio mn mln millón millones milione milioni milhão milhões \
        miljoen miljoner milion miliony milionów млн миллион миллиона миллионов",
    ),
    (7, "crore crores"),
    (
        9,
        "bn milliard milliards milliarde milliarden mrd mld miliardo miliardi \
        miljard miljarder miliard miliardy miliardów bilhão bilhões млрд миллиард миллиарда \
        миллиардов",
    ),
    (
        12,
        "tn billionen billioner billón billones biljoen biljon biljoner bilião biliões trilhão \
        trilhões",
    ),
    (18, "trillionen"),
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

pub(super) struct Suffix {
    /// The value of the number with its suffix. `None` if that has no exact decimal form, such as a
    /// third.
    pub value: Option<Value>,
    pub end: usize,
    /// Set if the number can also be read without the suffix. It holds the doubt that such a
    /// reading gets.
    pub without: Option<Other>,
    pub ambiguity: Option<Ambiguity>,
}

/// Why a suffix may not have the value that it was given.
#[derive(Clone, Copy)]
pub(super) enum Ambiguity {
    /// It was read as an exponent, and may mark a footnote.
    Footnote,
    /// It is a word with two meanings, and was read in this one.
    Word(Meaning),
}

/// The suffix of the number at `span`, whose digits are `value`. `footnotes` has the raised marks
/// that the text explains in a footnote.
pub(super) fn after(
    text: &str,
    span: &Range<usize>,
    value: Value,
    footnotes: &HashSet<&str>,
) -> Option<Suffix> {
    let after = &text[span.end..];
    let suffix = |value, rest: &str, without| Suffix {
        value,
        end: text.len() - rest.len(),
        without,
        ambiguity: None,
    };
    if let Some(suffix) = raised_suffix(text, span, value, footnotes) {
        return Some(suffix);
    }
    if let Some((power, rest)) =
        power_of_ten(after).filter(|_| &text[span.clone()] == "10" && after.starts_with('*'))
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
    let (power, meaning, rest) = scale(text, span)?;
    let scaled = suffix(Some(value.shifted(power.into())), rest, Some(Other::Scaled(power)));
    Some(Suffix { ambiguity: meaning.map(Ambiguity::Word), ..scaled })
}

/// The raised digits after a number, unless they are only a footnote's mark.
fn raised_suffix(
    text: &str,
    span: &Range<usize>,
    base: Value,
    footnotes: &HashSet<&str>,
) -> Option<Suffix> {
    // A price may have its decimal mark before its raised cents.
    let start = span.end + usize::from(text[span.end..].starts_with(['.', ',']));
    let mark = raised::mark(&text[start..]);
    let number: i32 = raised::lowered(mark).parse().ok()?;
    let power = || match base.in_units(0)? {
        10 => Some(Value::new(1, number)),
        base => Some(Value::new(base.checked_pow(number.try_into().ok()?)?, 0)),
    };
    let (value, without, ambiguity) =
        match (raised::role(&text[..start], mark), footnotes.contains(mark)) {
            (Role::Cents, false) => {
                (base.plus(Value::new(number.into(), -2)), Some(Other::WithFraction), None)
            }
            _ if start > span.end => return None,
            (Role::Exponent, false) => (power(), None, None),
            (Role::Exponent, true) | (Role::Either, false) => {
                (power(), Some(Other::Power), Some(Ambiguity::Footnote))
            }
            (Role::Footnote, _) | (Role::Either | Role::Cents, true) => return None,
        };
    Some(Suffix { value, end: start + mark.len(), without, ambiguity })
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

/// `e-3` or ` × 10⁻³`.
fn exponent(after: &str) -> Option<(i32, &str)> {
    if let Some(rest) = after.strip_prefix(['e', 'E']) {
        return power(rest);
    }
    let rest = after.strip_prefix(is_blank).unwrap_or(after).strip_prefix(['×', 'x', '*', '·'])?;
    power_of_ten(rest.strip_prefix(is_blank).unwrap_or(rest).strip_prefix("10")?)
}

/// The exponent after a `10`, such as `⁻³`. In a unit, laboratories also write `10*9/L` and `10E9/L`.
fn power_of_ten(after: &str) -> Option<(i32, &str)> {
    if let Some(rest) = after.strip_prefix(['*', 'E', 'e']) {
        return power(rest).filter(|(_, rest)| is_per_unit(rest));
    }
    let (mark, rest) = after.split_at(raised::mark(after).len());
    Some((raised::lowered(mark).parse().ok()?, rest))
}

fn power(rest: &str) -> Option<(i32, &str)> {
    let negative = rest.strip_prefix(['-', '−']);
    let rest = negative.or(rest.strip_prefix('+')).unwrap_or(rest);
    let (digits, rest) = rest.split_at(head(rest, |c| c.is_ascii_digit()).len());
    // More digits, or letters after them, make a code such as `4e21f`.
    if digits.len() > 3 || rest.starts_with(is_letter) {
        return None;
    }
    let power: i32 = digits.parse().ok()?;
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
    scale_words::has_two_meanings(word)
        || SCALES.iter().any(|(_, words)| is_one_of(&word.to_lowercase(), words))
}

/// ` million` or `k`, as a power of ten. It has a `Meaning` if the word may have another.
fn scale<'a>(text: &'a str, span: &Range<usize>) -> Option<(i8, Option<Meaning>, &'a str)> {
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
        return (is_plain || is_money).then_some((power, None, rest));
    }
    let millions = [" millones", " milhões"].iter().find_map(|it| rest.strip_prefix(it));
    if let Some(rest) = millions.filter(|_| word == "mil") {
        return Some((9, None, rest));
    }
    let (power, meaning) = power(&SCALES)
        .map(|power| (power, None))
        .or_else(|| scale_words::power(text, span, &printed, rest))?;
    Some((power, meaning, rest))
}
