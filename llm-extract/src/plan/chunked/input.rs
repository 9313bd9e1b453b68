//! What a model is given of a long text in one call.

use std::ops::Range;
use std::sync::Arc;

use crate::chunk::{Chunk, Units};
use crate::exchange::{Context, Input, Task};

/// A chunk with its context.
pub(super) fn of_chunk(whole: &Input, units: &Units, chunk: &Chunk, task: Task) -> Input {
    let context = context(units, chunk, units.bytes(chunk), units.after(chunk), task);
    Input { text: units.text(chunk).into(), context: Some(context), ..whole.clone() }
}

/// A chunk whose document runs on past the cut, for a model that took that context for the document.
pub(super) fn running_on(whole: &Input, units: &Units, chunk: &Chunk, task: Task) -> Input {
    let own = units.bytes(chunk);
    let own = own.start..own.end.max(units.after(chunk).end);
    let context = context(units, chunk, own.clone(), own.end..own.end, task);
    Input { text: units.passage(&own).into(), context: Some(context), ..whole.clone() }
}

fn context(
    units: &Units,
    chunk: &Chunk,
    own: Range<usize>,
    after: Range<usize>,
    task: Task,
) -> Context {
    let before = units.before(chunk);
    // A value may lie across the cut, so what follows is searched together with the chunk's end.
    let across = (!after.is_empty()).then(|| units.tail(chunk).start..after.end);
    let searched = [own].into_iter().chain(before.iter().cloned()).chain(across);
    Context {
        task,
        before: joined(units, &before),
        after: units.passage(&after).to_owned(),
        passages: passages(units, searched),
    }
}

/// Some passages as one document.
pub(super) fn of_passages(units: &Units, bytes: &[Range<usize>], task: Task) -> Input {
    let passages = passages(units, bytes.iter().cloned());
    let context = Context { task, before: String::new(), after: String::new(), passages };
    Input { context: Some(context), ..Input::new(&joined(units, bytes)) }
}

fn passages(units: &Units, bytes: impl Iterator<Item = Range<usize>>) -> Vec<(Arc<str>, usize)> {
    bytes.map(|bytes| (units.passage(&bytes).into(), bytes.start)).collect()
}

fn joined(units: &Units, bytes: &[Range<usize>]) -> String {
    bytes.iter().map(|it| units.passage(it).trim_end()).collect::<Vec<_>>().join("\n[...]\n")
}
