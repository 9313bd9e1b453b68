//! Joins a character that a stream splits over two events, as in `"\ud83d"` and `"\ude00"`.
//!
//! A server that counts in UTF-16 can cut there, and neither half is valid JSON text alone.

use super::Fault;

const ESCAPE_BYTES: usize = r"\u0000".len();

#[derive(Default)]
pub(super) struct Surrogates {
    /// The first half's escape, until the second comes.
    held: Option<Vec<u8>>,
}

impl Surrogates {
    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    /// Removes a high surrogate from the end of a string, and puts it back before the low surrogate
    /// that starts a string in a later event.
    pub fn join(&mut self, event: &[u8]) -> Result<Vec<u8>, Fault> {
        let mut joined = Vec::with_capacity(event.len());
        let mut rest = event;
        while let Some(at) = memchr::memchr(b'\\', rest) {
            joined.extend(&rest[..at]);
            let unit = code_unit(&rest[at..]);
            let end = rest.len().min(at + if unit.is_some() { ESCAPE_BYTES } else { 2 });
            let escape = &rest[at..end];
            rest = &rest[end..];
            match unit {
                Some(0xd800..0xdc00) if rest.starts_with(b"\"") => {
                    if self.held.replace(escape.to_vec()).is_some() {
                        return Err(Fault::half_a_character());
                    }
                    continue;
                }
                Some(0xdc00..0xe000) if joined.ends_with(b"\"") => {
                    joined.extend(self.held.take().unwrap_or_default());
                }
                _ => {}
            }
            joined.extend(escape);
        }
        joined.extend(rest);
        Ok(joined)
    }
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.get(..ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
