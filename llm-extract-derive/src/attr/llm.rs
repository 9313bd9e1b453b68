//! `#[llm(...)]`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Meta, Path, Type};

use super::{Place, meta};
use crate::errors::Errors;
use crate::model::Common;

const ON_TYPES: [&str; 5] = ["check", "crate", "example", "partial", "rule"];
const ON_FIELDS: [&str; 4] = ["example", "grounded", "rule", "wire"];
const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "llamacpp"];

#[derive(Default)]
pub struct Options {
    pub krate: Option<Path>,
    pub checks: Vec<Ident>,
    pub partial: Option<Span>,
    pub grounded: Option<Span>,
    pub is_soft: bool,
    pub wire: Option<Type>,
}

pub fn read(
    attrs: &[Attribute],
    place: Place,
    common: &mut Common,
    errors: &mut Errors,
) -> Options {
    let mut options = Options::default();
    let known: &[&str] = match place {
        Place::Type => &ON_TYPES,
        Place::Variant => &[],
        Place::Field => &ON_FIELDS,
    };
    for item in meta::all(attrs, "llm", errors) {
        let name = meta::name(&item);
        let flag = |errors: &mut Errors| errors.take(item.require_path_only()).map(Spanned::span);
        match name.as_str() {
            name if !known.contains(&name) => misplaced(&item, name, place, known, errors),
            "check" => options.checks.extend(providers(&item, errors)),
            "crate" => options.krate = errors.take(meta::value(&item).and_then(meta::code)),
            "example" => common.examples.extend(errors.take(meta::value(&item)).cloned()),
            "grounded" if item.require_list().is_ok() => {
                match meta::items(&item, errors).as_slice() {
                    [syn::Meta::Path(soft)] if soft.is_ident("soft") => options.is_soft = true,
                    _ => errors.at(&item, "write `grounded` or `grounded(soft)`"),
                }
                options.grounded = Some(item.path().span());
            }
            "grounded" => options.grounded = flag(errors),
            "partial" => options.partial = flag(errors),
            "rule" => common.rules.extend(errors.take(meta::value(&item).and_then(meta::code))),
            _ => options.wire = errors.take(meta::value(&item).and_then(meta::code)),
        }
    }
    options
}

fn misplaced(item: &Meta, name: &str, place: Place, known: &[&str], errors: &mut Errors) {
    let home = [(Place::Type, &ON_TYPES[..]), (Place::Field, &ON_FIELDS)];
    match home.iter().find(|(_, names)| names.contains(&name)) {
        Some((home, _)) => {
            errors.at(
                item.path(),
                format!("`{name}` goes on a {}, not on a {}", home.name(), place.name()),
            );
        }
        None if name == "description" => {
            errors.at(item.path(), "write the description as a doc comment")
        }
        None => errors.unknown(item.path(), "`llm` attribute", name, known),
    }
}

fn providers(check: &Meta, errors: &mut Errors) -> Vec<Ident> {
    let items = meta::items(check, errors);
    if check.require_list().is_ok_and(|list| list.tokens.is_empty()) {
        errors.at(check, "name the providers to check, as in `check(openai, anthropic, gemini)`");
    }
    let provider = |item: Meta| {
        let name = meta::name(&item);
        if !PROVIDERS.contains(&name.as_str()) {
            errors.unknown(item.path(), "provider", &name, &PROVIDERS);
        }
        errors.take(item.require_path_only())?.get_ident().cloned()
    };
    items.into_iter().filter_map(provider).collect()
}
