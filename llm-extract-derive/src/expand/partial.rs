//! Generates what streams need: `Codec::Draft`, `Codec::grow`, and the struct that
//! `#[llm(partial)]` asks for.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{Context, own_shape};
use crate::model::{Data, Field, Fields, Style};

#[derive(Default)]
pub struct Partial {
    /// The `Partial…` struct, which goes beside the user's type.
    pub definition: TokenStream,
    pub impls: TokenStream,
    /// The items that go in the impl of `Codec`.
    pub items: TokenStream,
}

pub fn partial(context: &mut Context<'_>) -> Partial {
    let item = context.item;
    if let (Some(_), Data::Struct(fields)) = (item.partial, &item.data) {
        match (fields.wire_style(item.transparent), fields.read().next()) {
            (Style::Named, _) => return named(context, fields),
            (Style::Newtype, Some(only)) if only.with.is_none() && !only.is_quoted() => {
                let inner = context.strategies.of_field(only);
                let grow = quote!(<#inner as __private::Codec>::grow(__r, __n, __draft));
                return Partial {
                    items: items(quote!(<#inner as __private::Codec>::Draft), grow),
                    ..Partial::default()
                };
            }
            _ => {}
        }
    }
    let grow = quote! {
        use __private::Fallback as _;
        __private::read_whole(__r, __n, __private::Probe::<Self>::TO_JSON, <Self as __private::Codec>::read)
    };
    Partial { items: items(quote!(__private::Whole<Self>), grow), ..Partial::default() }
}

/// `grow` is `inline` so that no code is generated for it in a program that does not stream.
fn items(draft: TokenStream, grow: TokenStream) -> TokenStream {
    quote! {
        type Draft = #draft;

        #[inline]
        fn grow(__r: &mut __private::Reader<'_>, __n: __private::Node, __draft: __private::Option<&mut <Self as __private::Codec>::Draft>) -> __private::Option<<Self as __private::Codec>::Draft> {
            #grow
        }
    }
}

fn named(context: &mut Context<'_>, fields: &Fields) -> Partial {
    let (item, private, shape) = (context.item, context.private, own_shape());
    let (vis, ident, name) = (&item.vis, &item.ident, format_ident!("Partial{}", item.ident));
    let fills: Vec<_> =
        fields.read().enumerate().map(|(index, field)| fill(context, index, field)).collect();
    let generics = &context.generics;
    let (_, arguments, bounds) = generics.split_for_impl();
    let definitions = fields.read().map(|field| {
        let (vis, member, ty) = (&field.vis, &field.member, &field.ty);
        let strategy = context.strategies.spelled_out(field);
        let draft = match field.with {
            Some(_) => quote!(#private::Whole<#ty>),
            None => quote!(<#strategy as #private::Codec>::Draft),
        };
        let doc = format!("What has arrived of `{}`.", field.names.wire);
        quote!(#[doc = #doc] #vis #member: ::core::option::Option<#draft>)
    });
    let marker = (!generics.params.is_empty())
        .then(|| quote!(__marker: ::core::marker::PhantomData<fn() -> #ident #arguments>));
    let doc = format!(
        "As much of a `{ident}` as a stream has given. It is provisional, and not validated."
    );
    let grow = quote! {
        __private::grow_object(__r, __n, const { #shape.body() }, __draft, |__r, __i, __child, __d| match __i { #(#fills,)* _ => false })
    };
    Partial {
        definition: quote!(#[doc = #doc] #[allow(dead_code, non_snake_case)] #vis struct #name #generics #bounds { #(#definitions,)* #marker }),
        impls: impls(context, &name, fields),
        items: items(quote!(#name #arguments), grow),
    }
}

fn fill(context: &mut Context<'_>, index: usize, field: &Field) -> TokenStream {
    let (member, strategy) = (&field.member, context.strategies.described(field));
    let fill = match &field.with {
        Some(with) => {
            quote!(__private::fill_with::<#strategy, _>(__r, __child, &mut __d.#member, |__json| #with(__json)))
        }
        None => quote!(__private::fill_field::<#strategy>(__r, __child, &mut __d.#member)),
    };
    match field.is_quoted() {
        true => quote!(#index => __private::fill_quoted(__r, __child, |__r, __child| #fill)),
        false => quote!(#index => #fill),
    }
}

/// The impls are written out, since `#[derive(Clone)]` would require `T: Clone` of each parameter.
fn impls(context: &Context<'_>, name: &syn::Ident, fields: &Fields) -> TokenStream {
    let (parameters, arguments, bounds) = context.generics.split_for_impl();
    let members: Vec<_> = fields.read().map(|field| &field.member).collect();
    let labels =
        members.iter().map(|member| member.to_token_stream().to_string().replace("r#", ""));
    let marker = (!context.generics.params.is_empty())
        .then(|| quote!(__marker: ::core::marker::PhantomData));
    let entries = fields.read().map(|field| {
        let (member, key) = (&field.member, &field.names.wire);
        let write = match field.flatten {
            true => quote!(__private::flatten_into(&mut __map, __v)),
            false => quote!(__private::SerializeMap::serialize_entry(&mut __map, #key, __v)),
        };
        quote!(if let __private::Some(__v) = &self.#member { #write?; })
    });
    let label = name.to_string();
    quote! {
        #[automatically_derived]
        impl #parameters ::core::default::Default for #name #arguments #bounds {
            fn default() -> Self {
                Self { #(#members: __private::None,)* #marker }
            }
        }

        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #name #arguments #bounds {
            fn clone(&self) -> Self {
                Self { #(#members: ::core::clone::Clone::clone(&self.#members),)* #marker }
            }
        }

        #[automatically_derived]
        impl #parameters ::core::fmt::Debug for #name #arguments #bounds {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __f.debug_struct(#label) #(.field(#labels, &self.#members))* .finish()
            }
        }

        #[automatically_derived]
        impl #parameters __private::Serialize for #name #arguments #bounds {
            fn serialize<__S: __private::Serializer>(&self, __s: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                let mut __map = __s.serialize_map(__private::None)?;
                #(#entries)*
                __private::SerializeMap::end(__map)
            }
        }
    }
}
