//! Turns a second model's answer into doubts about the first's.

use crate::extracted::Extracted;
use crate::failure::Failure;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::{Difference, TypeGraph};

/// The doubts that a second opinion raises. `model` names the second model, and `opinion` is its
/// result.
pub(super) fn doubts<T>(
    graph: &TypeGraph,
    value: &Tree,
    model: &str,
    opinion: &Result<Extracted<T>, Failure>,
) -> Vec<Doubt> {
    let doubt = |path, message| Doubt::of(DoubtKind::Disagreement, path, message);
    let differs = |Difference { ours, theirs }: Difference<'_>| {
        let message =
            format!("{model} read {}, where the value has {}", theirs.words(), ours.words());
        doubt(ours.path, message)
    };
    match opinion {
        Ok(opinion) => graph.differences(value, &opinion.tree).into_iter().map(differs).collect(),
        Err(failure) => {
            vec![doubt(Path::default(), format!("{model} gave no second opinion: {failure}"))]
        }
    }
}
