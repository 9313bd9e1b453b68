//! Turns a response's bytes into a reply, whole or as they arrive.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::framing::Frames;
use super::surrogates::Surrogates;
use super::{Cut, Draft, Fault, Question, check, tokens};
use crate::protocol::Reply;

pub(crate) struct ResponseReader<'a> {
    question: &'a Question<'a>,
    draft: Draft,
    frames: Frames,
    surrogates: Surrogates,
}

impl<'a> ResponseReader<'a> {
    pub fn new(question: &'a Question<'a>) -> Self {
        let frames = Frames::new(question.format.framing());
        Self { question, draft: Draft::default(), frames, surrogates: Surrogates::default() }
    }

    /// Reads a whole body that came with a 200.
    pub fn read_body(&mut self, body: &[u8]) -> Result<(), Fault> {
        self.question.format.read_body(body, self.question, &mut self.draft)
    }

    /// Reads more of a stream. After each event, `show` is given the answer so far.
    pub fn read_stream(&mut self, bytes: &[u8], mut show: impl FnMut(&str)) -> Result<(), Fault> {
        self.frames.push(bytes);
        while !self.is_closed()
            && let Some(event) = self.frames.next()?
        {
            self.read_event(&event)?;
            show(self.draft.settled(self.question));
        }
        Ok(())
    }

    /// Whether the stream's end marker has come.
    pub fn is_closed(&self) -> bool {
        self.draft.closed
    }

    /// Ends a stream. `broken` is the fault, if the connection broke. A reply whose stop reason has
    /// come is kept even then, since only its usage can be missing.
    pub fn end_stream(&mut self, broken: Option<Fault>) -> Result<(), Fault> {
        self.frames.close();
        while !self.is_closed()
            && let Some(event) = self.frames.next()?
        {
            let is_cut = serde_json::from_slice::<IgnoredAny>(&event).is_err();
            if !is_cut || event.trim_ascii() == b"[DONE]" {
                self.read_event(&event)?;
            }
        }
        let stray: Value = serde_json::from_slice(&self.frames.stray).unwrap_or_default();
        check(&stray["error"], self.question.mode())?;
        if self.surrogates.is_holding() {
            Err(Fault::half_a_character())
        } else if self.is_closed() || self.draft.ending.is_some() {
            Ok(())
        } else {
            Err(broken
                .unwrap_or_else(|| Fault::cut(Cut::Broke, "the stream ended before the reply did")))
        }
    }

    fn read_event(&mut self, event: &[u8]) -> Result<(), Fault> {
        match event.trim_ascii() {
            b"" => {}
            // OpenAI's end marker, which gateways add to the other formats too.
            b"[DONE]" => self.draft.closed = true,
            event => {
                let event = self.surrogates.join(event)?;
                self.question.format.read_event(&event, self.question, &mut self.draft)?;
            }
        }
        Ok(())
    }

    /// Builds the reply. Some errors become a reply too, since they only say how a generation
    /// ended, such as at its cap.
    pub fn finish(mut self, outcome: Result<(), Fault>) -> Result<Reply, Fault> {
        match outcome {
            Ok(()) => tokens::check_input(self.question, self.draft.usage)?,
            Err(Fault { generation: Some(generation), .. }) => {
                let (ending, text) = *generation;
                self.draft.ending = Some(ending);
                self.draft.confirm(Draft::with_text(text), self.question.mode())?;
            }
            Err(fault) if self.draft.has_output() => {
                return Err(fault.after_generating(self.draft.usage));
            }
            Err(fault) => return Err(fault),
        }
        self.draft.into_reply(self.question)
    }
}
