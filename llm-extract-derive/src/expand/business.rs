//! Generates `Codec::rules`, which runs the business rules of a finished value.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Context;
use crate::model::{Data, Fields};
use crate::{strategy, types};

pub fn rules(context: &mut Context<'_>) -> TokenStream {
    let item = context.item;
    let arms: Vec<_> = match &item.data {
        Data::Struct(fields) => arm(context, quote!(Self), fields).into_iter().collect(),
        Data::Enum(_, variants) => {
            let read = variants.iter().filter(|variant| !variant.skip);
            read.filter_map(|variant| {
                let ident = &variant.ident;
                arm(context, quote!(Self::#ident), &variant.fields)
            })
            .collect()
        }
    };
    let own = &item.common.rules;
    if arms.is_empty() && own.is_empty() {
        return quote!();
    }
    quote! {
        #[inline]
        fn rules(__value: &Self) -> ::core::result::Result<(), __private::Rejection> {
            match __value { #(#arms)* _ => {} }
            #(__private::run_rule(#own, __value)?;)*
            ::core::result::Result::Ok(())
        }
    }
}

fn may_have_rules(ty: &syn::Type) -> bool {
    !strategy::leaves(ty).iter().all(types::is_primitive)
}

fn arm(context: &mut Context<'_>, path: TokenStream, fields: &Fields) -> Option<TokenStream> {
    let (mut patterns, mut calls) = (Vec::new(), Vec::new());
    for (index, field) in fields.all.iter().enumerate() {
        let (member, local, own) =
            (&field.member, format_ident!("__f{index}"), &field.common.rules);
        let is_read = !field.skip && field.with.is_none() && context.item.conversion.is_none();
        let nested =
            (is_read && may_have_rules(&field.ty)).then(|| context.strategies.of_field(field));
        if nested.is_some() || !own.is_empty() {
            let nested = nested.iter();
            patterns.push(quote!(#member: #local));
            calls.push(
                quote!(#(<#nested as __private::Codec>::rules(#local)?;)* #((#own)(#local)?;)*),
            );
        }
    }
    (!calls.is_empty()).then(|| quote!(#path { #(#patterns,)* .. } => { #(#calls)* }))
}
