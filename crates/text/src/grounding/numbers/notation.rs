//! Splits a text into groups of digits, and reads a run of groups as a number according to the
//! separators between them.

use std::ops::Range;

use super::marks::Point;
use super::value::Value;
use crate::grounding::chars::{digit, plain};

/// A run of digits.
pub(super) struct Group {
    /// The separator before this group: `.`, `,` or a space. `'` stands for any separator that can
    /// only group thousands.
    pub joint: Option<char>,
    pub span: Range<usize>,
    pub len: usize,
    /// The digits' value, or `None` if it overflows.
    value: Option<i128>,
    pub has_leading_zero: bool,
}

pub(super) fn span_of(groups: &[Group]) -> Range<usize> {
    groups.first().map_or(0, |first| first.span.start)
        ..groups.last().map_or(0, |last| last.span.end)
}

/// The groups of `text`, in order.
pub(super) fn groups(text: &str) -> impl Iterator<Item = Group> {
    let (mut chars, mut last_end) = (text.char_indices().peekable(), None);
    std::iter::from_fn(move || {
        let (start, first, c) = chars.find_map(|(at, c)| Some((at, digit(c)?, c)))?;
        let (mut value, mut len, mut end) = (Some(i128::from(first)), 1, start + c.len_utf8());
        while let Some((next, c)) = chars.peek().and_then(|&(_, c)| Some((digit(c)?, c))) {
            value = value.and_then(|value| value.checked_mul(10)?.checked_add(next.into()));
            (len, end, _) = (len + 1, end + c.len_utf8(), chars.next());
        }
        let between = last_end.replace(end).and_then(|last| text[last..start].parse().ok());
        let joint = between.and_then(|c| match plain(c) {
            // A non-breaking space before three digits is there to hold a number together.
            '\u{a0}' => Some(if len == 3 { '\'' } else { ' ' }),
            '\u{202f}' | '\u{2009}' => Some('\''),
            c => matches!(c, '.' | ',' | ' ' | '\'').then_some(c),
        });
        Some(Group { joint, span: start..end, len, value, has_leading_zero: first == 0 })
    })
}

/// Whether `groups` form one whole number, grouped as `1,234,567` or in the Indian way, as
/// `12,34,567`.
fn is_grouped(groups: &[Group]) -> bool {
    let [first, middle @ .., last] = groups else { return groups.len() == 1 };
    let all = |len| middle.iter().all(|group| group.len == len && group.joint == last.joint);
    first.len <= 3
        && !first.has_leading_zero
        && last.len == 3
        && (all(3) || all(2) && last.joint == Some(','))
}

/// The digits of `groups` in a row, with the last `places` of them as the fraction.
pub(super) fn joined(groups: &[Group], places: usize) -> Option<Value> {
    let digits = groups.iter().try_fold(0_i128, |digits, group| {
        digits
            .checked_mul(10_i128.checked_pow(group.len.try_into().ok()?)?)?
            .checked_add(group.value?)
    });
    Some(Value::new(digits?, -i32::try_from(places).ok()?))
}

/// One way to read groups as a number.
#[derive(Clone, Copy)]
pub(super) struct ParsedNumber {
    pub value: Value,
    /// The decimal mark that this implies: a comma, for `1,5` and for `1.000.000`.
    pub point: Option<Point>,
    pub has_fraction: bool,
}

/// Reads `groups` in two ways: as a whole number, and as a number with a fraction. `1.250` has both
/// readings.
pub(super) fn parse(groups: &[Group]) -> [Option<ParsedNumber>; 2] {
    let Some((last, whole)) = groups.split_last() else { return [None; 2] };
    let mark = last.joint.filter(|_| !whole.is_empty()).and_then(Point::of);
    let integer = is_grouped(groups).then(|| joined(groups, 0)).flatten();
    let differs = whole.len() == 1 || whole.last().is_some_and(|group| group.joint != last.joint);
    let fraction =
        (mark.is_some() && differs && is_grouped(whole)).then(|| joined(groups, last.len));
    [
        integer.map(|value| ParsedNumber {
            value,
            point: mark.map(Point::other),
            has_fraction: false,
        }),
        fraction.flatten().map(|value| ParsedNumber { value, point: mark, has_fraction: true }),
    ]
}
