//! The `LlmOutput` derive of llm-extract. Depend on that crate, not on this one.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod attr;
mod bound;
mod errors;
mod expand;
mod fallback;
mod model;
mod strategy;
mod types;
mod valid;

use syn::{DeriveInput, parse_macro_input};

/// Generates a type's schema, parser, validation and prompt text.
///
/// It reads doc comments, and the attributes `llm`, `serde`, `validate`, `schemars` and `garde`.
/// The manual's page on attributes lists them all.
///
/// It does not call a hand-written `Deserialize`. To keep such an impl's checks, move them to
/// `#[serde(try_from = "...")]`.
#[proc_macro_derive(LlmOutput, attributes(llm, serde, validate, schemars, garde))]
pub fn derive_llm_output(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    let (krate, item) = attr::read(&input, &mut errors);
    if let Some(item) = &item {
        valid::check(item, &mut errors);
    }
    match (item, errors.finish()) {
        (Some(item), None) => expand::expand(&attr::honour_others(&item), &krate),
        (_, error) => fallback::expand(&input, &krate, error),
    }
    .into()
}
