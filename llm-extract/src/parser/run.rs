//! The steps of one parse: admit the reply, choose the answer, read it, and run the rules.

use super::answer::{self, Answer};
use super::target::{Notes, Target};
use super::{Parser, failures};
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::json::{Finder, Tape, Tree, tokenize};
use crate::protocol::Finish;
use crate::report::{FailureKind, Repair};
use crate::schema::Form;

impl Parser {
    /// `finder` has read some of `text` already. `capture` asks for the answer as JSON.
    pub(super) fn run(
        &self,
        text: &str,
        finish: Finish,
        finder: Option<Finder>,
        capture: bool,
        target: &mut dyn Target,
    ) -> Result<Notes, Failure> {
        let run = || {
            self.admit(text, finish)?;
            let mut finder = finder.unwrap_or_else(|| self.finder(text));
            finder.advance(text, true);
            let mut sequence = None;
            let (answer, repairs) =
                answer::choose(self, text, finish, &finder, target.shape(), &mut sequence)?;
            self.read(text, &answer, repairs, capture, target)
        };
        run().map_err(|failure| self.sign(failure, text))
    }

    pub(super) fn run_strict(text: &str, target: &mut dyn Target) -> Result<Notes, Failure> {
        let mut parser = Self::new().coerce(false);
        parser.options.strict = true;
        let mut run = || {
            parser.admit(text, Finish::Stop)?;
            let (tape, result) = tokenize(text, parser.options.max_depth);
            failures::strict(text, &tape, result, &parser)?;
            parser.read(text, &Answer::Tape { tape: &tape, root: 0 }, Vec::new(), false, target)
        };
        run().map_err(|failure| parser.sign(failure, text))
    }

    pub(super) fn finder(&self, text: &str) -> Finder {
        let mut finder = Finder::new(self.options.max_depth);
        finder.tape = Tape::sized_for(text);
        finder
    }

    /// The checks that come before any parsing.
    pub(super) fn admit(&self, text: &str, finish: Finish) -> Result<(), Failure> {
        match finish {
            Finish::Length => {
                Err(Failure::new(FailureKind::Truncated, "the reply was cut off at the token cap"))
            }
            Finish::Refused => {
                Err(Failure::new(FailureKind::Refused, "the model or a filter declined"))
            }
            _ if text.len() > self.max_bytes => {
                let message =
                    format!("the reply is longer than the limit of {} bytes", self.max_bytes);
                Err(Failure::new(FailureKind::TooLarge, message))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    pub(super) fn sign(&self, mut failure: Failure, text: &str) -> Failure {
        text.clone_into(&mut failure.0.raw);
        failure.0.issues_shown = self.issues_shown;
        failure
    }

    /// Whether the type was asked for under the key `value`.
    pub(super) fn is_wrapped(&self, target: &dyn Target) -> bool {
        self.options.form != Form::Free && target.described().is_wrapped(self.options.form)
    }

    /// Reads the chosen answer, and then runs the business rules.
    pub(super) fn read(
        &self,
        text: &str,
        answer: &Answer<'_>,
        mut repairs: Vec<Repair>,
        capture: bool,
        target: &mut dyn Target,
    ) -> Result<Notes, Failure> {
        let wrapped = self.is_wrapped(target);
        let mut reader = answer.reader(text, self);
        reader.captured = capture.then_some(Tree::Null);
        answer.read(&mut reader, wrapped, &mut |reader, node| target.read(reader, node));
        let Some(mut verdict) = (reader.faults == 0).then(|| target.rules()).flatten() else {
            return Err(failures::mismatch(reader));
        };
        if reader.has_converted && target.described().has_converted_rules {
            // Those values are gone by now, so they are read once more.
            let mut again = answer.reader(text, self);
            again.verdict = Some(Ok(()));
            answer.read(&mut again, wrapped, &mut |reader, node| target.read(reader, node));
            verdict = again.verdict.unwrap_or(Ok(())).and(verdict);
        }
        verdict.map_err(|rejection| Failure::rejected(rejection, target.take()))?;
        let json = reader.captured.map(|tree| match self.options.form.is_lowered() {
            true => target.described().document.raise_root(&tree).to_string(),
            false => tree.to_string(),
        });
        repairs.append(&mut reader.repairs);
        repairs.sort_by_key(|repair| repair.span.start);
        let grounding = Grounding { checked: self.source.is_some(), spans: reader.spans };
        Ok(Notes { repairs, grounding, json: json.unwrap_or_default() })
    }
}
