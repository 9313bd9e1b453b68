//! The names of the months, from the GNU C library's locales.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use crate::grounding::chars::{head, is_letter, is_mark, tail};
use crate::grounding::fold::fold_into;

/// For each locale: the names, their short forms, and both as they stand outside a date.
macro_rules! names_in {
    ($($locale:ident)*) => {
        [$({
            use pure_rust_locales::$locale::LC_TIME::{AB_ALT_MON, ABMON, ALT_MON, MON};
            [Some(MON), Some(ABMON), ALT_MON, AB_ALT_MON]
        }),*]
    };
}

/// Croatian is left out, since its `listopad` is October and that of Polish and Czech is November.
static MONTHS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let locales = names_in!(
        en_US de_DE de_AT fr_FR es_ES ca_ES pt_PT it_IT ro_RO nl_NL sv_SE da_DK nb_NO fi_FI et_EE
        lt_LT pl_PL cs_CZ hu_HU el_GR bg_BG ru_RU uk_UA tr_TR id_ID ms_MY
    );
    // Short forms that are in use and that no locale has.
    let mut months: HashMap<_, _> =
        [("mrz", 3), ("avr", 4), ("juill", 7)].map(|(name, month)| (name.to_owned(), month)).into();
    for names in locales.into_iter().flatten().flatten() {
        for (name, month) in names.iter().zip(1..) {
            // Catalan has `de març` and `d’abril`.
            let name = key(tail(name.trim_end_matches(['.', ' ']), is_letter));
            // A Finnish date has `maaliskuuta`.
            months.extend(name.ends_with("kuu").then(|| (format!("{name}ta"), month)));
            months.insert(name, month);
        }
    }
    months
});

/// Without accents, which capitals and receipts leave out.
fn key(word: &str) -> String {
    let mut key = String::new();
    word.chars().for_each(|c| fold_into(&mut key, c));
    key.retain(|c| !is_mark(c));
    key
}

pub(super) fn month(word: &str) -> Option<u32> {
    (word.len() > 2).then(|| MONTHS.get(&key(word)).copied())?
}

/// Whether the number at `span` looks like the day of a date, as in `05 July` or `7月5日`.
pub(in crate::grounding) fn is_beside_month(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let previous = before.strip_suffix(' ').map(|rest| tail(rest, is_letter));
    let next =
        [" ", ". ", "-", "st ", "nd ", "rd ", "th "].iter().find_map(|gap| after.strip_prefix(gap));
    // In lower case, `may`, `set` and `out` are more often other words.
    let is_month = |word: &str| {
        (word.len() > 3 || word.starts_with(char::is_uppercase)) && month(word).is_some()
    };
    after.starts_with(['月', '日', '월', '일'])
        || previous.is_some_and(is_month)
        || next.is_some_and(|rest| is_month(head(rest, is_letter)))
}
