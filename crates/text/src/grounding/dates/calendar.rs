//! Days and times, and the ISO 8601 forms in which a reply gives them.

use std::fmt;

use super::cursor::Cursor;
use super::times;
use super::zones::Zone;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::grounding) struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

impl Date {
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        (1..=days).contains(&day).then_some(Self { year, month, day })
    }

    /// The date as a day number, for comparing and subtracting dates. The formula starts each year
    /// in March, so that a leap day comes last.
    pub fn days(self) -> i64 {
        let year = i64::from(self.year) - i64::from(self.month < 3);
        let month = i64::from((self.month + 9) % 12);
        year * 365 + year / 4 - year / 100
            + year / 400
            + (153 * month + 2) / 5
            + i64::from(self.day)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

#[derive(Clone, Copy)]
pub(in crate::grounding) struct Time {
    /// The minutes since midnight.
    pub minutes: i64,
    pub seconds: u32,
    pub nanoseconds: u32,
    /// Whether the fraction follows a comma, and so may be the next cell of a table.
    pub may_lack_fraction: bool,
    pub zone: Option<Zone>,
}

impl Time {
    pub fn is_midnight(self) -> bool {
        (self.minutes, self.seconds, self.nanoseconds) == (0, 0, 0)
    }

    /// Index keys for this time on `day`: its minute in local time, and then in UTC if that
    /// differs.
    pub fn keys(self, day: i64) -> impl Iterator<Item = i64> {
        let local = day * 24 * 60 + self.minutes;
        let offsets = self.zone.into_iter().flat_map(Zone::offsets).filter(|&offset| offset != 0);
        [local].into_iter().chain(offsets.map(move |offset| local - offset))
    }

    /// Whether this time on `day` equals the `printed` time on `printed_day`. Zones are compared
    /// only if both times have one.
    pub fn is_printed_as(self, day: i64, printed: Self, printed_day: i64) -> bool {
        let later = (day - printed_day) * 24 * 60 + self.minutes - printed.minutes;
        let is_same_minute = self.zone.zip(printed.zone).map_or(later == 0, |(ours, theirs)| {
            ours.offsets().any(|ours| theirs.offsets().any(|theirs| later == ours - theirs))
        });
        let is_same_fraction = self.nanoseconds == printed.nanoseconds
            || self.nanoseconds == 0 && printed.may_lack_fraction;
        is_same_minute && self.seconds == printed.seconds && is_same_fraction
    }
}

/// A value that is a date, a time or both.
#[derive(Clone, Copy)]
pub(in crate::grounding) enum Moment {
    Date(Date),
    Time(Time),
    Both(Date, Time),
}

impl Moment {
    pub fn parse(value: &str) -> Option<Self> {
        // jiff names the zone in brackets, after its offset.
        let value = value.split_once('[').map_or(value, |(value, _)| value);
        let time =
            |mut cursor: Cursor<'_>| times::time(&mut cursor).filter(|_| cursor.rest().is_empty());
        let mut cursor = Cursor::new(value, 0);
        let mut date = || {
            let year = cursor.digits(4..=4)?;
            let mut part = || cursor.eat('-').then(|| cursor.digits(1..=2))?;
            Date::new(year, part()?, part()?)
        };
        match date() {
            None => time(Cursor::new(value, 0)).map(Self::Time),
            Some(date) if cursor.rest().is_empty() => Some(Self::Date(date)),
            Some(date) => {
                cursor.eat_any(&["T", "t", " "])?;
                Some(Self::Both(date, time(cursor)?))
            }
        }
    }
}
