//! What the prose around a JSON answer may say of it: that it is a draft, or that it is not whole.

use std::borrow::Cow;
use std::ops::Range;

use super::failures::Objection;
use super::noise::{is_answer_tag, untagged};
use crate::json::{Cause, Doc, Fault, Finder, Kind, Tag};
use crate::output::Expected;

/// How a line starts that is a courtesy or a source, and so says nothing of the list.
const COURTESIES: [&str; 30] = [
    "let me know",
    "tell me",
    "hope",
    "i hope",
    "feel free",
    "if you",
    "please",
    "thank",
    "enjoy",
    "happy",
    "good luck",
    "done",
    "source",
    "reference",
    "see ",
    "ich hoffe",
    "viel ",
    "j'espère",
    "n'hésite",
    "espero",
    "avísame",
    "spero",
    "надеюсь",
    "希望",
    "如有",
    "如需",
    "如果",
    "以上",
    "bon ",
    "buena ",
];

/// Explanations follow lists too often to refuse them all. So English ones pass, unless they have a
/// word that starts like one of these. No other language has such a rule, and so fails.
const SHORTENED: [&str; 24] = [
    "remain",
    "the rest",
    "omit",
    "truncat",
    "brevity",
    "continu",
    "etc",
    "so on",
    "so forth",
    "the first",
    "first few",
    "partial",
    "excerpt",
    "subset",
    "shorten",
    "abbreviat",
    "abridg",
    "incomplete",
    "left out",
    "skip",
    "not shown",
    "not all",
    "a sample",
    "same pattern",
];
/// In a courtesy these are harmless: `Let me know if you need more.`
const QUANTITIES: [&str; 8] =
    ["more", "only", "further", "others", "additional", "similar", "out of", "limit"];
const ENGLISH: [&str; 19] = [
    "the", "this", "these", "that", "is", "are", "i", "you", "it", "of", "and", "to", "with",
    "for", "as", "from", "each", "all", "have",
];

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
    } else if !is_harmless(&after) {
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

/// Whether the value is in an element that we do not know, with words in that element or after it.
/// In `<plan>Maybe {…}</plan>I cannot tell.` it is a draft.
fn is_aside(before: &str, after: &str, expected: &dyn Expected) -> bool {
    let has_words = |text| lines(text).any(|line| line.contains(char::is_alphabetic));
    let mut opened = 0_usize;
    let enclosing = Tag::all(after).map(|(_, tag)| tag).filter(|tag| {
        let encloses = tag.is_closing && opened == 0;
        opened = if tag.is_closing { opened.saturating_sub(1) } else { opened + 1 };
        encloses
    });
    let mut unknown =
        enclosing.take(8).filter(|&tag| !is_answer_tag(tag, &expected.outlines()[0].naming));
    unknown.any(|closer| {
        let opener = Tag::all(before).filter(|(_, tag)| tag.name == closer.name).last();
        has_words(after) || opener.is_some_and(|(at, _)| has_words(&before[at..]))
    })
}

/// The stretches of prose in `text`, without tags, fences and blocks of code.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_code = false;
    let prose = text.lines().map(str::trim_ascii).filter_map(move |line| {
        let rest = line.trim_start_matches(['`', '~']);
        if line.len() - rest.len() < 3 {
            return (!is_code).then_some(line);
        }
        is_code = !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (!is_code).then_some(rest)
    });
    prose.flat_map(untagged).filter(|line| !line.is_empty())
}

fn starts_like(text: &str, stem: &str) -> bool {
    text.as_bytes().get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem.as_bytes()))
}

/// Whether any word of `line` starts like one of `stems`.
fn has_stem(line: &str, stems: &[&str]) -> bool {
    let mut is_in_word = false;
    line.bytes().enumerate().any(|(at, byte)| {
        let is_inner = std::mem::replace(&mut is_in_word, byte.is_ascii_alphabetic());
        let is_at =
            |stem: &&str| stem.as_bytes()[0] == byte | 0x20 && starts_like(&line[at..], stem);
        is_in_word && !is_inner && stems.iter().any(is_at)
    })
}

/// Whether the list is led in as `Here are the first 10 rows:` is.
fn is_introduced_as_part(before: &str) -> bool {
    let lead = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c.is_whitespace());
    let lead = lead.trim_end_matches(['`', '~', '*', ' ', '\n', '\r']).strip_suffix(':');
    lead.and_then(|lead| lead.rsplit(['\n', '.']).next()).is_some_and(|it| has_stem(it, &SHORTENED))
}

/// Whether each line after a list is of a form that is known not to shorten it.
fn is_harmless(after: &str) -> bool {
    let mut is_english = None;
    lines(after).all(|line| {
        let words = line.trim_start_matches(|c: char| !c.is_alphabetic());
        let opening = &line[..line.len() - words.len()];
        if opening.contains("..") || opening.contains('…') || has_stem(words, &SHORTENED) {
            return false;
        }
        let is_courtesy = words.is_empty()
            || words.trim_end_matches('*').ends_with(['?', '？', ':', '：'])
            || COURTESIES.iter().any(|courtesy| starts_like(words, courtesy))
            || opening.starts_with('[') && opening.contains(']');
        // `(498 to go)` and `// and the like` are asides about the list, whatever their words.
        is_courtesy
            || !opening.contains(['(', '（', '[', '/'])
                && !has_stem(words, &QUANTITIES)
                && *is_english.get_or_insert_with(|| is_in_english(after))
    })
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
