//! The steps of one parse: check the finish reason and the size, choose the answer, read it, and
//! run the rules.

use super::answer::{Answer, Search};
use super::failures::Objection;
use super::harmless::Harmless;
use super::remarks::Remarks;
use super::target::{Findings, Target};
use super::{Against, Parser, call, failures};
use crate::failure::Failure;
use crate::grounding::Grounding;
use crate::json::{Doc, Finder, Tape, Tree, tokenize};
use crate::output::Expected;
use crate::protocol::Finish;
use crate::read::{Chosen, Issues, Notes, Reader, evidence};
use crate::report::{Doubt, FailureKind, Path, Repair};
use crate::schema::Form;

impl Parser {
    /// Parses a reply. A stream passes its `finder`, which has already scanned some of `text`.
    pub(super) fn run(
        &self,
        text: &str,
        finish: Finish,
        finder: Option<Finder>,
        target: &mut dyn Target,
    ) -> Result<Findings, Failure> {
        let run = || {
            self.admit(text, finish)?;
            let mut finder = finder.unwrap_or_else(|| self.finder(text));
            finder.advance(text, true);
            let (mut repairs, mut sequence) = (std::mem::take(&mut finder.tape.repairs), None);
            let expected = target.expected();
            let harmless = &Harmless::new(expected);
            let search = Search { parser: self, text, finish, finder: &finder, expected, harmless };
            let failure = |objection: Objection| objection.failure(text, finish, self);
            let answer = search.choose(&mut repairs, &mut sequence).map_err(failure)?;
            let remarks = Remarks::find(answer.doc(text), answer.span(text), &repairs, harmless);
            self.read(text, &answer, repairs, &remarks.map_err(failure)?, target)
        };
        run().map_err(|failure| self.sign(failure, text))
    }

    pub(super) fn run_strict(
        mut self,
        text: &str,
        target: &mut dyn Target,
    ) -> Result<Findings, Failure> {
        (self.options.strict, self.options.coerce) = (true, false);
        let mut run = || {
            self.admit(text, Finish::Stop)?;
            let (tape, result) = tokenize(text, self.limits.depth);
            failures::strict(text, &tape, result, &self)?;
            let answer = Answer::Tape { tape: &tape, root: 0 };
            self.read(text, &answer, Vec::new(), &Remarks::default(), target)
        };
        run().map_err(|failure| self.sign(failure, text))
    }

    #[inline]
    pub(super) fn finder(&self, text: &str) -> Finder {
        Finder::new(self.limits.depth, Tape::sized_for(text))
    }

    /// The checks that come before any parsing.
    pub(super) fn admit(&self, text: &str, finish: Finish) -> Result<(), Failure> {
        self.checked_locale()?;
        match finish {
            Finish::Length => {
                Err(Failure::new(FailureKind::Truncated, "the reply was cut off at the token cap"))
            }
            Finish::Refused => {
                Err(Failure::new(FailureKind::Refused, "the model or a filter declined"))
            }
            _ if text.len() > self.limits.bytes => {
                let message =
                    format!("the reply is longer than the limit of {} bytes", self.limits.bytes);
                Err(Failure::new(FailureKind::TooLarge, message))
            }
            _ => Ok(()),
        }
    }

    /// Adds the reply to a failure, and the limit on how many of its issues are shown.
    #[cold]
    pub(crate) fn sign(&self, failure: Failure, text: &str) -> Failure {
        failure.with_raw(text).showing_issues(self.limits.issues_shown)
    }

    /// Whether the type was asked for under the key `value`.
    pub(super) fn is_wrapped(&self, expected: &dyn Expected) -> bool {
        let form = self.options.form;
        form != Form::Free && expected.described().graph.is_wrapped_in(form)
    }

    fn searched(&self) -> Option<&Against> {
        self.source.as_deref().filter(|against| against.is_searched)
    }

    /// Makes a reader. If any value will be searched for in the source, the reader records what
    /// that search needs.
    #[inline]
    pub(super) fn reader<'a>(&'a self, doc: Doc<'a>, expected: &dyn Expected) -> Reader<'a> {
        let mut reader = Reader::new(doc, self.options, self.limits);
        reader.source = self.source.as_ref().map(|against| &against.source);
        reader.notes.are_for_grounding = self.source.as_ref().is_some_and(|against| {
            let described = expected.described();
            described.has_grounded
                || !described.example_values.is_empty()
                || !against.example_values.is_empty()
        });
        reader
    }

    /// Searches the source for the answer's values, and returns their spans and doubts. A required
    /// value that is not found is added to `issues`.
    pub(super) fn ground(
        &self,
        chosen: &Chosen,
        expected: &dyn Expected,
        issues: &mut Issues,
    ) -> (Grounding, Vec<Doubt>) {
        let Some(against) = self.searched() else { return Default::default() };
        let source = against.source.clone().locale(self.checked_locale().unwrap_or_default());
        let described = expected.described();
        let (grounding, mut doubts) =
            evidence::ground(&source, &described.graph, &chosen.leaves, issues);
        let examples = [&described.example_values, &against.example_values];
        doubts.extend(evidence::copied_examples(&source, &chosen.leaves, examples));
        (grounding, doubts)
    }

    /// Reads the chosen answer, looks for it in the source, and then runs the business rules.
    pub(super) fn read(
        &self,
        text: &str,
        answer: &Answer<'_>,
        mut repairs: Vec<Repair>,
        remarks: &Remarks,
        target: &mut dyn Target,
    ) -> Result<Findings, Failure> {
        let (doc, wrapped) = (answer.doc(text), self.is_wrapped(target.expected()));
        let mut reader = self.reader(doc, target.expected());
        reader.notes.are_for_grounding |= remarks.has_prose() && reader.source.is_some();
        let mut is_read = false;
        let root = answer
            .read(&mut reader, wrapped, &mut |reader, node| is_read = target.read(reader, node));
        let Reader { mut issues, mut coercions, notes, conversions, source, .. } = reader;
        if let Some(name) = &self.call_name {
            let issue = call::misnamed(name, &coercions.calls, text, answer.span(text), &repairs);
            if issue.is_some() {
                issues.add(issue.filter(|_| issues.has_room()).map(|it| (Path::default(), it)));
            }
        }

        let (mut grounding, mut doubts) = (Grounding::empty(self.searched().is_some()), Vec::new());
        let (mut notes, mut tree) = (Some(notes), None);
        let is_remarked = !remarks.is_empty() || notes.as_ref().is_some_and(Notes::have_remarks);
        if let Some(notes) = notes
            .take_if(|it| it.are_for_grounding || it.has_doubts || self.keeps_tree || is_remarked)
        {
            let chosen = notes.choose(doc, root);
            if is_remarked && is_read {
                let judged = remarks.judge(text, answer.span(text), &chosen, source);
                doubts = judged.map_err(|objection| objection.failure(text, Finish::Stop, self))?;
            }
            let (spans, others) = self.ground(&chosen, target.expected(), &mut issues);
            doubts.extend(others.into_iter().chain(chosen.doubts));
            (grounding, tree) = (spans, Some(chosen.tree));
        }
        if self.call_name.is_none() {
            doubts.extend(call::remarks(&coercions.calls, target.expected()));
        }
        let draft = |tree: Option<Tree>| tree.or_else(|| Some(notes?.choose(doc, root).tree));
        if !is_read || issues.count() > 0 {
            return Err(failures::mismatch(issues).with_draft(draft(tree)));
        }

        let mut verdict = target.rules();
        if conversions.any && target.expected().described().has_converted_rules {
            let mut again = Reader::new(doc, self.options, self.limits);
            (again.source, again.conversions.verdict) = (source, Some(Ok(())));
            answer.read(&mut again, wrapped, &mut |reader, node| _ = target.read(reader, node));
            verdict = again.conversions.verdict.unwrap_or(Ok(())).and(verdict);
        }
        let may_fail = verdict.is_err() || !doubts.is_empty();
        let tree = if may_fail { draft(tree) } else { tree }.unwrap_or(Tree::Null);
        repairs.append(&mut coercions.repairs);
        if !repairs.is_sorted_by_key(|repair| repair.span.start) {
            repairs.sort_by_key(|repair| repair.span.start);
        }
        Ok(Findings { repairs, grounding, doubts, verdict, tree })
    }
}
