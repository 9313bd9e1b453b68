//! Whether a tool call in a reply is a call of the right tool.

use std::ops::Range;
use std::sync::Arc;

use crate::json::{Tag, is_in_name};
use crate::output::Expected;
use crate::read::alike;
use crate::report::{Doubt, DoubtKind, Issue, Path, Repair, RepairKind};
use crate::text::quoted;

/// The words that chat templates put between a tool's name and its JSON arguments.
#[rustfmt::skip]
const FILLERS: [&str; 12] = [
    "json", "ARGS", "constrain", "message", "tool", "sep", "tool_call", "tool_calls", "TOOL_CALLS",
    "tool_call_argument_begin", "python_tag", "answer",
];

/// The name that a call must have.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub name: Arc<str>,
    /// Whether any word before the answer is taken for a call's name, and not only one in markup.
    pub is_required: bool,
}

/// Gives a `remark` doubt if the answer came from a tool call that is not named after the type.
/// `envelopes` has the names of those calls.
pub(super) fn remarks(envelopes: &[String], expected: &dyn Expected) -> Option<Doubt> {
    let name = envelopes.iter().find(|name| !expected.outlines()[0].naming.accepts(name))?;
    let message = format!("the value came as a call of the tool {}", quoted(name, 60));
    Some(Doubt::of(DoubtKind::Remark, Path::default(), message))
}

/// Gives an issue if the answer at `span` belongs to a call of a tool other than `name`.
///
/// `envelopes` has the names of the JSON tool calls that the answer was taken from. If there is
/// none, any word before the answer may be a call's name, as in `<function=delete_all>{…}` or
/// `delete_all({…})`.
pub(super) fn misnamed(
    Name { name, is_required }: &Name,
    envelopes: &[String],
    text: &str,
    span: Range<usize>,
    repairs: &[Repair],
) -> Option<Issue> {
    let reasoning = repairs.iter().filter(|repair| repair.kind == RepairKind::Reasoning);
    let start = reasoning.map(|repair| repair.span.end).rfind(|&end| end <= span.start);
    let (name, before) = (&**name, &text[start.unwrap_or(0)..span.start]);
    let call_tag = Tag::all(before).find(|(_, tag)| tag.is_call() || tag.is_of_call());
    let markers =
        ["[TOOL_CALLS]", "call:", "functions."].into_iter().filter_map(|it| before.find(it));
    let call = match *is_required || before.ends_with('(') {
        true => 0,
        false => markers.chain(call_tag.map(|(at, _)| at)).min().unwrap_or(before.len()),
    };
    let is_filler = |word: &str| FILLERS.contains(&word) || !word.contains(char::is_alphabetic);
    let mut words = before[call..].rsplit(|c| !is_in_name(c));
    let word =
        words.find(|word| *word == name || !is_filler(word)).filter(|_| envelopes.is_empty());
    let is_name = |called: &str| called == name || !is_required && alike(called, name);
    let mut names = envelopes.iter().map(String::as_str).chain(word);
    let other = names.find(|called| !is_name(called.trim_start_matches("functions.")))?;
    Some(Issue::new("call", span, format!("a call of {name:?}"), quoted(other, 60)))
}
