//! Dates that have the name of a month.

use super::cursor::Cursor;
use super::forms::{Found, Year};
use super::months::month;
use super::times;
use crate::grounding::chars::{is_blank, is_digit, is_letter, plain, tail, without_tail};

const ORDINALS: &str = "st nd rd th er re e de ste º ª o a го";
const ROMAN: &str = "I II III IV V VI VII VIII IX X XI XII";
const FILLERS: &str = "of de del d day the";

fn year(cursor: &mut Cursor<'_>) -> Option<Year> {
    cursor.digits(4..=4).map(Year::Full).or_else(|| cursor.digits(2..=2).map(Year::Short))
}

/// Skips the separators between the parts of a date that has a month's name.
fn gap(cursor: &mut Cursor<'_>) {
    for _ in 0..3 {
        cursor.skip(|c| c.is_whitespace() || ".,-/'\"°*_".contains(plain(c)));
        if cursor.word(FILLERS).is_none() {
            break;
        }
    }
}

fn month_name(cursor: &mut Cursor<'_>) -> Option<u32> {
    gap(cursor);
    month(cursor.skip(is_letter))
}

/// Reads a month in Roman numerals, as in `14 III 2023`. A four-digit year must follow, or it could
/// be a product such as `2 X 50`.
fn roman_month(cursor: &mut Cursor<'_>) -> Option<u32> {
    gap(cursor);
    let word = cursor.skip(is_letter);
    let (_, month) = ROMAN.split(' ').zip(1..).find(|&(numeral, _)| numeral == word)?;
    matches!(last_year(&mut cursor.clone())?, Year::Full(1900..2100)).then_some(month)
}

/// Whether the number just read is neither part of an amount nor part of a time.
fn is_whole(cursor: &Cursor<'_>) -> bool {
    let mut ahead = *cursor;
    // A comma before four digits is not part of an amount. It is a separator, as in `March 5,2024`
    // or a CSV row.
    !(cursor.goes_on(".:") || ahead.eat(',') && ahead.digits(2..=3).is_some())
}

fn day(cursor: &mut Cursor<'_>) -> Option<u32> {
    let day = cursor.digits(1..=2).filter(|day| (1..=31).contains(day))?;
    // As in `1st`, `1.º` and `3:e`.
    cursor.attempt(|cursor| (cursor.mark(".:-"), cursor.word(ORDINALS)).1);
    Some(day)
}

/// Reads the year at the end of a date. Two digits do not count as a year if they are on the next
/// line, or look like a count before a word.
fn last_year(cursor: &mut Cursor<'_>) -> Option<Year> {
    cursor.attempt(|cursor| {
        // As in `Mar 5 10:00:00 UTC 2024`.
        cursor.attempt(|cursor| {
            cursor.skip(is_blank);
            times::time(cursor)
        });
        let start = *cursor;
        gap(cursor);
        let passed = &start.rest()[..cursor.at - start.at];
        match year(cursor)? {
            Year::Full(year) => {
                (matches!(year, 1000..2200) && !cursor.goes_on(".")).then_some(Year::Full(year))
            }
            short => {
                let mut ahead = *cursor;
                let is_count = passed.ends_with(' ')
                    && ahead.eat(' ')
                    && ahead.word("at um om a").is_none()
                    && ahead.rest().starts_with(char::is_lowercase);
                let is_near =
                    passed.chars().count() <= 2 && !passed.contains(['\n', '\t']) && passed != "  ";
                let in_cells = passed.ends_with('-') && cursor.rest().starts_with(',');
                (is_near && !is_count && (is_whole(cursor) || in_cells)).then_some(short)
            }
        }
    })
}

/// Consumes the second day of `5–7 March` or `March 5 to 7`.
fn range_end(cursor: &mut Cursor<'_>) -> Option<u32> {
    cursor.attempt(|cursor| {
        cursor.skip(|c| c == '.' || is_blank(c));
        cursor
            .mark("-&")
            .map(drop)
            .or_else(|| cursor.word("to and bis und au et al y tot").map(drop))?;
        cursor.skip(is_blank);
        day(cursor).filter(|_| is_whole(cursor))
    })
}

/// `5 March 2024`, `1er août 2022`, `05-MAR-24`, `5 de marzo de 2024`.
pub(super) fn day_first(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (at, before) = (cursor.at, cursor.before());
    let is_in_number = before.strip_suffix(['.', ':']).is_some_and(|rest| rest.ends_with(is_digit));
    let day = day(cursor).filter(|_| !before.ends_with(is_letter) && !is_in_number)?;
    let after_day = *cursor;
    let is_range = range_end(cursor).is_some();
    let month = cursor.attempt(month_name).or_else(|| roman_month(cursor))?;
    let mut ahead = *cursor;
    let year = last_year(cursor);
    // In `Room 12, March 5, 2024`, the day comes after the month.
    gap(&mut ahead);
    let has_own_day = self::day(&mut ahead).is_some()
        && is_whole(&ahead)
        && matches!(last_year(&mut ahead), Some(Year::Full(_)));
    let is_apart =
        after_day.rest().starts_with([',', '\n', '\r', '\t']) || after_day.rest().starts_with("  ");
    if has_own_day || is_apart && !matches!(year, Some(Year::Full(_))) {
        return None;
    }
    // Stop after the first day of a range, so that its second day is parsed as another date.
    *cursor = if is_range { after_day } else { *cursor };
    Some(Found::named(at, year, month, day))
}

/// If `before` ends in a month's name, returns the name's offset and the month.
fn month_before(before: &str) -> Option<(usize, u32)> {
    let before = before.strip_suffix(" the ").unwrap_or(before);
    let before = without_tail(before, |c| c.is_whitespace() || matches!(c, '.' | '-' | '/'));
    let name = tail(before, is_letter);
    Some((before.len() - name.len(), month(name)?))
}

/// `March 5th, 2024`, `Mar-05-24`, and either day of `March 5–7, 2024`.
pub(super) fn month_first(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (at, before) = (cursor.at, cursor.before());
    let in_range = || {
        let first = without_tail(before, is_blank).strip_suffix(|c| plain(c) == '-')?;
        let (_, month) = month_before(without_tail(without_tail(first, is_blank), is_digit))?;
        Some((at, month))
    };
    let (start, month) = month_before(before).or_else(in_range)?;
    let day = day(cursor).filter(|_| is_whole(cursor))?;
    let mut ahead = *cursor;
    if range_end(&mut ahead).is_some()
        && let Some(year @ Year::Full(_)) = last_year(&mut ahead)
    {
        return Some(Found::named(start, Some(year), month, day));
    }
    Some(Found::named(start, last_year(cursor), month, day))
}

/// `2024. március 5.`, `2024-Mar-05` or `2024 m. kovo 5 d.`
pub(super) fn year_first(cursor: &mut Cursor<'_>) -> Option<Found> {
    let (at, year) = (cursor.at, cursor.digits(4..=4).filter(|year| (1900..2200).contains(year))?);
    cursor.eat_any(&[" m."]);
    let month = month_name(cursor)?;
    gap(cursor);
    let day = day(cursor).filter(|_| is_whole(cursor))?;
    // In `Invoice 2041, March 5, 2024`, the year comes last.
    let is_one_line = !cursor.before()[at..].contains(['\n', ',']);
    let has_own_year = matches!(last_year(&mut cursor.clone()), Some(Year::Full(_)));
    (is_one_line && !has_own_year).then(|| Found::named(at, Some(Year::Full(year)), month, day))
}
