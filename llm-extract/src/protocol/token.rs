//! How likely the model found each token of its reply, and where that token is in the text.

use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};

/// Servers write "impossible" as -9999, as the lowest float or as null. All become this.
const MIN_LOGPROB: f64 = -100.0;

/// A token of a [`Reply`](super::Reply), and how likely the model found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// Its bytes in the reply's text. Tokens that share a character are joined into one, so the
    /// range always slices the text.
    #[serde(flatten)]
    pub range: Range<usize>,
    /// The natural logarithm of its probability, from -100 to 0.
    pub logprob: f32,
}

/// Gives the generated tokens their ranges in `text`. The result is empty if the tokens, joined
/// together, do not contain the text.
///
/// A server may also list the tokens of reasoning, of a tool call's markup and of the end of the
/// turn. The answer follows the reasoning, which may quote it, so the last match is taken.
pub(super) fn align(
    text: &str,
    generated: impl IntoIterator<Item = (impl AsRef<[u8]>, f64)>,
) -> Vec<Token> {
    let (mut spelled, mut ends) = (Vec::new(), Vec::new());
    for (bytes, logprob) in generated {
        spelled.extend(bytes.as_ref());
        ends.push((spelled.len(), logprob));
    }
    // A short answer may also occur inside a later token, as `end` does in `<|im_end|>`.
    let ends_a_token =
        |start: &usize| ends.binary_search_by_key(&(start + text.len()), |end| end.0).is_ok();
    let matches = || memmem::rfind_iter(&spelled, text);
    let Some(offset) = matches().find(ends_a_token).or_else(|| matches().next()) else {
        return Vec::new();
    };

    let (mut tokens, mut start, mut sum) = (Vec::new(), 0, 0.0);
    for (end, logprob) in ends {
        let end = end.saturating_sub(offset).min(text.len());
        if end > start {
            sum += if logprob.is_nan() { MIN_LOGPROB } else { logprob.min(0.0) };
            if text.is_char_boundary(end) {
                tokens.push(Token { range: start..end, logprob: sum.max(MIN_LOGPROB) as f32 });
                (start, sum) = (end, 0.0);
            }
        }
    }
    tokens
}
