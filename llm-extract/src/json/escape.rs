//! Backslash escapes.

pub(super) enum Escape {
    /// A character, and the length of its escape.
    Valid(char, usize),
    /// An escape that JSON lacks, such as `\d`. The backslash is kept as part of the string.
    Invalid,
    LoneSurrogate,
    /// The text ends too soon to tell.
    Cut,
}

/// Reads the escape at the start of `bytes`.
#[inline]
pub(super) fn escape(bytes: &[u8]) -> Escape {
    let c = match bytes.get(1) {
        Some(b'n') => '\n',
        Some(b't') => '\t',
        Some(b'r') => '\r',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(&byte @ (b'"' | b'\\' | b'/' | b'\'')) => char::from(byte),
        Some(b'u') => return unicode(bytes),
        Some(_) => return Escape::Invalid,
        None => return Escape::Cut,
    };
    Escape::Valid(c, 2)
}

fn unicode(bytes: &[u8]) -> Escape {
    let high = match code_unit(bytes) {
        Ok(unit) => unit,
        Err(other) => return other,
    };
    if let Some(c) = char::from_u32(high.into()) {
        return Escape::Valid(c, 6);
    }
    match code_unit(&bytes[6..]) {
        Ok(low) => match char::decode_utf16([high, low]).next() {
            Some(Ok(c)) => Escape::Valid(c, 12),
            _ => Escape::LoneSurrogate,
        },
        Err(Escape::Cut) => Escape::Cut,
        Err(_) => Escape::LoneSurrogate,
    }
}

/// Reads `\uXXXX`.
fn code_unit(bytes: &[u8]) -> Result<u16, Escape> {
    let mut unit = 0;
    for index in 0..6 {
        match (index, *bytes.get(index).ok_or(Escape::Cut)?) {
            (0, b'\\') | (1, b'u') => {}
            (0 | 1, _) => return Err(Escape::Invalid),
            (_, byte) => {
                unit = unit << 4 | char::from(byte).to_digit(16).ok_or(Escape::Invalid)? as u16;
            }
        }
    }
    Ok(unit)
}

/// Whether the invalid escape at the start of `bytes` may be a character's code, as `\ue9`, `\xe9`
/// and `\351` are for `é`. The backslash in `\usepackage` or `\xi` can only be content.
pub(super) fn may_be_code(bytes: &[u8]) -> bool {
    let are_digits = |from: usize, count: usize, radix| {
        let digits = bytes.get(from..from + count);
        digits.is_some_and(|digits| digits.iter().all(|&byte| char::from(byte).is_digit(radix)))
    };
    match bytes.get(1) {
        Some(b'u') => are_digits(2, 1, 16) || !bytes.get(2).is_some_and(u8::is_ascii_alphabetic),
        Some(b'U') => are_digits(2, 4, 16),
        Some(b'x') => are_digits(2, 2, 16),
        _ => are_digits(1, 3, 8),
    }
}

/// Decodes the escapes in `raw`, and appends the result to `out`.
pub(crate) fn decode_into(raw: &str, out: &mut String) {
    let bytes = raw.as_bytes();
    // For a short piece of a stream, a SIMD search costs more than it saves.
    if bytes.len() < 32 && super::string::plain_end(bytes, 0) == bytes.len() {
        return out.push_str(raw);
    }
    let mut copied = 0;
    for at in memchr::memchr_iter(b'\\', bytes) {
        if at >= copied
            && let Escape::Valid(c, len) = escape(&bytes[at..])
        {
            out.push_str(&raw[copied..at]);
            out.push(c);
            copied = at + len;
        }
    }
    out.push_str(&raw[copied..]);
}
