//! The names of the months, from the GNU C library's locales.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::grounding::chars::{is_letter, is_mark, tail};
use crate::grounding::fold::fold_into;

/// For each locale, four lists of month names: full and short as used in a date, and full and short
/// as used alone.
macro_rules! names_in {
    ($($locale:ident)*) => {
        [$({
            use pure_rust_locales::$locale::LC_TIME::{AB_ALT_MON, ABMON, ALT_MON, MON};
            [Some(MON), Some(ABMON), ALT_MON, AB_ALT_MON]
        }),*]
    };
}

/// The endings that a month's name takes in a date, for locales that list only its base form:
/// Finnish `maaliskuuta`, Slovak `marca`, Slovene `januarja` and Serbian `oktobra`.
const ENDINGS: [(&str, &str); 6] =
    [("kuu", "kuuta"), ("ber", "bra"), ("bar", "bra"), ("rec", "rca"), ("uar", "uarja"), ("", "a")];

static MONTHS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let locales = names_in!(
        en_US de_DE de_AT fr_FR es_ES es_PE ca_ES pt_PT it_IT ro_RO nl_NL sv_SE da_DK nb_NO et_EE
        lt_LT pl_PL cs_CZ hr_HR hu_HU el_GR bg_BG ru_RU uk_UA tr_TR id_ID ms_MY ar_EG
    );
    let declined = names_in!(fi_FI sk_SK sl_SI sr_RS_latin);
    // Forms that are in use and that no locale has.
    let others = [("mrz", 3), ("maerz", 3), ("avr", 4), ("juill", 7)];
    let mut months = HashMap::from(others.map(|(name, month)| (name.to_owned(), month)));
    for names in locales.into_iter().chain(declined).flatten().flatten() {
        for (name, month) in names.iter().zip(1..) {
            // Catalan has `de març` and `d’abril`.
            let name = key(tail(name.trim_end_matches(['.', ' ']), is_letter));
            // The earlier locale wins: `listopad` is November in Polish, and October in Croatian.
            months.entry(name).or_insert(month);
        }
    }
    for names in declined.into_iter().filter_map(|[full, ..]| full) {
        for (name, month) in names.iter().map(|name| key(name)).zip(1..) {
            let with = |&(plain, end)| Some([name.strip_suffix::<&str>(plain)?, end].concat());
            months.extend(ENDINGS.iter().filter_map(with).map(|name| (name, month)));
        }
    }
    months
});

/// The look-up key for a word: in lower case and without accents, which capitals and receipts often
/// leave out.
fn key(word: &str) -> String {
    let mut key = String::new();
    word.chars().for_each(|c| fold_into(&mut key, c));
    key.retain(|c| !is_mark(c));
    key
}

pub(super) fn month(word: &str) -> Option<u32> {
    (word.len() > 2).then(|| MONTHS.get(&key(word)).copied())?
}
