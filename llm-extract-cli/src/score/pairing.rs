//! Pairs a list's items with their labels, so that the most leaves agree.

use std::collections::{HashMap, VecDeque};

use anyhow::{Result, ensure};
use pathfinding::matrix::Matrix;
use pathfinding::prelude::kuhn_munkres;

use super::tree::Tree;

/// Items that are not exactly a label are each compared with each, so their number is limited.
const MOST_UNEQUAL: usize = 5_000;

/// For each label, the index of its item.
pub fn pair(labels: &[Tree], items: &[Tree]) -> Result<Vec<Option<usize>>> {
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
    ensure!(
        size <= MOST_UNEQUAL,
        "a list has {size} items that differ from the labels, and {MOST_UNEQUAL} can be paired"
    );
    let mut weights = Matrix::new(rows.len(), columns.len(), 0);
    for ((row, column), weight) in weights.items_mut() {
        *weight = agreement(&labels[rows[row]], &items[columns[column]])?;
    }
    // The algorithm takes no more rows than columns.
    let is_tall = rows.len() > columns.len();
    let (_, chosen) = kuhn_munkres(&if is_tall { weights.transposed() } else { weights });
    for (from, to) in chosen.into_iter().enumerate() {
        let (row, column) = if is_tall { (to, from) } else { (from, to) };
        pairs[rows[row]] = Some(columns[column]);
    }
    Ok(pairs)
}

/// How many leaves agree.
fn agreement(label: &Tree, value: &Tree) -> Result<i32> {
    match (label, value) {
        (Tree::Null, Tree::Null) => Ok(1),
        (Tree::Leaf(label), Tree::Leaf(value)) => Ok(label.agrees(value).into()),
        (Tree::Object(labels), Tree::Object(values)) => labels
            .iter()
            .map(|(key, label)| agreement(label, values.get(key).unwrap_or(&Tree::Null)))
            .sum(),
        (Tree::List(labels), Tree::List(items)) => (labels.iter().zip(pair(labels, items)?))
            .filter_map(|(label, item)| Some(agreement(label, &items[item?])))
            .sum(),
        _ => Ok(0),
    }
}
