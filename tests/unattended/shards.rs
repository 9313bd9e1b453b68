//! Batches through files in the format of `vllm run-batch`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use llm_extract::providers::{HttpModel, Provider};
use llm_extract::{Extractor, Prices};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::harness::*;
use crate::job_service::success;
use crate::jobs::is_reask;
use crate::support::wire::{Said, Wire};

pub fn vllm() -> Extractor {
    Extractor::new(HttpModel::builder(Provider::Vllm, "m").build().unwrap())
}

pub fn requests(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder.join("requests")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Writes a shard's results, with the text that `answer` gives for each of its lines.
pub fn run_shard(folder: &Path, shard: &Path, mut answer: impl FnMut(&str) -> String) {
    let mut results = BufWriter::new(
        File::create(folder.join("results").join(shard.file_name().unwrap())).unwrap(),
    );
    for line in BufReader::new(File::open(shard).unwrap()).lines() {
        results.write_all(answer(&line.unwrap()).as_bytes()).unwrap();
    }
}

fn order_of(quantity: &str) -> Said {
    Said::text(&format!(r#"{{"item": "bolt", "quantity": {quantity}}}"#))
}

#[tokio::test]
async fn shards_are_written_read_back_and_written_again_for_what_is_left() {
    let (folder, path) = journal();
    let shards = folder.path().join("shards");
    let extractor = vllm().prices(Prices::per_million(100_000.0, 0.0));
    let batch = || extractor.batch::<Order>(numbers(8).skip(1)).shards(&shards, 3);
    for _ in 0..2 {
        let ran = run(batch(), &path).await;
        assert_eq!(
            (ran.error.unwrap().kind(), ran.summary.waiting, requests(&shards).len()),
            (ErrorKind::WouldBlock, 7, 3)
        );
    }
    let answer = |line: &str, is_first_round| {
        let request: Value = serde_json::from_str(line).unwrap();
        assert_eq!(
            (&request["method"], &request["url"]),
            (&json!("POST"), &json!("/v1/chat/completions"))
        );
        assert_eq!(
            (&request["body"]["model"], &request["body"]["response_format"]["type"]),
            (&json!("m"), &json!("json_schema"))
        );
        let (id, number) = (&request["custom_id"], document_in(line));
        let failed = |status, error| json!({"custom_id": id, "response": {"status_code": status, "body": null}, "error": error});
        let whole = success(Wire::OpenAi, id, &order_of(&number)).to_string();
        match &*number {
            "1" if !is_reask(line) => {
                format!("{}\r\n\r\n", success(Wire::OpenAi, id, &Said::text(PROSE)))
            }
            "2" => format!(
                "{}\n",
                failed(
                    400,
                    json!({"error": {"message": "The maximum context length is 9", "code": 400}})
                )
            ),
            "3" if is_first_round => format!("{}\n", failed(500, json!("The engine died"))),
            // A crash leaves half a line.
            "6" if is_first_round => whole[..40].to_owned(),
            _ => whole + "\n",
        }
    };
    let (ready, late): (Vec<_>, Vec<_>) =
        requests(&shards).into_iter().partition(|shard| lines(shard) == 3);
    ready.iter().for_each(|shard| run_shard(&shards, shard, |line| answer(line, true)));
    let ran = run(batch(), &path).await;
    assert_eq!((ran.codes(), ran.summary.waiting), (vec!["invalid_request", "ok", "ok"], 4));
    assert!(requests(&shards).len() == 2 && late[0].exists());

    requests(&shards)
        .iter()
        .for_each(|shard| run_shard(&shards, shard, |line| answer(line, false)));
    let mut ran = run(batch(), &path).await;
    assert_eq!(ran.results.remove(1).result.unwrap_err().code(), "invalid_request");
    assert_eq!((ran.summary.calls, ran.summary.cost), (5, Some(15.0)));
    assert_eq!(
        ran.values().iter().map(|order| order.quantity).collect::<Vec<_>>(),
        [1, 3, 4, 5, 6, 7]
    );
    assert!(requests(&shards).is_empty() && !work_folder(&path).exists());
}

#[tokio::test]
async fn another_shards_results_are_refused() {
    let (folder, path) = journal();
    let batch = || vllm().batch::<Order>(numbers(3)).shards(folder.path(), 3);
    run(batch(), &path).await;
    let foreign = format!("{}\n", success(Wire::OpenAi, &json!("other"), &order_of("1")));
    run_shard(folder.path(), &requests(folder.path())[0], |_| foreign.clone());
    assert!(run(batch(), &path).await.stop().contains("none of its 3 lines answers"));
}

/// Set `DOCUMENTS` to their number. Every 50th needs a second round.
#[tokio::test]
#[ignore = "a measurement, which needs the process to itself"]
async fn many_documents_through_shards() {
    let count: usize = std::env::var("DOCUMENTS").map_or(100_000, |count| count.parse().unwrap());
    let ((folder, path), start, mut scripted) =
        (journal(), Instant::now(), std::time::Duration::ZERO);
    let filler = TEXT.repeat(20);
    let template = success(Wire::OpenAi, &json!("@id"), &Said::text("@text")).to_string() + "\n";
    for round in 1.. {
        let documents = (1..=count).map(|n| (n, format!("{n} {filler}")));
        let batch = vllm().batch::<Order>(documents).shards(folder.path(), 50_000);
        let (tally, mut feed) = (batch.tally(), batch.resume(&path).unwrap());
        while let Some(Ok(done)) = feed.next().await {
            assert_eq!(done.result.unwrap().value.quantity.to_string(), done.id);
        }
        drop(feed);
        println!("run {round}, at {:.1?}: {}", start.elapsed() - scripted, tally.summary());
        if tally.summary().waiting == 0 {
            assert_eq!((tally.summary().succeeded, round), (count, 3));
            break;
        }
        let scripting = Instant::now();
        for shard in requests(folder.path()) {
            run_shard(folder.path(), &shard, |line| {
                let number = line.split_once(r"<document>\n").unwrap().1.split(' ').next().unwrap();
                let is_bad = (number.ends_with("00") || number.ends_with("50")) && !is_reask(line);
                let text = if is_bad {
                    PROSE.to_owned()
                } else {
                    order_of(number).text.replace('"', "\\\"")
                };
                template.replace("@id", line.split('"').nth(3).unwrap()).replace("@text", &text)
            });
        }
        scripted += scripting.elapsed();
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    println!("{count} documents, {:?}", status.lines().find(|line| line.starts_with("VmHWM")));
}
