//! One line of a journal.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::exchange::Extracted;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::ledger::Ledger;
use crate::output::{LlmOutput, Output};
use crate::parser::Parser;
use crate::protocol::Finish;
use crate::report::{Doubt, DoubtKind, Path};

/// Version 2 adds `doubts`. A line is written in the oldest version that holds all of it, so a build
/// that reads only version 1 refuses a doubted value, and cannot take it for a sure one.
pub(super) const VERSIONS: RangeInclusive<u32> = 1..=2;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Cow<'a, RawValue>>,
    /// Each grounded field's path, start and end. Absent if nothing was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    grounding: Option<Vec<(String, usize, usize)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<StoredDoubt>,
}

#[derive(Serialize, Deserialize)]
struct StoredDoubt {
    path: String,
    #[serde(deserialize_with = "known_kind")]
    code: DoubtKind,
    message: String,
}

fn known_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DoubtKind, D::Error> {
    let code = String::deserialize(deserializer)?;
    DoubtKind::from_code(&code).ok_or_else(|| D::Error::custom("an unknown doubt"))
}

impl<'a> Record<'a> {
    pub fn new<T>(
        task: &Task<'a>,
        result: &Result<Extracted<T>, Failure>,
    ) -> serde_json::Result<Self> {
        let extracted = result.as_ref().ok();
        let ledger = result.as_ref().map_or_else(Failure::ledger, |extracted| &extracted.ledger);
        let grounding = extracted.map(|it| &it.grounding).filter(|it| it.is_checked());
        let stored = |doubt: &Doubt| StoredDoubt {
            path: doubt.path().to_owned(),
            code: doubt.kind(),
            message: doubt.message().to_owned(),
        };
        let doubts: Vec<_> = extracted.iter().flat_map(|it| &it.doubts).map(stored).collect();
        Ok(Self {
            version: if doubts.is_empty() { 1 } else { 2 },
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
            value: extracted
                .map(|it| RawValue::from_string(it.tree.to_string()))
                .transpose()?
                .map(Cow::Owned),
            grounding: grounding.map(|spans| {
                spans.iter().map(|(path, span)| (path.to_owned(), span.start, span.end)).collect()
            }),
            error: result.as_ref().err().map(Failure::to_string),
            doubts,
        })
    }

    /// The task that this line finishes. A failure finishes none.
    pub fn finishes(&self) -> Option<Task<'_>> {
        let (document, schema) = (&self.document_sha256, &self.schema_sha256);
        (self.status == "ok").then_some(Task { id: &self.id, document, schema })
    }

    /// The stored value, checked again by today's rules.
    pub fn restore<T: LlmOutput>(
        self,
        parser: &Parser,
        output: &dyn Output<T>,
    ) -> Result<Extracted<T>, Failure> {
        let json = self.value.as_deref().map_or("null", RawValue::get);
        let accepted = parser.reading(output, json, Finish::Stop)?.accept();
        let (mut parsed, tree) = accepted.map_err(|failure| failure.with_raw(json))?;
        let checked = self.grounding.is_some();
        let spans = self.grounding.into_iter().flatten();
        let spans = spans.map(|(path, start, end)| (Path::from_text(&path), start..end));
        let doubt = |it: StoredDoubt| Doubt::new(it.code, Path::from_text(&it.path), it.message);
        parsed.grounding = Grounding::new(checked, spans.collect());
        parsed.doubts = self.doubts.into_iter().map(doubt).collect();
        parsed.repairs.clear();
        Ok(Extracted::new(parsed, tree).with_ledger(Ledger::default()))
    }
}

pub(super) fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
