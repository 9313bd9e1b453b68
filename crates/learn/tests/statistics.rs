//! The bounds and tests, against known values and by seeded simulation.

use fastrand::Rng;
use llm_extract_learn::statistics::*;

fn documents(count: usize, fields: usize, wholly_wrong: usize) -> Vec<Vec<Judged>> {
    let field = |number| Judged { confidence: 0.97, is_right: number >= wholly_wrong };
    (0..count).map(|number| vec![field(number); fields]).collect()
}

#[test]
fn a_precision_needs_as_many_documents_as_the_binomial_says() {
    for (precision, needed) in [(0.99, 299), (0.98, 149), (0.95, 59)] {
        for fields in [1, 4, 30] {
            assert_eq!(threshold(&documents(needed, fields, 0), precision), Some(0.5));
            assert_eq!(threshold(&documents(needed - 1, fields, 0), precision), None);
            assert_eq!(documents_needed(&documents(20, fields, 0), precision), Some(needed));
        }
    }
    assert!(threshold(&documents(473, 1, 1), 0.99).is_some());
    assert!(threshold(&documents(472, 1, 1), 0.99).is_none());
    assert!(threshold(&documents(580, 4, 1), 0.99).is_some());
    assert_eq!(best_precision(&documents(50, 4, 0)), Some((0.941, 0.5)));
    assert_eq!(documents_needed(&documents(100, 4, 10), 0.95), None);
    assert_eq!((threshold(&[], 0.9), best_precision(&[])), (None, None));
}

#[test]
fn a_precision_is_found_whether_the_errors_are_where_the_confidence_expects_them_or_not() {
    let run = |is_wrong: fn(usize) -> bool| {
        let confidence = |number| if number < 40 { 0.95 } else { 0.7 };
        let field = |number| Judged { confidence: confidence(number), is_right: !is_wrong(number) };
        threshold(&(0..150).map(|number| vec![field(number)]).collect::<Vec<_>>(), 0.9)
    };
    assert_eq!(run(|number| number >= 100), Some(0.8));
    assert_eq!(run(|number| number % 30 == 0), Some(0.5));
}

/// A kind of document, and of the errors that a model makes in it.
#[derive(Clone, Copy, Debug)]
struct World {
    /// The fewest and the most fields of a document.
    fields: (usize, usize),
    /// The share of documents that are wholly wrong, with no sign of it in their confidences.
    wholly_wrong: f64,
    /// Scales the other errors. They are eight times as likely in some documents as in the rest.
    scattered: f64,
    /// Whether the confidences say anything.
    is_informed: bool,
}

impl World {
    fn document(self, rng: &mut Rng) -> Vec<Judged> {
        let is_lost = rng.f64() < self.wholly_wrong;
        let hardness = self.scattered * if rng.f64() < 0.15 { 4.0 } else { 0.5 };
        let count = rng.usize(self.fields.0..=self.fields.1);
        let field = |_| {
            let risk = 0.6 * rng.f64().powi(5);
            let is_right = !is_lost && rng.f64() >= risk * hardness;
            let said = if self.is_informed { risk } else { 0.6 * rng.f64().powi(5) };
            Judged { confidence: 1.0 - said, is_right }
        };
        (0..count).map(field).collect()
    }

    /// Of 1,000 calibrations on `count` documents: how many promise `precision`, and how many of
    /// those break the promise.
    fn calibrations(self, count: usize, precision: f64) -> (usize, usize) {
        let mut rng = Rng::with_seed(count as u64);
        let all: Vec<_> = (0..20_000).map(|_| self.document(&mut rng)).collect();
        let fields = all.concat();
        let broken_at = THRESHOLDS.into_iter().filter(|&threshold| {
            let passed = Passed::at(threshold, &fields);
            passed.wrong as f64 > (1.0 - precision) * passed.fields as f64
        });
        let broken_at: Vec<_> = broken_at.collect();
        let calibrate = |_| {
            let sample: Vec<_> = (0..count).map(|_| all[rng.usize(..all.len())].clone()).collect();
            threshold(&sample, precision)
        };
        let promised: Vec<_> = (0..1000).filter_map(calibrate).collect();
        let counts = (promised.len(), promised.iter().filter(|it| broken_at.contains(it)).count());
        println!("{self:?}, {count} documents, {precision}: {counts:?} promised and broken");
        counts
    }
}

const CLUSTERED: World =
    World { fields: (4, 4), wholly_wrong: 0.0, scattered: 1.0, is_informed: true };
/// 5% of 1,000, and two standard errors.
const MOST_BROKEN: usize = 64;

#[test]
fn a_promise_holds_where_errors_cluster() {
    for world in
        [CLUSTERED, World { fields: (1, 1), ..CLUSTERED }, World { fields: (1, 9), ..CLUSTERED }]
    {
        let (promised, broken) = world.calibrations(150, 0.93);
        assert!(promised > 500 && broken <= MOST_BROKEN, "{world:?}: {promised}, {broken}");
    }
}

#[test]
fn a_promise_holds_where_whole_documents_go_wrong() {
    let (promised, broken) = World { wholly_wrong: 0.02, ..CLUSTERED }.calibrations(150, 0.9);
    assert!(promised > 500 && broken <= MOST_BROKEN, "{promised}, {broken}");
    // The hardest case: just too many documents are wrong, and the rest have no error at all.
    let just_short = World { wholly_wrong: 0.105, scattered: 0.0, ..CLUSTERED };
    for (fields, count) in [((4, 4), 29), ((4, 4), 100), ((1, 1), 100), ((1, 9), 100)] {
        let (promised, _) = World { fields, ..just_short }.calibrations(count, 0.9);
        assert!(promised <= MOST_BROKEN, "{fields:?}, {count}: {promised}");
    }
}

#[test]
fn too_few_labels_or_a_score_that_is_noise_promise_nothing() {
    assert_eq!(CLUSTERED.calibrations(50, 0.95).0, 0);
    assert_eq!(World { is_informed: false, ..CLUSTERED }.calibrations(150, 0.97).0, 0);
}

#[test]
fn an_interval_is_as_wide_as_the_documents_warrant() {
    let run = |fields, wrong: &dyn Fn(usize) -> usize| {
        let documents: Vec<_> = (0..100).map(|it| Passed { fields, wrong: wrong(it) }).collect();
        interval(&documents).unwrap().map(|end| (end * 1000.0).round())
    };
    // Wilson's interval for 90 of 100, whether a document has one field or thirty that go together.
    assert_eq!(run(1, &|it| usize::from(it < 10)), [826.0, 945.0]);
    assert_eq!(run(30, &|it| if it < 10 { 30 } else { 0 }), [826.0, 945.0]);
    let [low, high] = run(30, &|_| 3);
    assert!(low > 870.0 && high < 925.0, "{low} to {high}");
    assert_eq!((run(30, &|_| 0), run(30, &|_| 30)), ([963.0, 1000.0], [0.0, 37.0]));
    assert_eq!(interval(&[Passed::default()]), None);
}

#[test]
fn the_paired_test_counts_documents_and_not_fields() {
    assert_eq!(paired_test(&[]), 1.0);
    assert_eq!(paired_test(&[30, 0, 0]), 1.0);
    assert_eq!(paired_test(&[1; 6]), 2.0 / 64.0);
    assert_eq!(paired_test(&[-1, -2, -3, 1]), 6.0 / 16.0);
    // Two standard deviations, by the normal approximation.
    let many = [vec![1; 5100], vec![-1; 4900]].concat();
    assert!((paired_test(&many) - 0.0455).abs() < 1e-4);
}

#[test]
fn a_ranking_is_measured_with_its_ties() {
    let fields = [(0.9, true), (0.8, true), (0.8, false), (0.1, false)];
    let fields = fields.map(|(confidence, is_right)| Judged { confidence, is_right });
    assert_eq!((auroc(&fields), auroc(&fields[..2])), (Some(0.875), None));
    assert_eq!((precision_at(&fields, 0.5), precision_at(&[], 0.5)), (Some(0.75), None));
}
