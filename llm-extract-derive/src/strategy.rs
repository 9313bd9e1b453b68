//! Picks the type that reads a field: the field's own containers, around a reader for each leaf.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, Generics, PathArguments, Type};

use crate::model::Field;
use crate::types;

/// The containers that are looked into, with how many of their arguments are read.
const CONTAINERS: [(&str, usize); 9] = [
    ("Option", 1),
    ("Box", 1),
    ("Arc", 1),
    ("Vec", 1),
    ("VecDeque", 1),
    ("BTreeSet", 1),
    ("HashSet", 1),
    ("BTreeMap", 2),
    ("HashMap", 2),
];

/// Common containers that serde reads, with how many of their arguments it reads. Another type's
/// argument may be only a marker, as in `Id<User>`.
const OPAQUE: [(&str, usize); 8] = [
    ("IndexMap", 2),
    ("IndexSet", 1),
    ("LinkedList", 1),
    ("BinaryHeap", 1),
    ("ArrayVec", 1),
    ("Result", 2),
    ("Either", 2),
    ("Mutex", 1),
];

fn arity(containers: &[(&str, usize)], ty: &Type) -> usize {
    let name = types::name(ty);
    containers.iter().find(|(container, _)| *container == name).map_or(0, |(_, count)| *count)
}

/// Rewrites each leaf of `ty`. `leaf` is also told the container that it is the key of.
pub fn map_leaves(
    ty: &Type,
    key_of: &str,
    leaf: &mut dyn FnMut(&Type, &str) -> TokenStream,
) -> Type {
    let (mut ty, name) = (types::bare(ty).clone(), types::name(ty));
    let count = arity(&CONTAINERS, &ty);
    let mut inner: Vec<&mut Type> = match &mut ty {
        Type::Array(array) => vec![&mut array.elem],
        Type::Slice(slice) => vec![&mut slice.elem],
        Type::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Type::Path(path) => match path.path.segments.last_mut().map(|last| &mut last.arguments) {
            Some(PathArguments::AngleBracketed(arguments)) => {
                let as_type = |argument| {
                    if let &mut GenericArgument::Type(ref mut ty) = argument {
                        Some(ty)
                    } else {
                        None
                    }
                };
                arguments.args.iter_mut().filter_map(as_type).take(count).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    if inner.is_empty() || inner.iter().any(|inner| types::name(inner) == "str") {
        return Type::Verbatim(leaf(&ty, key_of));
    }
    for (index, inner) in inner.iter_mut().enumerate() {
        **inner = map_leaves(inner, if index == 0 { &name } else { "" }, leaf);
    }
    ty
}

pub struct Strategies<'a> {
    private: &'a TokenStream,
    generics: &'a Generics,
    /// The leaves that may be foreign. Each is probed once, in an alias.
    probed: Vec<Type>,
}

impl<'a> Strategies<'a> {
    pub fn new(private: &'a TokenStream, generics: &'a Generics) -> Self {
        Self { private, generics, probed: Vec::new() }
    }

    /// A constant cannot ask about a generic type, so that must be native.
    fn is_native(&self, leaf: &Type) -> bool {
        types::is_primitive(leaf) || types::is_generic(leaf, self.generics)
    }

    /// Whether a constant of `Probe` is true for `ty`, as a const argument.
    pub fn probe(&self, ty: &Type, constant: &str) -> TokenStream {
        let (private, constant) = (self.private, format_ident!("{constant}"));
        quote!({ use #private::Fallback as _; #private::Probe::<#ty>::#constant })
    }

    fn auto(&self, leaf: &Type) -> TokenStream {
        let private = self.private;
        let (native, foreign) = (self.probe(leaf, "NATIVE"), self.probe(leaf, "FOREIGN"));
        quote!(#private::Auto<#leaf, { #private::pick(#native, #foreign) }>)
    }

    /// The strategy, for use beside [`Self::aliases`].
    pub fn of(&mut self, ty: &Type) -> Type {
        map_leaves(ty, "", &mut |leaf, _| {
            if self.is_native(leaf) {
                return leaf.to_token_stream();
            }
            let text = leaf.to_token_stream().to_string();
            let known =
                self.probed.iter().position(|known| known.to_token_stream().to_string() == text);
            let index = known.unwrap_or_else(|| {
                self.probed.push(leaf.clone());
                self.probed.len() - 1
            });
            format_ident!("__Leaf{index}").into_token_stream()
        })
    }

    /// The strategy, for use anywhere.
    pub fn spelled_out(&self, ty: &Type) -> Type {
        map_leaves(ty, "", &mut |leaf, _| {
            if self.is_native(leaf) { leaf.to_token_stream() } else { self.auto(leaf) }
        })
    }

    /// The type that describes a field. What a `with` function takes is free-form, unless `wire`
    /// says what it is or the field is a string.
    pub fn described(&mut self, field: &Field) -> Type {
        let is_string = types::core_name(&field.ty) == "String";
        match &field.wire {
            Some(wire) => self.of(wire),
            None if field.with.is_none() || is_string => self.of(&field.ty),
            None => Type::Verbatim(quote!(__private::Value)),
        }
    }

    /// Refuses a leaf that serde would read, if that would skip the checks of a derived type.
    fn hidden_checks(&self, leaf: &Type) -> TokenStream {
        let mut held = Vec::from_iter(types::arguments(leaf).next().map(|_| leaf.clone()));
        for argument in types::arguments(leaf).take(arity(&OPAQUE, leaf)) {
            map_leaves(argument, "", &mut |inner, _| {
                held.push(inner.clone());
                quote!()
            });
        }
        let (native, foreign) = (self.probe(leaf, "NATIVE"), self.probe(leaf, "FOREIGN"));
        let refusal = |inner: &Type| {
            let (name, checked) = (types::name(inner), self.probe(inner, "CHECKED"));
            let message = format!(
                "serde would read this field, and skip the checks of `{name}`; use a standard list \
                 or map, or wrap in `Foreign` the type that serde is to read"
            );
            quote_spanned!(leaf.span()=> ::core::assert!((#native) || !#foreign || !#checked, #message);)
        };
        held.iter().map(refusal).collect()
    }

    /// The aliases, and for each the one place where a type that cannot be read is an error.
    pub fn aliases(&self) -> TokenStream {
        let alias = |(index, leaf): (usize, &Type)| {
            let (alias, auto) =
                (format_ident!("__Leaf{index}", span = leaf.span()), self.auto(leaf));
            let check = quote_spanned!(leaf.span()=> __private::assert_readable::<#alias>(););
            let hidden = self.hidden_checks(leaf);
            quote!(type #alias = #auto; const _: () = { #check #hidden };)
        };
        self.probed.iter().enumerate().map(alias).collect()
    }
}
