//! Finds the dates that are printed in a text, and the calendar days that each may mean.

use std::ops::Range;

use super::calendar::Date;
use super::cursor::{Cursor, starts};
use super::named::{day_first, month_first, year_first};
use super::numeric::{self, compact, numeric, with_units};
use crate::grounding::chars::is_digit;
use crate::grounding::numbers::han;

pub(super) struct Printed {
    pub span: Range<usize>,
    pub readings: Vec<Reading>,
    /// The separator between the numbers, for a date whose form does not show the order of its
    /// parts.
    pub separator: Option<char>,
    /// Whether it may not be a date at all, as `1.13.10` may be a version. A weak date is not used
    /// as evidence for the order of other dates.
    pub is_weak: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub date: Date,
    pub order: Order,
    /// If this reading puts a two-digit year in the less likely century, the date in the more
    /// likely one.
    pub likelier: Option<Date>,
    /// Whether the year was taken from a nearby date, because none is printed.
    pub is_borrowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grounding) enum Order {
    /// The form shows which part is which.
    Plain,
    DayFirst,
    MonthFirst,
    /// As in `24/03/05`.
    YearFirst,
}

#[derive(Clone, Copy)]
pub(super) enum Year {
    Full(u32),
    Short(u32),
}

/// The result of parsing a date at one position in the text.
#[derive(Default)]
pub(super) struct Found {
    pub start: usize,
    pub readings: Vec<Reading>,
    pub separator: Option<char>,
    pub is_weak: bool,
    /// If it has no year: each order, month and day that it may have.
    pub yearless: Vec<(Order, u32, u32)>,
}

impl Found {
    pub fn at(start: usize) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn with(mut self, order: Order, year: Year, month: u32, day: u32) -> Self {
        let (likely, other) = match year {
            Year::Full(year) => (year, None),
            Year::Short(year @ ..50) => (2000 + year, Some(1900 + year)),
            Year::Short(year) => (1900 + year, Some(2000 + year)),
        };
        if let Some(date) = Date::new(likely, month, day) {
            let reading = Reading { date, order, likelier: None, is_borrowed: false };
            self.readings.push(reading);
            let other = other.and_then(|year| Date::new(year, month, day));
            self.readings.extend(other.map(|other| Reading {
                date: other,
                likelier: Some(date),
                ..reading
            }));
        }
        self
    }

    pub fn named(start: usize, year: Option<Year>, month: u32, day: u32) -> Self {
        match year {
            Some(year) => Self::at(start).with(Order::Plain, year, month, day),
            None => Self { yearless: vec![(Order::Plain, month, day)], ..Self::at(start) },
        }
    }
}

/// The dates of a text, in order.
pub(super) fn scan(text: &str) -> Vec<Printed> {
    let (mut dates, mut yearless, mut end) = (Vec::new(), Vec::new(), 0);
    for at in starts(text, |c| is_digit(c) || c == '元' || han::is_numeral(c)) {
        if at < end {
            continue;
        }
        let forms =
            [with_units, numeric, year_first, day_first, month_first, compact, numeric::yearless];
        let found = forms.into_iter().find_map(|form| {
            let mut cursor = Cursor::new(text, at);
            let found = form(&mut cursor)
                .filter(|it| !it.readings.is_empty() || !it.yearless.is_empty())?;
            Some((found, cursor.at))
        });
        let Some((Found { start, readings, separator, is_weak, yearless: days }, after)) = found
        else {
            continue;
        };
        yearless.extend(days.into_iter().map(|day| (dates.len(), day)));
        dates.push(Printed { span: start.max(end)..after, readings, separator, is_weak });
        end = after;
    }
    lend_years(&mut dates, &yearless);
    dates
}

/// Gives each date without a year the year of the nearest date that has one. The adjacent year is
/// offered too if it puts the dates closer together, as in `28 December to 3 January 2025`.
fn lend_years(dates: &mut [Printed], yearless: &[(usize, (Order, u32, u32))]) {
    let full = dates.iter().filter(|date| !date.is_weak);
    let full: Vec<_> =
        full.filter_map(|date| Some((date.span.start, date.readings.first()?.date))).collect();
    for &(index, (order, month, day)) in yearless {
        let at = dates[index].span.start;
        let next = full.partition_point(|&(start, _)| start < at);
        let around = &full[next.saturating_sub(1)..full.len().min(next + 1)];
        let Some(&(_, near)) = around.iter().min_by_key(|(start, _)| start.abs_diff(at)) else {
            return;
        };
        let in_year = |year| Date::new(year, month, day);
        let years =
            [near.year, near.year + 1, near.year.saturating_sub(1)].into_iter().filter_map(in_year);
        let nearest = years.min_by_key(|date| date.days().abs_diff(near.days()));
        let days =
            in_year(near.year).into_iter().chain(nearest.filter(|date| date.year != near.year));
        dates[index].readings.extend(days.map(|date| Reading {
            date,
            order,
            likelier: None,
            is_borrowed: true,
        }));
    }
}
