//! Lists from a model that copies items from its prompt, in place of reading its chunk.

use llm_extract::{Extractor, Failure, LlmOutput, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, LlmOutput)]
struct Row {
    shop: String,
    cents: i32,
}

const ROWS: usize = 60;

fn rows(text: &str) -> Vec<Value> {
    let row = |line: &str| {
        let (shop, cents) = line.strip_prefix("2026-01-02,")?.split_once(',')?;
        Some(json!({"shop": shop, "cents": cents.parse::<i32>().ok()?}))
    };
    text.lines().filter_map(row).collect()
}

/// Reads a table with a model that gives `reply` for the chunk that has the row `at`.
fn list(
    at: usize,
    at_once: usize,
    reply: fn(&Request) -> Vec<Value>,
) -> Result<Vec<usize>, Failure> {
    let shops = ["Bakery", "Garage", "Corner shop"];
    let row = |n: usize| format!("2026-01-02,{},{}\n", shops[n % 3], 10_000 + n);
    let (text, marker) = ((0..ROWS).map(row).collect::<String>(), (10_000 + at).to_string());
    let extractor = Extractor::new(model(move |request| {
        let own = document(request);
        let items = if own.contains(&marker) { reply(request) } else { rows(&own) };
        Ok(stop(json!(items).to_string()))
    }));
    let list =
        extractor.extract_list::<Row>(&text).chunk_chars(500).concurrency(at_once).blocking()?;
    assert!(list.value.iter().all(|row| shops.contains(&&*row.shop)));
    Ok(list.value.iter().map(|row| row.cents as usize - 10_000).collect())
}

/// The rows just before the chunk. It is shown several of them if chunks run at once.
fn in_context(request: &Request) -> Vec<Value> {
    let context = block(request, "context-before");
    let rows = rows(context.rsplit("[...]").next().unwrap());
    assert!(rows.len() > 1, "{context}");
    rows
}

fn already_used(request: &Request) -> Vec<Value> {
    let lines = block(request, "already-used");
    assert!(lines.lines().count() > 10);
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

#[track_caller]
fn assert_doubted(list: Result<Vec<usize>, Failure>, code: &str) {
    let failure = list.unwrap_err();
    assert!(failure.doubts().iter().any(|doubt| doubt.code() == code), "{failure:#}");
}

#[test]
fn rows_of_the_context_do_not_stand_in_for_those_of_the_chunk() {
    for at in [30, ROWS - 1] {
        assert_doubted(list(at, 2, in_context), "not_covered");
    }
}

#[test]
fn rows_of_the_context_before_those_of_the_chunk_do_no_harm() {
    let reply = |request: &Request| [in_context(request), rows(&document(request))].concat();
    assert_eq!(list(30, 2, reply).unwrap(), Vec::from_iter(0..ROWS));
}

#[test]
fn an_earlier_item_that_its_chunk_does_not_have_is_doubted() {
    for at in [30, ROWS - 1] {
        assert_doubted(list(at, 1, already_used), "distant");
        let reply = |request: &Request| [already_used(request), rows(&document(request))].concat();
        assert_doubted(list(at, 1, reply), "distant");
    }
}
