//! The weights of a logistic regression over hashed features, fitted by AdaGrad.

use crate::words::mix;

/// The size of the table is limited, so that memory does not grow with the vocabulary.
const MOST_WEIGHTS: usize = 1 << 22;
/// A slope below this is not worth the time of an update.
pub(super) const SMALLEST_SLOPE: f64 = 0.003;

/// A row of weights for each feature, with one column for each score.
pub(super) struct Regression {
    weights: Vec<f32>,
    /// The sum of each weight's squared gradients. It is dropped once the fit is done.
    squares: Vec<f32>,
    rows: usize,
    columns: usize,
}

impl Regression {
    /// `features` is about how many different features there will be.
    pub fn new(features: usize, columns: usize) -> Self {
        let rows = (4 * features).min(MOST_WEIGHTS / columns.max(1)).max(4096);
        let zeros = || vec![0.0; rows * columns];
        Self { weights: zeros(), squares: zeros(), rows, columns }
    }

    #[inline(always)]
    fn row(&self, feature: u64) -> usize {
        (((feature >> 32) * self.rows as u64) >> 32) as usize * self.columns
    }

    // The two loops below are where all the time goes. They are `while` loops because iterators
    // are several times slower in a debug build.

    /// Adds the weights of `features` to `scores`.
    pub fn score(&self, features: &[u64], scores: &mut [f32]) {
        let weights = &self.weights[..];
        for &feature in features {
            let (row, mut column) = (self.row(feature), 0);
            while column < self.columns {
                scores[column] += weights[row + column];
                column += 1;
            }
        }
    }

    /// Moves the weights of `features` up a gradient, given as columns with their slopes.
    pub fn update(&mut self, features: &[u64], gradient: &[(usize, f32)], rate: f32) {
        for &feature in features {
            let (row, mut next) = (self.row(feature), 0);
            let (weights, squares) = (&mut self.weights[row..], &mut self.squares[row..]);
            while next < gradient.len() {
                let (column, slope) = gradient[next];
                squares[column] += slope * slope;
                weights[column] += rate * slope / (1.0 + squares[column]).sqrt();
                next += 1;
            }
        }
    }

    pub fn finish(self) -> Self {
        Self { squares: Vec::new(), ..self }
    }
}

/// The numbers of `count` samples in a seeded random order, `passes` times over.
pub(super) fn shuffled(count: usize, passes: usize) -> impl Iterator<Item = usize> {
    (0..passes as u64).flat_map(move |pass| {
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_cached_key(|&number| mix(mix(number as u64, 1), pass));
        order
    })
}
