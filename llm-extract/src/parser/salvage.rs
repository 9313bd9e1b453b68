//! The complete items of a list that was cut off.

use super::answer::Answer;
use super::failures::{self, Objection};
use super::remarks::Remarks;
use super::{Parsed, Parser, Reading};
use crate::failure::Failure;
use crate::json::{Cause, Doc, Kind};
use crate::output::{Derived, LlmOutput, expected};
use crate::protocol::Finish;
use crate::report::{Doubt, Repair};

/// The first items of a list. An unknown number of others is missing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Salvaged<T> {
    /// The items that were complete before the cut, each of them valid.
    pub items_so_far: Vec<T>,
    /// What was mended or coerced in them.
    pub repairs: Vec<Repair>,
    /// The reasons for a person to check them.
    pub doubts: Vec<Doubt>,
}

fn salvaged<T>(parsed: Parsed<Vec<T>>) -> Salvaged<T> {
    Salvaged { items_so_far: parsed.value, repairs: parsed.repairs, doubts: parsed.doubts }
}

/// Finds the list to salvage: the value at `root` itself or, in an object, the value of the
/// unfinished key or of the first key.
fn list_in(doc: Doc<'_>, root: usize) -> Option<usize> {
    let is_list = |at: &usize| matches!(doc.kind(*at), Kind::List | Kind::OpenList);
    match doc.kind(root) {
        Kind::OpenObject => {
            let open = doc.keys(root).last().map_or(root + 1, |key| doc.after(key + 1)) + 1;
            Some(open).filter(is_list).or(Some(root + 2).filter(is_list))
        }
        _ => Some(root).filter(is_list),
    }
}

impl Parser {
    /// The complete items of a list of `T` that was cut off. The list may be under a key.
    ///
    /// # Errors
    ///
    /// If there is no list, if it is damaged, or if a complete item is not a valid `T`.
    pub fn salvage<T: LlmOutput>(&self, text: &str) -> Result<Salvaged<T>, Failure> {
        let read = || {
            self.admit(text, Finish::Stop)?;
            let mut finder = self.finder(text);
            finder.advance(text, true);
            let fatal = finder.fatal(text).filter(|fault| fault.cause != Cause::Open);
            if let Some(fault) = fatal.or(finder.broken.first().map(|broken| broken.fault)) {
                return Err(failures::fault(text, fault, Finish::Stop, self));
            }
            let doc = finder.tape.doc(text);
            let Some(root) = finder.open_root() else {
                let parsed = self.parse::<Vec<T>>(text, Finish::Stop)?;
                return Ok(salvaged(parsed));
            };
            let list = list_in(doc, root)
                .ok_or_else(|| Objection::NoValue.failure(text, Finish::Stop, self))?;
            let end = doc.items(list).last().map_or(list + 1, |item| doc.after(item));
            let span = doc.span(list);
            let repairs =
                finder.tape.repairs.iter().filter(|repair| span.contains(&repair.span.start));
            let tape = finder.tape.list_of(list + 1..end, span.clone());
            let answer = Answer::Tape { tape: &tape, root: 0 };
            let repairs = repairs.cloned().collect();
            let parsed = Reading::new(&Derived, |target| {
                self.read(text, &answer, repairs, &Remarks::default(), target)
            })?
            .parsed(self, expected::<Vec<T>>(), text)?;
            Ok(salvaged(parsed))
        };
        read().map_err(|failure| self.sign(failure, text))
    }
}
