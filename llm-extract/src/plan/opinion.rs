//! Turns a second model's answer into doubts about the first's.

use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::{Difference, TypeGraph};

/// What a model that gives a second opinion answered.
pub(super) struct Opinion {
    /// As `provider/model`.
    pub model: String,
    /// Its value, or why it gave none.
    pub value: Result<Tree, String>,
}

impl Opinion {
    /// The doubts that it raises about `value`.
    pub fn doubts(&self, graph: &TypeGraph, value: &Tree) -> Vec<Doubt> {
        let model = &self.model;
        let doubt = |path, message| Doubt::of(DoubtKind::Disagreement, path, message);
        let differs = |Difference { ours, theirs }: Difference<'_>| {
            let message =
                format!("{model} read {}, where the value has {}", theirs.words(), ours.words());
            doubt(ours.path, message)
        };
        match &self.value {
            Ok(opinion) => graph.differences(value, opinion).into_iter().map(differs).collect(),
            Err(failure) => {
                vec![doubt(Path::default(), format!("{model} gave no second opinion: {failure}"))]
            }
        }
    }
}
