//! The dialects, and the keywords and limits of each.

use super::keyword::{is_portable, suits_a_grammar};
use super::{Counted, Keyword, Limit};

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
    /// `LlamaCpp` with every key required. Requests in work folders and recordings of version 1
    /// have this form, and their replies are found by it.
    #[doc(hidden)]
    LlamaCppAllKeys,
}

/// The dialects, under the names that `check(...)` takes.
pub mod names {
    pub use super::Dialect::{
        Anthropic as anthropic, Gemini as gemini, LlamaCpp as llamacpp, OpenAi as openai,
    };
}

/// What one provider accepts in a schema.
pub(crate) struct Profile {
    pub name: &'static str,
    /// Whether maps become lists of pairs, tuples become objects, and the root is always an object.
    pub is_lowered: bool,
    /// Whether every property is required, so that null stands for a default.
    pub requires_all: bool,
    /// Whether a value can be left without a type.
    pub has_free_form: bool,
    /// Whether an object can have keys that are not listed.
    pub has_open_objects: bool,
    /// Whether the order of properties must be stated, as `propertyOrdering`.
    pub states_order: bool,
    pub recursion: Recursion,
    pub limits: &'static [Limit],
    /// Whether the provider accepts a keyword. If not, the rule is put in the description instead.
    ///
    /// No provider is sent `maxItems` or `maxLength`: a grammar would end the list or string at
    /// the bound, and the cut value would pass for a whole one.
    pub takes: fn(&Keyword<'_>) -> bool,
    /// Keywords that cannot be combined: a value may have at most one of them.
    pub exclusive: &'static [&'static str],
}

/// How a type may contain itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recursion {
    Freely,
    /// Only through an optional field, or a list that may be empty.
    IfItCanEnd,
    Never,
}

impl Dialect {
    pub(crate) const fn profile(self) -> &'static Profile {
        match self {
            Self::JsonSchema => &JSON_SCHEMA,
            Self::OpenAi => &OPENAI,
            Self::Anthropic => &ANTHROPIC,
            Self::Gemini => &GEMINI,
            Self::LlamaCpp => &LLAMA_CPP,
            Self::LlamaCppAllKeys => &Profile { requires_all: true, ..LLAMA_CPP },
        }
    }

    /// The dialect's limit on `counted`, if it has one.
    pub(crate) const fn limit(self, counted: Counted) -> Option<usize> {
        let mut limits = self.profile().limits;
        while let [Limit(kind, max), rest @ ..] = limits {
            if *kind as u8 == counted as u8 {
                return Some(*max);
            }
            limits = rest;
        }
        None
    }
}

const FORMATS: [&str; 9] =
    ["date-time", "date", "time", "uuid", "duration", "email", "hostname", "ipv4", "ipv6"];

const JSON_SCHEMA: Profile = Profile {
    name: "json-schema",
    is_lowered: false,
    requires_all: false,
    has_free_form: true,
    has_open_objects: true,
    states_order: false,
    recursion: Recursion::Freely,
    limits: &[],
    takes: |_| true,
    exclusive: &[],
};

const LOWERED: Profile = Profile { is_lowered: true, has_free_form: false, ..JSON_SCHEMA };

const OPENAI: Profile = Profile {
    name: "openai",
    requires_all: true,
    has_open_objects: false,
    limits: &[
        Limit(Counted::Depth, 10),
        Limit(Counted::Properties, 5000),
        Limit(Counted::EnumValues, 1000),
        Limit(Counted::EnumLength, 15_000),
        Limit(Counted::NameLength, 120_000),
    ],
    takes: |keyword| match keyword.name {
        "format" => FORMATS.contains(&keyword.text()),
        "pattern" => is_portable(keyword.text()),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => true,
        "minItems" => true,
        _ => false,
    },
    ..LOWERED
};

const ANTHROPIC: Profile = Profile {
    name: "anthropic",
    has_open_objects: false,
    recursion: Recursion::Never,
    limits: &[Limit(Counted::Unions, 16), Limit(Counted::Optionals, 24)],
    takes: |keyword| match keyword.name {
        "format" => FORMATS.contains(&keyword.text()) || keyword.text() == "uri",
        "pattern" => is_portable(keyword.text()),
        "minItems" => keyword.number().is_some_and(|count: u64| count <= 1),
        _ => false,
    },
    ..LOWERED
};

const GEMINI: Profile = Profile {
    name: "gemini",
    has_free_form: true,
    states_order: true,
    recursion: Recursion::IfItCanEnd,
    takes: |keyword| match keyword.name {
        "format" => FORMATS[..3].contains(&keyword.text()),
        "minimum" | "maximum" | "minItems" => true,
        _ => false,
    },
    ..LOWERED
};

// Optional keys stay optional. A small model that must write every key fills them with guesses.
const LLAMA_CPP: Profile = Profile {
    name: "llamacpp",
    takes: |keyword| match keyword.name {
        "format" => FORMATS[..4].contains(&keyword.text()),
        "pattern" => is_portable(keyword.text()) && suits_a_grammar(keyword.text()),
        "minimum" | "maximum" => keyword.is_on_integer && keyword.number::<i32>().is_some(),
        "minItems" | "minLength" => keyword.is_small(),
        _ => false,
    },
    exclusive: &["pattern", "format", "minLength"],
    ..LOWERED
};
