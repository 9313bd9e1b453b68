//! Scans a reply, and divides it into prose, reasoning, tool-call arguments, JSON values and broken
//! values.
//!
//! The result is the same however a stream splits the text into pieces.

use std::ops::Range;

use super::machine::{Machine, Want};
use super::marker::{self, Closer, Marker};
use super::mend::{ascii, is_space};
use super::quote::Place;
use super::{Cause, Fault, Kind, Tape};

/// The bytes that may start a bracket or a marker. The last two start `◁` and full-width brackets.
static NOTABLE: [bool; 256] = byte_set(b"{}[]<`a\xe2\xef");

/// A table of which bytes are among `bytes`.
pub(crate) const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
}

/// An object or list that parsed.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub root: usize,
    /// Its entries in the tape's repairs.
    pub repairs: Range<usize>,
    /// The offset of an unmatched closing bracket after the value, which suggests that the value
    /// was closed too early.
    pub stray_closer: Option<usize>,
    /// Whether a bracket before it is still open.
    pub enclosed: bool,
    /// Where the last reasoning block before the value ends. Text before that point is not a remark
    /// on the value.
    pub prose_start: usize,
}

/// Text that began as JSON and then failed to parse.
#[derive(Clone, Debug)]
pub(crate) struct Broken {
    pub span: Range<usize>,
    pub fault: Fault,
    /// Whether a scalar other than a key came before the fault.
    pub has_data: bool,
}

#[derive(Clone, Debug)]
enum State {
    /// Nothing but spaces has come.
    Start,
    Prose,
    Value {
        start: usize,
        root: usize,
        repairs: usize,
    },
    /// Inside the most recent broken value, at this depth of brackets.
    Broken {
        depth: usize,
    },
    /// In reasoning, or in one argument of a call.
    Block {
        start: usize,
        closer: Closer,
    },
    Stopped(Fault),
}

#[derive(Clone, Debug)]
pub(crate) struct Finder {
    state: State,
    pos: usize,
    machine: Machine,
    pub tape: Tape,
    pub values: Vec<Candidate>,
    pub broken: Vec<Broken>,
    /// Brackets that failed to parse before any key or string, and so may be prose, as `[0, 1)` is.
    /// Three are kept: the first with a number in it, the first with an open string, and the first
    /// that starts or ends a line.
    pub doubtful: [Option<Broken>; 3],
    pub reasoning: Vec<Range<usize>>,
    /// Each element such as `<parameter=city>Oslo</parameter>`. JSON in one is not among `values`.
    pub arguments: Vec<Range<usize>>,
    /// Whether the marker of the final answer has come. A second marker does not turn the text
    /// before it into reasoning, so two final answers stay two.
    is_final: bool,
    /// How often a closing marker has shown that everything before it was reasoning.
    pub discards: usize,
    /// How many `[` and how many `{` in the prose have not been closed.
    unclosed: [usize; 2],
    /// The last list and the last object among `values`.
    latest: [Option<usize>; 2],
    /// How many bytes must be scanned a second time because a parse failed. It is limited, to keep
    /// the total time linear.
    reread: usize,
    /// The length of text at which to try a long unfinished token again.
    retry_at: usize,
}

impl Finder {
    #[inline]
    pub fn new(max_depth: usize, tape: Tape) -> Self {
        Self {
            state: State::Start,
            pos: 0,
            machine: Machine::new(0, max_depth),
            tape,
            values: Vec::new(),
            broken: Vec::new(),
            doubtful: [None, None, None],
            reasoning: Vec::new(),
            arguments: Vec::new(),
            is_final: false,
            discards: 0,
            unclosed: [0; 2],
            latest: [None; 2],
            reread: 0,
            retry_at: 0,
        }
    }

    /// Continues the scan. `text` is all of the reply so far, and `last` says that no more will
    /// come.
    pub fn advance(&mut self, text: &str, last: bool) {
        if !last && text.len() < self.retry_at {
            return;
        }
        while match self.state {
            State::Start => self.start(text, last),
            State::Prose | State::Broken { .. } => self.prose(text, last),
            State::Value { start, root, repairs } => self.value(text, start, root, repairs),
            State::Block { start, closer } => self.block(text, start, closer),
            State::Stopped(_) => false,
        } {}
    }

    /// If the text ends inside a value, the index of that value's first token.
    pub fn open_root(&self) -> Option<usize> {
        match self.state {
            State::Value { root, .. } => Some(root),
            _ => None,
        }
    }

    /// The number of tokens, not counting a key whose value has not arrived yet.
    pub fn settled_tokens(&self) -> usize {
        let is_in_entry = matches!(self.machine.want, Want::Colon | Want::Value);
        self.tape.tokens.len().saturating_sub(usize::from(is_in_entry))
    }

    /// If the text ends inside a string value, the bytes of it that have arrived.
    pub fn open_string(&self) -> Option<Range<usize>> {
        let scan = self.machine.string.as_ref().filter(|scan| scan.place != Place::Key)?;
        self.open_root().map(|_| scan.start..self.machine.pos)
    }

    /// If the text ends inside a reasoning block, the offset where that block starts.
    pub fn open_reasoning(&self) -> Option<usize> {
        match self.state {
            State::Block { start, closer } if closer != Closer::Argument => Some(start),
            _ => None,
        }
    }

    /// A fault that rules out any answer: an unclosed value, or one that is nested too deeply.
    pub fn fatal(&self, text: &str) -> Option<Fault> {
        match self.state {
            State::Value { .. } | State::Block { closer: Closer::Argument, .. } => {
                Some(Fault { cause: Cause::Open, at: text.len() })
            }
            State::Broken { .. } => self.broken.last().map(|broken| broken.fault),
            State::Stopped(fault) => Some(fault),
            State::Start | State::Prose | State::Block { .. } => None,
        }
    }

    fn start(&mut self, text: &str, last: bool) -> bool {
        let rest = text[self.pos..].trim_start_matches(is_space);
        self.pos = text.len() - rest.len();
        self.state = match marker::at_start(rest) {
            Some(Marker::Cut) if !last => return false,
            Some(Marker::Opens { closer, .. }) => State::Block { start: self.pos, closer },
            _ => State::Prose,
        };
        true
    }

    /// Reads up to and through the next bracket or marker. Returns whether to go on.
    fn prose(&mut self, text: &str, last: bool) -> bool {
        let bytes = &text.as_bytes()[self.pos..];
        let is_notable = |&at: &usize| {
            let is_plain =
                || matches!(bytes[at], b'a' | b'`') && !marker::is_possible(&bytes[at..]);
            NOTABLE[usize::from(bytes[at])] && !is_plain()
        };
        let Some(gap) = (0..bytes.len()).find(is_notable) else {
            self.pos = text.len();
            return false;
        };
        self.pos += gap;
        let (at, rest) = (self.pos, &text[self.pos..]);
        let Some(c) = rest.chars().next() else { return false };
        let in_prose = matches!(self.state, State::Prose);
        match marker::marker(rest) {
            Some(Marker::Cut) if !last => return false,
            Some(Marker::Opens { len, closer }) if in_prose => {
                self.pos += len;
                self.state = State::Block { start: at, closer };
                return true;
            }
            Some(Marker::Closes { len }) => {
                self.discard_through(at + len);
                return true;
            }
            Some(Marker::Final { len }) if !self.is_final => {
                self.discard_through(at + len);
                self.is_final = true;
                return true;
            }
            _ => {}
        }
        self.pos += c.len_utf8();
        match (ascii(c), &mut self.state) {
            ('{' | '[', State::Broken { depth }) => *depth += 1,
            ('}' | ']', State::Broken { depth }) if *depth > 1 => *depth -= 1,
            ('}' | ']', State::Broken { .. }) => {
                self.broken.last_mut().into_iter().for_each(|broken| broken.span.end = self.pos);
                self.state = State::Prose;
            }
            ('[', _) if is_quoted(text, at) || text[..at].ends_with("<![CDATA") => {
                self.unclosed[0] += 1
            }
            ('{' | '[', _) => {
                let (root, repairs) = (self.tape.tokens.len(), self.tape.repairs.len());
                self.machine = Machine::new(at, self.machine.max_depth);
                self.state = State::Value { start: at, root, repairs };
            }
            (closer @ ('}' | ']'), _) => self.closer(usize::from(closer == '}'), at),
            _ => {}
        }
        true
    }

    fn closer(&mut self, bracket: usize, at: usize) {
        if self.unclosed[bracket] > 0 {
            self.unclosed[bracket] -= 1;
        } else if let Some(index) = self.latest[bracket] {
            self.values[index].stray_closer.get_or_insert(at);
        }
    }

    fn discard_through(&mut self, end: usize) {
        let mut reasoning = std::mem::take(&mut self.reasoning);
        reasoning.clear();
        reasoning.push(0..end);
        *self = Self {
            state: State::Prose,
            pos: end,
            reasoning,
            reread: self.reread,
            discards: self.discards + 1,
            ..Self::new(self.machine.max_depth, Tape::default())
        };
    }

    fn value(&mut self, text: &str, start: usize, root: usize, repairs: usize) -> bool {
        match self.machine.run(text, false, &mut self.tape) {
            Ok(()) => {
                let is_object = self.tape.doc(text).kind(root) == Kind::Object;
                self.latest[usize::from(is_object)] = Some(self.values.len());
                self.values.push(Candidate {
                    root,
                    repairs: repairs..self.tape.repairs.len(),
                    stray_closer: None,
                    enclosed: self.unclosed != [0; 2],
                    prose_start: self.reasoning.last().map_or(0, |block| block.end),
                });
                (self.pos, self.state) = (self.machine.pos, State::Prose);
            }
            Err(Fault { cause: Cause::Open, .. }) => {
                // An unfinished comment or number is scanned from its start again when more text
                // comes. Waiting until it has grown by a quarter keeps the total time linear.
                let unfinished = text.len() - self.machine.pos;
                self.retry_at = if unfinished > 256 { text.len() + unfinished / 4 } else { 0 };
                return false;
            }
            Err(fault @ Fault { cause: Cause::TooDeep, .. }) => self.state = State::Stopped(fault),
            Err(fault) => {
                self.abandon(text, start, root, fault);
                self.tape.tokens.truncate(root);
                self.tape.repairs.truncate(repairs);
            }
        }
        true
    }

    /// Records a value that failed to parse, and sets where the search goes on.
    fn abandon(&mut self, text: &str, start: usize, root: usize, fault: Fault) {
        let doc = self.tape.doc(text);
        let kinds = || (root..doc.tokens.len()).map(|at| doc.kind(at));
        let is_object = doc.kind(root) == Kind::OpenObject;
        let scalars = kinds().filter(|&kind| (kind as u8) < Kind::List as u8).count();
        let has_data = scalars > kinds().filter(|&kind| kind == Kind::OpenObject).count();
        let broken = Broken { span: start..self.machine.pos, fault, has_data };
        // A string that failed may have swallowed a `</think>`, so the search resumes at its start.
        let in_string = self.machine.string.as_ref().map(|scan| scan.start);
        // In `It ends at "main() {" so "x"`, the text `" so "` looks like a key after the brace. A
        // key that starts with a space or punctuation is really the prose between two quotations.
        let is_prose = doc.tokens.len() == root + 2
            && doc.raw(root + 1).starts_with([' ', ',', '.', ')', '\n']);
        if kinds().any(Kind::is_text) && !is_prose {
            self.pos = in_string.unwrap_or(self.machine.pos);
            self.broken.push(broken);
            self.state = State::Broken { depth: self.machine.depth };
        } else {
            let starts_text =
                in_string.is_some_and(|at| !text[at..].starts_with(char::is_whitespace));
            let starts_line = start == 0
                || text.as_bytes()[start - 1] == b'\n'
                || text.as_bytes().get(start + 1) == Some(&b'\n');
            let kinds = [has_data, starts_text, starts_line];
            for (slot, _) in self.doubtful.iter_mut().zip(kinds).filter(|(_, applies)| *applies) {
                slot.get_or_insert_with(|| broken.clone());
            }
            self.pos = text.ceil_char_boundary(start + 1);
            self.unclosed[usize::from(is_object)] += 1;
            self.state = State::Prose;
        }
        self.reread += self.machine.pos.saturating_sub(self.pos);
        if self.reread > 2 * self.machine.pos + 4096 {
            self.state = State::Stopped(fault);
        }
    }

    fn block(&mut self, text: &str, start: usize, closer: Closer) -> bool {
        let end = closer.find(text, self.pos);
        self.pos = end.unwrap_or_else(|resume| resume);
        if end.is_ok() {
            let is_argument = closer == Closer::Argument;
            let blocks = if is_argument { &mut self.arguments } else { &mut self.reasoning };
            blocks.push(start..self.pos);
            self.state = State::Prose;
        }
        end.is_ok()
    }
}

/// Whether the bracket at `at` is quoted in prose, as in `starts with "["`.
fn is_quoted(text: &str, at: usize) -> bool {
    let around = text.as_bytes().get(at.wrapping_sub(2)..at + 2);
    matches!(around, Some(br#" "[""# | b" '['"))
}
