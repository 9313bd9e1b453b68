//! Finds a date or a time in the forms that people print: `03/20/2023`, `7. Mai 2014`, `令和6年3月5日`.

mod calendar;
mod cursor;
mod forms;
mod months;
mod named;
mod numeric;
mod order;
mod times;

use std::ops::Range;

pub(super) use self::calendar::Moment;
use self::calendar::{Date, Time};
use self::forms::Printed;
pub(super) use self::months::is_beside_month;
use self::order::Habits;
use super::chars::is_word;
use super::place::{Fit, Place};

pub(super) struct Dates {
    /// In the text's order.
    printed: Vec<Printed>,
    times: Vec<(Range<usize>, Time)>,
    /// Each day that a printed date may be, with the indexes of that date and of the reading. Sorted.
    by_day: Vec<(i64, usize, usize)>,
    /// Each minute that a date and a time may be, as printed and in UTC, with the indexes of the
    /// date, the reading and the time. Sorted.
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

    /// `document` has the dates of all passages, which settle the order of day and month.
    pub fn find(&self, moment: Moment, document: &[&Self]) -> Vec<Place> {
        let habits: Vec<_> = document.iter().map(|dates| &dates.habits).collect();
        let place = |date: usize, reading| order::place(&self.printed[date], reading, &habits);
        let on = |date: Date| {
            let entries = with_key(&self.by_day, date.days(), |entry| entry.0);
            entries.iter().filter_map(|&(_, date, reading)| place(date, reading)).collect()
        };
        match moment {
            Moment::Date(date) => on(date),
            Moment::Time(wanted) => {
                let times = with_key(&self.by_clock, wanted.minutes, |entry| entry.0).iter();
                let times = times.map(|&(_, index)| &self.times[index]);
                let equal = times.filter(|(_, time)| wanted.is_printed_as(0, *time, 0));
                equal.map(|(span, _)| Place::new(span.clone(), Fit::Plain)).collect()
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
                    // A time far below its date, as in an agenda, stands for both.
                    let both = span.start.min(printed.span.start)..span.end.max(printed.span.end);
                    place.span = if both.len() <= NEAR { both } else { span.clone() };
                    Some(place)
                });
                let places: Vec<_> = places.collect();
                // A type that needs a time is given midnight for a date that has none.
                if places.is_empty() && wanted.is_midnight() { on(date) } else { places }
            }
        }
    }
}

/// The most bytes that a date and its time take together.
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
