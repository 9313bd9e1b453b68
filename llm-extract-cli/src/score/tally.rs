//! The counts of one field, or of all, and the shares that follow from them.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Right,
    Wrong,
    Missing,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub right: usize,
    pub wrong: usize,
    pub missing: usize,
    /// Those with no doubt.
    covered: usize,
    covered_right: usize,
}

/// A share of nothing is null.
#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub tally: Tally,
    pub coverage: Option<f64>,
    pub precision: Option<f64>,
    /// Of the precision.
    pub interval: Option<[f64; 2]>,
}

impl Tally {
    pub fn count(&mut self, verdict: Verdict, doubted: bool) {
        match verdict {
            Verdict::Right => self.right += 1,
            Verdict::Wrong => self.wrong += 1,
            Verdict::Missing => self.missing += 1,
        }
        self.covered += usize::from(!doubted);
        self.covered_right += usize::from(!doubted && verdict == Verdict::Right);
    }

    pub fn plus(self, other: &Self) -> Self {
        Self {
            right: self.right + other.right,
            wrong: self.wrong + other.wrong,
            missing: self.missing + other.missing,
            covered: self.covered + other.covered,
            covered_right: self.covered_right + other.covered_right,
        }
    }

    pub fn figures(self) -> Figures {
        let share = |part: usize, all: usize| (all > 0).then(|| part as f64 / all as f64);
        let precision = share(self.covered_right, self.covered);
        Figures {
            tally: self,
            coverage: share(self.covered, self.right + self.wrong + self.missing),
            precision,
            interval: precision.map(|share| wilson(share, self.covered as f64)),
        }
    }
}

/// Wilson's 95% interval, which stays honest for a small `n` and a share near 1.
fn wilson(share: f64, n: f64) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let middle = share + Z * Z / (2.0 * n);
    let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
    [middle - half, middle + half].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}
