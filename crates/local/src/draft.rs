//! Drafts the next tokens by prompt lookup. Extraction mostly copies, so the draft is whatever
//! followed the reply's last tokens at an earlier place in the conversation.

/// A match longer than this predicts the next tokens no better.
const MAX_MATCH: usize = 8;
/// On a CPU, a pass of three tokens costs about as much as two passes of one, and further tokens
/// add little. So a draft is made only if this many tokens match, or if the pass has this many
/// tokens anyway.
const WORTHWHILE: usize = 3;
/// The engine multiplies this many tokens at once.
const LANES: usize = 4;

/// A document as a JSON value would quote it. That is on one line, so its tokens differ from those
/// in the prompt.
pub(crate) fn as_quoted(document: &str) -> String {
    document.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Guesses the tokens that follow `tokens`, by copying from them or from `quoted`. The last
/// `unread` of `tokens` will be read in the same pass as the guess.
pub(crate) fn guess<'a>(tokens: &'a [u32], quoted: &'a [u32], unread: usize) -> &'a [u32] {
    let matched = |before: &[u32]| {
        let pairs = before.iter().rev().zip(tokens.iter().rev());
        pairs.take(MAX_MATCH).take_while(|(earlier, last)| earlier == last).count()
    };
    let cuts = [tokens, quoted].into_iter().flat_map(|it| (1..it.len()).map(|at| it.split_at(at)));
    match cuts.map(|(before, after)| (matched(before), after)).max_by_key(|cut| cut.0) {
        Some((matched @ 1.., after)) if matched.max(unread) >= WORTHWHILE => {
            let length = (unread + 2 * matched - 1).next_multiple_of(LANES) - unread;
            &after[..length.min(after.len())]
        }
        _ => &[],
    }
}
