//! Decides which matches are certainly dates or times, so that their digits are not matched as
//! numbers.

use std::ops::Range;

use super::Dates;
use super::forms::Printed;
use crate::grounding::chars::{is_digit, is_letter, is_one_of};
use crate::grounding::tokens::{Kind, Token};

/// The three-letter month names that are rarely another word. Portuguese `set` and `out` are left
/// out for that reason.
const SHORT_MONTHS: &str = "jan feb mar mrz apr may mai jun jul aug sep oct okt nov dec dez";

impl Dates {
    /// The tokens of the dates, and those of the times.
    pub fn tokens(&self, text: &str) -> (Vec<Token>, Vec<Token>) {
        let dates = self.printed.iter().filter_map(|printed| date(text, printed));
        let times = self.times.iter().filter_map(|(span, _)| time(text, span));
        (dates.collect(), times.collect())
    }
}

fn date(text: &str, date: &Printed) -> Option<Token> {
    let printed = &text[date.span.clone()];
    if date.is_weak {
        // `02.04.` is a date, but `12.10.` may be an amount at the end of a sentence.
        let is_day = printed.ends_with('.')
            && (printed.starts_with('0') || text[date.span.end..].starts_with("  "));
        return is_day.then(|| Token::likely(date.span.clone(), Kind::DateOrTime));
    }
    // What follows a wide gap may be the next cell.
    let cell = printed.split(['\n', '\t']).next()?.split("  ").next()?;
    let span = date.span.start..date.span.start + cell.len();
    let words = || cell.split(|c| !is_letter(c)).filter(|word| !word.is_empty());
    let has_year = date.readings.iter().any(|reading| !reading.is_borrowed);
    if cell.len() == printed.len() && has_year {
        // In `3 May 20 Widgets`, the `20` may be a count.
        let has_full_year = cell.split(|c| !is_digit(c)).any(|digits| digits.len() == 4);
        let is_plain = has_full_year || !cell.contains(' ') || words().next().is_none();
        let is_certain = is_plain
            && (date.separator.is_some() || words().next().is_none() || !cuts_amount(text, &span));
        return Some(Token { span, kind: Kind::DateOrTime, is_certain });
    }
    let is_month = |word: &str| {
        word.len() > 3 || word.starts_with(char::is_uppercase) && is_one_of(word, SHORT_MONTHS)
    };
    (words().any(is_month) || cell.contains(['月', '월']))
        .then(|| Token::likely(span, Kind::DateOrTime))
}

fn time(text: &str, span: &Range<usize>) -> Option<Token> {
    let (printed, after) = (&text[span.clone()], &text[span.end..]);
    // `7.50 h` and `8時間` are lengths of time, and `3点` is a count.
    let is_clock = printed.contains([':', '：', 'm', 'M', '分', '분'])
        || printed.to_ascii_lowercase().contains("uhr")
        || printed.contains(['時', '时', '시']) && !after.starts_with(['間', '间', '간']);
    // In German, `10 am 5. März` means "10 on 5 March", so `am` may not mark a time.
    let is_preposition =
        printed.ends_with(" am") && after.starts_with(' ') && !printed.contains(':');
    // `14 h 30` may be a French time, or 14 hours at a rate of 30.
    if printed.contains('h') && printed.ends_with(is_digit) {
        return Some(Token::likely(span.clone(), Kind::DateOrTime));
    }
    let is_amount = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
    let is_certain = !is_preposition && (printed.contains(':') || !cuts_amount(text, span));
    (is_clock && !is_amount).then(|| Token {
        span: span.clone(),
        kind: Kind::DateOrTime,
        is_certain,
    })
}

/// Whether the digits at an end of the span may belong to an amount, as in `12,25 März 2024`.
fn cuts_amount(text: &str, span: &Range<usize>) -> bool {
    let cents = text[span.end..].strip_prefix(',').unwrap_or("");
    text[..span.start].strip_suffix(',').is_some_and(|rest| rest.ends_with(is_digit))
        || cents.chars().take(3).take_while(|&c| is_digit(c)).count() == 2
}
