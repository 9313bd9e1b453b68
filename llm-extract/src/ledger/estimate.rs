//! Estimates token counts that a provider has not reported, without a tokenizer.

use crate::protocol::{Part, Request, Usage};

/// English takes about four bytes a token, and digits and other scripts fewer.
const BYTES_PER_TOKEN: u64 = 3;
/// About what a vision model takes for an image of a page.
const TOKENS_PER_PAGE: u64 = 1_500;
const PDF_BYTES_PER_PAGE: u64 = 50_000;

/// Estimates the input tokens of `request` and the output tokens of `reply`.
pub(crate) fn estimate(request: &Request, reply: &str) -> Usage {
    let of_text = |text: &str| (text.len() as u64).div_ceil(BYTES_PER_TOKEN);
    let parts = request.messages.iter().flat_map(|message| &message.parts).map(|part| match part {
        Part::Text(text) => of_text(text),
        Part::Image { .. } => TOKENS_PER_PAGE,
        Part::Pdf(data) => (data.len() as u64).div_ceil(PDF_BYTES_PER_PAGE) * TOKENS_PER_PAGE,
    });
    let schema = request.schema.as_ref().map_or(0, |schema| of_text(&schema.to_string()));
    Usage::new(of_text(&request.system) + schema + parts.sum::<u64>(), of_text(reply))
}

/// The most tokens that `request` can take: one for each byte of text, and its whole cap.
#[cfg(feature = "runtime")]
pub(crate) fn upper_bound(request: &Request) -> Usage {
    let input = estimate(request, "").input_tokens * BYTES_PER_TOKEN;
    let cache_write_tokens = if request.cached_messages.is_some() { input } else { 0 };
    Usage { cache_write_tokens, ..Usage::new(input, request.max_output_tokens.into()) }
}
