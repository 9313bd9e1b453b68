//! Raised digits, which may be an exponent, a footnote's mark or the cents of a price.

use std::collections::HashSet;

use super::chars::{
    head, is_blank, is_digit, is_letter, is_one_of, is_word, plain, tail, without_head,
    without_tail,
};
use super::numbers::surroundings::ends_with_currency;
use super::rewritten::{Edit, Rewritten};

const RAISED: [char; 12] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁺', '⁻'];
const LEVEL: [char; 12] = ['0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '+', '-'];

/// The units that are often squared or cubed.
const LENGTHS: &str = "mm cm dm m km ft yd mi inch inches meter meters metre metres";

pub(super) fn is_raised(c: char) -> bool {
    !c.is_ascii() && RAISED.contains(&c)
}

/// The raised form of a digit or a sign.
pub(super) fn raise(c: char) -> Option<char> {
    LEVEL.iter().position(|&level| level == plain(c)).map(|index| RAISED[index])
}

/// The raised characters of `mark` as ordinary digits and signs.
pub(super) fn lowered(mark: &str) -> String {
    mark.chars().filter_map(|c| Some(LEVEL[RAISED.iter().position(|&it| it == c)?])).collect()
}

/// The run of raised characters that `text` starts with. It may be empty.
pub(super) fn mark(text: &str) -> &str {
    head(text, is_raised)
}

/// The marks that start a line, and so have a footnote.
pub(super) fn footnotes(text: &str) -> HashSet<&str> {
    let marks = text.lines().map(|line| mark(without_head(line, is_blank)));
    marks.filter(|mark| !mark.is_empty()).collect()
}

/// If the caret at `at` raises a number, as in `10^3` and `10^{-3}`, the edit that writes that number
/// in raised characters.
pub(super) fn caret(text: &str, at: usize) -> Option<Edit> {
    let (before, after) = (&text[..at], &text[at + 1..]);
    let opened = after.strip_prefix(['{', '(']);
    let start = opened.unwrap_or(after);
    let unsigned = start.strip_prefix(['+', '-', '−']).unwrap_or(start);
    let digits = head(unsigned, |c| c.is_ascii_digit());
    let (number, rest) = start.split_at(start.len() - unsigned.len() + digits.len());
    let rest = if opened.is_some() { rest.strip_prefix(['}', ')'])? } else { rest };
    // Carets also separate the fields of a record, as in `GLU^95^mg`.
    let is_separator =
        rest.starts_with('^') || tail(before, |c| is_word(c) || c == '^').contains('^');
    let has_fraction = rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
    let is_raised =
        (1..=3).contains(&digits.len()) && !before.ends_with(' ') && !is_separator && !has_fraction;
    is_raised.then(|| {
        Edit::new(at..text.len() - rest.len(), number.chars().filter_map(raise).collect::<String>())
    })
}

/// Writes a value's `10^3` as `10³`, as the rendered text has it. `None` if it has no such caret.
pub(super) fn without_carets(value: &str) -> Option<Rewritten> {
    let edits: Vec<_> = value.match_indices('^').filter_map(|(at, _)| caret(value, at)).collect();
    (!edits.is_empty()).then(|| Rewritten::new(value, &edits))
}

/// What a run of raised characters means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// As in `10³`, `m²` and `s⁻¹`.
    Exponent,
    /// As in `4,250²` and `Smith¹`.
    Footnote,
    /// An exponent or a footnote's mark, as in `12²`.
    Either,
    /// As in `$19⁹⁹`.
    Cents,
}

/// The role of `mark`, judged by the text before it.
pub(super) fn role(before: &str, mark: &str) -> Role {
    if mark.contains(['⁺', '⁻']) {
        return Role::Exponent;
    }
    // A first power is written only in scientific notation, as in `3 × 10¹`.
    let is_scientific = before
        .strip_suffix("10")
        .is_some_and(|lead| without_tail(lead, is_blank).ends_with(['×', 'x', '·']));
    if mark == "¹" && !is_scientific {
        return Role::Footnote;
    }
    let number =
        tail(before, |c| is_digit(c) || c == '.' || c == ',').trim_start_matches(['.', ',']);
    if !number.is_empty() {
        return role_after_number(&before[..before.len() - number.len()], number, mark);
    }
    let word = tail(before, is_letter);
    let is_divisor = word.len() <= 3 && before[..before.len() - word.len()].ends_with('/');
    match word.chars().count() {
        0 if before.ends_with(')') => Role::Either,
        0 => Role::Footnote,
        _ if matches!(mark, "²" | "³") && (is_divisor || is_one_of(word, LENGTHS)) => {
            Role::Exponent
        }
        1 | 2 => Role::Either,
        _ => Role::Footnote,
    }
}

/// Amounts, decimals, long numbers and codes are rarely raised to a power.
fn role_after_number(lead: &str, number: &str, mark: &str) -> Role {
    if ends_with_currency(lead) {
        let has_cents =
            number.rsplit_once(['.', ',']).is_some_and(|(_, it)| matches!(it.len(), 1 | 2));
        return if mark.chars().count() == 2 && !has_cents { Role::Cents } else { Role::Footnote };
    }
    let is_in_code = !matches!(tail(lead, is_letter), "" | "x" | "X");
    match number {
        _ if is_in_code || number.len() > 2 || !number.chars().all(is_digit) => Role::Footnote,
        "10" => Role::Exponent,
        _ => Role::Either,
    }
}
