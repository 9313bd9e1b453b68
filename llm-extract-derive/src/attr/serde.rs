//! `#[serde(...)]`, read by serde's own code. No other module sees that crate's types.

use std::collections::BTreeSet;

use proc_macro2::Span;
use serde_derive_internals::attr::{self, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast};
use syn::{DeriveInput, Generics, Ident};

use super::{Place, llm, others, own, serde_names};
use crate::errors::Errors;
use crate::model::{
    Common, Conversion, Data, DefaultSource, Field, Fields, Item, Names, Style, Tagging, Variant,
};

pub fn item(
    input: &DeriveInput,
    common: Common,
    options: llm::Options,
    errors: &mut Errors,
) -> Option<Item> {
    if let syn::Data::Union(data) = &input.data {
        errors.at(data.union_token, "`LlmOutput` cannot be derived for a union; use an enum");
        return None;
    }
    let mut input = input.clone();
    serde_names::screen(&mut input, errors);
    serde_derive_internals::replace_receiver(&mut input);
    let (context, private) = (Ctxt::new(), Ident::new("__private", Span::call_site()));
    let container = ast::Container::from_ast(&context, &input, Derive::Deserialize, &private);
    errors.take(context.check());
    let ast::Container { attrs, data, .. } = &container?;
    let conversion = |from: Option<&syn::Type>, fallible| {
        from.cloned().map(|from| Conversion { from, fallible })
    };
    let variants = if let ast::Data::Enum(variants) = data { &variants[..] } else { &[] };
    let bounds = (variants.iter().map(|variant| variant.attrs.de_bound()))
        .chain(data.all_fields().map(|field| field.attrs.de_bound()))
        .chain([attrs.de_bound()]);
    let (bounds, generics) = (bounds.flatten().flatten().cloned().collect(), &input.generics);
    let data = match data {
        ast::Data::Struct(style, all) => {
            Data::Struct(fields(*style, all, attrs.transparent(), generics, errors))
        }
        ast::Data::Enum(variants) => {
            let tagging = match attrs.tag() {
                TagType::External | TagType::None => Tagging::External,
                TagType::Internal { tag } => Tagging::Internal(tag.clone()),
                TagType::Adjacent { tag, content } => {
                    Tagging::Adjacent(tag.clone(), content.clone())
                }
            };
            let untagged = matches!(attrs.tag(), TagType::None);
            Data::Enum(
                tagging,
                variants.iter().map(|v| variant(v, untagged, generics, errors)).collect(),
            )
        }
    };
    let struct_tag = match (&data, attrs.tag()) {
        (Data::Struct(_), TagType::Internal { tag }) => Some(tag.clone()),
        _ => None,
    };
    Some(Item {
        struct_tag,
        ident: input.ident.clone(),
        vis: input.vis.clone(),
        generics: input.generics.clone(),
        name: attrs.name().deserialize_name().value.clone(),
        common,
        checks: options.checks,
        partial: options.partial,
        deny_unknown: attrs.deny_unknown_fields(),
        transparent: attrs.transparent(),
        default: fill(attrs.default()),
        conversion: conversion(attrs.type_from(), false)
            .or(conversion(attrs.type_try_from(), true)),
        bounds,
        data,
        unchecked: Vec::new(),
        needs_own_reader: false,
    })
}

fn fill(default: &attr::Default) -> Option<DefaultSource> {
    match default {
        attr::Default::None => None,
        attr::Default::Default => Some(DefaultSource::Trait),
        attr::Default::Path(path) => Some(DefaultSource::Function(path.clone())),
    }
}

fn names(name: &MultiName, aliases: &BTreeSet<Name>) -> Names {
    let Name { value: wire, span } = name.deserialize_name().clone();
    let aliases =
        aliases.iter().map(|alias| alias.value.clone()).filter(|alias| *alias != wire).collect();
    Names { wire, aliases, span }
}

fn variant(
    variant: &ast::Variant<'_>,
    untagged: bool,
    generics: &Generics,
    errors: &mut Errors,
) -> Variant {
    let attrs = &variant.attrs;
    let (common, _) = own(&variant.original.attrs, Place::Variant, errors);
    let mut fields = fields(variant.style, &variant.fields, false, generics, errors);
    match (attrs.deserialize_with(), fields.all.as_mut_slice()) {
        (None, _) => {}
        (Some(with), [only]) if fields.style == Style::Newtype => only.with = Some(with.clone()),
        (Some(with), _) => errors
            .at(with, "on a variant, this needs exactly one unnamed field; put it on the fields"),
    }
    Variant {
        ident: variant.ident.clone(),
        names: names(attrs.name(), attrs.aliases()),
        attrs: common.attrs,
        doc: common.doc,
        hidden: false,
        skip: attrs.skip_deserializing(),
        other: attrs.other(),
        untagged: untagged || attrs.untagged(),
        fields,
    }
}

fn fields(
    style: ast::Style,
    all: &[ast::Field<'_>],
    transparent: bool,
    generics: &Generics,
    errors: &mut Errors,
) -> Fields {
    let style = match style {
        ast::Style::Struct => Style::Named,
        ast::Style::Tuple => Style::Tuple,
        ast::Style::Newtype => Style::Newtype,
        ast::Style::Unit => Style::Unit,
    };
    let field = |field: &ast::Field<'_>| {
        let (attrs, (common, options)) =
            (&field.attrs, own(&field.original.attrs, Place::Field, errors));
        Field {
            member: field.member.clone(),
            vis: field.original.vis.clone(),
            ty: field.ty.clone(),
            names: names(attrs.name(), attrs.aliases()),
            common,
            skip: attrs.skip_deserializing() || transparent && !attrs.transparent(),
            flatten: attrs.flatten(),
            default: fill(attrs.default()),
            with: attrs.deserialize_with().cloned(),
            wire: options
                .wire
                .or(attrs.deserialize_with().and_then(|_| others::with(&field.original.attrs))),
            stand_in: others::stand_in(&field.original.attrs, generics),
            json_rules: Vec::new(),
            hidden: false,
            grounded: options.grounded,
            is_compared: options.compare.is_none_or(|compare| compare.value),
        }
    };
    Fields { style, all: all.iter().map(field).collect() }
}
