//! Finds a date or a time in the forms that people print: `03/20/2023`, `7. Mai 2014`, `令和6年3月5日`.

mod calendar;
mod cursor;
mod forms;
mod months;
mod named;
mod numeric;
mod order;
mod times;
mod tokens;
mod zones;

use std::ops::Range;

pub(super) use self::calendar::Moment;
use self::calendar::{Date, Time};
pub(super) use self::forms::Order;
use self::forms::Printed;
use self::order::Habits;
use self::zones::Zone;
use super::chars::is_word;
use super::place::{Fit, Place};

pub(super) struct Dates {
    /// In the text's order.
    printed: Vec<Printed>,
    times: Vec<(Range<usize>, Time)>,
    /// A sorted index of every reading of every date: its day number, the date's index and the
    /// reading's index.
    by_day: Vec<(i64, usize, usize)>,
    /// A sorted index of dates with times: the minute (both as printed and in UTC), and the indexes
    /// of the date, the reading and the time.
    by_minute: Vec<(i64, usize, usize, usize)>,
    /// The minute of the day of each time, with its index. Sorted.
    by_clock: Vec<(i64, usize)>,
    habits: Habits,
}

/// The entries of a sorted index that have this key.
fn with_key<T>(index: &[T], key: i64, of: impl Fn(&T) -> i64) -> &[T] {
    let rest = &index[index.partition_point(|entry| of(entry) < key)..];
    &rest[..rest.partition_point(|entry| of(entry) == key)]
}

impl Dates {
    pub fn new(text: &str) -> Self {
        let printed = forms::scan(text);
        let times = times::scan(text, &printed);
        let readings =
            |date: usize| printed[date].readings.iter().map(|it| it.date.days()).enumerate();
        let (mut by_day, mut by_minute, mut by_clock) = (Vec::new(), Vec::new(), Vec::new());
        for date in 0..printed.len() {
            by_day.extend(readings(date).map(|(reading, day)| (day, date, reading)));
        }
        for (index, (span, time)) in times.iter().enumerate() {
            by_clock.push((time.minutes, index));
            for date in dates_of(text, &printed, span).into_iter().flatten() {
                for (reading, day) in readings(date) {
                    by_minute.extend(time.keys(day).map(|minute| (minute, date, reading, index)));
                }
            }
        }
        by_day.sort_unstable();
        by_minute.sort_unstable();
        by_clock.sort_unstable();
        Self { habits: Habits::new(text, &printed), printed, times, by_day, by_minute, by_clock }
    }

    /// Finds the places of `moment`. `document` has the dates of all passages, which may show
    /// whether the day or the month comes first. If they do not, the locale's `expected` order is
    /// used.
    pub fn find(&self, moment: Moment, document: &[&Self], expected: Option<Order>) -> Vec<Place> {
        let habits: Vec<_> = document.iter().map(|dates| &dates.habits).collect();
        let place =
            |date: usize, reading| order::place(&self.printed[date], reading, &habits, expected);
        let on = |date: Date| -> Vec<Place> {
            let entries = with_key(&self.by_day, date.days(), |entry| entry.0);
            entries.iter().filter_map(|&(_, date, reading)| place(date, reading)).collect()
        };
        match moment {
            Moment::Date(date) => on(date),
            Moment::Time(wanted) => {
                let times = with_key(&self.by_clock, wanted.minutes, |entry| entry.0).iter();
                let times = times.map(|&(_, index)| &self.times[index]);
                let equal = times.filter(|(_, time)| wanted.is_printed_as(0, *time, 0));
                let place = |(span, time): &(Range<usize>, Time)| {
                    check_zone(Place::new(span.clone(), Fit::Plain), wanted, *time)
                };
                equal.map(place).collect()
            }
            Moment::Both(date, wanted) => {
                let day = date.days();
                let entries = wanted
                    .keys(day)
                    .flat_map(|key| with_key(&self.by_minute, key, |entry| entry.0));
                let places = entries.filter_map(|&(_, date, reading, time)| {
                    let ((span, time), printed) = (&self.times[time], &self.printed[date]);
                    let is_equal =
                        wanted.is_printed_as(day, *time, printed.readings[reading].date.days());
                    let mut place = place(date, reading).filter(|_| is_equal)?;
                    // If the time is far below its date, as in an agenda, the span covers only the
                    // time.
                    let both = span.start.min(printed.span.start)..span.end.max(printed.span.end);
                    place.span = if both.len() <= NEAR { both } else { span.clone() };
                    Some(check_zone(place, wanted, *time))
                });
                let places: Vec<_> = places.collect();
                let is_neutral = wanted.zone.is_none_or(|zone| zone == Zone::Offset(0));
                if !places.is_empty() || !wanted.is_midnight() || !is_neutral {
                    return places;
                }
                // If the type needs a time and the document prints none, a model writes midnight.
                // So midnight matches a date with no time.
                on(date).into_iter().filter(|place| !self.has_time_beside(&place.span)).collect()
            }
        }
    }

    fn has_time_beside(&self, date: &Range<usize>) -> bool {
        const GAP: usize = ", at ".len();
        let next = self.times.partition_point(|(time, _)| time.end + GAP < date.start);
        self.times.get(next).is_some_and(|(time, _)| time.start <= date.end + GAP)
    }
}

/// Adds a doubt if the value has a time zone and the document does not.
fn check_zone(place: Place, wanted: Time, printed: Time) -> Place {
    if wanted.zone.is_none() || printed.zone.is_some() || place.rival.is_some() {
        return place;
    }
    let span = place.span.clone();
    place.with_rival(
        span,
        "a time in another zone: the document names none, so use a type for a local time",
    )
}

/// The days that a text can be read as, each as year, month and day. Empty unless the whole text is
/// one date with a year.
///
/// ```
/// assert_eq!(llm_extract_text::grounding::days("05/03/2024"), [(2024, 3, 5), (2024, 5, 3)]);
/// ```
pub fn days(text: &str) -> Vec<(u32, u32, u32)> {
    let text = text.trim();
    let [date] = &forms::scan(text)[..] else { return Vec::new() };
    let is_whole = date.span.start == 0 && !text[date.span.end..].contains(is_word);
    let readings = date.readings.iter().filter(|reading| is_whole && reading.likelier.is_none());
    let mut days: Vec<_> = readings.map(|it| (it.date.year, it.date.month, it.date.day)).collect();
    days.sort_unstable();
    days.dedup();
    days
}

/// A date and a time are treated as adjacent only within this many bytes.
const NEAR: usize = 80;

/// The dates that a time may belong to: those near it on its line, or else the last before it.
fn dates_of(text: &str, dates: &[Printed], time: &Range<usize>) -> [Option<usize>; 2] {
    let next = dates.partition_point(|date| date.span.start <= time.start);
    let (previous, next) = (next.checked_sub(1), (next < dates.len()).then_some(next));
    let between = |start: usize, end: usize| {
        Some(text.get(start..end).unwrap_or(""))
            .filter(|gap| gap.len() <= NEAR && !gap.contains('\n'))
    };
    let before = previous.and_then(|date| between(dates[date].span.end, time.start));
    let after = next.and_then(|date| between(time.end, dates[date].span.start));
    match (before, after) {
        (Some(gap), _) if gap == "T" || !gap.contains(is_word) => [previous, None],
        (Some(_), Some(_)) => [previous, next],
        (None, Some(_)) => [next, None],
        (_, None) => [previous.or(next), None],
    }
}
