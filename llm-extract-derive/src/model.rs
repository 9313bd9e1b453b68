//! The user's type with its attributes read. Once `valid` has passed it, it can be expanded.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, ExprPath, Generics, Ident, LitStr, Member, Type, Visibility};

use crate::types;

pub struct Item {
    pub ident: Ident,
    pub vis: Visibility,
    pub generics: Generics,
    pub name: String,
    pub common: Common,
    pub checks: Vec<Ident>,
    pub partial: Option<Span>,
    pub deny_unknown: bool,
    /// The key of `#[serde(tag)]` on a struct.
    pub struct_tag: Option<String>,
    pub transparent: bool,
    pub default: Option<Fill>,
    pub conversion: Option<Conversion>,
    pub data: Data,
}

/// What a type and a field can both have.
#[derive(Default)]
pub struct Common {
    pub doc: String,
    pub examples: Vec<Expr>,
    pub rules: Vec<Expr>,
    pub validations: Vec<Validation>,
}

pub struct Conversion {
    pub from: Type,
    pub fallible: bool,
}

pub enum Data {
    Struct(Fields),
    Enum(Tagging, Vec<Variant>),
}

pub enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
}

pub struct Names {
    pub wire: String,
    pub aliases: Vec<String>,
    pub span: Span,
}

pub struct Variant {
    pub ident: Ident,
    pub names: Names,
    pub doc: String,
    pub skip: bool,
    pub other: bool,
    pub untagged: bool,
    pub fields: Fields,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Newtype,
    Unit,
}

pub struct Fields {
    pub style: Style,
    pub all: Vec<Field>,
}

pub struct Field {
    pub member: Member,
    pub vis: Visibility,
    pub ty: Type,
    pub names: Names,
    pub common: Common,
    /// Whether the field is never read, and takes its default.
    pub skip: bool,
    pub flatten: bool,
    pub default: Option<Fill>,
    pub with: Option<ExprPath>,
    /// The type that `with` takes.
    pub wire: Option<Type>,
    pub grounded: Option<Span>,
    /// Whether it is `grounded(soft)`.
    pub is_soft: bool,
}

/// Where a default comes from.
#[derive(Clone)]
pub enum Fill {
    Trait,
    Function(ExprPath),
}

pub struct Validation {
    /// The rule's name as the user wrote it.
    pub name: Ident,
    pub check: Check,
    pub code: Option<LitStr>,
    pub message: Option<LitStr>,
}

pub enum Check {
    /// Each limit is the name of a `Rule` variant, with its value.
    Length(Vec<(&'static str, Expr)>),
    Range(Vec<(&'static str, Expr)>),
    Email,
    Url,

    Regex(Regex),
    Contains(LitStr),
    Lacks(LitStr),
    MustMatch(Ident),
    Required,
    Nested,
    /// Turns off a field's rules, and leaves it out of `nest_all_fields`.
    Skip,
    Function {
        function: Expr,
        skip_on_field_errors: bool,
    },
}

pub enum Regex {
    Path(TokenStream),
    Pattern(LitStr),
}

impl Item {
    /// Whether the type or one of its fields has a rule, or is grounded.
    pub fn has_checks(&self) -> bool {
        let has_rules =
            |common: &Common| !common.rules.is_empty() || !common.validations.is_empty();
        has_rules(&self.common)
            || self.fields().any(|f| has_rules(&f.common) || f.grounded.is_some())
    }

    /// Every field of [`Self::field_sets`], skipped or not.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.field_sets().into_iter().flat_map(|fields| &fields.all)
    }

    /// The fields of the struct, or of each variant that can be read.
    pub fn field_sets(&self) -> Vec<&Fields> {
        match &self.data {
            Data::Struct(fields) => vec![fields],
            Data::Enum(_, variants) => {
                variants.iter().filter(|v| !v.skip).map(|v| &v.fields).collect()
            }
        }
    }
}

impl Fields {
    /// The fields that are read from the reply.
    pub fn read(&self) -> impl Iterator<Item = &Field> + Clone {
        self.all.iter().filter(|field| !field.skip)
    }

    /// The style on the wire.
    pub fn wire_style(&self, transparent: bool) -> Style {
        match self.style {
            _ if transparent => Style::Newtype,
            Style::Newtype if self.read().next().is_none() => Style::Unit,
            style => style,
        }
    }
}

impl Field {
    /// Whether `with` makes the field from a value of another type.
    pub fn is_converted(&self) -> bool {
        let wire = self.wire.as_ref().map_or("String".to_owned(), types::core_name);
        self.with.is_some() && wire != types::core_name(&self.ty)
    }

    pub fn is_required(&self) -> bool {
        self.common.validations.iter().any(|rule| matches!(rule.check, Check::Required))
    }
}
