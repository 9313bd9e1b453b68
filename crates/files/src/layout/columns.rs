//! Works out a table's columns, and which column each cell is in.

use std::cmp::Reverse;
use std::ops::Range;

use super::rules::Rules;
use super::word::{Cell, Extent, Line, Word};

/// More columns than this are scattered labels, as on a map, and not a table.
const MOST_COLUMNS: usize = 100;

pub struct Grid<'a> {
    /// From left to right. They do not overlap.
    pub columns: Vec<Extent>,
    pub lines: &'a [Line],
    /// For each line, its cells with their columns.
    pub cells: Vec<Vec<(usize, Cell)>>,
}

/// Which of the sorted `items` overlap `extent`.
pub fn overlapped<T>(items: &[T], of: impl Fn(&T) -> Extent, extent: Extent) -> Range<usize> {
    let first = items.partition_point(|item| of(item).right <= extent.left);
    first..first + items[first..].partition_point(|item| of(item).left < extent.right)
}

fn under(columns: &[Extent], extent: Extent) -> Range<usize> {
    overlapped(columns, |column| *column, extent)
}

impl<'a> Grid<'a> {
    pub fn new(lines: &'a [Line], rules: &Rules) -> Self {
        let grid = Self::with_columns(lines, outline(lines));
        let joins = grid.bridged();
        let grid = grid.joining(&joins);
        let joins = grid.split_from_headings(rules);
        grid.joining(&joins)
    }

    pub fn with_columns(lines: &'a [Line], columns: Vec<Extent>) -> Self {
        let place = |line: &Line| {
            let cells = line.cells.iter().flat_map(|cell| split(cell, &columns));
            cells.map(|cell| (column_of(&cell, &columns), cell)).collect()
        };
        let cells = if columns.len() < 2 { Vec::new() } else { lines.iter().map(place).collect() };
        Self { columns, lines, cells }
    }

    /// Whether this continues a table with the `earlier` columns, some of which may be empty here.
    pub fn fits(&self, earlier: &[Extent]) -> bool {
        let places: Vec<_> = self.columns.iter().map(|column| under(earlier, *column)).collect();
        let is_aligned = |(own, place): (&Extent, &Range<usize>)| {
            let (other, slack) = (earlier[place.start], self.lines[0].size);
            let is_inside = own.left > other.left - slack && own.right < other.right + slack;
            is_inside
                || (own.left - other.left).abs() < slack
                || (own.right - other.right).abs() < slack
        };
        places.len() >= 2
            && places.iter().all(|place| place.len() == 1)
            && places.windows(2).all(|pair| pair[0] != pair[1])
            && self.columns.iter().zip(&places).all(is_aligned)
            && self.lines.iter().any(Line::has_number)
    }

    /// Merges columns. `joins` says of each column whether to merge it with the one on its right.
    fn joining(self, joins: &[bool]) -> Self {
        if !joins.contains(&true) {
            return self;
        }
        let mut columns: Vec<Extent> = Vec::new();
        for (at, column) in self.columns.iter().enumerate() {
            match columns.last_mut() {
                Some(last) if joins[at - 1] => *last = last.union(*column),
                _ => columns.push(*column),
            }
        }
        Self::with_columns(self.lines, columns)
    }

    /// The columns to merge because a cell below the headings reaches into both, and no line has a
    /// cell in each.
    fn bridged(&self) -> Vec<bool> {
        let mut joins = vec![false; self.columns.len()];
        let mut has_numbers = joins.clone();
        self.cells
            .iter()
            .flatten()
            .for_each(|(column, cell)| has_numbers[*column] |= cell.is_number());
        for line in self.cells.iter().skip(1) {
            for (column, cell) in line {
                let place = under(&self.columns, cell.extent);
                // A line of its own may be a note that runs across two columns of amounts.
                if place.len() == 2 && (line.len() > 1 || !has_numbers[*column]) {
                    joins[place.start] = true;
                }
            }
        }
        for pair in self.cells.iter().flat_map(|line| line.windows(2)) {
            joins[pair[0].0] &= pair[1].0 != pair[0].0 + 1;
        }
        // Never merge three neighbouring columns, since the outer two may have cells on the same
        // line.
        (1..joins.len()).for_each(|at| joins[at] &= !joins[at - 1]);
        joins
    }

    /// A left-aligned heading over right-aligned values may not overlap them, and then seems to have a
    /// column of its own. This finds such pairs of columns, so that they can be merged.
    fn split_from_headings(&self, rules: &Rules) -> Vec<bool> {
        let mut members = vec![Vec::new(); self.columns.len()];
        for (line, cells) in self.cells.iter().enumerate() {
            cells.iter().for_each(|(column, cell)| members[*column].push((line, cell)));
        }
        let heads = |heading: usize, values: usize| {
            let (Some(last), Some(first)) = (members[heading].last(), members[values].first())
            else {
                return false;
            };
            let (left, right) = (heading.min(values), heading.max(values));
            let y = first.1.baseline - 0.3 * first.1.size;
            last.0 < first.0
                && last.0 < 4
                && !members[heading].iter().any(|(_, cell)| is_amount(cell))
                && !rules.has_vertical(self.columns[left].right, self.columns[right].left, y)
        };
        let mut joins = vec![false; self.columns.len()];
        let mut is_taken = joins.clone();
        // A column of numbers that does not show how it is aligned is taken to be like the others.
        let of_numbers =
            |cells: &[(usize, &Cell)]| cells.first().is_some_and(|it| it.1.is_number());
        let shown = members.iter().filter(|it| of_numbers(it)).filter_map(|it| is_flush_right(it));
        let usually_right = shown.map(|is_right| if is_right { 1 } else { -1 }).sum::<i32>() >= 0;
        let is_right = |cells| is_flush_right(cells).unwrap_or(usually_right && of_numbers(cells));
        // Right-aligned values have their heading to the left, so they are matched first.
        for (flush_right_only, side) in [(true, -1), (false, 1), (false, -1)] {
            for values in 0..self.columns.len() {
                let heading = values.checked_add_signed(side).filter(|&it| it < members.len());
                let Some(heading) = heading.filter(|&it| !is_taken[it] && !is_taken[values]) else {
                    continue;
                };
                if heads(heading, values) && (!flush_right_only || is_right(&members[values])) {
                    (is_taken[heading], is_taken[values]) = (true, true);
                    joins[heading.min(values)] = true;
                }
            }
        }
        joins
    }
}

/// Whether the cell is a number that cannot be a heading. A year, for example, can be one.
pub fn is_amount(cell: &Cell) -> bool {
    let is_year =
        |word: &Word| word.text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    cell.is_number()
        && !cell.words.iter().any(is_year)
        && !cell.words[0].text.starts_with(char::is_alphabetic)
}

/// Whether the cells are right-aligned. `None` if they are too alike in width to tell.
fn is_flush_right(cells: &[(usize, &Cell)]) -> Option<bool> {
    let spread = |edge: fn(Extent) -> f64| {
        let edges = cells.iter().map(|(_, cell)| edge(cell.extent));
        edges.clone().fold(f64::MIN, f64::max) - edges.fold(f64::MAX, f64::min)
    };
    let lead = spread(|it| it.left) - spread(|it| it.right);
    (lead.abs() > 0.3 * cells.first()?.1.size).then_some(lead > 0.0)
}

/// The horizontal ranges that the cells cover, which become the columns. The fullest lines and the
/// narrowest cells are placed first, so that a cell which spans several columns does not merge
/// them.
fn outline(lines: &[Line]) -> Vec<Extent> {
    let rows = lines.iter().filter(|line| line.cells.len() > 1);
    let mut cells: Vec<_> =
        rows.flat_map(|row| (0..row.cells.len()).map(move |at| (&row.cells, at))).collect();
    cells.sort_by(|(a, i), (b, j)| {
        let by_width = a[*i].extent.width().total_cmp(&b[*j].extent.width());
        Reverse(a.len()).cmp(&Reverse(b.len())).then(by_width)
    });
    let mut columns: Vec<Extent> = Vec::new();
    for (row, at) in cells {
        let extent = row[at].extent;
        let place = under(&columns, extent);
        match place.len() {
            0 if columns.len() == MOST_COLUMNS => return Vec::new(),
            0 => columns.insert(place.start, extent),
            1 => {
                let column = columns[place.start].union(extent);
                columns[place.start] = column;
                // Two cells of one line are in two columns, even if a heading spans them both.
                if let Some(next) = row.get(at + 1).filter(|it| under(&columns, it.extent) == place)
                {
                    columns[place.start].right = extent.right;
                    let right = column.right.max(next.extent.right);
                    columns.insert(place.end, Extent { left: next.extent.left, right });
                }
            }
            _ => {}
        }
    }
    columns
}

/// Splits a cell where it runs from one column into the next with a gap between its words.
fn split(cell: &Cell, columns: &[Extent]) -> Vec<Cell> {
    if under(columns, cell.extent).len() < 2 {
        return vec![cell.clone()];
    }
    let place = |word: &Word| under(columns, Extent { left: word.left(), right: word.right() });
    let mut parts = vec![Cell::new(cell.words[0].clone())];
    for pair in cell.words.windows(2) {
        let (a, b) = (place(&pair[0]), place(&pair[1]));
        // An ordinary space splits a cell only between two numbers, or between a label and a
        // right-aligned number.
        let is_flush = |column: &Extent| (column.right - pair[1].right()).abs() < 0.2 * cell.size;
        let is_value =
            pair[1].is_number() && (pair[0].is_number() || columns[b.clone()].iter().any(is_flush));
        let is_gap = is_value || pair[1].left() - pair[0].right() > 0.36 * cell.size;
        match parts.last_mut() {
            Some(part) if !(is_gap && !b.is_empty() && a.end <= b.start) => {
                part.push(pair[1].clone())
            }
            _ => parts.push(Cell::new(pair[1].clone())),
        }
    }
    // A vertical heading's words have their own coordinates, so it is never split.
    if parts[0].extent.left == cell.extent.left { parts } else { vec![cell.clone()] }
}

/// A cell that spans columns goes into the first, unless it is flush with the last.
fn column_of(cell: &Cell, columns: &[Extent]) -> usize {
    let (place, extent) = (under(columns, cell.extent), cell.extent);
    if place.is_empty() {
        let (before, after) = (place.start.saturating_sub(1), place.start.min(columns.len() - 1));
        let is_nearer = extent.left - columns[before].right < columns[after].left - extent.right;
        return if is_nearer { before } else { after };
    }
    let from_left = (extent.left - columns[place.start].left).abs();
    let from_right = (extent.right - columns[place.end - 1].right).abs();
    if from_right < 0.5 * cell.size && from_right < from_left { place.end - 1 } else { place.start }
}
