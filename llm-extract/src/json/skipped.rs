//! Logs the text around the answer as repairs: skipped reasoning, code fences and prose.

use std::ops::Range;

use super::is_space;
use crate::report::{Repair, RepairKind};

/// `span` of the text, without the spaces at its ends.
pub(crate) fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_ascii_start();
    let (start, inner) = (span.end - rest.len(), rest.trim_ascii_end());
    let is_visible = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_visible(inner.as_bytes().first()) && is_visible(inner.as_bytes().last()) {
        return start..start + inner.len();
    }
    let rest = rest.trim_start_matches(is_space);
    let start = span.end - rest.len();
    start..start + rest.trim_end_matches(is_space).len()
}

/// Logs all the text outside `answer`. The entries go before and after the repairs inside it, in
/// the order of the reply.
#[inline]
pub(crate) fn log_skipped(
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
        for block in reasoning.iter().filter(|it| side.start <= it.start && it.end <= side.end) {
            log_stretch(text, from..block.start, repairs);
            repairs.push(Repair { kind: RepairKind::Reasoning, span: block.clone() });
            from = block.end;
        }
        log_stretch(text, from..side.end, repairs);
        if side.start == 0 {
            let added = repairs.len() - logged;
            repairs.rotate_right(added);
        }
    }
}

/// Logs a stretch of prose, and a fence at either end of it.
fn log_stretch(text: &str, span: Range<usize>, repairs: &mut Vec<Repair>) {
    if text[span.clone()].trim_ascii().is_empty() {
        return;
    }
    let all = trimmed(text, span.clone());
    let first = all.start..all.start + fence_len(&text[all.clone()]);
    let rest = text.as_bytes()[first.end..all.end].iter().rev();
    let label = rest.clone().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let last =
        all.end - label - rest.skip(label).take_while(|byte| matches!(byte, b'`' | b'~')).count();
    let last = if fence_len(&text[last..all.end]) > 0 { last..all.end } else { all.end..all.end };
    let prose = trimmed(text, first.end..last.start);
    for (kind, span) in [
        (RepairKind::Space, if all.is_empty() { span } else { 0..0 }),
        (RepairKind::Fence, first),
        (RepairKind::Prose, prose),
        (RepairKind::Fence, last),
    ] {
        if !span.is_empty() {
            repairs.push(Repair { kind, span });
        }
    }
}

/// The length of the code fence at the start of `text`, including its language label, or 0 if there
/// is none.
#[inline]
pub(crate) fn fence_len(text: &str) -> usize {
    if !matches!(text.as_bytes().first(), Some(b'`' | b'~')) {
        return 0;
    }
    let label = text.trim_start_matches(['`', '~']);
    let rest = label.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    match text.len() - label.len() {
        ..3 => 0,
        _ if rest.is_empty() || rest.starts_with(['\r', '\n']) => text.len() - rest.len(),
        marks => marks,
    }
}
