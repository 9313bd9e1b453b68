//! A document's result as one line of JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::BatchResult;
use crate::grounding::Grounding;
use crate::report::FailureKind;

#[derive(serde::Serialize)]
struct Error {
    code: &'static str,
    message: String,
}

/// As the line that `llm-extract score` reads: `id`, `value`, `spans`, `doubts`, `confidence` if there is any, and `calls`. The
/// calls are those of this run.
///
/// A failure has `error`, with its `code` and `message`. It has a `value` only if it is `doubted`,
/// and otherwise a `draft` if there is one.
impl<T: Serialize> Serialize for BatchResult<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut line, no_spans) = (serializer.serialize_map(None)?, Grounding::default());
        line.serialize_entry("id", &self.id)?;
        let (grounding, doubts) = match &self.result {
            Ok(extracted) => {
                line.serialize_entry("value", &extracted.value)?;
                (&extracted.grounding, &extracted.doubts[..])
            }
            Err(failure) => {
                let key = if failure.kind() == FailureKind::Doubted { "value" } else { "draft" };
                failure.tree().map(|tree| line.serialize_entry(key, tree)).transpose()?;
                let error = Error { code: failure.code(), message: format!("{failure:#}") };
                line.serialize_entry("error", &error)?;
                failure.withheld().map_or((&no_spans, &[][..]), |it| (&it.grounding, &it.doubts))
            }
        };
        line.serialize_entry("spans", &grounding.by_name())?;
        line.serialize_entry("doubts", doubts)?;
        let confidence = self
            .result
            .as_ref()
            .map_or_else(|it| Some(&it.withheld()?.confidence), |it| Some(&it.confidence));
        confidence
            .filter(|it| !it.is_empty())
            .map(|it| line.serialize_entry("confidence", it))
            .transpose()?;
        line.serialize_entry("calls", &self.ledger().calls())?;
        line.end()
    }
}
