//! Asks about the fields for which the parts of a long text gave different values.

use std::ops::Range;

use super::node::Node;
use super::part::{Part, Prompt};
use super::search::Passages;
use super::text::Text;
use crate::chunk::{Chunk, united};
use crate::exchange::Task;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::Type;
use crate::text::excerpt;

/// The most values that a doubt names.
const NAMED: usize = 5;
/// The most conflicts in one call, so that its reply is not cut off.
const PER_CALL: usize = 150;
/// The most text that is shown around a value, and the size of the passages that are ranked.
const PASSAGE_BYTES: usize = 1_000;
/// The most chunks that are searched for one value.
const SEARCHED_CHUNKS: usize = 100;

/// Identifies a conflict by its path and its values. If a correction changes a value, that is a new
/// conflict.
pub(super) type ConflictKey = (Path, String);

pub(super) struct Conflict {
    pub key: ConflictKey,
    /// The field's description.
    description: String,
    readings: Vec<Reading>,
}

struct Reading {
    json: String,
    /// Where the value or its quote is, if it is in the text.
    places: Vec<Range<usize>>,
    /// The chunks that gave it.
    chunks: Vec<Chunk>,
}

impl Conflict {
    /// Each of the `readings` is a group of nodes that agree on one value, with the best evidence
    /// first.
    pub fn new(ty: &Type, path: &Path, readings: &[Vec<&Node>], parts: &[Part]) -> Self {
        let reading = |nodes: &Vec<&Node>| {
            let parts = nodes.iter().filter_map(|node| parts.get(node.origin.part as usize));
            let chunks =
                parts.map(|part| part.prompt.chunk.clone()).take(SEARCHED_CHUNKS).collect();
            Reading { json: format!("{:#}", nodes[0].tree()), places: nodes[0].places(), chunks }
        };
        let readings: Vec<_> = readings.iter().map(reading).collect();
        let values: Vec<_> = readings.iter().map(|it| excerpt(&it.json, 500)).collect();
        Self { key: (path.clone(), values.join(" or ")), description: ty.description(), readings }
    }

    /// `answer` is what the model gave when it was asked.
    pub fn doubt(&self, text: &Text, answer: Option<&Node>) -> Doubt {
        let named = self.readings.iter().take(NAMED).map(|Reading { json, places, chunks }| {
            let bytes = places.first().cloned().or_else(|| Some(text.bytes(chunks.first()?)));
            format!("{} (bytes {:?})", excerpt(json, 80), text.in_input(&bytes.unwrap_or_default()))
        });
        let named = named.collect::<Vec<_>>().join(" and ");
        let more = if self.readings.len() > NAMED { " and more" } else { "" };
        let outcome =
            answer.map_or("nothing".to_owned(), |it| excerpt(&format!("{:#}", it.tree()), 80));
        let message = format!(
            "parts of the text gave {named}{more}; asked which holds, the model gave {outcome}"
        );
        Doubt::of(DoubtKind::Conflict, self.key.0.clone(), message)
    }

    /// The passages that show its readings, in about `share` bytes for each.
    fn passages(&self, text: &Text, share: usize) -> Vec<Range<usize>> {
        let of = |reading: &Reading| match reading.places.len() {
            0 => self.likely_passages(text, &reading.chunks, share),
            count => {
                let around = |place| text.around(place, (share / count).min(PASSAGE_BYTES));
                reading.places.iter().map(around).collect()
            }
        };
        self.readings.iter().flat_map(of).map(|chunk| text.bytes(&chunk)).collect()
    }

    /// For a value that is not printed, such as a `bool`: the chunks that gave it, or if they are too
    /// long, their passages that best match the field.
    fn likely_passages(&self, text: &Text, chunks: &[Chunk], share: usize) -> Vec<Chunk> {
        let size = |chunk: &Chunk| text.bytes(chunk).len();
        if chunks.iter().map(size).sum::<usize>() <= share {
            return chunks.to_vec();
        }
        let passages = Passages::cut(text, chunks, PASSAGE_BYTES.min(share / 4).max(1));
        let name = self.key.0.to_string();
        let named = passages.matching(&name);
        let described = passages.matching(&format!("{name} {}", self.description));
        let Some(best) = named.first() else {
            // If no passage has a word of the field's name, only a whole chunk is sure to hold the
            // value.
            let holds =
                |chunk: &&Chunk| described.first().is_none_or(|it| chunk.contains(&it.start));
            return chunks.iter().find(holds).cloned().into_iter().collect();
        };
        let mut room = share;
        let fits = |it: &Chunk| room.checked_sub(size(it)).inspect(|left| room = *left).is_some();
        described.into_iter().take_while(fits).chain([best.clone()]).collect()
    }
}

/// The calls that settle the `conflicts`, as few as fit `max_bytes` of text each.
pub(super) fn calls(
    text: &Text,
    conflicts: &[Conflict],
    max_bytes: usize,
) -> Vec<(Vec<ConflictKey>, Prompt)> {
    let readings: usize = conflicts.iter().map(|it| it.readings.len()).sum();
    let (mut calls, mut group, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    for conflict in conflicts {
        // A value that was not found in the text needs long passages. One that was found needs only
        // its own line.
        let is_placed = conflict.readings.iter().all(|it| !it.places.is_empty());
        let share = max_bytes / if is_placed { readings } else { conflict.readings.len() };
        let passages = conflict.passages(text, share);
        let together = united([&shown[..], &passages].concat());
        let size = |passages: &[Range<usize>]| passages.iter().map(Range::len).sum::<usize>();
        let is_full = size(&together) > max_bytes.max(size(&shown)) || group.len() == PER_CALL;
        if is_full && !group.is_empty() {
            calls.push(call(
                std::mem::take(&mut group),
                std::mem::replace(&mut shown, united(passages)),
            ));
        } else {
            shown = together;
        }
        group.push(conflict.key.clone());
    }
    calls.extend((!group.is_empty()).then(|| call(group, shown)));
    calls
}

fn call(keys: Vec<ConflictKey>, passages: Vec<Range<usize>>) -> (Vec<ConflictKey>, Prompt) {
    let line = |(path, values): &ConflictKey| match path.0.is_empty() {
        true => values.clone(),
        false => format!("{path}: {values}"),
    };
    let values = keys.iter().map(line).collect::<Vec<_>>().join("\n");
    let only = keys.iter().map(|(path, _)| path.clone()).filter(|it| !it.0.is_empty()).collect();
    (keys, Prompt { only, ..Prompt::of_passages(passages, Task::Conflict { values }) })
}
