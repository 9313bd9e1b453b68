//! Pairs rows with columns, so that the weights of the pairs add up to the most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The exact method takes cubic time, so it is used only up to this many rows or columns.
const MOST_EXACT: usize = 300;

/// The column of each row, where `weights[row][column]` is what that pair is worth. Every row gets
/// a column unless there are fewer columns than rows.
///
/// Up to 300 rows and columns the pairing is the best one. Above that, the heaviest pairs are taken
/// first, which may fall short of it.
pub fn assign(weights: &[Vec<u16>]) -> Vec<Option<usize>> {
    let columns = weights.first().map_or(0, Vec::len);
    match weights.len().max(columns) {
        size if size <= MOST_EXACT => hungarian(weights, columns, size),
        _ => greedy(weights, columns),
    }
}

/// The Hungarian method by shortest augmenting paths, on the matrix made square with zeros.
fn hungarian(weights: &[Vec<u16>], columns: usize, size: usize) -> Vec<Option<usize>> {
    let cost = |row: usize, column: usize| {
        -weights.get(row).and_then(|row| row.get(column)).map_or(0, |&weight| i64::from(weight))
    };
    // The extra column, at `size`, holds the row that is being placed.
    let (mut row_price, mut column_price) = (vec![0; size], vec![0; size + 1]);
    let mut owner = vec![None; size + 1];
    for row in 0..size {
        let (mut distance, mut came_from) = (vec![i64::MAX; size], vec![size; size]);
        let (mut reached, mut column) = (vec![false; size + 1], size);
        owner[size] = Some(row);
        while let Some(from) = owner[column] {
            reached[column] = true;
            let mut nearest = (i64::MAX, true, size);
            for next in (0..size).filter(|&next| !reached[next]) {
                let reduced = cost(from, next) - row_price[from] - column_price[next];
                if reduced < distance[next] {
                    (distance[next], came_from[next]) = (reduced, column);
                }
                // Among equals, a free column ends the search at once.
                nearest = nearest.min((distance[next], owner[next].is_some(), next));
            }
            for each in 0..=size {
                match owner[each] {
                    Some(row) if reached[each] => {
                        row_price[row] += nearest.0;
                        column_price[each] -= nearest.0;
                    }
                    _ => distance[each] -= nearest.0,
                }
            }
            column = nearest.2;
        }
        while column != size {
            owner[column] = owner[came_from[column]];
            column = came_from[column];
        }
    }
    let column_of = |row| owner[..columns].iter().position(|&owner| owner == Some(row));
    (0..weights.len()).map(column_of).collect()
}

fn greedy(weights: &[Vec<u16>], columns: usize) -> Vec<Option<usize>> {
    let (mut pairs, mut free) = (vec![None; weights.len()], Vec::from_iter(0..columns));
    // Each row waits with an upper bound on the weight that it can still get.
    let mut waiting: BinaryHeap<_> =
        (0..weights.len()).map(|row| (u16::MAX, Reverse(row))).collect();
    while let Some((bound, Reverse(row))) = waiting.pop().filter(|_| !free.is_empty()) {
        let (row_weights, mut best, mut heaviest) = (&weights[row][..], 0, 0);
        for (at, &column) in free.iter().enumerate() {
            if row_weights[column] > heaviest {
                (best, heaviest) = (at, row_weights[column]);
            }
            if heaviest == bound {
                break;
            }
        }
        match heaviest == bound {
            true => pairs[row] = Some(free.remove(best)),
            false => waiting.push((heaviest, Reverse(row))),
        }
    }
    pairs
}
