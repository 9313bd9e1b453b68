//! What the prose around a JSON answer may say of it: that it is a draft, or that it is not whole.

use std::borrow::Cow;
use std::ops::Range;

use super::aside::is_aside;
use super::failures::Objection;
use super::noise::lines;
use crate::json::{Cause, Doc, Fault, Finder, Kind, QUANTITIES, SHORTENED, Stems, Tag};
use crate::output::Expected;

/// How a sentence starts that is a courtesy, and so says nothing of the list.
#[rustfmt::skip]
static COURTESIES: Stems = Stems::new(&[
    "let me know", "tell me", "hope", "i hope", "feel free", "if you", "thank", "enjoy", "happy",
    "good luck", "done", "anything", "shall i", "should i", "would you", "do you", "does th",
    "is th", "need ", "want ", "what ", "how ", "can i", "ich hoffe", "viel ", "j'espère",
    "n'hésite", "bon ", "espero", "avísame", "necesitas", "buena ", "spero", "надеюсь", "希望",
    "如有", "如需", "如果", "以上です。", "です。",
]);
static SOURCES: Stems = Stems::new(&["source", "reference", "see ["]);

/// Words that only lead in to a sentence.
static LEADS: Stems =
    Stems::new(&["please ", "note that ", "note:", "notes:", "i've ", "i have ", "i "]);
/// How an explanation starts, after those words. Only English ones are known.
#[rustfmt::skip]
static EXPLANATIONS: Stems = Stems::new(&[
    "explanation", "reason", "rationale", "breakdown", "as requested", "based on", "in this",
    "in the", "each ", "every", "all ", "both ", "that is all", "that's all", "that is the",
    "that's the", "these are the", "these are all", "those are the", "these were", "the json",
    "this json", "the above", "the output", "this output", "this object", "this array",
    "this structure", "this list incl", "this list cont", "this covers", "this includes",
    "this represents", "the text", "the document", "the field", "the value", "extracted", "found",
    "used", "kept", "converted", "set ", "assumed", "sorted", "included all", "listed all",
]);
const ENGLISH: [&str; 20] = [
    "the", "this", "these", "that", "is", "are", "was", "i", "you", "it", "of", "and", "to",
    "with", "for", "as", "from", "each", "all", "have",
];

/// How much of the answer is searched for the word that a sentence starts with.
const SEARCHED: usize = 4096;

/// Refuses the answer at `span`, whose tokens are `tokens`, if the text around it casts doubt on it.
#[inline]
pub(super) fn check(
    doc: Doc<'_>,
    tokens: Range<usize>,
    span: Range<usize>,
    finder: &Finder,
    expected: &dyn Expected,
) -> Result<(), Objection> {
    if span.len() == doc.text.len() {
        return Ok(());
    }
    let start = finder.reasoning.iter().map(|block| block.end).rfind(|&end| end <= span.start);
    let before = &doc.text[start.unwrap_or(0)..span.start];
    let after = prose_after(doc, span.end, finder);
    if is_aside(before, &after, expected) {
        return Err(Objection::NoValue);
    }
    let is_list = |at| doc.kind(at) == Kind::List && doc.kind(at + 1) != Kind::Close;
    let is_run = doc.after(tokens.start) < tokens.end;
    let at = if is_introduced_as_part(before) {
        span.start - before.len()
    } else if !is_harmless(&after, &doc.text[span.clone()]) {
        span.end
    } else {
        return Ok(());
    };
    match is_run || tokens.into_iter().any(is_list) {
        true => Err(Objection::Fault(Fault { cause: Cause::Remark, at })),
        false => Ok(()),
    }
}

/// The text from `from` on, less reasoning and any JSON longer than a citation.
fn prose_after<'a>(doc: Doc<'a>, mut from: usize, finder: &Finder) -> Cow<'a, str> {
    let values = finder.values.iter().map(|value| doc.span(value.root)).filter(|it| it.len() > 5);
    let open = finder.open_reasoning().map(|start| start..doc.text.len());
    let others = values.chain(finder.reasoning.iter().cloned()).chain(open);
    let mut others: Vec<_> = others.filter(|other| other.start >= from).collect();
    if others.is_empty() {
        return doc.text[from..].into();
    }
    others.sort_by_key(|other| other.start);
    let mut prose = String::new();
    for other in others {
        prose += &doc.text[std::mem::replace(&mut from, other.end)..other.start];
    }
    (prose + &doc.text[from..]).into()
}

/// Whether the list is led in as `Here are the first 10 rows:` is.
fn is_introduced_as_part(before: &str) -> bool {
    let lead = before.trim_ascii_end().trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let lead = lead.trim_end_matches(['`', '~', '*', ' ', '\n', '\r']).strip_suffix(':');
    lead.is_some_and(|lead| {
        let start = memchr::memrchr2(b'\n', b'.', lead.as_bytes()).unwrap_or(0);
        SHORTENED.start_a_word_of(&lead[start..])
    })
}

/// Whether each sentence after a list is of a form that is known not to shorten it.
fn is_harmless(after: &str, answer: &str) -> bool {
    let (mut is_explaining, mut is_english) = (false, None);
    let admits_gap = Tag::all(after).any(|(_, tag)| SHORTENED.start_a_word_of(tag.name));
    !admits_gap
        && lines(after).all(|line| {
            let words = from_first_letter(line);
            let opening = &line[..line.len() - words.len()];
            if opening.contains("..") || opening.contains('…') || SHORTENED.start_a_word_of(words)
            {
                return false;
            }
            if opening.starts_with('[') && opening.contains(']') || SOURCES.strip(words).is_some() {
                return true;
            }
            if words.is_empty() {
                return !has_digit(opening);
            }
            sentences(words).all(|sentence| {
                let mut stripped = std::iter::successors(Some(sentence), |rest| {
                    LEADS.strip(rest).map(from_first_letter)
                });
                if stripped.clone().any(|it| COURTESIES.strip(it).is_some()) && !has_digit(sentence)
                {
                    return true;
                }
                is_explaining = is_explaining || stripped.any(|it| opens_explanation(it, answer));
                // `(498 to go)` and `// and the like` are asides about the list, whatever their words.
                sentence.trim_end_matches('*').ends_with([':', '：'])
                    || is_explaining
                        && !opening.contains(['(', '（', '[', '/'])
                        && !QUANTITIES.start_a_word_of(sentence)
                        && *is_english.get_or_insert_with(|| is_in_english(after))
            })
        })
}

fn from_first_letter(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphabetic())
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The sentences of a line, each from its first letter.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let sentences = line.split_inclusive(['.', '!', '?', '。', '！', '？']);
    sentences.map(from_first_letter).filter(|sentence| !sentence.is_empty())
}

/// Whether a sentence opens in a known way, or with a word of the answer: `The amount is in cents.`
fn opens_explanation(sentence: &str, answer: &str) -> bool {
    let mut words = sentence.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    let subject = words.find(|word| !word.eq_ignore_ascii_case("the")).unwrap_or_default();
    let starts = |at: usize| {
        let rest = answer.as_bytes().get(at + 1..at + 1 + subject.len());
        rest.is_some_and(|it| it.eq_ignore_ascii_case(subject.as_bytes()))
    };
    let head = &answer.as_bytes()[..answer.len().min(SEARCHED)];
    EXPLANATIONS.strip(sentence).is_some()
        || subject.len() > 2 && memchr::memchr2_iter(b'"', b'\'', head).any(starts)
}

/// Whether at least one word in eight is among the commonest of English.
fn is_in_english(text: &str) -> bool {
    let words = || {
        lines(text)
            .flat_map(|line| line.split(|c: char| !c.is_alphabetic()))
            .filter(|it| !it.is_empty())
    };
    let is_common = |word: &&str| ENGLISH.iter().any(|common| word.eq_ignore_ascii_case(common));
    words().filter(is_common).count() * 8 >= words().count()
}
