//! Makes any text safe and short enough to show to a person.

use std::fmt::{self, Write};

/// Displays text with its control characters escaped, so that it cannot drive a terminal.
pub struct Printable<'a>(pub &'a str);

/// Controls, and the marks that reorder or break a line without being seen.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match is_unprintable(c) {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

/// At most `max` characters of `text`, printable, with an ellipsis if there were more.
pub fn excerpt(text: &str, max: usize) -> String {
    match text.char_indices().nth(max) {
        Some((cut, _)) => format!("{}…", Printable(&text[..cut])),
        None => Printable(text).to_string(),
    }
}
