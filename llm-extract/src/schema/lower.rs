//! Lowering: rewrites a type graph for the form in which the answer is asked for, such as a
//! provider's dialect.

use super::graph::{Kind, Property, Type, TypeGraph, VALUE};
use crate::dialect::{Counted, Dialect, Recursion};

/// How the answer is to be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// JSON as serde writes it. A label, a boolean or a number is asked for as plain text.
    #[default]
    Free,
    /// JSON mode. It is like `Free`, but a root that is not an object is wrapped in one.
    Object,
    /// JSON that is constrained by a schema in this dialect.
    Lowered(Dialect),
}

impl Form {
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Lowered(dialect) => dialect,
            Self::Free | Self::Object => Dialect::JsonSchema,
        }
    }

    /// Whether maps are written as lists of pairs, and tuples as objects.
    pub fn is_lowered(self) -> bool {
        self.dialect().profile().is_lowered
    }
}

impl TypeGraph {
    /// Whether the type is asked for under the key `value`, since a root must be an object.
    pub fn is_wrapped_in(&self, form: Form) -> bool {
        match self.top().kind {
            _ if self.top().marks.is_quoted => false,
            Kind::Object(_) => false,
            Kind::Tuple(_) => form == Form::Object,
            Kind::Map(..) => form.is_lowered(),
            _ => form.is_lowered() || form == Form::Object,
        }
    }
}

pub(super) fn lower(graph: &TypeGraph, form: Form) -> TypeGraph {
    let mut graph = TypeGraph { dialect: form.dialect(), ..graph.clone() };
    graph.ask_for_quotes();
    graph.wrapped = graph.is_wrapped_in(form);
    if graph.wrapped {
        graph.root = Type::object([Property::required(VALUE, graph.root)]);
    }
    let max_unions = graph.dialect.limit(Counted::Unions);
    let mut spare_unions =
        max_unions.map_or(0, |max| max.saturating_sub(forced_unions(&graph.root)));
    let definitions = graph.definitions.iter_mut().map(|(_, ty)| ty);
    for ty in std::iter::once(&mut graph.root).chain(definitions) {
        fit(ty, graph.dialect, &mut spare_unions);
    }
    graph
}

fn fit(ty: &mut Type, dialect: Dialect, spare_unions: &mut usize) {
    let (profile, caps_unions) = (dialect.profile(), dialect.limit(Counted::Unions).is_some());
    if profile.recursion == Recursion::IfItCanEnd
        && matches!(ty.kind, Kind::List(_))
        && is_recursive(ty)
    {
        // With a `minItems`, the list could not be empty, and the recursion could not end.
        ty.constraints.iter_mut().for_each(|constraint| constraint.keyword = None);
    }
    let Kind::Object(object) = &mut ty.kind else {
        return ty.children_mut().into_iter().for_each(|child| fit(child, dialect, spare_unions));
    };
    for property in &mut object.properties {
        if caps_unions {
            fit_option(property, spare_unions);
        } else if profile.requires_all && !property.required {
            (property.ty, property.required) = (property.ty.clone().or_null(), true);
        }
        fit(&mut property.ty, dialect, spare_unions);
    }
    object.rest.iter_mut().for_each(|rest| fit(rest, dialect, spare_unions));
    if caps_unions {
        // Claude may skip an optional property that comes before a required one.
        object.properties.sort_by_key(|property| !property.required);
    }
}

/// Makes an `Option` required and nullable, which uses up one of the dialect's limited unions. Once
/// none is left, it makes the `Option` an optional property instead.
fn fit_option(property: &mut Property, spare_unions: &mut usize) {
    if !may_be_optional(property) {
        property.required |= matches!(property.ty.kind, Kind::Nullable(_)) && !property.is_patch;
    } else if *spare_unions > 0 {
        *spare_unions -= 1;
        property.required = true;
    } else {
        property.ty = property.ty.subject().clone();
    }
}

/// Whether a nullable property can be made optional instead, so that it no longer counts as a
/// union.
fn may_be_optional(property: &Property) -> bool {
    property.absent_is_null
        && matches!(&property.ty.kind, Kind::Nullable(inner) if !is_union(inner))
}

pub(super) fn is_union(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Nullable(_) | Kind::Union(_))
}

/// The number of union properties that cannot be made optional instead.
fn forced_unions(ty: &Type) -> usize {
    let own = match &ty.as_entry().as_ref().unwrap_or(ty).kind {
        Kind::Object(object) => {
            object.properties.iter().filter(|p| is_union(&p.ty) && !may_be_optional(p)).count()
        }
        _ => 0,
    };
    own + ty.children().into_iter().map(|(_, child)| forced_unions(child)).sum::<usize>()
}

fn is_recursive(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Reference(_))
        || ty.children().into_iter().any(|(_, ty)| is_recursive(ty))
}
