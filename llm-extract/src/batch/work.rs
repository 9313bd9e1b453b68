//! The work folder beside a journal. It holds the paid replies and open jobs of documents that have
//! no result yet.

use std::collections::HashSet;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use crate::jobs::Outbox;
use crate::ledger::Ledger;
use crate::store::replies::{Entry, Key, Owner, Replies};
use crate::sync::lock;

/// What the documents of a batch that has a journal share.
pub(super) struct Work {
    pub replies: Arc<Mutex<Replies>>,
    /// Takes the first model's requests, if they go to batch jobs.
    pub outbox: Option<Arc<Mutex<Outbox>>>,
    /// The batch is stopping. Stored replies are still used, and nothing more is asked.
    pub is_closed: AtomicBool,
    /// This run has recorded the settings that its jobs are made with.
    pub has_posting: AtomicBool,
    pub settled: Mutex<Settled>,
}

/// What this run has learnt about which stored replies are still needed.
#[derive(Default)]
pub(super) struct Settled {
    /// The documents that were extracted to a result, and those that were read from the journal.
    pub extracted: Vec<Owner>,
    pub resumed: Vec<Owner>,
    /// The documents that wait for a job. One may have the same id as a document with a result.
    pub waiting: Vec<Owner>,
    /// The replies that a rerun of one of those documents can use.
    pub kept: HashSet<u64>,
    /// In a batch with jobs, the replies that made a document fail. They are evicted only when the
    /// whole batch has finished. It may take many runs, and each would otherwise pay for that
    /// document again.
    pub to_evict: Vec<Key>,
}

impl Work {
    /// Evicts the replies that no document will ask for again, such as the reply to a text that has
    /// since been edited. Those of documents that this run never saw are left alone.
    ///
    /// `is_finished` says that no document is left undone. Returns the cost of the evicted replies
    /// that no ledger has counted yet.
    pub fn tidy(&self, is_finished: bool) -> io::Result<Ledger> {
        let Settled { mut extracted, mut resumed, mut waiting, kept, to_evict } =
            std::mem::take(&mut *lock(&self.settled));
        let (mut replies, mut uncounted) = (lock(&self.replies), Ledger::default());
        if is_finished {
            to_evict.into_iter().try_for_each(|key| replies.put(key, &Entry::Void))?;
        }
        waiting.sort_unstable();
        for owners in [&mut extracted, &mut resumed] {
            owners.retain(|owner| waiting.binary_search(owner).is_err());
            owners.sort_unstable();
        }
        let has_results = !extracted.is_empty() || !resumed.is_empty();
        for short in if has_results { replies.short_keys() } else { Vec::new() } {
            let Some((key, entry)) = replies.read(short)?.filter(|_| !kept.contains(&short)) else {
                continue;
            };
            let was_extracted = extracted.binary_search(&key.owner()).is_ok();
            if was_extracted || resumed.binary_search(&key.owner()).is_ok() {
                if let (true, Entry::Line(line), Some(outbox)) =
                    (was_extracted, entry, &self.outbox)
                {
                    lock(outbox)
                        .bill(line.get())
                        .into_iter()
                        .for_each(|it| uncounted.enter_attempt(it));
                }
                replies.put(key, &Entry::Void)?;
            }
        }
        if is_finished && !replies.has_documents() {
            replies.put(Key::OF_BATCH, &Entry::Void)?;
        }
        if is_finished { replies.compact() } else { replies.sync() }.map(|()| uncounted)
    }
}
