//! One token of any kind, sound or damaged. Each repair outside strings is a function here.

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

/// JSON's punctuation for its full-width form.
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

/// Whether a comment stands for data that was left out, as `// ... 20 more` does.
fn is_elision(before: &str, comment: &str) -> bool {
    let body = comment.trim_matches(['/', '*', '#', ' ']);
    let is_alone = before.trim_end_matches([' ', '\t']).ends_with('\n');
    ["...", "…"].iter().any(|dots| body.starts_with(dots) || is_alone && body.ends_with(dots))
}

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

    fn unexpected(&self) -> Result<(), Fault> {
        let cause = match self.want {
            Want::FirstKey | Want::Key => Cause::Key,
            Want::Colon => Cause::Colon,
            Want::Comma if self.in_object => Cause::ObjectComma,
            Want::Comma => Cause::ListComma,
            Want::Value | Want::FirstItem | Want::Item => Cause::Value,
        };
        cause.at(self.pos)
    }

    fn skip(&mut self, kind: RepairKind, len: usize, tape: &mut Tape) {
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
    fn comment(&mut self, text: &str, tape: &mut Tape) -> Result<(), Fault> {
        let (before, rest) = text.split_at(self.pos);
        let len = match rest.as_bytes() {
            [b'/', b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|end| end + 4),
            [b'/', b'/', ..] => rest.find(['\n', '\r']),
            // `#fff` or `#12` where a value belongs is that value, not a comment on a missing one.
            [b'#', next, ..] if self.want == Want::Value && !next.is_ascii_whitespace() => {
                return self.unexpected();
            }
            [b'#', ..] if before.ends_with(is_space) => rest.find(['\n', '\r']),
            [b'/'] => None,
            _ => return self.unexpected(),
        };
        let Some(len) = len else { return Cause::Open.at(self.pos) };
        // In `"a 24" # of them"`, the comment may be the rest of the string.
        if self.want == Want::Comma
            && let Some(quote @ ('"' | '\'')) = before.trim_end_matches(' ').chars().next_back()
            && rest[..len].matches(quote).count() % 2 == 1
            && rest[..len].trim_end_matches([' ', ',', '}', ']']).ends_with(quote)
        {
            return Cause::Quote.at(self.pos);
        }
        if is_elision(before, &rest[..len]) {
            return Cause::Elision.at(self.pos);
        }
        self.skip(RepairKind::Comment, len, tape);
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

    /// A number or a constant.
    fn word(&mut self, text: &str, last: bool, tape: &mut Tape) -> Result<(), Fault> {
        let rest = &text[self.pos..];
        let word = match rest.find(|c| !is_word(c)) {
            Some(len) => &rest[..len],
            None if last && self.depth == 0 => rest,
            // Prose that ends in `[word` is no list that was cut off.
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
