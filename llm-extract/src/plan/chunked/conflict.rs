//! Asks about a field for which two parts of a long text gave different values.

use std::ops::Range;

use super::input;
use super::merged::{Merged, Part, Reading};
use super::places::Placed;
use crate::chunk::{Units, united};
use crate::exchange::{Input, Task};
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path, Segment};
use crate::schema::Document;
use crate::text::excerpt;

/// The most values that a doubt names.
const NAMED: usize = 5;

pub(super) struct Conflict<'a> {
    units: &'a Units,
    path: &'a Path,
    /// Each with where it is in the text, if it is there as it was given.
    readings: Vec<(Reading<'a>, Option<Range<usize>>)>,
}

impl<'a> Conflict<'a> {
    /// `None` if there are not two readings.
    pub fn new(units: &'a Units, path: &'a Path, readings: &[Reading<'a>]) -> Option<Self> {
        let place = |&(part, value): &Reading<'a>| {
            let grounded = part.spans.iter().find(|(found, _)| found.0.starts_with(&path.0));
            let span = grounded.map(|(_, span)| span.clone()).or_else(|| {
                Placed::new(units, part.chunk.clone(), &[value]).items.pop()?.spans.pop()
            });
            ((part, value), span)
        };
        (readings.len() > 1).then(|| Self {
            units,
            path,
            readings: readings.iter().map(place).collect(),
        })
    }

    /// The passages of all readings, in the text's order and in about `chars` characters together.
    pub fn input(&self, chars: usize) -> Input {
        let share = chars / self.readings.len();
        let passage = |((part, _), span): &(Reading, Option<Range<usize>>)| match span {
            Some(span) => self.units.around(span, share),
            None => self.units.first_chunk(&part.chunk, share.max(1), usize::MAX),
        };
        let bytes = self.readings.iter().map(|reading| self.units.bytes(&passage(reading)));
        let values: Vec<_> =
            self.readings.iter().map(|((_, value), _)| format!("{value:#}")).collect();
        let task = Task::Conflict { values: values.join("\n") };
        input::of_passages(self.units, &united(bytes.collect()), task)
    }

    /// The value that `answer` gives, with a doubt. Without one nothing is picked.
    pub fn settle(
        &self,
        document: &Document,
        answer: Option<&Part>,
        merged: &mut Merged,
    ) -> Option<Tree> {
        let step = |tree: &'_ Tree, segment: &Segment| match segment {
            Segment::Key(key) => tree.get(key).cloned(),
            _ => None,
        };
        let value = answer.and_then(|part| {
            self.path.0.iter().try_fold(part.tree.clone(), |it, key| step(&it, key))
        });
        let value = value.filter(|value| !document.agree(self.path, [value, &Tree::Null]));
        let chosen = answer.zip(value.as_ref()).map(|(part, value)| {
            let mut readings = self.readings.iter().map(|(reading, _)| *reading);
            let known = readings.find(|reading| document.agree(self.path, [reading.1, value]));
            merged.value(self.path, known.unwrap_or((part, value)))
        });

        let shown = |value: &Tree| excerpt(&format!("{value:#}"), 80);
        let named = self.readings.iter().take(NAMED).map(|((part, value), span)| {
            let bytes = span.clone().unwrap_or_else(|| self.units.bytes(&part.chunk));
            format!("{} (bytes {bytes:?})", shown(value))
        });
        let more = if self.readings.len() > NAMED { " and more" } else { "" };
        let outcome = chosen.as_ref().map_or("nothing".to_owned(), shown);
        let message = format!(
            "parts of the text gave {}{more}; shown them together, the model gave {outcome}",
            named.collect::<Vec<_>>().join(" and ")
        );
        merged.doubts.push(Doubt::of(DoubtKind::Conflict, self.path.clone(), message));
        chosen
    }
}
