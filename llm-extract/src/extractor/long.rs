//! One value from a text of any length, and all that it shares with lists: the walk through the
//! chunks, their size, and the places of their items.

mod batched;
mod conflict;
pub(super) mod copies;
pub(super) mod coverage;
pub(super) mod input;
mod merged;
pub(super) mod places;
mod run;
mod size;
mod walk;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

pub(super) use size::Size;
pub(super) use walk::{Plan, Walk};

use super::{Extractor, blocking};
use crate::chunk::Units;
use crate::exchange::{Rule, Settings, setters};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::{Derived, LlmOutput, OutputType, SharedOutput};
use crate::report::Rejection;

/// The extraction of one value from a long text, from [`Extractor::extract_long`]. Its settings
/// apply to this call only.
///
/// `.await` it, or end it with [`blocking`](Self::blocking).
#[must_use = "nothing is sent until this is awaited"]
pub struct ExtractLong<'a, T> {
    extractor: Extractor,
    output: SharedOutput<T>,
    units: Units,
    pub(super) plan: Plan,
    rules: Vec<Box<Rule<'a, T>>>,
}

impl Extractor {
    /// Extracts one `T` from a text of any length. A text that fits one chunk is read as by
    /// [`extract`](Self::extract).
    ///
    /// A longer one is read in chunks, with every field optional. Their lists are joined in order,
    /// and the merged value must pass every check. A field that has two values costs one more call,
    /// which shows both passages, and gets a `conflict` doubt.
    ///
    /// ```
    /// use llm_extract::{Extractor, LlmOutput, providers::Scripted};
    ///
    /// #[derive(LlmOutput)]
    /// struct Lease {
    ///     tenant: String,
    ///     rent: u32,
    /// }
    ///
    /// let model = Scripted::new([r#"{"tenant": "Ann Lee"}"#, r#"{"rent": 900}"#]);
    /// let text = "The tenant is Ann Lee.\n\nThe rent is 900 euros.";
    /// let lease = Extractor::new(model).extract_long::<Lease>(text).chunk_chars(30).blocking()?;
    /// assert_eq!((lease.value.tenant.as_str(), lease.value.rent), ("Ann Lee", 900));
    /// # Ok::<(), llm_extract::Failure>(())
    /// ```
    pub fn extract_long<'a, T: LlmOutput>(&self, text: &str) -> ExtractLong<'a, T> {
        self.extract_long_of(Arc::new(Derived), text)
    }

    /// As [`extract_long`](Self::extract_long), for a type that is known only at run time.
    pub fn extract_long_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        text: &str,
    ) -> ExtractLong<'a, T> {
        self.extract_long_of(ty.one.clone(), text)
    }

    pub(super) fn extract_long_of<'a, T>(
        &self,
        output: SharedOutput<T>,
        text: &str,
    ) -> ExtractLong<'a, T> {
        let (extractor, units) = (self.clone(), Units::from_text(text));
        ExtractLong { extractor, output, units, plan: Plan::default(), rules: Vec::new() }
    }
}

impl<'a, T: LlmOutput> ExtractLong<'a, T> {
    setters!();

    /// Sets the most characters in a chunk, 12,000 by default. A longer record goes alone, whole.
    pub fn chunk_chars(mut self, chars: usize) -> Self {
        self.plan.chunk_chars = chars.max(1);
        self
    }

    /// Runs up to this many chunks at once, 1 by default.
    pub fn concurrency(mut self, chunks: usize) -> Self {
        self.plan.concurrency = chunks.max(1);
        self
    }

    /// Adds a business rule on the merged value. It never reaches the model and costs no call.
    /// [`Failure::into_rejected`] hands back a value that it refuses.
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

    fn settings(&mut self) -> &mut Settings {
        self.extractor.settings()
    }
}

impl<'a, T: LlmOutput> IntoFuture for ExtractLong<'a, T> {
    type Output = Result<Extracted<T>, Failure>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

impl<T> fmt::Debug for ExtractLong<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractLong").field("extractor", &self.extractor).finish_non_exhaustive()
    }
}
