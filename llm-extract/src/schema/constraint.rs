//! A rule as a schema keyword and in words, and which keywords each dialect takes.

use super::model::Kind;
use crate::json::{Tree, is_number};
use crate::shape::{Dialect, Rule};

#[derive(Clone)]
pub(super) struct Constraint {
    pub keyword: Option<(String, Tree)>,
    /// Empty for what is not worth a model's attention, such as the range of a `u64`.
    pub words: String,
}

impl Constraint {
    pub fn new(keyword: &str, value: Tree, words: impl Into<String>) -> Self {
        Self { keyword: Some((keyword.to_owned(), value)), words: words.into() }
    }

    pub fn of(rule: &Rule, on: &Kind) -> Self {
        let (unit, min, max) = match on {
            Kind::Text => ("character", "minLength", "maxLength"),
            Kind::Map(..) => ("key", "minProperties", "maxProperties"),
            _ => ("item", "minItems", "maxItems"),
        };
        let number =
            |keyword, text: String| is_number(&text).then_some((keyword, Tree::Number(text)));
        let keyword = match rule {
            Rule::MinLength(n) => number(min, n.to_string()),
            Rule::MaxLength(n) => number(max, n.to_string()),
            Rule::Min(bound) => number("minimum", bound.to_string()),
            Rule::Max(bound) => number("maximum", bound.to_string()),
            Rule::Above(bound) => number("exclusiveMinimum", bound.to_string()),
            Rule::Below(bound) => number("exclusiveMaximum", bound.to_string()),
            Rule::Email => Some(("format", "email".into())),
            Rule::Url => Some(("format", "uri".into())),
            Rule::Pattern(pattern) => Some(("pattern", pattern.as_str().into())),
            Rule::Contains(needle) if matches!(on, Kind::Text) => {
                Some(("pattern", literal(needle)))
            }
            Rule::Lacks(needle) if matches!(on, Kind::Text) => {
                Some(("not", Tree::object([("pattern", literal(needle))])))
            }
            Rule::Contains(_) | Rule::Lacks(_) | Rule::SameAs(_) | Rule::Note(_) => None,
        };
        Self { keyword: keyword.map(|(k, v)| (k.to_owned(), v)), words: rule.words(unit) }
    }

    /// The keyword, if `dialect` takes it on a value of this kind.
    pub fn keyword_in(&self, dialect: Dialect, on: &Kind) -> Option<(&str, &Tree)> {
        let (keyword, value) = self.keyword.as_ref()?;
        let keyword = match keyword.as_str() {
            keyword if dialect == Dialect::JsonSchema => return Some((keyword, value)),
            _ if self.words.is_empty() || matches!(on, Kind::Reference(_)) => return None,
            "minProperties" => "minItems",
            "maxProperties" => "maxItems",
            keyword => keyword,
        };
        let text = if let Tree::Text(text) = value { text.as_str() } else { "" };
        let count = if let Tree::Number(n) = value { n.parse::<u64>().ok() } else { None };
        let is_small = count.is_some_and(|count| count <= SMALL);
        let taken = match (dialect, keyword) {
            (Dialect::OpenAi, "format") => FORMATS.contains(&text),
            (Dialect::Anthropic, "format") => FORMATS.contains(&text) || text == "uri",
            (Dialect::Gemini, "format") => FORMATS[..3].contains(&text),
            (Dialect::LlamaCpp, "format") => FORMATS[..4].contains(&text),
            (Dialect::OpenAi | Dialect::Anthropic, "pattern") => is_portable(text),
            (Dialect::LlamaCpp, "pattern") => is_portable(text) && suits_a_grammar(text),
            (Dialect::OpenAi, "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf") => true,
            (
                Dialect::OpenAi | Dialect::Gemini,
                "minimum" | "maximum" | "minItems" | "maxItems",
            ) => true,
            (Dialect::Anthropic, "minItems") => count.is_some_and(|count| count <= 1),
            (Dialect::LlamaCpp, "minimum" | "maximum") => {
                matches!((on, value), (Kind::Integer, Tree::Number(n)) if n.parse::<i32>().is_ok())
            }
            (Dialect::LlamaCpp, "minItems" | "minLength") => is_small,
            // A grammar would end the list or string at the bound, and so cut the value.
            _ => false,
        };
        taken.then_some((keyword, value))
    }
}

/// The largest repetition that is put into a grammar.
const SMALL: u64 = 100;

const FORMATS: [&str; 9] =
    ["date-time", "date", "time", "uuid", "duration", "email", "hostname", "ipv4", "ipv6"];

/// A pattern that matches `needle` as it is.
fn literal(needle: &str) -> Tree {
    let escaped = |c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c]);
    Tree::Text(needle.chars().flat_map(escaped).collect())
}

/// Whether a Rust regex keeps to what the providers' engines share.
fn is_portable(pattern: &str) -> bool {
    let rare = ["(?", "[:", "&&", r"\b", r"\B", r"\A", r"\z", r"\p", r"\P", r"\x{", r"\u{"];
    let plain = pattern.replace("(?:", "(");
    let mut repeats = plain.split('{').skip(1).flat_map(|rest| rest.split([',', '}']).take(2));
    !rare.iter().any(|syntax| plain.contains(syntax))
        && repeats.all(|count| count.parse().map_or(true, |count: u64| count <= SMALL))
}

/// llama.cpp needs anchors and no escapes, and lets `.` or `[^x]` run over the closing quote.
fn suits_a_grammar(pattern: &str) -> bool {
    let body = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    body.is_some_and(|body| !body.contains(['\\', '.', '^', '$', '"']) && !body.contains("(?"))
}
