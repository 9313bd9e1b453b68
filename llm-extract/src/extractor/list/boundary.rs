//! Finds the places where a text may be cut: never inside a sentence or a row.
//!
//! A missed boundary only makes a unit longer, while a false one may lose an item. So where the
//! signs are unclear, there is none.

use std::ops::Range;

/// The start of a unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    pub at: usize,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Sentence,
    Line,
    /// After this many blank lines.
    Paragraph(u32),
}

/// The start of every unit, in order. A blank text has none.
pub(super) fn find(text: &str) -> Vec<Boundary> {
    let mut found = Vec::new();
    let (mut lines, mut blank_lines) = (Vec::new(), 0_u32);
    let body = text.trim_start_matches('\u{feff}');
    let mut at = text.len() - body.len();
    for line in body.split_inclusive('\n').chain([""]) {
        if !line.trim().is_empty() {
            lines.push(at..at + line.trim_end().len());
        } else if let Some(first) = lines.first() {
            found.push(Boundary { at: first.start, strength: Strength::Paragraph(blank_lines) });
            find_in_paragraph(text, &lines, &mut found);
            lines.clear();
            blank_lines = 1;
        } else {
            blank_lines = blank_lines.saturating_add(1);
        }
        at += line.len();
    }
    found
}

fn find_in_paragraph(text: &str, lines: &[Range<usize>], found: &mut Vec<Boundary>) {
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return };
    let before = found.len();
    find_sentences(text, first.start..last.end, found);
    if is_wrapped_prose(text, lines, found.len() - before) {
        return;
    }
    found.truncate(before);
    for line in lines {
        if line != first {
            found.push(Boundary { at: line.start, strength: Strength::Line });
        }
        let content = &text[line.clone()];
        let is_row = has_cells(content) || (lines.len() > 1 && !ends_in_stop(content));
        if !is_row {
            find_sentences(text, line.clone(), found);
        }
    }
}

/// Prose that was broken to a width has a sentence every few lines, and most of its lines run on
/// into the next. Rows and turns do not run on, and unpunctuated captions have no sentences.
fn is_wrapped_prose(text: &str, lines: &[Range<usize>], inner_sentences: usize) -> bool {
    const LINES_PER_SENTENCE: usize = 6;
    let lines: Vec<_> = lines.iter().map(|range| text[range.clone()].trim_start()).collect();
    let is_closed = lines.last().is_some_and(|line| ends_in_stop(line));
    let running_on = lines.windows(2).filter(|pair| runs_on(pair[0], pair[1], is_closed)).count();
    running_on * 2 + 1 >= lines.len()
        && (inner_sentences + usize::from(is_closed)) * LINES_PER_SENTENCE >= lines.len()
        && !lines.iter().any(|line| has_cells(line))
}

/// A capital can start a name as well as a row. It is taken for a name only if the paragraph
/// closes with a full stop, which a list of unpunctuated rows does not.
fn runs_on(line: &str, next: &str, is_closed: bool) -> bool {
    let is_small = |c: char| c.is_alphabetic() && !c.is_uppercase();
    let names_speaker = next.split(' ').take(2).any(|word| word.ends_with(':'))
        || next.chars().take(8).any(|c| c == '：');
    let may_be_name = is_closed && line.ends_with(|c| c == ',' || is_small(c));
    let goes_on = next.starts_with(|c: char| is_small(c) || (may_be_name && c.is_alphanumeric()));
    goes_on && !ends_in_stop(line) && !names_speaker
}

/// Whether separators are too frequent to be strays in prose.
fn has_cells(line: &str) -> bool {
    const WORDS_PER_CELL: usize = 20;
    let bytes = line.trim_start().as_bytes();
    let separators = bytes.windows(3).filter(|around| match around {
        [_, b'\t' | b'|', _] => true,
        [before, b',' | b';', after] => {
            let is_number = before.is_ascii_digit() && after.is_ascii_digit();
            after.is_ascii_alphanumeric() && !is_number
        }
        [b',', b'"', after] => after.is_ascii_alphanumeric(),
        _ => false,
    });
    separators.count() * WORDS_PER_CELL > line.matches(' ').count()
}

fn find_sentences(text: &str, within: Range<usize>, found: &mut Vec<Boundary>) {
    let prose = &text[within.clone()];
    let mut sentence_start = prose.len() - prose.trim_start().len();
    for (at, stop) in prose.char_indices().filter(|&(_, c)| is_stop(c)) {
        let after = prose[at + stop.len_utf8()..].trim_start_matches(is_closer);
        let next = after.trim_start();
        let needs_space = stop.is_ascii();
        if next.is_empty()
            || next.starts_with(is_stop)
            || (needs_space && next.len() == after.len())
        {
            continue;
        }
        let sentence = &prose[sentence_start..at];
        // A small letter goes on with the sentence, unless the writer uses no capitals.
        let goes_on =
            next.starts_with(char::is_lowercase) && !sentence.starts_with(char::is_lowercase);
        if goes_on || (stop == '.' && is_abbreviated(sentence)) {
            continue;
        }
        sentence_start = prose.len() - next.len();
        found.push(Boundary { at: within.start + sentence_start, strength: Strength::Sentence });
    }
}

/// Whether a full stop after `before` belongs to its last word.
fn is_abbreviated(before: &str) -> bool {
    const ABBREVIATIONS: &[&str] = &[
        "Apr", "Art", "Aug", "Ave", "Capt", "Co", "Corp", "Dec", "Dept", "Dr", "Feb", "Fig", "Fr",
        "Gen", "Gov", "Hr", "Inc", "Jan", "Jr", "Jul", "Jun", "Lt", "Ltd", "Mar", "Mme", "Mr",
        "Mrs", "Ms", "Mt", "No", "Nov", "Nr", "Oct", "Prof", "Rd", "Ref", "Rev", "Sec", "Sen",
        "Sep", "Sept", "Sgt", "Sr", "Sra", "St", "Str", "Tel", "Vol", "approx", "bzw", "ca", "cf",
        "excl", "incl", "etc", "pp", "vs",
    ];
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_initial = word.chars().count() == 1
        && word.starts_with(|c: char| c.is_uppercase() || c.is_lowercase());
    let is_list_number = word.len() == before.len() && word.bytes().all(|b| b.is_ascii_digit());
    is_initial || is_list_number || ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

fn ends_in_stop(line: &str) -> bool {
    line.trim_end_matches(is_closer).ends_with(is_stop)
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '؟' | '۔' | '।' | '։' | '።')
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '”' | '’' | '»' | '」' | '』' | '）')
}
