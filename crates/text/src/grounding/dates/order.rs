//! Settles whether `03/04/2024` is in March or in April, by the document's other dates and then by
//! the user's locale.

use std::collections::HashSet;

use super::calendar::Date;
use super::forms::{Order, Printed, Reading};
use crate::grounding::chars::is_unspaced;
use crate::grounding::place::{Fit, Place};

/// What a passage's unambiguous dates show about how it writes dates.
#[derive(Default)]
pub(super) struct Habits {
    days: HashSet<Date>,
    /// The separator and the order of dates such as `25/04/2024`, each once.
    orders: Vec<(char, Order)>,
    /// The text is in a script whose users put the year first.
    is_east_asian: bool,
}

/// The readings in the likely century. A year-first reading is left out, unless `year_first` is set or
/// the date has no other.
fn likely(printed: &Printed, year_first: bool) -> impl Iterator<Item = &Reading> + Clone {
    let all = printed.readings.iter().filter(|reading| reading.likelier.is_none());
    let year_first = year_first || all.clone().all(|reading| reading.order == Order::YearFirst);
    all.filter(move |reading| year_first || reading.order != Order::YearFirst)
}

impl Habits {
    pub fn new(text: &str, dates: &[Printed]) -> Self {
        let mut habits = Self {
            is_east_asian: text.contains(|c| c > '\u{3000}' && is_unspaced(c)),
            ..Self::default()
        };
        let year_first = habits.is_east_asian;
        let firm = || dates.iter().filter(|printed| !printed.is_weak);
        for printed in firm() {
            let mut readings = likely(printed, year_first).filter(|it| !it.is_borrowed);
            let first =
                readings.next().filter(|first| readings.all(|other| other.date == first.date));
            habits.days.extend(first.map(|reading| reading.date));
        }
        // An ambiguous date also shows its order if the same day is printed elsewhere in an
        // unambiguous form.
        for printed in firm() {
            let mut known =
                likely(printed, true).filter(|reading| habits.days.contains(&reading.date));
            let first = known.next();
            let first =
                first.filter(|_| known.all(|other| !year_first && other.order == Order::YearFirst));
            let habit = printed.separator.zip(first.map(|reading| reading.order));
            if let Some(habit) = habit.filter(|habit| !habits.orders.contains(habit)) {
                habits.orders.push(habit);
            }
        }
        habits
    }
}

/// The order of the document's dates, if they all agree. If some dates use this separator, only
/// those are considered.
fn usual_order(separator: char, document: &[&Habits]) -> Option<Order> {
    let all = || document.iter().flat_map(|habits| &habits.orders);
    let has_alike = all().any(|&(other, _)| other == separator);
    let mut orders =
        all().filter(|&&(other, _)| !has_alike || other == separator).map(|&(_, order)| order);
    orders.next().filter(|&first| orders.all(|order| order == first))
}

/// The place for one reading of a printed date, or `None` if the document rules that reading out.
/// `expected` is the order of the user's locale.
pub(super) fn place(
    printed: &Printed,
    reading: usize,
    document: &[&Habits],
    expected: Option<Order>,
) -> Option<Place> {
    let Reading { date, order, likelier, is_borrowed } = printed.readings[reading];
    let fit = if printed.is_weak || is_borrowed { Fit::Loose } else { Fit::Plain };
    let (place, day) = (Place::new(printed.span.clone(), fit), likelier.unwrap_or(date));

    // Ignore the locale for a date that cannot be read in the locale's order.
    let expected = expected.filter(|&order| printed.readings.iter().any(|it| it.order == order));
    let shown = printed.separator.and_then(|separator| usual_order(separator, document));
    // Most year-first dates can also be read as day-first, so the document's dates do not override
    // a year-first locale.
    let usual = expected.filter(|&order| order == Order::YearFirst).or(shown);
    let year_first =
        usual == Some(Order::YearFirst) || document.iter().any(|habits| habits.is_east_asian);
    // Without its year, a year-first date has the month first.
    let is_in_order = |it: &&Reading| {
        let agrees = |usual| (usual == Order::DayFirst) == (it.order == Order::DayFirst);
        !it.is_borrowed || usual.or(expected).is_none_or(agrees)
    };
    if !is_in_order(&&printed.readings[reading]) {
        return None;
    }
    let readings = likely(printed, year_first || order == Order::YearFirst).filter(is_in_order);
    let with_year = readings.clone().filter(|it| !it.is_borrowed);
    let is_known =
        |reading: &&Reading| document.iter().any(|habits| habits.days.contains(&reading.date));
    let mut known = with_year.clone().filter(is_known);
    let twin = known.next().filter(|first| known.all(|other| other.date == first.date));
    let in_order = |order| with_year.clone().find(|reading| Some(reading.order) == order);
    let settled = in_order(usual).or(twin).or_else(|| in_order(expected));

    let rival = match settled {
        Some(settled) if settled.date == day => None,
        // A lone `24/03/15` suggests 24 March, but that is too little evidence to refuse 15 March.
        Some(settled) if order == Order::YearFirst && expected.is_none() => Some(settled.date),
        Some(_) => return None,
        None => readings.map(|reading| reading.date).find(|&other| other != day),
    };
    Some(match (rival, likelier) {
        // A locale can choose between day and month. It cannot help if the readings differ only in
        // a borrowed year or in the century.
        (Some(other), _) if (other.month, other.day) != (day.month, day.day) || !is_borrowed => {
            place.or_elsewhere(other)
        }
        (Some(other), _) | (None, Some(other)) => place.with_rival(printed.span.clone(), other),
        (None, None) => place,
    })
}
