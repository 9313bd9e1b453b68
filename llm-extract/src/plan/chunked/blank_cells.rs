//! Doubts a blank cell that a model fills from the wrong row.
//!
//! A table may print a date once, and leave it blank in the rows below. A model that loses its place
//! gives such a row the date of another group. That date is in the text, so grounding does not notice.

use std::collections::BTreeMap;

use super::columns::column_of;
use super::node::Node;
use super::text::Text;
use crate::report::{Doubt, DoubtKind, Path, Segment};

/// How many blank cells must have been filled from above for that to be the table's rule.
const FILLED_CELLS: usize = 5;
/// How many of a column's latest values a blank cell may stand for.
const VALUES_ABOVE: usize = 8;

/// How the blank cells of one field were filled.
#[derive(Default)]
struct Fills {
    from_above: usize,
    /// The items that have the value of some other row.
    from_elsewhere: Vec<usize>,
}

/// The index of each item that fills a blank cell with another value than the one above it, though
/// most items take that one, and the doubt for that item.
pub(super) fn doubts(text: &Text, items: &[Node], own: &[Vec<usize>]) -> Vec<(usize, Doubt)> {
    let mut fields = BTreeMap::<&String, Fills>::new();
    // For each column, its last value in a row that gave an item, and those in the rows since. Such a
    // row may have been left out on purpose, or may be a header that is repeated on a new page.
    let mut above = Vec::<Vec<&str>>::new();
    let mut end = 0;
    for (index, (item, own)) in items.iter().zip(own).enumerate() {
        let Some(row) = own.iter().copied().max().filter(|&it| it >= end && text.is_row(it)) else {
            continue;
        };
        let cells = text.cells(row);
        above.resize_with(above.len().max(cells.len()), Vec::new);
        for unit in (end..=row).filter(|&unit| text.is_row(unit)) {
            let columns = above.iter_mut().zip(text.cells(unit));
            for (values, cell) in columns.filter(|(_, cell)| !is_blank(cell)) {
                values.truncate(if unit == row { 0 } else { VALUES_ABOVE - 1 });
                values.insert(0, cell);
            }
        }
        end = row + 1;
        for (key, field) in item.entries() {
            let Some((column, printed)) = source(text, field, row, &cells) else { continue };
            let fills = fields.entry(key).or_default();
            match above[column].iter().any(|cell| cell.contains(printed)) {
                true => fills.from_above += 1,
                false => fills.from_elsewhere.push(index),
            }
        }
    }
    fields.retain(|_, it| it.from_above >= FILLED_CELLS && it.from_above > it.from_elsewhere.len());
    let doubt = |key: &String, index| {
        let message = "is blank in its row, and has another value than the one printed above it";
        (index, Doubt::of(DoubtKind::Distant, Path(vec![Segment::Key(key.clone())]), message))
    };
    fields.iter().flat_map(|(key, it)| it.from_elsewhere.iter().map(|&it| doubt(key, it))).collect()
}

/// The column in which another row prints `field`, and the printed text, if `row` is blank there.
fn source<'t>(
    text: &'t Text,
    field: &Node,
    row: usize,
    cells: &[&str],
) -> Option<(usize, &'t str)> {
    let place = field.place.as_ref()?;
    let unit = Some(text.unit_at(place.start)).filter(|&it| it != row && text.is_row(it))?;
    let other = text.cells(unit);
    let column = column_of(text, field, unit, &other)?;
    (other.len() == cells.len() && is_blank(cells[column])).then(|| (column, text.passage(place)))
}

/// A ditto mark or a dash counts as blank too.
fn is_blank(cell: &str) -> bool {
    !cell.contains(char::is_alphanumeric)
}
