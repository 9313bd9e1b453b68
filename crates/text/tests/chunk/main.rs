//! Cutting a long text, and the context of each chunk.

mod boundaries;
mod context;
mod layouts;

use llm_extract_text::chunk::Units;

/// The chunks of `text`, when each one that does not fit is halved for as long as that can be done.
/// Every chunk's context is worked out too, which must not panic.
fn chunks(text: &str, max_chars: usize, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let units = Units::from_text(text);
    let (mut chunks, mut waiting) = (Vec::new(), Vec::from_iter(Some(0..units.len())));
    while let Some(rest) = waiting.pop() {
        if rest.is_empty() {
            continue;
        }
        let chunk = units.first_chunk(&rest, max_chars, usize::MAX);
        waiting.push(chunk.end..rest.end);
        let own = units.bytes(&chunk);
        assert!(units.before(&chunk, &[]).iter().all(|passage| passage.end <= own.start));
        assert_eq!(units.after(&chunk).start, own.end);
        match units.middle(&chunk).filter(|_| !fits(units.text(&chunk))) {
            Some(middle) => waiting.extend([middle..chunk.end, chunk.start..middle]),
            None => chunks.push(units.text(&chunk).trim().to_owned()),
        }
    }
    chunks
}

/// The index of each item that is whole in some chunk, once that is made `plain`. A chunk with more
/// than `most` items does not fit.
fn found(
    items: &[String],
    text: &str,
    max_chars: usize,
    most: usize,
    plain: impl Fn(&str) -> String,
) -> Vec<usize> {
    let seen = |chunk: &str| {
        let chunk = plain(chunk);
        (0..items.len()).filter(|&n| chunk.contains(items[n].trim())).collect::<Vec<_>>()
    };
    chunks(text, max_chars, |chunk| seen(chunk).len() <= most)
        .iter()
        .flat_map(|it| seen(it))
        .collect()
}
