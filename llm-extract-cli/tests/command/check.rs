//! `check`, against a server that ignores the schema.

use serde_json::json;

use crate::support::Desk;

#[test]
fn it_says_how_many_calls_it_makes_and_where_the_model_differs() {
    let desk = Desk::with_model(|_, _| Some(json!({"greeting": "hello"})));
    let ran = desk.run("check --model llamacpp/x");
    assert_eq!(ran.err.trim(), "Checking llamacpp/x with at most 9 small calls.");
    let verdict =
        "differs from its preset in: usage counts, usage in streams, native mode, tool mode.";
    assert!(ran.out.contains(verdict), "{}", ran.out);
    assert_eq!((ran.status, desk.requests()), (1, 6));

    let report = desk.run("check --model llamacpp/x --json").lines().remove(0);
    let first = json!({"feature": "prompt mode", "works": true, "is_expected": true, "note": null});
    assert_eq!((&report["calls"], &report["findings"][0]), (&json!(6), &first));
}

#[test]
fn a_bad_key_ends_it_after_one_call_and_a_bad_name_before_any() {
    let desk = Desk::with_model(|_, _| None);
    let ran = desk.run("check --model llamacpp/x");
    assert!(ran.status == 1 && ran.err.contains("check the API key"), "{}", ran.err);
    assert_eq!((desk.run("check --model lamacpp/x").status, desk.requests()), (2, 1));
}
