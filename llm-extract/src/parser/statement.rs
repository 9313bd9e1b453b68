//! The forms of sentence that are known to give a bare answer, such as `The answer is **12**.`
//!
//! Every word and sign around the answer must be accounted for. No negation or doubt is listed
//! here, so `Keinesfalls: billing` fails for the same reason as `Not billing`.

use std::ops::Range;

use crate::json::is_space;
use crate::read::{Naming, is_among};

/// Words that the answer may directly follow.
const VERBS: &str = "is are be it's that's as say choose pick select equals get so therefore thus";
const PHRASES: [&str; 4] = ["comes to", "works out to", "adds up to", "go with"];
/// Before a number, these would make it an estimate or a bound.
const LABEL_PHRASES: [&str; 5] =
    ["falls under the", "falls under", "belongs to the", "belongs to", "is about"];
const INTERJECTIONS: &str = "sure certainly okay ok";
/// Words that commit to nothing, and change nothing.
const FILLERS: &str = "i i'd would will think believe it this that here here's there for of due \
    based on after according to reviewing given provided classify \
    classified categorize categorized categorise categorised";
/// What the model was given to read.
const INPUTS: &str = "text document passage statement message ticket email review request issue \
    input invoice order customer customer's user user's";
const EXPLANATIONS: &str = "reason reasoning explanation rationale justification because";

/// The mark that closes what `c` opens: emphasis, code, a quotation or a bracket.
pub(super) fn closer_of(c: char) -> Option<char> {
    let pairs = ["**", "__", "``", "\"\"", "''", "“”", "‘’", "«»", "「」", "[]"];
    pairs.into_iter().find_map(|pair| pair.strip_prefix(c)?.chars().next())
}

/// Whether what is at `span` is given as the answer.
pub(super) fn is_stated(text: &str, span: Range<usize>, naming: &Naming) -> bool {
    let (before, answer, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let is_label = answer.starts_with(char::is_alphabetic);
    let sentence = [". ", ".\n", ".\r"].iter().filter_map(|stop| before.rfind(stop)).max();
    let lead = match sentence {
        Some(stop) if is_explanation(&before[..stop]) => &before[stop + 2..],
        _ => before,
    };
    let (lead, open) = unmarked(lead);
    let Some(later) = after_sentence(after, open, |word| match is_label {
        // The noun of `belongs to the billing category` has an article, and `No answer` has none.
        true => lead.trim_end().ends_with("the") && naming.is_noun(word),
        false => is_counted(&lead, word),
    }) else {
        return false;
    };
    let later = later.trim_matches(is_space);
    // A sign or a letter that touches the answer is part of it, as in `.5`, `-A` or `GPT-4`.
    !before.ends_with(|c: char| matches!(c, '.' | '-') || c.is_alphanumeric())
        && is_lead_in(&lead, is_label, naming)
        && (later.is_empty() || later == answer || is_explanation(later))
}

/// Whether a text opens as a remark on the input does: `Reason: …`, or `The customer …`.
fn is_explanation(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.next().is_some_and(|first| {
        is_among(EXPLANATIONS, first)
            || is_among("the this", first) && words.next().is_some_and(|it| is_among(INPUTS, it))
    })
}

/// The lead-in in lowercase without its marks, and the closers that they still need: `**` for
/// `Answer: **`.
fn unmarked(lead: &str) -> (String, Vec<String>) {
    let lead = lead.trim_start_matches(is_space);
    let mut rest = lead.strip_prefix("* ").unwrap_or(lead.trim_start_matches('#'));
    let (mut plain, mut open) = (String::new(), Vec::<String>::new());
    while let Some(c) = rest.chars().next() {
        let (run, later) = rest.split_at(rest.len() - rest.trim_start_matches(c).len());
        let is_in_word =
            plain.ends_with(char::is_alphabetic) && later.starts_with(char::is_alphabetic);
        match closer_of(c) {
            _ if is_in_word && matches!(c, '\'' | '’') => plain.push('\''),
            _ if open.last().is_some_and(|closer| closer == run) => drop(open.pop()),
            Some(closer) => open.push(run.chars().map(|_| closer).collect()),
            None if is_space(c) && c != '\n' => plain.push(' '),
            None => plain.push_str(&run.to_lowercase()),
        }
        rest = later;
    }
    (plain, open)
}

/// What follows the answer's sentence, if that ends with no more than the `open` marks, a stop, and
/// one noun that `may_follow`.
fn after_sentence(
    mut after: &str,
    mut open: Vec<String>,
    may_follow: impl Fn(&str) -> bool,
) -> Option<&str> {
    let (mut has_stop, mut has_noun) = (false, false);
    loop {
        let rest = after.trim_start_matches(|c| c != '\n' && is_space(c));
        let word = &rest[..rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())];
        if let Some(closer) = open.pop_if(|closer| rest.starts_with(closer.as_str())) {
            after = &rest[closer.len()..];
        } else if let Some(later) = rest.strip_prefix(['.', '!', '。']).filter(|_| !has_stop) {
            (after, has_stop) = (later, true);
        } else if !has_stop && !has_noun && !word.is_empty() && may_follow(word) {
            (after, has_noun) = (&rest[word.len()..], true);
        } else {
            let ends = has_stop || rest.is_empty() || rest.starts_with('\n');
            return (ends && open.is_empty()).then_some(rest);
        }
    }
}

/// Whether `noun` is what is counted in `There are 12 apples`, and no part of the number.
fn is_counted(lead: &str, noun: &str) -> bool {
    let is_number = |noun: &str| {
        noun.ends_with("illion") || is_among("ten dozen hundred thousand lakh crore", noun)
    };
    lead.trim_end().ends_with("there are")
        && noun.strip_suffix('s').is_some_and(|it| !is_number(it))
}

/// Whether `lead` is made of known words and signs, and ends where an answer can follow.
fn is_lead_in(lead: &str, is_label: bool, naming: &Naming) -> bool {
    let label_phrases = LABEL_PHRASES.iter().filter(|_| is_label);
    let phrases = || PHRASES.iter().chain(label_phrases.clone());
    // Before a number, a dash may be its sign.
    let dashes = ["-", "—"].into_iter().filter(|_| is_label);
    let signs = || ["->", "=>", "→", ":", "：", "=", "\n"].into_iter().chain(dashes.clone());
    let (mut rest, mut is_ready, mut is_named) = (lead, true, false);
    loop {
        rest = rest.trim_start_matches([' ', ',']);
        let end = rest.find(|c: char| c != '\'' && !c.is_alphanumeric()).unwrap_or(rest.len());
        let (word, later) = rest.split_at(end);
        let phrase =
            phrases().find_map(|it| rest.strip_prefix(it).filter(|it| it.starts_with(' ')));
        let is_variable = word.len() == 1 && later.trim_start().starts_with('=');
        (rest, is_ready) = if rest.is_empty() {
            return is_ready;
        } else if let Some(later) = phrase {
            (later, true)
        } else if let Some(later) = signs().find_map(|sign| rest.strip_prefix(sign)) {
            // `Customer: billing` has only known words, but does not say that this is the answer.
            (later, is_ready || is_named)
        } else if is_among(INTERJECTIONS, word) {
            (later.trim_start_matches(['!', '.']), true)
        } else if is_variable || naming.is_noun(word) {
            is_named = true;
            (later, true)
        } else if is_among(VERBS, word) {
            (later, true)
        } else if naming.is_part(word) || is_among(FILLERS, word) || is_among(INPUTS, word) {
            (later, false)
        } else {
            return false;
        };
    }
}
