//! The result of an extraction that succeeded.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::grounding::Grounding;
use crate::json::Tree;
use crate::ledger::Ledger;
use crate::protocol::Reply;
use crate::report::{Doubt, Repair};

/// A checked value, with its evidence, its doubts, and what it took to get it.
///
/// It can be stored with serde and read back, as for a review queue. If `T` cannot be
/// deserialized, read it back as an `Extracted<serde_json::Value>`.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The value. It has passed validation and every business rule.
    pub value: T,
    /// The parts of the value that a person should check. A field with no doubt can still be wrong.
    pub doubts: Vec<Doubt>,
    /// The repairs that were made to the reply locally, without another call.
    pub repairs: Vec<Repair>,
    /// Where the `#[llm(grounded)]` fields are in the input text.
    pub grounding: Grounding,
    /// Every attempt, with its tokens and cost.
    pub ledger: Ledger,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) confidence: BTreeMap<String, f64>,
    /// The reply, if it has token probabilities. It is kept only until the confidences are set.
    #[serde(skip)]
    pub(crate) reply: Option<Box<Reply>>,
    /// The value as JSON, in the form that serde would write. It is kept because `T` need not
    /// implement `Serialize`.
    #[serde(skip)]
    pub(crate) tree: Tree,
}

impl<T> Extracted<T> {
    /// A result with no doubts, repairs, spans or attempts yet.
    pub(crate) fn new(value: T, tree: Tree) -> Self {
        let (doubts, repairs, grounding, ledger, confidence, reply) = Default::default();
        Self { value, doubts, repairs, grounding, ledger, confidence, reply, tree }
    }

    /// The estimated chance that the field at `path`, such as `lines[2].total`, is right. It is `None`
    /// if there is no such field, or if the extractor has no checked documents to `learn_from`.
    ///
    /// For an empty field, it is the chance that the document has nothing for it. For a list, it is
    /// the chance that no item is missing. For an object, it is the lowest confidence inside.
    pub fn confidence(&self, path: &str) -> Option<f64> {
        self.confidence.get(path).copied().or_else(|| {
            let from_here = self.confidence.range(path.to_owned()..);
            let rests = from_here.map_while(|(inner, it)| Some((inner.strip_prefix(path)?, *it)));
            let inside = rests.filter(|(rest, _)| path.is_empty() || rest.starts_with(['.', '[']));
            inside.map(|(_, confidence)| confidence).reduce(f64::min)
        })
    }

    /// Each field's path and [confidence](Self::confidence), sorted by path.
    pub fn confidences(&self) -> impl Iterator<Item = (&str, f64)> {
        self.confidence.iter().map(|(path, confidence)| (path.as_str(), *confidence))
    }

    /// Puts another value in this one's place, and returns the old one too.
    pub(crate) fn replace_value<U>(self, value: U) -> (Extracted<U>, T) {
        let Self { value: old, doubts, repairs, grounding, ledger, confidence, reply, tree } = self;
        (Extracted { value, doubts, repairs, grounding, ledger, confidence, reply, tree }, old)
    }

    /// Sets the ledger, and has its summary count the doubts.
    pub(crate) fn with_ledger(mut self, ledger: Ledger) -> Self {
        self.ledger = ledger;
        self.ledger.count_doubts(self.doubts.len());
        self
    }
}

impl<T: fmt::Debug> fmt::Debug for Extracted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extracted")
            .field("value", &self.value)
            .field("doubts", &self.doubts)
            .field("confidence", &self.confidence)
            .field("repairs", &self.repairs)
            .field("grounding", &self.grounding)
            .field("ledger", &self.ledger)
            .finish()
    }
}
