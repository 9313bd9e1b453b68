//! Describes the rules of a JSON Schema in words, for the prompt and for issues.

use crate::json::Tree;
use crate::schema::constraint::Constraint;
use crate::schema::graph::Kind;
use crate::shape::Rule;
use crate::text::excerpt;

/// The formats that are checked, and that are described only by their name.
const OTHER_FORMATS: [&str; 11] = [
    "hostname",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "uri-reference",
    "uri-template",
    "uuid",
];

/// Describes a limit. Returns `None` for one that cannot be checked, such as the format `password`.
pub fn of_limit(keyword: &str, value: &Tree) -> Option<String> {
    let unit = match keyword {
        "minLength" | "maxLength" => "character",
        "minProperties" | "maxProperties" => "key",
        _ => "item",
    };
    match (keyword, value) {
        ("format", Tree::Text(name)) => of_format(name),
        _ => Rule::of_keyword(keyword, value).map(|rule| rule.words(unit)),
    }
}

fn of_format(name: &str) -> Option<String> {
    let words = match name {
        "email" | "uri" | "date" | "date-time" => {
            return Rule::of_keyword("format", &name.into()).map(|rule| rule.words(""));
        }
        "time" => "a time as HH:MM:SSZ, or with an offset",
        "partial-time" => "a time as HH:MM:SS",
        "partial-date-time" => "a date and time as YYYY-MM-DDTHH:MM:SS",
        "iso-time" => "a time as HH:MM:SS, with an offset only if the document gives one",
        "iso-date-time" => {
            "a date and time as YYYY-MM-DDTHH:MM:SS, with an offset only if the document gives one"
        }
        "duration" => "a duration such as P1DT2H",
        _ => {
            return OTHER_FORMATS.contains(&name).then(|| format!("a string in the format {name}"));
        }
    };
    Some(words.to_owned())
}

/// Describes a limit of another crate's type. Any format is named, since the type's own code checks
/// it. Recordings are keyed by this wording.
pub(super) fn of_foreign_limit(keyword: &str, value: &Tree) -> Option<String> {
    match (keyword, value) {
        ("format", Tree::Text(name))
            if name.starts_with("date") || name.starts_with("partial-") =>
        {
            of_format(name)
        }
        (_, Tree::Text(text)) => Some(format!("{keyword} {text}")),
        _ => Some(format!("{keyword} {value}")),
    }
}

/// Whether a limit is too verbose or too obvious to tell the model. It is still checked.
pub(super) fn is_left_out_of_prompt(keyword: &str, value: &Tree, has_format: bool) -> bool {
    match (keyword, value) {
        // Zod spells out each format as a regex of hundreds of characters.
        ("pattern", Tree::Text(pattern)) => has_format && pattern.len() > 60,
        // These bounds are only the range of an integer type, such as JavaScript's 2^53 - 1.
        ("minimum" | "maximum", Tree::Number(bound)) => bound.parse().is_ok_and(|bound: i128| {
            let size = bound.unsigned_abs();
            size > u16::MAX.into() && (size.is_power_of_two() || (size + 1).is_power_of_two())
        }),
        _ => false,
    }
}

pub(super) fn applies_to(keyword: &str, kind: &Kind) -> bool {
    match keyword {
        _ if matches!(kind, Kind::Any) => true,
        "minLength" | "maxLength" | "pattern" | "format" => matches!(kind, Kind::Text),
        "minItems" | "maxItems" | "uniqueItems" => matches!(kind, Kind::List(_)),
        "minProperties" | "maxProperties" => matches!(kind, Kind::Map(..) | Kind::Object(_)),
        _ => matches!(kind, Kind::Integer | Kind::Number),
    }
}

/// Describes the keywords that no dialect has, such as `not`, as a single constraint.
pub(super) fn of_others(keywords: Vec<(String, Tree)>) -> Option<Constraint> {
    (!keywords.is_empty()).then(|| {
        let schema = excerpt(&format!("{:#}", Tree::Object(keywords)), 1000);
        Constraint { keyword: None, words: format!("valid under the JSON Schema {schema}") }
    })
}
