//! Turns a reply into a value. It chooses the answer among the values that `json` found, and passes
//! it to `read`.

mod answer;
mod aside;
mod bare;
mod call;
mod candidates;
mod context;
mod failures;
mod harmless;
mod locale;
mod noise;
mod remarks;
mod rival;
mod run;
mod salvage;
mod stream;
mod target;

use std::collections::HashSet;
use std::sync::Arc;

pub use salvage::Salvaged;
use serde::{Deserialize, Serialize};
pub use stream::StreamParser;
pub(crate) use target::Reading;

use crate::dialect::Dialect;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::grounding::{Grounding, Locale, LocaleError, Source};
use crate::json::{MAX_BYTES, Tree};
use crate::output::{Derived, LlmOutput, Output, OutputType, SharedOutput, expected};
use crate::protocol::Finish;
use crate::read::{Limits, Options};
use crate::report::{Doubt, Repair};
use crate::schema::{Form, Schema};

/// A parsed value, with its repairs, spans and doubts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The value, validated and accepted by its rules.
    pub value: T,
    /// What was skipped, mended or coerced, in the reply's order. Empty for a clean reply.
    pub repairs: Vec<Repair>,
    /// Where its grounded fields are in the source.
    pub grounding: Grounding,
    /// What a person should check.
    pub doubts: Vec<Doubt>,
}

impl<T: Send + Sync + 'static> Parsed<T> {
    /// The value, if there is no doubt of any kind.
    ///
    /// # Errors
    ///
    /// A `doubted` failure, from which [`Failure::into_doubted`] gives the value with its doubts.
    pub fn sure(self) -> Result<T, Failure> {
        let Self { value, repairs, grounding, doubts } = self;
        Extracted { repairs, grounding, doubts, ..Extracted::new(value, Tree::Null) }.sure()
    }
}

/// Finds the answer in a reply, mends it, validates it and runs its business rules.
///
/// # Errors
///
/// Whenever the reply does not hold exactly one valid `T`. See [`FailureKind`](crate::FailureKind).
pub fn parse<T: LlmOutput>(text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
    Parser::new().parse(text, finish)
}

/// Reads only valid RFC 8259 JSON in the form that serde expects, with no repair or coercion.
/// Validation and rules apply.
///
/// # Errors
///
/// As [`parse`], and also `syntax` or `mismatch` for any reply that would need a repair.
pub fn parse_strict<T: LlmOutput>(text: &str) -> Result<T, Failure> {
    let reading = Reading::new(&Derived, |target| Parser::new().run_strict(text, target))?;
    Ok(reading.parsed(&Parser::new(), expected::<T>(), text)?.value)
}

/// [`parse`], with settings.
#[derive(Clone, Debug)]
#[must_use]
pub struct Parser {
    options: Options,
    limits: Limits,
    source: Option<Arc<Against>>,
    /// The tag and its meaning. A setter cannot fail, so a bad tag is reported by the parse.
    locale: Result<Option<(Arc<str>, Locale)>, Arc<LocaleError>>,
    call_name: Option<call::Name>,
    keeps_tree: bool,
    pub(crate) keeps_doubts: bool,
}

/// What an answer is checked against.
#[derive(Debug)]
pub(crate) struct Against {
    pub source: Source,
    /// The values that the worked examples copied from their own documents.
    pub example_values: HashSet<String>,
    /// Whether the answer's values are searched for in `source`. If not, it is used only to check
    /// placeholders and values among remarks.
    pub is_searched: bool,
}

impl Schema {
    /// A parser for replies to this schema. It reads the forms that the schema's dialect uses back
    /// into the original type.
    pub fn parser(&self) -> Parser {
        Parser::new().dialect(self.dialect())
    }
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
            is_stored: false,
        };
        let limits = Limits { bytes: 16 << 20, depth: 128, issues: 100, issues_shown: 20 };
        Self {
            options,
            limits,
            source: None,
            locale: Ok(None),
            call_name: None,
            keeps_tree: false,
            keeps_doubts: false,
        }
    }

    /// The longest reply, in bytes. The default is 16 MiB, and the most is just under 256 MiB.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.limits.bytes = bytes.min(MAX_BYTES);
        self
    }

    /// The deepest nesting. The default is 128, and the most is 256, since reading uses the stack.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.limits.depth = depth.min(256);
        self
    }

    /// How many issues a failure keeps. The default is 100.
    pub fn max_issues(mut self, issues: usize) -> Self {
        self.limits.issues = issues;
        self
    }

    /// How many issues a repair prompt lists. The default is 20.
    pub fn max_issues_shown(mut self, issues: usize) -> Self {
        self.limits.issues_shown = issues;
        self
    }

    /// Whether any key that the type lacks is a `mismatch`. By default it is one only if it may be
    /// a misnamed field, because a field is absent too. Otherwise the key is left out, with a
    /// `remark`.
    pub fn deny_unknown_keys(mut self, deny: bool) -> Self {
        self.options.deny_unknown = deny;
        self
    }

    /// Whether to return the value together with its doubts, whatever they are. By default, a doubt
    /// that the program did not ask for, such as `two_readings`, makes the result a `doubted`
    /// failure.
    pub fn keep_doubts(mut self, keep: bool) -> Self {
        self.keeps_doubts = keep;
        self
    }

    /// Whether to coerce where nothing is lost, as from `"42"` to `42`. On by default.
    pub fn coerce(mut self, coerce: bool) -> Self {
        self.options.coerce = coerce;
        self
    }

    /// Makes a tool call of any other name a `mismatch`. By default the arguments of any call are
    /// read, and one that is not named after the type is a `remark`.
    ///
    /// A reply that is only the arguments is still accepted. Arguments that follow prose are
    /// refused, since the last word of the prose may be a tool's name, as in
    /// `delete_all({"query": "a"})`.
    pub fn call_name(mut self, name: impl Into<Arc<str>>) -> Self {
        self.call_name = Some(call::Name { name: name.into(), is_required: true });
        self
    }

    /// Makes a call of any tool but the one that was offered a `mismatch`. Prose is read as usual.
    pub(crate) fn offering(mut self, tool: &str) -> Self {
        self.call_name.get_or_insert(call::Name { name: tool.into(), is_required: false });
        self
    }

    /// Reads a reply that was written to [`schema`](crate::schema()) in this dialect.
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.form(Form::Lowered(dialect))
    }

    pub(crate) fn form(mut self, form: Form) -> Self {
        self.options.form = form;
        // A model that was given a schema has chosen one variant and followed its keys and rules,
        // so take the variant that fits best.
        self.options.closest_variant = form.is_lowered();
        self
    }

    /// Reads the JSON of a value that we stored. That JSON has serde's form, whichever form the
    /// model was asked for.
    #[cfg(feature = "runtime")]
    pub(crate) fn for_stored_json(mut self) -> Self {
        (self.options.form, self.options.closest_variant) = (Form::Free, true);
        self.options.is_stored = true;
        self
    }

    /// Sets the document in which `#[llm(grounded)]` fields must occur. Without a source they are
    /// not checked.
    ///
    /// The source has two other uses. A string that looks like a placeholder is accepted if the
    /// source contains it. A value with remarks around it is refused if it shares nothing with the
    /// source, since it is probably the model's own example.
    pub fn source(self, source: impl Into<Arc<str>>) -> Self {
        self.against(Arc::new(Against {
            source: Source::new(source.into()),
            example_values: HashSet::new(),
            is_searched: true,
        }))
    }

    pub(crate) fn against(mut self, against: Arc<Against>) -> Self {
        self.source = Some(against);
        self
    }

    /// See [`parse`].
    ///
    /// # Errors
    ///
    /// Whenever the reply does not hold exactly one valid `T`.
    pub fn parse<T: LlmOutput>(&self, text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
        let reading = Reading::new(&Derived, |target| self.run(text, finish, None, target))?;
        reading.parsed(self, expected::<T>(), text)
    }

    /// As [`parse`](Self::parse), for a type that is known only at run time.
    ///
    /// # Errors
    ///
    /// Whenever the reply does not hold exactly one valid value of `ty`.
    pub fn parse_as<T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        text: &str,
        finish: Finish,
    ) -> Result<Parsed<T>, Failure> {
        let reading = Reading::new(&*ty.one, |target| self.run(text, finish, None, target))?;
        reading.parsed(self, ty.one.expected(), text)
    }

    /// As [`parse_strict`], for a type that is known only at run time. Under a JSON Schema, the value
    /// is the reply as it stands: no key is dropped, and no default is filled in.
    ///
    /// # Errors
    ///
    /// As [`parse_as`](Self::parse_as), and also for any reply that would need a repair.
    pub fn parse_strict_as<T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        text: &str,
    ) -> Result<Parsed<T>, Failure> {
        let reading = Reading::new(&*ty.one, |target| self.clone().run_strict(text, target))?;
        reading.parsed(self, ty.one.expected(), text)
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

    /// Parses a reply for any `output`, and also keeps the value as JSON.
    pub(crate) fn reading<T: Send + Sync + 'static>(
        &self,
        output: &dyn Output<T>,
        text: &str,
        finish: Finish,
    ) -> Result<Reading<T>, Failure> {
        let parser = Self { keeps_tree: true, ..self.clone() };
        Reading::new(output, |target| parser.run(text, finish, None, target))
    }

    /// A parser that takes the reply in pieces.
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        self.stream_of(Arc::new(Derived))
    }

    pub(crate) fn stream_of<T: LlmOutput>(&self, output: SharedOutput<T>) -> StreamParser<T> {
        StreamParser::with(self.clone(), output)
    }
}
