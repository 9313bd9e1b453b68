//! Parses numeric dates, whose parts are separated by punctuation or by the East Asian characters
//! for year, month and day.

use super::cursor::Cursor;
use super::forms::{Found, Order, Year};
use crate::grounding::chars::{head, is_blank, is_digit, is_letter, is_word, tail, without_tail};
use crate::grounding::numbers::han;

/// The Japanese and Taiwanese eras, each with the offset to add to its years.
const ERAS: [(&str, u32); 8] = [
    ("令和", 2018),
    ("平成", 1988),
    ("昭和", 1925),
    ("民國", 1911),
    ("民国", 1911),
    ("R", 2018),
    ("H", 1988),
    ("S", 1925),
];

/// If `before` ends in an era's name, returns where the name starts and the era's offset in years.
fn era(before: &str) -> Option<(usize, u32)> {
    let before = without_tail(before, is_blank);
    ERAS.iter().find_map(|&(name, base)| {
        let rest = before.strip_suffix(name)?;
        (!name.is_ascii() || !rest.ends_with(is_word)).then_some((rest.len(), base))
    })
}

/// `2024年3月5日`, `令和六年三月五日` or `2024년 3월 5일`.
pub(super) fn with_units(cursor: &mut Cursor<'_>) -> Option<Found> {
    let part = |cursor: &mut Cursor<'_>, units: &[&str]| {
        cursor.attempt(|cursor| {
            cursor.skip(is_blank);
            let value =
                cursor.digits(1..=4).or_else(|| cursor.eat('元').then_some(1)).or_else(|| {
                    let (value, rest) = han::numeral(cursor.rest())?;
                    cursor.at += cursor.rest().len() - rest.len();
                    value.in_units(0)?.try_into().ok().filter(|&value| value < 10_000)
                })?;
            cursor.skip(is_blank);
            cursor.eat_any(units).map(|_| value)
        })
    };
    let (at, before) = (cursor.at, cursor.before());
    let year = part(cursor, &["年", "년"]);
    // As in `2023年(令和5年)4月1日`.
    cursor.attempt(|cursor| {
        year.and(cursor.mark("("))?;
        cursor.skip(char::is_alphanumeric);
        cursor.mark(")")
    });
    let (month, day) = (part(cursor, &["月", "월"])?, part(cursor, &["日", "号", "號", "일"])?);
    Some(match (year, era(before)) {
        (Some(year @ ..1000), Some((start, base))) => {
            Found::named(start, Some(Year::Full(base + year)), month, day)
        }
        (Some(year @ ..100), None) => Found::named(at, Some(Year::Short(year)), month, day),
        _ => Found::named(at, year.map(Year::Full), month, day),
    })
}

/// Three numbers with the same mark between them: `2024-03-05`, `5. 3. 2024`, `03/05/24`, `R6.3.5`.
pub(super) fn numeric(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (at, before) = (cursor.at, cursor.before());
    let number = |cursor: &mut Cursor<'_>| {
        let len = cursor.rest().chars().take(5).take_while(|&c| is_digit(c)).count();
        cursor.digits(1..=4).map(|value| (value, len))
    };
    let separator = |cursor: &mut Cursor<'_>| {
        let (before, mark, after) = (cursor.eat(' '), cursor.mark("/.-")?, cursor.eat(' '));
        Some((mark, before || after))
    };
    let (first, (mark, is_spaced), second) = (number(cursor)?, separator(cursor)?, number(cursor)?);
    let (again, third) = (separator(cursor)?, number(cursor)?);
    // A further separator and number make it an address or a telephone number, unless two dates
    // form a range.
    let is_range =
        |other: &str| mark == '-' && other.len() == 10 && other.matches('-').count() == 2;
    let part = |c: char| c.is_ascii_digit() || c == '-';
    let follows = before.strip_suffix(mark).is_some_and(|rest| {
        rest.ends_with(is_word)
            && (mark != '.' || rest.ends_with(is_digit))
            && !is_range(tail(rest, part))
    });
    let goes_on = cursor.goes_on(mark.encode_utf8(&mut [0; 4]))
        && !is_range(head(&cursor.rest()[cursor.rest().ceil_char_boundary(1)..], part));
    if again.0 != mark || second.1 > 2 || follows || goes_on {
        return None;
    }
    let (found, (a, b, c)) = (Found::at(at), (first.0, second.0, third.0));
    let era = era(before).filter(|_| first.1 <= 3 && third.1 <= 2 && !before.ends_with(is_blank));
    let either = |found: Found, year| Found {
        separator: Some(mark),
        ..found.with(Order::DayFirst, year, b, a).with(Order::MonthFirst, year, a, b)
    };
    Some(match (first.1, third.1, era) {
        (.., Some((start, base))) => Found::named(start, Some(Year::Full(base + a)), b, c),
        (4, ..=2, _) => found.with(Order::Plain, Year::Full(a), b, c),
        (..=2, 4, _) => either(found, Year::Full(c)),
        (..=2, 2, _) if !before.ends_with(is_letter) && (!is_spaced || again.1) => {
            let is_padded = first.1 == 2 && second.1 == 2;
            let found =
                Found { is_weak: mark != '/' && !is_padded, ..either(found, Year::Short(c)) };
            if first.1 == 2 { found.with(Order::YearFirst, Year::Short(a), b, c) } else { found }
        }
        (2, 1, _) => Found { is_weak: true, ..found }.with(Order::Plain, Year::Short(a), b, c),
        _ => return None,
    })
}

/// A date with no year, such as `14/07` or `14.07.` in the rows of a bank statement.
pub(super) fn yearless(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (at, before) = (cursor.at, cursor.before());
    let (a, mark, b) = (cursor.digits(2..=2)?, cursor.mark("/.")?, cursor.digits(2..=2)?);
    let is_whole = !before.ends_with(|c| is_word(c) || c == mark)
        && !cursor.goes_on("/.")
        && (mark == '/' || cursor.eat('.'));
    let mut yearless = vec![(Order::DayFirst, b, a), (Order::MonthFirst, a, b)];
    yearless.retain(|(_, month, day)| (1..=12).contains(month) && (1..=31).contains(day));
    is_whole.then(|| Found { separator: Some(mark), is_weak: true, yearless, ..Found::at(at) })
}

/// `20240305`, alone or before the `T` of a time.
pub(super) fn compact(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (found, is_apart) = (
        Found { is_weak: true, ..Found::at(cursor.at) },
        !cursor.before().ends_with(|c| is_word(c) || c == '-'),
    );
    let digits = cursor
        .digits(8..=8)
        .filter(|digits| is_apart && (1900..2100).contains(&(digits / 10_000)))?;
    let is_whole =
        !cursor.rest().starts_with(|c| is_letter(c) && c != 'T') && !cursor.goes_on("-.");
    is_whole.then(|| {
        found.with(Order::Plain, Year::Full(digits / 10_000), digits / 100 % 100, digits % 100)
    })
}
