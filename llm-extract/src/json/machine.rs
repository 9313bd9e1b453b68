//! The state machine that parses one value. It does not recurse, and can resume when more text
//! arrives.
//!
//! This file reads valid JSON, and the simplest forms of three faults that tend to recur in every
//! item: a bare key, single quotes and a trailing comma. It hands everything else to `mend`, one
//! token at a time.

use std::collections::BTreeMap;

use super::number::number_end;
use super::string::{Scan, plain_end, plain_end_or};
use super::tape::Token;
use super::{Cause, Fault, Kind, Tape};
use crate::report::RepairKind;

/// What the grammar needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Want {
    FirstKey,
    Key,
    Colon,
    Value,
    FirstItem,
    Item,
    Comma,
}

#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub pos: usize,
    pub want: Want,
    pub depth: usize,
    pub max_depth: usize,
    pub in_object: bool,
    /// The token of the innermost open container. Each links to its parent, so there is no stack.
    pub open: usize,
    /// Where the last comma is.
    pub comma: usize,
    pub string: Option<Scan>,
    /// For each list, the tape's length at its first heading and at its first note, which are the
    /// two kinds of comment described in `comment.rs`. The key is the list's token, and whether the
    /// comment is a heading.
    pub comments: BTreeMap<(usize, bool), usize>,
}

/// Parses a text that is one value and nothing else.
pub(crate) fn tokenize(text: &str, max_depth: usize) -> (Tape, Result<(), Fault>) {
    let mut tape = Tape::sized_for(text);
    let mut machine = Machine::new(0, max_depth);
    let result = machine.run(text, true, &mut tape).and_then(|()| {
        match skip_space(text.as_bytes(), machine.pos) {
            (_, None) => Ok(()),
            (at, Some(_)) => Cause::End.at(at),
        }
    });
    (tape, result)
}

#[inline]
fn skip_space(bytes: &[u8], mut pos: usize) -> (usize, Option<u8>) {
    loop {
        match bytes.get(pos) {
            Some(&byte) if byte > b' ' => return (pos, Some(byte)),
            Some(b' ' | b'\n' | b'\r' | b'\t') => pos += 1,
            other => return (pos, other.copied()),
        }
    }
}

/// Whether the byte at `at` is a delimiter, which proves that the scalar before it is complete.
#[inline]
pub(super) fn is_delimited(bytes: &[u8], at: usize) -> bool {
    matches!(bytes.get(at), Some(b',' | b'}' | b']' | b'\n' | b'\r'))
}

/// Reads a single-quoted string such as `'a'`, if it contains no quote or escape and `is_end`
/// accepts the offset after it. Returns that offset.
#[inline]
fn single_quoted(
    bytes: &[u8],
    at: usize,
    is_end: impl Fn(usize) -> bool,
    tape: &mut Tape,
) -> Option<usize> {
    let end = plain_end_or::<b'\''>(bytes, at + 1);
    (bytes.get(end) == Some(&b'\'') && is_end(end + 1)).then(|| {
        tape.tokens.push(Token::new(Kind::Text, at + 1, end - at - 1));
        tape.log(RepairKind::Quotes, at..end + 1);
        end + 1
    })
}

/// Reads a key such as `'city'` or `city`, with its colon right after it. Returns where it ends.
#[inline(never)]
fn mended_key(bytes: &[u8], at: usize, tape: &mut Tape) -> Option<usize> {
    let is_end = |end| bytes.get(end) == Some(&b':');
    if bytes.get(at) == Some(&b'\'') {
        return single_quoted(bytes, at, is_end, tape);
    }
    let len = bytes[at..].iter().position(|&byte| !IN_BARE_KEY[usize::from(byte)])?;
    (len > 0 && is_end(at + len)).then(|| {
        tape.tokens.push(Token::new(Kind::Text, at, len));
        tape.log(RepairKind::BareKey, at..at + len);
        at + len
    })
}

static IN_BARE_KEY: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

impl Machine {
    pub fn new(pos: usize, max_depth: usize) -> Self {
        let (want, string, comments) = (Want::Value, None, BTreeMap::new());
        Self {
            pos,
            want,
            depth: 0,
            max_depth,
            in_object: false,
            open: 0,
            comma: 0,
            string,
            comments,
        }
    }

    /// Reads to the end of the value. After [`Cause::Open`], it can be called with more text.
    pub fn run(&mut self, text: &str, last: bool, tape: &mut Tape) -> Result<(), Fault> {
        loop {
            if self.string.is_none() {
                self.run_sound(text, tape);
            }
            if self.is_done() {
                return Ok(());
            }
            if self.string.is_none() && self.is_cut(text.as_bytes()) {
                return Cause::Open.at(self.pos);
            }
            self.step(text, last, tape)?;
        }
    }

    /// Whether the text ends in a short key or number, as a stream's pieces often do. Reading that
    /// again from its start is cheaper than keeping track of it.
    fn is_cut(&self, bytes: &[u8]) -> bool {
        match (&bytes[self.pos..], self.want) {
            ([], _) => true,
            (rest, _) if rest.len() > 64 || self.depth == 0 => false,
            ([b'"', ..], Want::FirstKey | Want::Key) => {
                plain_end(bytes, self.pos + 1) == bytes.len()
            }
            (rest, Want::Value | Want::FirstItem | Want::Item) => {
                rest.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
            }
            _ => false,
        }
    }

    fn is_done(&self) -> bool {
        self.depth == 0 && self.want == Want::Comma
    }

    /// The fast path for valid JSON. It reads until the value ends or a token needs the slow path.
    fn run_sound(&mut self, text: &str, tape: &mut Tape) {
        let (bytes, mut pos, mut want) = (text.as_bytes(), self.pos, self.want);
        let mut byte;
        'sound: loop {
            if matches!(want, Want::FirstKey | Want::Key) {
                (pos, byte) = skip_space(bytes, pos);
                if byte == Some(b'"') {
                    let end = plain_end(bytes, pos + 1);
                    if bytes.get(end) != Some(&b'"') {
                        break;
                    }
                    tape.tokens.push(Token::new(Kind::Text, pos + 1, end - pos - 1));
                    (pos, want) = (end + 1, Want::Colon);
                } else if byte == Some(b'}') && want == Want::Key && bytes[self.comma] == b',' {
                    tape.log(RepairKind::TrailingComma, self.comma..self.comma + 1);
                    want = Want::Comma;
                } else {
                    let Some(end) = mended_key(bytes, pos, tape) else { break };
                    (pos, want) = (end, Want::Colon);
                }
            }
            if want == Want::Colon {
                if bytes.get(pos) != Some(&b':') {
                    break;
                }
                (pos, want) = (pos + 1, Want::Value);
            }
            if want != Want::Comma {
                (pos, byte) = skip_space(bytes, pos);
                let word = |word: &[u8], kind| {
                    let len = word.len();
                    bytes[pos..].starts_with(word).then(|| (Token::new(kind, pos, len), pos + len))
                };
                let scalar = match byte {
                    Some(b'"') => {
                        let end = plain_end(bytes, pos + 1);
                        let string =
                            |kind, end| (Token::new(kind, pos + 1, end - pos - 1), end + 1);
                        match bytes.get(end) {
                            Some(b'"') => Some(string(Kind::Text, end)),
                            Some(b'\\') => tape
                                .decoded
                                .scan(text, pos + 1)
                                .map(|end| string(Kind::Escaped, end)),
                            _ => None,
                        }
                    }
                    Some(b'-' | b'0'..=b'9') => number_end(bytes, pos)
                        .map(|end| (Token::new(Kind::Number, pos, end - pos), end)),
                    Some(opener @ (b'{' | b'[')) if self.depth < self.max_depth => {
                        want = self.open(opener == b'{', pos, &mut tape.tokens);
                        pos += 1;
                        continue;
                    }
                    Some(b'\'') => {
                        let is_end = |end| is_delimited(bytes, end);
                        let Some(end) = single_quoted(bytes, pos, is_end, tape) else { break };
                        (pos, want) = (end, Want::Comma);
                        continue;
                    }
                    Some(b't') => word(b"true", Kind::True),
                    Some(b'f') => word(b"false", Kind::False),
                    Some(b'n') => word(b"null", Kind::Null),
                    _ => None,
                };
                let Some((token, end)) = scalar.filter(|&(_, end)| is_delimited(bytes, end)) else {
                    break;
                };
                tape.tokens.push(token);
                (pos, want) = (end, Want::Comma);
            }
            loop {
                if self.depth == 0 {
                    break 'sound;
                }
                (pos, byte) = skip_space(bytes, pos);
                if byte == Some(b',') {
                    want = self.after_comma(pos);
                    pos += 1;
                    break;
                }
                if byte != Some(if self.in_object { b'}' } else { b']' }) {
                    break 'sound;
                }
                pos += 1;
                self.close(pos, &mut tape.tokens);
            }
        }
        (self.pos, self.want) = (pos, want);
    }

    #[inline]
    pub fn after_comma(&mut self, at: usize) -> Want {
        self.comma = at;
        if self.in_object { Want::Key } else { Want::Item }
    }

    #[inline]
    pub fn open(&mut self, object: bool, at: usize, tokens: &mut Vec<Token>) -> Want {
        let kind = if object { Kind::OpenObject } else { Kind::OpenList };
        let index = tokens.len();
        tokens.push(Token::new(kind, at, index - self.open));
        (self.open, self.in_object) = (index, object);
        self.depth += 1;
        if object { Want::FirstKey } else { Want::FirstItem }
    }

    #[inline]
    pub fn close(&mut self, end: usize, tokens: &mut Vec<Token>) {
        let opened = tokens[self.open];
        let kind = if self.in_object { Kind::Object } else { Kind::List };
        tokens[self.open] = Token::new(kind, opened.start(), tokens.len() - self.open);
        tokens.push(Token::new(Kind::Close, end, 0));
        self.open -= opened.size();
        self.in_object = tokens[self.open].is(Kind::OpenObject);
        self.depth -= 1;
    }
}
