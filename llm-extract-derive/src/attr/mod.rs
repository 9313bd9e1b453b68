//! Parses a type and its attributes into an [`Item`].

mod llm;
mod meta;
mod others;
mod serde;
mod serde_names;
mod validate;

pub use others::honour as honour_others;
use syn::{Attribute, DeriveInput, Path};

use crate::errors::Errors;
use crate::model::{Common, Item};

/// Where an attribute stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Type,
    Variant,
    Field,
}

impl Place {
    fn name(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Variant => "variant",
            Self::Field => "field",
        }
    }
}

/// Returns the path of the runtime crate, and the type unless its errors made it unusable.
pub fn read(input: &DeriveInput, errors: &mut Errors) -> (Path, Option<Item>) {
    let (common, mut own) = own(&input.attrs, Place::Type, errors);
    let krate = own.krate.take().unwrap_or_else(|| syn::parse_quote!(::llm_extract));
    (krate, serde::item(input, common, own, errors))
}

/// The doc comment, and the `llm` and `validate` attributes.
fn own(attrs: &[Attribute], place: Place, errors: &mut Errors) -> (Common, llm::Options) {
    let mut common = Common { doc: meta::doc(attrs), attrs: attrs.to_vec(), ..Common::default() };
    common.validations = validate::read(attrs, place, errors);
    let options = llm::read(attrs, place, &mut common, errors);
    (common, options)
}
