//! Finds the tokens whose digits are not numbers: dates, times, codes, telephone numbers, and
//! numbers that OCR has damaged. A number must match a whole token, so `250` is not found in
//! `020 7946 0250`.

mod codes;
mod damaged;
mod long_numbers;

use std::ops::Range;

use super::chars::{is_blank, is_letter, is_one_of, tail, without_tail};
use super::csv::Borders;
use super::dates::Dates;

pub(super) struct Token {
    pub span: Range<usize>,
    pub kind: Kind,
    /// Whether it is certainly one token. If so, no number is read inside it. If it may also be
    /// several numbers, as `120 135 150` may, each is read with a doubt.
    pub is_certain: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    DateOrTime,
    Code,
    /// Such as `3/4`.
    DateOrFraction,
    /// A telephone, card or account number in groups.
    LongNumber,
    /// The last digits of a card whose others are hidden.
    CardEnding,
    Damaged,
    /// A number with a stray space beside its mark, such as `18. 90`.
    Split,
    /// The `2` of `Page 2`.
    PageNumber,
    /// The `2.` or `(2)` that starts a line.
    ItemNumber,
}

impl Token {
    pub fn certain(span: Range<usize>, kind: Kind) -> Self {
        Self { span, kind, is_certain: true }
    }

    pub fn likely(span: Range<usize>, kind: Kind) -> Self {
        Self { span, kind, is_certain: false }
    }

    /// What a number inside the token may be, for a doubt's message.
    pub fn meaning(&self) -> &'static str {
        match self.kind {
            Kind::DateOrTime => "a date or a time",
            Kind::Code => "one code",
            Kind::DateOrFraction => "a date or a fraction",
            Kind::LongNumber | Kind::CardEnding => "one telephone or account number",
            Kind::Damaged => "a number with a character that was not read",
            Kind::Split => "one number",
            Kind::PageNumber => "the number of a page",
            Kind::ItemNumber => "the number of a heading or an item",
        }
    }
}

/// The tokens of one text. Each list is in the text's order, and its tokens do not overlap.
pub(super) struct Tokens(Vec<Vec<Token>>);

/// The token in `tokens` that contains all of `span`.
fn around<'a>(tokens: &'a [Token], span: &Range<usize>) -> Option<&'a Token> {
    let started = tokens.partition_point(|token| token.span.start <= span.start);
    tokens[..started].last().filter(|token| span.end <= token.span.end)
}

impl Tokens {
    pub fn new(text: &str, dates: &Dates, borders: &Borders) -> Self {
        let (days, times) = dates.tokens(text);
        let in_date = |span: &Range<usize>| {
            [&days, &times].iter().any(|list| around(list, span).is_some_and(|it| it.is_certain))
        };
        let long_numbers = long_numbers::in_groups(text, in_date);
        Self(vec![
            days,
            times,
            long_numbers,
            long_numbers::ibans(text),
            long_numbers::card_endings(text),
            codes::joined(text, borders),
            codes::labelled(text),
            codes::addresses(text),
            codes::numbering(text),
            damaged::misread(text),
            damaged::split(text),
        ])
    }

    /// The tokens that contain all of `span`.
    pub fn around(&self, span: &Range<usize>) -> impl Iterator<Item = &Token> {
        self.0.iter().filter_map(|tokens| around(tokens, span))
    }

    /// Whether the digits at `span` are certainly not a number.
    pub fn rule_out(&self, span: &Range<usize>) -> bool {
        self.around(span).any(|token| token.is_certain)
    }

    /// The token that the number at `span` may be only a part of.
    pub fn rival_of(&self, span: &Range<usize>) -> Option<&Token> {
        self.around(span).find(|token| match token.kind {
            Kind::DateOrTime => true,
            // A fraction or a long number may be read whole.
            _ => token.span != *span,
        })
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Token> {
        self.0.iter().flatten().filter(move |token| token.kind == kind)
    }
}

/// The spans of the longest runs of characters that pass `test`.
fn runs(text: &str, test: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(&test)?;
        end = text[start..].find(|c| !test(c)).map_or(text.len(), |len| start + len);
        Some(start..end)
    })
}

/// The last word of `before`, ignoring the punctuation that follows a label as in `Tel.: `, and the
/// text before that word.
fn label(before: &str) -> (&str, &str) {
    let lead = without_tail(before, |c| is_blank(c) || ".:#+(".contains(c));
    let word = tail(lead, is_letter);
    (word, &lead[..lead.len() - word.len()])
}

/// Whether `before` ends in a label that announces an identifier, such as `Account` or `No.`
fn announces_identifier(before: &str) -> bool {
    const LABELS: &str = "no nr nº number nummer numéro número code id ref account acct konto compte \
        cuenta card";
    is_one_of(label(before).0, LABELS)
}

/// Whether four digits may be a year.
fn is_year(digits: &str) -> bool {
    digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"))
}

/// Whether digits start with a zero that no number would have.
fn is_padded(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0')
}
