//! The dialects, and the limits that the compile-time and run-time checks share.

/// A provider's subset of JSON Schema.
///
/// In all but `JsonSchema`, a map is a list of `key` and `value`, a tuple is an object, and a root
/// that is not an object is wrapped under `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Draft 2020-12, with every constraint.
    JsonSchema,
    /// OpenAI's strict structured outputs.
    OpenAi,
    /// Anthropic's structured outputs and strict tools.
    Anthropic,
    /// Gemini's `responseJsonSchema`.
    Gemini,
    /// The grammars of llama.cpp and llguidance.
    LlamaCpp,
}

impl Dialect {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::JsonSchema => "json-schema",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::LlamaCpp => "llamacpp",
        }
    }

    /// Whether every property is required, so that null stands for a default.
    pub(crate) const fn requires_all(self) -> bool {
        matches!(self, Self::OpenAi | Self::LlamaCpp)
    }

    /// Whether a value can be left without a type.
    pub(crate) const fn has_free_form(self) -> bool {
        matches!(self, Self::JsonSchema | Self::Gemini)
    }

    /// Whether an object can have keys that are not listed.
    pub(crate) const fn has_open_objects(self) -> bool {
        !matches!(self, Self::OpenAi | Self::Anthropic)
    }
}

/// A count that a provider caps.
pub(crate) struct Limit {
    pub most: usize,
    pub of: &'static str,
    pub way_out: &'static str,
}

const SPLIT: &str = "split the type over several extractions";

pub(crate) mod openai {
    use super::{Limit, SPLIT};

    pub const PROPERTIES: Limit = Limit { most: 5000, of: "properties", way_out: SPLIT };
    pub const DEPTH: Limit = Limit {
        most: 10,
        of: "levels of nested objects",
        way_out: "use `#[serde(flatten)]` on a level",
    };
    pub const ENUM_VALUES: Limit =
        Limit { most: 1000, of: "enum values", way_out: "use a `String` with a `custom` rule" };
    pub const NAME_LENGTH: Limit = Limit {
        most: 120_000,
        of: "characters in names and enum values",
        way_out: "shorten them with `#[serde(rename)]`",
    };
    /// Applies to an enum of more than [`LARGE_ENUM`] values.
    pub const ENUM_LENGTH: Limit = Limit {
        most: 15_000,
        of: "characters in one enum of over 250 values",
        way_out: NAME_LENGTH.way_out,
    };
    pub const LARGE_ENUM: usize = 250;
}

pub(crate) mod anthropic {
    use super::Limit;

    pub const OPTIONALS: Limit = Limit {
        most: 24,
        of: "optional fields",
        way_out: "make some required, or split the type over several extractions",
    };
    pub const UNIONS: Limit = Limit {
        most: 16,
        of: "fields with a union type",
        way_out: "use fewer enums with data, or split the type over several extractions",
    };
}
