//! Finds tables and their headers.

use std::ops::Range;

use super::boundary::{Boundary, Strength};
use super::enclosure::Enclosure;
use super::layout::cells;
use super::pattern::{opening, shape};

/// Both ranges are bytes.
pub(super) struct Table {
    /// Empty if the first row looks like the others.
    pub header: Range<usize>,
    pub body: Range<usize>,
}

struct Row<'t> {
    bytes: Range<usize>,
    text: &'t str,
    /// What parts the cells, and how often.
    cells: Option<(&'static str, usize)>,
    opens_paragraph: bool,
}

/// The tables of CSV, Markdown and aligned columns, in order.
pub(super) fn delimited(text: &str, starts: &[Boundary]) -> Vec<Table> {
    let lines: Vec<_> = starts.iter().filter(|it| it.strength >= Strength::Line).collect();
    let ends = lines.iter().skip(1).map(|line| line.at).chain([text.len()]);
    let rows = lines.iter().zip(ends).map(|(line, end)| {
        let row = text[line.at..end].trim();
        let opens_paragraph = line.strength > Strength::Line;
        Row { bytes: line.at..end, text: row, cells: cells(row), opens_paragraph }
    });
    let rows: Vec<_> = rows.collect();
    let goes_on = |row: &Row, next: &Row| {
        let is_new =
            next.opens_paragraph && !has_digits(next) && (has_digits(row) || !row.opens_paragraph);
        row.cells.zip(next.cells).is_some_and(|(a, b)| a.0 == b.0 && !is_new)
    };
    rows.chunk_by(goes_on).filter_map(table).collect()
}

fn table(rows: &[Row]) -> Option<Table> {
    // A title may have a comma too, but not as many as the rows.
    let first = rows.windows(2).take(4).position(|pair| pair[0].cells == pair[1].cells);
    let [first, second, .., last] = &rows[first.unwrap_or(0)..] else { return None };
    let is_data = |cell: &str| cell.trim_matches([' ', '"', '-']).starts_with(char::is_numeric);
    let numbers = |row: &Row| {
        row.text.split(row.cells.map_or(",", |it| it.0)).filter(|it| is_data(it)).count()
    };
    let starts_with_name = !is_data(first.text.trim_start_matches('|'));
    let body = if !second.text.contains(char::is_alphanumeric) {
        second.bytes.end
    } else if !has_digits(first)
        || (starts_with_name
            && (numbers(first) < numbers(second) || shape(first.text) != shape(second.text)))
    {
        first.bytes.end
    } else {
        first.bytes.start
    };
    Some(Table { header: first.bytes.start..body, body: body..last.bytes.end })
}

fn has_digits(row: &Row) -> bool {
    row.text.contains(char::is_numeric)
}

/// The table that an element is, if it is one. Its header is its first row.
pub(super) fn in_html(text: &str, element: &Enclosure) -> Option<Table> {
    let Range { start, end } = element.outer;
    if !opening(&text[start..], 6).eq_ignore_ascii_case("<table") {
        return None;
    }
    let top = opening(&text[start..end], 2_000).to_ascii_lowercase();
    let length = ["</thead>", "</tr>"].iter().find_map(|tag| Some(top.find(tag)? + tag.len()))?;
    let mut contents = top[..length].split('<').filter_map(|it| Some(it.split_once('>')?.1));
    let is_header =
        top[..length].contains("<th") || !contents.any(|it| it.contains(char::is_numeric));
    let body = if is_header { start + length } else { start };
    Some(Table { header: start..body, body: body..end })
}
