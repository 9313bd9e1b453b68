//! Time zones: `Z`, `+02:00`, `GMT+2` and `CET`.

use super::cursor::{Cursor, starts};
use crate::grounding::chars::{is_letter, tail};

/// Common names, each with the offsets that it may stand for, in minutes east of UTC.
const NAMES: [(&str, &[i64]); 24] = [
    ("WET", &[0]),
    ("CET MEZ WAT", &[60]),
    ("CEST MESZ EET SAST", &[120]),
    ("EEST MSK", &[180]),
    ("BST", &[60, 360]),
    ("IST", &[330, 60, 120]),
    ("WIB ICT", &[420]),
    ("SGT HKT AWST MYT", &[480]),
    ("JST KST", &[540]),
    ("AEST", &[600]),
    ("AEDT", &[660]),
    ("NZST", &[720]),
    ("NZDT", &[780]),
    ("BRT", &[-180]),
    ("EDT", &[-240]),
    ("EST CDT", &[-300]),
    ("MDT", &[-360]),
    ("CST", &[-360, 480]),
    ("MST PDT", &[-420]),
    ("PST", &[-480]),
    ("ET Eastern", &[-300, -240]),
    ("CT", &[-360, -300]),
    ("MT", &[-420, -360]),
    ("PT Pacific", &[-480, -420]),
];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::grounding) enum Zone {
    /// Minutes east of UTC.
    Offset(i64),
    /// One of these offsets.
    Named(&'static [i64]),
}

impl Zone {
    pub fn offsets(self) -> impl Iterator<Item = i64> {
        let (one, several) = match self {
            Self::Offset(offset) => (Some(offset), &[][..]),
            Self::Named(offsets) => (None, offsets),
        };
        one.into_iter().chain(several.iter().copied())
    }
}

/// Consumes the zone after a time. Outside ISO 8601, the dash of `10:00-11:00` is a range.
pub(super) fn zone(cursor: &mut Cursor<'_>, is_iso: bool) -> Option<Zone> {
    let bracketed = |cursor: &mut Cursor<'_>| {
        cursor.eat_any(&[" ("])?;
        zone_in_any_form(cursor, false).filter(|_| cursor.eat(')'))
    };
    zone_in_any_form(cursor, is_iso).or_else(|| cursor.attempt(bracketed))
}

fn zone_in_any_form(cursor: &mut Cursor<'_>, is_iso: bool) -> Option<Zone> {
    let is_utc = cursor.attempt(|cursor| (cursor.eat(' '), cursor.word("z utc gmt")).1).is_some();
    let offset = cursor.attempt(|cursor| offset(cursor, is_utc || is_iso));
    offset.or(is_utc.then_some(0)).map(Zone::Offset).or_else(|| cursor.attempt(name))
}

fn offset(cursor: &mut Cursor<'_>, is_expected: bool) -> Option<i64> {
    let (is_apart, sign) = (cursor.eat(' '), cursor.mark("+-")?);
    let minutes = match cursor.digits(4..=4) {
        Some(digits) => digits / 100 * 60 + digits % 100,
        None => {
            let hours = cursor.digits(1..=2).filter(|_| is_expected || sign == '+' && !is_apart)?;
            let minutes =
                cursor.attempt(|cursor| cursor.mark(":").and_then(|_| cursor.digits(2..=2)));
            hours * 60 + minutes.unwrap_or(0)
        }
    };
    // On a statement, `10:15 -1200.00` is a time and an amount.
    let is_amount = is_apart && cursor.goes_on(".,");
    let is_offset = minutes <= 14 * 60 && minutes.is_multiple_of(15) && !is_amount;
    is_offset.then(|| i64::from(minutes) * if sign == '-' { -1 } else { 1 })
}

fn name(cursor: &mut Cursor<'_>) -> Option<Zone> {
    cursor.eat(' ');
    let word = cursor.skip(is_letter);
    let (_, offsets) = NAMES.iter().find(|(names, _)| names.split(' ').any(|name| name == word))?;
    Some(Zone::Named(offsets))
}

/// The zone that a text states for all its times, as in `All times are UTC` or `Time (CET)`. It is
/// `None` if the text states several.
pub(super) fn stated(text: &str) -> Option<Zone> {
    let mut zones = starts(text, is_letter).filter_map(|at| {
        if !text.as_bytes().get(at..at + 3)?.iter().all(u8::is_ascii_uppercase) {
            return None;
        }
        let zone = zone_in_any_form(&mut Cursor::new(text, at), false)?;
        let lead = tail(&text[..at], |c| c != '\n' && !c.is_ascii_digit()).to_lowercase();
        (lead.contains("time") || lead.contains("zeit")).then_some(zone)
    });
    zones.next().filter(|&first| zones.all(|zone| zone == first))
}
