//! Signatures of the core, to build the runtime against. Deleted when the core lands.
#![allow(missing_docs, dead_code, unused_variables)]
use crate::Failure;
use std::{ops::Range, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    Stop,
    Length,
    Refused,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    JsonSchema,
    OpenAi,
    Anthropic,
    Gemini,
    LlamaCpp,
}

pub trait LlmOutput: Sized + Send + Sync + 'static {
    /// For `Vec<T>` it is `Vec<T::Partial>`. For a type without `#[llm(partial)]` it is `Whole<T>`.
    type Partial: serde::Serialize + Clone + std::fmt::Debug + Send + Sync + 'static;
}
impl<T: LlmOutput> LlmOutput for Vec<T> {
    type Partial = Vec<T::Partial>;
}

/// Cheap to clone, cached per type and dialect. Serializes in declaration order; `Display` is
/// compact JSON. Never pass it through `serde_json::Value`, which sorts keys.
/// `Dialect::LlamaCpp` serves llama.cpp and llguidance alike. In every dialect but `JsonSchema`
/// the root is an object.
#[derive(Clone, Debug)]
pub struct Schema(String);
impl Schema {
    /// Valid as a schema or tool name everywhere.
    pub fn name(&self) -> &str {
        &self.0
    }
    /// Built by the embedded model's own tests before the derive lands.
    pub(crate) fn scaffold(json: &str) -> Self {
        Self(json.into())
    }
}
impl std::fmt::Display for Schema {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
impl serde::Serialize for Schema {
    fn serialize<S: serde::Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<serde_json::Value>(&self.0).unwrap().serialize(s)
    }
}
#[derive(Clone, Debug)]
pub struct SchemaError;
impl std::fmt::Display for SchemaError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}
impl std::error::Error for SchemaError {}
pub fn schema<T: LlmOutput>(dialect: Dialect) -> Result<Schema, SchemaError> {
    todo!()
}

/// How the answer is to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// No constraint: JSON in serde's shape, or a bare label, yes/no or number for such types.
    Free,
    /// JSON mode: serde's shape, but a root that is not an object is wrapped under `value`.
    Object,
    /// Under that dialect's schema, lowered as it is.
    Lowered(Dialect),
}
/// "Answer with JSON of this type: <notation>", with docs, rules and attached examples. Cached.
pub(crate) fn format_prompt<T: LlmOutput>(form: Form) -> Arc<str> {
    todo!()
}
/// A worked example's answer. `json` is `serde_json::to_string(&value)`. Fails if it does not
/// read back as a valid `T`.
pub(crate) fn write_example<T: LlmOutput>(json: &str, form: Form) -> Result<String, Failure> {
    todo!()
}
pub(crate) fn type_name<T: LlmOutput>() -> &'static str {
    todo!()
}
/// Whether any field of `T`, however nested, is `#[llm(grounded)]`. Cached.
pub(crate) fn has_grounded<T: LlmOutput>() -> bool {
    todo!()
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    pub kind: RepairKind,
    pub span: Range<usize>,
}
impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepairKind {
    Prose,
    Fence,
    TrailingComma,
}
impl RepairKind {
    pub const fn code(self) -> &'static str {
        ""
    }
}

/// Where the grounded fields are in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grounding {
    /// False when there was no source.
    pub(crate) checked: bool,
    /// Wire paths (`lines[2].total`; for a list root, `[2].total`) and byte spans.
    pub(crate) spans: Vec<(String, Range<usize>)>,
}
impl Grounding {
    pub fn is_checked(&self) -> bool {
        self.checked
    }
    pub fn span(&self, path: &str) -> Option<Range<usize>> {
        todo!()
    }
    pub fn iter(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.spans.iter().map(|(p, s)| (p.as_str(), s.clone()))
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    pub value: T,
    pub repairs: Vec<Repair>,
    pub grounding: Grounding,
}

#[derive(Clone, Debug, Default)]
pub struct Parser {}
impl Parser {
    pub fn new() -> Self {
        Self {}
    }
    pub fn dialect(self, dialect: Dialect) -> Self {
        self
    }
    pub(crate) fn form(self, form: Form) -> Self {
        self
    }
    pub fn source(self, source: impl Into<Arc<str>>) -> Self {
        self
    }
    /// Checks `finish` first; then parses, validates, grounds, and runs `#[llm(rule)]`s.
    pub fn parse<T: LlmOutput>(&self, text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
        todo!()
    }
    /// `parse`, with the value also as compact JSON in serde's shape.
    pub(crate) fn parse_with_json<T: LlmOutput>(
        &self,
        text: &str,
        finish: Finish,
    ) -> Result<(Parsed<T>, String), Failure> {
        todo!()
    }
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        todo!()
    }
}
pub fn parse<T: LlmOutput>(text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
    todo!()
}
pub fn parse_strict<T: LlmOutput>(text: &str) -> Result<T, Failure> {
    todo!()
}

pub struct StreamParser<T: LlmOutput>(Option<T::Partial>);
impl<T: LlmOutput> StreamParser<T> {
    pub fn new() -> Self {
        todo!()
    }
    pub fn push(&mut self, piece: &str) {
        todo!()
    }
    pub fn partial(&self) -> Option<&T::Partial> {
        todo!()
    }
    /// How many times what was shown (a partial, or items) turned out to be a draft and was dropped.
    pub fn resets(&self) -> usize {
        todo!()
    }
    pub fn finish(self, finish: Finish) -> Result<Parsed<T>, Failure> {
        todo!()
    }
}
impl<T: LlmOutput> StreamParser<Vec<T>> {
    /// The next item that has closed and is valid. Starts again from the first after a reset.
    pub fn next_item(&mut self) -> Option<T> {
        todo!()
    }
}
