//! One entry in the ledger.

use std::fmt;
use std::time::Duration;

use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Prices, estimate};
use crate::protocol::{Mode, ModelError, Reply, Request, Usage};
use crate::report::FailureKind;
use crate::text::Printable;

/// One attempt to get a reply from a model, including any transport retries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The model, as `provider/model`.
    pub model: String,
    /// How the answer's shape was imposed.
    pub mode: Mode,
    /// How the attempt ended.
    pub outcome: Outcome,
    /// Whether the model generated a reply. If so, the attempt counts as a call.
    pub generated: bool,
    /// How many requests were sent.
    pub requests: u32,
    /// How many of those requests timed out, or broke off partway through a successful response.
    /// The provider may bill them, so each counts as a call.
    pub lost: u32,
    /// The tokens that the provider reported.
    pub usage: Usage,
    /// An estimate of the tokens that the provider did not report. It is made for lost requests. It
    /// is also made for a reply with no usage, if prices or a ceiling on tokens are set.
    pub estimate: Option<Usage>,
    /// The time from handing out the request to receiving the answer.
    #[serde(rename = "latency_seconds", serialize_with = "as_seconds")]
    #[serde(deserialize_with = "from_seconds")]
    pub latency: Duration,
    /// What the reported and the estimated tokens cost, if the model has [`Prices`](crate::Prices).
    pub cost: Option<f64>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// Whether it was asked for a second opinion, and not for the value.
    pub is_second_opinion: bool,
    /// Whether it was part of a batch job. Its cost is then at the job's prices.
    pub is_batched: bool,
}

impl Attempt {
    /// The entry for an answer whose outcome is not known yet. `counts_tokens` asks for an estimate
    /// of unreported tokens even without prices.
    pub(crate) fn new(
        model: String,
        request: &Request,
        answer: &Result<Reply, ModelError>,
        prices: Option<Prices>,
        counts_tokens: bool,
    ) -> Self {
        let (generated, requests, request_id, text) = match answer {
            Ok(reply) => (Some(reply.usage), reply.requests, &reply.request_id, &*reply.text),
            Err(error) => (error.generated, error.requests, &error.request_id, ""),
        };
        let usage = generated.unwrap_or_default();
        let is_unreported =
            generated == Some(Usage::default()) && (counts_tokens || prices.is_some());
        let estimate = is_unreported.then(|| estimate(request, text));
        Self {
            model,
            mode: request.mode,
            outcome: Outcome::Value,
            generated: generated.is_some(),
            requests,
            lost: 0,
            usage,
            estimate,
            latency: Duration::ZERO,
            cost: prices.map(|prices| prices.cost(estimate.unwrap_or(usage))),
            request_id: request_id.clone(),
            is_second_opinion: false,
            is_batched: false,
        }
    }

    pub(crate) fn calls(&self) -> usize {
        usize::from(self.generated) + self.lost as usize
    }

    /// Adds `lost` requests, each of which may be billed for the `prompt`.
    #[cfg(feature = "runtime")]
    pub(crate) fn add_lost(&mut self, lost: u32, prompt: Usage, prices: Option<Prices>) {
        for _ in 0..lost {
            self.lost += 1;
            self.estimate = Some(self.estimate.unwrap_or_default().plus(prompt));
            self.cost = self.cost.zip(prices).map(|(cost, prices)| cost + prices.cost(prompt));
        }
    }

    /// This attempt with its spending removed, for a stored reply that an earlier run's ledger has
    /// counted.
    #[cfg(feature = "runtime")]
    pub(crate) fn paid_before(self) -> Self {
        let (usage, cost) = (Usage::default(), self.cost.map(|_| 0.0));
        Self { generated: false, requests: 0, usage, estimate: None, cost, ..self }
    }
}

fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}

fn from_seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    Duration::try_from_secs_f64(f64::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// The outcome of an [`Attempt`]. It serializes as its [`code`](Self::code).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// A checked value.
    Value,
    /// No value, for this reason.
    Failed(FailureKind),
    /// The provider reported its own reply as malformed.
    Malformed,
    /// The provider refused the schema or the mode.
    SchemaRefused,
}

impl Outcome {
    /// The stable name: `ok`, `malformed`, `schema_refused`, or the failure's code.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Value => "ok",
            Self::Failed(kind) => kind.code(),
            Self::Malformed => "malformed",
            Self::SchemaRefused => "schema_refused",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl<'de> Deserialize<'de> for Outcome {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let code = String::deserialize(deserializer)?;
        let mut others = [Self::Value, Self::Malformed, Self::SchemaRefused].into_iter();
        match others.find(|outcome| outcome.code() == code) {
            Some(outcome) => Ok(outcome),
            None => FailureKind::deserialize(code.into_deserializer()).map(Self::Failed),
        }
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (model, mode, outcome) =
            (Printable(&self.model), self.mode.code(), self.outcome.code());
        let role = if self.is_second_opinion { " (second opinion)" } else { "" };
        write!(f, "{model}{role}, {mode} mode: {outcome} in {:.1?}, ", self.latency)?;
        super::write_spending(f, self.usage, self.cost, self.estimate.is_some())
    }
}
