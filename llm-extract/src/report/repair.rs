//! The log of what was skipped, mended or coerced.

use std::fmt;
use std::ops::Range;

/// One thing that was skipped, mended or coerced on the way to a value.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// What was done.
    pub kind: RepairKind,
    /// Where in the reply, in bytes.
    #[serde(serialize_with = "super::as_pair", deserialize_with = "super::from_pair")]
    pub span: Range<usize>,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}..{}", self.kind.code(), self.span.start, self.span.end)
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $code:literal,)*) => {
        /// The kind of a [`Repair`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum RepairKind {
            $($(#[$doc])* #[serde(rename = $code)] $kind,)*
        }

        impl RepairKind {
            /// The stable name, for logs and metrics.
            pub const fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code,)*
                }
            }
        }
    };
}

kinds! {
    /// Text, tags or end-of-turn tokens around the answer were skipped.
    Prose "prose",
    /// A Markdown fence was skipped.
    Fence "fence",
    /// A reasoning block was skipped.
    Reasoning "reasoning",
    /// The answer was taken from the arguments of a tool call.
    Envelope "envelope",
    /// A label, yes or no, or a number was read from plain text.
    BareAnswer "bare_answer",
    /// Objects that follow one another were read as a list.
    Sequence "sequence",
    /// A comma before a closing bracket was skipped.
    TrailingComma "trailing_comma",
    /// A leading or doubled comma was skipped.
    ExtraComma "extra_comma",
    /// A comma was missing between two values.
    MissingComma "missing_comma",
    /// A key with no value was read as null.
    EmptyValue "empty_value",
    /// A string had single or curly quotes, or a model's own delimiters.
    Quotes "quotes",
    /// A key had no quotes.
    BareKey "bare_key",
    /// A comment was skipped.
    Comment "comment",
    /// `True`, `False` or `None` was read as its JSON counterpart.
    Constant "constant",
    /// Full-width punctuation was read as ASCII.
    FullWidth "full_width",
    /// A non-breaking, zero-width or other unusual space was skipped.
    Space "space",
    /// Markdown's `\_` in a key was read as `_`.
    MarkdownKey "markdown_key",
    /// A string held a raw line break or another control character.
    RawControl "raw_control",
    /// A string held an escape that JSON lacks.
    Escape "escape",
    /// A string held quotes that were not escaped.
    InnerQuote "inner_quote",
    /// A number or boolean was in quotes.
    Unquoted "unquoted",
    /// A whole number was written with a fraction or an exponent.
    WholeNumber "whole_number",
    /// A number was read as its exact text.
    NumberAsText "number_as_text",
    /// A key or variant differed in letter case, `_`, `-` or spaces.
    Spelling "spelling",
    /// One item was read as a list.
    ItemAsList "item_as_list",
    /// A list of one was read as its item.
    ListAsItem "list_as_item",
    /// An object of one key was read as that key's value.
    Wrapper "wrapper",
    /// JSON inside a string was decoded.
    EncodedTwice "encoded_twice",
    /// A key that the type lacks was ignored.
    UnknownKey "unknown_key",
    /// A key came twice with the same value.
    RepeatedKey "repeated_key",
    /// A date had dots or slashes after its year, a space for its `T`, or no seconds.
    DateForm "date_form",
    /// A list of objects with a `key` and a `value` was read as a map.
    Entries "entries",
}
