//! Times of day: `22:17:32.5`, `10:17 PM`, `3pm`, `10h30`, `10.30 Uhr`, `午後3時30分`.

use std::ops::Range;

use super::calendar::Time;
use super::cursor::{Cursor, starts};
use super::forms::Printed;
use super::zones;
use crate::grounding::chars::{digit, is_blank, is_digit, is_letter, without_tail};

/// The times of a text, in order.
pub(super) fn scan(text: &str, dates: &[Printed]) -> Vec<(Range<usize>, Time)> {
    let mut end = 0;
    let read = |at: usize| {
        let mut cursor = Cursor::new(text, at);
        let follows_date =
            dates.binary_search_by_key(&at.wrapping_sub(1), |date| date.span.end).is_ok();
        let is_in_number =
            text[..at].strip_suffix([':', '.']).is_some_and(|rest| rest.ends_with(is_digit));
        let time = (at >= end && (follows_date || !is_in_number)).then(|| time(&mut cursor))??;
        end = cursor.at;
        Some((at..end, time))
    };
    let mut times: Vec<_> = starts(text, is_digit).filter_map(read).collect();

    // In `10:00 to 11:00 CET`, the zone is that of both times.
    for index in (1..times.len()).rev() {
        let gap = &text[times[index - 1].0.end..times[index].0.start];
        if gap.len() <= 5 && !gap.contains('\n') {
            times[index - 1].1.zone = times[index - 1].1.zone.or(times[index].1.zone);
        }
    }
    if times.iter().any(|(_, time)| time.zone.is_none()) {
        let stated = zones::stated(text);
        times.iter_mut().for_each(|(_, time)| time.zone = time.zone.or(stated));
    }
    times
}

pub(super) fn time(cursor: &mut Cursor<'_>) -> Option<Time> {
    let before = without_tail(cursor.before(), is_blank);
    let is_led_by = |words: &[&str]| words.iter().any(|word| before.ends_with(word));
    let hour = cursor.digits(1..=2)?;
    let part = |cursor: &mut Cursor<'_>, marks| {
        cursor.attempt(|cursor| Some((cursor.mark(marks)?, cursor.digits(2..=2)?)))
    };
    let unit = |cursor: &mut Cursor<'_>, units| {
        cursor.attempt(|cursor| {
            cursor.skip(is_blank);
            cursor.digits(1..=2).filter(|_| cursor.mark(units).is_some())
        })
    };
    let (mut nanoseconds, mut may_lack_fraction) = (0, false);
    let (is_plain, minute, seconds) = if cursor.mark("時时点點시").is_some() {
        let minute = unit(cursor, "分분").or_else(|| cursor.eat('半').then_some(30));
        (true, minute.unwrap_or(0), unit(cursor, "秒초").unwrap_or(0))
    } else if let Some((mark, minute)) = part(cursor, ":.hH").or_else(|| french_minutes(cursor)) {
        let seconds = part(cursor, ":").map(|(_, seconds)| seconds);
        if seconds.is_some() && cursor.goes_on(".,") {
            (nanoseconds, may_lack_fraction) = fraction(cursor, before.ends_with('T'));
        }
        (mark != '.', minute, seconds.unwrap_or(0))
    } else {
        (false, 0, 0)
    };

    let is_afternoon = half_of_day(cursor)
        .or(is_led_by(&["午後", "下午", "晚上", "오후"]).then_some(true))
        .or(is_led_by(&["午前", "上午", "오전"]).then_some(false));
    let has_unit = cursor.attempt(|cursor| (cursor.eat(' '), cursor.word("uhr uur h")).1).is_some();
    let hour = match is_afternoon {
        Some(is_afternoon) if hour <= 12 => hour % 12 + if is_afternoon { 12 } else { 0 },
        _ => hour,
    };
    let is_time = (is_plain || has_unit || is_afternoon.is_some())
        && hour < 24
        && minute < 60
        && seconds <= 60;
    is_time.then(|| Time {
        minutes: (hour * 60 + minute).into(),
        seconds,
        nanoseconds,
        may_lack_fraction,
        zone: zones::zone(cursor, before.ends_with('T')),
    })
}

/// Reads the fraction of a second, in nanoseconds, and says whether it may be something else. The
/// digits after a comma may be a table's next cell, so they are consumed only if a zone follows.
fn fraction(cursor: &mut Cursor<'_>, is_iso: bool) -> (u32, bool) {
    let mut ahead = *cursor;
    let has_point = ahead.mark(".,") == Some('.');
    let digits = ahead.skip(is_digit).chars().filter_map(digit).chain(std::iter::repeat(0));
    let nanoseconds = digits.take(9).fold(0, |sum, digit| sum * 10 + digit);
    let end = ahead;
    let is_certain = has_point || zones::zone(&mut ahead, is_iso).is_some();
    if is_certain {
        *cursor = end;
    }
    (nanoseconds, !is_certain)
}

/// Consumes the ` h 30` of `14 h 30`.
fn french_minutes(cursor: &mut Cursor<'_>) -> Option<(char, u32)> {
    cursor.attempt(|cursor| {
        cursor.eat_any(&[" h ", "\u{a0}h\u{a0}"])?;
        Some(('h', cursor.digits(2..=2).filter(|_| !cursor.goes_on(".,"))?))
    })
}

/// Consumes `PM` or `a.m.`, and says whether it is the afternoon.
fn half_of_day(cursor: &mut Cursor<'_>) -> Option<bool> {
    cursor.attempt(|cursor| {
        cursor.skip(is_blank);
        let half = cursor.mark("aApP")?;
        let has_dots = cursor.eat('.');
        cursor.mark("mM").filter(|_| !cursor.rest().starts_with(is_letter))?;
        _ = has_dots && cursor.eat('.');
        Some(half.eq_ignore_ascii_case(&'p'))
    })
}
