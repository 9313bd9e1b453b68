//! Chinese, Japanese and Korean numerals: `四十`, `二〇二四`, and `1億2000万` with digits among them.

use std::ops::Range;

use super::notation::{groups, parse};
use super::value::Value;
use crate::grounding::chars::{head, is_digit, plain};
use crate::grounding::place::Fit;

fn digit(c: char) -> Option<i128> {
    const DIGITS: [&str; 10] = [
        "〇零○",
        "一壹壱",
        "二两兩贰貳弐",
        "三叁參",
        "四肆",
        "五伍",
        "六陆陸",
        "七柒",
        "八捌",
        "九玖",
    ];
    let is_han = matches!(c, '○' | '〇' | '一'..='\u{9fff}');
    is_han
        .then(|| DIGITS.iter().zip(0..).find(|(forms, _)| forms.contains(c)))?
        .map(|(_, value)| value)
}

/// The power of ten that a character multiplies by.
fn power(c: char) -> Option<i8> {
    Some(match c {
        '十' | '拾' => 1,
        '百' | '佰' | '백' => 2,
        '千' | '仟' | '천' => 3,
        '万' | '萬' | '만' => 4,
        '億' | '亿' | '억' => 8,
        '兆' => 12,
        _ => return None,
    })
}

pub(in crate::grounding) fn is_numeral(c: char) -> bool {
    // A Hangul multiplier counts only after digits. Alone, these syllables are parts of other
    // words.
    digit(c).is_some() || power(c).is_some() && c < '가'
}

/// Whether two adjacent characters belong to one number. A digit followed by `千` does not count,
/// since that may be a postcode and the name of a town.
pub(in crate::grounding) fn is_one_numeral(left: char, right: char) -> bool {
    let is_large = |c| power(c).is_some_and(|power| power >= 4);
    is_numeral(left) && is_numeral(right) && (power(left).is_some() || power(right).is_some())
        || is_digit(left) && is_large(right)
        || is_large(left) && is_digit(right)
}

/// Reads a numeral from `rest`. `pending` is any number before it that still awaits a multiplier.
/// Returns the value and the remaining text.
fn read(mut pending: Option<Value>, mut rest: &str) -> Option<(Value, &str)> {
    // `total` sums the parts already multiplied by `万` (10,000) or more. `myriad` is the part since
    // then.
    let (mut total, mut myriad, mut largest) = (Value::default(), Value::default(), 0);
    for _ in 0..40 {
        let Some(c) = rest.chars().next() else { break };
        let mut len = c.len_utf8();
        // `千克` is a kilogram, and `百分` per cent.
        let is_unit = matches!(c, '千' | '百')
            && rest[len..].starts_with(['克', '米', '瓦', '卡', '分', '葉']);
        match (digit(c), power(c)) {
            (Some(digit), _) => {
                pending = Some(pending.unwrap_or_default().shifted(1).plus(Value::new(digit, 0))?)
            }
            (_, Some(_)) if is_unit => break,
            (_, Some(power @ ..4)) => {
                myriad = myriad
                    .plus(pending.take().unwrap_or(Value::new(1, 0)).shifted(power.into()))?;
            }
            (_, Some(power)) => {
                let part = std::mem::take(&mut myriad).plus(pending.take().unwrap_or_default())?;
                total = match power > largest {
                    true => total.plus(part)?.shifted(power.into()),
                    false => total.plus(part.shifted(power.into()))?,
                };
                largest = largest.max(power);
            }
            _ if is_digit(c) && pending.is_none() => {
                let digits = head(rest, |c| is_digit(c) || plain(c) == ',')
                    .trim_end_matches(|c| !is_digit(c));
                let [whole, _] = parse(&groups(digits).collect::<Vec<_>>());
                (pending, len) = (Some(whole?.value), digits.len());
            }
            _ => break,
        }
        rest = &rest[len..];
    }
    Some((total.plus(myriad)?.plus(pending.unwrap_or_default())?, rest))
}

/// Reads the multipliers that follow the digits of `value`, as in `1億2000万`. Returns the whole
/// value, the first multiplier's power of ten, and the remaining text.
pub(super) fn after_digits(value: Value, after: &str) -> Option<(Value, i8, &str)> {
    let after = after
        .strip_prefix(' ')
        .filter(|rest| rest.starts_with(['万', '萬', '億', '亿']))
        .unwrap_or(after);
    let first = power(after.chars().next()?)?;
    let (value, rest) = read(Some(value), after)?;
    (rest.len() < after.len()).then_some((value, first, rest))
}

/// The numeral that `text` starts with, and the rest.
pub(in crate::grounding) fn numeral(text: &str) -> Option<(Value, &str)> {
    text.starts_with(|c| c == '十' || digit(c).is_some()).then(|| read(None, text))?
}

/// The numerals in a text that do not follow digits. A numeral of one character is a poor match,
/// since it may be part of any word.
pub(super) fn numerals(text: &str) -> impl Iterator<Item = (Range<usize>, Value, Fit)> {
    text.char_indices().filter(|(_, c)| !c.is_ascii()).filter_map(|(at, c)| {
        let is_inside = text[..at].ends_with(|c| is_numeral(c) || is_digit(c));
        let (value, rest) = numeral(&text[at..]).filter(|_| !is_inside)?;
        let span = at..text.len() - rest.len();
        let fit = if span.len() == c.len_utf8() { Fit::Fragment } else { Fit::Plain };
        Some((span, value, fit))
    })
}
