//! Doubts a value that a model kept from a heading after a later heading had replaced it.
//!
//! A model that has given one account number for many rows may go on giving it below the next
//! `Account number:`. The value is in the text, so grounding does not notice.

use super::node::Node;
use super::text::Text;
use crate::report::{Doubt, DoubtKind, Path, Segment};

/// Longer text before a value is a sentence, and not a label.
const LABEL_BYTES: usize = 60;

/// The index of each item that shares a value with the item before it, though a line between them has
/// that value's label with another value, and the doubt for that item.
pub(super) fn doubts(text: &Text, items: &[Node], own: &[Vec<usize>]) -> Vec<(usize, Doubt)> {
    let (mut suspects, mut end) = (Vec::new(), 0);
    for index in 1..items.len() {
        let (before, after) = (own[index - 1].iter().max(), own[index].iter().min());
        let Some((&before, &after)) = before.zip(after) else { continue };
        let between = end.max(before + 1)..after;
        end = end.max(after);
        for (key, field) in items[index].entries().iter().filter(|_| !between.is_empty()) {
            let Some((label, value)) = label_and_value(text, field, between.start) else {
                continue;
            };
            if items[index - 1].get(key).is_some_and(|it| it.scalar() == field.scalar()) {
                let line = between.clone().rfind(|&it| text.text(&(it..it + 1)).starts_with(label));
                let line = line.map(|it| it..it + 1).filter(|it| !text.text(it).contains(value));
                suspects.extend(line.map(|line| (index, key.clone(), line)));
            }
        }
    }
    // A label that comes with most items is a part of each record, and not a heading.
    if suspects.len() * 2 >= items.len() {
        return Vec::new();
    }
    let doubt = |(index, key, line)| {
        let message = format!(
            "is the same as in the item before, though {} gives another value under the same \
             label; the items after this one may be wrong too",
            text.name(&line)
        );
        (index, Doubt::of(DoubtKind::Distant, Path(vec![Segment::Key(key)]), message))
    };
    suspects.into_iter().map(doubt).collect()
}

/// The label of `field` and its value as printed, if they stand above the unit `end`. A label is the
/// start of a line, up to a colon or to a value with a digit.
fn label_and_value<'t>(text: &'t Text, field: &Node, end: usize) -> Option<(&'t str, &'t str)> {
    let place = field.scalar().and(field.place.as_ref())?;
    let unit = Some(text.unit_at(place.start)).filter(|unit| *unit < end)?;
    let start = text.bytes(&(unit..unit + 1)).start;
    let (label, value) = (text.passage(&(start..place.start)).trim_end(), text.passage(place));
    let is_label = label.len() <= LABEL_BYTES
        && label.contains(char::is_alphabetic)
        && (label.ends_with([':', '：']) || value.contains(char::is_numeric) && value.len() > 3);
    is_label.then_some((label, value))
}
