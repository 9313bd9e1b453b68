//! Decides whether two strings, numbers or `bool`s say the same.

use std::iter::once;

use llm_extract_text::grounding::days;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::json::{Exact, is_number};

/// A scalar in normal form, so that different spellings of one value are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// A number, or a string such as `"60.30"`, since decimals are written as strings.
    Number(Exact),
    /// A date in the form that date types write: a year, a month and a day.
    Day((u32, u32, u32)),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Leaf {
    pub meaning: Meaning,
    /// The number or the dates that a text can be read as, such as `1,234.50` or `5 March 2024`.
    pub spells: Vec<Meaning>,
}

impl Leaf {
    /// `is_day_first` settles a date such as `05/03/2024`. Without it, both of its days are taken.
    pub fn new(scalar: &Value, is_day_first: Option<bool>) -> Self {
        let text = scalar.as_str().map_or_else(|| scalar.to_string(), |it| it.trim().to_owned());
        let plain = |meaning| Self { meaning, spells: Vec::new() };
        // In a string, `12E3` is more likely a code than a number.
        if scalar.is_number() || (is_number(&text) && !text.contains(['e', 'E'])) {
            return plain(number(&text));
        }
        let is_short = text.len() <= 60 && text.contains(char::is_numeric);
        let mut days = if is_short { days(&text) } else { Vec::new() };
        if let [day @ (year, month, date)] = days[..]
            && text == format!("{year:04}-{month:02}-{date:02}")
        {
            return plain(Meaning::Day(day));
        }
        if let (Some(is_day_first), Some([first, second]), true) =
            (is_day_first, first_two_numbers(&text), days.len() > 1)
        {
            days.retain(|&(_, _, date)| date == if is_day_first { first } else { second });
        }
        let spells = days.into_iter().map(Meaning::Day).chain(spelt_number(&text)).collect();
        Self { meaning: Meaning::Text(folded(&text)), spells }
    }

    pub fn agrees(&self, other: &Self) -> bool {
        self.meaning == other.meaning
            || self.spells.contains(&other.meaning)
            || other.spells.contains(&self.meaning)
    }

    pub fn meanings(&self) -> impl Iterator<Item = &Meaning> {
        once(&self.meaning).chain(&self.spells)
    }
}

fn number(json: &str) -> Meaning {
    Meaning::Number(Exact::new(json))
}

/// The first two parts of a date that is all in numbers and ends in its year.
fn first_two_numbers(text: &str) -> Option<[u32; 2]> {
    let parts: Vec<_> = text.trim().split(['/', '.', '-']).collect();
    let [first, second, year] = parts[..] else { return None };
    year.parse::<u32>().ok().filter(|_| first.len() <= 2)?;
    Some([first.parse().ok()?, second.parse().ok()?])
}

/// Whether the day comes before the month, in a date that can be read in only one way.
pub(super) fn is_day_first(text: &str) -> Option<bool> {
    match first_two_numbers(text)? {
        [13..=31, 1..=12] => Some(true),
        [1..=12, 13..=31] => Some(false),
        _ => None,
    }
}

/// The number in a text with groups of thousands, or with a decimal comma.
fn spelt_number(text: &str) -> Option<Meaning> {
    let read = |decimal_mark: char| {
        let (whole, fraction) = text.split_once(decimal_mark).unwrap_or((text, "0"));
        let mut groups = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
        let first = groups.next()?;
        let rest: Vec<_> = groups.collect();
        // Indian grouping has pairs of digits before the last three.
        let is_grouped = rest.last().is_none_or(|last| {
            last.len() == 3
                && first.trim_start_matches('-').len() <= 3
                && rest.iter().all(|group| matches!(group.len(), 2 | 3))
        });
        let json = format!("{first}{}.{fraction}", rest.concat());
        (is_grouped && is_number(&json) && !json.contains(['e', 'E'])).then(|| number(&json))
    };
    read('.').or_else(|| read(','))
}

fn is_punctuation(c: char) -> bool {
    ".,;:!?'\"`()[]{}-_/\\*¡¿«»·،؛؟।".contains(c)
        || matches!(c, '\u{2010}'..='\u{2027}' | '\u{3001}'..='\u{3003}' | '\u{3008}'..='\u{3011}')
}

/// A text in lower case, without spaces and punctuation, except for those beside a digit.
fn folded(text: &str) -> String {
    let is_invisible =
        |c: &char| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let visible = text.nfkc().filter(|c| !is_invisible(c)).map(|c| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        c => c,
    });
    // By way of upper case, so that `ß` is `ss`.
    let text = visible.collect::<String>().to_uppercase().to_lowercase();
    // Every mark counts in an address for mail or the web.
    if !text.contains(char::is_whitespace) && (text.contains('@') || text.contains("://")) {
        return text.trim_matches(is_punctuation).to_owned();
    }
    let (mut folded, mut gap) = (String::new(), String::new());
    for c in text.chars().map(Some).chain([None]) {
        match c {
            Some(c) if c.is_whitespace() || is_punctuation(c) => gap.push(c),
            _ if gap.is_empty() => folded.extend(c),
            _ => {
                folded += &kept_of_gap(folded.chars().next_back(), &gap, c);
                folded.extend(c);
                gap.clear();
            }
        }
    }
    folded
}

/// The part of the spaces and punctuation between two characters that matters in a comparison.
fn kept_of_gap(before: Option<char>, gap: &str, after: Option<char>) -> String {
    let marks: String = gap.split_whitespace().collect();
    // A full stop or a comma that ends a word or a phrase does not change a number beside it.
    let but_for_stops = || marks.replace(['.', ',', ';', ':', '。', '、'], "");
    let is_digit = |c: Option<char>| c.is_some_and(char::is_numeric);
    match (is_digit(before), is_digit(after)) {
        (true, true) if marks.is_empty() => " ".to_owned(),
        (true, true) => marks,
        (false, true) if gap.ends_with(" .") || !before.is_some_and(char::is_alphabetic) => marks,
        (true, false) | (false, true) => but_for_stops(),
        // A sign may stand before a currency, as in `-$5`.
        _ if before.is_none() && (marks == "-" || after.is_none()) => marks,
        // A sign may end a grade or a blood group, as in `A-`.
        _ if after.is_none() && gap == "-" => marks,
        _ => String::new(),
    }
}
