//! Refuses a match that is only part of something longer, such as `5 mg` in `.5 mg`.

use std::ops::Range;

use super::gaps::is_hyphenation;
use super::pieces::is_prefix_letter;
use crate::grounding::chars::{
    head, is_digit, is_hyphen, is_letter, is_one_of, is_word, plain, tail, without_head,
    without_tail,
};
use crate::grounding::csv::{Borders, Comma};
use crate::grounding::numbers::{han, sign, surroundings};
use crate::grounding::place::{Fit, Place};
use crate::grounding::raised::{self, Role};

/// Prefixes that change a word's meaning, as in `non-refundable`.
const PREFIXES: &str =
    "non un anti ex semi de dis no not nicht niet nie pre post sub vice co pseudo";
const SUFFIXES: &str = "free less frei vrij";
/// The French and Italian words that lose a vowel before the next word.
const ELIDED: &str = "l d j m n s t c qu jusqu un all dall dell nell sull";

/// Turns a match of `value` into a place. It returns `None` if the match is only part of a word, a
/// code or a number.
pub(super) fn place(
    text: &str,
    borders: &Borders,
    span: Range<usize>,
    value: &str,
) -> Option<Place> {
    // These invisible characters do not end a word. A zero-width non-joiner does, in Persian.
    let is_unseen = |c| matches!(c, '\u{ad}' | '\u{200b}' | '\u{200d}' | '\u{2060}' | '\u{feff}');
    let before = without_tail(&text[..span.start], is_unseen);
    let (found, after) = (&text[span.clone()], without_head(&text[span.end..], is_unseen));

    let mark = raised::mark(&text[span.end..]);
    let role = (!mark.is_empty()).then(|| raised::role(&text[..span.end], mark));

    let has_prefix = before.ends_with(is_prefix_letter) && found.chars().nth(2).is_some();
    let is_cut = !has_prefix && cuts_word(before, found)
        || cuts_word(found, after)
        || [span.start, span.end].into_iter().any(|at| cuts_number(text, borders, at))
        || loses_start(before, found)
        || loses_end(found, after)
        || role == Some(Role::Exponent)
        || is_linked(before, after, links_of(value));
    if is_cut {
        return None;
    }

    // A hyphen is ambiguous: `Jones` is half of the name `Smith-Jones`, but `Paris` is a whole name
    // in `London-Paris`.
    let name = |c| is_letter(c) || is_hyphen(c);
    let is_led = found.starts_with(is_letter) && joined_before(before, is_hyphen).is_some();
    let is_followed = found.ends_with(is_letter)
        && joined_after(after, is_hyphen).is_some_and(|word| word.starts_with(char::is_uppercase));
    let place = Place::new(span.clone(), if has_prefix { Fit::Loose } else { Fit::Plain });
    if found.ends_with(is_digit) && matches!(role, Some(Role::Either | Role::Cents)) {
        return Some(place.with_rival(span.start..span.end + mark.len(), "one number"));
    }
    if is_led || is_followed {
        let (lead, trail) = (tail(&text[..span.start], name), head(&text[span.end..], name));
        return Some(place.with_rival(span.start - lead.len()..span.end + trail.len(), "one name"));
    }
    Some(match thousands_before(&text[..span.start], found) {
        Some(start) => place.with_rival(start..span.end, "one number"),
        None => place,
    })
}

/// If the match may be an amount without its thousands, such as `500 EUR` in `1 500 EUR`, returns
/// the offset of the thousands.
fn thousands_before(before: &str, found: &str) -> Option<usize> {
    let lead = before.strip_suffix(' ')?;
    let thousands = tail(lead, |c| !c.is_whitespace());
    let (hundreds, rest) = found.split_at(head(found, is_digit).len());
    let is_amount = surroundings::starts_with_currency(rest)
        || rest.strip_prefix(',').is_some_and(|cents| cents.starts_with(is_digit));
    let is_group = (1..=3).contains(&thousands.len()) && thousands.chars().all(is_digit);
    (is_group && hundreds.len() == 3 && is_amount).then(|| lead.len() - thousands.len())
}

/// If `before` ends in a word and then a `link` character, returns that word.
fn joined_before(before: &str, link: impl Fn(char) -> bool) -> Option<&str> {
    Some(tail(before.strip_suffix(link)?, is_word)).filter(|word| !word.is_empty())
}

fn joined_after(after: &str, link: impl Fn(char) -> bool) -> Option<&str> {
    Some(head(after.strip_prefix(link)?, is_word)).filter(|word| !word.is_empty())
}

fn is_apostrophe(c: char) -> bool {
    plain(c) == '\''
}

/// Whether one word, code, exponent or Chinese numeral runs from `left` into `right`.
fn cuts_word(left: &str, right: &str) -> bool {
    let (Some(last), Some(first)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    if is_word(last) && is_word(first) {
        // The `T` of `2024-01-05T10:00` separates a date from a time.
        let is_time =
            |time: &str| time.as_bytes().get(2) == Some(&b':') && time.starts_with(is_digit);
        let is_t = is_digit(last) && right.strip_prefix('T').is_some_and(is_time)
            || left.strip_suffix('T').is_some_and(|date| date.ends_with(is_digit))
                && is_time(right);
        return !is_t;
    }
    // `INV-2053-A` is one code, and `Paris-based` is two words.
    let in_code = |c| is_word(c) || is_hyphen(c);
    let is_code = |left: &str, right: &str| {
        left.ends_with(is_word)
            && right.starts_with(is_word)
            && (right.starts_with(is_digit) || tail(left, in_code).contains(is_digit))
    };
    let gap = |c: char| !c.is_alphanumeric();
    let is_broken = |left: &str, gap: &str, right: &str| {
        left.ends_with(is_letter) && is_hyphenation(gap) && right.starts_with(char::is_lowercase)
    };
    han::is_one_numeral(last, first)
        || raised::is_raised(last) && raised::is_raised(first)
        || left.strip_suffix(is_hyphen).is_some_and(|left| is_code(left, right))
        || right.strip_prefix(is_hyphen).is_some_and(|right| is_code(left, right))
        || is_broken(left, head(right, gap), without_head(right, gap))
        || is_broken(without_tail(left, gap), tail(left, gap), right)
}

/// Whether the offset is next to a point, a comma or a thin space that is inside a number.
fn cuts_number(text: &str, borders: &Borders, at: usize) -> bool {
    let previous = text[..at].char_indices().next_back();
    let next = text[at..].chars().next().map(|c| (at, c));
    previous.into_iter().chain(next).any(|(at, joint)| {
        let (left, right) = (&text[..at], &text[at + joint.len_utf8()..]);
        if !left.ends_with(is_digit) || !right.starts_with(is_digit) {
            return false;
        }
        let digits = head(right, is_digit).chars().count();
        match plain(joint) {
            '.' => true,
            ',' => {
                let lead = without_tail(left, |c| is_digit(c) || matches!(plain(c), '.' | ','));
                let is_in_date =
                    lead.strip_suffix(['-', '/', ':']).is_some_and(|it| it.ends_with(is_digit));
                digits <= 3
                    && borders.comma_at(at) == Comma::Free
                    && !is_in_date
                    && surroundings::stands_alone(lead, "")
            }
            '\'' | '\u{a0}' | '\u{202f}' | '\u{2009}' => digits == 3,
            _ => false,
        }
    })
}

/// Whether what is before the match changes its meaning: a sign such as `-` or `<`, a point, or a
/// word's first part.
fn loses_start(before: &str, found: &str) -> bool {
    let digits = found.len() - without_head(found, |c| !is_digit(c)).len();
    if digits < found.len() && surroundings::is_currency(&found[..digits]) {
        let is_fraction = digits == 0 && surroundings::bare_point(before).is_some();
        // `2 tablets` is not in `1/2 tablets`, though `2024` is in `03/2024`.
        let is_below = found.contains(is_letter)
            && before.strip_suffix('/').is_some_and(|above| above.ends_with(is_digit));
        return is_fraction || is_below || sign::has_minus(before) || sign::bound(before).is_some();
    }
    if !found.starts_with(is_letter) {
        return false;
    }
    let is_lower = found.starts_with(char::is_lowercase);
    let is_elided = |word: &str| {
        is_one_of(word, ELIDED) && (is_lower || word == "L" || word.ends_with(char::is_lowercase))
    };
    // Hebrew and Arabic join a preposition to a foreign word with a hyphen.
    let is_compound =
        |word: &str| is_lower && !word.ends_with(is_prefix_letter) || is_one_of(word, PREFIXES);
    joined_before(before, is_hyphen).is_some_and(is_compound)
        || joined_before(before, is_apostrophe)
            .is_some_and(|word| word.ends_with(is_letter) && !is_elided(word))
}

/// Whether the text after the match changes its meaning. `John` may match in `John's`, but not
/// `can` in `can't`, `O` in `O'Brien` or `C` in `C++`.
fn loses_end(found: &str, after: &str) -> bool {
    let is_initial = tail(found, is_word).chars().count() == 1;
    let is_one_word = |next: &str| is_one_of(next, "t") || is_initial && !is_one_of(next, "s");
    found.ends_with(is_letter)
        && (joined_after(after, is_apostrophe).is_some_and(is_one_word)
            || is_initial && after.starts_with(['+', '#'])
            || joined_after(after, is_hyphen).is_some_and(|next| is_one_of(next, SUFFIXES)))
}

/// The characters that would join `value` to more of the same address or code.
fn links_of(value: &str) -> &'static str {
    match (value.contains('@'), value.contains(is_digit)) {
        _ if value.contains(char::is_whitespace) => "",
        (true, _) => ".-_+",
        (false, true) if value.contains('/') => "-_/",
        (false, true) => "-_",
        (false, false) => "",
    }
}

fn is_linked(before: &str, after: &str, links: &str) -> bool {
    let is_link = |c| links.contains(c);
    // A code may be broken at a hyphen, as in `INV-2025-⏎00418`.
    let gap = |c: char| !c.is_alphanumeric();
    let is_broken = is_link('-')
        && (is_hyphenation(head(after, gap)) && without_head(after, gap).starts_with(is_digit)
            || is_hyphenation(tail(before, gap))
                && tail(without_tail(before, gap), |c| !c.is_whitespace()).contains(is_letter));
    joined_before(before, is_link).is_some_and(|word| !word.ends_with(is_prefix_letter))
        || joined_after(after, is_link).is_some()
        || is_broken
}
