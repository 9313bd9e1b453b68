//! A label, yes or no, or a number in plain text.
//!
//! It counts only if it is the reply's one candidate, ends its sentence, and is led in by nothing,
//! a colon or a word such as "is". Anywhere else it may be an ordinary word.

use std::ops::Range;

use super::failures::Objection;
use crate::json::{Exact, Tree, is_number, is_space};
use crate::read::{Outline, alike};

/// The most words that a bare answer comes with.
const MOST_WORDS: usize = 80;

const LEAD_INS: &[&str] = &[
    "is",
    "are",
    "was",
    "were",
    "be",
    "it's",
    "that's",
    "as",
    "say",
    "choose",
    "pick",
    "select",
    "equals",
    "answer",
    "label",
    "category",
    "result",
    "total",
    "sure",
    "so",
    "therefore",
    "thus",
    "count",
    "get",
];

const LABEL_LEAD_INS: &[&str] = &[
    "falls under",
    "falls under the",
    "go with",
    "belongs to",
    "belongs to the",
    "is about",
    " -",
    " —",
];

const NEGATIONS: &[&str] = &[
    "not", "no", "never", "neither", "nor", "none", "cannot", "without", "except", "unable",
    "nothing", "hardly",
];

const DOUBTS: &[&str] = &[
    "maybe",
    "perhaps",
    "possibly",
    "might",
    "could",
    "may",
    "either",
    "or",
    "if",
    "unless",
    "whether",
    "unsure",
    "unclear",
    "sorry",
    "error",
    "example",
    "wrong",
    "incorrect",
    "than",
    "least",
    "most",
    "minus",
    "doubt",
    "doubtful",
    "unlikely",
    "false",
    "untrue",
    "thought",
    "wish",
    "suppose",
    "rejected",
    "exclude",
    "excludes",
    "excluded",
    "ruled",
    "half",
    "partly",
    "previously",
    "previous",
    "claims",
];

struct Mention {
    json: String,
    span: Range<usize>,
    /// False for a number with two readings, such as `1,5`.
    is_readable: bool,
}

fn is_markup(c: char) -> bool {
    c != '\n' && is_space(c) || "*_`\"'“”‘’«»「」[]".contains(c)
}

/// Words and numbers, with the marks that can be inside them.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|&(_, c)| c.is_alphanumeric())?;
        let (mut end, mut last) = (start + first.len_utf8(), first);
        while let Some((at, c)) = chars.next_if(|&(at, c)| {
            let next = text[at + c.len_utf8()..].chars().next().unwrap_or(' ');
            c.is_alphanumeric()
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
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole.split(',').collect();
    // `1,234` alone is 1.234 in much of the world, unless only whole numbers will do.
    let is_grouped = groups[0].len() <= 3
        && groups[1..].iter().all(|group| group.len() == 3)
        && (groups.len() > 2 || !fraction.is_empty() || !outline.float);
    let json = [if unsigned.is_some() { "-" } else { "" }, &groups.concat(), fraction].concat();
    let is_readable = is_number(&json) && (groups.len() == 1 || is_grouped);
    Some(Mention { json, span: unsigned.unwrap_or(before).len()..word.end, is_readable })
}

fn mentions(text: &str, words: &[Range<usize>], outline: &Outline) -> Vec<Mention> {
    let (mut found, mut index) = (Vec::new(), 0);
    while let Some(word) = words.get(index) {
        let mention = |json: String, span| Mention { json, span, is_readable: true };
        // The longest label wins, so that "not spam" is not also "spam".
        let label = (1..=6).rev().find_map(|count| {
            let span = word.start..words.get(index + count - 1)?.end;
            let matching = |same: fn(&str, &str) -> bool| {
                outline.labels.iter().filter(move |(label, _)| {
                    same(label, &text[word.start..words[index + count - 1].end])
                })
            };
            let mut near = matching(alike);
            let only = near.next().filter(|first| near.all(|other| other.1 == first.1));
            let (_, name) = matching(|a, b| a == b).next().or(only)?;
            Some((count, mention(Tree::from(*name).to_string(), span)))
        });
        index += label.as_ref().map_or(1, |(count, _)| *count);
        found.extend(match (label, text[word.clone()].to_lowercase().as_str()) {
            (Some((_, label)), _) => Some(label),
            (_, "yes" | "true") if outline.boolean => {
                Some(mention("true".to_owned(), word.clone()))
            }
            (_, "no" | "false") if outline.boolean => {
                Some(mention("false".to_owned(), word.clone()))
            }
            _ if outline.takes_numbers() => number(text, word.clone(), outline),
            _ => None,
        });
    }
    found
}

fn agree(a: &str, b: &str) -> bool {
    a == b || is_number(a) && is_number(b) && Exact::new(a) == Exact::new(b)
}

/// What follows the plural noun in "there are 12 apples". Elsewhere, a noun may be a unit.
fn after_counted<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let noun = after[..after.len() - rest.len()].strip_suffix('s')?;
    let multiplies = noun.ends_with("illion")
        || ["ten", "dozen", "hundred", "thousand", "lakh", "crore"].contains(&noun);
    (["here are", "here were"].iter().any(|lead| before.ends_with(lead)) && !multiplies)
        .then_some(rest)
}

/// Whether what is at `span` is given as the answer.
fn is_stated(text: &str, span: &Range<usize>) -> bool {
    let before = text[..span.start].trim_end_matches(is_markup);
    let after = text[span.end..].trim_start_matches(is_markup);
    let after =
        after.strip_prefix("category").or_else(|| after_counted(before, after)).unwrap_or(after);
    let ends = match after.strip_prefix(['.', '!', '。']) {
        Some(rest) => rest.chars().next().is_none_or(|c| c == '\n' || is_markup(c)),
        None => after.is_empty() || after.starts_with('\n'),
    };
    // In `.5` the point is no full stop.
    let is_fraction = text[..span.start].ends_with('.');
    let lead =
        before.trim_end_matches(',').rsplit(|c: char| c != '\'' && !c.is_alphanumeric()).next();
    // Before a number, a dash may be a sign and "under" a comparison.
    let is_word = text[span.clone()].starts_with(char::is_alphabetic);
    let is_opening = |c| is_markup(c) || matches!(c, '#' | '\n') || is_word && c == '-';
    let is_led_in = before.trim_start_matches(is_opening).is_empty()
        || is_word && LABEL_LEAD_INS.iter().any(|lead| before.ends_with(lead))
        || ["->", "=>", "comes to", "works out to", "adds up to"]
            .iter()
            .any(|lead| before.ends_with(lead))
        || before.ends_with(['\n', ':', '：', '=', '.', '!', '→'])
        || lead.is_some_and(|lead| LEAD_INS.contains(&lead.to_lowercase().as_str()));
    ends && is_led_in && !is_fraction
}

/// The answer as JSON, and its span.
pub(super) fn read(text: &str, outline: &Outline) -> Result<(String, Range<usize>), Objection> {
    // Labels such as `C++` or `A-` are not words, and count only alone.
    let alone = text.trim_matches(|c| c == '\n' || is_markup(c));
    if let Some((_, name)) =
        outline.labels.iter().find(|(label, _)| *label == alone && !alone.is_empty())
    {
        let start = text.find(alone).unwrap_or_default();
        return Ok((Tree::from(*name).to_string(), start..start + alone.len()));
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
    let is_doubted = words
        .iter()
        .filter(|word| mentions.iter().all(|m| !m.span.contains(&word.start)))
        .any(|word| {
            let word = text[word.clone()].to_lowercase().replace('’', "'");
            word.ends_with("n't")
                || NEGATIONS.contains(&word.as_str())
                || DOUBTS.contains(&word.as_str())
        });
    let stated =
        mentions.iter().find(|mention| mention.is_readable && is_stated(text, &mention.span));
    match stated {
        Some(mention) if !is_doubted => Ok((mention.json.clone(), mention.span.clone())),
        _ => Err(Objection::NoValue),
    }
}

/// A bare answer in the prose around the JSON at `json`, which that JSON does not repeat.
pub(super) fn rival(
    prose: &str,
    outline: &Outline,
    text: &str,
    json: Range<usize>,
) -> Option<Objection> {
    let all = |text: &str| {
        let words: Vec<_> = words(text).take(10 * MOST_WORDS).collect();
        mentions(text, &words, outline)
    };
    let stated =
        outline.is_bare().then(|| all(prose))?.into_iter().filter(|m| is_stated(prose, &m.span));
    let inside = all(&text[json.clone()]);
    let mut rivals =
        stated.filter(|mention| !inside.iter().any(|own| agree(&own.json, &mention.json)));
    rivals.next().map(|mention| Objection::Ambiguous(json, mention.span))
}
