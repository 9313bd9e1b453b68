//! Accumulates a reply, from one body or from the events of a stream.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::logprobs::Logprobs;
use super::{Ending, Fault, Question};
use crate::protocol::{Finish, Mode, Reply, Usage};

#[derive(Default)]
pub(crate) struct Draft {
    pub text: String,
    /// In order of arrival.
    calls: Vec<ToolCall>,
    pub logprobs: Logprobs,
    pub refusal: String,
    /// Kept only for servers that may put the answer in the reasoning.
    pub reasoning: String,
    pub ending: Option<Ending>,
    pub usage: Usage,
    pub id: Option<String>,
    pub model: Option<String>,
    /// The index of the block that the text ends in.
    block: Option<usize>,
    /// Whether a stream is in a message that is not the answer.
    pub is_in_commentary: bool,
    /// Whether a stream's end marker has come.
    pub closed: bool,
}

#[derive(Default)]
pub(crate) struct ToolCall {
    index: usize,
    /// Empty if the server gave none.
    name: String,
    pub arguments: String,
}

impl ToolCall {
    /// Notes the tool's name. A stream gives it with the first piece of the call.
    pub fn set_name(&mut self, name: &Value) {
        if self.name.is_empty() {
            self.name.extend(name.as_str());
        }
    }

    /// Whether it calls another tool than the one that was offered. Some models put a namespace
    /// before the name, as in `functions.Invoice`.
    fn is_of_another_tool(&self, question: &Question<'_>) -> bool {
        let name = self.name.rsplit('.').next().unwrap_or_default();
        question.mode() == Mode::Tool
            && !name.is_empty()
            && !name.eq_ignore_ascii_case(question.schema_name())
    }
}

impl Draft {
    pub fn with_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Notes the response's id and the model that wrote it, where they are given.
    pub fn name(&mut self, id: &Value, model: &Value) {
        for (value, place) in [(id, &mut self.id), (model, &mut self.model)] {
            if let Some(value) = value.as_str().filter(|value| !value.is_empty()) {
                *place = Some(value.to_owned());
            }
        }
    }

    /// The tool call with this index, which is added if it is new.
    pub fn call(&mut self, index: usize) -> &mut ToolCall {
        // Only nearby calls are interleaved, so searching the last few is enough and keeps the
        // total time linear.
        let mut recent = self.calls.iter().enumerate().rev().take(64);
        let at = recent.find(|(_, call)| call.index == index).map(|(at, _)| at);
        let at = at.unwrap_or_else(|| {
            self.calls.push(ToolCall { index, ..ToolCall::default() });
            self.calls.len() - 1
        });
        &mut self.calls[at]
    }

    /// Starts a block of text. JSON may continue from the last block, so nothing is put between
    /// them. Bare values get a line break, so that `1` and `2` do not become `12`.
    pub fn push_block(&mut self, text: &str) {
        let is_bare = self.text.len() < 1024 && !self.text.contains(['{', '[', '"']);
        if is_bare && self.text.ends_with(|c: char| !c.is_whitespace()) {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    /// Adds text to the block with this index, in a stream that does not announce its blocks.
    pub fn push_to_block(&mut self, index: usize, text: &str) {
        match self.block.replace(index) == Some(index) {
            true => self.text += text,
            false => self.push_block(text),
        }
    }

    /// Adds a tool call that came whole.
    pub fn push_call(&mut self, name: &Value, arguments: &str) {
        let name = name.as_str().unwrap_or_default().to_owned();
        self.calls.push(ToolCall { index: self.calls.len(), name, arguments: arguments.into() });
    }

    /// The arguments of the newest tool call, if it has this index.
    pub fn open_call(&mut self, index: usize) -> Option<&mut String> {
        self.calls.last_mut().filter(|call| call.index == index).map(|call| &mut call.arguments)
    }

    /// The arguments of the newest tool call.
    pub fn last_call(&mut self) -> &mut String {
        &mut self.call(self.calls.last().map_or(0, |call| call.index)).arguments
    }

    /// Ends the tool call with this index. One with no arguments streams no text.
    pub fn close_call(&mut self, index: usize) {
        if let Some(arguments) = self.open_call(index).filter(|text| text.is_empty()) {
            *arguments += "{}";
        }
    }

    /// Handles the `whole` reply that some streams send at their end. It repeats the streamed
    /// pieces, so it replaces them. If it contradicts them, that is an error.
    pub fn confirm(&mut self, whole: Self, mode: Mode) -> Result<(), Fault> {
        if !whole.refusal.is_empty() {
            self.refusal = whole.refusal;
        } else if whole.has_output() {
            let (pieces, repeated) = (self.answer(mode), whole.answer(mode));
            if !repeated.trim().starts_with(pieces.trim()) {
                let fault =
                    Fault::invalid_response("the stream's last message contradicts its pieces");
                return Err(fault.after_generating(self.usage));
            }
            if repeated.trim() != pieces.trim() {
                (self.text, self.calls) = (whole.text, whole.calls);
            }
        }
        Ok(())
    }

    pub fn has_output(&self) -> bool {
        !(self.text.is_empty() && self.calls.is_empty() && self.refusal.is_empty())
    }

    /// The part of the answer that a stream can show, since later events cannot change it.
    pub fn settled(&self, question: &Question<'_>) -> &str {
        match (question.mode(), self.calls.first()) {
            (Mode::Tool, Some(call)) if !call.is_of_another_tool(question) => &call.arguments,
            (Mode::Tool, _) => "",
            _ => &self.text,
        }
    }

    fn answer(&self, mode: Mode) -> String {
        match !self.calls.is_empty() && (mode == Mode::Tool || self.text.is_empty()) {
            // All calls are kept, so that the parser sees two answers rather than a chosen one.
            true => self.calls.iter().map(|call| &*call.arguments).collect::<Vec<_>>().join("\n"),
            false => self.text.clone(),
        }
    }

    /// LM Studio applies a grammar to a reasoning model's first words, and returns the resulting
    /// answer as reasoning. Real reasoning is prose, so it is never one JSON value from end to end.
    fn has_answer_as_reasoning(&self, mode: Mode) -> bool {
        matches!(mode, Mode::Native | Mode::Json)
            && matches!(self.ending, Some(Ending::Finished(Finish::Stop)))
            && self.answer(mode).trim().is_empty()
            && self.reasoning.trim_start().starts_with(['{', '['])
            && serde_json::from_str::<IgnoredAny>(&self.reasoning).is_ok()
    }

    pub fn into_reply(mut self, question: &Question<'_>) -> Result<Reply, Fault> {
        let mode = question.mode();
        // Wrap a call of another tool with its name, so that the parser refuses it and does not
        // take its arguments for the answer.
        for call in self.calls.iter_mut().filter(|call| call.is_of_another_tool(question)) {
            let name = Value::from(call.name.as_str());
            call.arguments = format!(r#"{{"name": {name}, "arguments": {}}}"#, call.arguments);
        }
        if self.has_answer_as_reasoning(mode) {
            self.text += &self.reasoning;
        }
        let answer = self.answer(mode);
        let mut reply = match self.ending {
            _ if !self.refusal.is_empty() => Reply::new(self.refusal, Finish::Refused),
            Some(Ending::Finished(finish)) => Reply::new(answer, finish),
            Some(Ending::Unlisted(reason)) if could_be_cut_unnoticed(&answer) => {
                let message = format!(
                    "the model stopped with the unknown reason `{reason}`, so its answer may be cut short"
                );
                return Err(Fault::invalid_response(message).after_generating(self.usage));
            }
            Some(Ending::Malformed) => {
                Reply { malformed: true, ..Reply::new(answer, Finish::Unknown) }
            }
            Some(Ending::Failed(kind, message)) => {
                return Err(Fault::permanent(kind, message).after_generating(self.usage));
            }
            // The parser then refuses a value that is still open.
            Some(Ending::Unlisted(_)) | None => Reply::new(answer, Finish::Unknown),
        };
        (reply.usage, reply.response_id, reply.model) = (self.usage, self.id, self.model);
        Ok(if self.logprobs.is_empty() { reply } else { reply.with_tokens(self.logprobs) })
    }
}

/// Whether the answer would look whole even if it was cut short. A bare `12` may be the start of
/// `1234`, and two values in a row may be the first of many.
fn could_be_cut_unnoticed(answer: &str) -> bool {
    let Some(start) = answer.find(['{', '[']) else { return !answer.trim_start().starts_with('"') };
    let values = serde_json::Deserializer::from_str(&answer[start..]).into_iter::<IgnoredAny>();
    values.take(2).flatten().count() == 2
}
