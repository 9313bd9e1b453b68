//! Generates the compile-time checks, as constants that panic if the type cannot be used.
//!
//! They stand at module level, because `cargo check` does not evaluate a constant inside a generic
//! function.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::model::{Data, Item, Style, Tagging};

pub fn checks(item: &Item) -> TokenStream {
    let ident = &item.ident;
    let shape = quote!(__private::shape_of::<#ident, __private::Deepest>());
    let is_internal = matches!(item.data, Data::Enum(Tagging::Internal(_), _));
    let merged = item.field_sets().into_iter().flat_map(|fields| {
        fields
            .read()
            .filter(move |field| field.flatten || is_internal && fields.style == Style::Newtype)
    });
    let mut merged =
        merged.filter(|_| item.generics.params.is_empty() && item.conversion.is_none());
    let flatten =
        merged.next().map(|_| assertion(quote!(__private::check_flatten(#shape)), ident.span()));
    let providers = item.checks.iter().map(|provider| {
        assertion(quote!(__private::check(#shape, __private::dialects::#provider)), provider.span())
    });
    flatten.into_iter().chain(providers).collect()
}

fn assertion(message: TokenStream, span: Span) -> TokenStream {
    let fail = quote_spanned!(span=> ::core::panic!("{}", __message.as_str()));
    let message =
        quote_spanned!(span=> let __message = #message; if !__message.is_empty() { #fail });
    quote!(#[allow(long_running_const_eval)] const _: () = { #message };)
}
