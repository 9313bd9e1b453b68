//! Names that differ only in spelling, and names that are merely near.

use super::accents::decompose;

/// Whether two names are the same but for letter case, `_`, `-`, spaces and how accents are encoded.
pub(crate) fn alike(a: &str, b: &str) -> bool {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        // Between digits, a dash is a range: `1-2` is not `12`.
        let chars = name.chars().zip(name.chars().skip(1).chain([' ']));
        let before = std::iter::once('0').chain(name.chars());
        let kept = chars.zip(before).filter(|&((c, next), before)| {
            !matches!(c, '_' | '-' | ' ') || before.is_numeric() && next.is_numeric()
        });
        kept.flat_map(|((c, _), _)| c.to_lowercase())
    }
    let decomposed = |name| {
        let mut letters = String::new();
        folded(name).for_each(|c| decompose(c, &mut letters));
        letters
    };
    // At either end, a dash is a sign or a grade: neither `-A` nor `A-` is `A`.
    let dashes = |name: &str| (name.trim().starts_with('-'), name.trim().ends_with('-'));
    // Most pairs differ at once.
    if let (Some(x), Some(y)) = (a.bytes().next(), b.bytes().next())
        && x.is_ascii_alphanumeric()
        && y.is_ascii_alphanumeric()
        && !x.eq_ignore_ascii_case(&y)
    {
        return false;
    }
    // A letter is three characters at most when it is decomposed.
    let may_be_composed =
        || !a.is_ascii() && !b.is_ascii() && a.len().max(b.len()) <= 3 * a.len().min(b.len()) + 8;
    (folded(a).eq(folded(b)) || may_be_composed() && decomposed(a) == decomposed(b))
        && folded(a).next().is_some()
        && dashes(a) == dashes(b)
}

pub(crate) enum Match {
    None,
    Exact(usize),
    Alike(usize),
    Several,
}

/// Which of `candidates`, each a name with its aliases, `name` means.
pub(crate) fn find<'a>(
    name: &str,
    candidates: impl Iterator<Item = (usize, &'a str, &'a [&'a str])> + Clone,
    coerce: bool,
) -> Match {
    let matching = |same: fn(&str, &str) -> bool| {
        let matches = move |(_, own, aliases): &(usize, &str, &[&str])| {
            same(own, name) || aliases.iter().any(|alias| same(alias, name))
        };
        candidates.clone().filter(matches).map(|(index, ..)| index)
    };
    if let Some(index) = matching(|a, b| a == b).next() {
        return Match::Exact(index);
    }
    let mut near = matching(alike).filter(|_| coerce);
    match (near.next(), near.next()) {
        (None, _) => Match::None,
        (Some(index), None) => Match::Alike(index),
        (Some(_), Some(_)) => Match::Several,
    }
}

/// The name that `wrong` is most likely a slip for. It is only ever a hint.
pub(crate) fn nearest<S: AsRef<str>>(wrong: &str, names: impl Iterator<Item = S>) -> Option<S> {
    let is_short = |name: &str| name.len() <= 64;
    let scored = names
        .filter(|name| is_short(wrong) && is_short(name.as_ref()))
        .map(|name| (strsim::jaro(&wrong.to_lowercase(), &name.as_ref().to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
