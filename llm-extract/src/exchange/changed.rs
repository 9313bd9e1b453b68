//! Detects values that a model dropped or changed when it was asked to correct something else.

use std::collections::{HashMap, HashSet};

use crate::failure::Failure;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::{Difference, TypeGraph};

/// The codes of issues with a part's shape, which let the model change everything in that part. Any
/// other issue with a struct or a list, such as a wrong sum, does not say which of its values the
/// model may change.
const OF_SHAPE: [&str; 4] = ["type", "variant", "length", "invalid"];
/// The codes of issues that the model corrects by adding a value that was absent.
const OF_KEYS: [&str; 4] = ["missing", "unknown_key", "spelling", "envelope"];

/// Compares `value` with the replies that were refused before it, and gives a doubt for each change
/// that no issue asked for.
pub(super) fn doubts(graph: &TypeGraph, bad_replies: &[Failure], value: &Tree) -> Vec<Doubt> {
    let (mut doubts, mut seen) = (Vec::new(), HashSet::new());
    for (failure, draft) in bad_replies.iter().filter_map(|it| Some((it, it.tree()?))) {
        let mut codes = HashMap::<_, Vec<_>>::new();
        for issue in failure.issues() {
            codes.entry(issue.path.as_str()).or_default().push(issue.code.as_str());
        }
        let codes_at = |path: &Path| codes.get(&*path.to_string()).map_or(&[][..], Vec::as_slice);
        let lacked_a_key = codes.values().flatten().any(|code| OF_KEYS.contains(code));
        let was_asked_for = |Difference { ours: now, theirs: before }: &Difference| {
            let own = codes_at(&before.path);
            let mut outer = (0..before.path.0.len()).map(|len| Path(before.path.0[..len].to_vec()));
            match (before.value, now.value) {
                (_, None) => false,
                (None, _) if lacked_a_key => true,
                // Doubt a number that only moved its decimal point. The model did that to match the
                // text, and may have changed the unit.
                (Some(old), Some(new)) if own.contains(&"grounded") => !is_rescaled(old, new),
                _ => {
                    !own.is_empty()
                        || outer.any(|path| codes_at(&path).iter().any(|it| OF_SHAPE.contains(it)))
                }
            }
        };
        for difference in graph.differences(value, draft) {
            let Difference { ours: now, theirs: before } = &difference;
            if !was_asked_for(&difference) && seen.insert((now.path.clone(), before.words())) {
                doubts.push(doubt(difference));
            }
        }
    }
    doubts
}

/// The doubts about values that the valid `first` answer had and `value` lacks. Added values get no
/// doubt.
pub(super) fn taken_back(graph: &TypeGraph, first: &Tree, value: &Tree) -> Vec<Doubt> {
    let differences = graph.differences(value, first).into_iter();
    differences.filter(|it| it.theirs.value.is_some()).map(doubt).collect()
}

fn doubt(Difference { ours: now, theirs: before }: Difference) -> Doubt {
    let (before, after) = (before.words(), now.words());
    let message = format!("was {before}, and became {after} when the model was asked again");
    Doubt::of(DoubtKind::Changed, now.path, message)
}

/// Whether two numbers differ only by a power of ten.
fn is_rescaled(old: &Tree, new: &Tree) -> bool {
    let digits = |value: &Tree| match value {
        Tree::Number(it) | Tree::Text(it) if crate::json::is_number(it) => {
            Some(it.replace('.', "").trim_matches(['0', '-']).to_owned())
        }
        _ => None,
    };
    digits(old).is_some_and(|old| Some(old) == digits(new))
}
