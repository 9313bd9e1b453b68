//! Resuming a batch from its journal.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use llm_extract::providers::{Scripted, from_fn};
use llm_extract::{BatchResult, Dialect, Extractor, LlmOutput, Mode, ModelInfo, Rejection};
use rust_decimal::Decimal;
use serde_json::Value;
use tempfile::TempDir;

use crate::fixtures::*;

/// Two finished documents and a failed one, of type `u32`.
const VERSION_1: &str = include_str!("journal-v1.jsonl");
const DOCUMENTS: [(&str, &str); 3] = [("a", "one"), ("b", "two"), ("c", "three")];

fn journal(content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("journal.jsonl");
    fs::write(&path, content).unwrap();
    (folder, path)
}

fn run<T: LlmOutput>(
    path: &Path,
    documents: &[(&str, &str)],
    replies: &[&str],
) -> io::Result<Vec<BatchResult<T>>> {
    let extractor = Extractor::new(Scripted::new(replies.iter().copied()));
    let mut feed = extractor.batch(documents.iter().copied()).concurrency(1).resume(path)?;
    std::iter::from_fn(|| feed.blocking_next().unwrap()).collect()
}

fn resumed<T>(results: &[BatchResult<T>]) -> Vec<bool> {
    results.iter().map(|done| done.resumed).collect()
}

fn values<T>(results: Vec<BatchResult<T>>) -> Vec<T> {
    results.into_iter().map(|done| done.result.unwrap().value).collect()
}

#[test]
fn a_rerun_skips_what_is_done_and_retries_what_failed_however_the_file_was_saved() {
    let finished: String = VERSION_1.split_inclusive('\n').take(2).collect();
    for (name, content) in [
        ("as written", VERSION_1.to_owned()),
        ("a BOM, CRLF and blank lines", format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n\r\n"))),
        ("no final line break", finished.trim_end().to_owned()),
        ("zeros from a power cut", format!("{finished}{{\"ver\0\0\0\0")),
    ] {
        let (_folder, path) = journal(content);
        let results = run::<u32>(&path, &DOCUMENTS, &["3"]).unwrap();
        assert_eq!(resumed(&results), [true, true, false], "{name}");
        assert_eq!(values(results), [1, 2, 3], "{name}");
        assert_eq!(resumed(&run::<u32>(&path, &DOCUMENTS, &[]).unwrap()), [true; 3], "{name}");
    }
}

#[test]
fn a_last_line_torn_at_any_byte_costs_only_its_own_document() {
    let documents = [("a", "one"), ("é", "two")];
    let (_folder, path) = journal("");
    run::<String>(&path, &documents, &["\"一\"", "\"二\""]).unwrap();
    let whole = fs::read(&path).unwrap();
    let second_line = whole.iter().position(|byte| *byte == b'\n').unwrap() + 1;
    for length in second_line..whole.len() - 1 {
        fs::write(&path, &whole[..length]).unwrap();
        assert_eq!(values(run::<String>(&path, &documents, &["\"二\""]).unwrap()), ["一", "二"]);
        assert_eq!(fs::read(&path).unwrap(), whole, "torn at {length}");
    }
}

#[test]
fn a_changed_document_or_type_is_extracted_again() {
    let (_folder, path) = journal(VERSION_1);
    let changed = run::<u32>(&path, &[("a", "ten"), ("b", "two")], &["10"]).unwrap();
    assert_eq!(values(changed), [10, 2]);
    assert_eq!(values(run::<String>(&path, &[("b", "two")], &["\"II\""]).unwrap()), ["II"]);
}

#[test]
fn a_stored_value_that_a_new_rule_refuses_costs_no_call() {
    mod before {
        #[derive(llm_extract::LlmOutput)]
        pub struct Stock {
            pub count: u32,
        }
    }
    #[derive(Debug, LlmOutput)]
    #[llm(rule = refuse)]
    struct Stock {
        count: u32,
    }
    fn refuse(stock: &Stock) -> Result<(), Rejection> {
        Err(Rejection::new("closed", stock.count.to_string()))
    }
    let (_folder, path) = journal("");
    let first = run::<before::Stock>(&path, &DOCUMENTS[..1], &[r#"{"count": 1}"#]).unwrap();
    assert_eq!(values(first)[0].count, 1);
    let again = run::<Stock>(&path, &DOCUMENTS[..1], &[]).unwrap();
    assert_eq!(summary(&again[0].result), ("rejected", 0));
}

#[test]
fn a_file_that_is_not_a_journal_of_this_version_is_refused_and_left_alone() {
    for (content, cause) in [
        ("my notes".to_owned(), "line 1 is not a journal record"),
        (r#"{"version":"2.0","name":"a package"}"#.to_owned(), "line 1 is not a journal record"),
        (VERSION_1.replacen("\"id\":\"b\"", "\"id", 1), "line 2 is not a journal record"),
        (format!("{VERSION_1}{{\"version\":99}}\n"), "line 4 has format version 99"),
    ] {
        let (_folder, path) = journal(&content);
        let error = run::<u32>(&path, &DOCUMENTS, &[]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(fs::read_to_string(path).unwrap(), content);
    }
}

#[test]
#[cfg(unix)]
fn a_device_is_no_journal() {
    let error = run::<u32>(Path::new("/dev/null"), &DOCUMENTS, &[]).unwrap_err();
    assert_eq!(error.to_string(), "journal /dev/null: not a regular file");
}

#[test]
fn a_second_writer_is_refused_until_the_first_is_done() {
    let (_folder, path) = journal("");
    let batch = || Extractor::new(Scripted::new(["1"])).batch::<u32>([("a", "one")]).resume(&path);
    let mut first = batch().unwrap();
    assert_eq!(batch().unwrap_err().kind(), ErrorKind::WouldBlock);
    while first.blocking_next().unwrap().is_some() {}
    assert!(batch().is_ok());
}

#[tokio::test]
async fn a_resumed_list_has_its_items_and_spans() {
    let (_folder, path) = journal("");
    let extractor = Extractor::new(model(|request| Ok(list_facts(request, 2))));
    let mut runs = Vec::new();
    for _ in 0..2 {
        let documents = [("a", format!("F1.\n\n{}", paragraphs(5)))];
        let batch =
            extractor.batch_lists::<Fact>(documents, |list| list.unique_by(|it| it.code.clone()));
        runs.push(batch.resume(&path).unwrap().next().await.unwrap().unwrap().result.unwrap());
    }
    assert_eq!(codes(&runs[1].value), ["F1", "F0", "F2", "F3", "F4"]);
    assert_eq!((&runs[1].grounding, runs[1].ledger.calls()), (&runs[0].grounding, 0));
}

#[test]
fn a_value_comes_back_the_same_whatever_was_lowered_mended_or_coerced() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Stock {
        #[serde(rename = "Bins")]
        bins: BTreeMap<String, (u8, bool)>,
        price: Decimal,
        #[serde(default)]
        tags: Vec<String>,
        note: Option<String>,
    }
    let lowered = r#"{"Bins": [{"key": "a", "value": {"item1": 1, "item2": true}}],
        "price": 12345678901234567.890, "tags": null, "note": "</think> ```"}"#;
    let damaged = "Here: {bins: {'a': ['1', True],}, price: '0.10', tags: 'one\ntwo', extra: 1}";
    for (mode, reply) in [(Mode::Native, lowered), (Mode::Prompt, damaged)] {
        let mut info = ModelInfo::new("acme", "small");
        (info.modes, info.dialect) = (vec![mode], Dialect::OpenAi);
        let extractor = Extractor::new(Scripted::new([reply]).with_info(info)).total_allowance(0);
        let (_folder, path) = journal("");
        let [first, again] = [(); 2].map(|()| {
            let mut results = extractor.batch::<Stock>([("a", TEXT)]).resume(&path).unwrap();
            results.blocking_next().unwrap().unwrap().unwrap().result.unwrap().value
        });
        assert_eq!((&again, again.price.scale()), (&first, first.price.scale()), "{mode:?}");
    }
}

const KILLED_JOURNAL: &str = "LLM_EXTRACT_KILLED_JOURNAL";
const KILLED_DOCUMENTS: usize = 2_000;
const KILLED_CONCURRENCY: usize = 8;

/// The process that the next test kills. It announces each call on standard error.
#[tokio::test]
#[ignore = "run by the test that kills it"]
async fn batch_to_kill() {
    let Some(path) = env::var_os(KILLED_JOURNAL) else { return };
    let extractor = Extractor::new(from_fn(|request| async move {
        let number = document(&request);
        let announcement = format!("{number}\n");
        eprint!("{announcement}");
        dawdle(fastrand::usize(..4)).await;
        Ok(stop(number))
    }));
    let batch = extractor.batch::<usize>((0..KILLED_DOCUMENTS).map(|n| (n, n.to_string())));
    let mut results = batch.concurrency(KILLED_CONCURRENCY).resume(path).unwrap();
    while let Some(done) = results.next().await {
        let done = done.unwrap();
        assert_eq!(done.result.unwrap().value.to_string(), done.id);
    }
}

fn finished_ids(path: &Path) -> Vec<usize> {
    let content = fs::read_to_string(path).unwrap();
    let records = content.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    records.map(|record| record["id"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn a_batch_killed_at_random_points_repeats_only_the_calls_in_flight() {
    const KILLS: usize = 12;
    let (_folder, path) = journal("");
    let mut random = fastrand::Rng::with_seed(6);
    let mut interrupted = 0;
    for round in 0..=KILLS {
        let before: HashSet<_> = finished_ids(&path).into_iter().collect();
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", "journal::batch_to_kill", "--ignored", "--nocapture"])
            .env(KILLED_JOURNAL, &path)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut announced, mut calls) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        if round < KILLS {
            (0..random.usize(1..120)).for_each(|_| _ = announced.read_line(&mut calls).unwrap());
            child.kill().unwrap();
        }
        announced.read_to_string(&mut calls).unwrap();
        assert!(child.wait().unwrap().success() || round < KILLS, "{calls}");

        let called: Vec<usize> = calls.lines().map(|line| line.parse().unwrap()).collect();
        assert!(called.iter().all(|id| !before.contains(id)), "a finished document was redone");
        let finished = finished_ids(&path).len();
        assert!(called.len() <= finished - before.len() + KILLED_CONCURRENCY, "results were lost");
        interrupted += usize::from(finished < KILLED_DOCUMENTS);
    }
    let mut ids = finished_ids(&path);
    ids.sort_unstable();
    assert_eq!(ids, (0..KILLED_DOCUMENTS).collect::<Vec<_>>());
    assert_eq!(fs::read_to_string(&path).unwrap().lines().count(), KILLED_DOCUMENTS);
    assert!(interrupted > 0, "no kill came in time");
}

#[test]
fn a_resumed_untagged_value_keeps_the_variant_that_was_chosen_under_a_schema() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(untagged)]
    enum Size {
        Width { width: u8 },
        Area { width: u8, height: u8 },
    }
    let (_folder, path) = journal("");
    let mut info = ModelInfo::new("scripted", "model");
    (info.dialect, info.modes) = (Dialect::OpenAi, vec![Mode::Native]);
    let model = Scripted::new([r#"{"value": {"width": 1, "height": 2}}"#]).with_info(info);
    let mut feed = Extractor::new(model).batch::<Size>([("a", "1 by 2")]).resume(&path).unwrap();
    assert!(feed.blocking_next().unwrap().unwrap().unwrap().result.is_ok());
    drop(feed);
    let again = run::<Size>(&path, &[("a", "1 by 2")], &[]).unwrap();
    assert_eq!(values(again), [Size::Area { width: 1, height: 2 }]);
}
