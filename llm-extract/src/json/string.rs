//! Scans one string to its end, in as many pieces as it arrives in.

use super::escape::{Escape, escape};
use super::quote::{Place, Quotes, Verdict};
use super::tape::Token;
use super::{Cause, Fault, Kind, Tape};
use crate::report::RepairKind;

/// The first `"`, `\` or control character from `at` on, or the end. Looks at eight bytes a time.
#[inline]
pub(super) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(chunk) = bytes.get(at..at + 8).and_then(|chunk| chunk.first_chunk()) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 brings `"` just above the controls, so that one subtraction finds both.
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5c)).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte != b'"' && byte != b'\\' && byte >= 0x20) {
        at += 1;
    }
    at
}

/// A string that has begun.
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
            if self.quotes.concerns(c)
                && self.quotes.judge(text, *pos, c, self.place)? == Verdict::Closes
            {
                let end = *pos;
                *pos += c.len_utf8();
                return self.finish(end, *pos, tape);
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
                // A leading `\\` may be that of a network path.
                self.doubtful_escape |= len == 2 && (c < ' ' || c == '\\' && at == self.start);
                self.apostrophe_escape |= len == 2 && c == '\'';
                Ok(len)
            }
            Escape::Invalid if self.place == Place::Key && bytes.get(at + 1) == Some(&b'_') => {
                self.kind = Kind::MarkdownKey;
                Ok(2)
            }
            Escape::Invalid => {
                // Python reads `\xe9` as a letter.
                let is_python = self.quotes.opener == '\'' && matches!(bytes[at + 1], b'x' | b'U');
                self.doubtful_escape |= is_python;
                self.invalid_escape.get_or_insert(at);
                Ok(1)
            }
            Escape::LoneSurrogate => Cause::Surrogate.at(at),
            Escape::Cut => Cause::Open.at(at),
        }
    }

    fn finish(&self, end: usize, after: usize, tape: &mut Tape) -> Result<(), Fault> {
        if let Some(at) = self.invalid_escape.filter(|_| self.doubtful_escape) {
            return Cause::MixedEscapes.at(at);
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
