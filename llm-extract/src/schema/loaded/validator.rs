//! The `jsonschema` crate's validator, which makes the final check of each value.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use jsonschema::{Draft, ValidationOptions};
use serde_json::{Number, Value, json};

use super::{pattern, standard};
use crate::json::Tree;
use crate::schema::SchemaError;
use crate::schema::graph::Type;
use crate::schema::import::survey::Survey;
use crate::schema::import::words;
use crate::shape::Rule;

/// schemars' names for the ranges of Rust's integers.
const INTEGERS: [(&str, i128, i128); 8] = [
    ("int8", i8::MIN as i128, i8::MAX as i128),
    ("int16", i16::MIN as i128, i16::MAX as i128),
    ("int32", i32::MIN as i128, i32::MAX as i128),
    ("int64", i64::MIN as i128, i64::MAX as i128),
    ("uint8", 0, u8::MAX as i128),
    ("uint16", 0, u16::MAX as i128),
    ("uint32", 0, u32::MAX as i128),
    ("uint64", 0, u64::MAX as i128),
];

pub(crate) struct Validator {
    pub whole: jsonschema::Validator,
    /// A cache of validators for single `pattern` and `format` keywords, keyed by their JSON.
    strings: Mutex<HashMap<String, Option<jsonschema::Validator>>>,
}

impl Validator {
    /// Also refuses a keyword whose value makes no sense, such as `"minimum": "3"`.
    pub(super) fn new(survey: &Survey<'_>) -> Result<Self, SchemaError> {
        let whole = options().build(&standard::write(survey)).map_err(|error| {
            first_invalid_keyword(survey)
                .unwrap_or_else(|| survey.refuse_whole(0, &error.to_string()))
        })?;
        Ok(Self { whole, strings: Mutex::default() })
    }

    /// The issue code and the description of each limit of `ty` that `value` breaks. They make
    /// clearer issues than the validator's own errors, and they tell the choices of a union apart.
    pub fn broken(&self, ty: &Type, value: &Value) -> Vec<(&'static str, String)> {
        let limits = ty.constraints.iter().filter_map(|constraint| constraint.keyword.as_ref());
        let (mut broken, mut tree) = (Vec::new(), None);
        for (keyword, limit) in limits {
            let rule = Rule::of_keyword(keyword, limit);
            let (holds, code) = match (keyword.as_str(), rule) {
                (
                    "format" | "pattern",
                    Some(rule @ (Rule::Email | Rule::Url | Rule::Pattern(_))),
                ) => (self.fits(keyword, limit, value), rule.code()),
                ("format", _) => (self.fits(keyword, limit, value), "invalid"),
                (_, Some(rule)) => {
                    (rule.holds(tree.get_or_insert_with(|| value.into())), rule.code())
                }
                (_, None) => continue,
            };
            if !holds {
                broken.extend(words::of_limit(keyword, limit).map(|words| (keyword, code, words)));
            }
        }
        // A pattern beside a format is usually a long regex for the same thing, so only the format
        // is reported.
        let has_format = broken.iter().any(|(keyword, ..)| *keyword == "format");
        broken.retain(|(keyword, ..)| !has_format || *keyword != "pattern");
        broken.into_iter().map(|(_, code, words)| (code, words)).collect()
    }

    /// Checks a pattern or a format with the `jsonschema` crate, since JSON Schema has its own
    /// definitions of them.
    fn fits(&self, keyword: &str, limit: &Tree, value: &Value) -> bool {
        let schema = json!({ keyword: standard::limit(keyword, limit) });
        let mut strings = self.strings.lock().unwrap_or_else(PoisonError::into_inner);
        let known = strings.entry(schema.to_string());
        known.or_insert_with(|| options().build(&schema).ok()).iter().all(|it| it.is_valid(value))
    }
}

/// Finds the keyword that stopped the schema from compiling, by compiling each one alone.
fn first_invalid_keyword(survey: &Survey<'_>) -> Option<SchemaError> {
    survey.used().find_map(|id| {
        let patterns = survey.named(id, "patternProperties").into_iter();
        let patterns = patterns
            .map(|(it, _)| ("patternProperties".to_owned(), json!({ pattern::escaped(it): true })));
        standard::rules(survey, id).into_iter().chain(patterns).find_map(|(keyword, value)| {
            let error = options().build(&json!({ &keyword: value })).err()?;
            Some(survey.refuse(id, &keyword, &error.to_string()))
        })
    })
}

/// Whether a `format` is that of a number, which says how a program stores it.
pub(super) fn is_number_format(name: &str) -> bool {
    INTEGERS.iter().any(|(own, ..)| *own == name)
        || ["float", "double", "int", "uint"].contains(&name)
}

fn base() -> ValidationOptions<'static> {
    jsonschema::options().with_draft(Draft::Draft202012).offline().should_validate_formats(true)
}

/// Makes a check for a variant of the standard format `name`. A text passes if it has that format
/// once one of `suffixes` is appended.
fn as_format(name: &'static str, suffixes: &'static [&str]) -> impl Fn(&str) -> bool + Send + Sync {
    let validator = OnceLock::new();
    move |text| {
        let validator = validator.get_or_init(|| base().build(&json!({ "format": name })).ok());
        let mut texts = suffixes.iter().map(|suffix| Value::from([text, suffix].concat()));
        validator.as_ref().is_some_and(|validator| texts.any(|text| validator.is_valid(&text)))
    }
}

fn options() -> ValidationOptions<'static> {
    let options = base()
        // schemars' names for times with no offset.
        .with_format("partial-date-time", as_format("date-time", &["Z"]))
        .with_format("partial-time", as_format("time", &["Z"]))
        // Ajv's names for times that may have one.
        .with_format("iso-date-time", as_format("date-time", &["", "Z"]))
        .with_format("iso-time", as_format("time", &["", "Z"]));
    INTEGERS.into_iter().fold(options, |options, (name, min, max)| {
        options.with_number_format(name, move |number: &Number| {
            let whole = number.as_i128().or(number.as_f64().map(|float| float as i128));
            whole.is_some_and(|whole| (min..=max).contains(&whole))
        })
    })
}
