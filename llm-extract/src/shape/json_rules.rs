//! The rules of `#[schemars(...)]` and `#[garde(...)]`.
//!
//! They are checked on the JSON and not on the Rust value, so they need no trait from the field's
//! type, and cannot stop it from compiling.

use std::borrow::Cow;

use super::{Bound, Rule};

/// Gives a field's rules. They are built once, unless the type is generic.
pub type GetJsonRules = fn() -> Cow<'static, JsonRules>;

/// A field's rules, each with a depth: 0 for the field itself, 1 for its items (`inner`), and so
/// on.
#[derive(Clone, Default)]
pub struct JsonRules(pub(crate) Vec<(usize, Rule)>);

impl JsonRules {
    pub fn rule(&mut self, depth: usize, rule: Rule) {
        self.0.push((depth, rule));
    }

    pub fn bound(&mut self, depth: usize, rule: fn(Bound) -> Rule, number: &str) {
        self.0.extend(Bound::parse(number).map(|bound| (depth, rule(bound))));
    }

    pub fn count(&mut self, depth: usize, rule: fn(u64) -> Rule, number: &str) {
        self.0.extend(number.parse().ok().map(|count| (depth, rule(count))));
    }
}

/// The text of a number in a schemars attribute, which is `Serialize` and may not be `Display`.
pub fn number_text(number: &impl serde::Serialize) -> String {
    // A `Decimal` is serialized as a string.
    serde_json::to_string(number).unwrap_or_default().trim_matches('"').to_owned()
}
