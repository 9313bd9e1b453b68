//! Gathers errors, so that the user sees them all at once.

use std::fmt::Display;

use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn take<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// Reports a name that is not among `known`, with the nearest that is.
    pub fn unknown(&mut self, tokens: impl ToTokens, what: &str, name: &str, known: &[&str]) {
        let scored = known.iter().map(|known| (strsim::jaro(name, known), known));
        let advice =
            match scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, nearest)) => format!("did you mean `{nearest}`?"),
                None if known.is_empty() => "remove it".to_owned(),
                None => format!("expected one of `{}`", known.join("`, `")),
            };
        self.at(tokens, format!("unknown {what} `{name}`; {advice}"));
    }

    pub fn finish(self) -> Option<syn::Error> {
        self.0.into_iter().reduce(|mut all, error| {
            all.combine(error);
            all
        })
    }
}
