//! Generates a field's `schemars` and `garde` rules, and the compile errors for those that cannot
//! be checked.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::Context;
use super::validation::widened;
use crate::model::{Field, JsonRule, Limit, Printer, Unchecked, When};

/// The function that gives a field's rules, if it has any.
pub fn rules(context: &Context<'_>, field: &Field) -> Option<TokenStream> {
    let each = field.json_rules.iter().map(one);
    let build = quote!({ let mut __s = <__private::JsonRules as ::core::default::Default>::default(); #(#each;)* __s });
    // A static is shared by every instance of a generic type, and `T::MAX` differs among them.
    let function = match context.item.generics.params.is_empty() {
        true => quote!(|| {
            static __RULES: __private::OnceLock<__private::JsonRules> = __private::OnceLock::new();
            __private::Cow::Borrowed(__RULES.get_or_init(|| #build))
        }),
        false => quote!(|| __private::Cow::Owned(#build)),
    };
    (!field.json_rules.is_empty()).then_some(function)
}

fn one(JsonRule { depth, limit }: &JsonRule) -> TokenStream {
    let variant = |name: &str| {
        let name = format_ident!("{name}");
        quote!(__private::Rule::#name)
    };
    let rule = match limit {
        Limit::Number { rule, value, printer } => {
            let text = match printer {
                Printer::Serialize => {
                    let value = widened(value);
                    quote!(__private::number_text(&(#value)))
                }
                Printer::Display(ty) => {
                    quote!({ let __n: #ty = #value; __private::ToString::to_string(&__n) })
                }
            };
            let is_count = rule.ends_with("Length") || rule.ends_with("Size");
            let (method, rule) =
                (if is_count { quote!(count) } else { quote!(bound) }, variant(rule));
            return quote!(__s.#method(#depth, #rule, &#text));
        }
        Limit::Plain(name) => variant(name),
        Limit::Format(name) => {
            let name = format_ident!("{name}");
            quote!(__private::Rule::Format(__private::Format::#name))
        }
        Limit::Text(name, text) => {
            let rule = variant(name);
            quote!(#rule(#text))
        }
        Limit::Pattern(pattern) => {
            quote!(__private::Rule::Pattern({ use __private::ToString as _; (#pattern).to_string() }))
        }
    };
    quote!(__s.rule(#depth, #rule))
}

/// The errors for rules that cannot be checked. The impls are still generated, so that each use of
/// the type does not give another error.
pub fn errors(context: &Context<'_>) -> TokenStream {
    let error = |Unchecked { span, message, when }: &Unchecked| {
        let is_checked = match when {
            When::Always => return syn::Error::new(*span, message).into_compile_error(),
            When::Readable(ty) => {
                let is_readable = context.strategies.all_leaves(ty, &["NATIVE", "FOREIGN"]);
                quote!(!(#is_readable))
            }
            When::Foreign(ty) => context.strategies.all_leaves(ty, &["NATIVE"]),
        };
        let fail = quote_spanned!(*span=> ::core::panic!(#message));
        quote!(const _: () = { let __is_checked = #is_checked; if !__is_checked { #fail } };)
    };
    context.item.unchecked.iter().map(error).collect()
}
