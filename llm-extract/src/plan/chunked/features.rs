//! Describes how an item was read from its text: which column each field came from, the factor by
//! which a number was scaled, and the values that the item's own text does not print.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::node::Node;
use super::text::Text;
use crate::json::Tree;

/// One fact about how a field was read. It stays the same from row to row for as long as the same
/// header, title or note applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    /// The field's value, or that it has none.
    Value,
    /// The sign and the power of ten that turn the printed number into the value.
    Scale,
    /// Four ways to number the field's column. Which of them are constant depends on the table: how
    /// many of the item's values come before it on its line, how many separators do, and the
    /// characters at which it starts and ends.
    Rank,
    Cell,
    Start,
    End,
}

/// A feature of one field of one item.
pub(super) struct Observation {
    pub feature: Feature,
    /// A digest, which is only ever compared with that of another item.
    pub reading: u64,
    /// Whether the item's own text accounts for the reading, so that no earlier line has to.
    pub is_printed: bool,
}

/// The text that an item was read from.
pub(super) struct ItemText<'a> {
    pub text: &'a Text,
    /// The places of its values, apart from those that it inherits from above the item before.
    pub places: Vec<Range<usize>>,
}

/// The most of a line that is searched for a number, or for the start of a column.
const LINE_BYTES: usize = 2_000;

impl ItemText<'_> {
    /// The features of a `field` of the item, which is `None` if the item lacks it.
    pub fn observe(&self, field: Option<&Node>) -> Vec<Observation> {
        let leaves = field.map(Node::leaves).unwrap_or_default();
        let mut place = leaves.iter().filter_map(|it| it.place.clone()).find(|it| self.has(it));
        let mut readings = Vec::new();
        if let Some(Tree::Number(number)) = field.and_then(Node::scalar) {
            let printed = place.clone().map(|place| (place, 0)).or_else(|| self.scaled(number));
            if let Some((bytes, power)) = printed {
                let is_negated = number.starts_with('-') && !self.has_sign(&bytes);
                readings.push((Feature::Scale, digest((is_negated, power))));
                place = Some(bytes);
            }
        }
        readings.extend(place.iter().flat_map(|place| self.column(place)).flatten());
        let values: Vec<_> = leaves.iter().map(|leaf| leaf.tree().to_string()).collect();
        let value = Observation {
            feature: Feature::Value,
            reading: digest(values),
            is_printed: place.is_some(),
        };
        let others = readings.into_iter();
        let others =
            others.map(|(feature, reading)| Observation { feature, reading, is_printed: false });
        others.chain([value]).collect()
    }

    fn has(&self, place: &Range<usize>) -> bool {
        self.places.contains(place)
    }

    /// The bytes of the line or the element that holds `place`, unless it is too long to be a row.
    fn line(&self, place: &Range<usize>) -> Option<Range<usize>> {
        let line = self.text.bytes(&self.text.with_members(self.text.unit_at(place.start)));
        (line.len() <= LINE_BYTES).then_some(line)
    }

    /// The column of `place`, if its line has another of the item's values.
    fn column(&self, place: &Range<usize>) -> Option<[(Feature, u64); 4]> {
        let line = self.line(place)?;
        let mut others = self.places.iter().filter(|it| line.contains(&it.start) && *it != place);
        let rank = others.clone().filter(|other| other.start < place.start).count();
        others.next()?;
        let before = self.text.passage(&(line.start..place.start));
        let unquoted = before.split('"').step_by(2);
        let cell = unquoted.map(|part| part.matches([',', ';', '|', '\t']).count()).sum();
        let start = before.chars().count();
        let end = start + self.text.passage(place).chars().count();
        let columns = [
            (Feature::Rank, rank),
            (Feature::Cell, cell),
            (Feature::Start, start),
            (Feature::End, end),
        ];
        Some(columns.map(|(feature, column)| (feature, column as u64)))
    }

    /// A number on the item's last line with the same digits as `number`, and the power of ten by
    /// which they differ.
    fn scaled(&self, number: &str) -> Option<(Range<usize>, i32)> {
        let (digits, power) = scientific(number.trim_start_matches('-'))?;
        let line = self.line(self.places.iter().max_by_key(|place| place.start)?)?;
        let text = self.text.passage(&line);
        // A comma may group thousands, be a decimal mark, or separate two cells.
        let words = |marks: &'static str| {
            text.split(move |c: char| !c.is_ascii_digit() && !marks.contains(c))
        };
        words(".,").chain(words(".")).find_map(|word| {
            let word = word.trim_matches(['.', ',']);
            let (printed, printed_power) = scientific(&word.replace(',', ""))
                .filter(|(printed, _)| *printed == digits)
                .or_else(|| scientific(&word.replace('.', "").replace(',', ".")))?;
            let start = line.start + (word.as_ptr().addr() - text.as_ptr().addr());
            (printed == digits).then(|| (start..start + word.len(), power - printed_power))
        })
    }

    /// Whether a minus sign or a bracket is printed at the number, or close to it.
    fn has_sign(&self, place: &Range<usize>) -> bool {
        let whole = self.text.whole();
        let before = whole[..place.start].chars().rev().take(2);
        let mut near = before
            .chain(self.text.passage(place).chars())
            .chain(whole[place.end..].chars().take(1));
        near.any(|c| "-−–(".contains(c))
    }
}

/// The first twelve significant digits of a number, and its power of ten.
fn scientific(number: &str) -> Option<(String, i32)> {
    let text = format!("{:.11e}", number.parse::<f64>().ok()?);
    let (digits, power) = text.split_once('e')?;
    Some((digits.to_owned(), power.parse().ok()?))
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
