//! Generates the constant `Shape` that describes the type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Context, json_rules, option, own_shape, read, validation};
use crate::model::{Common, Data, DefaultSource, Field, Fields, Style, Tagging, Variant};
use crate::types;

/// The type's id, which differs for each type in a program and for each instance of a generic one.
pub fn id(context: &Context<'_>) -> TokenStream {
    let item = context.item;
    // Types made by one macro call share a module and a line, so their fields' names are added.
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
        (None, Data::Struct(fields)) => body(context, fields, None),
        (None, Data::Enum(tagging, variants)) => enumeration(context, tagging, variants),
    };
    let read_back = || {
        quote!(__private::read_back::<Self>(__json, |__r, __n| <Self as __private::Codec>::read(
            __r, __n
        )
        .is_some()))
    };
    let (name, doc) = (&item.name, &item.common.doc);
    let details = option(details(&item.common, rules(&item.common, None), read_back));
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
    let variants = variants.iter().filter(|variant| !variant.skip).enumerate().map(|(index, variant)| {
        let Variant { names, doc, untagged, other, hidden, fields, .. } = variant;
        let (name, aliases, body) = (&names.wire, &names.aliases, body(context, fields, Some(index)));
        quote!(__private::Variant { name: #name, aliases: &[#(#aliases),*], doc: #doc, untagged: #untagged, other: #other, hidden: #hidden, body: #body })
    });
    quote! {
        __private::Body::Enum(__private::Enum {
            tagging: __private::Tagging::#tagging,
            variants: &[#(#variants),*],
            deny_unknown: #deny_unknown,
        })
    }
}

/// The `Body` of a struct, or of the variant at index `variant`.
fn body(context: &mut Context<'_>, fields: &Fields, variant: Option<usize>) -> TokenStream {
    let item = context.item;
    let (shape, variant) = (own_shape(), variant.iter());
    let body = quote!(#shape.body() #(.variant(#variant))*);
    let at = |index: usize| quote!(__private::At::alone(__n, #body, #index));
    let each = fields.read().enumerate().map(|(index, one)| field(context, one, fields, at(index)));
    let each: Vec<_> = each.collect();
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

fn field(
    context: &mut Context<'_>,
    field: &Field,
    siblings: &Fields,
    at: TokenStream,
) -> TokenStream {
    let (name, aliases, doc) = (&field.names.wire, &field.names.aliases, &field.common.doc);
    let strategy = context.strategies.described(field);
    let presence = match (&field.default, &context.item.default) {
        _ if field.flatten && field.is_required() => Some(quote!(FlattenValue)),
        _ if field.flatten => Some(quote!(Flatten)),
        _ if field.is_required() => Some(quote!(Value)),
        (Some(_), _) | (_, Some(_)) if field.is_patch() => Some(quote!(Patch)),
        (Some(DefaultSource::Trait), _) | (None, Some(DefaultSource::Trait)) => {
            Some(quote!(Default))
        }
        (Some(_), _) | (_, Some(_)) => Some(quote!(DefaultFn)),
        (None, None) => field.with.as_ref().map(|_| quote!(Key)),
    };
    let own_rules = match field.is_converted() {
        true => converted_rules(field, siblings, ""),
        false => rules(&field.common, Some(siblings)),
    };
    let details = details(&field.common, own_rules, || {
        let read = read::alone(context, field, siblings, at);
        quote!(__private::read_back::<#strategy>(__json, |__r, __n| { #read }))
    });
    let overrides = [
        (!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])),
        (!doc.is_empty()).then(|| quote!(doc: #doc)),
        presence.map(|presence| quote!(presence: __private::Presence::#presence)),
        details.map(|details| quote!(details: __private::Some(#details))),
        json_rules::rules(context, field).map(|it| quote!(json_rules: __private::Some(#it))),
        field.hidden.then(|| quote!(hidden: true)),
        (field.grounded.is_some() || !field.is_compared).then(|| marks(field)),
        field.with.as_ref().map(|_| quote!(has_function: true)),
    ];
    let overrides: Vec<_> = overrides.into_iter().flatten().collect();
    let plain = quote!(__private::Field::new(#name, __private::Link::to::<#strategy, __D>()));
    if overrides.is_empty() { plain } else { quote!(__private::Field { #(#overrides,)* ..#plain }) }
}

fn marks(field: &Field) -> TokenStream {
    let (is_quoted, is_compared) = (field.is_quoted(), field.is_compared);
    let is_copied = field.grounded.is_some() && !is_quoted;
    let (is_soft, decimals) = field.grounded.map_or((false, 0), |it| (it.is_soft, it.decimals));
    quote! {
        marks: __private::Marks { is_copied: #is_copied, is_quoted: #is_quoted, is_soft: #is_soft, decimals: #decimals, is_compared: #is_compared }
    }
}

/// The closure that fills in a `Details`, if there is anything to fill in. `read_back` generates
/// the code that reads an example's `__json`.
fn details(
    common: &Common,
    mut calls: TokenStream,
    read_back: impl FnOnce() -> TokenStream,
) -> Option<TokenStream> {
    let Common { title, description, samples, examples, .. } = common;
    let (title, description) = (title.iter(), description.iter());
    calls.extend(quote!(#(__d.title(#title);)* #(__d.description(#description);)* #(__d.sample(&(#samples));)*));
    if !examples.is_empty() {
        let read_back = read_back();
        calls.extend(quote!(let __read_back = |__json: &::core::primitive::str| #read_back; #(__d.example(&(#examples), __read_back);)*));
    }
    (!calls.is_empty()).then(|| quote!(|__d| { #calls }))
}

fn described(common: &Common, siblings: Option<&Fields>) -> Vec<TokenStream> {
    common.validations.iter().flat_map(|rule| validation::described(rule, siblings)).collect()
}

fn rules(common: &Common, siblings: Option<&Fields>) -> TokenStream {
    let rules = described(common, siblings);
    quote!(#(__d.rule(#rules);)*)
}

/// The rules of a converted field, which are only described to the model. As a keyword, `min = 100`
/// on cents that are converted from dollars would wrongly limit the dollars.
fn converted_rules(field: &Field, siblings: &Fields, subject: &str) -> TokenStream {
    let is_string = types::core_name(&field.ty) == "String";
    let unit = if is_string { "character" } else { "item" };
    let rules = described(&field.common, Some(siblings));
    quote!(#(__d.converted_rule(#subject, #unit, #rules);)*)
}

/// The rules on the fields of a struct that is made by `from` or `try_from`.
fn converted_details(data: &Data) -> Option<TokenStream> {
    let Data::Struct(fields) = data else { return None };
    let one = |field: &Field| {
        let subject = (fields.all.len() > 1).then(|| format!("{}: ", field.names.wire));
        converted_rules(field, fields, &subject.unwrap_or_default())
    };
    details(&Common::default(), fields.read().map(one).collect(), TokenStream::new)
}
