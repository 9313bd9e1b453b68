//! One constraint of a schema, and the tests by which a dialect decides whether to send it.

use crate::json::Tree;

/// The largest minimum length or repeat count that is sent. A grammar grows with the count.
const SMALL: u64 = 100;

/// A keyword with its value, such as `"minItems": 1`.
pub(crate) struct Keyword<'a> {
    pub name: &'a str,
    pub value: &'a Tree,
    pub is_on_integer: bool,
}

impl Keyword<'_> {
    pub(super) fn text(&self) -> &str {
        if let Tree::Text(text) = self.value { text } else { "" }
    }

    pub(super) fn number<N: std::str::FromStr>(&self) -> Option<N> {
        if let Tree::Number(number) = self.value { number.parse().ok() } else { None }
    }

    pub(super) fn is_small(&self) -> bool {
        self.number().is_some_and(|count: u64| count <= SMALL)
    }
}

/// Whether a Rust regex uses only syntax that every provider's engine supports.
pub(super) fn is_portable(pattern: &str) -> bool {
    let rare = ["(?", "[:", "&&", r"\b", r"\B", r"\A", r"\z", r"\p", r"\P", r"\x{", r"\u{"];
    let plain = pattern.replace("(?:", "(");
    let mut repeats = plain.split('{').skip(1).flat_map(|rest| rest.split([',', '}']).take(2));
    is_anchored(pattern)
        && !rare.iter().any(|syntax| plain.contains(syntax))
        && repeats.all(|count| count.parse().map_or(true, |count: u64| count <= SMALL))
}

/// Whether a pattern describes the whole string. xgrammar takes every pattern that way, so `@`
/// would allow only `"@"`. In `^a|b$`, each anchor holds only one of the branches.
fn is_anchored(pattern: &str) -> bool {
    let Some(body) = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$')) else {
        return false;
    };
    let (mut depth, mut in_class, mut chars) = (0, false, body.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next().is_none() => return false,
            '[' | ']' => in_class = c == '[',
            '(' if !in_class => depth += 1,
            ')' if !in_class => depth -= 1,
            '|' if !in_class && depth == 0 => return false,
            _ => {}
        }
    }
    true
}

/// Whether llama.cpp can make a grammar of a pattern. It needs anchors and no escapes, and it lets
/// `.` or `[^x]` match the string's closing quote.
pub(super) fn suits_a_grammar(pattern: &str) -> bool {
    let body = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    body.is_some_and(|body| !body.contains(['\\', '.', '^', '$', '"']) && !body.contains("(?"))
}
