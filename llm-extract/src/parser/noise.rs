//! What stands around the answer: reasoning, fences, tags and prose.

use std::ops::Range;

use crate::json::{Finder, Tag, is_space};
use crate::read::Naming;
use crate::report::{Repair, RepairKind};

const FENCES: [&str; 2] = ["```", "~~~"];

/// Markers in square brackets, which only their names tell from a word in brackets.
pub(super) const BRACKETED: [&str; 5] =
    ["[OUTPUT]", "[/OUTPUT]", "[ANSWER]", "[/ANSWER]", "[/INST]"];

pub(super) fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_start_matches(is_space);
    let start = span.end - rest.len();
    start..start + rest.trim_end_matches(is_space).len()
}

/// Logs all that is outside `answer`, before and after the repairs inside it.
#[inline]
pub(super) fn log(
    text: &str,
    answer: Range<usize>,
    reasoning: &[Range<usize>],
    repairs: &mut Vec<Repair>,
) {
    if answer.len() == text.len() {
        return;
    }
    for side in [0..answer.start, answer.end..text.len()] {
        let (mut from, logged) = (side.start, repairs.len());
        for block in
            reasoning.iter().filter(|block| side.start <= block.start && block.end <= side.end)
        {
            log_stretch(text, from..block.start, repairs);
            repairs.push(Repair { kind: RepairKind::Reasoning, span: block.clone() });
            from = block.end;
        }
        log_stretch(text, from..side.end, repairs);
        repairs[logged..].sort_by_key(|repair| repair.span.start);
        if side.start == 0 {
            let added = repairs.len() - logged;
            repairs.rotate_right(added);
        }
    }
}

/// Logs a stretch of prose, and a fence at either end of it.
fn log_stretch(text: &str, span: Range<usize>, repairs: &mut Vec<Repair>) {
    if text[span.clone()].bytes().all(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')) {
        return;
    }
    let mut rest = trimmed(text, span.clone());
    if rest.is_empty() {
        return repairs.push(Repair { kind: RepairKind::Space, span });
    }
    let is_fence = |line: &str| FENCES.iter().any(|fence| line.starts_with(fence));
    let stretch = &text[rest.clone()];
    if is_fence(stretch) {
        let end =
            rest.start + stretch.bytes().position(|byte| byte == b'\n').unwrap_or(stretch.len());
        repairs.push(Repair { kind: RepairKind::Fence, span: rest.start..end });
        rest = trimmed(text, end..rest.end);
    }
    let unlabelled =
        text[rest.clone()].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ' ');
    let start = rest.start + unlabelled.trim_end_matches(['`', '~']).len();
    if is_fence(&text[start..rest.end]) {
        repairs.push(Repair { kind: RepairKind::Fence, span: start..rest.end });
        rest = trimmed(text, rest.start..start);
    }
    if !rest.is_empty() {
        repairs.push(Repair { kind: RepairKind::Prose, span: rest });
    }
}

/// A reply with its reasoning, fences and known tags turned into spaces, so that offsets still hold.
pub(super) struct Plain(String);

impl Plain {
    pub fn new(text: &str, finder: &Finder, naming: &Naming) -> Self {
        let mut plain = Self(text.to_owned());
        let open = finder.open_reasoning().map(|start| start..text.len());
        finder.reasoning.iter().cloned().chain(open).for_each(|block| plain.blank(block));
        let mut at = 0;
        while let Some(gap) =
            plain.0.as_bytes()[at..].iter().position(|byte| b"<[`~".contains(byte))
        {
            at += gap;
            let len = markup(&plain.0[at..], naming);
            if len > 0 {
                plain.blank(at..at + len);
            }
            at += len.max(1);
        }
        plain
    }

    pub fn blank(&mut self, span: Range<usize>) {
        const SPACES: &str = "                                ";
        match SPACES.get(..span.len()) {
            Some(spaces) => self.0.replace_range(span, spaces),
            None => self.0.replace_range(span.clone(), &" ".repeat(span.len())),
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// From the first character that is left to the last.
    pub fn span(&self) -> Range<usize> {
        trimmed(&self.0, 0..self.0.len())
    }
}

/// The length of the fence, known tag or special token that `text` starts with, or 0.
fn markup(text: &str, naming: &Naming) -> usize {
    if FENCES.iter().any(|fence| text.starts_with(fence)) {
        let label = text.trim_start_matches(['`', '~']);
        let rest = label.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        return text.len() - if rest.starts_with(['\r', '\n']) { rest.len() } else { label.len() };
    }
    match Tag::at(text) {
        Some(tag) if is_answer_tag(tag, naming) => with_role(text, tag),
        _ => bracketed(text).unwrap_or(0),
    }
}

fn bracketed(text: &str) -> Option<usize> {
    BRACKETED.into_iter().find(|marker| text.starts_with(marker)).map(str::len)
}

/// The length of a tag, and of the word that belongs to it in `<|start|>assistant`.
fn with_role(text: &str, tag: Tag<'_>) -> usize {
    let rest = &text[tag.len..];
    let is_role =
        |role: &&str| rest.strip_prefix(role).is_some_and(|it| it.starts_with(['<', '\n']));
    let role = ["assistant", "json"].into_iter().find(is_role).filter(|_| tag.is_token);
    tag.len + role.map_or(0, str::len)
}

/// Whether a tag is known to stand around an answer, or to end a turn. `<not>` is neither.
pub(super) fn is_answer_tag(tag: Tag<'_>, naming: &Naming) -> bool {
    tag.is_token
        || tag.is_call()
        || matches!(
            tag.name,
            "start_of_turn" | "end_of_turn" | "eos" | "tool_calls" | "function_calls"
        )
        || matches!(tag.name, "arguments" | "assistant" | "b" | "strong" | "p" | "pre" | "code")
        || tag.name == "s" && tag.is_closing
        || naming.accepts(tag.name)
}

/// The stretches of a line between its tags.
fn untagged(line: &str) -> impl Iterator<Item = &str> {
    let mut from = 0;
    let markers = memchr::memchr2_iter(b'<', b'[', line.as_bytes()).filter_map(|at| {
        let rest = &line[at..];
        Some(at..at + Tag::at(rest).map(|tag| with_role(rest, tag)).or_else(|| bracketed(rest))?)
    });
    markers.chain(std::iter::once(line.len()..line.len())).map(move |marker| {
        line[std::mem::replace(&mut from, marker.end)..marker.start].trim_ascii()
    })
}

/// The stretches of prose in `text`, without tags, fences and blocks of code.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_code = false;
    let prose = text.lines().map(str::trim_ascii).filter_map(move |line| {
        let rest = line.trim_start_matches(['`', '~']);
        if line.len() - rest.len() < 3 {
            return (!is_code).then_some(line);
        }
        is_code = !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (!is_code).then_some(rest)
    });
    prose.flat_map(untagged).filter(|line| !line.is_empty())
}
