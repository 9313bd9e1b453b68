//! Finds text that the model may have skipped: units that resemble those that gave items, but gave
//! none.

use std::collections::{HashMap, HashSet};

use super::layout::has_cells;
use super::pattern::{opening, shape};
use super::sentence::ends_in_stop;
use super::units::{Chunk, Units};

/// Units that look like items, and gave none.
pub struct Stretch {
    /// Which units they are.
    pub units: Chunk,
    /// About how many items they look like.
    pub items: usize,
    /// Whether no item comes after them.
    pub is_last: bool,
    /// Whether a list of only some rows would now and then leave such a stretch too. It is then worth
    /// reading again, but is no reason for a doubt.
    pub may_be_chance: bool,
}

/// What the units that gave items have in common.
struct Likeness<'t> {
    /// For each of their shapes, the words that all units of that shape have.
    words: HashMap<u64, HashSet<&'t str>>,
    /// How many such units one item takes.
    per_item: usize,
}

impl<'t> Likeness<'t> {
    fn of(units: impl Iterator<Item = &'t str>, items: usize) -> Self {
        let mut shapes: HashMap<u64, Vec<&str>> = HashMap::new();
        units.for_each(|unit| shapes.entry(shape(unit)).or_default().push(unit));
        let (mut common, mut count) = (HashMap::new(), 0);
        for (shape, units) in shapes.into_iter().filter(|(_, units)| units.len() > 1) {
            let shared = units.iter().map(|unit| words(unit)).reduce(|a, b| &a & &b);
            let shared = shared.unwrap_or_default();
            // All sentences have much the same shape, so they count as similar only if they share
            // words, or if each starts with a number or a bullet.
            let is_listed = units[0].starts_with(|c: char| c.is_numeric() || "-*•".contains(c));
            let is_sentence = ends_in_stop(units[0]) && !has_cells(units[0]) && !is_listed;
            if !is_sentence || shared.len() + usize::from(units[0].contains(char::is_numeric)) > 1 {
                common.insert(shape, shared);
                count += units.len();
            }
        }
        Self { words: common, per_item: (count / items.max(1)).max(1) }
    }

    fn holds(&self, unit: &str) -> bool {
        let shared = self.words.get(&shape(unit));
        shared.is_some_and(|shared| shared.is_empty() || shared.is_subset(&words(unit)))
    }
}

fn words(unit: &str) -> HashSet<&str> {
    opening(unit, 400).split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}

impl Units {
    /// The stretches of `chunk` that resemble the `covered` units, which are in order and gave
    /// `items` items. Gaps that are spread throughout do not count, since a list of only some rows
    /// leaves those too. `is_expected` says that the model is known to stop early, so even one
    /// missed item counts.
    pub fn uncovered(
        &self,
        chunk: &Chunk,
        covered: &[usize],
        items: usize,
        is_expected: bool,
    ) -> Vec<Stretch> {
        let likeness = Likeness::of(covered.iter().map(|&unit| self.unit(unit)), items);
        if likeness.words.is_empty() {
            return Vec::new();
        }
        let is_alike = |unit: &usize| likeness.holds(self.unit(*unit));
        let alike: Vec<_> = chunk.clone().filter(is_alike).collect();
        let gaps = alike.split(|unit| covered.binary_search(unit).is_ok());
        let mut gaps: Vec<_> = gaps.filter(|gap| gap.len() >= likeness.per_item).collect();
        let mut may_be_chance = false;
        if gaps.len() > 1 && items < 20 * gaps.len() {
            // A model that skips some rows may stop early too, which leaves a far longer last gap.
            let [all, last] =
                [alike.len(), gaps[gaps.len() - 1].len()].map(|it| it / likeness.per_item);
            let chance = chance_of_last_gap(items, last, all);
            may_be_chance = chance >= 1e-6;
            let is_stop = !may_be_chance || (chance < 0.05 && is_nearly_all(items, all - last));
            gaps = Vec::from_iter(gaps.pop().filter(|gap| is_stop && covered.last() < gap.first()));
        }
        // At the end of a table, a row or two with the shape of the others may be their totals.
        let is_no_footer = (chunk.end..self.len()).take(8).any(|unit| is_alike(&unit))
            || likeness.words.values().all(|words| !words.is_empty());
        let stretch =
            |gap: &&[usize]| {
                let (first, missed) = (gap[0], gap.len() / likeness.per_item);
                let is_last = covered.last().is_some_and(|&unit| unit < first);
                let least = match is_last && gaps.len() == 1 {
                    true if is_expected || is_no_footer => 1,
                    true if self.unit(first).contains(|c: char| c.is_numeric() || c == ',') => 4,
                    _ => 5,
                };
                let units = self.with_records(first..gap[gap.len() - 1] + 1, covered, chunk);
                (missed >= least && (is_expected || is_unlikely(items, missed)))
                    .then_some(Stretch { units, items: missed, is_last, may_be_chance })
            };
        gaps.iter().filter_map(stretch).collect()
    }

    /// For each of the stretches `between` two neighbouring items, how many more items it looks
    /// like. The `covered` units gave `items` items.
    ///
    /// A short stretch does not count if it has other lines too, since it may be the totals at a
    /// table's end. None counts if the list seems to be one of only some rows.
    pub fn skipped_items(
        &self,
        mut covered: Vec<usize>,
        items: usize,
        between: &[Chunk],
    ) -> Vec<usize> {
        let mut lengths: Vec<_> = between.iter().map(Chunk::len).collect();
        if lengths.iter().all(|length| *length == 0) {
            return lengths;
        }
        // A record may have lines that give no value, and those stand between any two items.
        let usual = *lengths.select_nth_unstable((between.len() - 1) / 2).1;
        covered.sort_unstable();
        covered.dedup();
        let likeness = Likeness::of(covered.iter().map(|&unit| self.unit(unit)), items);
        let count = |stretch: &Chunk| {
            let alike = stretch.clone().filter(|&unit| likeness.holds(self.unit(unit))).count();
            let missed = alike / likeness.per_item;
            let has_other_lines = stretch.len() - alike > usual * (missed + 1);
            if has_other_lines && missed < 5 { 0 } else { missed }
        };
        let mut counts: Vec<_> = between.iter().map(count).collect();
        if is_selection(items, &counts) {
            counts.fill(0);
        }
        counts
    }

    /// Where a run of units like the `covered` ones ends, if one starts near the start of `rest`.
    /// Up to `other_units` in a row do not end it.
    pub fn end_of_run(&self, covered: &[usize], rest: &Chunk, other_units: usize) -> Option<usize> {
        let likeness = Likeness::of(covered.iter().map(|&unit| self.unit(unit)), 1);
        let mut end = None;
        for unit in rest.clone() {
            if likeness.holds(self.unit(unit)) {
                end = Some(unit + 1);
            } else if unit >= end.unwrap_or(rest.start) + other_units {
                break;
            }
        }
        end
    }

    /// `gap` with the rest of its first and last records, and with the rows of other shapes that lead
    /// up to it, as far as those gave no item.
    fn with_records(&self, gap: Chunk, covered: &[usize], chunk: &Chunk) -> Chunk {
        let next = covered.partition_point(|&unit| unit < gap.start);
        let earliest = covered[..next].last().map_or(chunk.start, |unit| unit + 1);
        let latest = covered[next..].iter().find(|&&unit| unit >= gap.end).unwrap_or(&chunk.end);
        let rows = (earliest..gap.start).rev().take_while(|&it| self.are_alike(it, gap.start));
        let gap = rows.last().filter(|&it| self.is_row(it)).unwrap_or(gap.start)..gap.end;
        let starts = self.parted(gap.start).map(|block| block.units.start);
        let ends = self.parted(gap.end).map(|block| block.units.end);
        starts.take_while(|&start| start >= earliest).last().unwrap_or(gap.start)
            ..ends.take_while(|end| end <= latest).last().unwrap_or(gap.end)
    }
}

/// Whether `given` rows are so many of `all` that the list is hardly one of only some rows.
fn is_nearly_all(given: usize, all: usize) -> bool {
    given * 4 >= all * 3
}

/// Whether `given` rows, with these numbers of rows `missed` between neighbours, seem to be chosen on
/// purpose. They do if many are missing, unless a run of rows is too long for such a choice to have
/// left it whole by chance.
fn is_selection(given: usize, missed: &[usize]) -> bool {
    let all = given + missed.iter().sum::<usize>();
    let runs = || missed.split(|count| *count > 0).map(<[_]>::len);
    let longest = runs().max().unwrap_or(0);
    let chance = runs().count() as f64 * (given as f64 / all as f64).powf(longest as f64);
    !is_nearly_all(given, all) && chance >= 0.01
}

/// The chance that `given` rows, picked at random from `all`, have none of the `last` ones among them.
fn chance_of_last_gap(given: usize, last: usize, all: usize) -> f64 {
    (0..given.min(all))
        .map(|it| (all - it).saturating_sub(last) as f64 / (all - it) as f64)
        .product()
}

/// True if chance would put all the missed rows last less than 5% of the time.
fn is_unlikely(given: usize, missed: usize) -> bool {
    let steps = 1..=given.min(missed).min(4);
    steps.fold(1, |ways: usize, step| ways.saturating_mul(given.max(missed) + step) / step) > 20
}
