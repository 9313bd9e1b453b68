//! Reads HTML's inline tags, comments and character references.

use super::{Edge, Markup};
use crate::grounding::chars::{head, is_digit, is_letter, is_one_of, tail};
use crate::grounding::raised;

/// The tags that only change how their text looks. A tag that this module does not know stays in
/// the text, and so separates two values.
const FORMATTING: &str =
    "abbr b bdi big cite code em font i ins kbd mark nobr samp small strong tt u var wbr";

/// `&lt;` and `&gt;` are not decoded, so that they cannot be taken for the ends of a tag.
const ENTITIES: [(&str, char); 17] = [
    ("amp", '&'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", '\u{a0}'),
    ("shy", '\u{ad}'),
    ("minus", '−'),
    ("ndash", '–'),
    ("mdash", '—'),
    ("le", '≤'),
    ("ge", '≥'),
    ("times", '×'),
    ("sup1", '¹'),
    ("sup2", '²'),
    ("sup3", '³'),
    ("pound", '£'),
    ("euro", '€'),
    ("yen", '¥'),
];

struct Tag<'a> {
    /// Empty for a comment.
    name: &'a str,
    is_closing: bool,
    len: usize,
}

/// The tag or the comment that `text` starts with. `<a.lee@example.org>` and `a <b and c> d` have
/// none.
fn parse(text: &str) -> Option<Tag<'_>> {
    let rest = text.strip_prefix('<')?;
    let end =
        memchr::memchr2(b'<', b'>', rest.as_bytes()).filter(|&at| rest[at..].starts_with('>'))?;
    let (inner, len) = (&rest[..end], end + 2);
    if inner.starts_with("!--") && inner.ends_with("--") {
        return Some(Tag { name: "", is_closing: false, len });
    }
    let (name, attributes) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
    let is_tag = attributes.contains('=') || matches!(attributes.trim(), "" | "/");
    let (is_closing, name) = (name.starts_with('/'), name.trim_matches('/'));
    (is_tag && !name.is_empty()).then_some(Tag { name, is_closing, len })
}

/// The length of the tag that `text` starts with.
pub(in crate::grounding) fn tag_len(text: &str) -> Option<usize> {
    parse(text).map(|tag| tag.len)
}

/// The inline tag at `at`. For a raised number, that is its whole element.
pub(super) fn tag(source: &str, at: usize) -> Option<Markup> {
    let Tag { name, is_closing, len } = parse(&source[at..])?;
    let edge = if is_one_of(name, "span a") {
        Some(if is_closing { Edge::End } else { Edge::Start })
    } else if is_one_of(name, "sub") {
        Some(Edge::Subscript)
    } else if is_one_of(name, "sup") && !is_closing {
        if let Some((number, rest)) = raised_number(&source[at + len..]) {
            return Some(Markup::shown_as(at..source.len() - rest.len(), number));
        }
        Some(Edge::Superscript)
    } else if name.is_empty() || is_one_of(name, "sup") || is_one_of(name, FORMATTING) {
        None
    } else {
        return None;
    };
    Some(Markup::hidden(at..at + len, edge))
}

/// If the content of a `sup` element is a number, returns it in raised characters, with the text
/// after the element. A footnote's mark may be a link, a list, or in brackets.
fn raised_number(mut rest: &str) -> Option<(String, &str)> {
    let mut number = String::new();
    loop {
        if let Some(tag) = parse(rest) {
            rest = &rest[tag.len..];
            if is_one_of(tag.name, "sup") {
                let is_numerator = rest.starts_with("/<sub>") || rest.starts_with("⁄<sub>");
                let is_number = tag.is_closing && !is_numerator && !number.is_empty();
                return is_number.then_some((number, rest));
            }
            continue;
        }
        let (c, len) =
            reference(rest).or_else(|| rest.chars().next().map(|c| (c, c.len_utf8())))?;
        match c {
            '[' | ']' | '(' | ')' | ' ' => {}
            ',' if !number.is_empty() => number.push(c),
            _ => number.push(raised::raise(c)?),
        }
        rest = &rest[len..];
    }
}

/// Whether the raised letters that start `after` end an ordinal or an abbreviation, as in `1st` and
/// `Mme`. Other raised letters are a footnote's mark.
pub(super) fn is_word_ending(before: &str, after: &str) -> bool {
    match before.ends_with(is_digit) {
        true => is_one_of(head(after, is_letter), "st nd rd th er re e ème o a"),
        false => tail(before, is_letter).chars().count() == 1,
    }
}

/// The character reference at `at`, such as `&amp;` or `&#x27;`.
pub(super) fn entity(source: &str, at: usize) -> Option<Markup> {
    reference(&source[at..]).map(|(c, len)| Markup::shown_as(at..at + len, c))
}

/// The character of the reference that `text` starts with, and the reference's length.
fn reference(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('&')?;
    let name = head(rest, |c| c.is_ascii_alphanumeric() || c == '#');
    rest[name.len()..].strip_prefix(';')?;
    let c = match name.strip_prefix('#') {
        Some(code) => {
            let hex = code.strip_prefix(['x', 'X']);
            char::from_u32(hex.map_or(code.parse(), |it| u32::from_str_radix(it, 16)).ok()?)?
        }
        None => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
    };
    Some((c, name.len() + 2))
}
