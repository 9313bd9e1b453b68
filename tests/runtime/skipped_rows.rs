//! Lists from a model that passes over single rows amid a table, by mistake or on purpose.

use fastrand::Rng;
use llm_extract::{Extracted, Extractor, LlmOutput, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, PartialEq, LlmOutput)]
struct Row {
    shop: String,
    cents: i32,
}

#[derive(Debug, LlmOutput)]
struct Statement {
    rows: Vec<Row>,
}

/// A table in which the row with the index `n` has `10_000 + n` cents.
fn table(rows: usize) -> String {
    let shops = ["Bakery", "Bakery", "Garage", "Corner shop", "Chemist"];
    (0..rows).map(|n| format!("2026-01-02,{},{}\n", shops[n % 5], 10_000 + n)).collect()
}

fn rows_in(request: &Request) -> Vec<Value> {
    let row = |line: &str| {
        let [_, shop, cents] = line.split(',').collect::<Vec<_>>()[..] else { return None };
        Some(json!({"shop": shop, "cents": cents.parse::<i32>().ok()?}))
    };
    document(request).lines().filter_map(row).collect()
}

fn index(row: &Value) -> usize {
    row["cents"].as_u64().unwrap() as usize - 10_000
}

fn indexes(rows: &[Row]) -> Vec<usize> {
    rows.iter().map(|row| row.cents as usize - 10_000).collect()
}

/// The rows of the document. If it has more than `few`, those that `is_skipped` are left out.
fn careless(request: &Request, few: usize, is_skipped: impl Fn(usize) -> bool) -> Vec<Value> {
    let mut rows = rows_in(request);
    if rows.len() > few {
        rows.retain(|row| !is_skipped(index(row)));
    }
    rows
}

fn list(
    text: &str,
    answer: impl Fn(&Request) -> Value + Send + Sync + 'static,
) -> Extracted<Vec<Row>> {
    let extractor = Extractor::new(model(move |request| Ok(stop(answer(request).to_string()))));
    extractor.extract_list(text).keep_doubts(true).blocking().unwrap()
}

fn codes<T>(result: &Extracted<T>) -> Vec<&str> {
    result.doubts.iter().map(|doubt| doubt.code()).collect()
}

#[test]
fn skipped_rows_are_put_in_their_places_at_any_chunk_size() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..30 {
        let skipped: Vec<_> = (0..rng.usize(1..20)).map(|_| rng.usize(1..199)).collect();
        let (chars, concurrency) = (rng.usize(400..6_000), rng.usize(1..4));
        let case = format!("{skipped:?} in chunks of {chars}, {concurrency} at once");
        let extractor = Extractor::new(model(move |request| {
            Ok(stop(json!(careless(request, 6, |it| skipped.contains(&it))).to_string()))
        }));
        let list = extractor.extract_list::<Row>(&table(200));
        let list = list.chunk_chars(chars).concurrency(concurrency).blocking();
        let list = list.unwrap_or_else(|failure| panic!("{case}: {failure:#}"));
        assert_eq!(indexes(&list.value), Vec::from_iter(0..200), "{case}");
    }
}

#[test]
fn a_row_that_is_skipped_in_a_value_of_one_call_is_read_again() {
    let extractor = Extractor::new(model(|request| {
        Ok(stop(json!({"rows": careless(request, 3, |it| it == 11)}).to_string()))
    }));
    let statement = extractor.extract_long::<Statement>(&table(30)).blocking().unwrap();
    assert_eq!(indexes(&statement.value.rows), Vec::from_iter(0..30));
    assert_eq!(statement.ledger.calls(), 2);
}

#[test]
fn a_record_of_several_lines_that_is_skipped_is_read_again() {
    let record = |n| format!("Shop: Bakery {}\nPaid: {}\nNote: none\n\n", 700 + n, 10_000 + n);
    let list = list(&(0..30).map(record).collect::<String>(), |request| {
        let text = document(request);
        let shown: Vec<_> = (0..30).filter(|n| text.contains(&(10_000 + n).to_string())).collect();
        let given = shown.iter().filter(|n| **n != 11 || shown.len() <= 3);
        given.map(|n| json!({"shop": format!("Bakery {}", 700 + n), "cents": 10_000 + n})).collect()
    });
    assert_eq!((indexes(&list.value), codes(&list)), (Vec::from_iter(0..30), vec![]));
}

#[test]
fn rows_that_are_left_out_on_purpose_cost_a_few_calls_and_no_doubt() {
    let list = list(&table(300), |request| json!(careless(request, 0, |it| it % 10 == 5)));
    assert_eq!((list.value.len(), list.ledger.calls(), codes(&list)), (270, 9, vec![]));
}

#[test]
fn the_total_between_two_tables_is_not_asked_about() {
    let text = table(40).replace("10019\n", "10019\n2026-01-02,Total,7\n\nFebruary\n\n");
    let list = list(&text, |request| {
        rows_in(request).into_iter().filter(|row| row["shop"] != "Total").collect()
    });
    assert_eq!((list.value.len(), list.ledger.calls(), codes(&list)), (40, 1, vec![]));
}

#[test]
fn a_row_is_doubted_if_its_neighbours_are_read_in_another_way_the_second_time() {
    let list = list(&table(30), |request| {
        let mut rows = careless(request, 3, |it| it == 11);
        if rows.len() == 3 {
            rows.iter_mut().for_each(|row| row["cents"] = json!(-row["cents"].as_i64().unwrap()));
        }
        json!(rows)
    });
    assert_eq!((list.value.len(), codes(&list)), (29, vec!["not_covered"]));
}

#[test]
fn a_row_is_doubted_if_the_second_reply_does_not_reach_past_it() {
    for given in [0..0, 0..1, 2..3] {
        let list = list(&table(30), move |request| match careless(request, 3, |it| it == 11) {
            rows if rows.len() == 3 => json!(rows[given.clone()]),
            rows => json!(rows),
        });
        assert_eq!((list.value.len(), codes(&list)), (29, vec!["not_covered"]));
    }
}

#[test]
fn a_row_is_doubted_if_the_call_about_it_fails() {
    let list = list(&table(30), |request| match block(request, "document").lines().count() {
        3 => json!([{"shop": "Bakery"}]),
        _ => json!(careless(request, 3, |it| it == 11)),
    });
    assert_eq!((list.value.len(), codes(&list)), (29, vec!["not_covered"]));
}

#[test]
fn a_skipped_repeat_is_doubted_unless_repeats_are_unwanted() {
    let text = table(30).replace("Bakery,10020", "Bakery,10005");
    let extractor = Extractor::new(model(|request| {
        let mut distinct = Vec::new();
        for row in rows_in(request) {
            distinct.extend(Some(row).filter(|row| !distinct.contains(row)));
        }
        Ok(stop(json!(distinct).to_string()))
    }));
    let list = || extractor.extract_list::<Row>(&text).keep_doubts(true);
    let all = list().blocking().unwrap();
    assert_eq!((all.value.len(), codes(&all)), (29, vec!["not_covered"]));
    let unique = list().unique_by(|row| row.cents.to_string()).blocking().unwrap();
    assert_eq!((unique.value.len(), unique.ledger.calls(), codes(&unique)), (29, 1, vec![]));
}

#[test]
fn a_model_that_skips_a_row_and_then_stops_at_a_heading_is_asked_for_both() {
    let text = table(18).replace("10005\n", "10005\n\nFebruary\n\n");
    let list = list(&text, |request| {
        let has_both = document(request).contains("10005\n\nFebruary");
        json!(careless(request, 3, |it| has_both && (it == 4 || it > 5)))
    });
    assert_eq!((indexes(&list.value), codes(&list)), (Vec::from_iter(0..18), vec![]));
}

#[test]
fn a_model_that_stops_above_a_row_of_another_shape_is_asked_from_that_row() {
    let row =
        |n| format!("{},Bakery,{}\n", if n % 12 == 0 { "2026-01-02" } else { "" }, 10_000 + n);
    let list = list(&(0..24).map(row).collect::<String>(), |request| {
        let mut rows = rows_in(request);
        rows.truncate(12);
        json!(rows)
    });
    assert_eq!((indexes(&list.value), list.ledger.calls()), (Vec::from_iter(0..24), 2));
}

#[test]
fn a_stop_at_a_heading_does_not_make_later_chunks_small() {
    let text = table(400).replace("10005\n", "10005\n\nFebruary\n\n");
    let calls = |stops: bool| {
        let extractor = Extractor::new(model(move |request| {
            let has_both = stops && document(request).contains("10005\n\nFebruary");
            Ok(stop(json!(careless(request, 0, |it| has_both && it > 5)).to_string()))
        }));
        let list = extractor.extract_list::<Row>(&text).chunk_chars(1_000).blocking().unwrap();
        assert_eq!(indexes(&list.value), Vec::from_iter(0..400));
        list.ledger.calls()
    };
    assert!(calls(true) <= calls(false) + 1);
}

#[test]
fn a_list_of_most_rows_has_no_doubt_wherever_its_gaps_fall() {
    for seed in 0..20 {
        let extractor = Extractor::new(model(move |request| {
            let is_left_out = |it: usize| Rng::with_seed(seed * 1_000 + it as u64).f32() < 0.2;
            Ok(stop(json!(careless(request, 0, is_left_out)).to_string()))
        }));
        let list = extractor.extract_list::<Row>(&table(300)).chunk_chars(2_000).blocking();
        assert!(list.is_ok(), "{seed}: {:#}", list.unwrap_err());
    }
}

#[test]
fn a_model_that_gives_a_long_run_of_rows_and_then_skips_many_is_asked_for_them() {
    for (seed, share) in (0..6).flat_map(|seed| [(seed, 0.4), (seed, 0.6)]) {
        let extractor = Extractor::new(model(move |request| {
            let is_unlucky = |it: usize| Rng::with_seed(seed * 1_000 + it as u64).f32() < share;
            let is_skipped = |it| (40..195).contains(&it) && is_unlucky(it);
            Ok(stop(json!(careless(request, 20, is_skipped)).to_string()))
        }));
        let list = extractor.extract_list::<Row>(&table(200)).chunk_chars(1_500).blocking();
        let list = list.unwrap_or_else(|failure| panic!("{seed}, {share}: {failure:#}"));
        assert_eq!(indexes(&list.value), Vec::from_iter(0..200), "{seed}, {share}");
    }
}

#[test]
fn a_list_of_half_the_rows_costs_no_further_call() {
    for seed in 0..10 {
        let list = list(&table(200), move |request| {
            json!(careless(request, 0, |it| Rng::with_seed(seed * 1_000 + it as u64).bool()))
        });
        assert_eq!((list.ledger.calls(), codes(&list)), (1, vec![]), "{seed}");
    }
}
