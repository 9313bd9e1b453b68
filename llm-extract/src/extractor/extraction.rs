//! One value from one input.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;

use super::drive::{Job, Watcher};
use super::telemetry::Telemetry;
use super::verify::{Check, Cloning, Objection, Verifier};
use super::{Extractor, blocking};
use crate::exchange::{Input, Rule, Settings, input_setters, setters};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::{Derived, LlmOutput, OutputType, SharedOutput};
use crate::report::Rejection;

/// One extraction, from [`Extractor::extract`]. Its settings apply to this call only.
///
/// `.await` it, or end it with [`blocking`](Self::blocking) or [`stream`](Self::stream).
#[must_use = "nothing is sent until this is awaited"]
pub struct Extract<'a, T> {
    extractor: Extractor,
    output: SharedOutput<T>,
    input: Input,
    checks: Vec<Box<dyn Check<T> + 'a>>,
    rules: Vec<Box<Rule<'a, T>>>,
}

impl Extractor {
    /// Extracts one `T` from `text`.
    pub fn extract<'a, T: LlmOutput>(&self, text: &str) -> Extract<'a, T> {
        self.extract_input(Arc::new(Derived), Input::new(text))
    }

    /// As [`extract`](Self::extract), for a type that is known only at run time.
    pub fn extract_as<'a, T: LlmOutput>(&self, ty: &OutputType<T>, text: &str) -> Extract<'a, T> {
        self.extract_input(ty.one.clone(), Input::new(text))
    }

    pub(super) fn extract_input<'a, T>(
        &self,
        output: SharedOutput<T>,
        input: Input,
    ) -> Extract<'a, T> {
        Extract { extractor: self.clone(), output, input, checks: Vec::new(), rules: Vec::new() }
    }
}

impl<'a, T: LlmOutput> Extract<'a, T> {
    setters!();
    input_setters!();

    /// Adds a business rule, which runs once the value is valid. It never reaches the model and
    /// costs no call. [`Failure::into_rejected`] hands back a value that it refuses.
    pub fn rule(mut self, rule: impl Fn(&T) -> Result<(), Rejection> + Send + Sync + 'a) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Adds a check that may do I/O. It runs on each valid value, before the business rules.
    ///
    /// Its error is anything that makes an [`Objection`]. The model is told, and is asked again
    /// within the allowance of `mismatch`. The closure is cloned for each value.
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
        F: AsyncFnOnce(&T) -> Result<(), E> + for<'v> Verifier<'v, T, E> + Clone + Send + Sync + 'a,
    {
        self.checks.push(Box::new(Cloning(check, PhantomData)));
        self
    }

    /// Names this call in traces and metrics, in place of the extractor's name.
    pub fn caller(mut self, name: &str) -> Self {
        self.extractor = self.extractor.caller(name);
        self
    }

    /// Waits for the result, with no async runtime of yours. Inside one, it fails as
    /// `invalid_request`.
    pub fn blocking(self) -> Result<Extracted<T>, Failure> {
        blocking::block_on(self.into_future())?
    }

    pub(super) async fn run(self, watcher: Watcher) -> Result<Extracted<T>, Failure> {
        let Self { extractor, output, input, checks, rules } = self;
        let (config, settings) = (&*extractor.0, extractor.0.settings.clone());
        let whole = output.clone();
        let described = whole.expected().described();
        let telemetry = &Telemetry::start(config, described);
        let (checks, rules, watcher) = (&checks[..], &rules[..], &watcher);
        let result =
            Job { config, settings, output, input, checks, rules, watcher, telemetry }.run().await;
        let result =
            result.and_then(|it| it.unless_doubted(config.settings.kept_doubts(), described));
        telemetry.finish(&result);
        result
    }

    fn settings(&mut self) -> &mut Settings {
        self.extractor.settings()
    }
}

impl<'a, T: LlmOutput> IntoFuture for Extract<'a, T> {
    type Output = Result<Extracted<T>, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run(Watcher::default()))
    }
}

impl<T> fmt::Debug for Extract<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract").field("extractor", &self.extractor).finish_non_exhaustive()
    }
}
