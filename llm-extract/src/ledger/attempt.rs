//! One line of the ledger.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::protocol::{Mode, Usage};
use crate::report::FailureKind;
use crate::text::Printable;

/// One time that a model was asked, with the transport's retries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The model, as `provider/model`.
    pub model: String,
    /// How the answer's shape was imposed.
    pub mode: Mode,
    /// What came of it.
    pub outcome: Outcome,
    /// Whether the model generated a reply, which makes this a call.
    pub generated: bool,
    /// How many requests were sent.
    pub requests: u32,
    /// The tokens that the provider reported.
    pub usage: Usage,
    /// The time from handing out the request to receiving the answer.
    #[serde(rename = "latency_seconds", serialize_with = "as_seconds")]
    pub latency: Duration,
    /// What the tokens cost, if the model has [`Prices`](crate::Prices).
    pub cost: Option<f64>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// Whether it was asked for a second opinion, and not for the value.
    pub is_second_opinion: bool,
}

fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}

/// What came of an [`Attempt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// A checked value.
    Value,
    /// No value, for this reason.
    Failed(FailureKind),
    /// The provider disowned its own generation.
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

crate::report::serialize_as_code!(Outcome);

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (model, mode, outcome) =
            (Printable(&self.model), self.mode.code(), self.outcome.code());
        let role = if self.is_second_opinion { " (second opinion)" } else { "" };
        write!(f, "{model}{role}, {mode} mode: {outcome} in {:.1?}, ", self.latency)?;
        super::write_spending(f, self.usage, self.cost)
    }
}
