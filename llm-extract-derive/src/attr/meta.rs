//! Helpers that parse the parts of an attribute.

use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token};

use crate::errors::Errors;

pub fn name(meta: &Meta) -> String {
    meta.path().to_token_stream().to_string()
}

/// The items in the brackets of `name(...)`.
pub fn items(meta: &Meta, errors: &mut Errors) -> Vec<Meta> {
    let parse = |list: &syn::MetaList| {
        list.parse_args_with(|input: ParseStream<'_>| input.parse_terminated(item, Token![,]))
    };
    errors.take(meta.require_list().and_then(parse)).into_iter().flatten().collect()
}

/// Parses a `Meta`, or `wire = Vec<u8>`, whose value is a type and would not parse as an
/// expression.
fn item(input: ParseStream<'_>) -> syn::Result<Meta> {
    let is_wire = input.cursor().ident().is_some_and(|(name, _)| name == "wire");
    if !is_wire || !input.peek2(Token![=]) || input.peek3(LitStr) {
        return input.parse();
    }
    let (path, eq_token) = (input.parse()?, input.parse()?);
    let value = Expr::Verbatim(input.parse::<syn::Type>()?.into_token_stream());
    Ok(Meta::NameValue(syn::MetaNameValue { path, eq_token, value }))
}

/// The items of every `#[group(...)]`.
pub fn all(attrs: &[Attribute], group: &str, errors: &mut Errors) -> Vec<Meta> {
    let ours = attrs.iter().filter(|attr| attr.path().is_ident(group));
    ours.flat_map(|attr| items(&attr.meta, errors)).collect()
}

pub fn as_string(expr: &Expr) -> Option<&LitStr> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Str(string), .. }) => Some(string),
        Expr::Group(group) => as_string(&group.expr),
        _ => None,
    }
}

pub fn string(expr: &Expr) -> syn::Result<LitStr> {
    as_string(expr)
        .cloned()
        .ok_or_else(|| syn::Error::new_spanned(expr, "expected a string in quotes"))
}

/// Parses a path, type or expression, which may be written with or without quotes.
pub fn code<T: Parse>(expr: &Expr) -> syn::Result<T> {
    as_string(expr).map_or_else(|| syn::parse2(expr.to_token_stream()), LitStr::parse)
}

pub fn value(meta: &Meta) -> syn::Result<&Expr> {
    meta.require_name_value().map(|pair| &pair.value)
}

/// A doc comment without its code blocks, which are for programmers and not for the model.
pub fn doc(attrs: &[Attribute]) -> String {
    let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let texts: Vec<_> =
        docs.filter_map(|attr| as_string(value(&attr.meta).ok()?).map(LitStr::value)).collect();
    let mut in_code = false;
    let text = texts.join("\n");
    let prose = text.lines().map(str::trim).filter(|line| {
        let is_fence = line.starts_with("```");
        in_code ^= is_fence;
        !is_fence && !in_code
    });
    prose.collect::<Vec<_>>().join("\n").trim().to_owned()
}
