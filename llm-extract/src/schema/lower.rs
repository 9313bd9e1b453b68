//! Fits the schema model to the form in which the answer is asked for.

use super::model::{Document, Kind, Property, Type, VALUE};
use crate::shape::{Dialect, anthropic};

/// How the answer is to be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// JSON in serde's shape, or a bare label, yes or no, or number for such types.
    #[default]
    Free,
    /// JSON mode: serde's shape, but a root that is not an object is wrapped.
    Object,
    /// Under that dialect's schema.
    Lowered(Dialect),
}

impl Form {
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Lowered(dialect) => dialect,
            Self::Free | Self::Object => Dialect::JsonSchema,
        }
    }

    /// Whether maps and tuples are written otherwise than by serde.
    pub fn is_lowered(self) -> bool {
        self.dialect() != Dialect::JsonSchema
    }
}

pub(super) fn lower(document: &Document, form: Form) -> Document {
    let mut document = Document { dialect: form.dialect(), ..document.clone() };
    document.wrapped = match document.top().kind {
        Kind::Object(_) => false,
        Kind::Tuple(_) => form == Form::Object,
        Kind::Map(..) => form.is_lowered(),
        _ => form.is_lowered() || form == Form::Object,
    };
    if document.wrapped {
        document.root = Type::object([Property::required(VALUE, document.root)]);
    }
    let mut spare_unions = anthropic::UNIONS.most.saturating_sub(forced_unions(&document.root));
    let definitions = document.definitions.iter_mut().map(|(_, ty)| ty);
    for ty in std::iter::once(&mut document.root).chain(definitions) {
        fit(ty, document.dialect, &mut spare_unions);
    }
    document
}

fn fit(ty: &mut Type, dialect: Dialect, spare_unions: &mut usize) {
    if dialect == Dialect::Gemini && matches!(ty.kind, Kind::List(_)) && recurs(ty) {
        // Gemini takes recursion only through a list that may be empty.
        ty.constraints.iter_mut().for_each(|constraint| constraint.keyword = None);
    }
    let Kind::Object(object) = &mut ty.kind else {
        return ty.children_mut().into_iter().for_each(|child| fit(child, dialect, spare_unions));
    };
    for property in &mut object.properties {
        if dialect == Dialect::Anthropic {
            spend(property, spare_unions);
        } else if dialect.requires_all() && !property.required {
            (property.ty, property.required) = (property.ty.clone().or_null(), true);
        }
        fit(&mut property.ty, dialect, spare_unions);
    }
    object.rest.iter_mut().for_each(|rest| fit(rest, dialect, spare_unions));
    if dialect == Dialect::Anthropic {
        // Claude may skip an optional property that comes before a required one.
        object.properties.sort_by_key(|property| !property.required);
    }
}

/// Makes an `Option` required and nullable while Anthropic's unions last, and optional after that.
fn spend(property: &mut Property, spare_unions: &mut usize) {
    if !may_be_optional(property) {
        property.required |= matches!(property.ty.kind, Kind::Nullable(_));
    } else if *spare_unions > 0 {
        *spare_unions -= 1;
        property.required = true;
    } else {
        property.ty = property.ty.subject().clone();
    }
}

/// Whether a property can stop being a union by being left out in place of null.
fn may_be_optional(property: &Property) -> bool {
    property.absent_is_null
        && matches!(&property.ty.kind, Kind::Nullable(inner) if !is_union(inner))
}

pub(super) fn is_union(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Nullable(_) | Kind::Union(_))
}

fn forced_unions(ty: &Type) -> usize {
    let own = match &ty.as_entry().as_ref().unwrap_or(ty).kind {
        Kind::Object(object) => {
            object.properties.iter().filter(|p| is_union(&p.ty) && !may_be_optional(p)).count()
        }
        _ => 0,
    };
    own + ty.children().into_iter().map(|(_, child)| forced_unions(child)).sum::<usize>()
}

fn recurs(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Reference(_)) || ty.children().into_iter().any(|(_, ty)| recurs(ty))
}
