//! Finds a number in any common format: `1,234.50`, `1.234,50`, `1 234,50`, `1'234.50`.

use std::collections::HashMap;
use std::ops::Range;

use super::surroundings::{digit, is_currency_sign, negated, stands_alone};
use super::words::is_linked;
use crate::json::Exact;

/// Each value that the source can be read to hold: whether only as a fragment, and where first.
pub(super) struct Numbers(HashMap<Exact, (bool, Range<usize>)>);

fn separator(c: char) -> Option<char> {
    match c {
        '.' | '٫' | '．' => Some('.'),
        ',' | '٬' | '，' => Some(','),
        ' ' | '\u{a0}' => Some(' '),
        // These only ever group digits.
        '\u{202f}' | '\u{2009}' | '\'' | '’' => Some('\''),
        _ => None,
    }
}

/// A run of digits, and the separator that joins it to the run before.
struct Group {
    joint: Option<char>,
    digits: String,
    span: Range<usize>,
}

/// The most groups that one number has.
const LONGEST: usize = 12;

fn groups(text: &str) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (at, c) in text.char_indices() {
        let Some(digit) = digit(c) else { continue };
        let span = at..at + c.len_utf8();
        match groups.last_mut() {
            Some(last) if last.span.end == at => {
                last.digits.push(digit);
                last.span.end = span.end;
            }
            last => {
                let joint =
                    last.and_then(|last| text[last.span.end..at].parse().ok()).and_then(separator);
                groups.push(Group { joint, digits: digit.to_string(), span });
            }
        }
    }
    for group in groups.iter_mut().filter(|group| group.joint.is_some()) {
        // A non-breaking space before three digits is there to hold a number together.
        if group.digits.len() == 3 && text[..group.span.start].ends_with('\u{a0}') {
            group.joint = Some('\'');
        }
    }
    groups
}

/// Whether `groups` are one whole number, in thousands or in the Indian manner.
fn is_grouped(groups: &[Group]) -> bool {
    let [first, middle @ .., last] = groups else { return groups.len() == 1 };
    let all =
        |len| middle.iter().all(|group| group.digits.len() == len && group.joint == last.joint);
    first.digits.len() <= 3
        && !first.digits.starts_with('0')
        && last.digits.len() == 3
        && (all(3) || all(2) && last.joint == Some(','))
}

/// The values of `groups` as one number.
fn readings(groups: &[Group]) -> impl Iterator<Item = String> {
    let join =
        |groups: &[Group]| groups.iter().map(|group| group.digits.as_str()).collect::<String>();
    let with_fraction = groups.split_last().and_then(|(fraction, whole)| {
        let point = fraction.joint.filter(|joint| matches!(joint, '.' | ','));
        let differs = point.is_some() && (whole.len() == 1 || whole.last()?.joint != point);
        (differs && is_grouped(whole)).then(|| format!("{}.{}", join(whole), fraction.digits))
    });
    is_grouped(groups).then(|| join(groups)).into_iter().chain(with_fraction)
}

impl Numbers {
    pub fn new(text: &str) -> Self {
        let mut numbers = Self(HashMap::new());
        let groups = groups(text);
        for run in groups.chunk_by(|_, next| next.joint.is_some()) {
            // A space may part two numbers or group one, so each stretch between spaces counts.
            let is_edge =
                |at: usize| run.get(at).is_none_or(|g| matches!(g.joint, None | Some(' ')));
            for start in (0..run.len()).filter(|&start| is_edge(start)) {
                for end in (start + 1..=run.len().min(start + LONGEST)).filter(|&end| is_edge(end))
                {
                    numbers.add(text, &run[start..end], end - start < run.len());
                }
            }
            // What is no number as a whole is a list or a date: `4,5,6`, `a,10,20`, `12.03.2026`.
            for part in run.chunk_by(|_, next| next.joint != Some(' ')) {
                let (before, after) =
                    (&text[..part[0].span.start], &text[part[part.len() - 1].span.end..]);
                let is_in_row = before.ends_with(',')
                    || after
                        .strip_prefix(',')
                        .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
                if is_in_row || readings(part).next().is_none() {
                    let has_comma = part[1..].iter().any(|group| group.joint == Some(','));
                    let items = part.chunk_by(|_, next| has_comma && next.joint == Some('.'));
                    items.for_each(|item| numbers.add(text, item, true));
                }
            }
        }
        numbers
    }

    fn add(&mut self, text: &str, groups: &[Group], is_part: bool) {
        let (Some(first), Some(last)) = (groups.first(), groups.last()) else { return };
        let mut span = first.span.start..last.span.end;
        let mut readings: Vec<_> = readings(groups).collect();
        // As in `.50`.
        if let Some(before) = text[..span.start].strip_suffix('.')
            && groups.len() == 1
            && before
                .chars()
                .next_back()
                .is_none_or(|c| c.is_whitespace() || is_currency_sign(c) || "(-".contains(c))
        {
            (span.start, readings) = (before.len(), vec![format!("0.{}", first.digits)]);
        }
        if !stands_alone(&text[..span.start], &text[span.end..]) {
            return;
        }
        // As in a date or a time.
        let is_fragment = is_part || is_linked(text, &span, "-/:", char::is_numeric);
        let mut keep = |reading: &str, span: Range<usize>| {
            let known = self.0.entry(Exact::new(reading)).or_insert((is_fragment, span.clone()));
            if known.0 && !is_fragment {
                *known = (false, span);
            }
        };
        let signed = negated(text, &span);
        for reading in readings {
            // Brackets and a trailing dash may be only punctuation. A minus sign is not.
            if signed.as_ref().is_none_or(|signed| signed.end > span.end) {
                keep(&reading, span.clone());
            }
            if let Some(signed) = &signed {
                keep(&format!("-{reading}"), signed.clone());
            }
        }
    }

    pub fn find(&self, number: &str) -> Option<Range<usize>> {
        self.0.get(&Exact::new(number)).map(|(_, span)| span.clone())
    }
}
