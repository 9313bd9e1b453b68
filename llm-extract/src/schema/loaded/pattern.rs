//! Spells a pattern so that the validator's regex engine reads it as JavaScript does.

/// Escapes what JavaScript takes literally and the engine refuses: a brace that is no part of a
/// quantifier, as in `\${.*}`, and a dash beside a class of characters, as in `[\w-.]`.
pub(super) fn escaped(pattern: &str) -> String {
    let is_class = |text: &str| ["\\w", "\\d", "\\s", "\\W", "\\D", "\\S"].contains(&text);
    let (mut written, mut rest) = (String::new(), pattern);
    let (mut is_in_set, mut previous) = (false, "");
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_len(rest, first));
        let is_literal = match token {
            "{" | "}" => !is_in_set,
            "-" => is_in_set && (is_class(previous) || after.get(..2).is_some_and(is_class)),
            _ => false,
        };
        is_in_set = token == "[" || is_in_set && token != "]";
        written.extend([if is_literal { "\\" } else { "" }, token]);
        (previous, rest) = (token, after);
    }
    written
}

/// The length of the escape, the quantifier or the single character that `text` starts with.
fn token_len(text: &str, first: char) -> usize {
    let through_brace = || text.bytes().take(64).position(|byte| byte == b'}').map(|end| end + 1);
    let is_quantifier = |&len: &usize| {
        let counts = &text[1..len - 1];
        counts.contains(|c: char| c.is_ascii_digit())
            && counts.chars().all(|c| c.is_ascii_digit() || c == ',')
    };
    match (first, text.chars().nth(1)) {
        ('\\', Some('p' | 'P' | 'u' | 'x')) if text[2..].starts_with('{') => {
            through_brace().unwrap_or(2)
        }
        ('\\', Some(escaped)) => 1 + escaped.len_utf8(),
        ('{', _) => through_brace().filter(is_quantifier).unwrap_or(1),
        _ => first.len_utf8(),
    }
}
