//! The replies of one document. A request is answered with a stored reply, or is posted to a batch
//! job, or is sent and has its reply kept.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::atomic::Ordering;

use sha2::{Digest, Sha256};

use super::work::Work;
use crate::driver::{Answered, Ceilings, Found, Route, Store};
use crate::failure::Failure;
use crate::plan::{Role, Ticket};
use crate::protocol::{ModelError, ModelErrorKind, Reply, Request};
use crate::store::replies::{Entry, Key, Owner};
use crate::sync::lock;

/// How many jobs may leave a request unanswered before its document fails.
const MAX_UNANSWERED: usize = 3;

pub(super) struct DocumentReplies<'a> {
    id: &'a str,
    /// `None` if the batch has no journal.
    work: Option<&'a Work>,
    ceilings: &'a Ceilings,
    /// Whether each reply is written to disk as it arrives. That is not worthwhile for a document
    /// that takes only one call.
    pub saves_at_once: bool,
    /// How often each request was made, since the same one may be sent twice.
    repeats: HashMap<[u8; 32], u32>,
    used: Vec<Used>,
    /// For each question, the index in `used` of its last request.
    latest: HashMap<Ticket, usize>,
    /// The questions that have failed.
    failed: HashSet<Ticket>,
    /// Why a second opinion failed, if a rerun may still get it.
    pub missing_opinion: Option<Failure>,
    /// The first error in reading or writing the work folder.
    pub error: Option<io::Error>,
}

/// An entry that the document has read or made.
struct Used {
    key: Key,
    /// The entry to store for later runs, if it differs from the stored one.
    update: Option<Entry>,
    /// The question that it answers, if it is a reply.
    ticket: Option<Ticket>,
    /// The request was abandoned, so a later run must start it afresh.
    is_given_up: bool,
}

/// How a document's extraction has ended.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// The document has a value, which is in the journal.
    Value,
    /// The replies led to a failure, and would do so again.
    BadReplies,
    /// Something else ended it, such as the provider, a check that could not run, or a panic.
    Interrupted,
}

impl<'a> DocumentReplies<'a> {
    pub fn new(id: &'a str, work: Option<&'a Work>, ceilings: &'a Ceilings) -> Self {
        let saves_at_once = work.is_some_and(|work| work.outbox.is_some());
        let (repeats, used, latest, failed, missing_opinion, error) = Default::default();
        Self {
            id,
            work,
            ceilings,
            saves_at_once,
            repeats,
            used,
            latest,
            failed,
            missing_opinion,
            error,
        }
    }

    /// The chunk sizes that were stored when the document was first started, or else `sizes`. A
    /// rerun must cut the same chunks, or its requests would not match the stored replies.
    pub fn sizes(&mut self, sizes: [usize; 4]) -> io::Result<[usize; 4]> {
        let Some(work) = self.work else { return Ok(sizes) };
        let keys @ [key, _] = self.next_keys(Sha256::digest(self.id).into());
        self.note(key, None);
        let mut replies = lock(&work.replies);
        if let Some((Entry::Sizes(first), _)) = replies.get(keys)? {
            return Ok(first);
        }
        replies.put(key, &Entry::Sizes(sizes)).map(|()| sizes)
    }

    /// Keeps the stored replies that a later run can use, and evicts the rest.
    pub fn close(self, end: End) -> io::Result<()> {
        let Some(work) = self.work else { return Ok(()) };
        // If no question failed alone, the merged value did, so all replies are evicted.
        let has_failed = |used: &Used| {
            self.failed.is_empty() || used.ticket.is_some_and(|it| self.failed.contains(&it))
        };
        let is_evicted = |used: &Used| match end {
            End::Value => true,
            End::BadReplies => used.is_given_up || has_failed(used),
            End::Interrupted => used.is_given_up,
        };
        let evicts_later = work.outbox.is_some() && !matches!(end, End::Value);
        let (mut settled, mut replies) = (lock(&work.settled), lock(&work.replies));
        for used in &self.used {
            if is_evicted(used) && !evicts_later {
                replies.put(used.key, &Entry::Void)?;
                continue;
            }
            settled.kept.insert(used.key.short());
            settled.to_evict.extend(is_evicted(used).then_some(used.key));
            used.update.iter().try_for_each(|entry| replies.put(used.key, entry))?;
        }
        self.error.map_or(Ok(()), Err)
    }

    fn find(&mut self, work: &Work, route: &Route, request: &Request) -> io::Result<Found> {
        let outbox = work.outbox.as_ref().filter(|_| route.role() == Role::First);
        let mut digest = Sha256::new();
        serde_json::to_writer(&mut digest, &(self.id, route.name(), request))?;
        let (digest, first_try) = (digest.finalize().into(), self.used.len());
        loop {
            let keys @ [key, _] = self.next_keys(digest);
            let stored = lock(&work.replies).get(keys)?;
            let (answer, is_counted, is_batched, is_new) = match (stored, outbox) {
                (Some((Entry::Answer { answer, is_counted }, _)), _) => {
                    (answer, is_counted, false, false)
                }
                (Some((Entry::Line(line), is_new)), Some(outbox)) => {
                    (lock(outbox).read(line.get(), request), false, true, is_new)
                }
                (Some((Entry::Absent, is_new)), Some(_)) => {
                    let message = "the batch job ended with no result for the request";
                    (
                        Err(ModelError::new(ModelErrorKind::Unavailable, message)),
                        false,
                        true,
                        is_new,
                    )
                }
                (Some((Entry::Line(_), _)), None) => {
                    return Err(io::Error::other(
                        "the journal has a batch job's reply to this document: run it as a \
                         provider batch or as shards again, or it would be paid for twice",
                    ));
                }
                _ if work.is_closed.load(Ordering::Relaxed) => return Ok(Found::Later),
                (_, Some(outbox)) => {
                    let posted = lock(outbox).post(key, request)?;
                    return Ok(posted.map_or_else(Found::Refused, |()| Found::Later));
                }
                _ if work.outbox.is_some() && self.ceilings.are_booked_up() => {
                    return Ok(Found::Later);
                }
                _ => {
                    self.note(key, None);
                    return Ok(Found::Absent);
                }
            };
            let update = Entry::Answer { answer: answer.clone(), is_counted: true };
            self.note(key, (!is_counted).then_some(update));
            let tries = self.used.len() - first_try;
            if !is_worth_keeping(&answer) {
                let may_pass =
                    answer.as_ref().is_err_and(|it| it.kind == ModelErrorKind::Unavailable);
                if may_pass && tries < MAX_UNANSWERED {
                    continue;
                }
                self.used[first_try..].iter_mut().for_each(|used| used.is_given_up = true);
            }
            let prices = outbox.filter(|_| is_batched).map_or(route.prices, |it| lock(it).prices());
            let mut attempt = route.attempt(request, &answer, prices, self.ceilings);
            attempt.is_batched = is_batched;
            attempt.requests += tries as u32 - 1;
            if is_counted {
                attempt = attempt.paid_before();
            }
            return Ok(Found::Stored { answered: Box::new(Answered { answer, attempt }), is_new });
        }
    }

    /// The key for the next time that the request with this `digest` is made, and the key that a
    /// work folder of version 1 has for it.
    fn next_keys(&mut self, digest: [u8; 32]) -> [Key; 2] {
        let repeats = self.repeats.entry(digest).or_default();
        *repeats += 1;
        let digest = Sha256::new_with_prefix(digest).chain_update(repeats.to_be_bytes()).finalize();
        let plain = Key::of(&digest);
        [plain.owned_by(Owner::of(self.id)), plain]
    }

    fn note(&mut self, key: Key, update: Option<Entry>) {
        self.used.push(Used { key, update, ticket: None, is_given_up: false });
    }
}

impl Store for DocumentReplies<'_> {
    fn look_up(&mut self, ticket: Ticket, route: &Route, request: &Request) -> Found {
        let Some(work) = self.work else { return Found::Absent };
        let found = self.find(work, route, request).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Found::Later
        });
        if let Found::Stored { .. } | Found::Absent = found {
            let index = self.used.len() - 1;
            self.used[index].ticket = Some(ticket);
            self.latest.insert(ticket, index);
        }
        found
    }

    fn keep(&mut self, ticket: Ticket, route: &Route, sent: &Result<Answered, Failure>) {
        let answer = match sent {
            Ok(Answered { answer, .. }) if is_worth_keeping(answer) => answer,
            _ if route.role() != Role::SecondOpinion => return,
            Ok(Answered { answer, .. }) => {
                return self.missing_opinion = answer.clone().err().map(Failure::from);
            }
            Err(failure) => return self.missing_opinion = Some(failure.without_details()),
        };
        let Some((work, &index)) = self.work.zip(self.latest.get(&ticket)) else { return };
        // With jobs, a document's ledger is rebuilt in each round, and the caller sees only the
        // last one.
        let (has_jobs, used) = (work.outbox.is_some(), &mut self.used[index]);
        let entry = |is_counted| Entry::Answer { answer: answer.clone(), is_counted };
        if self.saves_at_once {
            let saved = lock(&work.replies).put(used.key, &entry(!has_jobs));
            self.error = self.error.take().or(saved.err());
        }
        used.update = (!self.saves_at_once || has_jobs).then(|| entry(true));
    }

    fn judge(&mut self, ticket: Ticket, has_failed: bool) {
        match has_failed {
            true => self.failed.insert(ticket),
            false => self.failed.remove(&ticket),
        };
    }
}

/// Whether an answer should be stored: it has been paid for, or repeating the request would give
/// the same error.
fn is_worth_keeping(answer: &Result<Reply, ModelError>) -> bool {
    use ModelErrorKind::{Api, Config, Unavailable};
    !answer.as_ref().is_err_and(|error| matches!(error.kind, Api | Config | Unavailable))
}
