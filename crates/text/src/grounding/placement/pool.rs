//! The places of all sought values, and which of them are still free.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Leaf;
use crate::grounding::place::{Fit, Place};

/// A place is identified by its value and its index among that value's places.
pub(super) struct Pool<'a> {
    places: &'a [Vec<Place>],
    line_starts: &'a [usize],
    values: Vec<Supply>,
    /// The start, the end, the value and the index of every place, in the text's order.
    all: Vec<(usize, Reverse<usize>, usize, usize)>,
}

#[derive(Default)]
struct Supply {
    /// How many leaves have the value.
    wanted: usize,
    lines: Vec<usize>,
    /// For each place, whether it is a full match. A fragment is not, and neither is `York` inside
    /// `New York` if another leaf is `New York`. Only full matches are ever free.
    is_whole: Vec<bool>,
    whole: usize,
    free: BTreeSet<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(leaves: &[Leaf<'_>], places: &'a [Vec<Place>], line_starts: &'a [usize]) -> Self {
        let mut values: Vec<_> = places.iter().map(|_| Supply::default()).collect();
        leaves.iter().for_each(|leaf| values[leaf.value].wanted += 1);
        let mut all = Vec::new();
        for (value, places) in places.iter().enumerate() {
            let entry = |(index, place): (usize, &Place)| {
                (place.span.start, Reverse(place.span.end), value, index)
            };
            all.extend(places.iter().enumerate().map(entry));
        }
        all.sort_unstable();

        let (mut line, mut widest) = (0, 0..0);
        for &(start, Reverse(end), value, index) in &all {
            while line_starts.get(line + 1).is_some_and(|&next| next <= start) {
                line += 1;
            }
            let fit = places[value][index].fit;
            let is_inside = end <= widest.end && widest != (start..end);
            if end > widest.end && fit != Fit::Wrapped {
                widest = start..end;
            }
            values[value].lines.push(line);
            values[value].is_whole.push(!is_inside && fit != Fit::Fragment);
        }
        for supply in &mut values {
            supply.free = (0..supply.lines.len()).filter(|&index| supply.is_whole[index]).collect();
            supply.whole = supply.free.len();
        }
        Self { places, line_starts, values, all }
    }

    pub fn line(&self, value: usize, index: usize) -> usize {
        self.values[value].lines[index]
    }

    pub fn line_start(&self, at: usize) -> usize {
        let after = self.line_starts.partition_point(|&start| start <= at);
        self.line_starts[..after].last().copied().unwrap_or(0)
    }

    pub fn is_whole(&self, value: usize, index: usize) -> bool {
        self.values[value].is_whole[index]
    }

    pub fn is_free(&self, value: usize, index: usize) -> bool {
        self.values[value].free.contains(&index)
    }

    /// Whether there are too few places for each leaf to have its own, as with a date that heads
    /// several rows.
    pub fn is_scarce(&self, value: usize) -> bool {
        self.values[value].whole < self.values[value].wanted
    }

    pub fn is_all_wanted(&self, value: usize) -> bool {
        self.values[value].whole == self.values[value].wanted
    }

    pub fn is_unique(&self, value: usize) -> bool {
        self.places[value].len() == 1 && self.values[value].wanted == 1
    }

    /// A sort key that is lowest for the value that best shows where its item is.
    pub fn rarity(&self, value: usize) -> (bool, usize) {
        (self.is_scarce(value), self.places[value].len())
    }

    /// The places to try for an anchor: free ones from `at` on, free ones from the start, and then
    /// the nearest that are not free.
    pub fn from(&self, value: usize, at: usize, count: usize) -> impl Iterator<Item = usize> {
        let (first, free) = (self.first_from(value, at), &self.values[value].free);
        let any = (first..self.places[value].len()).take(count).chain(first.checked_sub(1));
        let (later, earlier) = (free.range(first..).take(count), free.range(..first).take(count));
        later.chain(earlier).copied().chain(any.filter(|index| !free.contains(index)))
    }

    /// The places that are nearest to `at` on either side, among the free ones and among all.
    pub fn around(&self, value: usize, at: usize) -> impl Iterator<Item = usize> {
        let (first, free) = (self.first_from(value, at), &self.values[value].free);
        let any = first.saturating_sub(2)..self.places[value].len().min(first + 2);
        free.range(first..).take(3).chain(free.range(..first).rev().take(3)).copied().chain(any)
    }

    /// Marks a place as used for every value that is found there, such as both `3.5` and `3.50`.
    pub fn take(&mut self, value: usize, index: usize) {
        if !self.values[value].free.remove(&index) {
            return;
        }
        let start = self.places[value][index].span.start;
        let first = self.all.partition_point(|entry| entry.0 < start);
        for &(_, _, value, index) in self.all[first..].iter().take_while(|entry| entry.0 == start) {
            self.values[value].free.remove(&index);
        }
    }

    fn first_from(&self, value: usize, at: usize) -> usize {
        self.places[value].partition_point(|place| place.span.start < at)
    }
}
