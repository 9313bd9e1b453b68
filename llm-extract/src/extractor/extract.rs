//! One value from one input.

use std::fmt;
use std::pin::Pin;

use super::drive::{Answer, Job, Wants};
use super::telemetry::Telemetry;
use super::{Extractor, blocking};
use crate::exchange::{Extracted, Input, Rule, Settings, input_setters, setters};
use crate::failure::Failure;
use crate::output::LlmOutput;
use crate::report::Rejection;

/// One extraction, from [`Extractor::extract`]. Its settings apply to this call only.
///
/// `.await` it, or end it with [`blocking`](Self::blocking) or [`stream`](Self::stream).
#[must_use = "nothing is sent until this is awaited"]
pub struct Extract<'a, T> {
    extractor: Extractor,
    input: Input,
    rules: Vec<Box<Rule<'a, T>>>,
}

impl Extractor {
    /// Extracts one `T` from `text`.
    pub fn extract<'a, T: LlmOutput>(&self, text: &str) -> Extract<'a, T> {
        Extract { extractor: self.clone(), input: Input::new(text), rules: Vec::new() }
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

    pub(super) async fn run(self, wants: Wants) -> Answer<T> {
        let config = &*self.extractor.0;
        let telemetry = &Telemetry::start::<T>(config);
        let (settings, input, rules) = (config.settings.clone(), self.input, &self.rules[..]);
        let answer = Job { config, settings, input, rules, wants: &wants, telemetry }.run().await;
        telemetry.finish(&answer.0);
        answer
    }

    fn settings(&mut self) -> &mut Settings {
        self.extractor.settings()
    }
}

impl<'a, T: LlmOutput> IntoFuture for Extract<'a, T> {
    type Output = Result<Extracted<T>, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.run(Wants::default()).await.0 })
    }
}

impl<T> fmt::Debug for Extract<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract").field("extractor", &self.extractor).finish_non_exhaustive()
    }
}
