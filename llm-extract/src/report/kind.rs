//! The kinds of failure, and their stable codes.

/// The kind of a [`Failure`](crate::Failure).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    /// The reply was cut off.
    Truncated,
    /// The model or a filter declined.
    Refused,
    /// The reply is empty, or only prose or reasoning.
    NoValue,
    /// The reply is damaged, and cannot be repaired without guessing.
    Syntax,
    /// The reply has two different answers, or one key with two values.
    Ambiguous,
    /// The answer has the wrong shape, fails a `validate` or `verify` check, or has a grounded
    /// value that is not in the text.
    Mismatch,
    /// A business rule refused the value.
    Rejected,
    /// The reply is past a limit of size or nesting.
    TooLarge,
    /// The model cannot take this input or this type, or a setting or an example is invalid.
    InvalidRequest,
    /// The extractor's ceiling on calls, tokens or cost is reached.
    OverBudget,
    /// The transport or the provider failed, or the model could not be set up.
    Provider,
    /// The value has a doubt that the program did not ask for, so a person should check it.
    Doubted,
    /// One of your checks could not run, as when its database is down.
    CheckError,
}

impl FailureKind {
    /// The stable name, for logs, metrics and API responses.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Truncated => "truncated",
            Self::Refused => "refused",
            Self::NoValue => "no_value",
            Self::Syntax => "syntax",
            Self::Ambiguous => "ambiguous",
            Self::Mismatch => "mismatch",
            Self::Rejected => "rejected",
            Self::TooLarge => "too_large",
            Self::InvalidRequest => "invalid_request",
            Self::OverBudget => "over_budget",
            Self::Provider => "provider",
            Self::Doubted => "doubted",
            Self::CheckError => "check_error",
        }
    }

    /// Whether telling the model what was wrong can help.
    pub(crate) const fn is_repairable(self) -> bool {
        matches!(self, Self::NoValue | Self::Syntax | Self::Ambiguous | Self::Mismatch)
    }
}
