//! The two word lists by which prose is judged: harmless words, and words that say a list was
//! shortened.
//!
//! A sentence is harmless only if every word of it is listed here or is part of the type's name.
//! The lead-ins contain no negation, hedge or quantity. Neither list needs to be complete, since a
//! sentence with any other word gives a `remark` doubt.

use super::phrases::{Phrases, from_next_word};

/// The harmless words that name an answer: in a lead-in, a tag or the key of a wrapper.
#[rustfmt::skip]
pub(crate) static ANSWER_WORDS: Phrases = Phrases::new(&[
    "the", "json", "data", "answer", "result", "results", "output", "response", "reply", "value",
    "values", "final", "correct", "best", "extracted", "extraction", "structured", "requested",
    "information", "details", "content", "text", "solution", "object", "list", "array", "item",
    "items", "fields", "label", "category", "class", "classification", "type", "verdict",
    "decision", "sentiment", "total", "sum", "count", "number", "amount", "price", "average",
    "score", "rating",
]);

/// With [`ANSWER_WORDS`], these make up a lead-in, such as `Here is the JSON:`. A phrase must be
/// listed before any shorter one that it starts with.
#[rustfmt::skip]
static LEAD_INS: Phrases = Phrases::new(&[
    "here", "below", "following", "follows", "this", "these", "that", "it", "is", "are", "s", "a",
    "an", "your", "my", "sure", "certainly", "of course", "okay", "ok", "absolutely",
    "happy to help", "i can help with that", "i have", "i ve", "i would", "i d", "i think", "i",
    "would be", "found", "say", "classify", "classified", "go with", "comes to", "works out to",
    "equals", "falls under", "belongs to", "so", "therefore", "overall", "as", "you asked for",
    "you requested", "you provided", "you go", "for you", "for the", "for this", "of", "from the",
    "from this", "from your", "in the", "in json format", "in json", "requested format", "based on",
    "according to", "provided", "given", "document", "statement", "message", "ticket", "email",
    "review", "passage", "valid", "formatted", "call",
]);

/// The openings of a courtesy, such as `Let me know if you need more.`
#[rustfmt::skip]
static COURTESIES: Phrases = Phrases::new(&[
    "let me know", "please let me know", "just let me know", "tell me", "feel free to",
    "please feel free to", "hope", "i hope", "if you need", "if you have", "would you like",
    "do you need", "is there", "anything", "thanks", "thank you", "happy to help",
]);

/// With the words of a lead-in, these make up the rest of a courtesy.
#[rustfmt::skip]
static COURTESY_WORDS: Phrases = Phrases::new(&[
    "if", "you", "d", "would", "need", "want", "like", "have", "any", "more", "else", "further",
    "other", "additional", "questions", "changes", "adjustments", "modifications", "help", "helps",
    "helpful", "assistance", "clarification", "ask", "can", "with", "or", "there", "looks off",
]);

/// Words that plainly say that a list was shortened. Other words for that are only a remark.
#[rustfmt::skip]
static SHORTENED: Phrases = Phrases::new(&[
    "omitted", "omitting", "truncated", "shortened", "abridged", "abbreviated", "incomplete",
    "brevity", "save space", "left out", "not shown", "remaining", "remainder", "the rest",
    "and so on", "and so forth", "etc", "same pattern", "continued", "continues", "i continue",
    "to continue", "partial list", "excerpt", "subset", "first few", "only the first", "first #",
    "# more", "# others",
]);

/// Whether `text` starts with an ellipsis, perhaps in brackets or in a comment.
pub(crate) fn starts_with_ellipsis(text: &str) -> bool {
    if text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
        return false;
    }
    let text = text.trim_start_matches([' ', '(', '（', '[', '/', '*', '#']);
    text.starts_with("..") || text.starts_with(['…', '⋯', '⋮'])
}

/// Whether `text` says that a list was shortened, with an ellipsis or in plain words.
pub(crate) fn says_shortened(text: &str) -> bool {
    let mut rest = from_next_word(text);
    while SHORTENED.strip(rest).is_none() {
        match rest.find(|c: char| !c.is_alphanumeric()) {
            Some(end) => rest = from_next_word(&rest[end..]),
            None => return starts_with_ellipsis(text),
        }
    }
    true
}

/// Whether a sentence only introduces an answer. `is_own` says whether a word comes from the names
/// in the answer's type.
pub(crate) fn is_lead_in(sentence: &str, is_own: impl Fn(&str) -> bool) -> bool {
    consists_of(sentence, &[&LEAD_INS, &ANSWER_WORDS], is_own)
}

/// Whether a sentence only introduces an answer, without using any type's own words.
pub(crate) fn is_general_lead_in(sentence: &str) -> bool {
    is_lead_in(sentence, |_| false)
}

/// Whether a sentence is only a courtesy, such as `Let me know if you need more.`
pub(crate) fn is_courtesy(sentence: &str) -> bool {
    let lists = [&COURTESIES, &COURTESY_WORDS, &LEAD_INS, &ANSWER_WORDS];
    let rest = COURTESIES.strip(from_next_word(sentence));
    rest.is_some_and(|rest| consists_of(rest, &lists, |_| false))
}

/// Whether all the words of `text` are in `lists`, or pass `is_known`.
fn consists_of(text: &str, lists: &[&Phrases], is_known: impl Fn(&str) -> bool) -> bool {
    let mut rest = from_next_word(text);
    while !rest.is_empty() {
        let known_word = || {
            let end = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
            is_known(&rest[..end]).then(|| &rest[end..])
        };
        match lists.iter().find_map(|list| list.strip(rest)).or_else(known_word) {
            Some(later) => rest = from_next_word(later),
            None => return false,
        }
    }
    true
}
