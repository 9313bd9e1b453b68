//! `#[schemars(...)]`, in the syntax of its versions 0.8 and 1.

use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Generics, LitStr, Token, Type, parse_quote};

use super::{Advice, Entry, Refusals, Subject, USE_CUSTOM, USE_LITERAL, USE_SCHEMA};
use super::{bounds, format, pattern, text};
use crate::attr::meta;
use crate::model::{Common, DefaultSource, Field, Item, Limit, Printer, Style, Variant, When};
use crate::{strategy, types};

/// The attributes that do not affect which replies are valid.
const NEUTRAL: [&str; 9] = [
    "crate",
    "inline",
    "bound",
    "into",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
    "_unstable_ref_variants",
    "!skip_serializing",
];

/// The attributes that schemars shares with serde. If only schemars has one, it describes JSON that
/// serde would not read.
const SERDE_ATTRIBUTES: [&str; 11] = [
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "flatten",
    "transparent",
    "from",
    "try_from",
];

/// The keys of `extend` that bound a number or a length, each with its rule.
const KEYWORDS: [(&str, &str); 11] = [
    ("minimum", "Min"),
    ("maximum", "Max"),
    ("exclusiveMinimum", "Above"),
    ("exclusiveMaximum", "Below"),
    ("multipleOf", "MultipleOf"),
    ("minLength", "MinLength"),
    ("minItems", "MinLength"),
    ("minProperties", "MinLength"),
    ("maxLength", "MaxLength"),
    ("maxItems", "MaxLength"),
    ("maxProperties", "MaxLength"),
];

fn entries(attrs: &[Attribute]) -> Vec<Entry> {
    let from_serde = Entry::all(attrs, "serde");
    let mut entries = Entry::all(attrs, "schemars");
    entries.retain(|entry| !NEUTRAL.contains(&entry.name.as_str()));
    entries.retain(|entry| !from_serde.iter().any(|it| it.is_same(entry)));
    entries
}

/// The type in `with = "..."`.
pub fn with(attrs: &[Attribute]) -> Option<Type> {
    let with = Entry::all(attrs, "schemars").into_iter().find(|entry| entry.name == "with")?;
    meta::code(&with.value?).ok()
}

/// The type whose schema is used for a field if the field's own type has none. For a skipped field
/// it is `_`, which means any value.
pub fn stand_in(attrs: &[Attribute], generics: &Generics) -> Option<Type> {
    // The generated code names this type outside any impl, where `Self`, type parameters and elided
    // lifetimes cannot be used.
    let is_plain = |ty: &Type| {
        !types::is_generic(ty, generics)
            && !types::names(ty, "Self")
            && !ty.to_token_stream().to_string().contains(['&', '\''])
    };
    let is_skipped = Entry::all(attrs, "schemars").iter().any(|entry| entry.name == "skip");
    with(attrs).filter(is_plain).or(is_skipped.then(|| parse_quote!(_)))
}

fn advice_for(entry: &Entry, advice: Advice) -> Advice {
    match SERDE_ATTRIBUTES.contains(&entry.name.trim_start_matches('!')) {
        true => "replies are read as serde reads them; say it in `#[serde(...)]`",
        false => advice,
    }
}

/// Applies a `description`, `title` or `example`. Returns false for any other entry.
fn annotation(common: &mut Common, entry: &Entry) -> bool {
    match (entry.name.as_str(), entry.value.clone()) {
        ("description", value @ Some(_)) => common.description = value,
        ("title", value @ Some(_)) => common.title = value,
        ("example", Some(value)) => {
            // In schemars 0.8 a quoted path names a function. Version 1 refuses it.
            let function = meta::as_string(&value).and_then(|it| it.parse::<syn::Path>().ok());
            common.samples.push(function.map_or(value, |function| parse_quote!(#function())));
        }
        _ => return false,
    }
    true
}

pub fn on_type(item: &mut Item, refusals: &mut Refusals) {
    for entry in entries(&item.common.attrs) {
        match entry.name.as_str() {
            _ if annotation(&mut item.common, &entry) => {}
            // It names the type among schemars' definitions, and changes no key.
            "rename" => {}
            "deny_unknown_fields" if item.fields().any(|it| it.flatten && it.is_map()) => {
                refusals.add(&entry, "a flattened map takes the keys that it would refuse");
            }
            "deny_unknown_fields" if item.conversion.is_none() => item.deny_unknown = true,
            "extend" if extensions(&entry).is_some_and(|all| all.is_empty()) => {}
            _ => refusals.add(&entry, advice_for(&entry, USE_SCHEMA)),
        }
    }
}

pub fn on_variants(variants: &mut [Variant], refusals: &mut Refusals) {
    for index in 0..variants.len() {
        let is_last_shown = variants.iter().filter(|v| !v.skip && !v.hidden).count() == 1;
        let variant = &mut variants[index];
        let all = if variant.skip { Vec::new() } else { entries(&variant.attrs) };
        let (mut title, mut description) = (String::new(), variant.doc.clone());
        for entry in all {
            let literal = entry.value.as_ref().and_then(meta::as_string).map(LitStr::value);
            match (entry.name.as_str(), literal) {
                ("title", Some(text)) => title = text,
                ("description", Some(text)) => description = text,
                ("title" | "description", None) => refusals.add(&entry, "write it as a literal"),
                ("example", _) => refusals.add(&entry, "put the example on the type"),
                ("skip" | "skip_deserializing", _) if !is_last_shown => {
                    (variant.hidden, variant.skip) = (variant.other, !variant.other);
                }
                ("with", _) if variant.fields.all.iter().any(|field| field.with.is_some()) => {
                    refusals.add(&entry, "put `#[llm(wire = ...)]` on the variant's field");
                }
                ("extend", _) if extensions(&entry).is_some_and(|all| all.is_empty()) => {}
                _ => refusals.add(&entry, advice_for(&entry, USE_SCHEMA)),
            }
        }
        variant.doc = format!("{title}\n{description}").trim().to_owned();
    }
}

pub fn on_field(subject: &mut Subject<'_>) {
    let has_default = subject.field.default.is_some() || subject.item.default.is_some();
    for entry in entries(&subject.field.common.attrs) {
        let may_be_absent = match subject.field.flatten {
            true => subject.field.is_map() || types::option_inner(&subject.field.ty).is_some(),
            false => has_default || subject.field.is_optional(),
        } && !subject.field.is_required();
        let outcome = match entry.name.as_str() {
            _ if annotation(&mut subject.field.common, &entry) => Ok(()),
            "with" => {
                ignored_with(subject, &entry);
                Ok(())
            }
            "default" if may_be_absent => Ok(()),
            // With a default, schemars leaves the key optional too.
            "required" if has_default => Ok(()),
            "skip" | "skip_deserializing"
                if may_be_absent
                    && subject.siblings.wire_style(subject.item.transparent) == Style::Named =>
            {
                // A flattened field has no key to ignore, so it is left out altogether.
                let field = &mut *subject.field;
                if std::mem::take(&mut field.flatten) {
                    field.skip = true;
                    field.default.get_or_insert(DefaultSource::Trait);
                }
                field.hidden = true;
                Ok(())
            }
            "skip" | "skip_deserializing" => Err(
                "the field cannot be left out of a reply; add `#[serde(default)]` or `#[serde(skip)]`",
            ),
            _ => rule(subject, &entry, 0),
        };
        if let Err(advice) = outcome {
            subject.refusals.add(&entry, advice);
        }
    }
}

/// Handles `with` on a field whose type has a schema of its own, which is the one that is sent.
/// That is an error only if the `with` type could have added a rule.
fn ignored_with(subject: &mut Subject<'_>, entry: &Entry) {
    let Field { with: function, ty, stand_in, common, .. } = &*subject.field;
    let is_bare = |leaf: &Type| {
        types::is_primitive(leaf) || ["str", "Value"].iter().any(|name| types::names(leaf, name))
    };
    if function.is_none()
        && !with(&common.attrs).is_some_and(|it| strategy::leaves(&it).iter().all(is_bare))
    {
        let when = if stand_in.is_some() { When::Readable(ty.clone()) } else { When::Always };
        let advice = "the field's type has a schema of its own; put any limits on the field";
        subject.refusals.add_when(entry, advice, when);
    }
}

fn rule(subject: &mut Subject<'_>, entry: &Entry, depth: usize) -> Result<(), Advice> {
    let numbers = |rules| {
        let number = |(rule, value)| Limit::Number { rule, value, printer: Printer::Serialize };
        let bounds = bounds(entry.inner().ok_or(USE_CUSTOM)?, rules)?;
        Ok::<_, Advice>(bounds.into_iter().map(number).collect())
    };
    let limits = match entry.name.as_str() {
        "required" => return subject.required(entry, depth),
        "inner" => {
            for entry in entry.inner().ok_or(USE_CUSTOM)? {
                if let Err(advice) = rule(subject, &entry, depth + 1) {
                    subject.refusals.add(&entry, advice);
                }
            }
            Vec::new()
        }
        "range" => numbers(["Min", "Max"])?,
        "length" => numbers(["MinLength", "MaxLength"])?,
        "regex" | "pattern" => {
            let value = entry.only_value().ok_or(USE_LITERAL)?;
            // In schemars 0.8, `regex = "RE"` and `regex(path = "RE")` name a static.
            let is_path =
                entry.value.is_some() || entry.arguments.to_string().starts_with("path =");
            vec![pattern(if is_path { meta::code(&value).or(Err(USE_LITERAL))? } else { value })?]
        }
        "contains" => vec![text("Contains", entry)?],
        "extend" => {
            let (limits, advice): (Vec<_>, Vec<_>) =
                extensions(entry).ok_or(USE_CUSTOM)?.into_iter().partition(Result::is_ok);
            limits.into_iter().try_for_each(|limit| subject.limit(depth, limit?))?;
            return advice.into_iter().try_for_each(|advice| advice.map(drop));
        }
        name => vec![format(name).ok_or(advice_for(entry, USE_CUSTOM))??],
    };
    limits.into_iter().try_for_each(|limit| subject.limit(depth, limit))
}

/// The rule that each pair of `extend("maximum" = 5, ...)` states. Keys that start with `x-` are
/// skipped.
fn extensions(entry: &Entry) -> Option<Vec<Result<Limit, Advice>>> {
    let pair = |input: ParseStream<'_>| {
        let (key, _): (LitStr, Token![=]) = (input.parse()?, input.parse()?);
        // The value is in `json!` syntax, which is not always an expression.
        let mut value = proc_macro2::TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            value.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok((key.value(), syn::parse2::<Expr>(value).ok()))
    };
    let pairs = |input: ParseStream<'_>| input.parse_terminated(pair, Token![,]);
    let pairs = pairs.parse2(entry.arguments.clone()).ok()?.into_iter();
    let limit = |(key, value): (String, Option<Expr>)| {
        let value = value.ok_or(USE_CUSTOM)?;
        let text = meta::as_string(&value).map(LitStr::value);
        match (key.as_str(), KEYWORDS.iter().find(|(keyword, _)| *keyword == key), text) {
            (_, Some((_, rule)), _) if types::literal(&value).is_some() => {
                Ok(Limit::Number { rule, value, printer: Printer::Serialize })
            }
            (_, Some(_), _) => Err(USE_LITERAL),
            ("pattern", _, Some(_)) => pattern(value),
            ("format", _, Some(name)) => format(&name).ok_or(USE_CUSTOM)?,
            ("uniqueItems", ..) if value.to_token_stream().to_string() == "true" => {
                Ok(Limit::Plain("Unique"))
            }
            _ => Err(USE_CUSTOM),
        }
    };
    Some(pairs.filter(|(key, _)| !key.starts_with("x-")).map(limit).collect())
}
