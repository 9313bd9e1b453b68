//! The user's type with its attributes parsed. It can be expanded once `valid` has accepted it.

use proc_macro2::{Span, TokenStream};
use syn::{
    Attribute, Expr, ExprPath, Generics, Ident, LitStr, Member, Type, Visibility, WherePredicate,
};

use crate::types;

#[derive(Clone)]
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
    pub default: Option<DefaultSource>,
    pub conversion: Option<Conversion>,
    /// What every `#[serde(bound = ...)]` in it asks for.
    pub bounds: Vec<WherePredicate>,
    pub data: Data,
    pub unchecked: Vec<Unchecked>,
    /// Whether it has checks that serde would skip, and that schemars would not put in its schema.
    pub needs_own_reader: bool,
}

/// The attributes that a type and a field can both have.
#[derive(Clone, Default)]
pub struct Common {
    pub attrs: Vec<Attribute>,
    pub doc: String,
    /// schemars' `title`, `description` and `example`s.
    pub title: Option<Expr>,
    pub description: Option<Expr>,
    pub samples: Vec<Expr>,
    pub examples: Vec<Expr>,
    pub rules: Vec<Expr>,
    pub doubts: Vec<Expr>,
    pub validations: Vec<Validation>,
    /// `allow_unchecked`: a `schemars` or `garde` rule that cannot be checked is not an error.
    pub allows_unchecked: bool,
}

#[derive(Clone)]
pub struct Conversion {
    pub from: Type,
    pub fallible: bool,
}

#[derive(Clone)]
pub enum Data {
    Struct(Fields),
    Enum(Tagging, Vec<Variant>),
}

#[derive(Clone)]
pub enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
}

#[derive(Clone)]
pub struct Names {
    pub wire: String,
    pub aliases: Vec<String>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Variant {
    pub ident: Ident,
    pub names: Names,
    pub attrs: Vec<Attribute>,
    pub doc: String,
    pub skip: bool,
    /// Whether it is left out of the schema but still read, as a `serde(other)` variant can be.
    pub hidden: bool,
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

#[derive(Clone)]
pub struct Fields {
    pub style: Style,
    pub all: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub member: Member,
    pub vis: Visibility,
    pub ty: Type,
    pub names: Names,
    pub common: Common,
    /// Whether the field is never read, and takes its default.
    pub skip: bool,
    /// `schemars(skip)`: it is neither shown to the model nor read from its reply.
    pub hidden: bool,
    pub flatten: bool,
    pub default: Option<DefaultSource>,
    pub with: Option<ExprPath>,
    /// The type that `with` takes.
    pub wire: Option<Type>,
    /// The type whose schema it has, if its own type has only `Deserialize`.
    pub stand_in: Option<Type>,
    pub json_rules: Vec<JsonRule>,
    pub grounded: Option<Grounded>,
    /// False under `compare = false`.
    pub is_compared: bool,
}

/// `#[llm(grounded)]` and its options.
#[derive(Clone, Copy)]
pub struct Grounded {
    pub span: Span,
    pub is_soft: bool,
    pub is_quoted: bool,
    /// The number of zeros in its `scale`.
    pub decimals: u32,
}

/// Where a default comes from.
#[derive(Clone)]
pub enum DefaultSource {
    Trait,
    Function(ExprPath),
}

#[derive(Clone)]
pub struct Validation {
    /// The rule's name as the user wrote it.
    pub name: Ident,
    pub check: Check,
    pub code: Option<LitStr>,
    pub message: Option<LitStr>,
}

#[derive(Clone)]
pub enum Check {
    /// Each limit is the name of a `Rule` variant, with its value.
    Length(Vec<(&'static str, Expr)>),
    Range(Vec<(&'static str, Expr)>),
    Email,
    Url,
    /// The name of a `Format` variant.
    Format(&'static str),
    Regex(Regex),
    Contains(LitStr),
    Lacks(LitStr),
    MustMatch(Ident),
    Required,
    /// schemars' and garde's `required`, which may be on any type and only affects an `Option`.
    Present,
    /// garde's `custom`, which also takes a context.
    Garde(Expr),
    Nested,
    /// Turns off a field's rules, and leaves it out of `nest_all_fields`.
    Skip,
    Function {
        function: Expr,
        skip_on_field_errors: bool,
    },
}

#[derive(Clone)]
pub enum Regex {
    Path(TokenStream),
    Pattern(LitStr),
}

/// A rule from schemars or garde, which is checked on the JSON.
#[derive(Clone)]
pub struct JsonRule {
    /// How many lists deep in the field it applies: 0 for the field itself, 1 for its items.
    pub depth: usize,
    pub limit: Limit,
}

/// Each string is the name of a variant of `Rule`, or of `Format`.
#[derive(Clone)]
pub enum Limit {
    Number { rule: &'static str, value: Expr, printer: Printer },
    Plain(&'static str),
    Format(&'static str),
    Text(&'static str, LitStr),
    Pattern(Expr),
}

/// How a bound becomes text. schemars requires it to be `Serialize`, and garde `Display`.
#[derive(Clone)]
pub enum Printer {
    Serialize,
    /// With `Display`, after the bound has been given this type.
    Display(Box<Type>),
}

/// A `schemars` or `garde` rule that cannot be checked, and so is a compile error.
#[derive(Clone)]
pub struct Unchecked {
    pub span: Span,
    pub message: String,
    pub when: When,
}

/// When a rule cannot be checked. Some cases depend on traits, which only the compiler can see.
#[derive(Clone)]
pub enum When {
    Always,
    /// Only if this type has a schema of its own.
    Readable(Type),
    /// Only if serde reads some part of this type.
    Foreign(Type),
}

impl Item {
    /// Whether the type or one of its fields has a rule, or is grounded.
    pub fn has_checks(&self) -> bool {
        let has_rules = |common: &Common| {
            !common.rules.is_empty() || !common.doubts.is_empty() || !common.validations.is_empty()
        };
        has_rules(&self.common)
            || self
                .fields()
                .any(|f| has_rules(&f.common) || f.grounded.is_some() || !f.json_rules.is_empty())
    }

    /// Every field of [`Self::field_sets`], skipped or not.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.field_sets().into_iter().flat_map(|fields| &fields.all)
    }

    /// The types that are read from the reply.
    pub fn read_types(&self) -> Vec<&Type> {
        if let Some(conversion) = &self.conversion {
            return vec![&conversion.from];
        }
        let read = self.fields().filter(|field| !field.skip);
        read.filter_map(|f| if f.with.is_some() { f.wire.as_ref() } else { Some(&f.ty) }).collect()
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

    /// The style that the fields have in JSON.
    pub fn wire_style(&self, transparent: bool) -> Style {
        match self.style {
            _ if transparent => Style::Newtype,
            Style::Newtype if self.read().next().is_none() => Style::Unit,
            style => style,
        }
    }
}

impl Field {
    pub fn is_quoted(&self) -> bool {
        self.grounded.is_some_and(|grounded| grounded.is_quoted)
    }

    /// Whether it is serde's idiom for a patch: an `Option<Option<T>>` whose `with` function tells
    /// null from a missing key.
    pub fn is_patch(&self) -> bool {
        self.with.is_some() && types::without_options(&self.ty).1 > 1
    }

    /// Whether `with` makes the field from a value of another type.
    pub fn is_converted(&self) -> bool {
        let wire = self.wire.as_ref().map_or("String".to_owned(), types::core_name);
        self.with.is_some() && wire != types::core_name(&self.ty)
    }

    /// Whether it is written as a map or a free-form value. An alias of one is not seen.
    pub fn is_map(&self) -> bool {
        let name = types::core_name(&self.ty);
        name.ends_with("Map") || name == "Value"
    }

    /// Whether it is written as an `Option` that is `None` when its key is missing.
    pub fn is_optional(&self) -> bool {
        types::option_inner(&self.ty).is_some() && self.with.is_none()
    }

    pub fn is_required(&self) -> bool {
        self.common
            .validations
            .iter()
            .any(|it| matches!(it.check, Check::Required | Check::Present))
    }
}
