//! A run's limits, its exit status, and what is left of it when it is stopped.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use axum::body::Bytes;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Desk, NEVER_ANSWERED};

const RUN: &str = "run --schema s --model llamacpp/m";

/// The model gives a day for every document, and a key that the schema lacks.
fn desk(texts: &[&str]) -> Desk {
    let desk = Desk::with_model(|_, _| Some(json!({"day": "2024-04-03", "extra": 1})));
    let day = json!({"type": "string", "format": "date", "x-grounded": true});
    desk.write("s", json!({"type": "object", "properties": {"day": day}}).to_string());
    texts.iter().enumerate().for_each(|(n, text)| _ = desk.write(&format!("in/{n}"), text));
    desk
}

fn codes(lines: &[Value]) -> Value {
    lines.iter().map(|line| line["error"]["code"].clone()).collect()
}

#[test]
fn a_doubted_value_is_printed_and_fails_the_run_unless_doubts_are_kept() {
    let desk = desk(&["03/04/2024"]);
    let [failed, kept] = ["", " --keep-doubts"].map(|flag| desk.run(&format!("{RUN} in{flag}")));
    assert_eq!((failed.status, kept.status, &failed.out), (1, 0, &kept.out));
    let line = &failed.lines()[0];
    let doubt = line["doubts"].as_array().unwrap().iter().find(|doubt| doubt["path"] == "day");
    let found = json!([line["value"], doubt.unwrap()["code"], line["repairs"][0]["kind"]]);
    assert_eq!(found, json!([{"day": "2024-04-03"}, "two_readings", "unknown_key"]));
    assert!(failed.err.contains("--keep-doubts"), "{}", failed.err);
}

#[test]
fn a_locale_settles_a_date_with_two_readings() {
    assert_eq!(desk(&["03/04/2024"]).run(&format!("{RUN} --locale en-GB in")).status, 0);
}

#[test]
fn a_dry_run_sends_nothing_needs_no_key_and_counts_what_is_left() {
    let desk = desk(&["2024-04-03"; 3]);
    let calls = |flags: &str| {
        let out = desk.run(&format!("{flags} --dry-run absent in")).out;
        assert!(out.contains("absent would fail") && out.contains("in/2 (text"), "{out}");
        let total: Vec<_> =
            out.lines().last().unwrap().split_whitespace().map(str::to_owned).collect();
        (total[0].clone(), total[3].parse::<f64>().is_ok_and(|cost| cost > 0.0))
    };
    assert_eq!(calls("run --schema s --model openai/m --prices 3,15"), ("3".to_owned(), true));
    desk.run(&format!("{RUN} --journal j in/0"));
    assert_eq!(calls(&format!("{RUN} --journal j")), ("2".to_owned(), false));
    assert_eq!(desk.requests(), 1);
}

#[test]
fn a_server_that_does_not_answer_in_time_fails_its_document() {
    let ran = desk(&[NEVER_ANSWERED]).run(&format!("{RUN} --timeout 0.05 in"));
    assert_eq!(codes(&ran.lines()), json!(["provider"]));
}

#[test]
fn a_failure_has_its_draft_and_the_words_at_fault() {
    let error = &desk(&["no date"]).run(&format!("{RUN} in")).lines()[0]["error"];
    assert_eq!(
        (&error["draft"]["day"], &error["issues"][0]["path"]),
        (&json!("2024-04-03"), &json!("day"))
    );
    assert!(error["message"].as_str().unwrap().contains("2024-04-03"), "{error}");
}

#[test]
fn a_limit_and_a_ceiling_on_cost_hold() {
    let desk = desk(&["2024-04-03"; 9]);
    let ran = desk.run(&format!("{RUN} --limit 2 in"));
    assert_eq!((ran.status, ran.lines().len(), desk.requests()), (0, 2, 2));
    let ran = desk.run(&format!("{RUN} --prices 1000000,1000000 --max-cost 1 --concurrency 1 in"));
    assert_eq!((ran.status, &codes(&ran.lines())[8]), (1, &json!("not_run")));
    assert!(desk.requests() <= 3, "{}", ran.err);
}

#[test]
fn a_file_is_paid_for_once_however_its_path_is_typed() {
    let desk = desk(&["2024-04-03"]);
    for input in ["./in", "in", desk.path("in").to_str().unwrap()] {
        let line = &desk.run(&format!("{RUN} --journal j {input}")).lines()[0];
        assert_eq!((&line["id"], desk.requests()), (&json!(format!("{input}/0")), 1));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_prints_all_that_was_paid_for() {
    let desk = desk(&[NEVER_ANSWERED, "2024-04-03", "2024-04-03", NEVER_ANSWERED]);
    let mut command = desk.command(&format!("{RUN} --concurrency 2 in"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // The last document starts only when the two before it have landed.
    for _ in (0..6000).take_while(|_| desk.requests() < 4) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let lines =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
    assert_eq!(codes(&lines.collect::<Vec<_>>()), json!(["not_run", null, null, "not_run"]));
    assert_eq!(output.status.code(), Some(130));
}

#[test]
fn a_batch_job_that_is_awaited_shows_its_id_and_progress() {
    let job = json!({"id": "job-7", "status": "in_progress", "request_counts": {"total": 2, "completed": 1, "failed": 0}});
    let desk = desk(&["a", "b"]).serving(Router::new().fallback(async move |_: Bytes| Json(job)));
    let mut command =
        desk.command("run --schema s --model openai/m --journal j --provider-batch in");
    let mut child = command
        .env("OPENAI_API_KEY", "test")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let progress = notes.find(|note| note.contains("done"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(progress.unwrap(), "waiting for the batch job job-7: 1 done of 2 requests");
}

#[test]
fn an_id_cannot_forge_a_line_and_a_closed_standard_error_is_no_panic() {
    let desk = desk(&[]);
    desk.write_lines("t.jsonl", json!([{"id": "a\nerror: forged"}]));
    let err = desk.run(&format!("{RUN} t.jsonl")).err;
    assert!(err.contains("failed: a\\nerror: forged"), "{err}");

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk.command(&format!("{RUN} t.jsonl")).stderr(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.is_empty()), (Some(1), false));
}
