//! Finds headings, and the sections that they open.

use std::ops::Range;

use super::pattern::{opening, shape};
use super::sentence::ends_in_stop;

/// A line, as the search for headings sees it.
pub(super) struct Line<'t> {
    /// Up to the next line that can be cut at, so it may be a whole paragraph of wrapped prose.
    pub text: &'t str,
    pub opens_paragraph: bool,
}

impl Line<'_> {
    /// A title is a few words that open a paragraph, and are neither a sentence nor a field.
    fn may_be_title(&self) -> bool {
        let is_short = self.text.len() <= 80 && !self.text.contains([':', '|', '\t', '\n']);
        let is_prose = ends_in_stop(self.text) || self.text.ends_with([',', ';']);
        self.opens_paragraph && is_short && !is_prose && self.text.contains(char::is_alphabetic)
    }
}

/// The level of a heading in Markdown or HTML. `text` starts with the line.
pub(super) fn level(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'<', b'h' | b'H', level @ b'1'..=b'6', b'>' | b' ', ..] => {
            Some(usize::from(level - b'0'))
        }
        bytes => {
            let level = bytes.iter().take(7).take_while(|&&byte| byte == b'#').count();
            ((1..=6).contains(&level) && bytes.get(level) == Some(&b' ')).then_some(level)
        }
    }
}

/// The sections of lines that have a rank. One ends at the next line of the same rank or a lower.
pub(super) fn nested(ranks: impl ExactSizeIterator<Item = Option<usize>>) -> Vec<Range<usize>> {
    let count = ranks.len();
    let (mut sections, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    for (at, rank) in ranks.chain([Some(0)]).enumerate() {
        let Some(rank) = rank else { continue };
        while let Some((start, _)) = open.pop_if(|(_, open)| *open >= rank) {
            sections.push(start..at);
        }
        open.extend((at < count).then_some((at, rank)));
    }
    sections
}

/// The sections under `## Title`, `<h2>` and an underlined title.
pub(super) fn marked(lines: &[Line]) -> Vec<Range<usize>> {
    nested(lines.iter().enumerate().map(|(at, line)| {
        level(line.text).or_else(|| {
            let next =
                lines.get(at + 1).filter(|next| !next.opens_paragraph && line.may_be_title())?;
            let is_rule = |mark| next.text.len() > 2 && next.text.bytes().all(|byte| byte == mark);
            [b'=', b'-'].into_iter().position(is_rule).map(|index| index + 1)
        })
    }))
}

/// The sections under `7.`, `Article 7` and `§ 7`. Only numbers that count up are believed, so a
/// list that starts again at 1 within a section does not end it.
pub(super) fn numbered(lines: &[Line]) -> Vec<Range<usize>> {
    const DEEPEST: usize = 8;
    let has_paragraphs = lines.iter().filter(|line| line.opens_paragraph).count() > 2;
    // Each series: how it is written, its latest number, and the lines that are in it.
    let mut open: Vec<((&str, usize), u64, Vec<usize>)> = Vec::new();
    let mut sections = Vec::new();
    let mut close = |starts: Vec<usize>, end: usize| {
        let [first, second, ..] = starts[..] else { return };
        // If the first and the second numbered line follow the same kind of line, the numbers are
        // inside records and do not start them.
        let is_amid_record = first > 0
            && !lines[first].opens_paragraph
            && !ends_in_stop(lines[first - 1].text)
            && shape(lines[first - 1].text) == shape(lines[second - 1].text)
            && shape(lines[end - 1].text) != shape(lines[second - 1].text);
        let ends = starts[1..].iter().copied().chain([end]);
        let series = starts.iter().zip(ends).map(|(&start, end)| start..end);
        sections.extend(series.filter(|_| !is_amid_record));
    };
    for (at, line) in lines.iter().enumerate() {
        let Some((style, number)) = number(line.text) else { continue };
        // A field such as `Room 7` may count up from record to record. Unlike a heading, it has no
        // sentence after it.
        let leads_prose = lines[at..].iter().take(2).any(|line| ends_in_stop(line.text));
        if !line.opens_paragraph && (has_paragraphs || !(style.0.is_empty() || leads_prose)) {
            continue;
        }
        let follows = |step: u64| {
            open.iter().rposition(|it| it.0 == style && it.1 < number && number - it.1 <= step)
        };
        match follows(1).or_else(|| follows(3)) {
            Some(depth) => {
                open.drain(depth + 1..).for_each(|(_, _, starts)| close(starts, at));
                open[depth].1 = number;
                open[depth].2.push(at);
            }
            None => {
                if let Some((_, _, starts)) = open.pop_if(|it| it.0 == style && it.2.len() == 1) {
                    close(starts, at);
                }
                if open.len() < DEEPEST {
                    open.push((style, number, vec![at]));
                }
            }
        }
    }
    open.into_iter().for_each(|(_, _, starts)| close(starts, lines.len()));
    sections
}

/// For `Clause 7.2 Rent`: the word and how many parts the number has, and then its last part.
fn number(line: &str) -> Option<((&str, usize), u64)> {
    let line = line.trim_start_matches(['*', '(']);
    roman(line).or_else(|| arabic(line))
}

/// Reads `Article IV` or `IV. Rent`. It gives 0 parts, so that Roman and Arabic numbers never join
/// one series.
fn roman(line: &str) -> Option<((&str, usize), u64)> {
    let value = |word: &str| {
        let digit = |c| Some([1, 5, 10, 50, 100]["IVXLC".find(c)?]);
        let digits: Vec<i64> = word.chars().map(digit).collect::<Option<_>>()?;
        let smaller = digits.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| pair[0]);
        u64::try_from(digits.iter().sum::<i64>() - 2 * smaller.sum::<i64>())
            .ok()
            .filter(|&it| it > 0)
    };
    let mut words = opening(line, 32).split_whitespace();
    let first = words.next()?;
    match first.strip_suffix('.').and_then(value) {
        Some(number) => Some((("", 0), number)),
        None => Some(((first, 0), value(words.next()?.trim_end_matches(['.', ':', '*']))?)),
    }
}

fn arabic(line: &str) -> Option<((&str, usize), u64)> {
    let start = line.char_indices().take(16).find(|(_, c)| c.is_ascii_digit())?.0;
    let word = line[..start].trim_end_matches([' ', '#']);
    let rest = line[start..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let digits = &line[start..line.len() - rest.len()];
    let parts: Vec<_> = digits.split_terminator('.').collect();
    let is_numbering = match word {
        "" => rest.starts_with(')') || (digits.contains('.') && rest.starts_with([' ', '\t'])),
        _ => word.chars().all(|c| c.is_alphabetic() || c == '§' || c == '.'),
    };
    Some(((word, parts.len()), parts.last()?.parse().ok().filter(|_| is_numbering)?))
}

/// The sections under titles with no mark, each of which is followed by a sentence.
pub(super) fn plain(lines: &[Line]) -> Vec<Range<usize>> {
    // An author's name under each quotation looks like a title too. Such a text ends with one of
    // these short lines, and does not start with one.
    if lines.last().is_some_and(Line::may_be_title) && !lines[0].may_be_title() {
        return Vec::new();
    }
    let sections = nested(lines.iter().enumerate().map(|(at, line)| {
        // A title may have a second line.
        let next = lines.get(at + 1).filter(|_| line.may_be_title())?;
        let below = lines.get(at + 2).filter(|it| it.opens_paragraph && !next.opens_paragraph);
        [next].into_iter().chain(below).any(|it| ends_in_stop(it.text)).then_some(1)
    }));
    if sections.len() > 1 { sections } else { Vec::new() }
}
