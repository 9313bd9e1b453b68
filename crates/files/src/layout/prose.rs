//! Finds prose that is set in columns, so that each column is read to its end.
//!
//! A table also has gutters between its columns, but its rows must stay whole. Prose is recognised
//! by lines that fill their column, and by sentences that continue from one line to the next.

use super::rules::Rules;
use super::word::{Cell, Line};

/// Cuts a page's lines into regions, in reading order.
pub fn regions(lines: Vec<Line>, rules: &Rules) -> Vec<Vec<Line>> {
    let mut regions = Vec::new();
    cut(lines, rules, 8, &mut regions);
    regions
}

fn cut(mut lines: Vec<Line>, rules: &Rules, cuts_left: usize, regions: &mut Vec<Vec<Line>>) {
    let gutters = if cuts_left > 0 { gutters(&lines) } else { Vec::new() };
    let found = gutters.into_iter().flat_map(|gutter| {
        let runs = runs(&lines, gutter, rules).into_iter();
        let runs =
            runs.filter(|run| is_two_columns(&lines[run.clone()], gutter)).collect::<Vec<_>>();
        runs.into_iter().map(move |run| (gutter, run))
    });
    // The longest run wins, and of those that are equally long, the leftmost.
    let Some((gutter, run)) = found.min_by_key(|(_, run)| std::cmp::Reverse(run.len())) else {
        return regions.extend((!lines.is_empty()).then_some(lines));
    };
    let below = lines.split_off(run.end);
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for mut line in lines.split_off(run.start) {
        let after = line.cells.split_off(sides(&line, gutter).0.len());
        left.extend(Line::new(line.cells));
        right.extend(Line::new(after));
    }
    for part in [lines, left, right, below] {
        cut(part, rules, cuts_left - 1, regions);
    }
}

/// The cells to the left of the gutter, and those to its right.
fn sides(line: &Line, gutter: f64) -> (&[Cell], &[Cell]) {
    line.cells.split_at(line.cells.partition_point(|cell| cell.extent.left < gutter))
}

/// Whether the cell is long enough to be a line of prose.
fn is_wordy(cell: &Cell) -> bool {
    (cell.words.len() >= 3 || !cell.words[0].text.is_ascii())
        && cell.extent.width() > 7.0 * cell.size
}

/// The `x` of each possible gutter, from left to right: just left of where several wordy cells start.
fn gutters(lines: &[Line]) -> Vec<f64> {
    let wordy = lines.iter().flat_map(|line| &line.cells).filter(|cell| is_wordy(cell));
    let mut starts: Vec<(f64, f64)> = wordy.map(|cell| (cell.extent.left, cell.size)).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let edges = starts.chunk_by(|a, b| b.0 - a.0 < 0.3 * a.1).filter(|edge| edge.len() >= 2);
    // The farther places allow for quotation marks and the numbers of lists, which hang left.
    let places = edges.flat_map(|edge| [2.5, 0.7, 0.3].map(|ems| edge[0].0 - ems * edge[0].1));
    places.take(60).collect()
}

/// The runs of consecutive lines in which no text crosses the gutter.
fn runs(lines: &[Line], gutter: f64, rules: &Rules) -> Vec<std::ops::Range<usize>> {
    let is_free = |line: &Line| sides(line, gutter).0.iter().all(|it| it.extent.right < gutter);
    let is_joined = |above: &Line, line: &Line| {
        is_free(above)
            && is_free(line)
            && line.pitch(above) < 3.6
            && !rules.has_horizontal(above.baseline, line.baseline, gutter)
    };
    // A table above or below the columns may happen to leave the same gutter free.
    let is_table_row = |line: &&Line| line.cells.len() > 2 && !line.cells.iter().any(is_wordy);
    let is_sparse = |line: &&Line| !line.cells.iter().any(is_wordy);
    // A letterhead or a footer may leave it free too. It has a few lines on both sides, and then a
    // gap.
    let is_margin = |line: &Line, pitch: f64| {
        let (before, after) = sides(line, gutter);
        pitch > 1.9 && !before.is_empty() && !after.is_empty() && !after[0].starts_in_lower_case()
    };
    let mut start = 0;
    let runs = lines.chunk_by(is_joined).map(|run| {
        let head = run.iter().take_while(is_sparse).collect::<Vec<_>>();
        let tail = run[head.len()..].iter().rev().take_while(is_sparse).collect::<Vec<_>>();
        let [head, tail] =
            [head, tail].map(|it| it.iter().rposition(is_table_row).map_or(0, |at| at + 1));
        let header = run.windows(2).take(4).rposition(|it| is_margin(&it[0], it[1].pitch(&it[0])));
        let footer = run.windows(2).last().is_some_and(|it| is_margin(&it[1], it[1].pitch(&it[0])));
        start += run.len();
        start - run.len() + head.max(header.map_or(0, |at| at + 1))..start - tail.max(footer.into())
    });
    runs.filter(|run| run.len() >= 3).collect()
}

/// The lines on one side of a gutter, each as the cell that is nearest to the gutter.
struct Side<'a> {
    cells: Vec<&'a Cell>,
    /// How many of the lines have a short cell on this side besides, as a table's rows do.
    crowded: usize,
}

impl Side<'_> {
    fn width(&self) -> f64 {
        let mut widths: Vec<f64> = self.cells.iter().map(|cell| cell.extent.width()).collect();
        widths.sort_by(f64::total_cmp);
        widths.get(widths.len() * 9 / 10).copied().unwrap_or(0.0)
    }

    /// How many lines fill the column and are continued in mid-sentence by the next.
    fn run_ons(&self) -> usize {
        let full = 0.7 * self.width();
        let runs_on = |pair: &&[&Cell]| {
            let fills = is_wordy(pair[0]) && pair[0].extent.width() > full;
            let is_next = pair[1].baseline - pair[0].baseline < 2.2 * pair[0].size;
            fills && is_next && pair[1].starts_in_lower_case()
        };
        self.cells.windows(2).filter(runs_on).count()
    }

    fn is_prose(&self, least_run_ons: usize) -> bool {
        let run_ons = self.run_ons();
        run_ons >= least_run_ons
            && run_ons * 4 >= self.cells.len()
            && self.crowded * 5 < self.cells.len()
    }

    /// The baselines of the lines that follow a gap.
    fn paragraph_starts(&self) -> Vec<f64> {
        let pitches = self.cells.windows(2).map(|pair| pair[1].baseline - pair[0].baseline);
        let mut sorted: Vec<f64> = pitches.clone().collect();
        sorted.sort_by(f64::total_cmp);
        let usual = sorted[sorted.len() / 3];
        let starts = pitches.zip(&self.cells[1..]).filter(|(pitch, _)| *pitch > 1.2 * usual);
        starts.map(|(_, cell)| cell.baseline).collect()
    }
}

fn is_two_columns(lines: &[Line], gutter: f64) -> bool {
    let [mut left, mut right] = [(); 2].map(|()| Side { cells: Vec::new(), crowded: 0 });
    let mut shared = 0;
    for line in lines {
        let (before, after) = sides(line, gutter);
        for (side, cells, nearest) in
            [(&mut left, before, before.last()), (&mut right, after, after.first())]
        {
            side.cells.extend(nearest);
            let has_values = cells.iter().any(|cell| cell.is_number() && cell.words.len() < 3);
            side.crowded += usize::from(cells.len() > 1 && has_values);
        }
        shared += usize::from(!before.is_empty() && !after.is_empty());
    }
    if left.cells.len() < 2 || right.cells.len() < 2 {
        return false;
    }
    // In a table of wrapped text, each row starts at the same height on both sides.
    let (starts, others) = (left.paragraph_starts(), right.paragraph_starts());
    let is_shared = |start: &&f64| {
        let at = others.partition_point(|other| *other < **start - 0.2 * lines[0].size);
        others.get(at).is_some_and(|other| *other < **start + 0.2 * lines[0].size)
    };
    let together = starts.iter().filter(is_shared).count();
    if together >= 2 && together * 4 >= starts.len().min(others.len()) * 3 {
        return false;
    }
    // Prose beside something else, such as a table or a side bar, shares few baselines with it.
    let is_independent = shared * 2 < left.cells.len().min(right.cells.len());
    (left.is_prose(2) && right.is_prose(1))
        || left.run_ons().min(right.run_ons()) >= 5
        || (is_independent && together < 2 && (left.is_prose(6) || right.is_prose(6)))
}
