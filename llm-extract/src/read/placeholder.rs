//! Strings that stand in for a value: `...`, `"string"`, a key's own name, `<vendor name>`.

use super::coerce::naming::{is_word_of, name_words};
use super::{Node, Reader, alike};
use crate::json::{Doc, Kind, from_next_word, says_shortened, starts_with_ellipsis};
use crate::report::Issue;

/// The most bytes in a placeholder. A longer text that speaks of omissions is data.
const LONGEST: usize = 200;

/// Whether a string only shows where a value would go. `key` is its key, or empty for an item.
pub(crate) fn is_placeholder(text: &str, key: &str) -> bool {
    let text = text.trim();
    if text.len() > LONGEST {
        return false;
    }
    let (words, is_bracketed) = (from_next_word(text), text.starts_with(['(', '[', '{']));
    // A real quotation may start with an ellipsis too. So it marks an omission only if it stands
    // alone or is followed by a count.
    let is_elision = starts_with_ellipsis(text)
        && !text.starts_with("../")
        && (words.is_empty() || words.len() < 60 && words.contains(char::is_numeric));
    let is_et_cetera =
        key.is_empty() && text.len() < 20 && (text.starts_with("and ") || text.starts_with("etc"));
    let is_gap =
        (starts_with_ellipsis(text) || is_et_cetera || is_bracketed && text.ends_with([')', ']']))
            && says_shortened(words);
    let is_own_name =
        alike(text, key) || is_bracketed && alike(words.trim_end_matches([']', '}']), key);
    // A tag such as `<div>` may be real data, so angle brackets alone are not enough.
    let is_slot = angled(text).is_some_and(|name| {
        name.contains(' ')
            || !name.contains(char::is_lowercase) && name.len() > 1
            || name_words(name).any(|word| word == "string" || is_word_of(key, word))
    });
    is_elision || is_gap || is_slot || text.eq_ignore_ascii_case("string") || is_own_name
}

/// The name in `<vendor name>`.
fn angled(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.strip_suffix('>')?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || " _-',".contains(c));
    (is_name && name.starts_with(char::is_alphabetic)).then_some(name)
}

/// Reports the string at `node` if it is a placeholder or holds a NUL, unless the document has it.
///
/// This runs for every string of every reply, so most strings are ruled out by their first and last
/// bytes.
#[inline]
pub(super) fn check(reader: &mut Reader<'_>, node: Node, text: &str) {
    let (doc, at) = (reader.doc, node.index());
    let (Some(&first), Some(&last)) = (text.as_bytes().first(), text.as_bytes().last()) else {
        return;
    };
    let ends_as = |name: &[u8]| {
        let is = |own: Option<&u8>, byte: u8| own.is_some_and(|own| (own ^ byte) & !0x20 == 0);
        is(name.first(), first) && is(name.last(), last)
    };
    let is_suspect = !first.is_ascii_alphanumeric()
        || ends_as(b"string")
        || ends_as(doc.bytes(doc.token(at.wrapping_sub(1))))
        || doc.token(at).is(Kind::Escaped)
        || node.is(Node::ITEM) && doc.token(at + 1).is(Kind::Close);
    if is_suspect {
        check_closely(reader, node, text);
    }
}

#[cold]
fn check_closely(reader: &mut Reader<'_>, node: Node, text: &str) {
    if reader.options.strict || reader.options.is_stored {
        return;
    }
    let has_nul = memchr::memchr(0, text.as_bytes()).is_some();
    // If the document is available, any name in angle brackets must occur in it.
    let is_suspect = has_nul
        || !node.is(Node::KEY) && is_placeholder(text, field_name(reader.doc, node))
        || reader.source.is_some() && angled(text).is_some();
    let sought = if has_nul { text } else { text.trim() };
    if is_suspect && !reader.source.is_some_and(|source| source.contains(sought)) {
        let (expected, message) = match has_nul {
            true => ("text with no NUL character", "write each character itself, with no \\u"),
            false => ("a real value", "this is a placeholder: give the data, and all of it"),
        };
        reader.report(|reader| Issue {
            message: Some(message.to_owned()),
            ..reader.issue("placeholder", node, expected)
        });
    }
}

/// The key of the field whose value is at `node`. It is empty for an item, and for a map's value.
fn field_name(doc: Doc<'_>, node: Node) -> &str {
    let (at, key) = (node.index(), node.index().wrapping_sub(1));
    let is_key = !node.is(Node::ITEM | Node::ENTRY)
        && doc.kind(key).is_text()
        && doc.text.get(doc.span(key).end..doc.span(at).start).is_some_and(|it| it.contains(':'));
    if is_key { doc.raw(key) } else { "" }
}
