//! Detects a match whose words are consecutive in the text, but belong to two different columns of
//! the page.

use super::cells::{Cell, WIDE, cells_of, has_marked_borders};
use crate::grounding::place::{Fit, Place};

/// The longest line that is taken for a row of columns, in bytes.
const LONGEST_ROW: usize = 400;

/// The line that has the byte `at`, with its start, unless it is too long to be a row.
fn row_at(text: &str, at: usize) -> Option<(usize, &str)> {
    let (before, after) = text.as_bytes().split_at(at);
    let lead = before.iter().rev().take(LONGEST_ROW).take_while(|&&byte| byte != b'\n').count();
    let rest = after.iter().take(LONGEST_ROW).take_while(|&&byte| byte != b'\n').count();
    (lead.max(rest) < LONGEST_ROW).then(|| (at - lead, &text[at - lead..at + rest]))
}

/// Refuses a match that runs from the end of a right column into the next line of a left one.
pub(in crate::grounding) fn within_column(text: &str, place: Place) -> Option<Place> {
    let span = place.span.clone();
    let breaks = [text[span.clone()].find('\n'), text[span.clone()].rfind('\n')];
    for at in breaks.into_iter().flatten().map(|at| span.start + at) {
        let (Some(upper), Some(lower)) = (row_at(text, at), row_at(text, at + 1)) else { continue };
        let is_marked = has_marked_borders(upper.1) && has_marked_borders(lower.1);
        let (upper, lower) = (cells_of(upper.0, upper.1), cells_of(lower.0, lower.1));
        let (Some(right), Some(left)) = (upper.last(), lower.first()) else { continue };
        // A quote of whole rows takes in every column.
        let is_partial = span.start >= right.span.start || span.end <= left.span.end;
        if !is_partial || left.columns.end > right.columns.start {
            continue;
        }
        let is_under_right = |pair: &[Cell]| {
            let (gap, columns) = (pair[1].columns.start - pair[0].columns.end, &pair[1].columns);
            // The lines of justified prose also end alike, but have no very wide gaps.
            (is_marked || gap > 2) && columns.start == right.columns.start
                || gap >= 2 * WIDE
                    && columns.start < right.columns.end
                    && right.columns.start < columns.end
        };
        if lower.windows(2).any(is_under_right) {
            return None;
        }
        // The right column may have ended, or the line may have wrapped to the margin after a label.
        if let [first, .., _] = &upper[..]
            && span.start >= right.span.start
            && right.columns.start >= first.columns.end + WIDE
            && first.has_words
            && text[first.span.clone()].contains(' ')
            && !text[first.span.clone()].ends_with(':')
            && !text[left.span.clone()].starts_with(char::is_lowercase)
        {
            return Some(place.with_rival(span, "text from two columns"));
        }
    }
    Some(place)
}

/// Adds a doubt if a match joins phrases from two columns on one line, such as an invoice's two
/// addresses side by side. There is no doubt if one side is a single word, which is often a unit or
/// a surname, or a label that ends in a colon.
pub(in crate::grounding) fn within_cell(text: &str, place: Place) -> Place {
    let span = place.span.clone();
    let has_gap = text[span.clone()].contains("  ") || text[span.clone()].contains('\t');
    let Some((start, line)) =
        row_at(text, span.start).filter(|_| has_gap && place.fit != Fit::Wrapped)
    else {
        return place;
    };
    let end = start + line.len();
    let neighbours = [start.checked_sub(1), (end < text.len()).then_some(end + 1)];
    let neighbours = neighbours.into_iter().flatten().filter_map(|at| row_at(text, at));
    let edges: Vec<_> =
        neighbours.flat_map(|(start, line)| cells_of(start, line).into_iter().skip(1)).collect();

    let is_phrase = |cell: &Cell| {
        let matched = text.get(cell.span.start.max(span.start)..cell.span.end.min(span.end));
        cell.has_words && matched.is_some_and(|it| it.contains(' ') && !it.ends_with(':'))
    };
    let is_crossed = |pair: &[Cell]| {
        pair.iter().all(is_phrase)
            && (has_marked_borders(line) || pair[1].columns.start >= pair[0].columns.end + WIDE)
            && edges.iter().any(|edge| edge.columns.start == pair[1].columns.start)
    };
    match cells_of(start, line).windows(2).any(is_crossed) {
        true => place.with_rival(span, "text from two columns"),
        false => place,
    }
}
