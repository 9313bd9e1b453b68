//! The parser of one value. It has no recursion, and resumes where the text last ended.
//!
//! This file reads sound JSON. It hands whatever else it meets to `mend`, a token at a time.

use super::number::number_end;
use super::string::{Scan, plain_end};
use super::tape::Token;
use super::{Cause, Fault, Kind, Tape};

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
    open: usize,
    /// Where the last comma is.
    pub comma: usize,
    pub string: Option<Scan>,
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

/// Whether a scalar that ends before `at` is surely whole.
#[inline]
fn is_delimited(bytes: &[u8], at: usize) -> bool {
    matches!(bytes.get(at), Some(b',' | b'}' | b']' | b'\n' | b'\r'))
}

impl Machine {
    pub fn new(pos: usize, max_depth: usize) -> Self {
        let want = Want::Value;
        Self { pos, want, depth: 0, max_depth, in_object: false, open: 0, comma: 0, string: None }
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
            self.step(text, last, tape)?;
        }
    }

    fn is_done(&self) -> bool {
        self.depth == 0 && self.want == Want::Comma
    }

    /// Reads until the value ends or a token needs a closer look.
    fn run_sound(&mut self, text: &str, tape: &mut Tape) {
        let (bytes, tokens) = (text.as_bytes(), &mut tape.tokens);
        let (mut pos, mut want) = (self.pos, self.want);
        let mut byte;
        'sound: loop {
            if matches!(want, Want::FirstKey | Want::Key) {
                (pos, byte) = skip_space(bytes, pos);
                if byte != Some(b'"') {
                    break;
                }
                let end = plain_end(bytes, pos + 1);
                if bytes.get(end) != Some(&b'"') {
                    break;
                }
                tokens.push(Token::new(Kind::Text, pos + 1, end - pos - 1));
                (pos, want) = (end + 1, Want::Colon);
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
                        want = self.open(opener == b'{', pos, tokens);
                        pos += 1;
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
                tokens.push(token);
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
                self.close(pos, tokens);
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
        self.in_object = tokens[self.open].kind() == Kind::OpenObject;
        self.depth -= 1;
    }
}
