//! The bounds that a generic type's parameters need.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Type, WherePredicate, parse_quote};

use crate::model::{Fill, Item};
use crate::{strategy, types};

/// `generics`, with what every impl needs whatever the fields are.
pub fn shareable(generics: &Generics) -> Generics {
    let mut bounded = generics.clone();
    for ident in generics.type_params().map(|parameter| &parameter.ident) {
        let predicate = parse_quote!(#ident: ::core::marker::Send + ::core::marker::Sync + 'static);
        bounded.make_where_clause().predicates.push(predicate);
    }
    bounded
}

/// Bounds go on the parameters and not on the fields' types, which may be recursive.
pub fn bounded(item: &Item, private: &TokenStream) -> Generics {
    let (generics, mut predicates) = (&item.generics, Vec::<WherePredicate>::new());
    let fields: Vec<_> = item.fields().collect();
    let read: Vec<&Type> = match &item.conversion {
        Some(conversion) => vec![&conversion.from],
        None => fields
            .iter()
            .filter(|field| !field.skip)
            .filter_map(|f| if f.with.is_some() { f.wire.as_ref() } else { Some(&f.ty) })
            .collect(),
    };
    for ty in read {
        strategy::map_leaves(ty, "", &mut |leaf, key_of| {
            let parameters = types::parameters(leaf, generics);
            let is_projection = matches!(leaf, Type::Path(path) if path.qself.is_some()
                || path.path.segments.first().is_some_and(|first| parameters.contains(&&first.ident)));
            match is_projection && !parameters.is_empty() {
                true => predicates.push(parse_quote!(#leaf: #private::LlmOutput)),
                false => predicates.extend(
                    parameters
                        .iter()
                        .map(|p| -> WherePredicate { parse_quote!(#p: #private::LlmOutput) }),
                ),
            }
            if !parameters.is_empty() && key_of.starts_with("Hash") {
                predicates.push(parse_quote!(#leaf: ::core::hash::Hash + ::core::cmp::Eq));
            } else if !parameters.is_empty() && key_of.starts_with("BTree") {
                predicates.push(parse_quote!(#leaf: ::core::cmp::Ord));
            }
            quote!()
        });
    }
    let defaulted = fields
        .iter()
        .filter(|field| matches!(field.default, Some(Fill::Trait)) && item.conversion.is_none());
    for ty in defaulted.map(|field| &field.ty).filter(|ty| types::is_generic(ty, generics)) {
        predicates.push(parse_quote!(#ty: ::core::default::Default));
    }
    if matches!(item.default, Some(Fill::Trait)) && !generics.params.is_empty() {
        let (ident, (_, arguments, _)) = (&item.ident, generics.split_for_impl());
        predicates.push(parse_quote!(#ident #arguments: ::core::default::Default));
    }
    let mut bounded = shareable(generics);
    bounded.make_where_clause().predicates.extend(predicates);
    bounded
}
