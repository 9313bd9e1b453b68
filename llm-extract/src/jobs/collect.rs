//! Stores a job's results, joined to its requests by id.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};

use serde_json::value::RawValue;

use super::{Job, Jobs};
use crate::driver::Spend;
use crate::protocol::Usage;
use crate::store::log::in_file;
use crate::store::replies::{Entry, Key};
use crate::sync::lock;

/// The best result that a request has received so far. Of two equally good ones, the first is kept.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Got {
    Nothing,
    Error,
    Reply,
}

impl Jobs {
    /// Stores the job's results. If `has_run`, a request with no result counts as unanswered.
    /// Otherwise it counts as never tried.
    pub(super) fn collect(&self, job: &Job, has_run: bool) -> io::Result<()> {
        let path = job.file("results");
        let lines = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            file => {
                Some(BufReader::new(file.map_err(|error| in_file(&path, &error))?).split(b'\n'))
            }
        };
        let mut got: HashMap<_, _> =
            job.keys()?.into_iter().map(|key| (key, Got::Nothing)).collect();
        let (mut replies, mut unmatched) = (lock(&self.replies), 0_usize);
        for line in lines.into_iter().flatten() {
            let line = String::from_utf8(line.map_err(|error| in_file(&path, &error))?)
                .unwrap_or_default();
            let line = line.trim_start_matches('\u{feff}').trim();
            let peek = self.backend.lines.peek(line).and_then(|(id, answer)| {
                let key = Key::parse(id.strip_suffix(&job.name)?.strip_suffix('-')?)?;
                Some((key, got.get_mut(&key)?, answer))
            });
            let Some((key, best, answer)) = peek else {
                unmatched += usize::from(!line.is_empty());
                continue;
            };
            let this = if answer.is_ok() { Got::Reply } else { Got::Error };
            if this > *best {
                *best = this;
                let line = if this == Got::Reply {
                    line.to_owned()
                } else {
                    self.backend.lines.hide(line.to_owned())
                };
                let entry = RawValue::from_string(line).map_or(Entry::Absent, Entry::Line);
                replies.put(key, &entry)?;
                let usage = answer.map_or_else(|error| error.generated, |reply| Some(reply.usage));
                usage.into_iter().for_each(|usage| self.ceilings.charge(self.spend(job, usage)));
            }
        }
        if unmatched > 0 {
            tracing::warn!(
                job = job.name,
                unmatched,
                "some lines of a job's results answer none of its requests"
            );
            // If nothing matches, this is probably another job's file or an unknown format, and not
            // a provider that answered nothing.
            if got.values().all(|got| *got == Got::Nothing) && unmatched > 1 {
                let message =
                    format!("none of its {unmatched} lines answers a request of {}", job.name);
                return Err(in_file(&path, &io::Error::new(ErrorKind::InvalidData, message)));
            }
        }
        let mut absent = got.into_iter().filter(|(_, got)| has_run && *got == Got::Nothing);
        absent.try_for_each(|(key, _)| replies.put(key, &Entry::Absent))?;
        replies.sync()
    }

    fn spend(&self, job: &Job, usage: Usage) -> Spend {
        match usage == Usage::default() {
            true => job.booking.most.per_call(),
            false => Spend::of_call(usage, self.backend.prices),
        }
    }
}
