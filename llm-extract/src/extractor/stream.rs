//! Shows a value or a list while the model is still writing it.

use std::collections::{HashSet, VecDeque};
use std::task::Poll;

use futures_util::stream::poll_fn;
use tokio::sync::mpsc::unbounded_channel;

use super::extraction::OneValue;
use super::pace::Pace;
use super::{ExtractList, Extraction, Feed, Options};
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::{LlmOutput, SharedOutput};
use crate::parser::{Parser, StreamParser};
use crate::plan::Progress;
use crate::plan::chunked::KeysOf;
use crate::protocol::Finish;

/// What the stream of one value gives. Only [`Done`](Self::Done) is checked.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a box would change a released variant")]
pub enum Event<T: LlmOutput> {
    /// All that has arrived of the value. It replaces the partial before it.
    Partial(T::Partial),
    /// Discard what was shown: it was a draft, or the model is being asked again.
    Reset,
    /// The last event.
    Done(Result<Extracted<T>, Failure>),
}

/// What the stream of a list gives. Only [`Done`](Self::Done) is final.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a box would change a released variant")]
pub enum ListEvent<T> {
    /// The next item, which has closed and is valid.
    Item(T),
    /// Discard the latest items: they were a draft, their chunk is being asked again, or two chunks
    /// gave the same item.
    Reset {
        /// How many of the items shown so far still stand.
        keep: usize,
    },
    /// The last event, with the whole list.
    Done(Result<Extracted<Vec<T>>, Failure>),
}

impl<'a, T: LlmOutput, W: OneValue> Extraction<'a, T, W> {
    /// Streams the value as it is written. Give `T` the attribute `#[llm(partial)]` to see it
    /// before it is whole. A text that is read in chunks shows the value that is merged so far.
    pub fn stream(self) -> Feed<'a, Event<T>> {
        let (output, pace) = (self.options.output.clone(), Pace::new());
        watch(
            Partials { output, parser: None, resets: 0, is_shown: false, is_merged: false, pace },
            self.options,
        )
    }
}

impl<'a, T: LlmOutput> ExtractList<'a, T> {
    /// Streams each item as it closes. The chunks run one at a time.
    pub fn stream(self) -> Feed<'a, ListEvent<T>> {
        let view = Items {
            output: self.options.output.clone(),
            parser: None,
            resets: 0,
            shown: 0,
            taken: 0,
            accepted: 0,
            unique: self.options.keys.unique.clone(),
            seen: HashSet::new(),
            provisional_keys: Vec::new(),
        };
        watch(view, self.concurrency(1).options)
    }
}

/// Turns an extraction's progress into events.
trait View: Send {
    type Value: LlmOutput;
    type Event: Send;

    fn take(&mut self, progress: Progress, events: &mut VecDeque<Self::Event>);

    /// Called once all progress is taken, before the last event.
    fn end(&mut self, _events: &mut VecDeque<Self::Event>) {}

    fn done(result: Result<Extracted<Self::Value>, Failure>) -> Self::Event;
}

fn watch<'a, V: View + 'a>(mut view: V, mut options: Options<'a, V::Value>) -> Feed<'a, V::Event> {
    options.chunking.is_streamed = true;
    let (sender, mut receiver) = unbounded_channel();
    let mut extraction = Some(Box::pin(options.run(Some(sender))));
    let (mut events, mut result) = (VecDeque::new(), None);
    Feed::new(poll_fn(move |cx| {
        while events.is_empty() {
            if let Ok(progress) = receiver.try_recv() {
                view.take(progress, &mut events);
            } else if let Some(result) = result.take() {
                view.end(&mut events);
                events.push_back(V::done(result));
            } else if let Some(running) = &mut extraction {
                match running.as_mut().poll(cx) {
                    Poll::Ready(ready) => (extraction, result) = (None, Some(ready)),
                    Poll::Pending => match receiver.poll_recv(cx) {
                        Poll::Ready(Some(progress)) => view.take(progress, &mut events),
                        _ => return Poll::Pending,
                    },
                }
            } else {
                break;
            }
        }
        Poll::Ready(events.pop_front())
    }))
}

struct Partials<T: LlmOutput> {
    output: SharedOutput<T>,
    parser: Option<StreamParser<T>>,
    resets: usize,
    is_shown: bool,
    /// Whether what is shown was merged from chunks, and is no reply of its own.
    is_merged: bool,
    pace: Pace,
}

impl<T: LlmOutput> Partials<T> {
    fn show(&mut self, events: &mut VecDeque<Event<T>>) {
        if self.pace.take_change()
            && let Some(partial) = self.parser.as_ref().and_then(|parser| parser.partial().cloned())
        {
            events.push_back(Event::Partial(partial));
            self.is_shown = true;
        }
    }
}

impl<T: LlmOutput> View for Partials<T> {
    type Value = T;
    type Event = Event<T>;

    fn take(&mut self, progress: Progress, events: &mut VecDeque<Event<T>>) {
        let is_void = match (progress, &mut self.parser) {
            (Progress::Reply(parser), _) => {
                self.show(events);
                self.parser = Some(parser.stream_of(self.output.clone()));
                (self.resets, self.pace) = (0, Pace::new());
                true
            }
            (Progress::Text(text), Some(parser)) => {
                parser.push(&text);
                self.pace.add(text.len());
                std::mem::replace(&mut self.resets, parser.resets()) != parser.resets()
            }
            (Progress::Merged(json), _) => {
                let parser = Parser::new().for_stored_json().max_bytes(usize::MAX);
                self.parser.insert(parser.stream_of(self.output.clone())).push(&json);
                self.pace = Pace::new();
                self.pace.add(json.len());
                !std::mem::replace(&mut self.is_merged, true)
            }
            _ => false,
        };
        if is_void && std::mem::take(&mut self.is_shown) {
            events.push_back(Event::Reset);
        }
        if self.pace.is_due() {
            self.show(events);
        }
    }

    fn end(&mut self, events: &mut VecDeque<Event<T>>) {
        self.show(events);
    }

    fn done(result: Result<Extracted<T>, Failure>) -> Event<T> {
        Event::Done(result)
    }
}

struct Items<'a, T: LlmOutput> {
    output: SharedOutput<Vec<T>>,
    parser: Option<StreamParser<Vec<T>>>,
    resets: usize,
    shown: usize,
    /// How many items the current reply has given, duplicates included.
    taken: usize,
    /// How many of the items shown belong to finished chunks.
    accepted: usize,
    unique: Option<KeysOf<'a, Vec<T>>>,
    seen: HashSet<String>,
    provisional_keys: Vec<String>,
}

impl<T: LlmOutput> Items<'_, T> {
    fn show(&mut self, item: T, events: &mut VecDeque<ListEvent<T>>) {
        self.taken += 1;
        let items = vec![item];
        if let Some(key) = self.unique.as_ref().and_then(|keys_of| keys_of(&items).pop()) {
            if !self.seen.insert(key.clone()) {
                return;
            }
            self.provisional_keys.push(key);
        }
        self.shown += 1;
        events.extend(items.into_iter().map(ListEvent::Item));
    }

    fn withdraw(&mut self, events: &mut VecDeque<ListEvent<T>>) {
        self.taken = 0;
        for key in self.provisional_keys.drain(..) {
            self.seen.remove(&key);
        }
        if std::mem::replace(&mut self.shown, self.accepted) > self.accepted {
            events.push_back(ListEvent::Reset { keep: self.accepted });
        }
    }
}

impl<T: LlmOutput> View for Items<'_, T> {
    type Value = Vec<T>;
    type Event = ListEvent<T>;

    fn take(&mut self, progress: Progress, events: &mut VecDeque<ListEvent<T>>) {
        match progress {
            Progress::Reply(parser) => {
                // The driver decides which doubts fail the list.
                let parser = parser.keep_doubts(true);
                (self.parser, self.resets) = (Some(parser.stream_of(self.output.clone())), 0);
                self.withdraw(events);
            }
            Progress::Text(text) => {
                let Some(parser) = &mut self.parser else { return };
                parser.push(&text);
                let closed: Vec<T> = std::iter::from_fn(|| parser.next_item()).collect();
                if std::mem::replace(&mut self.resets, parser.resets()) != parser.resets() {
                    self.withdraw(events);
                }
                closed.into_iter().for_each(|item| self.show(item, events));
            }
            Progress::Accepted(count) => {
                // Some items can be parsed only once the reply is complete: a lone item with no
                // list around it, or items written one to a line.
                if let Some(parser) = self.parser.take().filter(|_| count != self.taken)
                    && let Ok(whole) = parser.finish(Finish::Stop)
                {
                    self.withdraw(events);
                    whole.value.into_iter().for_each(|item| self.show(item, events));
                }
                self.accepted = self.shown;
                self.provisional_keys.clear();
            }
            Progress::Revised { keep, then } => {
                let parser = Parser::new().for_stored_json().max_bytes(usize::MAX);
                let Ok(rest) = parser.reading(&*self.output, &then, Finish::Stop) else { return };
                self.accepted = keep;
                self.withdraw(events);
                // With a key, the list is always revised from its start.
                self.seen.clear();
                rest.value.into_iter().for_each(|item| self.show(item, events));
                self.provisional_keys.clear();
            }
            Progress::Merged(_) => {}
        }
    }

    fn done(result: Result<Extracted<Vec<T>>, Failure>) -> ListEvent<T> {
        ListEvent::Done(result)
    }
}
