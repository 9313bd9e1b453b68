//! The kinds of batch: of values, of lists and of long texts.

use super::{Batch, Documents};
use crate::extractor::{ExtractList, ExtractLong, Extraction, Extractor, List, Long};
use crate::output::{LlmOutput, OutputType};

impl Extractor {
    /// Extracts one `T` from each of many [`Documents`], such as pairs of id and text.
    pub fn batch<'a, T: LlmOutput>(&self, documents: impl Into<Documents<'a>>) -> Batch<'a, T> {
        self.batch_as(&OutputType::derived(), documents)
    }

    /// As [`batch`](Self::batch), for a type that is known only at run time.
    pub fn batch_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl Into<Documents<'a>>,
    ) -> Batch<'a, T> {
        Batch::new(self.extract_as(ty, "").options, documents.into(), Box::new(|options| options))
    }

    /// As [`batch`](Self::batch), with [`extract_list`](Self::extract_list) for each document.
    /// `configure` makes the settings of each list; `|list| list` keeps the defaults.
    pub fn batch_lists<'a, T: LlmOutput>(
        &self,
        documents: impl Into<Documents<'a>>,
        configure: impl Fn(ExtractList<'a, T>) -> ExtractList<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, Vec<T>> {
        self.batch_lists_as(&OutputType::derived(), documents, configure)
    }

    /// As [`batch_lists`](Self::batch_lists), for items whose type is known only at run time.
    pub fn batch_lists_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl Into<Documents<'a>>,
        configure: impl Fn(ExtractList<'a, T>) -> ExtractList<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, Vec<T>> {
        let configure = move |options| configure(Extraction { options, way: List }).options;
        Batch::new(self.extract_list_as(ty, "").options, documents.into(), Box::new(configure))
    }

    /// As [`batch`](Self::batch), with [`extract_long`](Self::extract_long) for each document.
    /// `configure` makes the settings of each; `|long| long` keeps the defaults.
    pub fn batch_long<'a, T: LlmOutput>(
        &self,
        documents: impl Into<Documents<'a>>,
        configure: impl Fn(ExtractLong<'a, T>) -> ExtractLong<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, T> {
        self.batch_long_as(&OutputType::derived(), documents, configure)
    }

    /// As [`batch_long`](Self::batch_long), for a type that is known only at run time.
    pub fn batch_long_as<'a, T: LlmOutput>(
        &self,
        ty: &OutputType<T>,
        documents: impl Into<Documents<'a>>,
        configure: impl Fn(ExtractLong<'a, T>) -> ExtractLong<'a, T> + Send + Sync + 'a,
    ) -> Batch<'a, T> {
        let configure = move |options| configure(Extraction { options, way: Long }).options;
        Batch::new(self.extract_long_as(ty, "").options, documents.into(), Box::new(configure))
    }
}
