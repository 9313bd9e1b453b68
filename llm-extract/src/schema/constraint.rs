//! Expresses a rule in two ways: as a JSON Schema keyword, and as text for a description.

use super::graph::Kind;
use crate::dialect::{Dialect, Keyword};
use crate::json::{Tree, is_number};
use crate::shape::{Format, Rule};

#[derive(Clone)]
pub(crate) struct Constraint {
    pub keyword: Option<(String, Tree)>,
    /// The rule as text. It is empty if the model need not be told, as for the range of a `u64`.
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
            // One character may be several bytes, so a string of `n` bytes may be shorter than `n`.
            Rule::MinSize(2..) if matches!(on, Kind::Text) => None,
            Rule::MinSize(n) => number(min, n.to_string()),
            Rule::MaxLength(n) | Rule::MaxSize(n) => number(max, n.to_string()),
            Rule::Min(bound) => number("minimum", bound.to_string()),
            Rule::Max(bound) => number("maximum", bound.to_string()),
            Rule::Above(bound) => number("exclusiveMinimum", bound.to_string()),
            Rule::Below(bound) => number("exclusiveMaximum", bound.to_string()),
            Rule::MultipleOf(step) => number("multipleOf", step.to_string()),
            Rule::Unique => Some(("uniqueItems", Tree::Bool(true))),
            Rule::Format(Format::Ipv4) => Some(("format", "ipv4".into())),
            Rule::Format(Format::Ipv6) => Some(("format", "ipv6".into())),
            Rule::Format(Format::Date) => Some(("format", "date".into())),
            Rule::Format(Format::DateTime) => Some(("format", "date-time".into())),
            Rule::Format(Format::Uuid) => Some(("format", "uuid".into())),
            Rule::Format(_) | Rule::UnsetRegex => None,
            Rule::Prefix(start) => Some(("pattern", Tree::Text(format!("^{}", literal(start))))),
            Rule::Suffix(end) => Some(("pattern", Tree::Text(format!("{}$", literal(end))))),
            Rule::Email => Some(("format", "email".into())),
            Rule::Url => Some(("format", "uri".into())),
            Rule::Pattern(pattern) => Some(("pattern", pattern.as_str().into())),
            Rule::Contains(needle) if matches!(on, Kind::Text) => {
                Some(("pattern", Tree::Text(literal(needle))))
            }
            Rule::Lacks(needle) if matches!(on, Kind::Text) => {
                Some(("not", Tree::object([("pattern", Tree::Text(literal(needle)))])))
            }
            Rule::Contains(_) | Rule::Lacks(_) | Rule::SameAs(_) | Rule::Note(_) => None,
        };
        Self { keyword: keyword.map(|(k, v)| (k.to_owned(), v)), words: rule.words(unit) }
    }

    /// The keyword, if `dialect` takes it on a value of this kind.
    pub fn keyword_in(&self, dialect: Dialect, on: &Kind) -> Option<(&str, &Tree)> {
        let (keyword, value) = self.keyword.as_ref()?;
        let keyword = match keyword.as_str() {
            keyword if !dialect.profile().is_lowered => return Some((keyword, value)),
            _ if self.words.is_empty() || matches!(on, Kind::Reference(_)) => return None,
            "minProperties" => "minItems",
            "maxProperties" => "maxItems",
            keyword => keyword,
        };
        let asked = Keyword { name: keyword, value, is_on_integer: matches!(on, Kind::Integer) };
        (dialect.profile().takes)(&asked).then_some((keyword, value))
    }
}

/// A regex that matches `needle` literally.
fn literal(needle: &str) -> String {
    let escaped = |c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c]);
    needle.chars().flat_map(escaped).collect()
}
