//! Notices a model that, asked to mend one thing, drops a value or changes another.

use std::collections::HashSet;

use crate::failure::Failure;
use crate::json::Tree;
use crate::report::{Doubt, DoubtKind, Path};
use crate::schema::{Difference, Document};

/// The doubts about `value`, given the replies that were refused before it.
pub(super) fn doubts(document: &Document, bad_replies: &[Failure], value: &Tree) -> Vec<Doubt> {
    let (mut doubts, mut seen) = (Vec::new(), HashSet::new());
    for (failure, draft) in bad_replies.iter().filter_map(|it| Some((it, it.tree()?))) {
        let faulted: HashSet<_> =
            failure.issues().iter().map(|issue| issue.path.as_str()).collect();
        // An issue with `lines[2]` is an issue with `lines[2].price` too.
        let had_issue = |path: &Path| {
            (0..=path.0.len())
                .any(|len| faulted.contains(&*Path(path.0[..len].to_vec()).to_string()))
        };
        for Difference { ours: now, theirs: before } in document.differences(value, draft) {
            let is_doubtful = now.value.is_none() || !had_issue(&before.path);
            if is_doubtful && seen.insert((now.path.clone(), before.words())) {
                let message = format!(
                    "was {}, and became {} when the model was asked again",
                    before.words(),
                    now.words()
                );
                doubts.push(Doubt::of(DoubtKind::Changed, now.path, message));
            }
        }
    }
    doubts
}
