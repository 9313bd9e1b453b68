//! Reads the log-probabilities of generated tokens, in any format's layout.

use serde_json::Value;

/// Each generated token's bytes and log-probability.
pub(super) type Logprobs = Vec<(Vec<u8>, f64)>;

/// Reads a list of `{token, logprob, bytes}`, or of Gemini's `{token, logProbability}`.
pub(super) fn read(list: &Value) -> Logprobs {
    list.as_array().into_iter().flatten().map(entry).collect()
}

fn entry(entry: &Value) -> (Vec<u8>, f64) {
    // Prefer `bytes`, since the `token` string cannot represent part of a character.
    let bytes = serde::Deserialize::deserialize(&entry["bytes"])
        .unwrap_or_else(|_| entry["token"].as_str().unwrap_or_default().into());
    // Protobuf's JSON leaves out a zero, and other servers write minus infinity as null.
    let logprob = entry.get("logprob").or(entry.get("logProbability"));
    (bytes, logprob.map_or(0.0, |number| number.as_f64().unwrap_or(f64::NEG_INFINITY)))
}
