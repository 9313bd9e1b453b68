//! Compares names. Those that differ only in case and separators are the same name. Those that are
//! merely similar are only suggested.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// A name's characters in lower case, without `_`, `-` and spaces.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim();
    let kept = name.char_indices().filter(move |&(at, c)| {
        let (before, after) = (&name[..at], &name[at + c.len_utf8()..]);
        // A separator is kept where it has a meaning. Between digits it is a range, so `1-2` is not
        // `12`. At either end a dash is a sign or a grade, so neither `-A` nor `A-` is `A`.
        !matches!(c, '_' | '-' | ' ')
            || (before.is_empty() || before.ends_with(char::is_numeric))
                && after.starts_with(char::is_numeric)
            || c == '-' && (before.is_empty() || after.is_empty())
    });
    kept.flat_map(|(_, c)| c.to_lowercase())
}

/// Whether two names are the same but for letter case, `_`, `-`, spaces and how accents are
/// encoded.
pub(crate) fn alike(a: &str, b: &str) -> bool {
    if let (Some(x), Some(y)) = (a.bytes().next(), b.bytes().next())
        && x.is_ascii_alphanumeric()
        && y.is_ascii_alphanumeric()
    {
        // Most pairs differ at once, and most others only in letter case.
        if !x.eq_ignore_ascii_case(&y) {
            return false;
        } else if a.eq_ignore_ascii_case(b) {
            return true;
        }
    }
    let are_equal = match a.is_ascii() && b.is_ascii() {
        true => folded(a).eq(folded(b)),
        false => folded(a).nfd().eq(folded(b).nfd()),
    };
    are_equal && folded(a).next().is_some()
}

pub(crate) enum Match {
    None,
    Exact(usize),
    Alike(usize),
    Several,
}

/// The index of a field or a label, its name, and its aliases.
pub(crate) type Candidate<'a> = (usize, &'a str, &'a [&'a str]);

/// Finds the candidate that `name` refers to. With `coerce`, it may be spelled differently.
pub(crate) fn find<'a>(
    name: &str,
    candidates: impl Iterator<Item = Candidate<'a>> + Clone,
    coerce: bool,
) -> Match {
    let matching = |same: fn(&str, &str) -> bool| {
        let matches = move |(_, own, aliases): &Candidate<'_>| {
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

/// Candidates grouped by spelling, so that each of many names is compared with only a few.
pub(crate) struct Index<'a>(HashMap<String, Vec<Candidate<'a>>>);

impl<'a> Index<'a> {
    pub fn new(candidates: impl Iterator<Item = Candidate<'a>>) -> Self {
        let mut groups = HashMap::<String, Vec<Candidate<'a>>>::new();
        for candidate @ (index, own, aliases) in candidates {
            for name in aliases.iter().chain([&own]) {
                let group = groups.entry(folded(name).nfd().collect()).or_default();
                if group.last().is_none_or(|last| last.0 != index) {
                    group.push(candidate);
                }
            }
        }
        Self(groups)
    }

    /// As [`find`].
    pub fn find(&self, name: &str, coerce: bool) -> Match {
        let group = self.0.get(&folded(name).nfd().collect::<String>());
        find(name, group.into_iter().flatten().copied(), coerce)
    }
}

/// The name that `wrong` is most likely a misspelling of. It is only suggested, and never accepted
/// in its place.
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
