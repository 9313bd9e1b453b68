//! One line of a journal.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::exchange::Extracted;
use crate::extractor::drive::Answer;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::ledger::Ledger;
use crate::output::LlmOutput;
use crate::parser::Parser;
use crate::protocol::Finish;

pub(super) const VERSION: u32 = 1;

/// How every line starts, which tells a torn line from a file that is no journal.
pub(super) const OPENING: &[u8] = br#"{"version":"#;

/// What a result is the result of.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Task<'a> {
    pub id: &'a str,
    pub document: &'a str,
    pub schema: &'a str,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub version: u32,
    id: Cow<'a, str>,
    document_sha256: Cow<'a, str>,
    schema_sha256: Cow<'a, str>,
    /// `ok`, or the failure's code.
    status: Cow<'a, str>,
    calls: usize,
    requests: usize,
    input_tokens: u64,
    output_tokens: u64,
    cost: Option<f64>,
    repairs: usize,
    splits: usize,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    value: Option<&'a RawValue>,
    /// Each grounded field's path, start and end. Absent if nothing was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    grounding: Option<Vec<(String, usize, usize)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl<'a> Record<'a> {
    pub fn new<T>(task: &Task<'a>, (result, json): &'a Answer<T>) -> serde_json::Result<Self> {
        let extracted = result.as_ref().ok();
        let ledger = result.as_ref().map_or_else(Failure::ledger, |extracted| &extracted.ledger);
        let grounding = extracted.map(|it| &it.grounding).filter(|it| it.is_checked());
        Ok(Self {
            version: VERSION,
            id: task.id.into(),
            document_sha256: task.document.into(),
            schema_sha256: task.schema.into(),
            status: result.as_ref().map_or_else(Failure::code, |_| "ok").into(),
            calls: ledger.calls(),
            requests: ledger.requests(),
            input_tokens: ledger.usage().input_tokens,
            output_tokens: ledger.usage().output_tokens,
            cost: ledger.cost(),
            repairs: extracted.map_or(0, |extracted| extracted.repairs.len()),
            splits: ledger.splits().len(),
            value: extracted.map(|_| serde_json::from_str(json)).transpose()?,
            grounding: grounding.map(|spans| {
                spans.iter().map(|(path, span)| (path.to_owned(), span.start, span.end)).collect()
            }),
            error: result.as_ref().err().map(Failure::to_string),
        })
    }

    /// The task that this line finishes. A failure finishes none.
    pub fn finishes(&self) -> Option<Task<'_>> {
        let (document, schema) = (&self.document_sha256, &self.schema_sha256);
        (self.status == "ok").then_some(Task { id: &self.id, document, schema })
    }

    /// The stored value, checked again by today's rules.
    pub fn restore<T: LlmOutput>(self, parser: &Parser) -> Result<Extracted<T>, Failure> {
        let value = parser.parse(self.value.map_or("null", RawValue::get), Finish::Stop)?.value;
        let checked = self.grounding.is_some();
        let spans = self.grounding.into_iter().flatten();
        let spans = spans.map(|(path, start, end)| (path, start..end)).collect();
        let grounding = Grounding { checked, spans };
        Ok(Extracted { value, repairs: Vec::new(), grounding, ledger: Ledger::default() })
    }
}

pub(super) fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
