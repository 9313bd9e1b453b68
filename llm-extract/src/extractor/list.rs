//! Every item in an input of any length.

use std::sync::Arc;

use super::Extractor;
use super::extraction::{Extraction, OneDocument, Way};
use super::long::Chunked;
use super::options::{Method, Options};
use crate::chunk::Units;
use crate::document::IntoDocument;
use crate::output::{LlmOutput, OutputType};
use crate::plan::chunked::KeysOf;

/// The marker of [`ExtractList`].
#[derive(Debug)]
pub struct List;

impl<T: 'static> Way<Vec<T>> for List {
    type Value = [T];

    fn view(items: &Vec<T>) -> &[T] {
        items
    }
}

impl OneDocument for List {}
impl Chunked for List {}

/// The extraction of a list, from [`Extractor::extract_list`] or
/// [`Extractor::extract_list_from_units`].
///
/// `.await` it, or end it with [`blocking`](Extraction::blocking) or `stream`.
pub type ExtractList<'a, T> = Extraction<'a, Vec<T>, List>;

impl Extractor {
    /// Extracts every `T` in a text of any length, in the text's order.
    ///
    /// The text is read in chunks, which are cut between its records and are shown their context.
    /// When a reply is cut off, or a chunk is too long for the model, the chunks get smaller. If a
    /// chunk fails, so does the list, and [`Failure::into_incomplete`] has what was finished.
    ///
    /// [`Failure::into_incomplete`]: crate::Failure::into_incomplete
    pub fn extract_list<'a, T: LlmOutput>(
        &self,
        document: impl IntoDocument,
    ) -> ExtractList<'a, T> {
        self.extract_list_as(&OutputType::derived(), document)
    }

    /// As [`extract_list`](Self::extract_list), but cuts only between your own units: pages, rows
    /// or turns. Grounded spans are bytes of `units.join("\n")`.
    pub fn extract_list_from_units<'a, T: LlmOutput>(
        &self,
        units: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> ExtractList<'a, T> {
        let units = Units::from_units(units);
        let mut list = self.extract_list(units.whole());
        list.options.chunking.units = Some(Arc::new(units));
        list
    }

    /// As [`extract_list`](Self::extract_list), for items whose type is known only at run time.
    pub fn extract_list_as<'a, T: LlmOutput>(
        &self,
        item: &OutputType<T>,
        document: impl IntoDocument,
    ) -> ExtractList<'a, T> {
        let (extractor, document) = (self.clone().caching(), document.into_document());
        let options = Options::new(&extractor, item.list.clone(), document, Method::List);
        Extraction { options, way: List }
    }
}

impl<'a, T: LlmOutput> ExtractList<'a, T> {
    /// Caps each reply at this many tokens for each unit of its chunk. A chunk then has no more
    /// units than fit under [`max_output_tokens`](Self::max_output_tokens), and at least one.
    /// Unless you gave your own, the units are sentences and rows.
    pub fn tokens_per_unit(mut self, tokens: u32) -> Self {
        self.options.chunking.tokens_per_unit = Some(tokens);
        self
    }

    /// Whether to read on after a chunk has failed, for the sake of
    /// [`into_incomplete`](crate::Failure::into_incomplete). By default no further call is made.
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.options.chunking.keep_going = keep_going;
        self
    }

    /// Sets how many of the latest items each chunk is told not to repeat: 20 by default, within
    /// 4,000 bytes. Unless you give a key, items that may really occur again in the chunk are left
    /// off that list.
    pub fn already_used(mut self, items: usize) -> Self {
        self.options.chunking.already_used = items;
        self
    }

    /// Tells later chunks this key of each item, in place of the whole item.
    pub fn already_used_key(mut self, key: impl Fn(&T) -> String + Send + Sync + 'a) -> Self {
        self.options.keys.already_used = Some(of_each(key));
        self
    }

    /// Keeps only the first item with each key. By default equal items are all kept, unless two
    /// chunks read them at the same place.
    pub fn unique_by(mut self, key: impl Fn(&T) -> String + Send + Sync + 'a) -> Self {
        self.options.keys.unique = Some(of_each(key));
        self
    }
}

fn of_each<'a, T>(key: impl Fn(&T) -> String + Send + Sync + 'a) -> KeysOf<'a, Vec<T>> {
    Arc::new(move |items| items.iter().map(&key).collect())
}
