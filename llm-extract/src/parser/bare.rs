//! Reads a bare answer: an enum label, yes or no, or a number, written as plain text and not as
//! JSON.
//!
//! This finds every mention of a possible answer. They must all agree, and one of them must follow
//! a harmless lead-in or be set off from the words around it.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::failures::Objection;
use super::harmless::Harmless;
use crate::json::{Exact, Tree, from_next_word, is_number, is_space, may_be_grouped, ungrouped};
use crate::read::{Outline, alike};

/// A reply with more words than this is not searched for a bare answer.
const MOST_WORDS: usize = 800;

/// How many bytes on each side of a mention are searched for the ends of its sentence. The limit
/// keeps the search linear.
const NEAR: usize = 1000;

/// The most words in a label.
const LABEL_WORDS: usize = 6;

struct Mention {
    json: String,
    span: Range<usize>,
    /// False for a number with two readings, such as `1.250`.
    is_readable: bool,
}

/// Splits `text` into words and numbers, keeping inner punctuation such as that of `don't` and
/// `1,250`.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|&(_, c)| c.is_alphanumeric())?;
        let (mut end, mut last) = (start + first.len_utf8(), first);
        while let Some((at, c)) = chars.next_if(|&(at, c)| {
            let next = text[at + c.len_utf8()..].chars().next().unwrap_or(' ');
            c.is_alphanumeric()
                || is_combining_mark(c)
                || matches!(c, '_' | '-' | '\'' | '’' | '+') && next.is_alphanumeric()
                || matches!(c, '.' | ',') && last.is_numeric() && next.is_numeric()
        }) {
            (end, last) = (at + c.len_utf8(), c);
        }
        Some(start..end)
    })
}

fn number(text: &str, word: Range<usize>, outline: &Outline) -> Option<Mention> {
    let digits = text[word.clone()].starts_with(char::is_numeric).then(|| &text[word.clone()])?;
    let before = &text[..word.start];
    let before = before.strip_suffix(['$', '€', '£']).unwrap_or(before);
    let unsigned = before.strip_suffix(['-', '−']);
    // If the type is an integer, the comma in `1,234` must separate thousands.
    let is_whole = !outline.float && may_be_grouped(digits) && digits.contains(',');
    let plain = if is_whole { Some(digits.replace(',', "")) } else { ungrouped(digits) };
    let json =
        [if unsigned.is_some() { "-" } else { "" }, plain.as_deref().unwrap_or(digits)].concat();
    let span = unsigned.unwrap_or(before).len()..word.end;
    Some(Mention { json, span, is_readable: plain.is_some() })
}

/// The longest label that starts at the first of `words`, so that `not spam` is not also `spam`, and
/// `C++` is not `C`.
fn label(text: &str, words: &[Range<usize>], outline: &Outline) -> Option<Mention> {
    let start = words.first()?.start;
    let by_words = words.iter().take(LABEL_WORDS).filter_map(|last| {
        let written = &text[start..last.end];
        let mut near = outline.labels.iter().filter(|(label, _)| alike(label, written));
        let only = near.next().filter(|first| near.all(|other| other.1 == first.1));
        let exact = outline.labels.iter().find(|(label, _)| *label == written);
        Some((last.end, exact.or(only)?.1))
    });
    let with_signs = outline.labels.iter().filter(|(label, _)| {
        label.ends_with(|c: char| !c.is_alphanumeric()) && text[start..].starts_with(label)
    });
    let with_signs = with_signs.map(|&(label, name)| (start + label.len(), name));
    let (end, name) = by_words.chain(with_signs).max_by_key(|&(end, _)| end)?;
    Some(Mention { json: Tree::from(name).to_string(), span: start..end, is_readable: true })
}

fn mentions(text: &str, words: &[Range<usize>], outline: &Outline) -> Vec<Mention> {
    let mut mentions = Vec::<Mention>::new();
    for (index, word) in words.iter().enumerate() {
        if mentions.last().is_some_and(|last| word.start < last.span.end) {
            continue;
        }
        let boolean =
            |json: &str| Some(Mention { json: json.into(), span: word.clone(), is_readable: true });
        let other = || match text[word.clone()].to_lowercase().as_str() {
            "yes" | "true" if outline.boolean => boolean("true"),
            "no" | "false" if outline.boolean => boolean("false"),
            _ if outline.takes_numbers() => number(text, word.clone(), outline),
            _ => None,
        };
        mentions.extend(label(text, &words[index..], outline).or_else(other));
    }
    mentions
}

fn agree(a: &str, b: &str) -> bool {
    a == b || is_number(a) && is_number(b) && Exact::new(a) == Exact::new(b)
}

/// The mark that closes what `c` opens: emphasis, code, a quotation or a bracket.
fn closer_of(c: char) -> Option<char> {
    let pairs = ["**", "__", "``", "\"\"", "''", "“”", "‘’", "«»", "「」", "[]"];
    pairs.into_iter().find_map(|pair| pair.strip_prefix(c)?.chars().next())
}

/// Whether the mention at `span` is given as a value, and is not just a word of a sentence.
fn is_stated(text: &str, span: Range<usize>, harmless: &Harmless<'_>) -> bool {
    const STOPS: [&str; 5] = ["\n", ". ", "! ", "? ", "。"];
    let before = &text[text.floor_char_boundary(span.start.saturating_sub(NEAR))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + NEAR)];
    let start = STOPS.iter().filter_map(|stop| Some(before.rfind(stop)? + stop.len())).max();
    let end = STOPS.iter().filter_map(|stop| Some(after.find(stop)? + stop.trim().len())).min();
    let (mut lead, mut tail) =
        (&before[start.unwrap_or(0)..], &after[..end.unwrap_or(after.len())]);
    let mut is_marked = false;
    while let Some(opener) = lead.chars().next_back()
        && let Some(rest) =
            closer_of(opener).and_then(|it| tail.trim_start_matches('.').strip_prefix(it))
    {
        (lead, tail, is_marked) = (&lead[..lead.len() - opener.len_utf8()], rest, true);
    }
    let (lead, tail) = (lead.trim_start_matches('#').replace("**", ""), tail.replace("**", ""));
    let (words, signs) = lead.split_at(lead.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
    let is_word = text[span].starts_with(char::is_alphabetic);
    let is_set_off = match signs.trim_matches(is_space) {
        "" | "," => is_marked || from_next_word(words).is_empty(),
        ":" | "：" | "=" | "->" | "=>" | "→" => true,
        // A dash sets off a label only if a space follows it. Before a number, or directly before a
        // label, it may be a sign.
        "-" | "—" | "*" if is_word && signs.ends_with(' ') => true,
        _ => return false,
    };
    // A ticket may be about `billing`, but `about 5` is an estimate.
    let words = words.strip_suffix(" about").filter(|_| is_word).unwrap_or(words);
    let is_led_in = harmless.is_lead_in(words, || None);
    let tail = tail.trim_end_matches(is_space);
    match tail.strip_suffix(['.', '!', '。']).unwrap_or(tail).trim_start_matches(is_space) {
        "" => is_led_in || is_set_off,
        // What follows a number may change it, as in `3 million`.
        _ if !is_word || !is_led_in || tail.ends_with('?') => false,
        _ if [", ", " (", " - ", " – ", " — "].iter().any(|mark| tail.starts_with(mark)) => {
            true
        }
        noun => {
            let has_article = [" a", " an", " the"].iter().any(|it| words.ends_with(it));
            has_article && tail.starts_with(' ') && harmless.is_lead_in(noun, || None)
        }
    }
}

/// Finds a label that is the whole text, apart from a full stop and any quotes or emphasis around
/// it. This also finds labels that are not words, such as `+` or `<5`.
pub(super) fn lone_label(text: &str, outline: &Outline) -> Option<(String, Range<usize>)> {
    fn peeled<'t>(text: &&'t str) -> Option<&'t str> {
        let first = text.chars().next()?;
        let inside = || text[first.len_utf8()..].strip_suffix(closer_of(first)?);
        text.strip_suffix('.').or_else(inside)
    }
    let mut layers = std::iter::successors(Some(text.trim_matches(is_space)), peeled).take(8);
    layers.find_map(|written| {
        let (_, name) = outline.labels.iter().find(|(label, _)| *label == written)?;
        let start = text.find(written).filter(|_| !written.is_empty())?;
        Some((Tree::from(*name).to_string(), start..start + written.len()))
    })
}

/// Finds the bare answer in `text`, and returns it as JSON with its span.
pub(super) fn read(
    text: &str,
    harmless: &Harmless<'_>,
) -> Result<(String, Range<usize>), Objection> {
    let [outline, _] = harmless.outlines();
    if let Some(answer) = lone_label(text, outline) {
        return Ok(answer);
    }
    let words: Vec<_> = words(text).take(MOST_WORDS + 1).collect();
    if !outline.is_bare() || words.len() > MOST_WORDS {
        return Err(Objection::NoValue);
    }
    let mentions = mentions(text, &words, outline);
    let first = mentions.first().ok_or(Objection::NoValue)?;
    if let Some(second) = mentions.iter().find(|other| !agree(&first.json, &other.json)) {
        return Err(Objection::Ambiguous(first.span.clone(), second.span.clone()));
    }
    let is_answer =
        |mention: &Mention| mention.is_readable && is_stated(text, mention.span.clone(), harmless);
    let answer = mentions.into_iter().find(is_answer).ok_or(Objection::NoValue)?;
    Ok((answer.json, answer.span))
}

/// Looks in the prose for a label or number that the JSON answer at `json` does not contain. It may
/// be a correction, so it makes the reply ambiguous whatever the prose says.
pub(super) fn rival(
    prose: &str,
    outline: &Outline,
    text: &str,
    json: Range<usize>,
) -> Option<Objection> {
    let all = |text: &str| {
        let words: Vec<_> = words(text).take(MOST_WORDS).collect();
        mentions(text, &words, outline)
    };
    let outside = outline.is_bare().then(|| all(prose))?;
    let inside = all(&text[json.clone()]);
    let differs = |mention: &Mention| !inside.iter().any(|own| agree(&own.json, &mention.json));
    outside.into_iter().find(differs).map(|mention| Objection::Ambiguous(json, mention.span))
}
