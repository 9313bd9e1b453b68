//! The `jsonschema` crate's validator, which has the last word on what is valid.

use std::sync::OnceLock;

use jsonschema::{Draft, ValidationOptions, Validator};
use serde_json::{Number, Value, json};

use crate::schema::SchemaError;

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

fn base(draft: Draft) -> ValidationOptions<'static> {
    jsonschema::options().with_draft(draft).offline().should_validate_formats(true)
}

/// Checks a text, with `suffix` after it, against a format of draft 2020-12.
fn as_format(name: &'static str, suffix: &'static str) -> impl Fn(&str) -> bool + Send + Sync {
    let validator = OnceLock::new();
    move |text| {
        let build = || base(Draft::Draft202012).build(&json!({ "format": name })).ok();
        let text = Value::from([text, suffix].concat());
        validator.get_or_init(build).as_ref().is_some_and(|it| it.is_valid(&text))
    }
}

pub(super) fn options(draft: Draft) -> ValidationOptions<'static> {
    let mut options = base(draft)
        // schemars' names for times with no offset.
        .with_format("partial-date-time", as_format("date-time", "Z"))
        .with_format("partial-time", as_format("time", "Z"));
    if draft == Draft::Draft7 {
        // The draft lacks these, and Zod writes them in it all the same.
        for name in ["uuid", "duration"] {
            options = options.with_format(name, as_format(name, ""));
        }
    }
    INTEGERS.into_iter().fold(options, |options, (name, min, max)| {
        options.with_number_format(name, move |number: &Number| {
            let whole = number.as_i128().or(number.as_f64().map(|float| float as i128));
            whole.is_some_and(|whole| (min..=max).contains(&whole))
        })
    })
}

/// Also refuses a schema that its draft does not allow, such as `"minimum": "3"`.
pub(super) fn compile(mut schema: Value, draft: Draft) -> Result<Validator, SchemaError> {
    // The draft is known, and the crate takes only one spelling of its name.
    schema.as_object_mut().map(|root| root.remove("$schema"));
    options(draft).build(&schema).map_err(|error| {
        let pointer = format!("#{}", error.instance_path().as_str());
        let is_keyword = |name: &str| super::keywords::holds(name, draft).is_ok();
        match pointer.rsplit_once('/').filter(|(_, last)| is_keyword(last)) {
            Some((place, keyword)) => {
                SchemaError::at(Some(keyword), place.to_owned(), &error.to_string())
            }
            None => SchemaError::at(None, pointer, &error.to_string()),
        }
    })
}
