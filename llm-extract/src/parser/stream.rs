//! Parses a reply that arrives in pieces.

use std::fmt;
use std::panic::AssertUnwindSafe;

use super::context::Context;
use super::{Parsed, Parser, Reading};
use crate::failure::Failure;
use crate::json::{Doc, Finder, Kind, Tape};
use crate::output::{LlmOutput, SharedOutput, expected};
use crate::protocol::Finish;
use crate::read::{LONGEST_KEY, Node, Outline, Progress, Reader, is_schema};
use crate::schema::VALUE;

/// Room for a short reply, so that its first pieces cause no reallocation.
const USUAL_BYTES: usize = 2048;

/// Parses a reply as it arrives, in time that is linear however small the pieces are.
///
/// What it shows before [`finish`](Self::finish) is provisional: not validated as a whole, and
/// perhaps a draft that the model goes on to discard.
pub struct StreamParser<T: LlmOutput> {
    parser: Parser,
    /// It is only read, so a panic cannot leave it half changed.
    output: AssertUnwindSafe<SharedOutput<T>>,
    outline: Outline<'static>,
    items: Outline<'static>,
    wrapped: bool,
    text: String,
    finder: Finder,
    /// How many of the finder's complete values have been processed.
    followed: usize,
    /// The finder's count of discarded reasoning, as last seen.
    discards: usize,
    /// The value that `progress` is about.
    following: Option<Place>,
    progress: Progress,
    /// The unfinished value and the token count after the last piece. If a new piece changes
    /// neither, the partial value need not be updated.
    settled: Option<(Place, usize)>,
    shown: Option<Shown<T::Partial>>,
    resets: usize,
}

/// Identifies a value by its first token's index and its offset in the text. The offset is needed
/// because an index is reused after a value is discarded.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    token: usize,
    offset: usize,
}

impl Place {
    fn of(doc: Doc<'_>, token: usize) -> Self {
        Self { token, offset: doc.token(token).start() }
    }
}

struct Shown<P> {
    place: Place,
    partial: P,
    /// The token of the next item to give out.
    next_item: usize,
    /// Whether it is an answer, and not a template or a citation. This is worked out only when a
    /// second value follows it.
    is_answer: Option<bool>,
}

impl<T: LlmOutput> Default for StreamParser<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: LlmOutput> fmt::Debug for StreamParser<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamParser").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

impl<T: LlmOutput> StreamParser<T> {
    /// A stream parser with the default settings. For other settings, use [`Parser::stream`].
    pub fn new() -> Self {
        Parser::new().stream()
    }

    pub(super) fn with(parser: Parser, output: SharedOutput<T>) -> Self {
        let [outline, items] = expected::<T>().outlines();
        Self {
            items,
            outline,
            wrapped: parser.is_wrapped(output.expected()),
            output: AssertUnwindSafe(output),
            text: String::with_capacity(USUAL_BYTES),
            finder: Finder::new(parser.limits.depth, Tape::with_room(USUAL_BYTES / 7)),
            followed: 0,
            discards: 0,
            following: None,
            progress: Progress::default(),
            settled: None,
            shown: None,
            resets: 0,
            parser,
        }
    }

    /// Takes the next piece of the reply. Past the limit on size, pieces are dropped.
    pub fn push(&mut self, piece: &str) {
        if self.text.len() > self.parser.limits.bytes {
            return;
        }
        self.text.push_str(piece);
        if self.text.len() > self.parser.limits.bytes {
            return;
        }
        self.finder.advance(&self.text, false);
        self.forget_discarded();
        while let Some(found) = self.finder.values.get(self.followed) {
            self.followed += 1;
            self.follow(found.root);
        }
        let Some(root) = self.finder.open_root() else { return };
        let settled =
            (Place::of(self.finder.tape.doc(&self.text), root), self.finder.settled_tokens());
        if self.settled.replace(settled) != Some(settled) || self.finder.open_string().is_some() {
            self.follow(root);
        }
    }

    /// The value so far. Without `#[llm(partial)]` there is none until it is whole.
    pub fn partial(&self) -> Option<&T::Partial> {
        self.shown.as_ref().map(|shown| &shown.partial)
    }

    /// How many times the partial value has been discarded, because it turned out to be a draft or
    /// was broken. When this number grows, clear whatever you have displayed.
    pub fn resets(&self) -> usize {
        self.resets
    }

    /// What [`parse`](crate::parse) gives for the whole text.
    ///
    /// # Errors
    ///
    /// As [`parse`](crate::parse).
    pub fn finish(self, finish: Finish) -> Result<Parsed<T>, Failure> {
        Reading::new(&**self.output, |target| {
            self.parser.run(&self.text, finish, Some(self.finder), target)
        })?
        .parsed(&self.parser, self.output.expected(), &self.text)
    }

    /// Discards the partial value if its JSON turned out to be reasoning, or failed to parse.
    fn forget_discarded(&mut self) {
        let doc = self.finder.tape.doc(&self.text);
        let is_gone = |place: Place| {
            doc.kind(place.token) == Kind::Absent || Place::of(doc, place.token) != place
        };
        if self.shown.take_if(|shown| is_gone(shown.place)).is_some() {
            self.resets += 1;
        }
        if std::mem::replace(&mut self.discards, self.finder.discards) != self.finder.discards {
            self.followed = 0;
        }
    }

    /// The part of the value at `root` that may be the answer.
    fn answer_in(&self, doc: Doc<'_>, root: usize) -> Option<usize> {
        let (outline, first) = (&self.outline, root + 1);
        if matches!(doc.kind(root), Kind::List | Kind::OpenList) {
            let is_citation = doc.kind(first) == Kind::Number && !self.items.takes_numbers();
            return (outline.list && !is_citation).then_some(root);
        }
        if !doc.kind(first).is_text() {
            return (doc.kind(first) == Kind::Close && outline.object).then_some(root);
        }
        let key = Some(doc.raw(first)).filter(|key| key.len() <= LONGEST_KEY)?;
        let is_wrapper =
            self.wrapped && key == VALUE || !outline.object && !self.items.has_key(key);
        match is_wrapper {
            true => (doc.kind(first + 1) != Kind::Absent).then_some(first + 1),
            false => (!is_schema(doc, root, outline)).then_some(root),
        }
    }

    /// Whether an earlier value is being shown as the answer. If so, a later value is ignored,
    /// since it is a mention or a repeat, or will make the reply fail.
    fn is_answered_before(&mut self, root: usize) -> bool {
        let Some(shown) = self.shown.as_mut().filter(|shown| shown.place.token < root) else {
            return false;
        };
        *shown.is_answer.get_or_insert_with(|| {
            let (doc, values) = (self.finder.tape.doc(&self.text), &self.finder.values);
            let earlier = &values[..values.partition_point(|it| it.root <= shown.place.token)];
            earlier.last().map(|found| Context::new(doc, found)).is_some_and(|context| {
                !context.is_template() && context.mention(self.items.takes_numbers()).is_none()
            })
        })
    }

    fn follow(&mut self, root: usize) {
        if self.is_answered_before(root) {
            return;
        }
        let doc = self.finder.tape.doc(&self.text);
        let known =
            self.shown.as_ref().map(|shown| shown.place.token).filter(|&token| token >= root);
        let Some(token) = known.or_else(|| self.answer_in(doc, root)) else { return };
        let place = Place::of(doc, token);
        if self.following.replace(place) != Some(place) {
            self.progress = Progress::default();
        }
        let mut reader = Reader::new(doc, self.parser.options, self.parser.limits);
        reader.issues.quiet = true;
        std::mem::swap(&mut reader.progress, &mut self.progress);
        reader.progress.open_string = self.finder.open_string();
        let draft = self
            .shown
            .as_mut()
            .filter(|shown| shown.place == place)
            .map(|shown| &mut shown.partial);
        let new = T::grow(&mut reader, Node::root(token), draft);
        reader.progress.string_shown =
            reader.progress.open_string.as_ref().map_or(0, |open| open.end);
        std::mem::swap(&mut reader.progress, &mut self.progress);
        if let Some(partial) = new {
            let old =
                self.shown.replace(Shown { place, partial, next_item: token + 1, is_answer: None });
            self.resets += usize::from(old.is_some_and(|old| old.place != place));
        }
    }
}

impl<T: LlmOutput> StreamParser<Vec<T>> {
    /// The next item that has closed and is valid. After a reset it starts again from the first.
    ///
    /// Items stop at one that is invalid. Business rules run only in [`finish`](Self::finish).
    pub fn next_item(&mut self) -> Option<T> {
        let (doc, shown) = (self.finder.tape.doc(&self.text), self.shown.as_mut()?);
        let (at, expected) = (shown.next_item, self.output.expected());
        if matches!(doc.kind(at), Kind::Close | Kind::Absent) || doc.kind(at).is_open() {
            return None;
        }
        // The output reads lists, so the item is read as a list of one.
        let tape = self.finder.tape.list_of(at..doc.after(at), doc.span(at));
        let mut reader = self.parser.reader(tape.doc(&self.text), expected);
        reader.issues.quiet = true;
        let item = self.output.read(&mut reader, Node::root(0)).and_then(|mut items| items.pop());
        if item.is_some() && reader.notes.are_for_grounding {
            let chosen = reader.notes.choose(reader.doc, 0);
            self.parser.ground(&chosen, expected, &mut reader.issues);
        }
        let item = item.filter(|_| reader.issues.count() == 0);
        shown.next_item = match item {
            Some(_) => doc.after(shown.next_item),
            None if reader.issues.count() > 0 => Node::ABSENT.index(),
            None => shown.next_item,
        };
        item
    }
}
