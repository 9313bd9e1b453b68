//! Pairs a list's items with their labels, so that the most leaves agree.

use std::collections::{HashMap, HashSet, VecDeque};

use super::leaf::Meaning;
use super::tree::Tree;

/// Items that equal no label exactly are compared with every unmatched label. That takes quadratic
/// time, so their number is limited.
const MOST_UNEQUAL: usize = 5_000;

/// For each label, the index of its item.
pub(super) fn pair(labels: &[Tree<'_>], items: &[Tree<'_>]) -> Result<Vec<Option<usize>>, String> {
    let mut free = HashMap::<_, VecDeque<_>>::new();
    items.iter().enumerate().for_each(|(index, it)| free.entry(it).or_default().push_back(index));
    let mut pairs: Vec<_> = labels.iter().map(|it| free.get_mut(it)?.pop_front()).collect();

    let rows: Vec<_> = (0..labels.len()).filter(|&label| pairs[label].is_none()).collect();
    let mut columns: Vec<_> = free.into_values().flatten().collect();
    columns.sort_unstable();
    if rows.is_empty() || columns.is_empty() {
        return Ok(pairs);
    }
    let size = rows.len().max(columns.len());
    if size > MOST_UNEQUAL {
        return Err(format!(
            "a list has {size} items that differ from the labels, and {MOST_UNEQUAL} can be paired"
        ));
    }
    let mut columns_with = HashMap::<_, Vec<_>>::new();
    for (column, &item) in columns.iter().enumerate() {
        meanings(&items[item])
            .into_iter()
            .for_each(|it| columns_with.entry(it).or_default().push(column));
    }
    let weights = rows.iter().map(|&label| {
        let mut weights = vec![0_u16; columns.len()];
        for sharing in meanings(&labels[label]).iter().filter_map(|it| columns_with.get(it)) {
            sharing.iter().for_each(|&column| weights[column] = weights[column].saturating_add(1));
        }
        weights
    });
    let chosen = llm_extract_learn::assign(&weights.collect::<Vec<_>>());
    for (label, column) in rows.into_iter().zip(chosen) {
        pairs[label] = column.map(|column| columns[column]);
    }
    Ok(pairs)
}

/// The normal form of each leaf of an item, with the keys that lead to it.
fn meanings<'a>(item: &'a Tree<'_>) -> HashSet<(Vec<&'a str>, &'a Meaning)> {
    let (mut found, mut pending) = (HashSet::new(), vec![(Vec::new(), item)]);
    while let Some((keys, tree)) = pending.pop() {
        match tree {
            Tree::Null => {}
            Tree::Leaf(scalar) => found.extend(scalar.leaf.meanings().map(|it| (keys.clone(), it))),
            Tree::List(items) => pending.extend(items.iter().map(|item| (keys.clone(), item))),
            Tree::Object(entries) => {
                pending.extend(entries.iter().map(|(key, it)| ([&keys[..], &[*key]].concat(), it)));
            }
        }
    }
    found
}
