//! `#[llm(doubt = f)]`: the user's own reasons to have a person look at a value.

use crate::read::{At, Note, Reader, Step};
use crate::report::{Doubt, Path, Segment};

/// What a `doubt` function may return. `Kind` exists only so that the impls do not overlap.
#[diagnostic::on_unimplemented(
    message = "a `doubt` function cannot return `{Self}`",
    note = "return `Option<Doubt>`, `Vec<Doubt>` or `Result<(), Doubt>`"
)]
pub trait Doubts<Kind> {
    fn all(self) -> Vec<Doubt>;
}

impl<I: IntoIterator<Item = Doubt>> Doubts<Vec<Doubt>> for I {
    fn all(self) -> Vec<Doubt> {
        self.into_iter().collect()
    }
}

impl Doubts<Doubt> for Result<(), Doubt> {
    fn all(self) -> Vec<Doubt> {
        self.err().into_iter().collect()
    }
}

/// Calls a `doubt` function on the value at `at`. Its doubts are noted on the enclosing object,
/// since a field that was left out has no token.
pub fn collect_doubts<'v, T, Kind, D: Doubts<Kind>>(
    reader: &mut Reader<'_>,
    at: At,
    value: &'v T,
    function: impl FnOnce(&'v T) -> D,
) {
    // A quiet read is a trial of an untagged variant, or a stream's partial value. Neither is
    // final.
    if reader.issues.quiet {
        return;
    }
    let owner = if at.owner.is_absent() { reader.owner } else { at.owner };
    let step = match at.step() {
        Step::Name(name) => Some(Segment::Key(name.to_owned())),
        Step::Index(index) => Some(Segment::Index(index)),
        _ => None,
    };
    let path = Path(step.into_iter().collect());
    for doubt in function(value).all() {
        reader.notes.add(owner.index(), Note::Doubt(doubt.under(&path)));
    }
}
