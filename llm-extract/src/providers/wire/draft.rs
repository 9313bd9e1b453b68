//! A reply as it is gathered, from one body or from the events of a stream.

use super::fault::Fault;
use crate::protocol::{Finish, Mode, ModelErrorKind, Reply, Usage};

/// What a provider's stop reason means.
pub(crate) enum Ending {
    Finished(Finish),
    /// The provider disowns the generation, and advises sending the request again.
    Malformed,
    /// There is no usable answer, for the reason given.
    Failed(ModelErrorKind, String),
}

impl Ending {
    pub fn unknown(reason: &str) -> Self {
        Self::Failed(ModelErrorKind::Api, format!("the model stopped with the reason `{reason}`"))
    }
}

#[derive(Default)]
pub(crate) struct Draft {
    pub text: String,
    /// Each tool call's index and arguments, in order of arrival.
    calls: Vec<(usize, String)>,
    pub refusal: String,
    pub ending: Option<Ending>,
    pub usage: Usage,
    pub request_id: Option<String>,
    /// Whether a stream's end marker has come.
    pub closed: bool,
}

impl Draft {
    /// The arguments so far of the tool call with this index.
    pub fn arguments(&mut self, index: usize) -> &mut String {
        // Calls interleave only with their neighbours, and a bound keeps the search linear.
        let mut recent = self.calls.iter().enumerate().rev().take(64);
        let at = recent.find(|(_, call)| call.0 == index).map(|(at, _)| at);
        let at = at.unwrap_or_else(|| {
            self.calls.push((index, String::new()));
            self.calls.len() - 1
        });
        &mut self.calls[at].1
    }

    /// Starts a block of text. JSON may run on from the last one, but `1` and `2` are not `12`.
    pub fn push_block(&mut self, text: &str) {
        let is_bare = self.text.len() < 1024 && !self.text.contains(['{', '[', '"']);
        if is_bare && self.text.ends_with(|c: char| !c.is_whitespace()) {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    /// Adds a tool call that came whole.
    pub fn push_call(&mut self, arguments: &str) {
        self.calls.push((self.calls.len(), arguments.to_owned()));
    }

    /// The arguments of the newest tool call, if it has this index.
    pub fn open_call(&mut self, index: usize) -> Option<&mut String> {
        self.calls.last_mut().filter(|call| call.0 == index).map(|call| &mut call.1)
    }

    pub fn has_output(&self) -> bool {
        !(self.text.is_empty() && self.calls.is_empty() && self.refusal.is_empty())
    }

    /// The part of the answer that nothing to come can change.
    pub fn settled(&self, mode: Mode) -> &str {
        match mode {
            Mode::Tool => self.calls.first().map_or("", |call| &call.1),
            _ => &self.text,
        }
    }

    pub fn into_reply(self, mode: Mode) -> Result<Reply, Fault> {
        let (finish, malformed) = match self.ending {
            _ if !self.refusal.is_empty() => (Finish::Refused, false),
            Some(Ending::Finished(finish)) => (finish, false),
            Some(Ending::Malformed) => (Finish::Unknown, true),
            Some(Ending::Failed(kind, message)) => {
                return Err(Fault::lasting(kind, message).after_generating(self.usage));
            }
            None => (Finish::Unknown, false),
        };
        let text = if !self.refusal.is_empty() {
            self.refusal
        } else if !self.calls.is_empty() && (mode == Mode::Tool || self.text.is_empty()) {
            // All calls are kept, so that the parser sees two answers rather than a chosen one.
            self.calls.into_iter().map(|call| call.1).collect::<Vec<_>>().join("\n")
        } else {
            self.text
        };
        let mut reply = Reply::new(text, finish).with_usage(self.usage);
        reply.malformed = malformed;
        reply.request_id = self.request_id;
        Ok(reply)
    }
}
