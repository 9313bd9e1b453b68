//! Makes any text safe and short enough to show to a person.

pub(crate) use llm_extract_text::printable::*;

/// An excerpt on one line, in quotation marks unless it starts with its own.
pub(crate) fn quoted(text: &str, max: usize) -> String {
    let start = &text[..text.floor_char_boundary(8 * max)];
    let line = excerpt(&start.split_whitespace().collect::<Vec<_>>().join(" "), max);
    if line.starts_with('"') { line } else { format!("\"{line}\"") }
}

/// An empty file saved with a byte order mark is as blank as one saved without.
pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}
