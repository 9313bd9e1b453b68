//! From a reply to a value: chooses the answer among what `json` found, and has `read` read it.

mod answer;
mod bare;
mod candidates;
mod context;
mod failures;
mod noise;
mod prompts;
mod run;
mod salvage;
mod stream;
mod target;

use std::sync::Arc;

#[cfg(feature = "runtime")]
pub(crate) use prompts::type_name;
pub(crate) use prompts::{format_prompt, has_grounded, write_example};
pub use salvage::Salvaged;
pub use stream::StreamParser;
use target::fill;

use crate::dialect::Dialect;
use crate::failure::Failure;
use crate::grounding::{Grounding, Source};
use crate::json::MAX_BYTES;
use crate::output::LlmOutput;
use crate::protocol::Finish;
use crate::read::Options;
use crate::report::Repair;
use crate::schema::Form;

/// A value, and what it took to get it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The value, validated and accepted by its rules.
    pub value: T,
    /// What was skipped, mended or coerced, in the reply's order. Empty for a clean reply.
    pub repairs: Vec<Repair>,
    /// Where its grounded fields are in the source.
    pub grounding: Grounding,
}

/// Finds the answer in a reply, mends it, validates it and runs its business rules.
///
/// # Errors
///
/// Whenever the reply does not hold exactly one valid `T`. See [`FailureKind`](crate::FailureKind).
pub fn parse<T: LlmOutput>(text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
    Parser::new().parse(text, finish)
}

/// Reads RFC 8259 JSON in serde's shape, with no repair or coercion. Validation and rules apply.
///
/// # Errors
///
/// As [`parse`], and `syntax` or `mismatch` wherever that would repair.
pub fn parse_strict<T: LlmOutput>(text: &str) -> Result<T, Failure> {
    fill(|target| Parser::run_strict(text, target)).map(|(parsed, _)| parsed.value)
}

/// [`parse`], with settings.
#[derive(Clone, Debug)]
#[must_use]
pub struct Parser {
    options: Options,
    max_bytes: usize,
    issues_shown: usize,
    source: Option<Arc<Source>>,
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}

impl Parser {
    /// The settings of [`parse`].
    pub fn new() -> Self {
        let options = Options {
            strict: false,
            coerce: true,
            deny_unknown: false,
            form: Form::Free,
            closest_variant: false,
            max_depth: 128,
            max_issues: 100,
        };
        Self { options, max_bytes: 16 << 20, issues_shown: 20, source: None }
    }

    /// The longest reply, in bytes. The default is 16 MiB, and the most is just under 256 MiB.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.max_bytes = bytes.min(MAX_BYTES);
        self
    }

    /// The deepest nesting. The default is 128, and the most is 256, since reading uses the stack.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.options.max_depth = depth.min(256);
        self
    }

    /// How many issues a failure keeps. The default is 100.
    pub fn max_issues(mut self, issues: usize) -> Self {
        self.options.max_issues = issues;
        self
    }

    /// How many issues a repair prompt lists. The default is 20.
    pub fn max_issues_shown(mut self, issues: usize) -> Self {
        self.issues_shown = issues;
        self
    }

    /// Whether a key that the type lacks is a `mismatch`. By default it is ignored and logged.
    pub fn deny_unknown_keys(mut self, deny: bool) -> Self {
        self.options.deny_unknown = deny;
        self
    }

    /// Whether to coerce where nothing is lost, as from `"42"` to `42`. On by default.
    pub fn coerce(mut self, coerce: bool) -> Self {
        self.options.coerce = coerce;
        self
    }

    /// Reads a reply that was written to [`schema`](crate::schema()) in this dialect.
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.form(Form::Lowered(dialect))
    }

    pub(crate) fn form(mut self, form: Form) -> Self {
        self.options.form = form;
        // Under a schema, the model chose one variant and kept to its keys and rules.
        self.options.closest_variant = form.is_lowered();
        self
    }

    /// Reads what [`Self::parse_with_json`] gave, in whatever form that was asked for.
    #[cfg(feature = "runtime")]
    pub(crate) fn for_stored_json(mut self) -> Self {
        (self.options.form, self.options.closest_variant) = (Form::Free, true);
        self
    }

    /// The text that `#[llm(grounded)]` fields must occur in. Without one they are not checked.
    pub fn source(mut self, source: impl Into<Arc<str>>) -> Self {
        self.source = Some(Arc::new(Source::new(source.into())));
        self
    }

    /// See [`parse`].
    ///
    /// # Errors
    ///
    /// Whenever the reply does not hold exactly one valid `T`.
    pub fn parse<T: LlmOutput>(&self, text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
        fill(|target| self.run(text, finish, None, false, target)).map(|(parsed, _)| parsed)
    }

    /// Parses a tool call's arguments, whether they came as JSON or as a string of JSON.
    ///
    /// # Errors
    ///
    /// As [`Self::parse`].
    pub fn parse_arguments<T: LlmOutput>(
        &self,
        arguments: &serde_json::Value,
        finish: Finish,
    ) -> Result<Parsed<T>, Failure> {
        match arguments.as_str() {
            Some(text) => self.parse(text, finish),
            None => self.parse(&arguments.to_string(), finish),
        }
    }

    /// Also gives the answer as one line of JSON in serde's shape. That of a list is a list.
    pub(crate) fn parse_with_json<T: LlmOutput>(
        &self,
        text: &str,
        finish: Finish,
    ) -> Result<(Parsed<T>, String), Failure> {
        fill(|target| self.run(text, finish, None, true, target))
    }

    /// A parser that takes the reply in pieces.
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        StreamParser::with(self.clone())
    }
}
