//! The nearest texts, and the best pairing.

use llm_extract_learn::{Index, assign};

#[test]
fn a_rare_word_counts_for_more_than_a_common_one() {
    let index = Index::new(["the tea the cup", "the KIWI", "the tea", "other", "the tea"]);
    assert_eq!(index.nearest("The kiwi, the tea"), [1, 2, 4, 0, 3]);
    assert_eq!(index.scores("kiwi")[3], 0.0);
    assert_eq!(index.nearest(""), [0, 1, 2, 3, 4]);
    assert!(Index::new([""; 0]).nearest("tea").is_empty());
}

/// The best total, by trying every pairing.
fn best(weights: &[Vec<u16>], taken: u32) -> u16 {
    let Some((row, rest)) = weights.split_first() else { return 0 };
    let free = (0..row.len()).filter(|column| taken >> column & 1 == 0);
    free.map(|column| row[column] + best(rest, taken | 1 << column))
        .fold(best(rest, taken), u16::max)
}

#[test]
fn a_small_pairing_is_the_best_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (rows, columns) = (rng.usize(1..6), rng.usize(0..6));
        let weights: Vec<Vec<_>> =
            (0..rows).map(|_| (0..columns).map(|_| rng.u16(..4)).collect()).collect();
        let pairs = assign(&weights);
        let total: u16 = weights.iter().zip(&pairs).filter_map(|(row, &it)| Some(row[it?])).sum();
        let used: std::collections::HashSet<_> = pairs.iter().flatten().collect();
        assert_eq!((total, used.len()), (best(&weights, 0), rows.min(columns)), "{weights:?}");
    }
}

#[test]
fn a_large_pairing_takes_the_heaviest_pairs() {
    let weight = |row, column| if row + column == 399 { 2 } else { u16::from(column < 200) };
    let weights: Vec<Vec<_>> =
        (0..401).map(|row| (0..400).map(|column| weight(row, column)).collect()).collect();
    let expected: Vec<_> = (0..401).map(|row| 399_usize.checked_sub(row)).collect();
    assert_eq!(assign(&weights), expected);
}
