//! Reads the sign of a number: a minus, an accountant's brackets, `DR` and `CR`, or a bound such as
//! `<`.

use std::ops::Range;

use super::in_words::ends_in_number;
use super::surroundings::{is_currency_sign, starts_with_currency, without_currency};
use crate::grounding::chars::{
    head, is_blank, is_digit, is_letter, is_one_of, is_unspaced, is_word, plain, tail,
    without_head, without_tail,
};

/// The sign of a number, with the span of the number and its sign together.
pub(super) enum Sign {
    None,
    Minus(Range<usize>),
    /// Brackets in a table, which are most likely a minus.
    LikelyMinus(Range<usize>),
    /// The number may have either sign. Brackets in a sentence, and a detached or trailing dash,
    /// may be only punctuation. Whether a debit or a credit is negative depends on whose books they
    /// are.
    Either(Range<usize>),
}

/// Whether `before` ends in a sign that certainly makes the next number negative.
pub(in crate::grounding) fn has_minus(before: &str) -> bool {
    matches!(leading(before, &(before.len()..before.len())), Some(Sign::Minus(_)))
}

pub(super) fn sign(text: &str, span: &Range<usize>) -> Sign {
    let sign =
        leading(text, span).or_else(|| brackets(text, span)).or_else(|| trailing(text, span));
    sign.unwrap_or(Sign::None)
}

fn is_dash(c: char) -> bool {
    plain(c) == '-' && !matches!(c, '—' | '―')
}

fn leading(text: &str, span: &Range<usize>) -> Option<Sign> {
    let (before, after) = (without_currency(&text[..span.start]), &text[span.end..]);
    // Japanese accounts mark a loss with a triangle.
    let triangle = before.strip_suffix(' ').unwrap_or(before).strip_suffix(['△', '▲']);
    if let Some(rest) = triangle {
        return Some(Sign::Minus(rest.len()..span.end));
    }
    if let Some(rest) = before.strip_suffix(is_dash) {
        // A range, as in `10%-20%`, or a hyphen.
        let lead = without_currency(rest).trim_end_matches('%');
        let lead = if rest.ends_with(char::is_whitespace) { rest } else { lead };
        let is_joined = |c: char| c.is_alphanumeric() && !is_unspaced(c) || c == '-';
        return Some(match lead.chars().next_back() {
            Some(c) if is_joined(c) => Sign::None,
            // As in `Total:-500`.
            Some(':') if rest.ends_with(':') && !rest.ends_with("\":") => {
                Sign::Either(rest.len()..span.end)
            }
            _ => Sign::Minus(rest.len()..span.end),
        });
    }
    let spaced = before.strip_suffix(is_blank)?;
    // `./.` is the minus of German accounts.
    let word = if spaced.ends_with("./.") { "./." } else { tail(spaced, is_word) };
    if matches!(word, "DR" | "CR") || is_one_of(word, "minus negative ./.") {
        return Some(Sign::Either(spaced.len() - word.len()..span.end));
    }
    let rest = spaced.strip_suffix(is_dash)?;
    let is_amount = before.len() < span.start || starts_with_currency(after);
    let lead = rest.strip_suffix(' ').unwrap_or(rest);
    let is_range =
        without_currency(lead).trim_end_matches('%').ends_with(is_digit) && !lead.ends_with(' ');
    let indent = without_tail(rest, is_blank);
    let is_bullet = (indent.is_empty() || indent.ends_with('\n')) && !is_amount;
    (!is_range && !is_bullet && !rest.ends_with('-')).then_some(Sign::Either(rest.len()..span.end))
}

fn brackets(text: &str, span: &Range<usize>) -> Option<Sign> {
    let (before, after) = (without_currency(&text[..span.start]), &text[span.end..]);
    let lead = before.strip_suffix(' ').unwrap_or(before).strip_suffix(['(', '（'])?;
    let is_unit = |c: char| {
        matches!(c, ' ' | '%' | '円' | '元') || c.is_ascii_uppercase() || is_currency_sign(c)
    };
    let (unit, _) = after.char_indices().take(5).find(|&(_, c)| !is_unit(c))?;
    let rest = after[unit..].strip_prefix([')', '）'])?;
    let whole = lead.len()..text.len() - rest.len();

    // `sixty (60) days`, `section 4(2)` and `(3) The tenant` have no amounts.
    let is_bare =
        text[span.clone()].chars().all(is_digit) && before.len() == span.start && unit == 0;
    let goes_on = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(is_letter));
    if ends_in_number(lead) || is_bare && (goes_on || lead.ends_with(is_word)) {
        return Some(Sign::None);
    }
    let gap = tail(without_currency(lead), |c| is_blank(c) || c == '|');
    let is_cell = gap.len() > 1 && gap != " |" || gap.contains(['\t', '|']);
    let is_likely = is_cell && !goes_on && !after[..unit].contains('%');
    Some(if is_likely { Sign::LikelyMinus(whole) } else { Sign::Either(whole) })
}

fn trailing(text: &str, span: &Range<usize>) -> Option<Sign> {
    let (printed, after) = (&text[span.clone()], &text[span.end..]);
    let has_cents = tail(printed, is_digit).chars().count() <= 2;
    let decimal_mark = without_tail(printed, is_digit).chars().next_back().filter(|_| has_cents);
    let currency = after.strip_prefix(' ').unwrap_or(after).strip_prefix(is_currency_sign);
    let after = currency.unwrap_or(after);
    let up_to = |rest: &str| span.start..text.len() - rest.len();

    if let Some(rest) = after.strip_prefix(['-', '−']) {
        // Ledgers print a minus after the cents. After `45`, or before more digits, it may open a range.
        let is_range = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(is_digit));
        let is_minus = matches!(decimal_mark, Some('.' | ',')) && !is_range;
        let is_last = rest.chars().next().is_none_or(|c| c.is_whitespace() || ",;|\"".contains(c));
        // A Japanese invoice closes an amount with a dash, so that no digit can be added.
        let is_yen = text[..span.start].ends_with(['¥', '￥']);
        return (is_last && !is_yen)
            .then(|| if is_minus { Sign::Minus(up_to(rest)) } else { Sign::Either(up_to(rest)) });
    }
    let start = without_head(after, is_blank);
    let start = start.strip_prefix('(').unwrap_or(start);
    let (mark, rest) = start.split_at(head(start, is_word).len());
    let next = rest.strip_prefix('.').unwrap_or(rest).strip_prefix(' ').unwrap_or("");
    let is_title = mark == "Dr" && next.starts_with(char::is_uppercase);
    // Debit, and German `Soll`. After a decimal point, `S` is a receipt's tax code.
    let is_letter_mark = matches!((mark, decimal_mark), ("D", Some(_)) | ("S", Some(',')));
    (is_one_of(mark, "dr cr db od") && !is_title || is_letter_mark)
        .then(|| Sign::Either(up_to(rest)))
}

/// If `before` ends in a sign such as `<` that makes the next number a bound: where the sign starts,
/// and its meaning. `None` for the limit after a result, as `<200` is in `LDL 180 mg/dL <200`.
pub(in crate::grounding) fn bound(before: &str) -> Option<(usize, &'static str)> {
    const SIGNS: [(&str, &str); 11] = [
        ("<=", "at most"),
        ("≤", "at most"),
        (">=", "at least"),
        ("≥", "at least"),
        ("<", "less than"),
        ("&lt;", "less than"),
        (">", "more than"),
        ("&gt;", "more than"),
        // Only as a table's cell. In `not less than 30 days`, the 30 is the value.
        ("  less than", "less than"),
        ("  more than", "more than"),
        ("  greater than", "more than"),
    ];
    let before = without_currency(before);
    let before = before.strip_suffix(' ').unwrap_or(before);
    let (lead, meaning) =
        SIGNS.iter().find_map(|&(sign, meaning)| Some((before.strip_suffix(sign)?, meaning)))?;
    let line = tail(lead, |c| c != '\n');
    // A `>` also ends a tag or an arrow, and marks a quoted line.
    let ends_tag = line.rsplit_once('<').is_some_and(|(_, tag)| {
        tag.starts_with(|c: char| c == '/' || c.is_alphabetic()) && !tag.contains('>')
    });
    let is_quoted = lead[..lead.len() - line.len()].chars().next_back().is_none_or(|c| c == '\n')
        && line.chars().all(|c| matches!(c, '>' | ' '));
    let is_other = ends_tag || is_quoted || lead.ends_with(['-', '=', '>', '"', '\'']);
    if before.ends_with('>') && is_other {
        return None;
    }
    // The result comes after the test's name, and only its unit and a flag come between.
    let is_result = |word: &str| {
        let number =
            word.trim_start_matches(['<', '>', '≤', '≥', '-']).trim_end_matches(['%', '*']);
        number.starts_with(is_digit) && number.chars().all(|c| is_digit(c) || c == '.' || c == ',')
    };
    let start = lead.ceil_char_boundary(lead.len().saturating_sub(120));
    let line = lead[start..].rsplit('\n').next().unwrap_or("");
    let words: Vec<_> =
        line.split([' ', '\t', '|']).filter(|word| !word.is_empty()).skip(1).collect();
    (!words.iter().rev().take(4).any(|word| is_result(word))).then_some((lead.len(), meaning))
}
