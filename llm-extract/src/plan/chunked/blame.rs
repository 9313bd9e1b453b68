//! Traces an issue with the merged value back to the replies that gave that part of it.

use std::collections::{BTreeMap, HashMap};

use super::merge::Replies;
use super::node::Node;
use super::search::Passages;
use super::text::Text;
use crate::report::{Issue, Path};

/// For each part that is at fault, its `issues`, with their paths rewritten to match that part's
/// own reply.
///
/// An issue with a list goes to all parts that gave items. One with a field that no part gave goes to
/// the chunk that best matches the field's name.
pub(super) fn trace(
    issues: &[Issue],
    merged: &Node,
    replies: &Replies,
    text: &Text,
) -> BTreeMap<usize, Vec<Issue>> {
    let (mut traced, mut passages) = (BTreeMap::<_, Vec<_>>::new(), None);
    for issue in issues {
        let path = Path::from_text(&issue.path);
        // A path may lead into an item to a field that the item lacks.
        let prefixes = (0..=path.0.len()).rev().map(|depth| Path(path.0[..depth].to_vec()));
        let mut nodes = prefixes.filter_map(|it| Some((it.0.len(), merged.at(&it)?)));
        let (depth, node) = nodes.next().unwrap_or((0, merged));
        let is_absent =
            depth < path.0.len() && replies.parts.get(node.origin.part as usize).is_none();

        let mut origins = HashMap::new();
        if !is_absent {
            node.visit(&mut |it| _ = origins.entry(it.origin.part as usize).or_insert(it.origin));
            origins.retain(|part, _| *part < replies.parts.len());
        }
        for (&part, origin) in &origins {
            let mut own = Path::default();
            replies.parts[part].value.walk(&mut Path::default(), &mut |here, node| {
                if node.origin == *origin {
                    own.0 = here.0.iter().take(depth).chain(&path.0[depth..]).cloned().collect();
                }
            });
            traced.entry(part).or_default().push(Issue { path: own.to_string(), ..issue.clone() });
        }
        if origins.is_empty() {
            let chunk_of = |part: &usize| replies.parts[*part].prompt.chunk.clone();
            let mut parts = replies.chunks.clone();
            parts.sort_by_key(|part| chunk_of(part).start);
            let passages = passages
                .get_or_insert_with(|| Passages::new(text, parts.iter().map(chunk_of).collect()));
            let best = passages.matching(&issue.path).into_iter().next();
            let is_best = |part: &&usize| best.as_ref().is_none_or(|best| chunk_of(part) == *best);
            parts
                .iter()
                .find(is_best)
                .inspect(|&&part| traced.entry(part).or_default().push(issue.clone()));
        }
    }
    traced
}
