//! Generates the impls. `valid` has checked the type, so nothing here can fail.

mod business;
mod checks;
mod defaults;
mod json_rules;
mod partial;
mod read;
mod shape;
mod validation;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Generics, Path, parse_quote};

use crate::model::Item;
use crate::strategy::Strategies;

/// What every stage of the expansion needs.
struct Context<'a> {
    item: &'a Item,
    /// The full path of the runtime's private module. Inside the impls it is `__private`.
    private: &'a TokenStream,
    generics: Generics,
    strategies: Strategies<'a>,
}

pub fn expand(item: &Item, krate: &Path) -> TokenStream {
    let private = &quote!(#krate::__private);
    let mut generics = crate::bound::bounded(item, private);
    let readable = crate::bound::assume_readable(item, &mut generics, private);
    let mut context =
        Context { item, private, generics, strategies: Strategies::new(private, &item.generics) };
    let (id, shape) = (shape::id(&context), shape::shape(&mut context));
    let (read, rules) = (read::read(&mut context), business::rules(&mut context));
    let validate = defaults::validate(&mut context);
    let partial::Partial { definition, impls, items } = partial::partial(&mut context);
    let (aliases, checks) = (context.strategies.aliases(), checks::checks(item));

    let ident = &item.ident;
    let (parameters, arguments, bounds) = context.generics.split_for_impl();
    let errors = json_rules::errors(&context);
    let checked = item.needs_own_reader.then(|| {
        let (parameters, arguments, bounds) = item.generics.split_for_impl();
        quote!(impl #parameters __private::Checked for #ident #arguments #bounds {})
    });
    let mut at_depth = context.generics.clone();
    at_depth.params.push(parse_quote!(__D: __private::Depth));
    let (at_depth, ..) = at_depth.split_for_impl();
    quote! {
        #definition

        const _: () = {
            use #krate::__private;
            #aliases

            #[automatically_derived]
            impl #parameters __private::Describe for #ident #arguments #bounds {
                const ID: ::core::primitive::u64 = #id;
                type Description<__D: __private::Depth> = Self;
            }

            #[automatically_derived]
            impl #at_depth __private::ShapeAt<__D> for #ident #arguments #bounds {
                const SHAPE: &'static __private::Shape = #shape;
            }

            #[automatically_derived]
            impl #parameters __private::Codec for #ident #arguments #bounds {
                type Decoded = Self;

                fn read(__r: &mut __private::Reader<'_>, __n: __private::Node) -> __private::Option<Self> {
                    #read
                }

                #rules
                #validate
                #items
            }

            #checked
            #impls
            #checks
            #readable
            #errors
        };
    }
}

/// Points errors at the user's token, while names still resolve as the derive's own.
fn located(span: Span) -> Span {
    Span::call_site().located_at(span)
}

fn option<T: quote::ToTokens>(value: Option<T>) -> TokenStream {
    value.map_or_else(|| quote!(__private::None), |value| quote!(__private::Some(#value)))
}

/// The type's shape, as an expression.
fn own_shape() -> TokenStream {
    quote!(__private::shape_of::<Self, __private::Zero>())
}
