//! One keyword's rule on one value. It tells a model what to write, and where a reply went wrong.

use std::sync::OnceLock;

use jsonschema::{Draft, Validator};
use serde_json::Value;

use super::validator;
use crate::json::Tree;
use crate::schema::constraint::Constraint;
use crate::schema::model::Kind;
use crate::shape::{Bound, Rule};
use crate::text::excerpt;

pub(crate) struct Check {
    keyword: String,
    value: Tree,
    /// The code and the words of its issue, as a derived type's rule has them.
    pub code: &'static str,
    pub words: String,
    /// Most replies are valid as a whole, and never need it.
    validator: OnceLock<Option<Validator>>,
}

impl Check {
    /// `None` for a keyword that is not such a rule.
    pub fn new(keyword: &str, value: &Tree) -> Option<Self> {
        let count = || value.to_string().parse::<f64>().ok().map(|count| count as u64);
        let bound = || {
            let text = value.to_string();
            text.parse().map(Bound::Signed).or_else(|_| text.parse().map(Bound::Double)).ok()
        };
        let (code, words) = match (keyword, value) {
            ("minLength", _) => ("length", Rule::MinLength(count()?).words("character")),
            ("maxLength", _) => ("length", Rule::MaxLength(count()?).words("character")),
            ("minItems", _) => ("length", Rule::MinLength(count()?).words("item")),
            ("maxItems", _) => ("length", Rule::MaxLength(count()?).words("item")),
            ("minProperties", _) => ("length", Rule::MinLength(count()?).words("key")),
            ("maxProperties", _) => ("length", Rule::MaxLength(count()?).words("key")),
            ("minimum", _) => ("range", Rule::Min(bound()?).words("")),
            ("maximum", _) => ("range", Rule::Max(bound()?).words("")),
            ("exclusiveMinimum", _) => ("range", Rule::Above(bound()?).words("")),
            ("exclusiveMaximum", _) => ("range", Rule::Below(bound()?).words("")),
            ("multipleOf", _) => ("range", format!("a multiple of {value}")),
            ("uniqueItems", Tree::Bool(true)) => ("unique", "no item twice".to_owned()),
            ("pattern", Tree::Text(pattern)) => ("regex", Rule::Pattern(pattern.clone()).words("")),
            ("format", Tree::Text(name)) => format(name),
            _ => return None,
        };
        let (keyword, value) = (keyword.to_owned(), value.clone());
        Some(Self { keyword, value, code, words, validator: OnceLock::new() })
    }

    pub fn is_date(&self) -> bool {
        self.is_format() && matches!(&self.value, Tree::Text(format) if format == "date")
    }

    pub fn is_format(&self) -> bool {
        self.keyword == "format"
    }

    pub fn holds(&self, value: &Value) -> bool {
        let build = || {
            let schema = serde_json::to_value(Tree::object([(&self.keyword, self.value.clone())]));
            validator::options(Draft::Draft202012).build(&schema.ok()?).ok()
        };
        // The whole schema is checked after this, so nothing rests on it.
        self.validator.get_or_init(build).as_ref().is_none_or(|it| it.is_valid(value))
    }

    pub(super) fn applies_to(&self, kind: &Kind) -> bool {
        match self.keyword.as_str() {
            _ if matches!(kind, Kind::Any) => true,
            "minLength" | "maxLength" | "pattern" | "format" => matches!(kind, Kind::Text),
            "minItems" | "maxItems" | "uniqueItems" => matches!(kind, Kind::List(_)),
            "minProperties" | "maxProperties" => matches!(kind, Kind::Map(..) | Kind::Object(_)),
            _ => matches!(kind, Kind::Integer | Kind::Number),
        }
    }

    /// What a model is told of it, on a value of this kind that may have a `format`.
    pub(super) fn constraint(&self, kind: &Kind, has_format: bool) -> Constraint {
        let is_noise = match (self.keyword.as_str(), &self.value) {
            // Zod spells out each format as a regex of hundreds of characters.
            ("pattern", Tree::Text(pattern)) => has_format && pattern.len() > 60,
            // The ends of an integer type, such as JavaScript's 2^53 - 1.
            ("minimum" | "maximum", Tree::Number(bound)) => {
                bound.parse().is_ok_and(|bound: i128| {
                    let size = bound.unsigned_abs();
                    size > u16::MAX.into()
                        && (size.is_power_of_two() || (size + 1).is_power_of_two())
                })
            }
            _ => false,
        };
        let words = if is_noise { "" } else { &self.words };
        let constraint = Constraint::new(&self.keyword, self.value.clone(), words);
        // A dialect counts a map's keys as items, which is not true of an object's.
        let is_keyword = !matches!(kind, Kind::Object(_) | Kind::Any);
        Constraint { keyword: constraint.keyword.filter(|_| is_keyword), ..constraint }
    }
}

fn format(name: &str) -> (&'static str, String) {
    let words = match name {
        "email" => return ("email", Rule::Email.words("")),
        "uri" => return ("url", Rule::Url.words("")),
        "date" => "a date as YYYY-MM-DD",
        "time" => "a time as HH:MM:SSZ, or with an offset",
        "date-time" => "a date and time as YYYY-MM-DDTHH:MM:SSZ, or with an offset",
        "partial-time" => "a time as HH:MM:SS",
        "partial-date-time" => "a date and time as YYYY-MM-DDTHH:MM:SS",
        "duration" => "a duration such as P1DT2H",
        _ => return ("invalid", format!("a string in the format {name}")),
    };
    ("invalid", words.to_owned())
}

/// The keywords of a schema that no dialect has, such as `not`, as one rule in words.
pub(super) fn in_words(keywords: Vec<(String, Tree)>) -> Option<Constraint> {
    (!keywords.is_empty()).then(|| {
        let schema = excerpt(&format!("{:#}", Tree::Object(keywords)), 1000);
        Constraint { keyword: None, words: format!("valid under the JSON Schema {schema}") }
    })
}
