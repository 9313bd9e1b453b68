//! Holds the value being read behind a trait object, so that the parser is compiled once and not
//! for each type.

use super::{Parsed, Parser};
use crate::extracted::Extracted;
use crate::failure::{Failure, Kept};
use crate::grounding::Grounding;
use crate::json::Tree;
use crate::output::{Expected, Output};
use crate::read::{Node, Reader};
use crate::report::{Doubt, FailureKind, Rejection, Repair};

pub(super) trait Target {
    fn expected(&self) -> &dyn Expected;

    /// Returns whether a value was read.
    fn read(&mut self, reader: &mut Reader<'_>, node: Node) -> bool;

    fn rules(&self) -> Result<(), Rejection>;
}

struct Slot<'a, T> {
    output: &'a dyn Output<T>,
    value: Option<T>,
}

impl<T> Target for Slot<'_, T> {
    fn expected(&self) -> &dyn Expected {
        self.output.expected()
    }

    fn read(&mut self, reader: &mut Reader<'_>, node: Node) -> bool {
        self.value = self.output.read(reader, node);
        self.value.is_some()
    }

    fn rules(&self) -> Result<(), Rejection> {
        match &self.value {
            Some(value) => self.output.rules(value),
            None => Ok(()),
        }
    }
}

/// A valid value and its findings. A business rule may still have refused it.
pub(crate) struct Reading<T> {
    pub value: T,
    pub findings: Findings,
}

/// The repairs, spans, doubts and verdict that come with a valid value.
pub(crate) struct Findings {
    pub repairs: Vec<Repair>,
    pub grounding: Grounding,
    pub doubts: Vec<Doubt>,
    pub verdict: Result<(), Rejection>,
    /// The value as JSON, in the form that serde would write. It is null unless the caller asked
    /// for it, or grounding or a doubt needed it.
    pub tree: Tree,
}

impl<T: Send + Sync + 'static> Reading<T> {
    /// Calls `run` with a target, and takes the `T` that was read into it.
    #[inline]
    pub(super) fn new(
        output: &dyn Output<T>,
        run: impl FnOnce(&mut dyn Target) -> Result<Findings, Failure>,
    ) -> Result<Self, Failure> {
        let mut slot = Slot { output, value: None };
        let findings = run(&mut slot)?;
        match slot.value {
            Some(value) => Ok(Self { value, findings }),
            None => Err(Failure::new(FailureKind::NoValue, "the reply holds no answer")),
        }
    }

    /// The result, unless a rule refused it.
    pub fn accept(self) -> Result<Extracted<T>, Failure> {
        let Self { value, findings: Findings { repairs, grounding, doubts, verdict, tree } } = self;
        let extracted = Extracted { repairs, grounding, doubts, ..Extracted::new(value, tree) };
        match verdict {
            Ok(()) => Ok(extracted),
            Err(rejection) => Err(extracted.rejected(rejection)),
        }
    }

    /// Like `accept`, but gives a `Parsed`. The settings of `parser` decide which doubts make it a
    /// failure. `text` is the reply.
    #[inline]
    pub(super) fn parsed(
        self,
        parser: &Parser,
        expected: &dyn Expected,
        text: &str,
    ) -> Result<Parsed<T>, Failure> {
        if self.findings.verdict.is_ok() && self.findings.doubts.is_empty() {
            let Findings { repairs, grounding, doubts, .. } = self.findings;
            return Ok(Parsed { value: self.value, repairs, grounding, doubts });
        }
        let kept = if parser.keeps_doubts { Kept::All } else { Kept::Expected };
        match self.accept().and_then(|it| it.unless_doubted(kept, expected.described())) {
            Ok(Extracted { value, repairs, grounding, doubts, .. }) => {
                Ok(Parsed { value, repairs, grounding, doubts })
            }
            Err(failure) => Err(parser.sign(failure, text)),
        }
    }
}
