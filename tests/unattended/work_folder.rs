//! What the folder beside a journal holds, for how long, and who can read it.

use std::fs;
use std::path::{Path, PathBuf};

use llm_extract::providers::Provider;
use llm_extract::{LlmOutput, Prices};
use serde_json::json;

use crate::fixtures::PROSE;
use crate::harness::*;
use crate::job_service::{Item, Service, echo, success};
use crate::jobs::{as_jobs, is_reask};
use crate::shards::{requests, run_shard, vllm};
use crate::support::wire::{Said, Wire};

fn echoing() -> Service {
    Service::start(Provider::OpenAi, |body, _| Item::Says(echo(body)))
}

fn all_under(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|entry| [all_under(&entry), vec![entry]].concat()).collect()
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_what_a_batch_writes() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, path) = journal();
    run(vllm().batch::<u8>(numbers(2)).shards(folder.path().join("shards"), 1), &path).await;
    let written = all_under(folder.path());
    assert!(written.len() > 10, "{written:?}");
    for path in written {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[tokio::test]
async fn the_reply_to_a_document_that_was_edited_is_billed_and_then_removed() {
    let (service, (_folder, path)) = (echoing(), journal());
    let extractor = service.extractor().prices(Prices::per_million(100_000.0, 0.0));
    service.state().is_held = true;
    let open = run(as_jobs(extractor.batch::<u8>([("a", "1")])).wait_for_jobs(false), &path).await;
    assert_eq!((&*open.summary.jobs[0].id, open.summary.jobs[0].requests), ("job0", 1));
    assert!(open.summary.to_string().contains("job job0"), "{}", open.summary);

    service.state().is_held = false;
    let ran = run(as_jobs(extractor.batch::<u8>([("a", "2")])), &path).await;
    assert_eq!((ran.summary.calls, ran.summary.cost, ran.summary.jobs.len()), (2, Some(3.0), 0));
    assert_eq!((ran.values(), work_folder(&path).exists()), (vec![2], false));
}

#[tokio::test]
async fn a_run_over_some_documents_keeps_the_replies_of_the_others() {
    let (service, (_folder, path)) = (echoing(), journal());
    let batch = |count| as_jobs(service.extractor().batch::<usize>(numbers(count)));
    service.state().is_held = true;
    run(batch(5).wait_for_jobs(false), &path).await;
    service.state().is_held = false;
    assert_eq!(run(batch(2), &path).await.values(), up_to(2));
    // The replies of the other three are left, with the settings that they were made with.
    assert_eq!(lines(&work_folder(&path).join("replies.jsonl")), 4);
    assert_eq!((run(batch(5), &path).await.values(), service.sizes()), (up_to(5), vec![5]));
}

/// The fixtures have one open shard each, for a type with an optional key.
#[tokio::test]
async fn an_open_shard_of_each_version_is_collected_with_no_new_request() {
    #[derive(Debug, LlmOutput)]
    struct Parcel {
        item: String,
        note: Option<String>,
    }
    for fixture in ["shard-v1", "shard-v2"] {
        let (folder, path) = journal();
        let (work, shards) = (work_folder(&path), folder.path().join("shards"));
        fs::create_dir(&work).unwrap();
        fs::create_dir_all(shards.join("results")).unwrap();
        fs::write(&path, "").unwrap();
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unattended").join(fixture);
        for file in ["job-1.job", "job-1.keys"] {
            fs::copy(fixture.join(file), work.join(file)).unwrap();
        }
        let id = format!("{}-job-1", fs::read_to_string(work.join("job-1.keys")).unwrap().trim());
        let result =
            success(Wire::OpenAi, &json!(id), &Said::text(r#"{"item": "bolt", "note": null}"#));
        fs::write(shards.join("results/job-1.jsonl"), result.to_string()).unwrap();

        let ran = run(vllm().batch::<Parcel>([("a", "A bolt.")]).shards(&shards, 9), &path).await;
        let keys = all_under(&work).into_iter().filter(|it| it.extension().unwrap() == "keys");
        assert_eq!(Vec::from_iter(keys.map(|it| fs::read_to_string(it).unwrap())), [""; 0]);
        let parcel = ran.values().remove(0);
        assert_eq!((&*parcel.item, parcel.note, requests(&shards).len()), ("bolt", None, 0));
    }
}

#[tokio::test]
async fn a_job_has_no_more_requests_than_the_user_allows() {
    let (service, (_folder, path)) = (echoing(), journal());
    let batch = as_jobs(service.extractor().batch::<usize>(numbers(5))).requests_per_job(2);
    assert_eq!((run(batch, &path).await.values(), service.sizes()), (up_to(5), vec![2, 2, 1]));
}

#[tokio::test]
async fn a_waiting_document_keeps_its_replies_though_another_with_its_id_has_ended() {
    let (folder, path) = journal();
    let (documents, mut sent) = ([("a", "1"), ("a", "2")], 0);
    let batch = || vllm().batch::<u8>(documents).shards(folder.path(), 9);
    for _ in 0..2 {
        run(batch(), &path).await;
        run_shard(folder.path(), &requests(folder.path())[0], |line| {
            sent += 1;
            let is_bad = document_in(line) == "2" && !is_reask(line);
            let said = if is_bad { Said::text(PROSE) } else { echo(line) };
            let id = &serde_json::from_str::<serde_json::Value>(line).unwrap()["custom_id"];
            format!("{}\n", success(Wire::OpenAi, id, &said))
        });
    }
    assert_eq!((run(batch(), &path).await.values(), sent), (vec![1, 2], 3));
}
