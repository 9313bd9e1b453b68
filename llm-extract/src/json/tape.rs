//! The flat list of tokens that a parse writes, and a view for walking it.

use std::borrow::Cow;
use std::ops::Range;

use super::decode_into;
use super::decoded::Decoded;
use crate::report::{Repair, RepairKind};

/// The longest text whose offsets fit a token.
pub(crate) const MAX_BYTES: usize = (1 << 28) - 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    True,
    False,
    Number,
    /// A string that needs no decoding.
    Text,
    Escaped,
    /// A key with Markdown's `\_`.
    MarkdownKey,
    List,
    Object,
    OpenList,
    OpenObject,
    Close,
    /// Past the end of the tape.
    Absent,
}

impl Kind {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Escaped | Self::MarkdownKey)
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::List | Self::Object)
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::OpenList | Self::OpenObject)
    }
}

/// A kind, an offset and a size, in eight bytes.
///
/// The size of a scalar is its length in bytes, without quotes. That of a container is the
/// distance to its `Close` token or, while it is open, back to its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    start: u32,
    meta: u32,
}

impl Token {
    #[inline]
    pub fn new(kind: Kind, start: usize, size: usize) -> Self {
        Self { start: start as u32, meta: (size as u32) << 4 | kind as u32 }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.meta & 15 {
            0 => Kind::Null,
            1 => Kind::True,
            2 => Kind::False,
            3 => Kind::Number,
            4 => Kind::Text,
            5 => Kind::Escaped,
            6 => Kind::MarkdownKey,
            7 => Kind::List,
            8 => Kind::Object,
            9 => Kind::OpenList,
            10 => Kind::OpenObject,
            11 => Kind::Close,
            _ => Kind::Absent,
        }
    }

    /// Cheaper than comparing [`Self::kind`].
    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.meta & 15 == kind as u32
    }

    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    #[inline]
    pub fn size(self) -> usize {
        (self.meta >> 4) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tape {
    pub tokens: Vec<Token>,
    pub repairs: Vec<Repair>,
    pub(super) decoded: Decoded,
}

impl Tape {
    /// A tape with about enough room for `text`.
    pub fn sized_for(text: &str) -> Self {
        // Each comma stands for about three tokens: a key, a value, and some of the brackets.
        let by_commas = || 3 * memchr::memchr_iter(b',', text.as_bytes()).count() + 64;
        let room =
            if text.len() < 4096 { text.len() / 7 + 4 } else { by_commas().min(text.len() / 3) };
        Self::with_room(room)
    }

    pub fn with_room(tokens: usize) -> Self {
        Self { tokens: Vec::with_capacity(tokens), ..Self::default() }
    }

    /// Logs a repair. Adjacent repairs of the same kind are merged into one entry.
    #[inline]
    pub fn log(&mut self, kind: RepairKind, span: Range<usize>) {
        match self.repairs.last_mut() {
            Some(last) if last.kind == kind && last.span.end == span.start => {
                last.span.end = span.end;
            }
            _ => self.repairs.push(Repair { kind, span }),
        }
    }

    pub fn doc<'a>(&'a self, text: &'a str) -> Doc<'a> {
        Doc { text, tokens: &self.tokens, decoded: Some(&self.decoded) }
    }

    /// A tape with one list, of the tokens in `items`.
    pub fn list_of(&self, items: Range<usize>, span: Range<usize>) -> Self {
        let mut tokens = vec![Token::new(Kind::List, span.start, items.len() + 1)];
        tokens.extend_from_slice(&self.tokens[items]);
        tokens.push(Token::new(Kind::Close, span.end, 0));
        Self { tokens, ..Self::default() }
    }
}

/// A tape with its text. A value is identified by the index of its first token.
#[derive(Clone, Copy)]
pub(crate) struct Doc<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    decoded: Option<&'a Decoded>,
}

impl<'a> Doc<'a> {
    /// A text with no values.
    pub fn empty(text: &'a str) -> Self {
        Self { text, tokens: &[], decoded: None }
    }

    #[inline]
    pub fn token(self, at: usize) -> Token {
        self.tokens.get(at).copied().unwrap_or(Token::new(Kind::Absent, 0, 0))
    }

    #[inline]
    pub fn kind(self, at: usize) -> Kind {
        self.token(at).kind()
    }

    /// The index of the token that follows a complete value.
    #[inline]
    pub fn after(self, at: usize) -> usize {
        let token = self.token(at);
        at + 1 + if token.is(Kind::List) || token.is(Kind::Object) { token.size() } else { 0 }
    }

    /// A scalar as written, without its quotes.
    #[inline]
    pub fn raw(self, at: usize) -> &'a str {
        let token = self.token(at);
        self.text.get(token.start()..token.start() + token.size()).unwrap_or_default()
    }

    /// [`Self::raw`] without the check for character boundaries.
    #[inline]
    pub fn bytes(self, token: Token) -> &'a [u8] {
        self.text.as_bytes().get(token.start()..token.start() + token.size()).unwrap_or_default()
    }

    /// A string's value.
    #[inline]
    pub fn string(self, at: usize) -> Cow<'a, str> {
        match self.kind(at) {
            Kind::Escaped | Kind::MarkdownKey => self.decode(at),
            _ => Cow::Borrowed(self.raw(at)),
        }
    }

    fn decode(self, at: usize) -> Cow<'a, str> {
        if let Some(value) = self.decoded.and_then(|decoded| decoded.get(self.token(at).start())) {
            return value.into();
        }
        let raw = self.raw(at);
        let mut decoded = String::with_capacity(raw.len());
        decode_into(raw, &mut decoded);
        match self.kind(at) {
            Kind::MarkdownKey => decoded.replace("\\_", "_").into(),
            _ => decoded.into(),
        }
    }

    /// Where a value is in the text, with its straight quotes or brackets.
    pub fn span(self, at: usize) -> Range<usize> {
        let token = self.token(at);
        let (start, end) = (token.start(), token.start() + token.size());
        let quote = |at: usize| matches!(self.text.as_bytes().get(at), Some(b'"' | b'\''));
        match token.kind() {
            Kind::List | Kind::Object => start..self.token(at + token.size()).start(),
            Kind::OpenList | Kind::OpenObject => start..self.text.len(),
            kind if kind.is_text() && quote(start.wrapping_sub(1)) && quote(end) => {
                start - 1..end + 1
            }
            _ => start..end,
        }
    }

    /// The complete items of a list.
    #[inline]
    pub fn items(self, list: usize) -> impl Iterator<Item = usize> + Clone + 'a {
        self.children(list, 0)
    }

    /// The keys of an object whose values are complete. A key's value is the next token.
    #[inline]
    pub fn keys(self, object: usize) -> impl Iterator<Item = usize> + Clone + 'a {
        self.children(object, 1)
    }

    #[inline]
    fn children(self, parent: usize, lead: usize) -> impl Iterator<Item = usize> + Clone + 'a {
        let mut next = parent + 1;
        std::iter::from_fn(move || {
            let child = next;
            let ended = |at| self.kind(at) as u8 >= Kind::OpenList as u8;
            if ended(child) || ended(child + lead) {
                return None;
            }
            next = self.after(child + lead);
            Some(child)
        })
    }

    /// The value of the first key with exactly this name.
    pub fn get(self, object: usize, name: &str) -> Option<usize> {
        self.keys(object).find(|&key| self.string(key) == name).map(|key| key + 1)
    }

    /// The item of a list of one, or the key of an object of one.
    pub fn only_child(self, at: usize) -> Option<usize> {
        let mut children = match self.kind(at) {
            Kind::List => self.children(at, 0),
            Kind::Object => self.children(at, 1),
            _ => return None,
        };
        children.next().filter(|_| children.next().is_none())
    }

    /// Whether two values are equal, but for quoting, spacing and the order of keys.
    pub fn same(self, a: usize, b: usize) -> bool {
        // The first value is compared with each of its repeats. If it is far longer than a repeat,
        // walking it each time would be quadratic, so they count as different.
        let (first, repeat) = (self.span(a).len(), self.span(b).len());
        if self.after(a) - a != self.after(b) - b || first > 16 * repeat + 256 {
            return false;
        }
        match (self.kind(a), self.kind(b)) {
            (Kind::List, Kind::List) => {
                self.items(a).count() == self.items(b).count()
                    && self.items(a).zip(self.items(b)).all(|(a, b)| self.same(a, b))
            }
            (Kind::Object, Kind::Object) => {
                if self.keys(a).count() != self.keys(b).count() {
                    return false;
                }
                let sorted = |object| {
                    let mut keys: Vec<_> = self.keys(object).map(|k| (self.string(k), k)).collect();
                    keys.sort();
                    keys
                };
                let mut pairs = sorted(a).into_iter().zip(sorted(b));
                pairs.all(|(a, b)| a.0 == b.0 && self.same(a.1 + 1, b.1 + 1))
            }
            (Kind::Number, Kind::Number) => {
                super::Exact::new(self.raw(a)) == super::Exact::new(self.raw(b))
            }
            (x, y) if x.is_text() && y.is_text() => self.string(a) == self.string(b),
            (x, y) => x == y,
        }
    }
}
