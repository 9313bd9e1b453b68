//! Stands between one document's extraction and its models. It answers a request with a stored
//! reply, or posts it to a batch job, or lets it be sent and keeps the reply.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use futures_util::FutureExt;
use sha2::{Digest, Sha256};

use super::jobs::Outbox;
use super::replies::{Entry, Key, Replies};
use crate::extractor::call::Answered;
use crate::extractor::ceiling::Ceilings;
use crate::extractor::drive::{Role, Route};
use crate::extractor::lock;
use crate::failure::Failure;
use crate::ledger::{Attempt, Ledger, Outcome};
use crate::protocol::{ModelError, ModelErrorKind, Reply, Request};
use crate::report::FailureKind;

/// How many jobs may leave a request unanswered before its document fails.
const MAX_UNANSWERED: usize = 3;

/// What the desks of a batch that has a journal share.
pub(super) struct Store {
    pub replies: Mutex<Replies>,
    /// Takes the first model's requests, if they go to batch jobs.
    pub outbox: Option<Mutex<Outbox>>,
    /// The batch is stopping. Stored replies are still used, and nothing more is asked.
    pub is_closed: AtomicBool,
    /// The entries that made a document fail, among jobs. Such a batch may take many runs, and each
    /// would pay for the document again if these were dropped before the last.
    pub spoilt: Mutex<Vec<Key>>,
}

impl Store {
    /// Lets the next run ask again for the documents that failed.
    pub fn end_batch(&self) -> io::Result<()> {
        let mut replies = lock(&self.replies);
        lock(&self.spoilt).drain(..).try_for_each(|key| replies.put(key, &Entry::Void))
    }
}

pub(in crate::extractor) struct Desk {
    id: String,
    store: Option<Arc<Store>>,
    /// A document of one call is not worth a write for each reply.
    saves_at_once: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How often each request was made, since the same one may be sent twice.
    repeats: HashMap<[u8; 32], u32>,
    notes: Vec<Note>,
    /// What was spent, for a document whose own ledger is lost to a panic.
    spent: Ledger,
    requests: usize,
    in_flight: usize,
    is_waiting: bool,
    error: Option<io::Error>,
}

/// An entry that the document has used or made.
struct Note {
    key: Key,
    /// What a later run should find, if that is not what is stored.
    update: Option<Entry>,
    was_bad: bool,
    /// Its request was given up, and a later try must start that afresh.
    is_given_up: bool,
}

/// How a document's extraction has ended.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// The journal has the value.
    Value,
    Failed(FailureKind),
    /// A stop or a panic has ended it, through no fault of its replies.
    Stopped,
}

#[derive(Default)]
pub(in crate::extractor) enum Found {
    /// `is_news` is false if the metrics have counted it.
    Stored { answered: Box<Answered>, is_news: bool },
    #[default]
    ToBeSent,
}

/// A request's place among the desk's notes.
#[derive(Clone, Copy, Default)]
pub(in crate::extractor) struct Place(Option<usize>);

impl Desk {
    pub(super) fn new(id: &str, store: Option<Arc<Store>>, is_chunked: bool) -> Self {
        let saves_at_once = is_chunked || store.as_ref().is_some_and(|it| it.outbox.is_some());
        Self { id: id.to_owned(), store, saves_at_once, state: Mutex::default() }
    }

    pub fn has_jobs(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.outbox.is_some())
    }

    /// Never ends if the answer must come from a job: see [`until_waiting`](Self::until_waiting).
    pub async fn look_up(
        &self,
        route: &Route,
        request: &Request,
        ceilings: &Ceilings,
    ) -> Result<(Found, Place), Failure> {
        let found = match &self.store {
            Some(store) => self.find(store, route, request, ceilings),
            None => Ok(Some(Ok((Found::ToBeSent, Place(None))))),
        };
        {
            let mut state = lock(&self.state);
            state.requests += 1;
            match found {
                Ok(Some(found)) => {
                    match &found {
                        Ok((Found::Stored { answered, .. }, _)) => state.spend(&answered.attempt),
                        Ok((Found::ToBeSent, _)) => state.in_flight += 1,
                        Err(_) => {}
                    }
                    return found;
                }
                Ok(None) => state.is_waiting = true,
                Err(error) => (state.is_waiting, state.error) = (true, Some(error)),
            }
        }
        std::future::pending().await
    }

    /// `None` if the document must wait.
    fn find(
        &self,
        store: &Store,
        route: &Route,
        request: &Request,
        ceilings: &Ceilings,
    ) -> io::Result<Option<Result<(Found, Place), Failure>>> {
        let outbox = store.outbox.as_ref().filter(|_| route.role == Role::First);
        let mut digest = Sha256::new();
        serde_json::to_writer(&mut digest, &(&self.id, route.name(), request))?;
        let digest = digest.finalize().into();
        let mut unanswered = Vec::new();
        loop {
            let key = lock(&self.state).next_key(digest);
            let stored = lock(&store.replies).get(key)?;
            let (answer, is_counted, is_batched, is_news) = match (stored, outbox) {
                (Some((Entry::Answer { answer, is_counted }, _)), _) => {
                    (answer, is_counted, false, false)
                }
                (Some((Entry::Line(line), is_news)), Some(outbox)) => {
                    (lock(outbox).read(line.get(), request), false, true, is_news)
                }
                (Some((Entry::Absent, is_news)), Some(_)) => {
                    let message = "the batch job ended with no result for the request";
                    (
                        Err(ModelError::new(ModelErrorKind::Unavailable, message)),
                        false,
                        true,
                        is_news,
                    )
                }
                (Some((Entry::Line(_), _)), None) => {
                    let message = "the journal has a batch job's reply to this document: run it as a provider batch or as shards again, or it would be paid for twice";
                    return Err(io::Error::other(message));
                }
                _ if store.is_closed.load(Ordering::Relaxed) => return Ok(None),
                (_, Some(outbox)) => return Ok(lock(outbox).post(key, request)?.err().map(Err)),
                _ if store.outbox.is_some() && ceilings.are_booked_up() => return Ok(None),
                _ => return Ok(Some(Ok((Found::ToBeSent, self.note(key, None))))),
            };
            let update = Entry::Answer { answer: answer.clone(), is_counted: true };
            let place = self.note(key, (!is_counted).then_some(update));
            if !is_worth_keeping(&answer) {
                unanswered.push(place);
                let may_pass =
                    answer.as_ref().is_err_and(|it| it.kind == ModelErrorKind::Unavailable);
                if may_pass && unanswered.len() < MAX_UNANSWERED {
                    continue;
                }
                unanswered.iter().for_each(|place| self.update(*place, |it| it.is_given_up = true));
            }
            let prices = outbox.filter(|_| is_batched).map_or(route.prices, |it| lock(it).prices());
            let mut attempt = route.attempt(request, &answer, prices, ceilings);
            attempt.is_batched = is_batched;
            attempt.requests +=
                unanswered.len().saturating_sub(usize::from(!is_worth_keeping(&answer))) as u32;
            if is_counted {
                attempt = attempt.paid_before();
            }
            let answered = Box::new(Answered { answer, attempt });
            return Ok(Some(Ok((Found::Stored { answered, is_news }, place))));
        }
    }

    /// Takes what came of a request that was [to be sent](Found::ToBeSent).
    pub fn receive(&self, place: Place, sent: &Result<Answered, Failure>) {
        let mut state = lock(&self.state);
        state.in_flight -= 1;
        let Ok(Answered { answer, attempt }) = sent else { return };
        state.spend(attempt);
        let Some((store, index)) =
            self.store.as_ref().zip(place.0).filter(|_| is_worth_keeping(answer))
        else {
            return;
        };
        // Among jobs, a document's ledger is made anew in each round, and only the last is given out.
        let entry = |is_counted| Entry::Answer { answer: answer.clone(), is_counted };
        if self.saves_at_once {
            let saved = lock(&store.replies).put(state.notes[index].key, &entry(!self.has_jobs()));
            state.error = state.error.take().or(saved.err());
        }
        state.notes[index].update = (!self.saves_at_once || self.has_jobs()).then(|| entry(true));
    }

    pub fn judge(&self, place: Place, outcome: Outcome) {
        self.update(place, |note| note.was_bad = outcome != Outcome::Value);
    }

    /// The chunk sizes that the document first started with, or else `sizes`. Other sizes would
    /// make other requests, for which no reply is stored.
    pub(super) fn sizes(&self, sizes: [usize; 4]) -> io::Result<[usize; 4]> {
        let Some(store) = &self.store else { return Ok(sizes) };
        let key = lock(&self.state).next_key(Sha256::digest(&self.id).into());
        self.note(key, None);
        let mut replies = lock(&store.replies);
        if let Some((Entry::Sizes(first), _)) = replies.get(key)? {
            return Ok(first);
        }
        replies.put(key, &Entry::Sizes(sizes)).map(|()| sizes)
    }

    /// Runs `extraction` to its end, or until all that is left of it waits for a job.
    pub(super) async fn until_waiting<R>(
        &self,
        mut extraction: impl Future<Output = R> + Unpin,
    ) -> Option<R> {
        std::future::poll_fn(|context| {
            loop {
                let requests = lock(&self.state).requests;
                let poll = extraction.poll_unpin(context);
                let state = lock(&self.state);
                if poll.is_ready() || !state.is_waiting || state.in_flight > 0 {
                    return poll.map(Some);
                }
                // A long list yields between its chunks, so it is polled until it asks nothing new.
                if state.requests == requests {
                    return Poll::Ready(None);
                }
            }
        })
        .await
    }

    pub(super) fn take_spent(&self) -> Ledger {
        std::mem::take(&mut lock(&self.state).spent)
    }

    pub(super) fn take_error(&self) -> io::Result<()> {
        lock(&self.state).error.take().map_or(Ok(()), Err)
    }

    /// Leaves stored what a later run can use.
    pub(super) fn close(&self, end: End) -> io::Result<()> {
        let Some(store) = &self.store else { return Ok(()) };
        let notes = std::mem::take(&mut lock(&self.state).notes);
        // Bad replies would fail again. If none was bad by itself, it is all of them together.
        let has_bad = notes.iter().any(|note| note.was_bad);
        let is_spoilt = |note: &Note| match end {
            End::Value => true,
            End::Stopped | End::Failed(FailureKind::Provider) => note.is_given_up,
            End::Failed(_) => note.is_given_up || note.was_bad || !has_bad,
        };
        let is_put_off = self.has_jobs() && matches!(end, End::Failed(_));
        if is_put_off {
            lock(&store.spoilt).extend(notes.iter().filter(|it| is_spoilt(it)).map(|it| it.key));
        }
        let mut replies = lock(&store.replies);
        notes.iter().try_for_each(|note| match &note.update {
            _ if is_spoilt(note) && !is_put_off => replies.put(note.key, &Entry::Void),
            Some(entry) => replies.put(note.key, entry),
            None => Ok(()),
        })
    }

    fn note(&self, key: Key, update: Option<Entry>) -> Place {
        let notes = &mut lock(&self.state).notes;
        notes.push(Note { key, update, was_bad: false, is_given_up: false });
        Place(Some(notes.len() - 1))
    }

    fn update(&self, place: Place, change: impl FnOnce(&mut Note)) {
        place.0.and_then(|index| lock(&self.state).notes.get_mut(index).map(change));
    }
}

impl State {
    fn next_key(&mut self, digest: [u8; 32]) -> Key {
        let repeats = self.repeats.entry(digest).or_default();
        *repeats += 1;
        let digest = Sha256::new_with_prefix(digest).chain_update(repeats.to_be_bytes()).finalize();
        Key(digest[..16].iter().fold(0, |key, byte| key << 8 | u128::from(*byte)))
    }

    fn spend(&mut self, attempt: &Attempt) {
        let outcome = Outcome::Failed(FailureKind::InvalidRequest);
        self.spent.enter_attempt(Attempt { outcome, ..attempt.clone() });
    }
}

/// Whether the same request would be answered alike, or has been paid for.
fn is_worth_keeping(answer: &Result<Reply, ModelError>) -> bool {
    use ModelErrorKind::{Api, Config, Unavailable};
    !answer.as_ref().is_err_and(|error| matches!(error.kind, Api | Config | Unavailable))
}
