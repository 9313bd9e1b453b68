//! Finds records by how their lines start: `Name:`, `City:`, `Total:`, and `Name:` again.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::{cells, has_cells};
use super::sentence::ends_in_stop;

/// The most lines in a record, or words where there are no lines.
const LONGEST: usize = 40;

/// How a line starts, called its lead. Lines with the same lead play the same part in their
/// records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lead<'t> {
    /// The text before a colon, or a word before a number, as in `Order 17`.
    Label(&'t str),
    /// The [`shape`] of a first word that is a date, a number, a code or a mark.
    Shape(u64),
    Word(&'t str),
    /// A row with so many cells. It is a record by itself, whatever its first cell holds.
    Cells(usize),
    /// A line whose first word is too rare to be part of a pattern, such as a person's name.
    Free {
        is_sentence: bool,
    },
}

impl<'t> Lead<'t> {
    pub fn of(line: &'t str) -> Self {
        let row = Some(opening(line, 400)).filter(|row| has_cells(row));
        if let Some((_, count @ 2..)) = row.and_then(cells) {
            return Self::Cells(count);
        }
        let line = opening(line.trim_start(), 40);
        let mut words = line.split_whitespace();
        let word = words.next().unwrap_or_default();
        let label = line.split_once([':', '：', '=', '>']).map(|(label, _)| label);
        match label.filter(|it| !it.contains(char::is_numeric) && it.split(' ').count() <= 3) {
            Some(label) => Self::Label(label),
            None if word.contains(char::is_numeric) || !word.contains(char::is_alphabetic) => {
                Self::Shape(shape(word))
            }
            None if words.next().is_some_and(|it| it.starts_with(char::is_numeric)) => {
                Self::Label(word)
            }
            None => Self::Word(word),
        }
    }
}

/// A digest of the order of words, numbers and marks. `Tea, 3.50` and `Rye bread, 12.00` have the
/// same one.
pub(super) fn shape(line: &str) -> u64 {
    let class = |c: char| match c {
        _ if c.is_numeric() => '0',
        _ if c.is_alphabetic() || !c.is_ascii() => 'a',
        _ => c,
    };
    let (mut digest, mut last) = (0_u64, ' ');
    for class in opening(line, 200).chars().filter(|c| !c.is_whitespace()).map(class) {
        if std::mem::replace(&mut last, class) != class {
            digest = (digest ^ u64::from(class)).wrapping_mul(0x100_0000_01b3);
        }
    }
    digest
}

/// At most `bytes` of the start of `text`.
pub(super) fn opening(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// The records among `lines`, as ranges of their indexes, in order.
pub(super) fn records(lines: &[&str]) -> Vec<Range<usize>> {
    let leads = leads(lines);
    let mut records = Vec::new();
    let mut at = 0;
    while at < leads.len() {
        let Some(run) = Run::at(&leads, at) else {
            at += 1;
            continue;
        };
        // A title such as `Total: 3` may start like a record's last line. A run of records from
        // that title ends in an incomplete record, whereas the run from the true first line does
        // not.
        let near = &leads[..leads.len().min(run.end + LONGEST)];
        let mut rivals = (at + 1..run.starts[1]).filter_map(|at| Run::at(near, at));
        // Any footer would pass for a record's last line if that line's lead is `Free`. So it must
        // also have the shape of the other records' last lines.
        let ends_alike = |rival: &Run| {
            let mut ends =
                rival.starts[1..].iter().rev().take(LONGEST).map(|&next| lines[next - 1]);
            let last = rival.end - 1;
            !matches!(leads[last], Lead::Free { .. })
                || ends.any(|end| shape(end) == shape(lines[last]))
        };
        let is_better = |rival: &Run| rival.ends_whole && rival.end >= run.end && ends_alike(rival);
        let rival = if run.ends_whole { None } else { rivals.find(is_better) };
        records.extend(rival.as_ref().map(|rival| at..rival.starts[0]));
        let run = rival.unwrap_or(run);
        let ends = run.starts[1..].iter().chain([&run.end]);
        records.extend(run.starts.iter().zip(ends).map(|(&start, &end)| start..end));
        at = run.end;
    }
    records
}

fn leads<'t>(lines: &[&'t str]) -> Vec<Lead<'t>> {
    let mut leads: Vec<_> = lines.iter().map(|line| Lead::of(line)).collect();
    let mut counts: HashMap<Lead, usize> = HashMap::new();
    leads.iter().for_each(|lead| *counts.entry(*lead).or_default() += 1);
    let most = counts.values().copied().max().unwrap_or(0);
    for (lead, line) in leads.iter_mut().zip(lines) {
        let count = counts[lead];
        if count == 1 || (matches!(lead, Lead::Word(_)) && count * 3 < most) {
            *lead = Lead::Free { is_sentence: ends_in_stop(line.trim_end()) };
        }
    }
    leads
}

/// Records that follow one another, and start with the same lead.
struct Run {
    starts: Vec<usize>,
    end: usize,
    /// Whether the last record has all the lines that the first ones share.
    ends_whole: bool,
}

impl Run {
    fn at(leads: &[Lead], first: usize) -> Option<Self> {
        let lead = leads[first];
        // Free lines cannot be told apart, so those that come together open one record.
        let is_free = matches!(lead, Lead::Free { .. });
        let next = |&start: &usize| {
            let mut later = (start + 1..leads.len()).take(LONGEST);
            later.find(|&at| leads[at] == lead && !(is_free && leads[at - 1] == lead))
        };
        let starts = std::iter::successors(Some(first), next);
        let early: Vec<_> = starts.clone().take(14).collect();
        let record = |index: usize| Some(&leads[*early.get(index)?..*early.get(index + 1)?]);
        let first_record = record(0)?;
        let others: Vec<_> = (1..).map_while(record).collect();
        let is_shared = |lead: &&Lead| others.iter().all(|other| other.contains(lead));
        let shared: Vec<_> =
            others.first().unwrap_or(&first_record).iter().filter(is_shared).collect();
        let is_whole = |record: &[Lead]| shared.iter().all(|lead| record.contains(lead));
        // A lead that comes only twice makes a pattern only if the line after it does too.
        let is_pattern = !others.is_empty() || leads.get(early[1] + 1) == first_record.get(1);
        // Any word may recur by chance. So it counts only if another lead recurs with it, or if the
        // records have equal numbers of lines.
        let all = || others.iter().chain([&first_record]);
        let is_once = |lead: &Lead| all().all(|it| it.iter().filter(|it| *it == lead).count() == 1);
        let keeps_step = !matches!(lead, Lead::Word(_) | Lead::Free { .. })
            || all().all(|record| record.len() == first_record.len())
            || first_record[1..].iter().any(is_once);
        if !is_pattern || !keeps_step || !is_whole(first_record) {
            return None;
        }
        let starts: Vec<_> = starts.collect();
        let last = *starts.last()?;
        let longest = starts.windows(2).map(|pair| pair[1] - pair[0]).max()?;
        let known = &leads[first..last.min(first + 4 * LONGEST)];
        let rest = leads[last..].iter().take(longest + 2);
        let end = last + rest.take_while(|lead| known.contains(lead)).count();
        Some(Self { ends_whole: is_whole(&leads[last..end]), starts, end })
    }
}
