//! Scans one string to its end. The scan can pause and resume, since a streamed string arrives in
//! pieces.

use super::escape::{Escape, escape, may_be_code};
use super::quote::{Place, Quotes, Verdict};
use super::tape::Token;
use super::{Cause, Fault, Kind, Tape};
use crate::report::RepairKind;

/// The first `"`, `\` or control character from `at` on, or the end.
#[inline]
pub(super) fn plain_end(bytes: &[u8], at: usize) -> usize {
    plain_end_or::<b'"'>(bytes, at)
}

/// Like `plain_end`, but also stops at `QUOTE`. It examines eight bytes at a time.
#[inline]
pub(super) fn plain_end_or<const QUOTE: u8>(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(chunk) = bytes.get(at..at + 8).and_then(|chunk| chunk.first_chunk()) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES);
        // Flipping bit 1 brings `"` just above the controls, so that one subtraction finds both.
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let quote = if QUOTE == b'"' { 0 } else { equal(QUOTE) };
        let stops = (low | equal(b'\\') | quote) & !word & (ONES << 7);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    let is_plain = |&byte: &u8| byte != b'"' && byte != QUOTE && byte != b'\\' && byte >= 0x20;
    while bytes.get(at).is_some_and(is_plain) {
        at += 1;
    }
    at
}

/// The state of a string whose closing quote has not been reached yet.
#[derive(Clone, Debug)]
pub(super) struct Scan {
    /// Where the content starts.
    pub start: usize,
    pub place: Place,
    quotes: Quotes,
    kind: Kind,
    raw_control: bool,
    apostrophe_escape: bool,
    invalid_escape: Option<usize>,
    /// Whether an escape could as well be a backslash before a letter, as in `\new`.
    doubtful_escape: bool,
}

impl Scan {
    pub fn new(opener: char, start: usize, place: Place) -> Self {
        Self {
            start,
            place,
            quotes: Quotes::new(opener, start),
            kind: Kind::Text,
            raw_control: false,
            apostrophe_escape: false,
            invalid_escape: None,
            doubtful_escape: false,
        }
    }

    /// Moves `pos` past the closing quote, and writes the token.
    pub fn run(&mut self, text: &str, pos: &mut usize, tape: &mut Tape) -> Result<(), Fault> {
        let bytes = text.as_bytes();
        let straight = self.quotes.opener == '"';
        loop {
            if straight {
                *pos = plain_end(bytes, *pos);
            }
            if bytes.get(*pos) == Some(&b'\\') {
                *pos += self.backslash(bytes, *pos)?;
                continue;
            }
            let Some(c) = text[*pos..].chars().next() else { return Cause::Open.at(*pos) };
            self.raw_control |= c < ' ';
            // The reader looks for a NUL only in strings with escapes.
            if c == '\0' && self.kind == Kind::Text {
                self.kind = Kind::Escaped;
            }
            if self.quotes.concerns(c)
                && self.quotes.judge(text, *pos, c, self.place)? == Verdict::Closes
            {
                let end = *pos;
                *pos += c.len_utf8();
                return self.finish(bytes, end, *pos, tape);
            }
            *pos += c.len_utf8();
        }
    }

    /// Notes the escape at `at`, and returns its length.
    #[inline]
    fn backslash(&mut self, bytes: &[u8], at: usize) -> Result<usize, Fault> {
        match escape(&bytes[at..]) {
            Escape::Valid(c, len) => {
                if self.kind == Kind::Text {
                    self.kind = Kind::Escaped;
                }
                // In `\\host\share`, the leading pair may be two backslashes and not an escape.
                self.doubtful_escape |= len == 2 && (c < ' ' || c == '\\' && at == self.start);
                self.apostrophe_escape |= len == 2 && c == '\'';
                Ok(len)
            }
            Escape::Invalid if self.place == Place::Key && bytes.get(at + 1) == Some(&b'_') => {
                self.kind = Kind::MarkdownKey;
                Ok(2)
            }
            Escape::Invalid => {
                self.invalid_escape.get_or_insert(at);
                Ok(1)
            }
            Escape::LoneSurrogate => Cause::Surrogate.at(at),
            Escape::Cut => Cause::Open.at(at),
        }
    }

    fn finish(&self, bytes: &[u8], end: usize, after: usize, tape: &mut Tape) -> Result<(), Fault> {
        if let Some(at) = self.invalid_escape.filter(|_| self.doubtful_escape) {
            return Cause::MixedEscapes.at(at);
        }
        if let Some(at) = self.invalid_escape.and_then(|from| character_code(&bytes[..end], from)) {
            return Cause::CharacterCode.at(at);
        }
        let opener = self.quotes.opener;
        let odd_escape = self.invalid_escape.is_some() || self.apostrophe_escape && opener != '\'';
        for (needed, kind) in [
            (opener != '"', RepairKind::Quotes),
            (self.raw_control, RepairKind::RawControl),
            (odd_escape, RepairKind::Escape),
            (self.quotes.inner, RepairKind::InnerQuote),
            (self.kind == Kind::MarkdownKey, RepairKind::MarkdownKey),
        ] {
            if needed {
                tape.log(kind, self.start - opener.len_utf8()..after);
            }
        }
        tape.tokens.push(Token::new(self.kind, self.start, end - self.start));
        Ok(())
    }
}

/// The first invalid escape from `from` on that may be a character's code.
#[cold]
fn character_code(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'\\', bytes.get(from..)?)?;
        if !matches!(escape(&bytes[at..]), Escape::Valid(..)) && may_be_code(&bytes[at..]) {
            return Some(at);
        }
        from = at + 2;
    }
}
