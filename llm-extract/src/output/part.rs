//! An output as one part of a long text is asked for it: any field may be missing.

use super::{Expected, Output, SharedOutput};
use crate::read::{Issues, Node, Outline, Reader};
use crate::report::{Issue, Path, Rejection};
use crate::schema::Described;

/// It reads as `T` does, and keeps only the tree. What can be judged only of the whole value is left
/// for when the parts have been merged.
pub(crate) struct PartOf<T> {
    whole: SharedOutput<T>,
    described: Described,
}

impl<T> PartOf<T> {
    /// Asks for all of `whole`, or only for the field at `only` if that is not empty.
    pub fn new(whole: SharedOutput<T>, only: &Path) -> Self {
        Self { described: whole.expected().described().with_optional_fields(only), whole }
    }
}

impl<T> Output<()> for PartOf<T> {
    fn expected(&self) -> &dyn Expected {
        self
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<()> {
        let earlier = std::mem::replace(&mut reader.issues, Issues::new(usize::MAX));
        self.whole.read(reader, node);
        // The user's doubts are about a whole value, so they wait until the parts are merged.
        reader.notes.forget_doubts();
        let found = std::mem::replace(&mut reader.issues, earlier);
        reader.issues.is_ambiguous |= found.is_ambiguous;
        for issue in found.finish().0 {
            if reader.issues.is_ambiguous || !is_of_the_whole(&issue, reader.doc.text) {
                reader.report(|_| issue);
            }
        }
        Some(())
    }

    fn rules(&self, (): &()) -> Result<(), Rejection> {
        Ok(())
    }
}

/// Whether another part may put `issue` right: it is about a null, or about a struct or a list as
/// such, which is where a missing field is reported too. An item of a list must be whole.
fn is_of_the_whole(issue: &Issue, reply: &str) -> bool {
    let found = reply.get(issue.span.clone()).unwrap_or_default();
    let is_open = found.starts_with(['{', '[']) && issue.code != "type";
    let is_null = matches!(found, "null" | "None");
    // With a hint, the value is there under a misspelt key, and would be lost.
    let is_slip = issue.code == "missing" && issue.message.is_some();
    !issue.path.contains('[') && (is_open || is_null) && !is_slip
}

impl<T> Expected for PartOf<T> {
    fn described(&self) -> &Described {
        &self.described
    }

    fn is_struct(&self) -> bool {
        self.whole.expected().is_struct()
    }

    fn is_list(&self) -> bool {
        self.whole.expected().is_list()
    }

    fn may_be_empty(&self) -> bool {
        true
    }

    fn outlines(&self) -> [Outline<'_>; 2] {
        self.whole.expected().outlines()
    }

    fn keys(&self) -> Vec<&str> {
        self.whole.expected().keys()
    }
}
