//! The constant that describes the type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Context, option, validation};
use crate::model::{Common, Data, Field, Fields, Fill, Style, Tagging, Variant};
use crate::types;

/// Differs for each type in a program, and for each instance of a generic one.
pub fn id(context: &Context<'_>) -> TokenStream {
    let item = context.item;
    // Types that one macro call makes in one module share a position, but not their fields.
    let name = item.fields().fold(item.ident.to_string(), |name, field| name + &field.names.wire);
    let mut id =
        quote!(__private::hash(::core::concat!(::core::module_path!(), ::core::line!(), #name)));
    let bounds = context.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    for predicate in bounds {
        if let syn::WherePredicate::Type(predicate) = predicate
            && predicate.bounds.to_token_stream().to_string().ends_with("LlmOutput")
        {
            let argument = &predicate.bounded_ty;
            id = quote!(__private::mix(#id, <#argument as __private::Describe>::ID));
        }
    }
    id
}

pub fn shape(context: &mut Context<'_>) -> TokenStream {
    let item = context.item;
    let body = match (&item.conversion, &item.data) {
        (Some(conversion), _) => {
            let from = context.strategies.of(&conversion.from);
            let plain = quote!(__private::Field::new("", __private::Link::to::<#from, __D>()));
            let details = option(converted_details(&item.data));
            quote!(__private::Body::Converted(__private::Field { details: #details, ..#plain }))
        }
        (None, Data::Struct(fields)) => body(context, fields),
        (None, Data::Enum(tagging, variants)) => enumeration(context, tagging, variants),
    };
    let (name, doc, details) =
        (&item.name, &item.common.doc, option(details(&item.common, rules(&item.common, None))));
    let has_checks = item.has_checks();
    let has_rule =
        !item.common.rules.is_empty() || item.fields().any(|field| !field.common.rules.is_empty());
    quote! {
        &__private::Shape::Named(__private::Named {
            id: <Self as __private::Describe>::ID,
            type_id: ::core::any::TypeId::of::<Self>(),
            name: #name,
            doc: #doc,
            details: #details,
            has_rule: #has_rule,
            has_checks: #has_checks,
            body: #body,
        })
    }
}

fn enumeration(context: &mut Context<'_>, tagging: &Tagging, variants: &[Variant]) -> TokenStream {
    let tagging = match tagging {
        Tagging::External => quote!(External),
        Tagging::Internal(tag) => quote!(Internal { tag: #tag }),
        Tagging::Adjacent(tag, content) => quote!(Adjacent { tag: #tag, content: #content }),
    };
    let deny_unknown = context.item.deny_unknown;
    let variants = variants.iter().filter(|variant| !variant.skip).map(|variant| {
        let Variant { names, doc, untagged, other, fields, .. } = variant;
        let (name, aliases, body) = (&names.wire, &names.aliases, body(context, fields));
        quote!(__private::Variant { name: #name, aliases: &[#(#aliases),*], doc: #doc, untagged: #untagged, other: #other, body: #body })
    });
    quote! {
        __private::Body::Enum(__private::Enum {
            tagging: __private::Tagging::#tagging,
            variants: &[#(#variants),*],
            deny_unknown: #deny_unknown,
        })
    }
}

fn body(context: &mut Context<'_>, fields: &Fields) -> TokenStream {
    let item = context.item;
    let each: Vec<_> = fields.read().map(|one| field(context, one, fields)).collect();
    let (deny_unknown, has_flatten) = (item.deny_unknown, fields.read().any(|field| field.flatten));
    let name = &item.name;
    let tag = option(item.struct_tag.as_ref().map(|key| quote!((#key, #name))));
    match fields.wire_style(item.transparent) {
        Style::Unit => quote!(__private::Body::Unit),
        Style::Newtype if item.transparent => quote!(__private::Body::Transparent(#(#each)*)),
        Style::Newtype => quote!(__private::Body::Newtype(#(#each)*)),
        Style::Tuple => quote!(__private::Body::Tuple(&[#(#each),*])),
        Style::Named => quote! {
            __private::Body::Object(__private::Object { fields: &[#(#each),*], deny_unknown: #deny_unknown, has_flatten: #has_flatten, tag: #tag })
        },
    }
}

fn field(context: &mut Context<'_>, field: &Field, siblings: &Fields) -> TokenStream {
    let (name, aliases, doc) = (&field.names.wire, &field.names.aliases, &field.common.doc);
    let strategy = context.strategies.described(field);
    let presence = match (&field.default, &context.item.default) {
        _ if field.flatten && field.is_required() => Some(quote!(FlattenValue)),
        _ if field.flatten => Some(quote!(Flatten)),
        _ if field.is_required() => Some(quote!(Value)),
        (Some(Fill::Trait), _) | (None, Some(Fill::Trait)) => Some(quote!(Default)),
        (Some(_), _) | (_, Some(_)) => Some(quote!(DefaultFn)),
        (None, None) => field.with.as_ref().map(|_| quote!(Key)),
    };
    let own_rules = match field.is_converted() {
        true => later_rules(field, siblings, ""),
        false => rules(&field.common, Some(siblings)),
    };
    let overrides = [
        (!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])),
        (!doc.is_empty()).then(|| quote!(doc: #doc)),
        presence.map(|presence| quote!(presence: __private::Presence::#presence)),
        details(&field.common, own_rules).map(|details| quote!(details: __private::Some(#details))),
        field.grounded.map(|_| quote!(grounded: true)),
        field.with.as_ref().map(|_| quote!(has_function: true)),
    ];
    let overrides: Vec<_> = overrides.into_iter().flatten().collect();
    let plain = quote!(__private::Field::new(#name, __private::Link::to::<#strategy, __D>()));
    if overrides.is_empty() { plain } else { quote!(__private::Field { #(#overrides,)* ..#plain }) }
}

fn details(common: &Common, rules: TokenStream) -> Option<TokenStream> {
    let examples = &common.examples;
    (!rules.is_empty() || !examples.is_empty())
        .then(|| quote!(|__d| { #rules #(__d.example(&(#examples));)* }))
}

fn described(common: &Common, siblings: Option<&Fields>) -> Vec<TokenStream> {
    common.validations.iter().flat_map(|rule| validation::described(rule, siblings)).collect()
}

fn rules(common: &Common, siblings: Option<&Fields>) -> TokenStream {
    let rules = described(common, siblings);
    quote!(#(__d.rule(#rules);)*)
}

/// A conversion may change the unit or the kind, so these must not constrain the reply.
fn later_rules(field: &Field, siblings: &Fields, subject: &str) -> TokenStream {
    let is_string = types::core_name(&field.ty) == "String";
    let unit = if is_string { "character" } else { "item" };
    let rules = described(&field.common, Some(siblings));
    quote!(#(__d.later(#subject, #unit, #rules);)*)
}

/// The rules on the fields of a struct that is made by `from` or `try_from`.
fn converted_details(data: &Data) -> Option<TokenStream> {
    let Data::Struct(fields) = data else { return None };
    let one = |field: &Field| {
        let subject = (fields.all.len() > 1).then(|| format!("{}: ", field.names.wire));
        later_rules(field, fields, &subject.unwrap_or_default())
    };
    details(&Common::default(), fields.read().map(one).collect())
}
