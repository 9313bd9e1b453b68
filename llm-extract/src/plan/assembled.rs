//! A value that did not come from a single reply: it was merged from the parts of a text, or read
//! from a journal.

use super::objection::{self, Objection};
use crate::exchange::Settings;
use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::output::Output;
use crate::parser::Reading;
use crate::protocol::Finish;
use crate::report::{DoubtKind, Rejection, RepairKind};

/// A valid value that the user's checks have not yet seen.
pub(crate) struct Assembled<T> {
    pub extracted: Extracted<T>,
    /// What the type's own business rules said.
    verdict: Result<(), Rejection>,
    /// Whether it fitted the type only after a coercion changed its kind, such as from an item to a
    /// list or from a number to a string.
    pub is_reshaped: bool,
}

impl<T: Send + Sync + 'static> Assembled<T> {
    /// Reads the tree of `found` as a `T`. Its spans, which are bytes of `text`, are taken as they
    /// are, and so are its repairs and doubts.
    pub fn read(
        mut found: Extracted<()>,
        output: &dyn Output<T>,
        settings: &Settings,
        text: &str,
    ) -> Result<Self, Failure> {
        let json = found.tree.to_string();
        let Reading { value, findings } =
            settings.stored_parser().reading(output, &json, Finish::Stop)?;
        // Drop the user's own doubts, since this read and the checks after it raise them again.
        found.doubts.retain(|doubt| doubt.kind() != DoubtKind::Custom);
        found
            .doubts
            .extend(findings.doubts.into_iter().filter(|it| it.kind() == DoubtKind::Custom));
        found.tree = findings.tree;
        found.grounding.find_pages(text);
        let is_reshaped = findings.repairs.iter().any(|repair| {
            use RepairKind::{ItemAsList, ListAsItem, NumberAsText, Wrapper};
            matches!(repair.kind, ItemAsList | ListAsItem | NumberAsText | Wrapper)
        });
        Ok(Self { extracted: found.replace_value(value).0, verdict: findings.verdict, is_reshaped })
    }

    /// The result, given what the user's checks said.
    pub fn conclude(self, objections: Vec<Objection>) -> Result<Extracted<T>, Failure> {
        let Self { mut extracted, mut verdict, .. } = self;
        objection::apply(objections, &extracted.tree, &mut extracted.doubts, &mut verdict)?;
        match verdict {
            Ok(()) => Ok(extracted),
            Err(rejection) => {
                let json = extracted.tree.to_string();
                Err(extracted.rejected(rejection).with_raw(json))
            }
        }
    }
}
