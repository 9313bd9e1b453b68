//! JSON in markup that we do not know. It may be a draft, or one field of an answer in XML.

use super::noise::{BRACKETED, is_answer_tag, lines};
use crate::json::Tag;
use crate::output::Expected;

/// Special tokens that end a turn. What follows one is a model running on, and not its answer.
const TURN_ENDS: [&str; 4] = ["im_end", "eot_id", "endoftext", "end_of_text"];

/// How many tags are looked at on either side of the value. It keeps the search linear.
const MOST_TAGS: usize = 8;

/// Whether the markup around a value shows that the value may not be the answer.
pub(super) fn is_aside(before: &str, after: &str, expected: &dyn Expected) -> bool {
    if [before, after].iter().all(|text| memchr::memchr2(b'<', b'[', text.as_bytes()).is_none()) {
        return false;
    }
    let is_unknown = |tag: Tag<'_>| {
        let [outline, _] = expected.outlines();
        !is_answer_tag(tag, &outline.naming) || outline.has_key(tag.name)
    };
    let mut enclosing = closers(after).take(MOST_TAGS).filter(|&tag| is_unknown(tag));
    enclosing.any(|closer| has_company(closer, before, after))
        || unclosed_opener(before, after).is_some_and(is_unknown)
        || after_boundary(after).is_some_and(|rest| has_text(rest) && has_text(before))
}

fn has_text(text: &str) -> bool {
    lines(text).any(|line| line.contains(char::is_alphanumeric))
}

/// The closing tags of the elements that were open before `after`.
fn closers(after: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut opened = 0_usize;
    Tag::all(after).map(|(_, tag)| tag).filter(move |tag| {
        let encloses = tag.is_closing && opened == 0;
        opened = if tag.is_closing { opened.saturating_sub(1) } else { opened + 1 };
        encloses
    })
}

/// Whether the value's element has words in it or after it, as in `<plan>Maybe {…}</plan>`, or is
/// one of several, as in `<name>Ada</name><employer>{…}</employer>`.
fn has_company(closer: Tag<'_>, before: &str, after: &str) -> bool {
    let opener = Tag::all(before).filter(|(_, tag)| tag.name == closer.name).last();
    has_text(after)
        || opener.is_some_and(|(at, _)| {
            has_text(&before[at..]) || Tag::all(&before[..at]).any(|(_, tag)| tag.is_closing)
        })
}

/// The tag that starts a reply such as `<plan>Maybe {…}`, which stopped before its answer.
fn unclosed_opener<'t>(before: &'t str, after: &str) -> Option<Tag<'t>> {
    let opener = Tag::at(before.trim_ascii_start()).filter(|tag| !tag.is_closing)?;
    let mut tags = Tag::all(before).chain(Tag::all(after));
    let is_closed = tags.any(|(_, tag)| tag.is_closing && tag.name == opener.name);
    // `<s>` starts a sequence, and is never closed.
    (!is_closed && opener.name != "s" && !opener.is_of_call() && has_text(before)).then_some(opener)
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
