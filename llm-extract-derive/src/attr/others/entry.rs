//! Parses the items of a `schemars` or `garde` attribute. `syn::Meta` cannot hold some of them,
//! such as `!rename` and `if(..)`.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, Token};

/// `name`, `name = value` or `name(arguments)`.
pub struct Entry {
    pub ident: Ident,
    /// The name, including a leading `!` if there is one.
    pub name: String,
    pub value: Option<Expr>,
    pub arguments: TokenStream,
}

impl Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let not = input.parse::<Option<Token![!]>>()?.into_token_stream();
        let ident = Ident::parse_any(input)?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        let group = input.parse::<Option<Group>>()?;
        let arguments = group.filter(|group| group.delimiter() != Delimiter::None);
        let arguments = arguments.map(|group| group.stream()).unwrap_or_default();
        Ok(Self { name: format!("{not}{ident}"), ident, value, arguments })
    }

    fn list(tokens: TokenStream) -> Option<Vec<Self>> {
        let list = |input: ParseStream<'_>| input.parse_terminated(Self::parse, Token![,]);
        Some(list.parse2(tokens).ok()?.into_iter().collect())
    }

    /// The items of every `#[group(...)]`. An attribute that cannot be parsed becomes a single item
    /// named `group`, so that it is refused and not ignored.
    pub fn all(attrs: &[Attribute], group: &str) -> Vec<Self> {
        let items = |attr: &Attribute| {
            let ident = attr.path().get_ident().filter(|ident| *ident == group)?.clone();
            let tokens = attr.meta.require_list().ok()?.tokens.clone();
            let arguments = TokenStream::new();
            let whole = || vec![Self { ident, name: group.to_owned(), value: None, arguments }];
            Some(Self::list(tokens).unwrap_or_else(whole))
        };
        attrs.iter().filter_map(items).flatten().collect()
    }

    pub fn inner(&self) -> Option<Vec<Self>> {
        Self::list(self.arguments.clone())
    }

    /// The `x` of `name(x)`, `name(key = x)` or `name = x`.
    pub fn only_value(&self) -> Option<Expr> {
        match self.value.clone().or_else(|| syn::parse2(self.arguments.clone()).ok())? {
            Expr::Assign(pair) => Some(*pair.right),
            value => Some(value),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let text =
            |it: &Self| format!("{} {} {}", it.name, it.value.to_token_stream(), it.arguments);
        text(self) == text(other)
    }
}
