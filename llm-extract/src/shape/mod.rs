//! The constant description of a type.

mod depth;
mod details;
mod flatten;
mod json_rules;
mod marks;
mod std_types;

pub use depth::{Deepest, Depth, Describe, Link, ShapeAt, Zero, hash, mix, shape_of};
pub use details::{Bound, Details, Format, Rule};
pub(crate) use details::{INVALID_REGEX, UNSET_REGEX};
pub use flatten::KeysTaken;
pub use json_rules::{GetJsonRules, JsonRules, number_text};
pub use marks::Marks;

/// What a type looks like in JSON.
pub enum Shape {
    Null,
    Bool,
    Integer { min: i128, max: u128, zero: bool },
    Float,
    Text,
    Char,
    Any,
    Option(&'static Shape),
    List { item: &'static Shape, len: Option<usize>, unique: bool },
    Map { key: &'static Shape, value: &'static Shape },
    Tuple(&'static [&'static Shape]),
    Foreign(ForeignShape),
    Named(Named),
}

/// A type that is known only by its JSON Schema, and so only at run time.
#[derive(Clone, Copy)]
pub struct ForeignShape {
    pub(crate) schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    pub(crate) keys_taken: fn() -> KeysTaken,
}

/// A derived type.
pub struct Named {
    /// Tells types apart in constants. `Page<Url>` and `Page<Uuid>` share one, since a constant
    /// cannot tell foreign types apart.
    pub id: u64,
    pub type_id: std::any::TypeId,
    pub name: &'static str,
    pub doc: &'static str,
    pub details: Option<fn(&mut Details)>,
    pub has_rule: bool,
    /// Whether it has a validation rule, a business rule, a doubt or a grounded field.
    pub has_checks: bool,
    pub body: Body,
}

/// The content of a derived type, or of one variant.
pub enum Body {
    Unit,
    Newtype(Field),
    /// Read exactly as its field is: `transparent`.
    Transparent(Field),
    /// Made from another type: `from` and `try_from`.
    Converted(Field),
    Tuple(&'static [Field]),
    Object(Object),
    Enum(Enum),
}

pub struct Object {
    pub fields: &'static [Field],
    pub deny_unknown: bool,
    pub has_flatten: bool,
    /// The key and the value that `#[serde(tag)]` on a struct writes.
    pub tag: Option<(&'static str, &'static str)>,
}

pub struct Field {
    /// The wire name.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub link: Link,
    pub details: Option<fn(&mut Details)>,
    pub json_rules: Option<GetJsonRules>,
    pub presence: Presence,
    pub marks: Marks,
    /// Whether a `with` function reads it. `link` is then the type that the function takes.
    pub has_function: bool,
    /// `schemars(skip)`: it is neither shown to the model nor read from its reply.
    pub hidden: bool,
}

/// Whether a field's key may be left out, and what that means.
#[derive(Clone, Copy)]
pub enum Presence {
    /// Required, unless the type is an `Option`.
    ByType,
    /// The key must be present, even if its value is null. serde requires that with
    /// `deserialize_with`.
    Key,
    /// An `Option` that must be `Some`: `validate(required)`.
    Value,
    /// Its default comes from `Default`, which is assumed to give `None` for an `Option`.
    Default,
    /// Its default comes from the user's function.
    DefaultFn,
    /// An `Option<Option<T>>` with a default, for which null and a missing key are different
    /// values.
    Patch,
    Flatten,
    /// A flattened `Option` that must be `Some`.
    FlattenValue,
}

pub struct Enum {
    pub tagging: Tagging,
    pub variants: &'static [Variant],
    pub deny_unknown: bool,
}

#[derive(Clone, Copy)]
pub enum Tagging {
    External,
    Internal { tag: &'static str },
    Adjacent { tag: &'static str, content: &'static str },
}

pub struct Variant {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub untagged: bool,
    pub other: bool,
    /// Whether it is left out of the schema but still read: `schemars(skip)` beside `serde(other)`.
    pub hidden: bool,
    pub body: Body,
}

impl Field {
    pub const fn new(name: &'static str, link: Link) -> Self {
        Self {
            name,
            aliases: &[],
            doc: "",
            link,
            details: None,
            json_rules: None,
            presence: Presence::ByType,
            marks: Marks::NONE,
            has_function: false,
            hidden: false,
        }
    }

    pub(crate) fn shape(&self) -> &'static Shape {
        (self.link.get)()
    }

    pub(crate) const fn is_flatten(&self) -> bool {
        matches!(self.presence, Presence::Flatten | Presence::FlattenValue)
    }

    /// Whether its own key may be missing from a valid object.
    pub(crate) fn may_be_left_out(&self) -> bool {
        match self.presence {
            Presence::ByType => self.shape().may_be_absent(),
            Presence::Key | Presence::Value => false,
            _ => true,
        }
    }

    pub(crate) const fn has_default(&self) -> bool {
        matches!(self.presence, Presence::Default | Presence::DefaultFn | Presence::Patch)
    }
}

impl Enum {
    /// Whether a variant is written as a plain string.
    pub(crate) const fn is_label(&self, variant: &Variant) -> bool {
        matches!(self.tagging, Tagging::External) && variant.is_unit() && !variant.untagged
    }
}

impl Variant {
    pub(crate) const fn is_unit(&self) -> bool {
        matches!(self.body, Body::Unit)
    }
}

impl Body {
    /// The only field of a newtype, a transparent struct or a converted type, whose JSON is that
    /// of the field.
    pub(crate) const fn inner(&self) -> Option<&Field> {
        match self {
            Self::Newtype(field) | Self::Transparent(field) | Self::Converted(field) => Some(field),
            _ => None,
        }
    }

    pub(crate) const fn fields(&'static self) -> &'static [Field] {
        match (self, self.inner()) {
            (_, Some(field)) => std::slice::from_ref(field),
            (Self::Tuple(fields) | Self::Object(Object { fields, .. }), _) => fields,
            _ => &[],
        }
    }

    /// The body of variant `index`.
    pub const fn variant(&'static self, index: usize) -> &'static Self {
        match self {
            Self::Enum(Enum { variants, .. }) => &variants[index].body,
            _ => self,
        }
    }
}

impl Shape {
    pub const fn body(&'static self) -> &'static Body {
        match self {
            Self::Named(named) => &named.body,
            _ => &Body::Unit,
        }
    }

    /// The shape inside any newtypes.
    pub(crate) fn bare(&'static self) -> &'static Self {
        // The steps are limited, since `struct A(Box<A>)` would never end.
        let inner = |shape: &&'static Self| shape.body().inner().map(Field::shape);
        std::iter::successors(Some(self), inner).take(32).last().unwrap_or(self)
    }

    /// The shape inside any newtypes and `Option`s.
    pub(crate) fn core(&'static self) -> &'static Self {
        let inner = |shape: &&'static Self| match shape {
            Self::Option(inner) => Some(inner.bare()),
            _ => None,
        };
        std::iter::successors(Some(self.bare()), inner).take(32).last().unwrap_or(self)
    }

    /// Whether serde reads a missing field of this shape as `None`.
    pub(crate) fn may_be_absent(&'static self) -> bool {
        match self.body() {
            Body::Transparent(field) | Body::Converted(field) => field.shape().may_be_absent(),
            _ => matches!(self, Self::Option(_)),
        }
    }

    /// Every derived type in this shape, once each.
    pub(crate) fn named_types(&'static self) -> Vec<&'static Named> {
        let (mut found, mut pending) = (Vec::<&Named>::new(), vec![self]);
        while let Some(shape) = pending.pop() {
            match shape {
                Self::Option(item) | Self::List { item, .. } => pending.push(item),
                Self::Map { key, value } => pending.extend([key, value]),
                Self::Tuple(items) => pending.extend(*items),
                Self::Named(named) if found.iter().all(|seen| seen.type_id != named.type_id) => {
                    found.push(named);
                    pending.extend(named.fields().map(Field::shape));
                }
                _ => {}
            }
        }
        found
    }
}

impl Named {
    /// The fields of the type, or of all its variants.
    pub(crate) fn fields(&'static self) -> impl Iterator<Item = &'static Field> {
        let variants = match &self.body {
            Body::Enum(body) => body.variants,
            _ => &[],
        };
        self.body.fields().iter().chain(variants.iter().flat_map(|variant| variant.body.fields()))
    }
}
