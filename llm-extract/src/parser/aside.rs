//! Detects a value whose position shows that it is not the answer: in a quotation, in code, in the
//! middle of a sentence, or in unknown markup.

use std::ops::Range;

use super::failures::Objection;
use super::harmless::Harmless;
use super::noise::{BRACKETED, is_answer_tag};
use super::remarks::Remarks;
use crate::json::Tag;
use crate::report::{Repair, RepairKind};

/// Special tokens that end a turn. Text after one means that the model failed to stop, and is not
/// its answer.
const TURN_ENDS: [&str; 4] = ["im_end", "eot_id", "endoftext", "end_of_text"];

/// How many tags are looked at after the value. The limit keeps the search linear.
const MOST_TAGS: usize = 8;

/// Up to this many characters may follow the value without putting it in mid-sentence. Some
/// languages end a sentence with its verb.
const SENTENCE_END: usize = 12;

/// Refuses the value at `span` if its position shows that the model only mentions it. A value in
/// code is always refused. In the other positions, it is refused only if the reply also has a
/// remark.
#[inline]
pub(super) fn check(
    text: &str,
    span: Range<usize>,
    repairs: &[Repair],
    remarks: &Remarks,
    harmless: &Harmless<'_>,
) -> Result<(), Objection> {
    let earlier = repairs.iter().take_while(|repair| repair.span.end <= span.start);
    let (start, is_bare_fence) = earlier.fold((0, true), |(start, _), repair| match repair.kind {
        RepairKind::Reasoning => (repair.span.end, true),
        kind => (start, kind == RepairKind::Fence),
    });
    let (before, after) = (&text[start..span.start], &text[span.end..]);
    let last = remarks.before.last();
    let place = if !is_bare_fence && is_in_code(before) {
        "is inside a program"
    } else if !remarks.has_prose() {
        return Ok(());
    } else if is_in_quotation(before, after) {
        "is inside a quotation"
    } else if last.is_some_and(|last| is_in_mid_sentence(&text[last.start..span.start], last.len()))
        && remarks.after.iter().flat_map(|it| text[it.clone()].chars()).nth(SENTENCE_END).is_some()
    {
        "is in the middle of a sentence"
    } else if is_in_unknown_markup(before, after, remarks, harmless) {
        "may be a draft, or one field of an answer in XML"
    } else {
        return Ok(());
    };
    let line = text[..span.start].rfind('\n').map_or(0, |at| at + 1)..span.end;
    Err(Objection::Aside(place, last.or(remarks.after.first()).cloned().unwrap_or(line)))
}

/// Whether `before` ends inside a code fence for another language, after some code.
fn is_in_code(before: &str) -> bool {
    let (fences, block) = before.split("```").enumerate().last().unwrap_or_default();
    let (label, code) = block.split_once('\n').unwrap_or_default();
    let label = label.trim().to_ascii_lowercase();
    let is_data = label.starts_with("json") || ["", "text", "txt", "xml"].contains(&&*label);
    fences % 2 == 1 && !is_data && code.contains(char::is_alphanumeric)
}

fn is_in_quotation(before: &str, after: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.trim_start().starts_with('>')
        || before.ends_with(['"', '\'', '“', '„', '«', '「'])
            && after.starts_with(['"', '\'', '”', '“', '»', '」'])
}

/// Whether the value continues the sentence in the first `len` bytes of `lead`. A colon ends the
/// sentence, unless the value is inline code.
fn is_in_mid_sentence(lead: &str, len: usize) -> bool {
    let (sentence, gap) = lead.split_at(len);
    let ends = sentence.trim_end_matches('*').ends_with([':', '：', '.', '!', '?', '。', '>', ']']);
    gap.trim_matches(' ').is_empty() && !ends
}

/// Whether the value is in an element such as `<plan>Maybe {…}</plan>`, beside other elements, or
/// before a marker that may end a draft.
fn is_in_unknown_markup(
    before: &str,
    after: &str,
    remarks: &Remarks,
    harmless: &Harmless<'_>,
) -> bool {
    let is_unknown = |tag: Tag<'_>| !is_answer_tag(tag, harmless);
    // An unknown element is taken as a plain wrapper if there are no other words in it or after it,
    // and no element comes before it.
    let has_company = |closer: Tag<'_>| {
        let opener = Tag::all(before).filter(|(_, tag)| tag.name == closer.name).last();
        has_words(after)
            || opener.is_some_and(|(at, _)| {
                has_words(&before[at..]) || Tag::all(&before[..at]).any(|(_, tag)| tag.is_closing)
            })
    };
    closers(after).take(MOST_TAGS).filter(|&tag| is_unknown(tag)).any(has_company)
        || unclosed_opener(before, after).is_some_and(is_unknown)
        || !remarks.before.is_empty() && after_boundary(after).is_some_and(has_words)
}

/// Whether there are words outside all tags and fences.
fn has_words(text: &str) -> bool {
    let pieces = text.split('<').map(|piece| piece.split_once('>').map_or(piece, |it| it.1));
    let mut lines = pieces.flat_map(str::lines).filter(|line| !line.trim().starts_with("```"));
    lines.any(|line| line.contains(char::is_alphanumeric))
}

/// The closing tags in `after` whose elements were opened before it.
fn closers(after: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut opened = 0_usize;
    Tag::all(after).map(|(_, tag)| tag).filter(move |tag| {
        let encloses = tag.is_closing && opened == 0;
        opened = if tag.is_closing { opened.saturating_sub(1) } else { opened + 1 };
        encloses
    })
}

/// The unclosed tag at the start of a reply such as `<plan>Maybe {…}`, where the model stopped
/// before its real answer.
fn unclosed_opener<'t>(before: &'t str, after: &str) -> Option<Tag<'t>> {
    let opener = Tag::at(before.trim_ascii_start()).filter(|tag| !tag.is_closing)?;
    let mut tags = Tag::all(before).chain(Tag::all(after));
    let is_closed = tags.any(|(_, tag)| tag.is_closing && tag.name == opener.name);
    // `<s>` starts a sequence, and is never closed.
    (!is_closed && opener.name != "s" && has_words(before)).then_some(opener)
}

/// What follows the first marker that may end a draft, such as `<|END_PLAN|>` or `[/PLAN]`.
fn after_boundary(after: &str) -> Option<&str> {
    let starts = memchr::memchr2_iter(b'<', b'[', after.as_bytes());
    starts.take(MOST_TAGS).find_map(|at| {
        let rest = &after[at..];
        if let Some(token) = Tag::at(rest).filter(|tag| tag.is_token) {
            let is_known = TURN_ENDS.contains(&token.name) || token.is_of_call();
            return Some((!is_known).then(|| &rest[token.len..]));
        }
        let name = rest.strip_prefix("[/")?;
        let later = name.trim_start_matches(|c: char| c.is_alphabetic() || c == '_');
        let is_known = BRACKETED.iter().any(|known| rest.starts_with(known));
        later.strip_prefix(']').filter(|_| !is_known).map(Some)
    })?
}
