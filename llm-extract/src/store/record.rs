//! One line of a journal.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::log;
use crate::extracted::Extracted;
use crate::extractor::Config;
use crate::extractor::drive::Role;
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::report::{Doubt, FailureKind, Path};

/// Version 2 adds `model`, `prompt_sha256`, `doubts`, and the value that a rule rejected. A build
/// that reads only version 1 refuses it, and so cannot take a doubted value for a sure one.
const VERSION: u32 = 2;

/// What a result is the result of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Task<'a> {
    pub id: &'a str,
    pub document: &'a str,
    pub schema: &'a str,
}

/// Who was asked, and in which words.
pub(super) struct Setup {
    /// The first model, and then each second opinion.
    model: String,
    prompt: String,
}

impl Setup {
    pub fn of(config: &Config) -> Self {
        let opinions = config.others.iter().filter(|route| route.role == Role::SecondOpinion);
        let models: Vec<_> =
            [&config.first].into_iter().chain(opinions).map(|it| it.name()).collect();
        let settings = &config.settings;
        let examples: Vec<_> =
            settings.examples.iter().map(|it| (&it.document, it.answer())).collect();
        let prompt = serde_json::json!([settings.system, settings.instructions, examples]);
        Self { model: models.join(" + "), prompt: sha256(&prompt.to_string()) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    id: String,
    document_sha256: String,
    schema_sha256: String,
    model: Option<String>,
    prompt_sha256: Option<String>,
    /// `ok`, or the failure's code.
    status: String,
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
}

fn even_null<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl Record {
    pub fn new<T>(
        task: &Task<'_>,
        setup: Setup,
        result: &Result<Extracted<T>, Failure>,
    ) -> serde_json::Result<Self> {
        let (ledger, tree, doubts) = match result {
            Ok(extracted) => (&extracted.ledger, Some(&extracted.tree), &extracted.doubts[..]),
            Err(failure) => {
                let is_rejected = failure.kind() == FailureKind::Rejected;
                (failure.ledger(), failure.tree().filter(|_| is_rejected), failure.doubts())
            }
        };
        let extracted = result.as_ref().ok();
        let grounding = extracted.map(|it| &it.grounding).filter(|it| it.is_checked());
        Ok(Self {
            version: VERSION,
            id: task.id.into(),
            document_sha256: task.document.into(),
            schema_sha256: task.schema.into(),
            model: Some(setup.model),
            prompt_sha256: Some(setup.prompt),
            status: result.as_ref().map_or_else(Failure::code, |_| "ok").into(),
            calls: ledger.calls(),
            requests: ledger.requests(),
            input_tokens: ledger.usage().input_tokens,
            output_tokens: ledger.usage().output_tokens,
            cost: ledger.cost(),
            repairs: extracted.map_or(0, |extracted| extracted.repairs.len()),
            splits: ledger.splits().len(),
            value: tree.map(|tree| RawValue::from_string(tree.to_string())).transpose()?,
            grounding: grounding.map(|spans| {
                spans.iter().map(|(path, span)| (path.to_owned(), span.start, span.end)).collect()
            }),
            error: result.as_ref().err().map(Failure::to_string),
            doubts: doubts.to_vec(),
        })
    }

    pub fn read(line: &[u8]) -> Result<Self, String> {
        let otherwise =
            "is not a journal record: name another file, or delete the line to redo its document";
        log::read(line, 1..=VERSION, otherwise)
    }

    pub fn task(&self) -> Task<'_> {
        Task { id: &self.id, document: &self.document_sha256, schema: &self.schema_sha256 }
    }

    pub fn has_value(&self) -> bool {
        self.value.is_some() && (self.status == "ok" || self.is_rejected())
    }

    pub fn is_rejected(&self) -> bool {
        self.status == FailureKind::Rejected.code()
    }

    /// Whether it is a failure that every document might have had.
    pub fn is_suspect(&self) -> bool {
        [FailureKind::Provider, FailureKind::InvalidRequest]
            .iter()
            .any(|kind| kind.code() == self.status)
    }

    /// How its setup differs from `setup`. A line of version 1 does not say what its own was.
    pub fn change(&self, setup: &Setup) -> Option<String> {
        match (self.model.as_ref()?, self.prompt_sha256.as_ref()?) {
            (model, _) if *model != setup.model => {
                Some(format!("{model}, and not from {}", setup.model))
            }
            (_, prompt) => {
                (*prompt != setup.prompt).then(|| "other instructions or examples".to_owned())
            }
        }
    }

    pub fn json(&self) -> &str {
        self.value.as_deref().map_or("null", RawValue::get)
    }

    pub fn grounding(&self) -> Grounding {
        let spans = self.grounding.iter().flatten();
        let spans = spans.map(|(path, start, end)| (Path::from_text(path), *start..*end));
        Grounding::new(self.grounding.is_some(), spans.collect())
    }

    pub fn doubts(&self) -> Vec<Doubt> {
        self.doubts.clone()
    }
}

pub(super) fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
