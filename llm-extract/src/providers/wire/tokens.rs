//! Gives a lower and an upper estimate of a prompt's tokens, without a tokenizer.

use super::{Fault, Question};
use crate::protocol::{ModelErrorKind, Part, Request, Usage};

/// A smaller shortfall more likely comes from how the server counts than from dropped input.
const MIN_MISSING_TOKENS: u64 = 500;
/// Vision models take from about 250 to 1,500 tokens for an image of a page.
const TOKENS_PER_IMAGE: u64 = 1500;

/// Fails if the server read far fewer tokens than the prompt has. Some servers cut a prompt that
/// does not fit, and the model then answers from what is left.
pub(super) fn check_input(question: &Question<'_>, usage: Usage) -> Result<(), Fault> {
    // Some servers leave cached tokens out of the count, and nothing says which do.
    let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
    let read = usage.input_tokens.saturating_add(cached);
    if !question.checks_input || usage.input_tokens == 0 {
        return Ok(());
    }
    let fewest: u64 = texts(question.request).map(fewest_in).sum();
    if read >= fewest / 3 * 2 || fewest - read < MIN_MISSING_TOKENS {
        return Ok(());
    }
    let message = format!(
        "the server dropped part of the input: it read {} tokens of a prompt that has at least \
         {fewest}, so its context is too small",
        usage.input_tokens
    );
    Err(Fault::permanent(ModelErrorKind::InputTooLong, message).after_generating(usage))
}

/// A lower bound on the text's tokens. It counts words, since a token seldom spans two, and
/// letters in scripts that have no spaces.
fn fewest_in(text: &str) -> u64 {
    let tenths = |letter| match letter {
        '\u{3040}'..='\u{9fff}' => 4,
        '\u{e00}'.. => 2,
        _ => 0,
    };
    let words = text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '\'');
    let words = words.filter(|word| word.contains(char::is_alphanumeric));
    let letters = words.map(|word| word.chars().filter(|c| c.is_alphanumeric()));
    letters.map(|letters| letters.map(tenths).sum::<u64>().max(10)).sum::<u64>() / 10
}

/// An upper estimate of the prompt's tokens. A digit or a punctuation mark is often a token by
/// itself.
pub(super) fn generous(request: &Request) -> u64 {
    let sixths = |byte: u8| match byte {
        b'a'..=b'z' | b' ' => 2,
        b'A'..=b'Z' | 0x80.. => 3,
        _ => 6,
    };
    let schema = request.schema.as_ref().map(ToString::to_string).unwrap_or_default();
    let bytes = texts(request).chain([schema.as_str()]).flat_map(str::bytes);
    let images = parts(request).filter(|part| matches!(part, Part::Image { .. })).count() as u64;
    bytes.map(sixths).sum::<u64>() / 6 + images * TOKENS_PER_IMAGE
}

fn parts(request: &Request) -> impl Iterator<Item = &Part> {
    request.messages.iter().flat_map(|message| &message.parts)
}

fn texts(request: &Request) -> impl Iterator<Item = &str> {
    let texts = parts(request).filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        _ => None,
    });
    texts.chain([request.system.as_str()])
}
