//! Normalizes letters that differ only in case, width or the encoding of an accent.

use unicode_normalization::char::{decompose_canonical, decompose_compatible};

use super::chars::plain;

/// Appends `c` in lower case, at its usual width, and with its accents as separate marks.
pub(super) fn fold_into(folded: &mut String, c: char) {
    let c = match c {
        _ if c.is_ascii() => return folded.push(c.to_ascii_lowercase()),
        // Half-width katakana. Other compatibility forms are left alone, so that `10²` does not
        // become `102`.
        '\u{ff61}'..='\u{ff9f}' => return decompose_compatible(c, |part| folded.push(part)),
        'İ' => 'I',
        _ => plain(c),
    };
    // Convert through upper case, so that `ß` equals `SS` and the two sigmas equal each other.
    for lower in c.to_uppercase().flat_map(char::to_lowercase) {
        decompose_canonical(lower, |part| folded.push(part));
    }
}
