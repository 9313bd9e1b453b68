//! The output types that are used for the chunks of a long text.

use super::{Expected, Output, SharedOutput};
use crate::read::{Issues, Node, Outline, Reader};
use crate::report::{Issue, Path};
use crate::schema::Described;

/// Reads a `T` but keeps only its JSON. The user's rules and doubts are about the whole value, so
/// they do not run until the chunks are merged.
pub(crate) struct TreeOf<T>(pub SharedOutput<T>);

impl<T> Output<()> for TreeOf<T> {
    fn expected(&self) -> &dyn Expected {
        self.0.expected()
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<()> {
        let value = self.0.read(reader, node);
        reader.notes.forget_doubts();
        value.map(drop)
    }
}

/// A [`TreeOf`] in which any field may be missing. Issues that only apply to the whole value are
/// held back until the chunks are merged.
pub(crate) struct PartOf {
    whole: SharedOutput<()>,
    described: Described,
}

impl PartOf {
    /// Asks for all of `whole`, or only for the fields at `only` if there are any.
    pub fn new(whole: SharedOutput<()>, only: &[Path]) -> Self {
        Self { described: whole.expected().described().with_optional_fields(only), whole }
    }
}

impl Output<()> for PartOf {
    fn expected(&self) -> &dyn Expected {
        self
    }

    fn read(&self, reader: &mut Reader<'_>, node: Node) -> Option<()> {
        let earlier = std::mem::replace(&mut reader.issues, Issues::new(usize::MAX));
        self.whole.read(reader, node);
        let found = std::mem::replace(&mut reader.issues, earlier);
        reader.issues.is_ambiguous |= found.is_ambiguous;
        for issue in found.finish().0 {
            if reader.issues.is_ambiguous || !is_about_whole_value(&issue, reader.doc.text) {
                reader.report(|_| issue);
            }
        }
        Some(())
    }
}

/// Whether another chunk may resolve `issue`. That is so if it is about a null, a missing field, or
/// a struct or list as a whole. It is never so inside a list, whose items must be complete.
fn is_about_whole_value(issue: &Issue, reply: &str) -> bool {
    let found = reply.get(issue.span.clone()).unwrap_or_default();
    let is_open = found.starts_with(['{', '[']) && issue.code != "type";
    let is_null = matches!(found, "null" | "None");
    // A hint means that the value is there under a misspelt key. Ignoring the issue would lose it.
    let is_misspelt = issue.code == "missing" && issue.message.is_some();
    !issue.path.contains('[') && (is_open || is_null) && !is_misspelt
}

impl Expected for PartOf {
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
