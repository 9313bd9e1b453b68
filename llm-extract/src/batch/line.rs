//! A document's result as one line of JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::BatchResult;
use crate::grounding::Grounding;

#[derive(serde::Serialize)]
struct Error {
    code: &'static str,
    message: String,
}

/// As the line that `llm-extract score` reads: `id`, then `value` or `error` with its `code` and
/// `message`, then `spans`, `doubts` and `calls`. The calls are those of this run.
impl<T: Serialize> Serialize for BatchResult<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut line = serializer.serialize_map(Some(5))?;
        line.serialize_entry("id", &self.id)?;
        let (grounding, doubts) = match &self.result {
            Ok(extracted) => {
                line.serialize_entry("value", &extracted.value)?;
                (&extracted.grounding, &extracted.doubts[..])
            }
            Err(failure) => {
                let error = Error { code: failure.code(), message: failure.to_string() };
                line.serialize_entry("error", &error)?;
                (&Grounding::default(), &[][..])
            }
        };
        line.serialize_entry("spans", &grounding.by_name())?;
        line.serialize_entry("doubts", doubts)?;
        line.serialize_entry("calls", &self.ledger().calls())?;
        line.end()
    }
}
