//! Generates `Codec::validate`, which checks a value that came from a default and so was never
//! read.

use proc_macro2::TokenStream;
use quote::quote;

use super::read::local;
use super::{Context, own_shape, validation};
use crate::model::{Data, Field, Fields};
use crate::{strategy, types};

pub fn validate(context: &mut Context<'_>) -> TokenStream {
    let (item, shape) = (context.item, own_shape());
    let arms: TokenStream = match &item.data {
        // An enum with `from` or `try_from` has no rules on the fields of its variants.
        Data::Enum(..) if item.conversion.is_some() => quote!(),
        Data::Struct(fields) => arm(context, quote!(Self), quote!(#shape.body()), fields),
        Data::Enum(_, variants) => {
            let read = variants.iter().filter(|variant| !variant.skip).enumerate();
            read.map(|(index, variant)| {
                let (ident, body) = (&variant.ident, quote!(#shape.body().variant(#index)));
                arm(context, quote!(Self::#ident), body, &variant.fields)
            })
            .collect()
        }
    };
    let whole = validation::on_type(item, quote!(__value));
    if arms.is_empty() && whole.is_empty() {
        return quote!();
    }
    quote! {
        #[inline]
        fn validate(__r: &mut __private::Reader<'_>, __value: &Self) {
            let __issues = __r.issue_count();
            match __value { #arms _ => {} }
            let (__at, __is_valid) = (__private::At::unread(&__private::Body::Unit, 0), __r.issue_count() == __issues);
            #whole
        }
    }
}

/// Validates the derived types inside a field's `value`, if there may be any.
pub fn nested(
    context: &mut Context<'_>,
    field: &Field,
    at: TokenStream,
    value: TokenStream,
) -> TokenStream {
    let is_plain = strategy::leaves(&field.ty).iter().all(types::is_primitive);
    if is_plain || field.hidden || field.with.is_some() || context.item.conversion.is_some() {
        return quote!();
    }
    let strategy = context.strategies.of_field(field);
    quote!(__private::validate_default::<#strategy>(__r, #at, #value);)
}

fn arm(
    context: &mut Context<'_>,
    path: TokenStream,
    body: TokenStream,
    all: &Fields,
) -> TokenStream {
    let value = |field: &Field| {
        let local = local(field);
        quote!(__private::Some(#local))
    };
    let (mut checks, mut bindings) = (TokenStream::new(), Vec::new());
    let compares_fields = all.read().any(validation::needs_siblings);
    for (index, field) in all.read().enumerate() {
        let (at, local) = (quote!(__private::At::unread(#body, #index)), local(field));
        let mut own = nested(context, field, at.clone(), quote!(#local));
        if !field.common.validations.is_empty() || !context.item.common.validations.is_empty() {
            own.extend(validation::on_field(context, field, all, at, &value));
        }
        let member = &field.member;
        bindings.extend((compares_fields || !own.is_empty()).then(|| quote!(#member: #local)));
        checks.extend(own);
    }
    if checks.is_empty() { checks } else { quote!(#path { #(#bindings,)* .. } => { #checks }) }
}
