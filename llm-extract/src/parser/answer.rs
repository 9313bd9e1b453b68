//! Decides what in a reply is the answer: a JSON value, a run of objects, a scalar or a bare word.

use std::ops::Range;

use super::candidates::Candidates;
use super::{Parser, bare, failures, noise};
use crate::failure::Failure;
use crate::json::{Cause, Doc, Finder, Kind, Tape, tokenize};
use crate::output::Expected;
use crate::protocol::Finish;
use crate::read::{Node, Note, Reader};
use crate::report::{Repair, RepairKind};
use crate::schema::VALUE;

pub(super) enum Answer<'a> {
    Tape {
        tape: &'a Tape,
        root: usize,
    },
    /// JSON that stands for a part of the reply.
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

    /// Returns the token that was read as the root. `wrapped` says that the type was asked for
    /// under the key `value`.
    pub fn read(
        &self,
        reader: &mut Reader<'_>,
        wrapped: bool,
        read: &mut dyn FnMut(&mut Reader<'_>, Node),
    ) -> usize {
        match self {
            Self::Tape { root, .. } => {
                let doc = reader.doc;
                let key = (wrapped && doc.kind(*root) == Kind::Object)
                    .then(|| doc.only_child(*root))
                    .flatten();
                let root = key.filter(|&key| doc.raw(key) == VALUE).map_or(*root, |key| key + 1);
                read(reader, Node::root(root));
                root
            }
            Self::Text { json, span, repair } => {
                if let Some(inner) = reader.within(json, span.clone(), Node::root(0), *repair, read)
                {
                    reader.notes.add(0, Note::Decoded(inner));
                }
                0
            }
        }
    }
}

/// The answer, and the repairs that finding it took. `sequence` holds a tape if one is built.
pub(super) fn choose<'a>(
    parser: &Parser,
    text: &str,
    finish: Finish,
    finder: &'a Finder,
    expected: &dyn Expected,
    sequence: &'a mut Option<Tape>,
) -> Result<(Answer<'a>, Vec<Repair>), Failure> {
    let candidates = Candidates::new(text, finder, expected);
    if let Some(found) = candidates.evident() {
        let mut repairs = finder.tape.repairs[found.repairs.clone()].to_vec();
        noise::log(text, candidates.span(found), &finder.reasoning, &mut repairs);
        return Ok((Answer::Tape { tape: &finder.tape, root: found.root }, repairs));
    }
    // A string may hold what looks like values or reasoning, so it is tried on the text as it is.
    if let Some(found) = scalar(text, 0..text.len(), finder, parser) {
        return Ok(found);
    }
    let fatal = finder.fatal(text);
    if let Some(fault) = fatal.filter(|fault| fault.cause == Cause::TooDeep) {
        return Err(failures::fault(text, fault, finish, parser));
    }
    if finder.open_reasoning().is_some() && finish == Finish::Unknown {
        return Err(failures::cut_off(text));
    }
    let mut plain = noise::Plain::new(text, finder);
    if let Some(found) = scalar(text, plain.span(), finder, parser) {
        return Ok(found);
    }
    if let Some(fault) = fatal {
        return Err(failures::fault(text, fault, finish, parser));
    }
    let [outline, items] = expected.outlines();
    let chosen = candidates
        .choose(&outline, &items)
        .map_err(|objection| objection.failure(text, finish, parser))?;
    if outline.is_bare() {
        finder.values.iter().for_each(|found| plain.blank(candidates.span(found)));
    }
    let (Some(first), Some(last)) = (chosen.first(), chosen.last()) else {
        if let Some(found) =
            encoded(plain.text(), finder).and_then(|span| scalar(text, span, finder, parser))
        {
            return Ok(found);
        }
        let (json, span) = bare::read(plain.text(), &outline).map_err(|objection| {
            candidates.damage(&outline).unwrap_or(objection).failure(text, finish, parser)
        })?;
        let mut repairs = Vec::new();
        noise::log(text, span.clone(), &finder.reasoning, &mut repairs);
        return Ok((Answer::Text { json, span, repair: Some(RepairKind::BareAnswer) }, repairs));
    };
    let span = candidates.span(first).start..candidates.span(last).end;
    if let Some(objection) = bare::rival(plain.text(), &outline, text, span.clone()) {
        return Err(objection.failure(text, finish, parser));
    }
    let mut repairs = finder.tape.repairs[first.repairs.start..last.repairs.end].to_vec();
    noise::log(text, span.clone(), &finder.reasoning, &mut repairs);
    if chosen.len() == 1 {
        return Ok((Answer::Tape { tape: &finder.tape, root: first.root }, repairs));
    }
    repairs.push(Repair { kind: RepairKind::Sequence, span: span.clone() });
    let tokens = first.root..finder.tape.doc(text).after(last.root);
    Ok((
        Answer::Tape { tape: sequence.insert(finder.tape.list_of(tokens, span)), root: 0 },
        repairs,
    ))
}

/// Where a string of JSON may be in prose that holds no other JSON.
fn encoded(prose: &str, finder: &Finder) -> Option<Range<usize>> {
    let span = prose.find('"')?..prose.rfind('"')? + 1;
    let is_alone = finder.values.is_empty() && finder.broken.is_empty();
    (is_alone && prose[span.start + 1..].starts_with(['{', '['])).then_some(span)
}

/// The answer, if `span` of the text is one sound JSON string, number or constant.
fn scalar(
    text: &str,
    span: Range<usize>,
    finder: &Finder,
    parser: &Parser,
) -> Option<(Answer<'static>, Vec<Repair>)> {
    let is_whole = span.len() == text.len();
    let span = noise::trimmed(text, span);
    let json = &text[span.clone()];
    if !json.starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '"' | '-')) {
        return None;
    }
    let (tape, result) = tokenize(json, parser.limits.depth);
    result.ok().filter(|()| tape.repairs.is_empty())?;
    let mut repairs = Vec::new();
    noise::log(text, span.clone(), if is_whole { &[] } else { &finder.reasoning }, &mut repairs);
    Some((Answer::Text { json: json.to_owned(), span, repair: None }, repairs))
}
