//! Reports each serde attribute that is not supported, so that none is silently ignored. It is then
//! removed, so that serde's parser does not report it again.

use syn::{Attribute, Data, DeriveInput, Meta, parse_quote};

use super::{Place, meta};
use crate::errors::Errors;

const ON_TYPES: [&str; 15] = [
    "rename",
    "rename_all",
    "rename_all_fields",
    "deny_unknown_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "transparent",
    "from",
    "try_from",
    "into",
    "crate",
    "bound",
    "expecting",
];
const ON_VARIANTS: [&str; 12] = [
    "rename",
    "alias",
    "rename_all",
    "skip",
    "skip_serializing",
    "skip_deserializing",
    "with",
    "serialize_with",
    "deserialize_with",
    "other",
    "bound",
    "untagged",
];
const ON_FIELDS: [&str; 12] = [
    "rename",
    "alias",
    "default",
    "flatten",
    "bound",
    "skip",
    "skip_serializing",
    "skip_deserializing",
    "skip_serializing_if",
    "with",
    "serialize_with",
    "deserialize_with",
];

const UNSUPPORTED: [(&str, &str); 5] = [
    ("remote", "read a type of your own, and convert it with `from` or `try_from`"),
    ("getter", "it belongs to `remote`; use `from` or `try_from`"),
    ("borrow", "a value outlives its reply, so use an owned type such as `String`"),
    ("field_identifier", "use a plain enum"),
    ("variant_identifier", "use a plain enum"),
];

pub fn screen(input: &mut DeriveInput, errors: &mut Errors) {
    screen_attrs(&mut input.attrs, Place::Type, errors);
    let mut fields = Vec::new();
    match &mut input.data {
        Data::Struct(data) => fields.extend(&mut data.fields),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                screen_attrs(&mut variant.attrs, Place::Variant, errors);
                fields.extend(&mut variant.fields);
            }
        }
        Data::Union(_) => {}
    }
    fields.into_iter().for_each(|field| screen_attrs(&mut field.attrs, Place::Field, errors));
}

fn screen_attrs(attrs: &mut Vec<Attribute>, place: Place, errors: &mut Errors) {
    let mut items = meta::all(attrs, "serde", errors);
    items.retain(|item| is_honoured(item, place, errors));
    attrs.retain(|attr| !attr.path().is_ident("serde"));
    attrs.extend(items.iter().map(|item| -> Attribute { parse_quote!(#[serde(#item)]) }));
}

fn is_honoured(item: &Meta, place: Place, errors: &mut Errors) -> bool {
    let known: &[&str] = match place {
        Place::Type => &ON_TYPES,
        Place::Variant => &ON_VARIANTS,
        Place::Field => &ON_FIELDS,
    };
    let name = meta::name(item);
    if known.contains(&name.as_str()) {
        return true;
    }
    match UNSUPPORTED.iter().find(|(unsupported, _)| *unsupported == name) {
        Some((_, advice)) => {
            errors.at(item.path(), format!("`LlmOutput` does not support `{name}`; {advice}"))
        }
        None => {
            errors.unknown(item.path(), &format!("serde {} attribute", place.name()), &name, known)
        }
    }
    false
}
