//! Finds the mistakes in a type's attributes that can be seen from its syntax alone.

use proc_macro2::Span;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Member, Type};

use crate::errors::Errors;
use crate::model::{Check, Data, Field, Fields, Item, Names, Style, Tagging, Validation};
use crate::strategy;
use crate::types::{self, literal};

pub fn check(item: &Item, errors: &mut Errors) {
    for lifetime in item.generics.lifetimes() {
        errors.at(
            lifetime,
            "a value outlives its reply, so it cannot borrow; use an owned type such as `String`",
        );
    }
    if let (Some(provider), false) = (item.checks.first(), item.generics.params.is_empty()) {
        let advice = format!("`llm_extract::assert_schema!({}<...>, {provider})`", item.ident);
        errors.at(provider, format!("a generic type is checked per instance; write {advice}"));
    }
    if let (Some(partial), Some(_)) = (item.partial, &item.conversion) {
        errors
            .at(token(partial), "a converted type exists only once it is whole; remove `partial`");
    }
    if let (Data::Enum(_, variants), None) = (&item.data, &item.conversion) {
        let read = || variants.iter().filter(|variant| !variant.skip);
        if read().next().is_none() {
            errors.at(
                &item.ident,
                "no reply can be a value of this enum; give it a variant that can be read",
            );
        }
        check_distinct(
            read().filter(|variant| !variant.untagged).map(|variant| &variant.names),
            "variant",
            errors,
        );
    }
    item.read_types().into_iter().for_each(|ty| check_type(item, ty, errors));
    for fields in item.field_sets() {
        if fields.style == Style::Named {
            check_distinct(
                fields.read().filter(|field| !field.flatten).map(|field| &field.names),
                "field",
                errors,
            );
        }
        fields.all.iter().for_each(|field| check_field(item, fields, field, errors));
    }
}

/// Refuses the types that would otherwise give many errors about our private traits.
fn check_type(item: &Item, ty: &Type, errors: &mut Errors) {
    for leaf in strategy::leaves(ty) {
        let advice = match (&leaf, types::name(&leaf).as_str()) {
            // A lifetime parameter has an error of its own.
            (Type::Reference(_), _) if item.generics.lifetimes().next().is_none() => {
                "a value outlives its reply, so it cannot borrow; use an owned type such as `String`"
            }
            (_, "str") => "`str` has no size, so it cannot be read; write `String`",
            (_, "PhantomData") if types::is_generic(&leaf, &item.generics) => {
                "a `PhantomData` has no value in a reply; give the field `#[serde(skip)]`"
            }
            _ => continue,
        };
        errors.at(leaf, advice);
    }
}

/// A token with this span, for an error to point at.
fn token(span: Span) -> impl ToTokens {
    quote_spanned!(span=> _)
}

fn check_distinct<'a>(all: impl Iterator<Item = &'a Names>, what: &str, errors: &mut Errors) {
    let mut seen = std::collections::HashSet::new();
    for names in all {
        for name in names.aliases.iter().chain([&names.wire]).filter(|name| !seen.insert(*name)) {
            errors.at(
                token(names.span),
                format!("`{name}` is the wire name of an earlier {what} too; rename one of them"),
            );
        }
    }
}

fn check_field(item: &Item, fields: &Fields, field: &Field, errors: &mut Errors) {
    let is_enum = matches!(item.data, Data::Enum(..));
    let unread = field.skip || item.conversion.is_some();
    let (core, _) = types::without_options(&field.ty);
    match field.grounded.map(|grounded| grounded.span) {
        Some(span) if unread => errors.at(
            token(span),
            "this field is not read from the reply, so it cannot be grounded; remove `grounded`",
        ),
        Some(span) if field.flatten => {
            errors.at(token(span), "a flattened field cannot be grounded; mark its own fields")
        }
        Some(span) if types::name(core) == "bool" && !field.is_quoted() => errors
            .at(token(span), "only text and numbers occur in a source; write `grounded(quote)`"),
        _ => {}
    }
    if let (Some(doubt), true) = (field.common.doubts.first(), unread) {
        errors.at(doubt, "this field is not read from the reply; put `doubt` on the type");
    }
    if !field.is_compared && (unread || field.flatten) {
        errors.at(
            &field.ty,
            "this field has no key of its own; put `compare` on the fields that have one",
        );
    }
    if let (Some(wire), None) = (&field.wire, &field.with) {
        errors.at(wire, "`wire` is the type that a `with` or `deserialize_with` function takes; add one, or remove `wire`");
    }
    if let (Some(example), true) = (field.common.examples.first(), unread || field.flatten) {
        errors.at(
            example,
            "this field has no place of its own in the prompt; put the example on a type",
        );
    }
    if field.flatten
        && item.deny_unknown
        && matches!(types::name(core).as_str(), "HashMap" | "BTreeMap" | "Map")
    {
        errors.at(&field.ty, "a flattened map takes the keys that `deny_unknown_fields` refuses; remove one of the two");
    }
    if let (Data::Enum(Tagging::Internal(_), _), Style::Newtype, Some(_)) =
        (&item.data, fields.style, field.grounded)
    {
        errors.at(
            &field.ty,
            "this value shares its object with the tag; mark its own fields as `grounded`",
        );
    }
    for rule in field.common.validations.iter().filter(|rule| !matches!(rule.check, Check::Skip)) {
        if field.skip || item.conversion.is_some() && is_enum {
            errors.at(&rule.name, "this field is not read from the reply; use `#[validate(schema(function = ...))]` on the type");
        } else {
            check_rule(fields, field, rule, errors);
        }
    }
}

fn check_rule(fields: &Fields, field: &Field, rule: &Validation, errors: &mut Errors) {
    if let Check::Length(limits) | Check::Range(limits) = &rule.check {
        for (_, limit) in limits.iter().filter(|(_, limit)| types::names(limit, "self")) {
            errors.at(limit, "a bound goes into the schema, so it cannot use `self`; use `#[validate(schema(function = ...))]` on the type");
        }
    }
    match &rule.check {
        Check::Length(limits) => {
            let is_count =
                |limit: &Expr| literal(limit).is_none_or(|n| n >= 0.0 && n.fract() == 0.0);
            for (_, limit) in limits.iter().filter(|(_, limit)| !is_count(limit)) {
                errors.at(limit, "a length is a whole number, 0 or more");
            }
            check_bounds_order(limits, errors);
        }
        Check::Range(limits) => {
            let name = types::core_name(&field.ty);
            let is_outside = |limit: &Expr| {
                literal(limit)
                    .zip(integer_range(&name))
                    .is_some_and(|(n, range)| !range.contains(&n))
            };
            for (_, limit) in limits.iter().filter(|(_, limit)| is_outside(limit)) {
                errors.at(limit, format!("this bound is outside the range of `{name}`; change it, or use a wider type"));
            }
            check_bounds_order(limits, errors);
        }
        // Only these are sure not to be an `Option`. Any other name may be an alias of one.
        Check::Required if types::is_primitive(&field.ty) || types::name(&field.ty) == "Vec" => {
            errors.at(
                &rule.name,
                "`required` applies only to an `Option`; any other field is required already",
            );
        }
        Check::MustMatch(other)
            if !fields.read().any(|f| f.member == Member::Named(other.clone())) =>
        {
            let names: Vec<_> =
                fields.read().map(|field| field.member.to_token_stream().to_string()).collect();
            errors.unknown(
                other,
                "field",
                &other.to_string(),
                &names.iter().map(String::as_str).collect::<Vec<_>>(),
            );
        }
        #[cfg(feature = "validator")]
        Check::Regex(crate::model::Regex::Pattern(pattern)) => {
            if let Err(error) = regex_syntax::parse(&pattern.value()) {
                let reason = error.to_string();
                let reason =
                    reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
                errors.at(pattern, format!("invalid regex: {reason}"));
            }
        }
        _ => {}
    }
}

fn integer_range(name: &str) -> Option<std::ops::RangeInclusive<f64>> {
    let bits: i32 = name.strip_prefix(['u', 'i'])?.replace("size", "64").parse().ok()?;
    let signed = name.starts_with('i');
    let end = 2f64.powi(bits - i32::from(signed));
    Some(if signed { -end } else { 0.0 }..=end - 1.0)
}

/// Refuses literal bounds that leave no value between them.
fn check_bounds_order(limits: &[(&str, Expr)], errors: &mut Errors) {
    let known = || limits.iter().filter_map(|(kind, expr)| Some((*kind, literal(expr)?, expr)));
    let is_lower = |kind: &str| kind.starts_with("Min") || kind == "Above";
    for (low_kind, low, _) in known().filter(|(kind, ..)| is_lower(kind)) {
        for (high_kind, high, expr) in known().filter(|(kind, ..)| !is_lower(kind)) {
            if low > high || low == high && (low_kind == "Above" || high_kind == "Below") {
                errors.at(expr, format!("the bounds are crossed: no value lies between the min {low} and the max {high}"));
            }
        }
    }
}
