//! Picks the type that reads a field, which is called its strategy. For `Vec<Url>` it is a `Vec` of
//! a type that reads `Url` natively or through serde, whichever that type supports.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, Generics, PathArguments, Type};

use crate::model::Field;
use crate::types;

/// The containers that this crate reads itself, each with the number of its type arguments that
/// hold data. Any other type is a leaf.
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

/// Replaces each leaf of `ty` with the result of `leaf`. If a leaf is a container's first argument,
/// `leaf` is also given that container's name.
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

pub fn leaves(ty: &Type) -> Vec<Type> {
    let mut leaves = Vec::new();
    map_leaves(ty, "", &mut |leaf, _| {
        leaves.push(leaf.clone());
        quote!()
    });
    leaves
}

/// Picks the strategies for one type's fields, and remembers the aliases that they need.
pub struct Strategies<'a> {
    private: &'a TokenStream,
    generics: &'a Generics,
    /// The leaves that may be foreign. Each is probed once, in an alias.
    probed: Vec<Type>,
    /// The types of the fields that have a stand-in, which is a schema from `#[schemars(with)]`.
    /// Each has the condition under which the stand-in is used.
    standing_in: Vec<(Type, TokenStream)>,
}

impl<'a> Strategies<'a> {
    pub fn new(private: &'a TokenStream, generics: &'a Generics) -> Self {
        Self { private, generics, probed: Vec::new(), standing_in: Vec::new() }
    }

    /// A probe is a constant, which cannot name a type parameter. So a generic leaf must be native.
    fn is_native(&self, leaf: &Type) -> bool {
        types::is_primitive(leaf) || types::is_generic(leaf, self.generics)
    }

    /// The code that reads one of `Probe`'s constants for `ty`. It can be used as a const argument.
    pub fn probe(&self, ty: &Type, constant: &str) -> TokenStream {
        let (private, constant) = (self.private, format_ident!("{constant}"));
        quote!({ use #private::Fallback as _; #private::Probe::<#ty>::#constant })
    }

    /// An expression that is true if, for each leaf of `ty`, at least one of `Probe`'s `constants`
    /// is true.
    pub fn all_leaves(&self, ty: &Type, constants: &[&str]) -> TokenStream {
        let probed = leaves(ty).into_iter().filter(|leaf| !self.is_native(leaf)).map(|leaf| {
            let probes = constants.iter().map(|constant| self.probe(&leaf, constant));
            quote!((false #(|| #probes)*))
        });
        quote!(true #(&& #probed)*)
    }

    fn auto(&self, leaf: &Type) -> TokenStream {
        let private = self.private;
        let (native, foreign) = (self.probe(leaf, "NATIVE"), self.probe(leaf, "FOREIGN"));
        quote!(#private::Auto<#leaf, { #private::pick(#native, #foreign) }>)
    }

    /// The strategy for `ty`. It uses the type aliases of [`Self::aliases`], so they must be in
    /// scope.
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

    /// A field's stand-in, and the condition that it is needed and can be used.
    fn stand_in(&self, field: &Field) -> Option<(TokenStream, TokenStream)> {
        let (ty, private, with) = (&field.ty, self.private, field.stand_in.as_ref()?);
        if types::is_generic(ty, self.generics) || leaves(ty).iter().all(types::is_primitive) {
            return None;
        }
        // An `Option` stays outside, where the schema's builder sees that the key may be left out.
        let inner = types::option_inner(ty);
        let (core, with) =
            (inner.unwrap_or(ty), inner.and(types::option_inner(with)).unwrap_or(with));
        // A `Box` has the schema of its content, which may then be unsized.
        let with: Type = match with {
            Type::Infer(_) => syn::parse_quote!(#private::Value),
            _ => syn::parse_quote!(#private::Box<#with>),
        };
        let stand_in = quote!(#private::StandIn<#core, #with>);
        let stand_in = if inner.is_some() { quote!(#private::Option<#stand_in>) } else { stand_in };
        let readable = self.all_leaves(ty, &["NATIVE", "FOREIGN"]);
        let (reads, describes) = (self.probe(core, "DESERIALIZE"), self.probe(&with, "SCHEMA"));
        Some((stand_in, quote!(!(#readable) && #reads && #describes)))
    }

    /// The strategy of a field with no `with` function. It uses no aliases, so it is valid
    /// anywhere.
    pub fn spelled_out(&self, field: &Field) -> Type {
        let own = map_leaves(&field.ty, "", &mut |leaf, _| {
            if self.is_native(leaf) { leaf.to_token_stream() } else { self.auto(leaf) }
        });
        let private = self.private;
        self.stand_in(field).map_or(own.clone(), |(stand_in, is_used)| {
            Type::Verbatim(quote!(#private::Either<{ #is_used }, #stand_in, #own>))
        })
    }

    /// The strategy of a field with no `with` function, where the aliases are in scope.
    pub fn of_field(&mut self, field: &Field) -> Type {
        let Some((_, is_used)) = self.stand_in(field) else { return self.of(&field.ty) };
        if self.standing_in.iter().all(|(_, known)| known.to_string() != is_used.to_string()) {
            self.standing_in.push((field.ty.clone(), is_used));
        }
        self.spelled_out(field)
    }

    /// The type that gives a field its schema. The input of a `with` function is free-form, unless
    /// `wire` names its type, or the field is a string or a patch of a primitive.
    pub fn described(&mut self, field: &Field) -> Type {
        let core = types::without_options(&field.ty).0;
        let is_known =
            types::name(core) == "String" || field.is_patch() && types::is_primitive(core);
        match &field.wire {
            Some(wire) => self.of(wire),
            None if field.with.is_none() => self.of_field(field),
            None if is_known => self.of(&field.ty),
            None => Type::Verbatim(quote!(__private::Value)),
        }
    }

    /// Refuses a leaf that serde would read, if that would skip the checks of a derived type.
    /// `is_standing_in` is the condition that serde reads the whole field.
    fn hidden_checks(&self, leaf: &Type, is_standing_in: Option<&TokenStream>) -> TokenStream {
        let may_hold = is_standing_in.is_some() || types::arguments(leaf).next().is_some();
        let mut held = Vec::from_iter(may_hold.then(|| leaf.clone()));
        for argument in types::arguments(leaf).take(arity(&OPAQUE, leaf)) {
            held.extend(leaves(argument));
        }
        let (native, foreign) = (self.probe(leaf, "NATIVE"), self.probe(leaf, "FOREIGN"));
        let has_arguments = types::arguments(leaf).next().is_some();
        let is_standing_in = is_standing_in.into_iter();
        let by_serde = quote!(#has_arguments && !#native && #foreign #(|| #is_standing_in)*);
        let refusal = |inner: &Type| {
            let (name, checked) = (types::name(inner), self.probe(inner, "CHECKED"));
            let message = format!(
                "serde would read this field, and skip the checks of `{name}`; use a standard list \
                 or map, or wrap in `Foreign` the type that serde is to read"
            );
            quote_spanned!(leaf.span()=> ::core::assert!(!(#by_serde) || !#checked, #message);)
        };
        held.iter().map(refusal).collect()
    }

    /// Defines the aliases. Each comes with an assertion, which is the only compile error if its
    /// type cannot be read.
    pub fn aliases(&self) -> TokenStream {
        let alias = |(index, leaf): (usize, &Type)| {
            let (alias, auto) =
                (format_ident!("__Leaf{index}", span = leaf.span()), self.auto(leaf));
            let check = quote_spanned!(leaf.span()=> __private::assert_readable::<#alias>(););
            let hidden = self.hidden_checks(leaf, None);
            quote!(type #alias = #auto; const _: () = { #check #hidden };)
        };
        let unless_standing_in = |(ty, is_used): &(Type, TokenStream)| {
            let checks = leaves(ty).into_iter().filter(|leaf| !self.is_native(leaf)).map(|leaf| {
                let (fine, auto) = (self.auto(&syn::parse_quote!(())), self.auto(&leaf));
                let alias = format_ident!("__Leaf", span = leaf.span());
                let check = quote_spanned!(leaf.span()=> __private::assert_readable::<#alias>(););
                let hidden = self.hidden_checks(&leaf, Some(is_used));
                quote!(const _: () = { type #alias = __private::Either<{ #is_used }, #fine, #auto>; #check #hidden };)
            });
            checks.collect::<TokenStream>()
        };
        let aliases = self.probed.iter().enumerate().map(alias);
        aliases.chain(self.standing_in.iter().map(unless_standing_in)).collect()
    }
}
