//! Generates stub impls for a type that has errors, so that each use of the type does not give
//! another error.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Path};

pub fn expand(input: &DeriveInput, krate: &Path, error: Option<syn::Error>) -> TokenStream {
    let (ident, errors) = (&input.ident, error.map(syn::Error::into_compile_error));
    let mut generics = crate::bound::shareable(&input.generics);
    generics.make_where_clause().predicates.push(syn::parse_quote!(Self: 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #errors
        const _: () = {
            use #krate::__private::{self, None, Option};

            impl #parameters __private::Describe for #ident #arguments #bounds {
                const ID: ::core::primitive::u64 = 0;
                type Description<__D: __private::Depth> = ();
            }

            impl #parameters __private::Codec for #ident #arguments #bounds {
                type Decoded = Self;
                type Draft = ();

                fn read(_: &mut __private::Reader<'_>, _: __private::Node) -> Option<Self> {
                    None
                }

                fn grow(_: &mut __private::Reader<'_>, _: __private::Node, _: Option<&mut ()>) -> Option<()> {
                    None
                }
            }
        };
    }
}
