//! Joins upright words into cells, and cells into lines.

use super::rules::Rules;
use super::word::{Cell, Line, Word};

/// A gap wider than this, in ems, separates two cells. It is just over a space in a monospaced
/// font.
const CELL_GAP: f64 = 0.65;
/// A gap narrower than this lies within a word.
const LETTER_GAP: f64 = 0.13;

/// The lines, from top to bottom. `headings` are the vertical headings, which are already cells.
pub fn build(words: Vec<Word>, headings: Vec<Cell>, rules: &Rules) -> Vec<Line> {
    let cells = cells(with_raised_text_attached(words), rules);
    let mut cells: Vec<_> = cells.into_iter().map(|cell| (cell, false)).collect();
    cells.extend(headings.into_iter().map(|cell| (cell, true)));
    cells.sort_by(|(a, _), (b, _)| a.baseline.total_cmp(&b.baseline));

    let mut levels: Vec<Vec<(Cell, bool)>> = Vec::new();
    for (cell, is_heading) in cells {
        let is_level = |level: &&mut Vec<(Cell, bool)>| {
            let (first, last) = (&level[0].0, &level[level.len() - 1].0);
            cell.baseline - last.baseline < 0.35 * cell.size.min(last.size)
                && cell.baseline - first.baseline < 0.55 * cell.size.max(first.size)
        };
        match levels.last_mut().filter(is_level) {
            Some(level) => level.push((cell, is_heading)),
            None => levels.push(vec![(cell, is_heading)]),
        }
    }
    levels.into_iter().filter_map(|level| line(level, rules)).collect()
}

/// Attaches raised and lowered text to the word that it was drawn beside. A `^` marks raised text,
/// so that `4,250` with footnote 1 does not read as `4,2501`.
fn with_raised_text_attached(words: Vec<Word>) -> Vec<Word> {
    const ORDINALS: [&str; 8] = ["st", "nd", "rd", "th", "e", "er", "re", "ème"];
    // How far `mark` is raised above `host`, in ems, if it is a mark at all.
    let rise = |mark: &Word, host: &Word| {
        let rise = (host.origin.y - mark.origin.y) / host.size;
        let least = if mark.size < 0.88 * host.size { 0.08 } else { 0.2 };
        let is_mark = mark.size < 1.05 * host.size && mark.size > 0.3 * host.size;
        (is_mark && (-0.4..0.7).contains(&rise) && rise.abs() > least).then_some(rise)
    };
    let mut joined: Vec<Word> = Vec::with_capacity(words.len());
    for mut word in words {
        let touches = |last: &&mut Word| {
            (-0.2..0.3).contains(&((word.left() - last.right()) / last.size.max(word.size)))
        };
        if let Some(last) = joined.last_mut().filter(touches) {
            if let Some(rise) = rise(&word, last).filter(|_| !word.is_apart) {
                let ends_in_digit = last.text.ends_with(char::is_numeric);
                let is_plain =
                    ORDINALS.contains(&&*word.text) || !word.text.contains(char::is_alphanumeric);
                last.text.push_str(match rise > 0.0 {
                    true if !is_plain => "^",
                    false if ends_in_digit && word.is_number() => "_",
                    _ => "",
                });
                extend(last, &word);
                continue;
            }
            if last.size < 0.88 * word.size && rise(last, &word).is_some_and(|rise| rise > 0.0) {
                last.text.insert(0, '^');
                last.origin.y = word.origin.y;
                word.is_apart = true;
            } else if rise(&word, last).is_some() && word.size < 0.88 * last.size {
                word.text.insert_str(0, if word.origin.y < last.origin.y { "^" } else { "" });
                word.origin.y = last.origin.y;
            }
        }
        joined.push(word);
    }
    joined
}

fn extend(word: &mut Word, rest: &Word) {
    word.text.push_str(&rest.text);
    word.width = word.width.max(rest.right() - word.left());
    word.bounds = word.bounds.union(rest.bounds);
}

/// Joins words in the order in which they were drawn, which keeps overlapping texts apart.
fn cells(words: Vec<Word>, rules: &Rules) -> Vec<Cell> {
    // The gap before each word, in ems, if it follows the last word on its line.
    let gaps: Vec<Option<f64>> = std::iter::once(None)
        .chain(words.windows(2).map(|pair| {
            let (a, b, size) = (&pair[0], &pair[1], pair[0].size.max(pair[1].size));
            let is_level = (a.origin.y - b.origin.y).abs() < 0.3 * a.size.min(b.size);
            let gap = (b.left() - a.right()) / size;
            (is_level && gap > -0.3 && !is_ruled_off(a, b, rules)).then_some(gap)
        }))
        .collect();
    let mut downwards: Vec<&Word> = words.iter().collect();
    downwards.sort_by(|a, b| a.origin.y.total_cmp(&b.origin.y));
    // In a justified line of prose, the spaces are wide, but all alike.
    let is_stretched = |at: usize, gap: f64| {
        let is_alike =
            |other: &Option<f64>| other.is_some_and(|it| it > 0.6 * gap && it < 1.6 * gap);
        gap < 2.0
            && (words[at].starts_in_lower_case() || words[at - 1].starts_in_lower_case())
            && (is_alike(&gaps[at - 1]) || gaps.get(at + 1).is_some_and(is_alike))
            && !starts_column(&words[at], &downwards)
    };
    let follows: Vec<bool> = (0..words.len())
        .map(|at| gaps[at].is_some_and(|gap| gap < CELL_GAP || is_stretched(at, gap)))
        .collect();

    let mut cells: Vec<Cell> = Vec::new();
    for (word, follows) in words.into_iter().zip(follows) {
        match cells.last_mut() {
            Some(cell) if follows => add(cell, word),
            _ => cells.push(Cell::new(word)),
        }
    }
    cells
}

/// Whether the word is on the left edge of a column: several lines above it or below it start at the
/// same place, and leave a gutter free. A gutter may be no wider than a justified line's spaces.
fn starts_column(word: &Word, downwards: &[&Word]) -> bool {
    let (x, y, em) = (word.left(), word.origin.y, word.size);
    [(-8.0, 0.5), (-4.0, 4.0), (-0.5, 8.0)].iter().any(|(top, bottom)| {
        let first = downwards.partition_point(|it| it.origin.y < y + top * em);
        let near =
            downwards[first..].iter().take_while(|it| it.origin.y < y + bottom * em).take(500);
        let is_in_gutter = |it: &&Word| it.left() < x - 0.3 * em && it.right() > x - CELL_GAP * em;
        !near.clone().any(is_in_gutter)
            && near.filter(|it| (it.left() - x).abs() < 0.3 * em).count() >= 5
    })
}

fn is_ruled_off(a: &Word, b: &Word, rules: &Rules) -> bool {
    let slack = 0.05 * a.size;
    b.left() - a.right() > LETTER_GAP * a.size
        && rules.has_vertical(a.right() - slack, b.left() + slack, a.origin.y - 0.35 * a.size)
}

/// Adds a word to a cell. If it touches the cell's last word, the two become one word.
fn add(cell: &mut Cell, word: Word) {
    let is_rest = |last: &&mut Word| {
        let are_two_numbers = last.text.ends_with(char::is_numeric)
            && word.text.starts_with(char::is_numeric)
            && (word.size / last.size - 1.0).abs() > 0.12;
        !word.is_apart && !are_two_numbers && word.left() - last.right() < LETTER_GAP * word.size
    };
    match cell.words.last_mut().filter(is_rest) {
        Some(last) => {
            extend(last, &word);
            cell.extent.right = cell.extent.right.max(last.right());
        }
        None => cell.push(word),
    }
}

/// Orders the cells of one baseline, and joins neighbours that were not drawn consecutively.
fn line(mut level: Vec<(Cell, bool)>, rules: &Rules) -> Option<Line> {
    level.sort_by(|(a, _), (b, _)| a.extent.left.total_cmp(&b.extent.left));
    let (mut cells, mut follows_heading): (Vec<Cell>, bool) = (Vec::new(), false);
    for (cell, is_heading) in level {
        let is_fixed = is_heading || std::mem::replace(&mut follows_heading, false);
        follows_heading = is_heading;
        if let Some(last) = cells.last_mut().filter(|_| !is_fixed) {
            let size = last.size.max(cell.size);
            let gap = (cell.extent.left - last.extent.right) / size;
            let end = &last.words[last.words.len() - 1];
            // In accounts, a currency's sign stands at the left of the amount's column.
            let is_sign =
                matches!(&last.words[..], [it] if ["$", "€", "£", "¥"].contains(&&*it.text));
            // Two runs of words that were not drawn consecutively are separate columns, even if the
            // gap is narrow.
            let widest = if last.words.len().min(cell.words.len()) > 2 { 0.35 } else { CELL_GAP };
            let is_near = (-0.2..widest).contains(&gap) || (is_sign && cell.is_number());
            if is_near && !is_ruled_off(end, &cell.words[0], rules) {
                cell.words.into_iter().for_each(|word| add(last, word));
                continue;
            }
            // Text that runs on under the next cell still belongs to its own column.
            let limit = (cell.extent.left - 0.1 * size).max(last.extent.left);
            last.extent.right = last.extent.right.min(limit);
        }
        cells.push(cell);
    }
    Line::new(cells)
}
