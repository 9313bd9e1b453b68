//! One line of a journal.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Subject, log};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::ledger::{Attempt, Ledger, Outcome};
use crate::plan::Basis;
use crate::report::{Doubt, FailureKind, Path, Repair};

/// Version 2 adds `model`, `prompt_sha256`, `doubts`, and the value that a rule rejected.
///
/// In version 3, `schema_sha256` is a digest of the type itself, where versions 1 and 2 have one of
/// its JSON Schema. `model` is the model that answered, and the line has the whole [`Basis`].
const VERSION: u32 = 3;

/// How the basis of a stored result differs from that of this run.
#[derive(PartialEq, Eq)]
pub(crate) enum Change {
    None,
    /// The line is of version 1 or 2, and its schema's digest differs. The user's type may have
    /// changed, or only the JSON Schema that this library generates for it.
    Unknown,
    /// The user has changed these things. Each completes "the result is from".
    Made(Vec<String>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    id: String,
    document_sha256: String,
    schema_sha256: String,
    reading: Option<String>,
    /// The models that gave the value, joined by `, `. Each second opinion follows after ` + `.
    model: Option<String>,
    /// The model that was asked first, if a fallback gave some of the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    first_model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_settings_sha256: Option<String>,
    prompt_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked_documents_sha256: Option<String>,
    /// `ok`, or the failure's code.
    status: String,
    /// Whether a second opinion has yet to be obtained, so that a rerun must not take this line as
    /// final.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_provisional: bool,
    calls: usize,
    requests: usize,
    input_tokens: u64,
    output_tokens: u64,
    cost: Option<f64>,
    repairs: usize,
    splits: usize,
    #[serde(default, deserialize_with = "even_null", skip_serializing_if = "Option::is_none")]
    value: Option<Box<RawValue>>,
    /// Each grounded field's path, start and end. Absent if nothing was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    grounding: Option<Vec<(String, usize, usize)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<Doubt>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub confidence: BTreeMap<String, f64>,
    /// The repairs that `repairs` counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repaired: Vec<Repair>,
}

fn even_null<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl Record {
    pub fn new<T>(
        subject: Subject<'_>,
        basis: Basis,
        result: &Result<Extracted<T>, Failure>,
    ) -> serde_json::Result<Self> {
        let ledger = result.as_ref().map_or_else(Failure::ledger, |it| &it.ledger);
        let answered = models_that_answered(ledger).unwrap_or_else(|| basis.model.clone());
        let record = Self {
            version: VERSION,
            id: subject.id.into(),
            document_sha256: subject.digest.into(),
            schema_sha256: basis.output,
            reading: Some(basis.reading),
            first_model: (answered != basis.model).then_some(basis.model),
            model: Some([vec![answered], basis.second_opinions].concat().join(" + ")),
            model_settings_sha256: basis.model_settings,
            prompt_sha256: Some(basis.prompt),
            checked_documents_sha256: basis.checked_documents,
            status: result.as_ref().map_or_else(Failure::code, |_| "ok").into(),
            is_provisional: false,
            calls: ledger.calls(),
            requests: ledger.requests(),
            input_tokens: ledger.usage().input_tokens,
            output_tokens: ledger.usage().output_tokens,
            cost: ledger.cost(),
            repairs: 0,
            splits: ledger.splits().len(),
            value: None,
            grounding: None,
            error: result.as_ref().err().map(|failure| format!("{failure:#}")),
            doubts: Vec::new(),
            confidence: BTreeMap::new(),
            repaired: Vec::new(),
        };
        match result.as_ref().map_err(Failure::withheld) {
            Ok(extracted) => record.with_value(extracted),
            Err(Some(withheld)) => record.with_value(withheld),
            Err(None) => Ok(record),
        }
    }

    /// A line that belongs to no document, and only records the basis.
    pub fn of_basis(basis: Basis) -> serde_json::Result<Self> {
        let no_result = Err(Failure::new(FailureKind::Provider, String::new()));
        Self::new::<()>(Subject { id: "", digest: "" }, basis, &no_result)
    }

    fn with_value<T>(self, found: &Extracted<T>) -> serde_json::Result<Self> {
        let spans = found.grounding.iter().map(|(path, at)| (path.to_owned(), at.start, at.end));
        Ok(Self {
            repairs: found.repairs.len(),
            value: Some(RawValue::from_string(found.tree.to_string())?),
            grounding: found.grounding.is_checked().then(|| spans.collect()),
            doubts: found.doubts.clone(),
            confidence: found.confidence.clone(),
            repaired: found.repairs.clone(),
            ..self
        })
    }

    pub fn read(line: &[u8]) -> Result<Self, String> {
        let otherwise =
            "is not a journal record: name another file, or delete the line to redo its document";
        log::read(line, 1..=VERSION, otherwise)
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { id: &self.id, digest: &self.document_sha256 }
    }

    /// Whether a rerun can take its value, and need not ask a model.
    pub fn has_value(&self) -> bool {
        self.value.is_some() && !self.is_provisional
    }

    /// Its failure, if that is the model's answer to the document, and no limit or outage caused it.
    pub fn failure_of_model(&self) -> Option<Failure> {
        use FailureKind::{Ambiguous, Mismatch, NoValue, Refused, Syntax};
        let kinds = [Refused, NoValue, Syntax, Ambiguous, Mismatch];
        let kind = kinds.into_iter().find(|kind| kind.code() == self.status)?;
        Some(Failure::new(kind, "the document failed in an earlier run".to_owned()))
    }

    /// Whether the line's version records every kind of doubt.
    pub fn has_all_doubts(&self) -> bool {
        self.version >= 3
    }

    pub fn is_rejected(&self) -> bool {
        self.status == FailureKind::Rejected.code()
    }

    /// Whether it is a failure that may not be specific to its document.
    pub fn is_suspect(&self) -> bool {
        use FailureKind::{CheckError, InvalidRequest, Provider};
        [Provider, InvalidRequest, CheckError].iter().any(|kind| kind.code() == self.status)
    }

    /// How its basis differs from `now`. What a line of an earlier version does not say is taken to
    /// be the same. Such a line is compared with `json_schema`, the digest of today's JSON Schema.
    pub fn change(&self, now: &Basis, json_schema: &str) -> Change {
        let differs = |then: &Option<String>, now: &str| then.as_ref().is_some_and(|it| it != now);
        let mut changes = Vec::from_iter(self.change_of_models(now));
        if differs(&self.prompt_sha256, &now.prompt) {
            changes.push("other instructions, examples or locale".to_owned());
        }
        if self.checked_documents_sha256 != now.checked_documents {
            changes.push("other checked documents".to_owned());
        }
        if let Some(then) = self.reading.as_ref().filter(|then| **then != now.reading) {
            changes.push(format!("reading it {then}, and not {}", now.reading));
        } else if self.version >= 3 && self.schema_sha256 != now.output {
            changes.push("another type, or other descriptions or labels in it".to_owned());
        }
        match changes.is_empty() {
            false => Change::Made(changes),
            true if self.version < 3 && self.schema_sha256 != json_schema => Change::Unknown,
            true => Change::None,
        }
    }

    fn change_of_models(&self, now: &Basis) -> Option<String> {
        let then = self.model.as_ref()?;
        let mut models = then.split(" + ");
        let answered = models.next()?;
        let is_still_asked =
            |model| model == now.model || now.fallbacks.iter().any(|it| it == model);
        let was_first = self.first_model.as_deref().unwrap_or(answered) == now.model;
        let is_same =
            answered == now.model || was_first && answered.split(", ").all(is_still_asked);
        if !is_same || !models.eq(&now.second_opinions) {
            let now =
                [std::slice::from_ref(&now.model), &now.second_opinions[..]].concat().join(" + ");
            return Some(format!("{then}, and not from {now}"));
        }
        let has_other_settings = was_first && self.model_settings_sha256 != now.model_settings;
        (self.version >= 3 && has_other_settings).then(|| format!("other settings of {answered}"))
    }

    /// Its value with its spans, doubts and repairs.
    pub fn found(&self) -> Option<Extracted<()>> {
        let spans = self.grounding.iter().flatten();
        let spans = spans.map(|(path, start, end)| (Path::from_text(path), *start..*end));
        Some(Extracted {
            grounding: Grounding::new(self.grounding.is_some(), spans.collect()),
            doubts: self.doubts.clone(),
            confidence: self.confidence.clone(),
            repairs: self.repaired.clone(),
            ..Extracted::new((), Tree::parse(self.value.as_ref()?.get())?)
        })
    }
}

/// The models whose replies became the value, if there were any.
fn models_that_answered(ledger: &Ledger) -> Option<String> {
    let gave_value = |attempt: &&Attempt| {
        use {FailureKind::Rejected, Outcome::Failed, Outcome::Value};
        matches!(attempt.outcome, Value | Failed(Rejected)) && !attempt.is_second_opinion
    };
    let mut models: Vec<_> =
        ledger.attempts().iter().filter(gave_value).map(|it| &*it.model).collect();
    models.sort_unstable();
    models.dedup();
    (!models.is_empty()).then(|| models.join(", "))
}
