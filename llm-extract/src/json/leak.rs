//! Call markup that a server's own parser left inside a string.
//!
//! The JSON is then valid, but the string has swallowed the arguments after it:
//! `{"note": "At the gate.</parameter>\n<parameter=paid>true"}`.

use std::collections::HashSet;

use super::{Doc, Tag};

/// The first string in the value at `root` that holds such markup.
#[inline]
pub(crate) fn leaked_string(doc: Doc<'_>, root: usize) -> Option<usize> {
    let text = doc.text.as_bytes();
    let rest = &text[memchr::memchr2(b'<', b'\\', text)?..];
    // Go's encoder writes `<` as `\u003c`.
    memchr::memchr(b'<', rest).or_else(|| memchr::memmem::find(rest, b"\\u003"))?;
    (root..doc.after(root)).filter(|&at| doc.kind(at).is_text()).find(|&at| {
        let (string, key) = (doc.string(at), doc.raw(at.wrapping_sub(1)));
        string.contains('<') && (has_stray_tag(&string, key) || has_delimiter(&string))
    })
}

/// A document's own XML is balanced, and a tag that is spoken of stands between spaces.
fn has_stray_tag(string: &str, key: &str) -> bool {
    // HTML has a `<param>` that is never closed, so only the long names count here.
    let is_argument = |tag: Tag<'_>| tag.is_argument() && tag.name.len() > "param".len();
    let (mut opened, mut is_in_call, mut is_in_argument) = (HashSet::new(), false, false);
    for (at, tag) in Tag::all(string) {
        let (before, after) = (&string[..at], &string[at + tag.len..]);
        let ends_text = after.trim_start().is_empty() && before.ends_with(|c| c != ' ');
        if !tag.is_closing {
            if is_argument(tag) && after.starts_with(|c| !" .,?)`".contains(c)) {
                is_in_argument = true;
                if tag.has_bare_subject() && !is_in_call {
                    return true;
                }
            }
            if tag.is_token && tag.is_of_call() && opened.is_empty() && ends_text {
                return true;
            }
            is_in_call |= tag.is_call();
            opened.insert(tag.name);
        } else if opened.contains(tag.name) {
            is_in_argument &= !is_argument(tag);
        } else {
            let is_markup = is_argument(tag) || tag.is_call() || tag.name == key;
            let is_stray = match Tag::at(after.trim_start()) {
                Some(next) => is_markup || is_argument(next),
                None => is_markup && (ends_text || after.starts_with('\n')),
            };
            if is_stray {
                return true;
            }
        }
    }
    is_in_argument || string.ends_with("<arg_key") || string.ends_with("<arg_value")
}

/// Whether Gemma's string delimiter, or the start of one, touches the string's own text.
fn has_delimiter(string: &str) -> bool {
    let is_xml = string.contains("</escape>");
    let escapes = string.match_indices("<escape>").filter(|_| !is_xml);
    string.match_indices("<|\"").chain(escapes).any(|(at, delimiter)| {
        let after = string[at + delimiter.len()..].trim_start_matches(['|', '>']);
        let is_apart = |c: Option<char>| c.is_none_or(|c| " `?".contains(c));
        !is_apart(string[..at].chars().next_back())
            || !is_apart(after.trim_start_matches('.').chars().next())
    })
}
