//! `required`: an `Option` that must be `Some`.

use super::{Words, check_rule};
use crate::read::expected::names;
use crate::read::{At, Outline, Reader};
use crate::report::Issue;
use crate::shape::{Body, Field, Rule};

/// A field under schemars' or garde's `required`, which may be of any type.
pub struct Required<'a, T>(pub &'a T);

impl<T> Required<'_, Option<T>> {
    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }
}

/// For every type but `Option`, whose inherent method is chosen first.
pub trait AlwaysSome {
    fn is_some(&self) -> bool {
        true
    }
}

impl<T> AlwaysSome for Required<'_, T> {}

/// Checks a `required` rule.
#[inline]
pub fn check_required(reader: &mut Reader<'_>, at: At, is_some: bool, words: Words) {
    match at.field() {
        Some(field) if !is_some && field.is_flatten() => {
            report_missing_keys(reader, at, field, words)
        }
        _ => check_rule(reader, at, is_some, Rule::Note("a value, not null"), words),
    }
}

/// A flattened field has no key of its own, so the issues name the keys of its type.
#[cold]
fn report_missing_keys(reader: &mut Reader<'_>, at: At, field: &Field, (code, message): Words) {
    let shape = field.shape().core();
    let fields = if let Body::Object(object) = shape.body() { object.fields } else { &[] };
    let needed = fields.iter().filter(|field| !field.may_be_left_out());
    let mut places: Vec<_> = needed.map(|field| (field.name, "a value".to_owned())).collect();
    if places.is_empty() {
        places.push(match Outline::of(shape).keys.as_slice() {
            [] => ("", format!("the keys of {:?}", field.name)),
            keys => ("", format!("at least one of the keys {}", names(keys.iter().copied()))),
        });
    }
    for (path, expected) in places {
        reader.report(|reader| Issue {
            path: path.to_owned(),
            found: "nothing".to_owned(),
            message: message.map(str::to_owned),
            ..reader.issue(code, at.node, expected)
        });
    }
}
