//! Pairs the items of two lists by similarity.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

/// How many of the other list's unpaired items each item is compared with. The limit keeps the time
/// linear.
const NEIGHBOURS: usize = 64;

/// Each item is given as a list of its features. The result has every index of both lists once,
/// with its partner if it has one. Equal items are paired first, then those that share the most
/// features, and ties go to the nearest index.
pub(super) fn pair(
    mut ours: Vec<Vec<String>>,
    mut theirs: Vec<Vec<String>>,
) -> Vec<(Option<usize>, Option<usize>)> {
    ours.iter_mut().chain(&mut theirs).for_each(|features| features.sort());
    let mut equal = HashMap::<_, VecDeque<_>>::new();
    for (index, features) in theirs.iter().enumerate() {
        equal.entry(features).or_default().push_back(index);
    }
    let mut partners: Vec<_> =
        ours.iter().map(|features| equal.get_mut(features)?.pop_front()).collect();
    let mut is_taken = vec![false; theirs.len()];
    partners.iter().flatten().for_each(|&index| is_taken[index] = true);

    let free: Vec<_> = (0..theirs.len()).filter(|&index| !is_taken[index]).collect();
    let mut candidates = Vec::new();
    for (rank, i) in (0..ours.len()).filter(|&i| partners[i].is_none()).enumerate() {
        let first = rank.saturating_sub(NEIGHBOURS / 2).min(free.len().saturating_sub(NEIGHBOURS));
        for &j in free.iter().skip(first).take(NEIGHBOURS) {
            let shared = ours[i].iter().filter(|it| theirs[j].binary_search(it).is_ok()).count();
            candidates.push((Reverse(shared), i.abs_diff(j), i, j));
        }
    }
    candidates.sort_unstable();
    for (_, _, i, j) in candidates {
        if partners[i].is_none() && !std::mem::replace(&mut is_taken[j], true) {
            partners[i] = Some(j);
        }
    }
    let unpaired = free.into_iter().filter(|&j| !is_taken[j]).map(|j| (None, Some(j)));
    partners.into_iter().enumerate().map(|(i, j)| (Some(i), j)).chain(unpaired).collect()
}
