//! Provider batches with seeded faults at every step. Set `SEEDS` for more runs than the default.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use llm_extract::Prices;
use tokio::sync::Notify;

use crate::fixtures::PROSE;
use crate::harness::*;
use crate::job_service::{Creation, Item, PROVIDERS, Service, echo};
use crate::jobs::is_reask;
use crate::support::wire::Said;

const DOCUMENTS: usize = 5;
/// Each call has 30 input tokens, at half the price.
const COST_OF_A_CALL: f64 = 1.5;
const BAD_DOWNLOADS: [fn(&str) -> String; 4] = [
    |_| String::new(),
    |_| "<html>Bad gateway</html>".to_owned(),
    |results| results[..results.len() / 2].to_owned(),
    |results| format!("{results}\n{results}"),
];

/// What the provider does with a document's request that it has run `earlier` times.
fn fate(seed: u64, body: &str, earlier: usize) -> Item {
    let number: u64 = document_in(body).parse().unwrap();
    match Rng::with_seed(seed * 100 + number).u8(..8) {
        0 if earlier == 0 => Item::Expired,
        1 if !is_reask(body) => Item::Says(Said::text(PROSE)),
        2 => Item::Twice(echo(body)),
        _ => Item::Says(echo(body)),
    }
}

/// Has the next write of each job's record and results find the disk full.
fn fill_disk(work: &Path) {
    for file in fs::read_dir(work).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if file.extension().is_some_and(|extension| extension == "keys") {
            for extension in ["part", "results"] {
                let _ = std::os::unix::fs::symlink("/dev/full", file.with_extension(extension));
            }
        }
    }
}

fn free_disk(work: &Path) {
    let files = fs::read_dir(work).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| file.is_symlink()).for_each(|link| fs::remove_file(link).unwrap());
}

/// Runs one batch again and again until it ends. Returns how many runs that took.
async fn simulate(seed: u64) -> usize {
    let provider = PROVIDERS[seed as usize % PROVIDERS.len()];
    let service = Service::start(provider, move |body, earlier| fate(seed, body, earlier));
    let ((_folder, path), kill) = (journal(), Arc::new(Notify::new()));
    let (mut rng, mut faults) = (Rng::with_seed(seed), Rng::with_seed(!seed));
    let (work, killer) = (work_folder(&path), kill.clone());
    service.state().before = Box::new(move |_| {
        match faults.u8(..20) {
            0 | 1 => killer.notify_one(),
            2 => fill_disk(&work),
            3 => return false,
            _ => {}
        }
        true
    });
    service.state().creation = Box::new(move |earlier, _| {
        [Creation::Unconfirmed, Creation::Lost, Creation::Works, Creation::LateFile]
            [Rng::with_seed(seed * 100 + earlier as u64).usize(..4)]
    });
    service.state().bad_downloads =
        (0..rng.usize(..4)).map(|_| BAD_DOWNLOADS[rng.usize(..4)]).collect();

    let extractor = service.extractor().prices(Prices::per_million(100_000.0, 0.0));
    let (mut calls, mut cost) = (0, 0.0);
    for runs in 1..200 {
        service.state().outages = rng.usize(..3);
        let batch = extractor.batch::<usize>(numbers(DOCUMENTS)).provider_batch();
        let batch = batch.poll_interval(Duration::from_millis(1));
        let tally = batch.tally();
        let ran = tokio::select! {
            // A kill comes first, so that no request is sent after it.
            biased;
            () = kill.notified() => None,
            ran = run(batch, &path) => Some(ran),
        };
        // Taking the lock waits for the request that the server may still be working on.
        let state = service.state();
        free_disk(&work_folder(&path));
        (calls, cost) = (calls + tally.summary().calls, cost + tally.summary().cost.unwrap());
        let Some(ran) = ran.filter(|ran| ran.error.is_none()) else { continue };

        assert_eq!(ran.values(), up_to(DOCUMENTS), "seed {seed}");
        for (body, &times) in &state.runs {
            let unanswered = usize::from(matches!(fate(seed, body, 0), Item::Expired));
            assert_eq!(times - unanswered, 1, "seed {seed}: billed twice: {}", document_in(body));
        }
        let billed = state.runs.len();
        assert_eq!((calls, cost), (billed, billed as f64 * COST_OF_A_CALL), "seed {seed}");
        assert!(!work_folder(&path).exists(), "seed {seed}");
        return runs;
    }
    panic!("seed {seed}: the batch never ends");
}

#[tokio::test]
async fn no_request_is_billed_twice_and_the_summaries_add_up_to_the_bill() {
    let seeds: u64 = std::env::var("SEEDS").map_or(15, |seeds| seeds.parse().unwrap());
    let mut runs = 0;
    // With this seed, one file of a job's results is cut short and the other comes twice.
    for seed in (0..seeds).chain([558]) {
        runs += simulate(seed).await;
    }
    println!("{} batches took {runs} runs", seeds + 1);
    assert!(runs > 2 * seeds as usize, "too few runs were interrupted");
}
