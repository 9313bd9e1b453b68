//! The slow path, which reads one token of any kind, valid or damaged. Each repair outside strings
//! is a function here.

use super::machine::{Machine, Want};
use super::quote::{Place, closer};
use super::string::Scan;
use super::tape::Token;
use super::{Cause, Fault, Kind, Tape, is_number};
use crate::report::RepairKind;

/// Any space, visible or not.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Converts full-width punctuation to the ASCII form that JSON uses.
pub(super) fn ascii(c: char) -> char {
    match c {
        '，' | '、' => ',',
        '：' => ':',
        '｛' => '{',
        '｝' => '}',
        '［' => '[',
        '］' => ']',
        _ => c,
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '+' | '.' | '$' | '\\')
}

/// Gemma writes a call's strings between a pair of these, with no escapes.
const DELIMITERS: [&str; 2] = ["<|\"|>", "<escape>"];

impl Machine {
    pub fn step(&mut self, text: &str, last: bool, tape: &mut Tape) -> Result<(), Fault> {
        if let Some(scan) = &mut self.string {
            scan.run(text, &mut self.pos, tape)?;
            self.want = if scan.place == Place::Key { Want::Colon } else { Want::Comma };
            self.string = None;
            return Ok(());
        }
        let Some(c) = text[self.pos..].chars().next() else { return Cause::Open.at(self.pos) };
        match (ascii(c), self.want) {
            (' ' | '\n' | '\r' | '\t', _) => self.pos += 1,
            _ if is_space(c) => self.skip(RepairKind::Space, c.len_utf8(), tape),
            ('/' | '#', _) => self.comment(text, tape)?,
            (':', Want::Colon) => self.punctuation(c, Want::Value, tape),
            (_, Want::Colon) => return self.unexpected(),
            (',' | '}', Want::Value) if self.depth > 0 => self.empty_value(tape),
            (',', Want::Comma) => {
                let want = self.after_comma(self.pos);
                self.punctuation(c, want, tape);
            }
            (',', _) if self.depth > 0 => self.skip(RepairKind::ExtraComma, c.len_utf8(), tape),
            (bracket @ ('}' | ']'), _) if self.depth > 0 && self.in_object == (bracket == '}') => {
                self.trailing_comma(text, tape);
                self.punctuation(c, Want::Comma, tape);
                self.close(self.pos, &mut tape.tokens);
            }
            (_, Want::Comma) => self.missing_comma(text, c, tape)?,
            _ if closer(c).is_some() => self.begin_string(c),
            ('<', _) => self.delimited_string(text, tape)?,
            (_, Want::FirstKey | Want::Key) => self.bare_key(text, tape)?,
            ('{' | '[', _) if self.depth >= self.max_depth => return Cause::TooDeep.at(self.pos),
            (bracket @ ('{' | '['), _) => {
                let want = self.open(bracket == '{', self.pos, &mut tape.tokens);
                self.punctuation(c, want, tape);
            }
            _ => self.word(text, last, tape)?,
        }
        Ok(())
    }

    pub fn unexpected(&self) -> Result<(), Fault> {
        let cause = match self.want {
            Want::FirstKey | Want::Key => Cause::Key,
            Want::Colon => Cause::Colon,
            Want::Comma if self.in_object => Cause::ObjectComma,
            Want::Comma => Cause::ListComma,
            Want::Value | Want::FirstItem | Want::Item => Cause::Value,
        };
        cause.at(self.pos)
    }

    pub fn skip(&mut self, kind: RepairKind, len: usize, tape: &mut Tape) {
        tape.log(kind, self.pos..self.pos + len);
        self.pos += len;
    }

    fn punctuation(&mut self, c: char, want: Want, tape: &mut Tape) {
        match c.is_ascii() {
            true => self.pos += 1,
            false => self.skip(RepairKind::FullWidth, c.len_utf8(), tape),
        }
        self.want = want;
    }

    fn begin_string(&mut self, quote: char) {
        let place = match self.want {
            Want::FirstKey | Want::Key => Place::Key,
            _ if self.depth == 0 => Place::Alone,
            _ => Place::Nested,
        };
        self.pos += quote.len_utf8();
        self.string = Some(Scan::new(quote, self.pos, place));
    }

    #[cold]
    fn delimited_string(&mut self, text: &str, tape: &mut Tape) -> Result<(), Fault> {
        let rest = &text[self.pos..];
        let Some(delimiter) = DELIMITERS.into_iter().find(|it| rest.starts_with(it)) else {
            let is_cut = DELIMITERS.iter().any(|delimiter| delimiter.starts_with(rest));
            return if is_cut { Cause::Open.at(self.pos) } else { self.unexpected() };
        };
        let Some((string, after)) = rest[delimiter.len()..].split_once(delimiter) else {
            return Cause::Open.at(self.pos);
        };
        // If a delimiter was dropped, the one that seems to close this string opens the next.
        match after.trim_start().bytes().next() {
            Some(b',' | b':' | b'}' | b']') => {}
            Some(_) => return Cause::Quote.at(self.pos),
            None => return Cause::Open.at(self.pos),
        }
        tape.tokens.push(Token::new(Kind::Text, self.pos + delimiter.len(), string.len()));
        self.skip(RepairKind::Quotes, rest.len() - after.len(), tape);
        let is_key = matches!(self.want, Want::FirstKey | Want::Key);
        self.want = if is_key { Want::Colon } else { Want::Comma };
        Ok(())
    }

    #[cold]
    fn empty_value(&mut self, tape: &mut Tape) {
        tape.tokens.push(Token::new(Kind::Null, self.pos, 0));
        tape.log(RepairKind::EmptyValue, self.pos..self.pos);
        self.want = Want::Comma;
    }

    fn trailing_comma(&self, text: &str, tape: &mut Tape) {
        if matches!(self.want, Want::Key | Want::Item) {
            let len = text[self.comma..].chars().next().map_or(0, char::len_utf8);
            tape.log(RepairKind::TrailingComma, self.comma..self.comma + len);
        }
    }

    #[cold]
    fn missing_comma(&mut self, text: &str, c: char, tape: &mut Tape) -> Result<(), Fault> {
        let doc = tape.doc(text);
        let previous = doc.tokens.len() - 1;
        let gap = &text[doc.span(previous).end..self.pos];
        let spaced = gap.contains(is_space);
        let is_bracket = matches!(ascii(c), '{' | '[');
        let is_quote = closer(c).is_some();
        let one_reading = match doc.kind(previous) {
            _ if self.in_object => is_quote || spaced && (c.is_alphabetic() || c == '_'),
            _ if !is_bracket && !is_quote && !is_word(c) => false,
            // `1 234` may be one number.
            Kind::Number if !is_bracket && !is_quote => gap.contains(['\n', '\r']),
            Kind::Close => true,
            _ => spaced,
        };
        if !one_reading {
            return self.unexpected();
        }
        tape.log(RepairKind::MissingComma, self.pos..self.pos);
        self.want = self.after_comma(self.pos);
        Ok(())
    }

    #[cold]
    fn bare_key(&mut self, text: &str, tape: &mut Tape) -> Result<(), Fault> {
        let rest = &text[self.pos..];
        let after = rest.trim_start_matches(is_word);
        let key = &rest[..rest.len() - after.len()];
        match after.chars().find(|&c| !is_space(c)).map(ascii) {
            Some(':') if !key.is_empty() && !key.replace("\\_", "").contains('\\') => {}
            None => return Cause::Open.at(self.pos),
            Some(_) => return self.unexpected(),
        }
        let kind = if key.contains('\\') { Kind::MarkdownKey } else { Kind::Text };
        tape.tokens.push(Token::new(kind, self.pos, key.len()));
        self.skip(RepairKind::BareKey, key.len(), tape);
        self.want = Want::Colon;
        Ok(())
    }

    /// Reads a number, or a constant such as `true` or `None`.
    fn word(&mut self, text: &str, last: bool, tape: &mut Tape) -> Result<(), Fault> {
        let rest = &text[self.pos..];
        let word = match rest.find(|c| !is_word(c)) {
            Some(len) => &rest[..len],
            None if last && self.depth == 0 => rest,
            // A reply that ends in `Use [brackets` is prose, and not a list that was cut off.
            None if self.depth == 1
                && self.want == Want::FirstItem
                && rest.starts_with(|c: char| c.is_alphabetic() && !"tfnTFN".contains(c)) =>
            {
                rest
            }
            None => return Cause::Open.at(self.pos),
        };
        let kind = match word {
            "true" | "True" | "TRUE" => Kind::True,
            "false" | "False" | "FALSE" => Kind::False,
            "null" | "None" | "Null" | "NULL" => Kind::Null,
            _ if is_number(word) => Kind::Number,
            _ if word.contains(|c: char| c.is_ascii_digit())
                && !word.starts_with(char::is_alphabetic) =>
            {
                return Cause::Number.at(self.pos);
            }
            _ => return self.unexpected(),
        };
        tape.tokens.push(Token::new(kind, self.pos, word.len()));
        match word.starts_with(char::is_uppercase) {
            true => self.skip(RepairKind::Constant, word.len(), tape),
            false => self.pos += word.len(),
        }
        self.want = Want::Comma;
        Ok(())
    }
}
