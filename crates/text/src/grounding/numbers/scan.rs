//! Walks a text's digits, and decides where one number ends and the next begins.

use std::collections::HashSet;
use std::ops::Range;

use super::magnitude::Ambiguity;
use super::notation::{Group, ParsedNumber, groups, joined, parse, span_of};
use super::sign::{Sign, sign};
use super::surroundings::{bare_point, is_linked, stands_alone};
use super::{Marks, Numbers, Other, Reading, han, in_words, magnitude};
use crate::grounding::csv::{Borders, Comma};
use crate::grounding::place::Fit;
use crate::grounding::raised;
use crate::grounding::tokens::{Kind, Tokens};

/// More groups than this with single spaces between them are a table's row, and not one number.
const MOST_SPACED: usize = 7;

struct Scanner<'a> {
    text: &'a str,
    borders: &'a Borders,
    tokens: &'a Tokens,
    /// The raised marks that have a footnote.
    footnotes: HashSet<&'a str>,
    numbers: Numbers,
    /// The last number's suffix, such as `e-3` or `万2000`. Its digits are not read again.
    suffix: Range<usize>,
}

/// What the neighbouring digits imply about a number: how well it matches, and any other way to
/// read it.
#[derive(Clone)]
struct Setting {
    fit: Fit,
    other: Other,
    whole: Range<usize>,
}

const PLAIN: Setting = Setting { fit: Fit::Plain, other: Other::None, whole: 0..0 };

pub(super) fn scan(text: &str, borders: &Borders, tokens: &Tokens) -> Numbers {
    let numbers = Numbers { readings: Vec::new(), marks: Marks::default() };
    let footnotes = raised::footnotes(text);
    let (mut scanner, mut run) =
        (Scanner { text, borders, tokens, footnotes, numbers, suffix: 0..0 }, Vec::new());
    for mut group in groups(text) {
        if tokens.rule_out(&group.span) {
            scanner.run(&run);
            run.clear();
            continue;
        }
        if group.joint == Some(',') && borders.comma_at(group.span.start - 1) == Comma::Border {
            group.joint = None;
        }
        if group.joint.is_none() || group.joint == Some(' ') && group.len != 3 {
            scanner.run(&run);
            run.clear();
        }
        run.push(group);
    }
    scanner.run(&run);

    let whole = |span, value, fit| Reading {
        value,
        span,
        fit,
        assumes: None,
        meaning: None,
        other: Other::None,
        whole: 0..0,
    };
    for (span, value, fit) in han::numerals(text).chain(magnitude::lone_fractions(text)) {
        if !tokens.rule_out(&span) {
            scanner.keep(whole(span, value, fit));
        }
    }
    for token in tokens.of_kind(Kind::Split) {
        let mended = text[token.span.clone()].replace(' ', "");
        if let [None, Some(amount)] = parse(&groups(&mended).collect::<Vec<_>>()) {
            scanner.keep(whole(token.span.clone(), amount.value, Fit::Loose));
        }
    }
    let in_words = in_words::numbers(text).filter(|(span, _)| !tokens.rule_out(span));
    scanner.numbers.readings.extend(in_words.map(|(span, value)| whole(span, value, Fit::InWords)));
    scanner.numbers
}

fn is_number(groups: &[Group]) -> bool {
    parse(groups).iter().any(Option::is_some)
}

impl Scanner<'_> {
    /// Reads a run of groups that are joined by punctuation, or by a space before three digits.
    fn run(&mut self, mut run: &[Group]) {
        while !run.is_empty() {
            let count = |groups: &[Group], is_spaced| {
                groups.iter().take_while(|group| (group.joint == Some(' ')) == is_spaced).count()
            };
            // Take the groups that are separated by spaces, and any that punctuation joins to the
            // last of them.
            let spaced = 1 + count(&run[1..], true);
            let (chain, rest) = run.split_at(spaced + count(&run[spaced..], false));
            self.chain(chain, spaced);
            run = rest;
        }
    }

    /// A space may separate two numbers or group the digits of one, so both readings are kept.
    fn chain(&mut self, chain: &[Group], spaced: usize) {
        let stretch =
            |start: usize, end: usize| &chain[start..if end == spaced { chain.len() } else { end }];
        let is_one = |start: &usize| {
            let (groups, text) = (&chain[*start..], self.text);
            let span = span_of(groups);
            is_number(groups) && stands_alone(&text[..span.start], "") && !is_linked(text, &span)
        };
        // In `2024 100 200`, the number starts at the second group.
        let first = (0..2.min(spaced - 1)).filter(|_| spaced <= MOST_SPACED).find(is_one);
        let whole = first.map_or(0..0, |first| span_of(&chain[first..]));
        for start in 0..spaced {
            if first.is_none_or(|first| start < first) {
                self.part(stretch(start, start + 1), PLAIN);
                continue;
            }
            let setting = |other| Setting { other, whole: whole.clone(), ..PLAIN };
            self.part(stretch(start, start + 1), setting(Other::Spaced));
            for end in start + 2..=spaced {
                let is_whole = Some(start) == first && end == spaced;
                self.add(
                    stretch(start, end),
                    setting(if is_whole { Other::Unspaced } else { Other::Spaced }),
                );
            }
        }
    }

    /// Reads groups with no space between them: a number, or a list such as `4,5,6`.
    fn part(&mut self, part: &[Group], setting: Setting) {
        let Some(comma) = part[1..].iter().find(|group| group.joint == Some(',')) else {
            if is_number(part) {
                return self.add(part, setting);
            }
            // The feet and inches of `5'10"` are numbers. The parts of `2.10.3` are not.
            if matches!(part, [_, inches] if inches.joint == Some('\'')) {
                part.chunks(1)
                    .for_each(|group| self.add(group, Setting { fit: Fit::Loose, ..PLAIN }));
            }
            return;
        };
        let whole = span_of(part);
        let (before, after) = (&self.text[..whole.start], &self.text[whole.end..]);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let in_row = before.strip_suffix('-').unwrap_or(before).ends_with(',')
            || starts_line
                && after
                    .strip_prefix(',')
                    .is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace()));
        let is_line = starts_line
            && (after.is_empty() || after.starts_with(['\r', '\n']))
            && part.len() > 2
            && part[1..].iter().all(|group| group.joint == Some(','));
        let is_thousands = comma.len == 3 && !part[0].has_leading_zero && part[0].len <= 3;

        let or = |other| Setting { other, whole: whole.clone(), ..PLAIN };
        let (as_one, as_cells) = match self.borders.comma_at(comma.span.start - 1) {
            _ if !is_number(part) => (None, Some(PLAIN)),
            Comma::Free if !in_row && !is_line => (Some(setting), None),
            Comma::Free if is_thousands || !in_row => (Some(setting), Some(or(Other::Joined))),
            _ => (Some(or(Other::Cells)), Some(PLAIN)),
        };
        if let Some(setting) = as_one {
            self.add(part, setting);
        }
        if let Some(setting) = as_cells {
            for cell in part.chunk_by(|_, next| next.joint != Some(',')) {
                self.part(cell, setting.clone());
            }
        }
    }

    /// Reads `groups` as one number, with whatever around it changes its value.
    fn add(&mut self, groups: &[Group], Setting { mut fit, other, whole }: Setting) {
        let (text, mut span, mut parses) = (self.text, span_of(groups), parse(groups));
        if self.suffix.contains(&span.start) {
            return;
        }
        if let (Some(start), [group]) = (bare_point(&text[..span.start]), groups) {
            let fraction = |value| ParsedNumber { value, point: None, has_fraction: true };
            (span.start, parses) = (start, [None, joined(groups, group.len).map(fraction)]);
        }
        let is_padded = matches!(groups, [group] if group.has_leading_zero && group.len > 1);
        if is_padded || is_linked(text, &span) {
            fit = fit.max(Fit::Loose);
        }

        let is_unclear = parses.iter().all(Option::is_some);
        for parsed in parses.into_iter().flatten() {
            let suffix = magnitude::after(text, &span, parsed.value, &self.footnotes);
            let end = suffix.as_ref().map_or(span.end, |suffix| suffix.end);
            if !stands_alone(&text[..span.start], &text[end..]) {
                return;
            }
            let is_in_token = || self.tokens.rival_of(&span).is_some();
            if !is_unclear && matches!(other, Other::None | Other::Unspaced) && !is_in_token() {
                self.numbers.marks.count(text, groups, parsed);
            }
            let assumes =
                parsed.point.filter(|_| is_unclear).map(|point| (point, parsed.has_fraction));
            let bare = Reading {
                value: parsed.value,
                span: span.clone(),
                fit,
                assumes,
                meaning: None,
                other,
                whole: whole.clone(),
            };
            let Some(suffix) = suffix else {
                self.keep(bare);
                continue;
            };
            self.suffix = span.end..end;
            if let Some(value) = suffix.value {
                self.keep_with_suffix(
                    Reading { value, span: span.start..end, ..bare.clone() },
                    suffix.ambiguity,
                );
            }
            if let Some(other) = suffix.without {
                self.keep(Reading { other, whole: span.start..end, ..bare });
            }
        }
    }

    /// Keeps the reading of a number with its suffix, in each meaning that the suffix may have.
    fn keep_with_suffix(&mut self, reading: Reading, ambiguity: Option<Ambiguity>) {
        match ambiguity {
            None => self.keep(reading),
            Some(Ambiguity::Footnote) => {
                self.keep(Reading {
                    other: Other::Footnote,
                    whole: reading.span.clone(),
                    ..reading
                });
            }
            Some(Ambiguity::Word(meaning)) => {
                let value = reading.value.shifted(meaning.to_other.into());
                self.keep(Reading { value, meaning: Some(meaning.other()), ..reading.clone() });
                self.keep(Reading { meaning: Some(meaning), ..reading });
            }
        }
    }

    /// Keeps a reading with each sign that it may have.
    fn keep(&mut self, reading: Reading) {
        let negative = |span| Reading { value: reading.value.negated(), span, ..reading.clone() };
        match sign(self.text, &reading.span) {
            Sign::None => self.numbers.readings.push(reading),
            Sign::Minus(span) => self.numbers.readings.push(negative(span)),
            Sign::LikelyMinus(span) => {
                let negative = negative(span.clone());
                let positive = Reading { other: Other::Negative, whole: span, ..reading };
                self.numbers.readings.extend([negative, positive]);
            }
            Sign::Either(span) => {
                let negative = negative(span);
                self.numbers
                    .readings
                    .extend([negative, Reading { fit: reading.fit.max(Fit::Loose), ..reading }]);
            }
        }
    }
}
