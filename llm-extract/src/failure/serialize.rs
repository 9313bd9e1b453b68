//! A failure as data, for a log or a review queue.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Failure;

/// Serializes as `code`, `message`, `issues`, `rejection`, `model_error`, `draft`, `doubts`,
/// `grounding`, `raw` and `ledger`. It holds the model's reply, and so text from the document.
impl Serialize for Failure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let details = &*self.0;
        let mut failure = serializer.serialize_struct("Failure", 10)?;
        failure.serialize_field("code", &details.kind)?;
        failure.serialize_field("message", &self.full_message())?;
        failure.serialize_field("issues", &details.issues)?;
        failure.serialize_field("rejection", &details.rejection)?;
        failure.serialize_field("model_error", &details.model_error)?;
        failure.serialize_field("draft", &self.tree())?;
        failure.serialize_field("doubts", self.doubts())?;
        failure.serialize_field("grounding", &self.grounding())?;
        failure.serialize_field("raw", &details.raw)?;
        failure.serialize_field("ledger", &details.ledger)?;
        failure.end()
    }
}
