//! Generates the body of `Codec::read`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Context, defaults, located, own_shape, validation};
use crate::model::{Common, Conversion, Data, DefaultSource, Field, Fields, Style, Variant};

pub fn read(context: &mut Context<'_>) -> TokenStream {
    let (read, common) = (validated(context), &context.item.common);
    if common.doubts.is_empty() {
        return read;
    }
    let doubts = doubts(common, quote!(__private::At::of(__n)), quote!(__value.as_ref()));
    quote! {
        let __read = |__r: &mut __private::Reader<'_>| -> __private::Option<Self> { #read };
        let (__issues, __value) = (__r.issue_count(), __read(__r));
        #doubts
        __value
    }
}

/// Calls the `doubt` functions on `value`, which is an `Option` of a reference. They are skipped if
/// the count of issues has risen above `__issues`.
fn doubts(common: &Common, at: TokenStream, value: TokenStream) -> TokenStream {
    let call = |function: &syn::Expr| quote_spanned!(located(function.span())=> __private::collect_doubts(__r, #at, __v, #function););
    let calls = common.doubts.iter().map(call);
    quote!(if let (__private::Some(__v), true) = (#value, __r.issue_count() == __issues) { #(#calls)* })
}

fn validated(context: &mut Context<'_>) -> TokenStream {
    let (item, shape) = (context.item, own_shape());
    let value = match (&item.conversion, &item.data) {
        (Some(conversion), _) => converted(context, conversion),
        (None, Data::Struct(all)) => {
            let fallback = quote!(__private::coerce_to_shape(__r, __n, #shape, <Self as __private::Codec>::read));
            let is_plain =
                !item.transparent && matches!(all.wire_style(false), Style::Newtype | Style::Unit);
            let present =
                is_plain.then(|| quote!(__private::require_present(__r, __n, #shape.body())?;));
            let value = fields(context, all, quote!(Self), quote!(#shape.body()), fallback);
            quote!({ #present #value })
        }
        (None, Data::Enum(_, variants)) => {
            let arms: Vec<_> = variants
                .iter()
                .filter(|v| !v.skip)
                .enumerate()
                .map(|(index, v)| arm(context, index, v))
                .collect();
            let checked = validation::across_fields(
                item,
                quote!(match __i { #(#arms)* _ => return __private::None }),
            );
            return quote!(__private::read_enum(__r, __n, #shape, |__r, __i, __n| { #checked }, <Self as __private::Codec>::read));
        }
    };
    validation::across_fields(item, value)
}

fn arm(context: &mut Context<'_>, index: usize, variant: &Variant) -> TokenStream {
    let (ident, shape) = (&variant.ident, own_shape());
    let body = quote!(#shape.body().variant(#index));
    let value = fields(
        context,
        &variant.fields,
        quote!(Self::#ident),
        body,
        quote!(__private::wrong_body(__r, __n, __b)),
    );
    quote!(#index => { #value })
}

fn converted(context: &mut Context<'_>, conversion: &Conversion) -> TokenStream {
    let (from, strategy) = (&conversion.from, context.strategies.of(&conversion.from));
    let convert = match conversion.fallible {
        true => {
            quote_spanned!(located(from.span())=> __private::check_conversion(__r, __n, <Self as ::core::convert::TryFrom<#from>>::try_from(__from))?)
        }
        false => {
            quote_spanned!(located(from.span())=> <Self as ::core::convert::From<#from>>::from(__from))
        }
    };
    let mut checks = Vec::new();
    if let Data::Struct(all) = &context.item.data {
        let value = |field: &Field| {
            let member = &field.member;
            quote!(__private::Some(&__value.#member))
        };
        checks.extend(all.read().map(|field| {
            validation::on_field(context, field, all, quote!(__private::At::of(__n)), &value)
        }));
    }
    quote!({
        let __from = <#strategy as __private::Codec>::read(__r, __n)?;
        __private::run_rules_before_conversion::<#strategy>(__r, &__from);
        let __value = #convert;
        #(#checks)*
        __value
    })
}

pub fn local(field: &Field) -> Ident {
    match &field.member {
        syn::Member::Named(name) => {
            format_ident!("__f_{}", name, span = proc_macro2::Span::call_site())
        }
        syn::Member::Unnamed(index) => format_ident!("__f{}", index.index),
    }
}

fn default(context: &Context<'_>, field: &Field) -> Option<TokenStream> {
    let call = |fill: &DefaultSource, ty: TokenStream| match fill {
        DefaultSource::Trait => {
            quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())
        }
        DefaultSource::Function(path) => quote!(#path()),
    };
    let (member, ty) = (&field.member, &field.ty);
    let of_container = context.item.default.as_ref().map(|fill| call(fill, quote!(Self)));
    let own = field.default.as_ref().map(|fill| call(fill, quote!(#ty)));
    own.or(of_container.map(|whole| quote!(#whole.#member)))
}

/// The statements that read each field and then build the struct or variant. They return early if a
/// field cannot be read.
fn fields(
    context: &mut Context<'_>,
    all: &Fields,
    path: TokenStream,
    body: TokenStream,
    fallback: TokenStream,
) -> TokenStream {
    let style = all.wire_style(context.item.transparent);
    let inits = all.all.iter().map(|field| {
        let (member, local) = (&field.member, local(field));
        match field.skip {
            true => {
                let default =
                    default(context, field).unwrap_or(quote!(::core::default::Default::default()));
                quote!(#member: #default)
            }
            false => quote!(#member: #local?),
        }
    });
    let value = quote!(#path { #(#inits),* });
    if style == Style::Unit {
        return quote!(__private::read_unit(__r, __n)?; #value);
    }
    let at = |index: usize| {
        if style == Style::Newtype {
            quote!(__private::At::whole(__n, __b))
        } else {
            quote!(__o.at(#index))
        }
    };
    let as_ref = |field: &Field| {
        let local = local(field);
        quote!(#local.as_ref())
    };
    let (mut reads, mut flattened, mut late) = (Vec::new(), Vec::new(), Vec::new());
    let mut doubted = Vec::new();
    for (index, field) in all.read().enumerate() {
        let (local, at) = (local(field), at(index));
        let read = one_field(context, field, style, at.clone());
        if field.flatten {
            reads.push(quote!(let mut #local = __private::None;));
            flattened.push(quote!(#index => #local = #read,));
        } else {
            reads.push(quote!(let #local = #read;));
        }
        if !field.common.doubts.is_empty() {
            doubted.push(doubts(&field.common, at.clone(), as_ref(field)));
        }
        let checks = validation::on_field(context, field, all, at, &as_ref);
        let is_late = field.flatten || validation::needs_siblings(field);
        if is_late { late.push(checks) } else { reads.push(checks) }
    }
    if !flattened.is_empty() {
        reads.push(quote!(for __f in __b.flatten_order() { match __f { #(#flattened)* _ => {} } }));
    }
    let count = all.read().count();
    let (open, close) = match style {
        Style::Newtype => (None, None),
        _ => (
            Some(
                quote!(let __private::Some(__o) = __private::open_fields::<#count>(__r, __n, __b) else { return #fallback };),
            ),
            Some(quote!(__private::close_fields(__r, &__o)?;)),
        ),
    };
    let issues = (!doubted.is_empty()).then(|| quote!(let __issues = __r.issue_count();));
    quote!(let __b = const { #body }; #issues #open #(#reads)* #(#late)* #close #(#doubted)* #value)
}

/// The code that reads and checks a single field, for an example. It evaluates to whether the field
/// could be read.
pub fn alone(
    context: &mut Context<'_>,
    field: &Field,
    all: &Fields,
    at: TokenStream,
) -> TokenStream {
    let read = one_field(context, field, Style::Newtype, at.clone());
    let value = |other: &Field| {
        let ty = &other.ty;
        if other.member == field.member {
            quote!(__field.as_ref())
        } else {
            quote!(__private::None::<&#ty>)
        }
    };
    let checks = validation::on_field(context, field, all, at, &value);
    quote!(let __field = #read; #checks __field.is_some())
}

/// An expression for the field's value, as an `Option`.
fn one_field(
    context: &mut Context<'_>,
    field: &Field,
    style: Style,
    at: TokenStream,
) -> TokenStream {
    let (ty, strategy) = (&field.ty, context.strategies.described(field));
    let (outer, at) = if field.hidden { (at, quote!(__hidden)) } else { (quote!(), at) };
    let inner = if field.is_quoted() { quote!(__at) } else { at.clone() };
    let mut read = match &field.with {
        Some(with) => {
            quote!(__private::read_field_with::<#strategy, #ty>(__r, #inner, |__json| #with(__json)))
        }
        None if style == Style::Tuple => {
            quote!(__private::read_tuple_field::<#strategy>(__r, #inner))
        }
        None => quote!(__private::read_field::<#strategy>(__r, #inner)),
    };
    if !field.json_rules.is_empty() {
        read = quote!(__private::read_and_check(__r, #inner, |__r| #read));
    }
    if field.is_quoted() {
        read = quote!(__private::quoted_field(__r, #at).and_then(|__at| #read));
    }
    if let Some(default) =
        default(context, field).filter(|_| !field.flatten && style != Style::Newtype)
    {
        let validate = defaults::nested(context, field, quote!(#at), quote!(&__default));
        read = quote!(if __private::takes_default(__r, #at) { let __default: #ty = #default; #validate __private::Some(__default) } else { #read });
    }
    if field.hidden {
        quote!({ let __hidden = __private::ignore_hidden(__r, #outer); #read })
    } else {
        read
    }
}
