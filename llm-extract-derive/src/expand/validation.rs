//! Generates the calls that check `validate` rules, and the `Rule` values that describe them in the
//! schema.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, Ident, Lit, Member};

use super::{Context, located, option};
use crate::model::{Check, Field, Fields, Item, Regex, Validation};
use crate::types;

/// A bound's expression, with a suffix on a bare integer: `5_000_000_000` would be an `i32`.
pub fn widened(expr: &Expr) -> TokenStream {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) if number.suffix().is_empty() => {
            let suffix = if number.base10_parse::<i128>().is_ok() { "i128" } else { "u128" };
            syn::LitInt::new(&format!("{}{suffix}", number.base10_digits()), number.span())
                .into_token_stream()
        }
        Expr::Unary(syn::ExprUnary { op: op @ syn::UnOp::Neg(_), expr, .. }) => {
            let inner = widened(expr);
            quote!(#op #inner)
        }
        Expr::Group(group) => widened(&group.expr),
        _ => expr.to_token_stream(),
    }
}

fn sibling<'a>(siblings: Option<&'a Fields>, name: &Ident) -> Option<&'a Field> {
    siblings?.read().find(|field| field.member == Member::Named(name.clone()))
}

/// The `Rule`s that a validation stands for.
pub fn described(validation: &Validation, siblings: Option<&Fields>) -> Vec<TokenStream> {
    let limit = |kind: &str, value: TokenStream| {
        let kind = format_ident!("{kind}");
        quote!(#kind(#value))
    };
    let rules = match &validation.check {
        Check::Length(limits) => limits
            .iter()
            .map(|(kind, n)| limit(kind, quote!((#n) as ::core::primitive::u64)))
            .collect(),
        Check::Range(limits) => {
            let bound = |value| quote!(::core::convert::Into::into(#value));
            limits.iter().map(|(kind, n)| limit(kind, bound(widened(n)))).collect()
        }
        Check::Email => vec![quote!(Email)],
        Check::Url => vec![quote!(Url)],
        Check::Format(name) => {
            let name = format_ident!("{name}");
            vec![quote!(Format(__private::Format::#name))]
        }
        Check::Regex(Regex::Pattern(pattern)) => {
            vec![quote!(Pattern(::core::convert::Into::into(#pattern)))]
        }
        Check::Regex(Regex::Path(path)) => {
            let is_unset = is_unset(path);
            return vec![quote!(if #is_unset { __private::Rule::UnsetRegex } else {
                use __private::AsRegex as _;
                __private::Rule::Pattern(::core::convert::Into::into((&#path).as_regex().as_str()))
            })];
        }
        Check::Contains(needle) => vec![quote!(Contains(#needle))],
        Check::Lacks(needle) => vec![quote!(Lacks(#needle))],
        Check::MustMatch(other) => sibling(siblings, other)
            .iter()
            .map(|other| limit("SameAs", other.names.wire.to_token_stream()))
            .collect(),
        Check::Function { .. } => {
            validation.message.iter().map(|message| quote!(Note(#message))).collect()
        }
        Check::Required | Check::Present | Check::Garde(_) | Check::Nested | Check::Skip => {
            Vec::new()
        }
    };
    rules.into_iter().map(|rule| quote!(__private::Rule::#rule)).collect()
}

/// Whether the regex at `path` is in an empty cell, on which `as_regex` would panic.
fn is_unset(path: &TokenStream) -> TokenStream {
    quote!(({ use __private::{AlwaysSet as _, MayBeUnset as _}; (&__private::RegexIn(&#path)).is_unset() }))
}

/// Whether a field's checks must wait until the other fields are read.
pub fn needs_siblings(field: &Field) -> bool {
    field.common.validations.iter().any(|rule| matches!(rule.check, Check::MustMatch(_)))
}

/// The checks on one field. `value` gives a field's value as an `Option` of a reference.
pub fn on_field(
    context: &Context<'_>,
    field: &Field,
    siblings: &Fields,
    at: TokenStream,
    value: &dyn Fn(&Field) -> TokenStream,
) -> TokenStream {
    let own = &field.common.validations;
    let has_own_setting = own.iter().any(|rule| matches!(rule.check, Check::Nested | Check::Skip));
    let inherited = context
        .item
        .common
        .validations
        .iter()
        .filter(|rule| matches!(rule.check, Check::Nested) && !has_own_setting);
    let mut checks: Vec<_> = own
        .iter()
        .chain(inherited)
        .map(|rule| one(context, rule, field, siblings, value))
        .collect();
    let is_copied = field.grounded.is_some() && !field.is_quoted();
    checks.extend(is_copied.then(|| quote!(__private::mark_grounded(__r, __at);)));
    checks.retain(|check| !check.is_empty());
    let own = value(field);
    if checks.is_empty() {
        quote!()
    } else {
        quote!(if let __private::Some(__v) = #own { let __at = #at; #(#checks)* })
    }
}

fn one(
    context: &Context<'_>,
    validation: &Validation,
    field: &Field,
    siblings: &Fields,
    value: &dyn Fn(&Field) -> TokenStream,
) -> TokenStream {
    // A rule on the wrong type fails at this argument. Its span makes that error point at the rule.
    let subject = Ident::new("__v", located(validation.name.span()));
    let name = validation.name.to_string();
    let code = validation.code.as_ref().map_or(name, syn::LitStr::value);
    let (message, rules) =
        (option(validation.message.as_ref()), described(validation, Some(siblings)));
    let words = quote!((#code, #message));
    let (core, options) = types::without_options(&field.ty);
    let unwrapped = |check| {
        (0..options).fold(check, |check, _| quote!(if let __private::Some(__v) = __v { #check }))
    };
    match &validation.check {
        Check::Length(_) if types::is_primitive(core) || types::name(core) == "Vec" => {
            quote!(#(__private::check_length(__r, __at, #subject, #rules, #words);)*)
        }
        Check::Length(_) => {
            let unit = if types::name(core).ends_with("Map") { "key" } else { "item" };
            let measured = quote_spanned!(subject.span()=> &(&&&__private::measure::Measure(#subject, #unit)).measured());
            unwrapped(
                quote!({ use __private::measure::*; #(__private::check_length(__r, __at, #measured, #rules, #words);)* }),
            )
        }
        Check::Range(_) => quote!(#(__private::check_range(__r, __at, #subject, #rules, #words);)*),
        Check::Email | Check::Url | Check::Format(_) => {
            quote!(#(__private::check_format(__r, __at, #subject, #rules, #words);)*)
        }
        Check::Contains(_) | Check::Lacks(_) => {
            quote!(#(__private::check_contains(__r, __at, #subject, #rules, #words);)*)
        }
        Check::Regex(Regex::Path(path)) => {
            let is_unset = is_unset(path);
            quote!(if #is_unset { __private::report_unset_regex(__r, __at); } else {
                use __private::AsRegex as _;
                __private::check_regex(__r, __at, #subject, &(&#path).as_regex(), #words);
            })
        }
        Check::Regex(Regex::Pattern(pattern)) => quote!({
            static __REGEX: __private::Pattern = __private::Pattern::new(#pattern);
            __private::check_pattern(__r, __at, #subject, &__REGEX, #words);
        }),
        Check::MustMatch(other) => {
            let equal = quote_spanned!(located(other.span())=> ::core::cmp::PartialEq::eq(#subject, __other));
            let other = sibling(Some(siblings), other).map(value);
            quote!(if let __private::Some(__other) = #other { #(__private::check_rule(__r, __at, #equal, #rules, #words);)* })
        }
        Check::Required => {
            quote!(__private::check_required(__r, __at, __v.is_some(), #words);)
        }
        Check::Present => {
            quote!({ use __private::AlwaysSome as _; __private::check_required(__r, __at, __private::Required(__v).is_some(), #words); })
        }
        Check::Garde(function) => report_error(validation, quote!(#function(#subject, &()))),
        Check::Skip => quote!(),
        Check::Nested
            if !cfg!(feature = "validator") || types::is_generic(core, &context.item.generics) =>
        {
            quote!()
        }
        Check::Nested => {
            let [native, can] = ["NATIVE", "VALIDATE"].map(|it| context.strategies.probe(core, it));
            let is_read = field.with.is_none() && context.item.conversion.is_none();
            let done = match (&field.with, &field.wire) {
                (Some(_), None) if validation.name == "nested" => quote!(false),
                _ if is_read && !types::names(core, "Foreign") => native,
                _ => quote!({ (#native) && !#can }),
            };
            // It is called as a method, so that the validator crate's impls for references are
            // found.
            let result = quote_spanned!(subject.span()=> __private::Nested::<#core, #done>::subject(#subject).validate());
            unwrapped(
                quote!({ use __private::Validate as _; __private::check_nested(__r, __at, #result); }),
            )
        }
        Check::Function { function, .. } => {
            unwrapped(match types::NUMBERS.contains(&types::name(core).as_str()) {
                true => {
                    report_error(validation, quote!(__private::Check::check(#function, #subject)))
                }
                false => report_error(validation, quote!((#function)(#subject))),
            })
        }
    }
}

fn report_error(validation: &Validation, call: TokenStream) -> TokenStream {
    let (code, message) = (option(validation.code.as_ref()), option(validation.message.as_ref()));
    let code_and_message = quote_spanned!(located(validation.name.span())=> __private::UserError(__e).code_and_message());
    quote! {
        if let ::core::result::Result::Err(__e) = #call {
            use __private::DisplayedError as _;
            __private::report_custom(__r, __at, #code_and_message, #code, #message);
        }
    }
}

/// The calls of the type's own `schema` functions on `value`, which is a reference.
pub fn on_type(item: &Item, value: TokenStream) -> TokenStream {
    let checks = item.common.validations.iter().filter_map(|validation| {
        let (call, skip_on_field_errors) = match &validation.check {
            Check::Function { function, skip_on_field_errors: skip } => {
                (quote!((#function)(#value)), *skip)
            }
            Check::Garde(function) => (quote!(#function(#value, &())), false),
            _ => return None,
        };
        let check = report_error(validation, call);
        Some(if skip_on_field_errors { quote!(if __is_valid { #check }) } else { check })
    });
    checks.collect()
}

/// The code that runs the type's own `schema` functions on `value`, and then returns it.
pub fn across_fields(item: &Item, value: TokenStream) -> TokenStream {
    let checks = on_type(item, quote!(&__value));
    if checks.is_empty() {
        return quote!(__private::Some(#value));
    }
    quote! {
        let __issues = __r.issue_count();
        let __value: Self = #value;
        let (__at, __is_valid) = (__private::At::of(__n), __r.issue_count() == __issues);
        #checks
        __private::Some(__value)
    }
}
