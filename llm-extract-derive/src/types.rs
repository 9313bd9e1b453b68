//! Questions about a type that can be answered from its syntax alone.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, GenericArgument, Generics, Ident, Lit, PathArguments, Type, UnOp};

pub const NUMBERS: [&str; 14] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64",
];

/// A type without its parentheses, or the invisible group that a `macro_rules` argument is in.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The last name in a type's path, or an empty string.
pub fn name(ty: &Type) -> String {
    match bare(ty) {
        Type::Path(path) => {
            path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
        }
        _ => String::new(),
    }
}

pub fn is_primitive(ty: &Type) -> bool {
    let name = name(ty);
    ["String", "bool", "char"].iter().chain(&NUMBERS).any(|primitive| *primitive == name)
}

/// The type arguments of the last name in a type's path.
pub fn arguments(ty: &Type) -> impl Iterator<Item = &Type> {
    let last = if let Type::Path(path) = bare(ty) { path.path.segments.last() } else { None };
    let all = match last.map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(arguments)) => Some(&arguments.args),
        _ => None,
    };
    all.into_iter().flatten().filter_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}

/// The `T` of an `Option<T>`.
pub fn option_inner(ty: &Type) -> Option<&Type> {
    arguments(ty).next().filter(|_| name(ty) == "Option")
}

/// The type inside any `Option`s, and how many there are.
pub fn without_options(ty: &Type) -> (&Type, usize) {
    option_inner(ty).map_or((ty, 0), |inner| {
        let (core, count) = without_options(inner);
        (core, count + 1)
    })
}

/// The name of the type inside any `Option`s.
pub fn core_name(ty: &Type) -> String {
    name(without_options(ty).0)
}

fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(found) => found == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// Whether `name` is anywhere in a type or an expression.
pub fn names(code: &impl ToTokens, name: &str) -> bool {
    mentions(code.to_token_stream(), name)
}

/// The type parameters that a type mentions.
pub fn parameters<'a>(ty: &Type, generics: &'a Generics) -> Vec<&'a Ident> {
    let idents = generics.type_params().map(|parameter| &parameter.ident);
    idents.filter(|ident| names(ty, &ident.to_string())).collect()
}

pub fn is_generic(ty: &Type, generics: &Generics) -> bool {
    !parameters(ty, generics).is_empty()
        || generics.const_params().any(|parameter| names(ty, &parameter.ident.to_string()))
}

/// The value of a number that is written out.
pub fn literal(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.base10_digits().parse().ok(),
            Lit::Float(number) => number.base10_digits().parse().ok(),
            _ => None,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr).map(|n| -n),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}
