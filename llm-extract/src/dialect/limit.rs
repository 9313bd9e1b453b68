//! The properties of a schema that providers limit, such as its depth.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counted {
    Depth,
    Properties,
    EnumValues,
    /// The characters in one enum of more than [`LARGE_ENUM`] values.
    EnumLength,
    NameLength,
    Unions,
    Optionals,
}

pub(crate) const LARGE_ENUM: usize = 250;

/// A provider's upper limit on one of the counts.
pub(crate) struct Limit(pub Counted, pub usize);

impl Counted {
    pub(super) const KINDS: usize = Self::Optionals as usize + 1;

    /// The name of what is counted, and advice on how to reduce it.
    pub(super) const fn words(self) -> (&'static str, &'static str) {
        const RENAME: &str = "shorten them with `#[serde(rename)]`";
        match self {
            Self::Depth => ("levels of nested objects", "use `#[serde(flatten)]` on a level"),
            Self::Properties => ("properties", "split the type over several extractions"),
            Self::EnumValues => ("enum values", "use a `String` with a `custom` rule"),
            Self::EnumLength => ("characters in one enum of over 250 values", RENAME),
            Self::NameLength => ("characters in names and enum values", RENAME),
            Self::Unions => (
                "fields with a union type",
                "use fewer enums with data, or split the type over several extractions",
            ),
            Self::Optionals => (
                "optional fields",
                "make some required, or split the type over several extractions",
            ),
        }
    }
}
