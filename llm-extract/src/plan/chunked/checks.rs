//! Runs together the checks that compare a list's items with the rows that they came from.

use std::cell::LazyCell;

use super::node::Node;
use super::part::Part;
use super::places::{own_units, taken_units};
use super::text::Text;
use super::{blank_cells, columns, coverage, skipped, superseded};
use crate::report::{Doubt, Path};

/// The index of each item that seems to misread its row, and the doubt for that item. `own` has the
/// [`own_units`] of the `items`.
pub(super) fn misread(text: &Text, items: &[Node], own: &[Vec<usize>]) -> Vec<(usize, Doubt)> {
    let checks = [superseded::doubts, columns::doubts, blank_cells::doubts];
    checks.into_iter().flat_map(|check| check(text, items, own)).collect()
}

/// Whether the list at `path` in one reply seems to lack items, or to misread rows.
pub(super) fn has_faults(text: &Text, part: &Part, path: &Path) -> bool {
    let items = part.items(path);
    let own = own_units(text, items);
    let taken = LazyCell::new(|| taken_units(text, [&part.value].into_iter()));
    !coverage::doubts(text, &[part], path, Vec::new()).is_empty()
        || !skipped::find(text, items, &own, || &taken).is_empty()
        || !misread(text, items, &own).is_empty()
}
