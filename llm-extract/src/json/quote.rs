//! Decides whether a quote ends its string or is part of it.
//!
//! A quote counts as part of the string only if it is one of a pair, an apostrophe or an inch mark.
//! If it could also be read as the end of the string, the string is ambiguous and is refused.

use super::machine::is_delimited;
use super::mend::{ascii, is_space};
use super::{Cause, Fault};

/// Whether a string is a key, a value inside an object or a list, or the whole text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Key,
    Nested,
    Alone,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Closes,
    Content,
}

/// The quote that closes a string which `c` opens.
pub(super) fn closer(c: char) -> Option<char> {
    match c {
        '"' | '\'' | '＂' => Some(c),
        '“' | '”' => Some('”'),
        '‘' | '’' => Some('’'),
        _ => None,
    }
}

/// The quotes seen so far in one string.
#[derive(Clone, Debug)]
pub(super) struct Quotes {
    pub opener: char,
    closer: char,
    start: usize,
    /// Where the text after the last inner quote starts.
    since: usize,
    /// Whether some quote was taken as content.
    pub inner: bool,
    in_pair: bool,
}

/// What follows a quote.
struct Ahead {
    /// The first character that is not a space.
    next: char,
    at: usize,
    spaced: bool,
    new_line: bool,
}

impl Ahead {
    fn new(text: &str, from: usize, quote: usize) -> Result<Self, Fault> {
        let Some((gap, next)) = text[from..].char_indices().find(|&(_, c)| !is_space(c)) else {
            return Cause::Open.at(quote);
        };
        let new_line = text[from..from + gap].contains(['\n', '\r']);
        Ok(Self { next, at: from + gap, spaced: gap > 0, new_line })
    }
}

impl Quotes {
    pub fn new(opener: char, start: usize) -> Self {
        let closer = closer(opener).unwrap_or(opener);
        Self { opener, closer, start, since: start, inner: false, in_pair: false }
    }

    pub fn concerns(&self, c: char) -> bool {
        c == self.closer || c == self.opener || c == '"'
    }

    pub fn judge(
        &mut self,
        text: &str,
        at: usize,
        c: char,
        place: Place,
    ) -> Result<Verdict, Fault> {
        let is_delimited = c == '"' && is_delimited(text.as_bytes(), at + 1);
        if c == self.closer && !self.in_pair && (place != Place::Nested || is_delimited) {
            return Ok(Verdict::Closes);
        }
        let after = at + c.len_utf8();
        let ahead = Ahead::new(text, after, at)?;
        let before = text[self.start..at].chars().next_back();
        let ends_value = matches!(ascii(ahead.next), ',' | '}' | ']' | ':');
        if c != self.closer && c != self.opener {
            // A straight quote in a curly string may be the closer that the model meant.
            return match self.closer == '”' && ends_value {
                true => Cause::Quote.at(at),
                false => Ok(Verdict::Content),
            };
        }
        let is_apostrophe = matches!(c, '\'' | '’')
            && before.is_some_and(char::is_alphanumeric)
            && !ahead.spaced
            && ahead.next.is_alphabetic();
        if is_apostrophe {
            self.inner |= c == '\'';
            return Ok(Verdict::Content);
        }
        if self.in_pair {
            self.close_pair(text, at, before, &ahead)?;
        } else if c != self.closer {
            if ends_value {
                return Ok(Verdict::Closes);
            }
            self.in_pair = true;
        } else if ends_value || ahead.new_line || self.precedes_syntax(text, at, &ahead)? {
            return Ok(Verdict::Closes);
        } else if self.closes_curly_pair(text, at) {
        } else if !ahead.spaced {
            self.in_pair = true;
        } else if !(c == '"' && before.is_some_and(|c| c.is_ascii_digit())) {
            return Ok(Verdict::Closes);
        }
        self.inner = true;
        self.since = after;
        Ok(Verdict::Content)
    }

    /// Accepts the second quote of a pair, unless it could end a key or a value.
    fn close_pair(
        &mut self,
        text: &str,
        at: usize,
        before: Option<char>,
        ahead: &Ahead,
    ) -> Result<(), Fault> {
        let doubtful = match ascii(ahead.next) {
            ':' | '}' | ']' => true,
            ',' => {
                let next = Ahead::new(text, ahead.at + ahead.next.len_utf8(), at)?;
                next.new_line || !next.next.is_alphabetic()
            }
            next => closer(next).is_some() && ahead.spaced,
        };
        if doubtful || before.is_none_or(is_space) {
            return Cause::Quote.at(at);
        }
        self.in_pair = false;
        Ok(())
    }

    /// Whether another string, a comment or a bare key follows, with no comma before it.
    fn precedes_syntax(&self, text: &str, at: usize, ahead: &Ahead) -> Result<bool, Fault> {
        let rest = &text[ahead.at..];
        if rest == "/" {
            return Cause::Open.at(at);
        }
        if rest.starts_with("//") || rest.starts_with("/*") {
            // In `src="//host"`, a quote before the end of the line shows that `//` is no comment.
            return match rest.chars().find(|&c| ahead.spaced || c == self.closer || c == '\n') {
                Some(c) => Ok(c != self.closer),
                None => Cause::Open.at(at),
            };
        }
        if closer(ahead.next).is_some() || !ahead.spaced {
            return Ok(closer(ahead.next).is_some());
        }
        match rest.chars().find(|&c| !c.is_alphanumeric() && c != '_') {
            Some(c) => Ok(ascii(c) == ':' || !ahead.next.is_alphabetic()),
            None => Cause::Open.at(at),
        }
    }

    /// Whether a straight quote closes a quotation that a curly one opened, as in `„Feierabend"`.
    fn closes_curly_pair(&self, text: &str, at: usize) -> bool {
        let mut curly = text[self.since..at].chars().filter(|c| matches!(c, '„' | '“' | '”'));
        let (last, earlier) = (curly.next_back(), curly.next_back());
        self.closer == '"' && (last == Some('„') || last == Some('“') && earlier != Some('„'))
    }
}
