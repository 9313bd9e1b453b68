//! `#[llm(...)]`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitBool, LitInt, Meta, Path, Type};

use super::{Place, meta};
use crate::errors::Errors;
use crate::model::{Common, Grounded};

const ON_TYPES: [&str; 7] =
    ["allow_unchecked", "check", "crate", "doubt", "example", "partial", "rule"];
const ON_FIELDS: [&str; 7] =
    ["allow_unchecked", "compare", "doubt", "example", "grounded", "rule", "wire"];
const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "llamacpp"];

#[derive(Default)]
pub struct Options {
    pub krate: Option<Path>,
    pub checks: Vec<Ident>,
    pub partial: Option<Span>,
    pub grounded: Option<Grounded>,
    pub compare: Option<LitBool>,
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
            "allow_unchecked" => common.allows_unchecked = flag(errors).is_some(),
            "check" => options.checks.extend(providers(&item, errors)),
            "compare" => options.compare = errors.take(meta::value(&item).and_then(meta::code)),
            "doubt" => common.doubts.extend(errors.take(meta::value(&item).and_then(meta::code))),
            "crate" => options.krate = errors.take(meta::value(&item).and_then(meta::code)),
            "example" => common.examples.extend(errors.take(meta::value(&item)).cloned()),
            "grounded" => options.grounded = Some(grounded(&item, errors)),
            "partial" => options.partial = flag(errors),
            "rule" => common.rules.extend(errors.take(meta::value(&item).and_then(meta::code))),
            _ => options.wire = errors.take(meta::value(&item).and_then(meta::code)),
        }
    }
    options
}

/// `grounded`, with any of `soft`, `quote` and `scale = 100` in brackets.
fn grounded(item: &Meta, errors: &mut Errors) -> Grounded {
    let span = item.path().span();
    let mut grounded = Grounded { span, is_soft: false, is_quoted: false, decimals: 0 };
    let options = if let Meta::Path(_) = item { Vec::new() } else { meta::items(item, errors) };
    for option in options {
        match meta::name(&option).as_str() {
            "soft" => grounded.is_soft = errors.take(option.require_path_only()).is_some(),
            "quote" => grounded.is_quoted = errors.take(option.require_path_only()).is_some(),
            "scale" => grounded.decimals = errors.take(decimals(&option)).unwrap_or(0),
            name => errors.unknown(option.path(), "option", name, &["soft", "quote", "scale"]),
        }
    }
    if grounded.is_quoted && grounded.decimals > 0 {
        errors.at(item, "with `quote`, the number itself is not looked for; remove `scale`");
    }
    grounded
}

/// The number of zeros in a `scale`, which must be a power of ten.
fn decimals(scale: &Meta) -> syn::Result<u32> {
    let factor: u64 = meta::code::<LitInt>(meta::value(scale)?)?.base10_parse()?;
    let zeros = factor.checked_ilog10().filter(|&zeros| 10_u64.pow(zeros) == factor);
    let advice = "a scale is a power of ten, such as 100 for an amount in cents";
    zeros.ok_or_else(|| syn::Error::new_spanned(scale, advice))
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
