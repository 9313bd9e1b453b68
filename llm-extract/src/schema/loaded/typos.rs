//! Tells a misspelt keyword, which must be refused, from an unknown key that is harmless.

use crate::json::Tree;
use crate::schema::import::keywords::{COMPARE, GROUNDED, LIMITS, SCALE, TYPES};

/// With [`LIMITS`], the keywords that change which values are accepted.
const RULES: &str = "type enum const required nullable $ref allOf anyOf oneOf not if then else \
    items prefixItems additionalItems unevaluatedItems contains minContains maxContains properties \
    patternProperties additionalProperties unevaluatedProperties propertyNames dependencies \
    dependentRequired dependentSchemas";

/// The keyword that an unknown `key` is probably a misspelling of, given its `value`.
pub(super) fn keyword(key: &str, value: &Tree) -> Option<&'static str> {
    let all = || RULES.split(' ').chain(LIMITS).chain([GROUNDED, SCALE, COMPARE]);
    let key = folded(key);
    match (key.as_str(), value) {
        ("grounded", _) => return Some(GROUNDED),
        ("ref", Tree::Text(target)) if target.starts_with('#') => return Some("$ref"),
        _ => {}
    }
    // The value must suit the keyword too. `"note": "…"` is one letter from `not`, but its value is
    // not a schema.
    let similar = all().filter(|keyword| could_hold(keyword, value));
    let similar = similar.filter_map(|keyword| Some((edits(&key, &folded(keyword))?, keyword)));
    all().find(|keyword| folded(keyword) == key).or_else(|| Some(similar.min()?.1))
}

/// Whether one property name looks like a misspelling of another.
pub(super) fn is_typo(wrong: &str, right: &str) -> bool {
    let without_digits = |name: &str| name.replace(char::is_numeric, "");
    // `line1` and `line2` are two fields.
    without_digits(wrong) != without_digits(right)
        && edits(&folded(wrong), &folded(right)).is_some()
}

/// A name in lower case, without `-`, `_` and spaces after its first character.
fn folded(name: &str) -> String {
    let (first, rest) = name.split_at(name.chars().next().map_or(0, char::len_utf8));
    format!("{first}{}", rest.replace(['-', '_', ' '], "")).to_lowercase()
}

/// The edit distance between two names, if it is small for their length.
fn edits(wrong: &str, right: &str) -> Option<usize> {
    let max = match right.len() {
        ..4 | 65.. => 0,
        4..10 => 1,
        _ => 3,
    };
    let is_close = wrong.chars().next() == right.chars().next()
        && wrong.len().abs_diff(right.len()) <= max
        && right.len() < 65;
    is_close.then(|| strsim::osa_distance(wrong, right)).filter(|&edits| edits <= max)
}

fn could_hold(keyword: &str, value: &Tree) -> bool {
    match (keyword, value) {
        ("type", _) => value.scalars().first().is_some_and(|name| TYPES.contains(name)),
        ("const", _) => false,
        ("enum" | "required" | "allOf" | "anyOf" | "oneOf" | "prefixItems", _) => {
            matches!(value, Tree::List(_))
        }
        ("format" | "pattern" | "$ref", _) => matches!(value, Tree::Text(_)),
        ("uniqueItems" | "nullable" | COMPARE, _) => matches!(value, Tree::Bool(_)),
        (GROUNDED, _) => matches!(value, Tree::Bool(_) | Tree::Text(_)),
        ("minContains" | "maxContains" | SCALE, _) => matches!(value, Tree::Number(_)),
        _ if LIMITS.contains(&keyword) => matches!(value, Tree::Number(_)),
        (_, Tree::Bool(_)) => {
            keyword.starts_with("additional") || keyword.starts_with("unevaluated")
        }
        _ => matches!(value, Tree::Object(_)),
    }
}
