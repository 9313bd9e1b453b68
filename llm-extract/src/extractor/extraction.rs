//! The one builder that holds a call's options, whichever way it extracts.

use std::fmt;
use std::pin::Pin;

use serde::Serialize;

use super::options::{Method, Options};
use super::{Estimate, Extractor, blocking};
use crate::document::IntoDocument;
use crate::driver::Verifier;
use crate::exchange::{Example, Input, Settings, input_setters, setters};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::{LlmOutput, OutputType};
use crate::plan::Objection;
use crate::report::Rejection;

/// An extraction that has not started yet. Its options apply to this call only.
///
/// `W` marks the kind of extraction. Refer to this type through its aliases: [`Extract`],
/// [`ExtractList`](crate::ExtractList), [`ExtractLong`](crate::ExtractLong) or
/// [`Batch`](crate::Batch).
#[must_use = "nothing is sent until this is awaited, or its stream is read"]
pub struct Extraction<'a, T, W> {
    pub(crate) options: Options<'a, T>,
    pub(crate) way: W,
}

/// Marks a kind of extraction of a `T`: one value, a list, a long value or a batch.
pub trait Way<T> {
    /// The type that checks and examples take. For a list, it is a slice.
    type Value: ?Sized + 'static;

    /// The value in that form.
    fn view(value: &T) -> &Self::Value;
}

/// A kind of extraction that reads one document, and so has one result.
pub trait OneDocument {}

/// A kind of extraction that gives one value, which a stream shows as it grows.
pub trait OneValue: OneDocument {}

/// The marker of [`Extract`], which reads the document in one call.
#[derive(Debug)]
pub struct Whole;

impl<T: 'static> Way<T> for Whole {
    type Value = T;

    fn view(value: &T) -> &T {
        value
    }
}

impl OneDocument for Whole {}
impl OneValue for Whole {}

/// The extraction of one value, from [`Extractor::extract`].
///
/// `.await` it, or end it with [`blocking`](Extraction::blocking) or `stream`.
pub type Extract<'a, T> = Extraction<'a, T, Whole>;

impl Extractor {
    /// Extracts one `T` from a text or a [`Document`](crate::Document).
    pub fn extract<'a, T: LlmOutput>(&self, document: impl IntoDocument) -> Extract<'a, T> {
        self.extract_as(&OutputType::derived(), document)
    }

    /// As [`extract`](Self::extract), for a type that is known only at run time.
    pub fn extract_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        document: impl IntoDocument,
    ) -> Extract<'a, T> {
        let options = Options::new(self, ty.one.clone(), document.into_document(), Method::Whole);
        Extraction { options, way: Whole }
    }
}

impl<'a, T: LlmOutput, W: Way<T>> Extraction<'a, T, W> {
    setters!();
    input_setters!();

    /// Adds a worked example, which the model sees as an earlier turn and its answer.
    pub fn example(mut self, document: impl Into<String>, answer: &W::Value) -> Self
    where
        W::Value: Serialize,
    {
        self.settings().examples.push(Example::new::<T>(document.into(), answer));
        self
    }

    /// Adds a business rule, which runs once the whole value is valid. It never reaches the model
    /// and costs no call. [`Failure::into_rejected`] hands back a value that it refuses.
    pub fn rule(
        mut self,
        rule: impl Fn(&W::Value) -> Result<(), Rejection> + Send + Sync + 'a,
    ) -> Self {
        let view: fn(&T) -> &W::Value = W::view;
        self.options.checks.add_rule(move |value| rule(view(value)));
        self
    }

    /// Adds a check that may do I/O. It runs on the whole value once that is valid, before the
    /// business rules.
    ///
    /// Its error is anything that makes an [`Objection`]: an issue, a doubt, a rejection or an
    /// error. The model is told of an issue, and is asked again within the allowance of `mismatch`.
    /// The closure is cloned for each value.
    ///
    /// ```
    /// # use llm_extract::{Extractor, Issue, LlmOutput, providers::Scripted};
    /// # async fn is_customer(id: &str) -> bool { id == "C-17" }
    /// #[derive(LlmOutput)]
    /// struct Order {
    ///     customer: String,
    /// }
    ///
    /// let model = Scripted::new([r#"{"customer": "C-71"}"#, r#"{"customer": "C-17"}"#]);
    /// let order = Extractor::new(model)
    ///     .extract::<Order>("For C-17, our reference C-71.")
    ///     .verify(async |order| match is_customer(&order.customer).await {
    ///         true => Ok(()),
    ///         false => Err(Issue::at("customer", "there is no such customer")),
    ///     })
    ///     .blocking()?;
    /// assert_eq!((order.value.customer.as_str(), order.ledger.calls()), ("C-17", 2));
    /// # Ok::<(), llm_extract::Failure>(())
    /// ```
    pub fn verify<E, F>(mut self, check: F) -> Self
    where
        E: Into<Objection> + 'a,
        F: AsyncFnOnce(&W::Value) -> Result<(), E>
            + for<'v> Verifier<'v, W::Value, E>
            + Clone
            + Send
            + Sync
            + 'a,
    {
        self.options.checks.add(W::view, check);
        self
    }

    /// Names this call in traces and metrics, in place of the extractor's name.
    pub fn caller(mut self, name: &str) -> Self {
        self.options.extractor.config().caller = name.into();
        self
    }

    fn settings(&mut self) -> &mut Settings {
        self.options.extractor.settings()
    }

    fn input(&mut self) -> &mut Input {
        &mut self.options.shared
    }
}

impl<T: LlmOutput, W: OneDocument> Extraction<'_, T, W> {
    /// Waits for the result, with no async runtime of yours. Inside one, it fails as
    /// `invalid_request`.
    pub fn blocking(self) -> Result<Extracted<T>, Failure> {
        blocking::block_on(self.into_future())?
    }

    /// What this extraction would take, with no request.
    ///
    /// # Errors
    ///
    /// The `invalid_request` that it would fail with before any call, as for an empty document.
    pub fn estimate(self) -> Result<Estimate, Failure> {
        self.options.estimate(1.0)
    }
}

impl<'a, T: LlmOutput, W: OneDocument> IntoFuture for Extraction<'a, T, W> {
    type Output = Result<Extracted<T>, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.options.run(None))
    }
}

impl<T, W: fmt::Debug> fmt::Debug for Extraction<'_, T, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extraction")
            .field("way", &self.way)
            .field("extractor", &self.options.extractor)
            .finish_non_exhaustive()
    }
}
