//! The bounds that a generic type's parameters need.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Generics, Type, WherePredicate, parse_quote};

use crate::model::{DefaultSource, Item};
use crate::{strategy, types};

/// Adds `Send + Sync + 'static` to each type parameter, which every impl needs.
pub fn shareable(generics: &Generics) -> Generics {
    let mut bounded = generics.clone();
    for ident in generics.type_params().map(|parameter| &parameter.ident) {
        let predicate = parse_quote!(#ident: ::core::marker::Send + ::core::marker::Sync + 'static);
        bounded.make_where_clause().predicates.push(predicate);
    }
    bounded
}

/// The generics of the impls. Bounds go on the parameters and not on the fields' types, since
/// `Vec<Tree<T>>: LlmOutput` in the impl for `Tree<T>` would be a cycle.
pub fn bounded(item: &Item, private: &TokenStream) -> Generics {
    let (generics, mut predicates) = (&item.generics, Vec::<WherePredicate>::new());
    let fields: Vec<_> = item.fields().collect();
    for ty in item.read_types() {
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
    let defaulted = fields.iter().filter(|field| {
        matches!(field.default, Some(DefaultSource::Trait)) && item.conversion.is_none()
    });
    for ty in defaulted.map(|field| &field.ty).filter(|ty| types::is_generic(ty, generics)) {
        predicates.push(parse_quote!(#ty: ::core::default::Default));
    }
    if matches!(item.default, Some(DefaultSource::Trait)) && !generics.params.is_empty() {
        let (ident, (_, arguments, _)) = (&item.ident, generics.split_for_impl());
        predicates.push(parse_quote!(#ident #arguments: ::core::default::Default));
    }
    predicates.extend(serde_bounds(item));
    let mut bounded = shareable(generics);
    bounded.make_where_clause().predicates.extend(predicates);
    bounded
}

/// The bounds from `#[serde(bound = ...)]`. `Deserialize` is left out unless a `with` function may
/// need it, so that a type argument needs only our derive.
fn serde_bounds(item: &Item) -> impl Iterator<Item = WherePredicate> {
    let has_function = item.fields().any(|field| field.with.is_some());
    let is_needed = move |bound: &syn::TypeParamBound| {
        has_function
            || !["Deserialize", "DeserializeOwned"].iter().any(|it| types::names(bound, it))
    };
    item.bounds.iter().filter_map(move |predicate| {
        let WherePredicate::Type(mut predicate) = predicate.clone() else { return None };
        predicate.bounds = predicate.bounds.into_iter().filter(is_needed).collect();
        // serde's impl has a lifetime `'de`, and ours has none.
        if predicate.lifetimes.is_none() && types::names(&predicate, "de") {
            predicate.lifetimes = Some(parse_quote!(for<'de>));
        }
        Some(WherePredicate::Type(predicate))
    })
}

/// Generic types of other crates that we cannot read. A user's type may have such a name too.
const UNREADABLE: [&str; 16] = [
    "Range",
    "RangeInclusive",
    "RangeFrom",
    "RangeTo",
    "Bound",
    "Result",
    "Cow",
    "Rc",
    "Cell",
    "Mutex",
    "RwLock",
    "Reverse",
    "LinkedList",
    "BinaryHeap",
    "IndexMap",
    "IndexSet",
];

/// Makes a field such as `Range<T>` give one compile error instead of many. The impls assume that
/// it is `LlmOutput`, so they compile. The returned function asserts that it is, and fails.
pub fn assume_readable(item: &Item, generics: &mut Generics, private: &TokenStream) -> TokenStream {
    let mut leaves: Vec<_> = item.read_types().into_iter().flat_map(strategy::leaves).collect();
    leaves.retain(|leaf| {
        UNREADABLE.contains(&types::name(leaf).as_str())
            && types::is_generic(leaf, &item.generics)
            && !types::names(leaf, &item.ident.to_string())
    });
    if leaves.is_empty() {
        return quote!();
    }
    let (parameters, _, bounds) = generics.split_for_impl();
    let assertions = leaves
        .iter()
        .map(|leaf| quote::quote_spanned!(leaf.span()=> __private::assert_generic::<#leaf>();));
    let function =
        quote!(#[allow(dead_code)] fn __readable #parameters () #bounds { #(#assertions)* });
    let assumed =
        leaves.iter().map(|it| -> WherePredicate { parse_quote!(#it: #private::LlmOutput) });
    generics.make_where_clause().predicates.extend(assumed);
    function
}
