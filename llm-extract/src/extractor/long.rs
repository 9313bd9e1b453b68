//! One value from a text of any length, and the options that it shares with lists.

use super::Extractor;
use super::extraction::{Extraction, OneDocument, OneValue, Way};
use super::options::{Method, Options};
use crate::document::IntoDocument;
use crate::output::{LlmOutput, OutputType};

/// A kind of extraction that reads a text in chunks.
pub trait Chunked {}

/// The marker of [`ExtractLong`].
#[derive(Debug)]
pub struct Long;

impl<T: 'static> Way<T> for Long {
    type Value = T;

    fn view(value: &T) -> &T {
        value
    }
}

impl OneDocument for Long {}
impl OneValue for Long {}
impl Chunked for Long {}

/// The extraction of one value from a long text, from [`Extractor::extract_long`].
///
/// `.await` it, or end it with [`blocking`](Extraction::blocking) or `stream`.
pub type ExtractLong<'a, T> = Extraction<'a, T, Long>;

impl Extractor {
    /// Extracts one `T` from a text of any length. A text that fits the model's context
    /// ([`ModelInfo::max_input_chars`](crate::ModelInfo::max_input_chars)) is read in one call.
    ///
    /// A longer one is read in chunks, with every field optional. Their lists are joined in order,
    /// and the merged value must pass every check. Fields that have two values cost one more call,
    /// which shows their passages together, and each gets a `conflict` doubt.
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
    pub fn extract_long<'a, T: LlmOutput>(
        &self,
        document: impl IntoDocument,
    ) -> ExtractLong<'a, T> {
        self.extract_long_as(&OutputType::derived(), document)
    }

    /// As [`extract_long`](Self::extract_long), for a type that is known only at run time.
    pub fn extract_long_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        document: impl IntoDocument,
    ) -> ExtractLong<'a, T> {
        let options = Options::new(self, ty.one.clone(), document.into_document(), Method::Long);
        Extraction { options, way: Long }
    }
}

impl<T> ExtractLong<'_, T> {
    /// Reads only the text's first passage and, for each field, the `count` passages that best match
    /// its name and description. A passage has about 1,200 characters, and is ranked by BM25.
    ///
    /// The value comes with a `not_read` doubt that says what was left out. A clause that has none of
    /// a field's words is not seen, so describe each field in the document's own terms.
    pub fn best_passages(mut self, count: usize) -> Self {
        self.options.chunking.best_passages = Some(count.max(1));
        self
    }
}

impl<T, W: Chunked> Extraction<'_, T, W> {
    /// Sets the most characters in a chunk. By default that is what the model takes in one call, and
    /// for a list at most 12,000. A longer record goes alone, whole.
    pub fn chunk_chars(mut self, chars: usize) -> Self {
        self.options.chunking.chunk_chars = Some(chars.max(1));
        self
    }

    /// Runs up to this many chunks at once, 1 by default. The items are in order either way.
    ///
    /// Above 1, no chunk is told where the one before it stopped. So an item that depends on a line
    /// far above it, such as an account's number or a change of columns, may get a `distant` doubt.
    pub fn concurrency(mut self, chunks: usize) -> Self {
        self.options.chunking.concurrency = chunks.max(1);
        self
    }
}
