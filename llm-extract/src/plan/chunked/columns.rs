//! Doubts a field that a model begins to take from another column of a table.
//!
//! A model may keep the old order below a header that rearranges the columns, or may read one chunk
//! in another order than the chunk before. Every value is still in its row, so grounding does not
//! notice.

use std::collections::BTreeMap;

use super::node::Node;
use super::text::Text;
use crate::report::{Doubt, DoubtKind, Path, Segment};

/// How many times a field must have stayed in its column within a reply to be expected there.
const STEADY_PAIRS: usize = 5;

/// Where one item has a field.
#[derive(Clone, Copy)]
struct Position {
    column: usize,
    /// The unit of the table's header, if it has one.
    header: Option<usize>,
    /// How many times the rows before it were interrupted by other lines.
    section: usize,
    part: u32,
}

/// What is known of one field.
#[derive(Default)]
struct Track {
    last: Option<Position>,
    steady_pairs: usize,
    /// Whether its column depends on the row, as for an amount that is a debit or a credit.
    varies: bool,
    /// The items at which it went to another column.
    moves: Vec<usize>,
}

impl Track {
    /// Takes the field's position in the item with this `index`, whose row has these `cells`.
    fn add(&mut self, text: &Text, index: usize, now: Position, cells: &[&str]) {
        let Some(last) = self.last.replace(now) else { return };
        let has_moved = if last.section != now.section {
            // Other lines may have changed what the columns mean. Only the headers can tell.
            let [old, new] =
                [last, now].map(|it| it.header.map_or(Vec::new(), |it| text.cells(it)));
            let name = old.get(last.column).filter(|name| !name.is_empty());
            old != new && name.is_some_and(|it| new.contains(it) && new.get(now.column) != name)
        } else if last.part != now.part {
            last.column != now.column && cells.get(last.column).is_some_and(|it| !it.is_empty())
        } else {
            self.steady_pairs += usize::from(last.column == now.column);
            self.varies |= last.column != now.column;
            false
        };
        self.moves.extend(has_moved.then_some(index));
    }
}

/// The index of each item at which a field leaves its column, and the doubt for that item.
pub(super) fn doubts(text: &Text, items: &[Node], own: &[Vec<usize>]) -> Vec<(usize, Doubt)> {
    let mut tracks = BTreeMap::<&String, Track>::new();
    let (mut end, mut header, mut width, mut section) = (0, None, None, 0);
    for (index, (item, own)) in items.iter().zip(own).enumerate() {
        let Some(row) = own.iter().copied().max().filter(|&it| it >= end && text.is_row(it)) else {
            continue;
        };
        let cells = text.cells(row);
        let mut notes = (end..row).filter(|&unit| !text.are_alike(unit, row)).peekable();
        section += usize::from(notes.peek().is_some());
        let mut lines = notes.filter(|&it| text.is_row(it)).map(|it| (it, text.cells(it).len()));
        if let Some((unit, count)) = lines.rfind(|(_, count)| *count > 1) {
            (header, width) = (Some(unit), Some(count));
        }
        end = row + 1;
        // In columns that are padded with spaces, a blank cell shifts the cells after it.
        if width.is_some_and(|width| width != cells.len()) {
            continue;
        }
        for (key, field) in item.entries() {
            if let Some(column) = column_of(text, field, row, &cells) {
                let position = Position { column, header, section, part: item.origin.part };
                tracks.entry(key).or_default().add(text, index, position, &cells);
            }
        }
    }
    tracks.retain(|_, track| !track.varies && track.steady_pairs >= STEADY_PAIRS);
    let doubt = |key: &String, index| {
        let message = "comes from another column than in the items before it; the items after this \
                       one may be wrong too";
        (index, Doubt::of(DoubtKind::Distant, Path(vec![Segment::Key(key.clone())]), message))
    };
    tracks.iter().flat_map(|(key, it)| it.moves.iter().map(|&index| doubt(key, index))).collect()
}

/// The index of the one cell of `row` that prints `field`.
pub(super) fn column_of(text: &Text, field: &Node, row: usize, cells: &[&str]) -> Option<usize> {
    let place = field.scalar().and(field.place.as_ref())?;
    let printed = Some(text.passage(place)).filter(|_| text.unit_at(place.start) == row)?;
    let mut columns = (0..cells.len()).filter(|&column| cells[column].contains(printed));
    columns.next().filter(|_| columns.next().is_none())
}
