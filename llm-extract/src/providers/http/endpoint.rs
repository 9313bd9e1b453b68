//! Where below a base URL each API takes a question.

use reqwest::Url;

use crate::providers::wire::Question;

pub(super) fn chat(base: Url, _: &Question<'_>) -> Url {
    join(base, &["chat", "completions"])
}

pub(super) fn messages(base: Url, _: &Question<'_>) -> Url {
    join(versioned(base, "v1"), &["messages"])
}

pub(super) fn gemini(base: Url, question: &Question<'_>) -> Url {
    let model = question.model.strip_prefix("models/").unwrap_or(question.model);
    let method = if question.stream { "streamGenerateContent" } else { "generateContent" };
    // Aliases such as `gemini-pro-latest` are not in `v1`.
    let mut url = join(versioned(base, "v1beta"), &["models", &format!("{model}:{method}")]);
    if question.stream {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    url
}

/// Appends path segments, each percent-encoded.
fn join(mut base: Url, segments: &[&str]) -> Url {
    if let Ok(mut path) = base.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    base
}

/// Appends the API's `version`, unless the base URL ends in one.
fn versioned(base: Url, version: &str) -> Url {
    let last = base.path().trim_end_matches('/').rsplit('/').next();
    if matches!(last, Some("v1" | "v1beta" | "v1alpha")) { base } else { join(base, &[version]) }
}
