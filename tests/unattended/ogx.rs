//! Jobs at a real server. docs/batches.md says how to start OGX in front of llama.cpp.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use llm_extract::providers::{HttpModel, Provider};
use llm_extract::{Extractor, LlmOutput, Mode};

use crate::harness::*;

/// The provider and the journal, one to a line.
const SETTINGS: &str = "LLM_EXTRACT_OGX_JOBS";

#[derive(Debug, LlmOutput)]
struct Trip {
    #[llm(grounded)]
    city: String,
}

#[tokio::test]
#[ignore = "run by the test that kills it"]
async fn jobs_to_kill() {
    let Ok(settings) = env::var(SETTINGS) else { return };
    let (provider, journal) = settings.split_once('\n').unwrap();
    let model = HttpModel::builder(provider.parse().unwrap(), env::var("OGX_MODEL").unwrap());
    let model = model.base_url(env::var("OGX_URL").unwrap()).api_key("none").build().unwrap();
    // OGX ignores the schema in Anthropic's format.
    let mode = if provider == "anthropic" { Mode::Prompt } else { Mode::Native };
    let extractor = Extractor::new(model).mode(mode).temperature(0.0).max_output_tokens(40);
    // The last names no city, so what a model makes up is refused, and it is asked again.
    let documents = [("a", "We flew to Oslo."), ("b", "She lives in Lima."), ("c", "It rained.")];
    let batch =
        extractor.batch::<Trip>(documents).provider_batch().poll_interval(Duration::from_secs(2));
    let ran = run(batch, journal.as_ref()).await;
    eprintln!("{provider}: {:?}; {}; {}", ran.codes(), ran.summary, ran.stop());
    let cities: Vec<_> =
        ran.results.iter().flat_map(|done| &done.result).map(|trip| &*trip.value.city).collect();
    assert!(ran.error.is_none() && cities.starts_with(&["Oslo", "Lima"]), "{cities:?}");
}

#[test]
#[ignore = "needs OGX: set OGX_URL and OGX_MODEL"]
fn a_batch_in_each_format_is_killed_in_each_round_and_resumed() {
    for provider in [Provider::OpenAi, Provider::Anthropic] {
        let ((_folder, path), mut jobs) = (journal(), Vec::new());
        let running_job = || {
            let files = fs::read_dir(work_folder(&path)).ok()?.flatten().map(|entry| entry.path());
            let records = files.filter(|file| file.extension().is_some_and(|it| it == "job"));
            let mut records = records.filter_map(|file| {
                serde_json::from_slice::<serde_json::Value>(&fs::read(file).ok()?).ok()
            });
            records
                .find_map(|job| Some((job["id"].as_str()?.to_owned(), job["requests"].as_u64()?)))
        };
        'lives: loop {
            let mut child = Command::new(env::current_exe().unwrap());
            child
                .args(["--exact", "ogx::jobs_to_kill", "--ignored", "--nocapture"])
                .stdout(Stdio::null());
            let mut child =
                child.env(SETTINGS, format!("{provider}\n{}", path.display())).spawn().unwrap();
            let job = loop {
                if let Some(status) = child.try_wait().unwrap() {
                    assert!(status.success());
                    break 'lives;
                }
                match running_job().filter(|job| !jobs.contains(job)) {
                    Some(job) => break job,
                    None => std::thread::sleep(Duration::from_millis(20)),
                }
            };
            child.kill().unwrap();
            child.wait().unwrap();
            jobs.push(job);
        }
        println!("{provider}: killed once in each of {jobs:?}");
        assert!(jobs.len() >= 2 && jobs[0].1 == 3 && jobs[1].1 < 3);
    }
}
