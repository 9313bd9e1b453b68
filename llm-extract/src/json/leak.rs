//! Syntax that ended up inside a string: a call's markup that a server's own parser left there, or
//! JSON that a model went on writing in curly quotes.
//!
//! The JSON is then valid, but the string has swallowed the fields after it:
//! `{"note": "At the gate.</parameter>\n<parameter=paid>true"}`.

use std::collections::HashSet;

use super::{Doc, Tag};

/// The first string in the value at `root` that holds such syntax.
#[inline]
pub(crate) fn leaked_string(doc: Doc<'_>, root: usize) -> Option<usize> {
    let (text, quote) = (doc.text.as_bytes(), "”".as_bytes());
    let rest = &text[memchr::memchr3(b'<', b'\\', quote[0], text)?..];
    // Go's encoder writes `<` as `\u003c`, and Python's writes `”` as `\u201d`.
    let is_sign = |at: &usize| {
        [b"<", quote, br"\u003", br"\u201"].iter().any(|sign| rest[*at..].starts_with(sign))
    };
    // Stopping at every backslash would be slow in a long string with many escapes.
    let escapes = || memchr::memmem::find_iter(rest, br"\u").find(is_sign);
    memchr::memchr2_iter(b'<', quote[0], rest).find(is_sign).or_else(escapes)?;
    (root..doc.after(root)).filter(|&at| doc.kind(at).is_text()).find(|&at| {
        let (string, key) = (doc.string(at), doc.raw(at.wrapping_sub(1)));
        string.contains('<') && (has_stray_tag(&string, key) || has_delimiter(&string))
            || has_curly_field(&string)
    })
}

/// Whether a curly quote that nothing opened is followed by a key, as in `Late.”, “city”: “Bonn`.
fn has_curly_field(string: &str) -> bool {
    let next_key = || {
        let (text, rest) = string.split_once('”')?;
        let rest = rest.strip_prefix(',').filter(|_| !text.contains(['“', '„']))?;
        rest.trim_start().strip_prefix(['“', '”'])?.split_once('”')
    };
    next_key().is_some_and(|(_, rest)| rest.starts_with(':'))
}

/// Whether the string has an unbalanced tag of a call or of `key`. XML from the document is
/// balanced, and a tag that is only mentioned stands between spaces.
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

/// Whether Gemma's string delimiter, or the start of one, is directly next to other text in the
/// string.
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
