//! Splits the prose around an answer into sentences, leaving out code fences and known markup.

use std::ops::Range;

use super::harmless::Harmless;
use crate::json::{Tag, byte_set, fence_len, is_courtesy, trimmed};

/// Chat-template markers in square brackets. They must be listed, since they look like any other
/// word in brackets.
#[rustfmt::skip]
pub(super) const BRACKETED: [&str; 8] = [
    "[OUTPUT]", "[/OUTPUT]", "[ANSWER]", "[/ANSWER]", "[/INST]", "[TOOL_CALLS]", "[ARGS]",
    "[END FINAL RESPONSE]",
];

/// The bytes that may end a sentence or start markup. The last two are the first bytes of
/// full-width punctuation.
static MAY_END: [bool; 256] = byte_set(b"\n.!?<[`~\xe3\xef");

/// The length of the fence, known tag or special token that `text` starts with, or 0.
fn markup_len(text: &str, harmless: &Harmless<'_>) -> usize {
    let Some(tag) = Tag::at(text).filter(|&tag| is_answer_tag(tag, harmless)) else {
        let marker = BRACKETED.into_iter().find(|marker| text.starts_with(marker));
        return marker.map_or_else(|| fence_len(text), str::len);
    };
    // In `<|start|>assistant<|message|>`, the word belongs to the token before it.
    let rest = &text[tag.len..];
    let is_role =
        |role: &&str| rest.strip_prefix(role).is_some_and(|it| it.starts_with(['<', '\n']));
    tag.len + ["assistant", "model", "json"].into_iter().find(is_role).map_or(0, str::len)
}

/// Whether a tag is known to stand around an answer, or to end a turn. `<not>` is neither, and
/// nor is a tag that is named after one of the type's keys.
pub(super) fn is_answer_tag(tag: Tag<'_>, harmless: &Harmless<'_>) -> bool {
    let is_known = tag.is_token
        || tag.is_call()
        || tag.is_of_call()
        || matches!(tag.name, "start_of_turn" | "end_of_turn" | "eos" | "tool_sep" | "arguments")
        || matches!(tag.name, "assistant" | "b" | "strong" | "p" | "pre" | "code")
        || tag.name == "s" && tag.is_closing
        || harmless.naming().accepts(tag.name);
    is_known && (tag.is_token || !harmless.outlines()[0].has_key(tag.name))
}

/// The sentences in `span` of the text. A line break, a fence or a known tag also ends one.
pub(super) fn sentences<'a>(
    text: &'a str,
    span: Range<usize>,
    harmless: &'a Harmless<'_>,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let (text, mut at) = (&text[..span.end], span.start);
    let next = move || {
        let start = Some(at).filter(|&at| at < text.len())?;
        let may_end = |byte: &u8| MAY_END[usize::from(*byte)];
        while let Some(gap) = text.as_bytes()[at..].iter().position(may_end) {
            let (end, rest) = (at + gap, &text[at + gap..]);
            let (stop, markup) = match stop_len(rest) {
                0 => (0, markup_len(rest, harmless)),
                stop => (stop, 0),
            };
            at = end + (stop + markup).max(1);
            if stop + markup > 0 {
                return Some(trimmed(text, start..end + stop));
            }
        }
        at = text.len();
        Some(trimmed(text, start..at))
    };
    std::iter::from_fn(next).filter(|sentence| !sentence.is_empty())
}

/// The length of the mark that ends a sentence, if `text` starts with one, or 0.
fn stop_len(text: &str) -> usize {
    match text.as_bytes() {
        [b'\n', ..] | [b'.' | b'!' | b'?'] | [b'.' | b'!' | b'?', b' ' | b'\r' | b'\n', ..] => 1,
        _ if text.starts_with(['。', '！', '？']) => '。'.len_utf8(),
        _ => 0,
    }
}

/// Returns a copy of `text` with only the sentences that may hold a bare answer. Courtesies, markup
/// and the `skipped` ranges are replaced by whitespace, so that offsets stay the same.
pub(super) fn plain(text: &str, mut skipped: Vec<Range<usize>>, harmless: &Harmless<'_>) -> String {
    let (mut plain, mut from) = (String::with_capacity(text.len()), 0);
    let blank_to = |plain: &mut String, end: usize| {
        let gap = text.as_bytes()[plain.len()..end].iter();
        plain.extend(gap.map(|&byte| if byte == b'\n' { '\n' } else { ' ' }));
    };
    skipped.sort_by_key(|span| span.start);
    for span in skipped.into_iter().chain(std::iter::once(text.len()..text.len())) {
        let all = sentences(text, from..span.start, harmless);
        for sentence in all.filter(|it| !is_courtesy(&text[it.clone()])) {
            blank_to(&mut plain, sentence.start);
            plain.push_str(&text[sentence]);
        }
        from = span.end;
    }
    plain
}
