//! The `nested` rule, which calls the `Validate` impl of a value that was not validated as it was
//! read.

use std::marker::PhantomData;

use validator::{Validate, ValidationErrors, ValidationErrorsKind};

use crate::read::derived::field::in_field;
use crate::read::{At, Foreign, Reader};
use crate::report::Issue;
use crate::text::excerpt;

/// Picks what `validate` is called on: the value, or a dummy if it was validated as it was read.
pub struct Nested<T, const DONE: bool>(PhantomData<T>);

pub struct Done;

impl Validate for Done {
    fn validate(&self) -> Result<(), ValidationErrors> {
        Ok(())
    }
}

impl<T> Nested<T, true> {
    pub fn subject(_: &T) -> &'static Done {
        &Done
    }
}

impl<T> Nested<T, false> {
    pub fn subject(value: &T) -> &T {
        value
    }
}

impl<T: Validate> Validate for Foreign<T> {
    fn validate(&self) -> Result<(), ValidationErrors> {
        self.0.validate()
    }
}

/// Reports the errors of a value's `Validate` impl as issues.
pub fn check_nested(reader: &mut Reader<'_>, at: At, result: Result<(), ValidationErrors>) {
    let Err(errors) = result else { return };
    let span = if at.node.is_absent() { 0..0 } else { reader.doc.span(at.node.index()) };
    let is_inside = |it: &mut Issue| {
        span.start < it.span.start && it.span.end < span.end && it.code != "nested"
    };
    let inside: Vec<_> = reader.issues.since(0).map(is_inside).collect();
    let others = inside.iter().rposition(|is_inside| !is_inside).map_or(0, |last| last + 1);
    let is_plain = at.field().is_some_and(|field| !field.has_function && !field.is_flatten());
    if is_plain && inside.len() == reader.issues.count() {
        // schemars copies the validator crate's rules into a schema, so the check of the schema
        // has just found the same faults. The type's own messages take their place.
        reader.issues.rewind(others);
    } else if inside.contains(&true) {
        // A derived type in it was checked as it was read, and that gave better paths.
        return;
    }
    let mut found = Vec::new();
    gather(&errors, "", &mut found);
    found.sort();
    in_field(reader, at, |reader, node| {
        for (path, message) in found {
            let (path, message) = (path.trim_start_matches('.'), Some(excerpt(&message, 400)));
            reader.report(|reader| Issue {
                path: path.to_owned(),
                message,
                ..reader.issue("nested", node, "a valid value")
            });
        }
    });
}

/// Collects the path and the message of each error.
fn gather(errors: &ValidationErrors, parent: &str, found: &mut Vec<(String, String)>) {
    for (field, kind) in errors.errors() {
        // The validator crate uses these names for a collection, and for a struct as a whole.
        let is_whole = field == "_tmp_validator" || field == "__all__";
        let path = if is_whole { parent.to_owned() } else { format!("{parent}.{field}") };
        match kind {
            ValidationErrorsKind::Struct(inner) => gather(inner, &path, found),
            ValidationErrorsKind::List(items) => {
                items.iter().for_each(|(at, item)| gather(item, &format!("{path}[{at}]"), found));
            }
            ValidationErrorsKind::Field(all) => {
                found.extend(all.iter().map(|error| (path.clone(), words(error))));
            }
        }
    }
}

fn words(error: &validator::ValidationError) -> String {
    let limits = error.params.iter().filter(|(name, _)| *name != "value");
    let mut parts: Vec<_> = limits.map(|(name, limit)| format!("{name} {limit}")).collect();
    parts.sort();
    parts.insert(0, error.code.to_string());
    error.message.as_ref().map_or_else(|| parts.join(", "), ToString::to_string)
}
