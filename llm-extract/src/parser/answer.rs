//! Decides what in a reply is the answer: a JSON value, a run of objects, a call in a model's own
//! markup, a scalar or a bare word.

use std::ops::Range;

use super::candidates::Candidates;
use super::failures::Objection;
use super::harmless::Harmless;
use super::{Parser, bare, noise};
use crate::json::{
    Call, Candidate, Cause, Doc, Fault, Finder, Kind, Tape, calls, log_skipped, tokenize, trimmed,
};
use crate::output::Expected;
use crate::protocol::Finish;
use crate::read::{Node, Note, Reader, read_embedded};
use crate::report::{Repair, RepairKind};
use crate::schema::VALUE;

pub(super) enum Answer<'a> {
    Tape {
        tape: &'a Tape,
        root: usize,
    },
    /// JSON that was built from a part of the reply, such as a bare word or a tool call in markup.
    Text {
        json: String,
        span: Range<usize>,
        repair: Option<RepairKind>,
    },
}

impl<'a> Answer<'a> {
    #[inline]
    pub fn doc(&self, text: &'a str) -> Doc<'a> {
        match self {
            Self::Tape { tape, .. } => tape.doc(text),
            Self::Text { .. } => Doc::empty(text),
        }
    }

    /// Where it is in the reply.
    pub fn span(&self, text: &str) -> Range<usize> {
        match self {
            Self::Tape { tape, root } => tape.doc(text).span(*root),
            Self::Text { span, .. } => span.clone(),
        }
    }

    /// Reads the answer with `read`, and returns the index of its root token. `wrapped` says that
    /// the model was asked to put the value under the key `value`.
    pub fn read(
        &self,
        reader: &mut Reader<'_>,
        wrapped: bool,
        read: &mut dyn FnMut(&mut Reader<'_>, Node),
    ) -> usize {
        let mut unwrapped = |reader: &mut Reader<'_>, node: Node| {
            let (doc, root) = (reader.doc, node.index());
            let key = (wrapped && doc.kind(root) == Kind::Object).then(|| doc.only_child(root));
            match key.flatten().filter(|&key| doc.raw(key) == VALUE) {
                Some(key) => {
                    reader.notes.add(root, Note::Inside(key + 1));
                    read(reader, node.moved(key + 1));
                }
                None => read(reader, node),
            }
        };
        match self {
            Self::Tape { root, .. } => {
                unwrapped(reader, Node::root(*root));
                reader.refuse_leak(*root);
                *root
            }
            Self::Text { json, span, repair } => {
                let inner = read_embedded(
                    reader,
                    json,
                    span.clone(),
                    Node::root(0),
                    *repair,
                    &mut unwrapped,
                );
                inner.into_iter().for_each(|inner| reader.notes.add(0, Note::Decoded(inner)));
                0
            }
        }
    }
}

/// A reply that the finder has read to its end.
pub(super) struct Search<'a, 't> {
    pub parser: &'t Parser,
    pub text: &'t str,
    pub finish: Finish,
    pub finder: &'a Finder,
    pub expected: &'t dyn Expected,
    pub harmless: &'t Harmless<'t>,
}

impl<'a> Search<'a, '_> {
    /// Chooses the answer. On entry, `repairs` has the repairs of all the values in the reply. On
    /// return, it has those of the answer and of the text around it. If several objects are read as
    /// one list, `sequence` holds that list's tape.
    pub fn choose(
        &self,
        repairs: &mut Vec<Repair>,
        sequence: &'a mut Option<Tape>,
    ) -> Result<Answer<'a>, Objection> {
        let Self { text, finder, .. } = *self;
        let candidates = Candidates::new(text, finder, self.expected);
        if let Some(only) = candidates.evident() {
            return Ok(self.json(std::slice::from_ref(only), repairs, sequence));
        }
        // The whole reply may be one JSON string that contains what looks like values or reasoning,
        // so try that first.
        if let Some(answer) = self.scalar(0..text.len()) {
            return Ok(self.logged(answer, &[], repairs));
        }
        let [outline, items] = self.harmless.outlines();
        let bare = |(json, span)| Answer::Text { json, span, repair: Some(RepairKind::BareAnswer) };
        if let Some(label) = bare::lone_label(text, outline) {
            return Ok(self.logged(bare(label), &[], repairs));
        }
        let fatal = finder.fatal(text);
        if let Some(fault) = fatal.filter(|fault| fault.cause == Cause::TooDeep) {
            return Err(Objection::Fault(fault));
        }
        if finder.open_reasoning().is_some() && self.finish == Finish::Unknown {
            return Err(Objection::Fault(Fault { cause: Cause::Open, at: text.len() }));
        }
        // A broken value ends the search, unless it may be inside a string that is the answer. In
        // that case a quote comes before any bracket.
        let start = finder.reasoning.last().map_or(0, |block| block.end);
        let is_string = text[start..].matches(['"', '{', '[']).next() == Some("\"");
        fatal.filter(|_| !is_string).map_or(Ok(()), |fault| Err(Objection::Fault(fault)))?;
        let open = finder.open_reasoning().map(|start| start..text.len());
        let reasoning = || finder.reasoning.iter().cloned().chain(open.clone());
        let plain = noise::plain(text, reasoning().collect(), self.harmless);
        // Without its tags, a call of one argument would look like a scalar.
        let all = trimmed(&plain, 0..plain.len());
        if let Some(answer) = self.scalar(all).filter(|_| finder.arguments.is_empty()) {
            return Ok(self.logged(answer, &finder.reasoning, repairs));
        }
        fatal.map_or(Ok(()), |fault| Err(Objection::Fault(fault)))?;
        let chosen = candidates.choose(outline, items)?;
        if let Some(answer) =
            self.markup_call(chosen.first().map(|rival| candidates.span(rival)))?
        {
            return Ok(self.logged(answer, &finder.reasoning, repairs));
        }
        let values = finder.values.iter().map(|value| candidates.span(value));
        let prose = match outline.is_bare() && !finder.values.is_empty() {
            true => noise::plain(text, reasoning().chain(values).collect(), self.harmless),
            false => plain,
        };
        if let Some(first) = chosen.first() {
            let rival = bare::rival(&prose, outline, text, candidates.span(first));
            return rival.map_or_else(|| Ok(self.json(chosen, repairs, sequence)), Err);
        }
        let answer = match self.encoded(&prose) {
            Some(answer) => answer,
            None => bare(
                bare::read(&prose, self.harmless)
                    .map_err(|objection| candidates.damage(outline).unwrap_or(objection))?,
            ),
        };
        Ok(self.logged(answer, &finder.reasoning, repairs))
    }

    /// Makes the answer from one value, or from several consecutive objects that are read as a
    /// list.
    fn json(
        &self,
        values: &[Candidate],
        repairs: &mut Vec<Repair>,
        sequence: &'a mut Option<Tape>,
    ) -> Answer<'a> {
        let (tape, first, last) = (&self.finder.tape, &values[0], &values[values.len() - 1]);
        let doc = tape.doc(self.text);
        let span = doc.span(first.root).start..doc.span(last.root).end;
        let tokens = first.root..doc.after(last.root);
        repairs.truncate(last.repairs.end);
        repairs.drain(..first.repairs.start);
        log_skipped(self.text, span.clone(), &self.finder.reasoning, repairs);
        if values.len() == 1 {
            return Answer::Tape { tape, root: first.root };
        }
        repairs.push(Repair { kind: RepairKind::Sequence, span: span.clone() });
        Answer::Tape { tape: sequence.insert(tape.list_of(tokens, span)), root: 0 }
    }

    /// Logs the text around an answer that is not one of the JSON values that were found.
    fn logged(
        &self,
        answer: Answer<'a>,
        reasoning: &[Range<usize>],
        repairs: &mut Vec<Repair>,
    ) -> Answer<'a> {
        repairs.clear();
        log_skipped(self.text, answer.span(self.text), reasoning, repairs);
        answer
    }

    /// If the reply has a tool call in markup, returns its arguments. `rival` is the span of any
    /// JSON answer outside the call, which makes the reply ambiguous.
    fn markup_call(&self, rival: Option<Range<usize>>) -> Result<Option<Answer<'a>>, Objection> {
        let calls = calls(self.text, &self.finder.arguments, self.parser.limits.depth);
        let mut calls = calls.map_err(Objection::Fault)?.into_iter();
        let Some(Call { opener, json, span }) = calls.next() else { return Ok(None) };
        if !self.parser.options.coerce {
            return Err(Objection::Fault(Fault { cause: Cause::Call, at: span.start }));
        }
        // Where a list is wanted, the same call again may be a second item.
        let is_repeat =
            |call: &Call| call.opener == opener && call.json == json && !self.expected.is_list();
        match calls.find(|call| !is_repeat(call)).map(|second| second.span).or(rival) {
            Some(second) => Err(Objection::Ambiguous(span, second)),
            None => Ok(Some(Answer::Text { json, span, repair: Some(RepairKind::Envelope) })),
        }
    }

    /// A quoted string that holds JSON, if the reply has no other JSON.
    fn encoded(&self, prose: &str) -> Option<Answer<'a>> {
        let span = prose.find('"')?..prose.rfind('"')? + 1;
        let is_alone = self.finder.values.is_empty() && self.finder.broken.is_empty();
        (is_alone && prose[span.start + 1..].starts_with(['{', '['])).then(|| self.scalar(span))?
    }

    /// The answer, if `span` of the text is one valid JSON string, number or constant.
    fn scalar(&self, span: Range<usize>) -> Option<Answer<'a>> {
        let span = trimmed(self.text, span);
        let json = &self.text[span.clone()];
        if !json.starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '"' | '-')) {
            return None;
        }
        let (tape, result) = tokenize(json, self.parser.limits.depth);
        result.ok().filter(|()| tape.repairs.is_empty())?;
        Some(Answer::Text { json: json.to_owned(), span, repair: None })
    }
}
