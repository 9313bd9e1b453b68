//! Classifies a provider's error by its signs: fragments of its code or message, in lower case.
//!
//! The first row that matches wins. Providers reword their messages, so each sign is as short as it
//! can be without matching another error.

/// What an error means for the request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    BadKey,
    /// The account has no credit or quota left, so retrying soon cannot help.
    NoCredit,
    Filtered,
    /// The model generated, and reached the cap.
    CutOff,
    /// The model generated, and the server could not read what it wrote.
    BadGeneration,
    TooLong,
    SchemaRefused,
    /// The model is served only by the Responses API.
    NeedsResponses,
    /// The same request may succeed later.
    Transient,
}

/// Where a row's signs are looked for.
#[derive(Clone, Copy)]
enum Place {
    /// In the error's machine-readable fields, each written as `name=value`.
    Labels,
    /// In those fields and the message, whatever the status.
    Anywhere,
    /// In those fields and the message, if the status is one of these or the error came inside a
    /// 200.
    With(&'static [u16]),
}

/// The statuses that mean the request itself is wrong. A step down to a weaker mode is remembered,
/// so a server error must never cause one.
const REFUSED: Place = Place::With(&[400, 404, 422]);
/// llama.cpp and Ollama answer a bad request with a 500 too.
const REFUSED_OR_500: Place = Place::With(&[400, 404, 422, 500]);

const SIGNS: &[(Meaning, Place, &[&str])] = &[
    (Meaning::BadKey, Place::Labels, &["api_key_invalid"]),
    // Bedrock
    (Meaning::BadKey, Place::With(&[403]), &["api key", "security token", "token has expired"]),
    (
        Meaning::NoCredit,
        Place::Labels,
        &[
            "insufficient_quota",
            "credit_balance_exhausted",
            "billing_not_active",
            "billing_hard_limit_reached",
            "organization_usage_limit_exceeded",
            "_spend_limit_exceeded",
            "enforced_spend_limit_reached",
            // Gemini's daily quotas
            "perday",
        ],
    ),
    (
        Meaning::Filtered,
        Place::Labels,
        &[
            "code=content_filter",
            // As OpenRouter's `error_type`, the same word means a malformed message.
            "code=invalid_prompt",
            "code=bio_policy",
            "policy_violation",
            "metadata=flagged_input",
            "metadata=reasons",
        ],
    ),
    (Meaning::Filtered, Place::Anywhere, &["blocked by content filtering policy"]),
    // OpenAI's 429 for one request that is over the limit for a whole minute.
    (Meaning::TooLong, Place::Anywhere, &["request too large for"]),
    // Azure's refusal of a batch job for which its queue has no room.
    (Meaning::TooLong, Place::Labels, &["code=token_limit_exceeded"]),
    // A rate limit's message may speak of tokens or schemas, and still means "wait".
    (
        Meaning::Transient,
        Place::Labels,
        &["rate_limit", "throttling", "openrouter_in_flight_budget"],
    ),
    (
        Meaning::CutOff,
        REFUSED,
        &["max_tokens or model output limit was reached", "max completion tokens reached"],
    ),
    (
        Meaning::BadGeneration,
        REFUSED_OR_500,
        &[
            // llama.cpp and Ollama
            "output that does not match the expected",
            "failed to parse tool call arguments",
            "error parsing tool call",
            // Groq
            "tool_use_failed",
            "json_validate_failed",
        ],
    ),
    (
        Meaning::TooLong,
        REFUSED_OR_500,
        &[
            // OpenAI and OpenRouter
            "context_length_exceeded",
            "exceeds the context window",
            // Anthropic
            "prompt is too long",
            "exceed context limit",
            // Gemini
            "exceeds the maximum number of tokens",
            // Bedrock
            "input is too long",
            // vLLM
            "maximum context length",
            "cannot be greater than max_model_len",
            // llama.cpp
            "exceeds the available context size",
            // Ollama
            "exceeds the context length",
            "longer than the context length",
            // LM Studio
            "loaded with context length of only",
        ],
    ),
    (
        Meaning::SchemaRefused,
        REFUSED,
        &[
            // OpenAI, Azure and DeepSeek
            "response_format",
            "text.format",
            "invalid schema",
            "json_schema",
            "tool_choice",
            "function tools with reasoning_effort",
            // Anthropic, also at Bedrock and Vertex
            "schema is too complex",
            "compiled grammar is too large",
            "grammar compilation timed out",
            "too many optional parameters",
            "too many parameters with union types",
            "too many strict tools",
            "output_config.format",
            "output_config: extra inputs",
            "tools.0.custom",
            "disallowed feature structured_outputs",
            // Bedrock
            "support the outputconfig",
            "support the strict",
            "support tool use",
            // Gemini. For some schemas, it gives only the last, generic message.
            "too many states for serving",
            "maximum allowed nesting depth",
            "ref loops are only supported",
            "json mode is not enabled",
            "unknown name \"additionalproperties\"",
            "request contains an invalid argument",
            // vLLM
            "features not supported by xgrammar",
            "failed to transform json schema into a grammar",
            // Ollama
            "does not support tools",
            // OpenRouter
            "no endpoints found that can handle the requested parameters",
        ],
    ),
    (
        Meaning::SchemaRefused,
        REFUSED_OR_500,
        &[
            // llama.cpp. It gives the last message after it has silently ignored a grammar.
            "json schema conversion failed",
            "unable to generate parser",
            "failed to initialize samplers",
            "failed to parse input",
            // Ollama
            "vocabulary required for format",
            "invalid json schema in format",
        ],
    ),
    (Meaning::NeedsResponses, REFUSED, &["only supported in v1/responses", "not a chat model"]),
    // The types of an error inside a 200 that stand for a 5xx.
    (
        Meaning::Transient,
        Place::With(&[]),
        &[
            "=server_error",
            "=api_error",
            "=overloaded_error",
            "=server_is_overloaded",
            "=slow_down",
            "=too_many_requests",
            "=no_capacity",
            "=timeout_error",
            "=internalserverexception",
            "=serviceunavailableexception",
            "=modelstreamerrorexception",
        ],
    ),
];

/// `labels` and `message` are in lower case. `status` is `None` for an error inside a 200.
pub(super) fn meaning(status: Option<u16>, labels: &str, message: &str) -> Option<Meaning> {
    let shows = |place: Place, sign: &str| match place {
        Place::Labels => labels.contains(sign),
        Place::With(statuses) if status.is_some_and(|status| !statuses.contains(&status)) => false,
        _ => labels.contains(sign) || message.contains(sign),
    };
    let row = SIGNS.iter().find(|(_, place, signs)| signs.iter().any(|sign| shows(*place, sign)));
    match (status, row) {
        (Some(401), _) => Some(Meaning::BadKey),
        (Some(413), _) => Some(Meaning::TooLong),
        (_, Some((meaning, ..))) => Some(*meaning),
        (Some(408 | 409 | 429 | 500..), None) => Some(Meaning::Transient),
        _ => None,
    }
}

#[cfg(test)]
mod tests;
