//! From a reply to a value: chooses the answer among what `json` found, and has `read` read it.

mod answer;
mod bare;
mod candidates;
mod context;
mod failures;
mod noise;
mod prompts;
mod salvage;
mod stream;

use std::sync::Arc;

use answer::Answer;
#[cfg(feature = "runtime")]
pub(crate) use prompts::type_name;
pub(crate) use prompts::{format_prompt, has_grounded, write_example};
pub use salvage::Salvaged;
pub use stream::StreamParser;

use crate::grounding::Source;
use crate::json::{Finder, MAX_BYTES, Tape, tokenize};
use crate::read::{Node, Options, Reader};
use crate::schema::{Form, described};
use crate::shape::{Zero, shape_of};
use crate::{Dialect, Failure, FailureKind, Grounding, LlmOutput, Repair};

/// Why generation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    /// The model ended its turn.
    Stop,
    /// The token cap was reached. The reply is never read, even if it would parse.
    Length,
    /// The model or a filter declined.
    Refused,
    /// No reason is known.
    Unknown,
}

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
/// Whenever the reply does not hold exactly one valid `T`. See [`FailureKind`].
pub fn parse<T: LlmOutput>(text: &str, finish: Finish) -> Result<Parsed<T>, Failure> {
    Parser::new().parse(text, finish)
}

/// Reads RFC 8259 JSON in serde's shape, with no repair or coercion. Validation and rules apply.
///
/// # Errors
///
/// As [`parse`], and `syntax` or `mismatch` wherever that would repair.
pub fn parse_strict<T: LlmOutput>(text: &str) -> Result<T, Failure> {
    let mut parser = Parser::new().coerce(false);
    parser.options.strict = true;
    let read = || {
        parser.admit(text, Finish::Stop)?;
        let (tape, result) = tokenize(text, parser.options.max_depth);
        failures::strict(text, &tape, result, &parser)?;
        let answer = Answer::Tape { tape: &tape, root: 0 };
        parser.read::<T>(text, &answer, Vec::new(), false)
    };
    read().map(|(parsed, _)| parsed.value).map_err(|failure| parser.sign(failure, text))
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
        self.conclude(text, finish, None, false).map(|(parsed, _)| parsed)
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
        self.conclude(text, finish, None, true)
    }

    /// A parser that takes the reply in pieces.
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        StreamParser::with(self.clone())
    }

    /// `finder` has read some of `text` already.
    fn conclude<T: LlmOutput>(
        &self,
        text: &str,
        finish: Finish,
        finder: Option<Finder>,
        capture: bool,
    ) -> Result<(Parsed<T>, String), Failure> {
        let read = || {
            self.admit(text, finish)?;
            let mut finder = finder.unwrap_or_else(|| self.finder(text));
            finder.advance(text, true);
            let mut sequence = None;
            let (answer, repairs) =
                answer::choose(self, text, finish, &finder, shape_of::<T, Zero>(), &mut sequence)?;
            self.read::<T>(text, &answer, repairs, capture)
        };
        read().map_err(|failure| self.sign(failure, text))
    }

    fn finder(&self, text: &str) -> Finder {
        let mut finder = Finder::new(self.options.max_depth);
        finder.tape = Tape::sized_for(text);
        finder
    }

    /// The checks that come before any parsing.
    fn admit(&self, text: &str, finish: Finish) -> Result<(), Failure> {
        match finish {
            Finish::Length => {
                Err(Failure::new(FailureKind::Truncated, "the reply was cut off at the token cap"))
            }
            Finish::Refused => {
                Err(Failure::new(FailureKind::Refused, "the model or a filter declined"))
            }
            _ if text.len() > self.max_bytes => {
                let message =
                    format!("the reply is longer than the limit of {} bytes", self.max_bytes);
                Err(Failure::new(FailureKind::TooLarge, message))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn sign(&self, mut failure: Failure, text: &str) -> Failure {
        text.clone_into(&mut failure.0.raw);
        failure.0.issues_shown = self.issues_shown;
        failure
    }

    fn is_wrapped<T: LlmOutput>(&self) -> bool {
        self.options.form != Form::Free && described::<T>().is_wrapped(self.options.form)
    }

    /// Reads the chosen answer, and then runs the business rules.
    fn read<T: LlmOutput>(
        &self,
        text: &str,
        answer: &Answer<'_>,
        mut repairs: Vec<Repair>,
        capture: bool,
    ) -> Result<(Parsed<T>, String), Failure> {
        let (mut value, wrapped) = (None, self.is_wrapped::<T>());
        let mut read = |reader: &mut Reader<'_>, node: Node| value = T::read(reader, node);
        let mut reader = answer.reader(text, self);
        reader.captured = capture.then_some(crate::json::Tree::Null);
        answer.read(&mut reader, wrapped, &mut read);
        let Some(value) = value.filter(|_| reader.faults == 0) else {
            return Err(failures::mismatch(reader));
        };
        let mut verdict = Ok(());
        if reader.has_converted && described::<T>().has_converted_rules {
            // Those values are gone by now, so they are read once more.
            let mut again = answer.reader(text, self);
            again.verdict = Some(Ok(()));
            answer.read(&mut again, wrapped, &mut |reader, node| drop(T::read(reader, node)));
            verdict = again.verdict.unwrap_or(verdict);
        }
        if let Err(rejection) = verdict.and_then(|()| T::rules(&value)) {
            return Err(Failure::rejected(rejection, value));
        }
        let json = reader.captured.map(|tree| match self.options.form.is_lowered() {
            true => described::<T>().document.raise_root(&tree).to_string(),
            false => tree.to_string(),
        });
        repairs.append(&mut reader.repairs);
        repairs.sort_by_key(|repair| repair.span.start);
        let grounding = Grounding { checked: self.source.is_some(), spans: reader.spans };
        Ok((Parsed { value, repairs, grounding }, json.unwrap_or_default()))
    }
}
