//! `score`.

use serde_json::{Value, json};

use crate::support::Desk;

fn score(results: Value, labels: Value) -> Value {
    let desk = Desk::new();
    let ran = desk.write_lines("r", results).write_lines("l", labels).run("score r l --json");
    assert_eq!(ran.status, 0, "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

/// Right, wrong, missing and covered.
fn counts(figures: &Value) -> [u64; 4] {
    ["right", "wrong", "missing", "covered"].map(|key| figures[key].as_u64().unwrap())
}

#[test]
fn text_is_compared_loosely_numbers_by_value_and_lists_by_their_best_pairing() {
    let row = |name, quantity| json!({"name": name, "quantity": quantity});
    for (label, value, expected) in [
        (json!("Acme, Ltd."), json!("ACME  LTD"), [1, 0, 0]),
        (json!("Müller Straße"), json!("MU\u{308}LLER STRASSE"), [1, 0, 0]),
        (json!("東京。"), json!("京都。"), [0, 1, 0]),
        (json!(60.3), json!("60.30"), [1, 0, 0]),
        (json!("1.50"), json!("15.0"), [0, 1, 0]),
        (json!("-5"), json!("5"), [0, 1, 0]),
        (json!("$1.50"), json!("$150"), [0, 1, 0]),
        (json!("-5.00 EUR"), json!("5.00 EUR"), [0, 1, 0]),
        (json!("-$5"), json!("$5"), [0, 1, 0]),
        (json!("(5.00)"), json!("5.00"), [0, 1, 0]),
        (json!("5%"), json!("5"), [0, 1, 0]),
        (json!("AA-"), json!("AA"), [0, 1, 0]),
        (json!("a.b@example.com"), json!("ab@example.com"), [0, 1, 0]),
        (json!("https://a-b.example/"), json!("https://ab.example"), [0, 1, 0]),
        (json!("A.B@example.com."), json!("a.b@example.com"), [1, 0, 0]),
        (json!("1/11/2024"), json!("11/1/2024"), [0, 1, 0]),
        (json!("1.5 mg"), json!("15 mg"), [0, 1, 0]),
        (json!(".5 mg"), json!("5 mg"), [0, 1, 0]),
        (json!("1 5 mg"), json!("15 mg"), [0, 1, 0]),
        (json!("12E3"), json!("12000"), [0, 1, 0]),
        (json!("No. 27, Mill Road 13,"), json!("NO 27 MILL ROAD 13"), [1, 0, 0]),
        (json!("1,234.50"), json!(1234.5), [1, 0, 0]),
        (json!("1234.50"), json!("1.234,50"), [1, 0, 0]),
        (json!("5 March 2024"), json!("2024-03-05"), [1, 0, 0]),
        (json!("05/03/2024"), json!("2024-03-05"), [1, 0, 0]),
        (json!("5 March 2024"), json!("2024-05-03"), [0, 1, 0]),
        (json!(["19/10/2018", "05/03/2024"]), json!(["2018-10-19", "2024-05-03"]), [1, 1, 0]),
        (json!([]), json!([]), [1, 0, 0]),
        (json!([]), json!(null), [1, 0, 0]),
        (json!({}), json!({"a": null}), [1, 0, 0]),
        (json!("a"), json!(" "), [0, 0, 1]),
        (json!("007"), json!("7"), [0, 1, 0]),
        (json!(1250), json!("12,50"), [0, 1, 0]),
        (json!(9007199254740993_u64), json!(9007199254740992_u64), [0, 1, 0]),
        (json!("a"), json!(null), [0, 0, 1]),
        (json!(null), json!(null), [1, 0, 0]),
        (json!(null), json!({"a": 1}), [0, 1, 0]),
        (json!({"a": 1}), json!("a"), [0, 1, 1]),
        (json!([]), json!([{"a": 1}]), [0, 1, 0]),
        (json!(["a", "a", "b"]), json!(["b", "a"]), [2, 0, 1]),
        (
            json!([row("a", 1), row("b", 2), row("c", 3)]),
            json!([row("c", 9), row("a", 1)]),
            [3, 1, 2],
        ),
        (json!([row("a", 1)]), json!([row("x", 5), row("a", 2)]), [1, 3, 0]),
        // Giving the first label its first fit would leave the second with none.
        (json!([row("a", 1), row("a", 2)]), json!([row("a", 3), row("b", 1)]), [2, 2, 0]),
    ] {
        let line = |value| json!([{"id": "1", "value": {"field": value}}]);
        let found = counts(&score(line(&value), line(&label))["overall"]);
        assert_eq!(found[..3], expected, "{label} against {value}");
    }
}

#[test]
fn a_doubt_or_a_failure_takes_fields_out_of_the_coverage() {
    let value = |total| json!({"total": total, "rows": [{"n": 1}, {"n": 2}]});
    let doubt = |path| json!([{"path": path, "code": "disagreement"}]);
    let results = json!([
        {"id": 1, "value": value(5), "calls": 2},
        {"id": 2, "value": value(6)},
        {"id": 3, "value": value(6), "doubts": doubt("total")},
        {"id": 4, "value": value(5), "doubts": doubt("rows[1]")},
        {"id": 5, "value": value(5), "doubts": doubt("")},
        {"id": 6, "error": {"code": "mismatch"}, "calls": 3},
    ]);
    let score = score(
        results,
        (1..=6).map(|id| json!({"id": id.to_string(), "value": value(5)})).collect(),
    );
    assert_eq!(counts(&score["fields"]["total"]), [3, 2, 1, 3]);
    assert_eq!(counts(&score["fields"]["rows[].n"]), [10, 0, 2, 7]);
    let overall = &score["overall"];
    assert_eq!([&overall["coverage"], &overall["precision"]], [10.0 / 18.0, 0.9]);
    // Wilson's interval for 9 of 10 independent fields would start at 0.596.
    let [low, high] = [0, 1].map(|end| overall["interval"][end].as_f64().unwrap());
    assert!((0.4..0.59).contains(&low) && high > 0.982, "{low} to {high}");
    let mistake = |id, doubted| json!({"id": id, "path": "total", "label": 5, "value": 6, "doubted": doubted});
    assert_eq!(score["mistakes"], json!([mistake("2", false), mistake("3", true)]));
    assert_eq!([&score["failed"], &score["calls"]], [1, 5]);
}

/// 100 invoices of 30 fields, of which the first `wrong` have a wrong total.
fn invoices(wrong: u32) -> Value {
    let invoice = |id| {
        let mut value: Value = (1..30).map(|field| (format!("f{field}"), field)).collect();
        value["total"] = json!(if id < wrong { 99 } else { 9 });
        json!({"id": id, "value": value})
    };
    (0..100).map(invoice).collect()
}

#[test]
fn documents_that_are_wholly_right_are_counted_and_two_runs_are_compared() {
    let desk = Desk::new();
    desk.write_lines("l", invoices(0)).write_lines("r", invoices(25));
    desk.write_lines("near", invoices(28)).write_lines("far", invoices(15));
    for (other, verdict) in [("near", "may be chance (p = 0.250)"), ("far", "is worse (p = 0.002)")]
    {
        let table = desk.run(&format!("score r l --against {other}")).out;
        for words in [
            "99.2% of fields are right, and 75.0% of documents are wholly right",
            "24  total: 99, where the label has 9",
            verdict,
        ] {
            assert!(table.contains(words), "{words} in {table}");
        }
    }
    let json: Value =
        serde_json::from_str(&desk.run("score r l --against far --json").out).unwrap();
    assert_eq!([&json["documents_right"], &json["against"]["worse"]], [75, 10]);
}

#[test]
fn lists_in_which_no_item_agrees_are_paired_up_to_the_limit() {
    let line = |from: u32, count| {
        let items: Value = (from..from + count).map(|n| json!({"n": n, "unit": n % 2})).collect();
        json!([{"id": "1", "value": items}])
    };
    assert_eq!(counts(&score(line(0, 5000), line(5001, 5000))["overall"])[..3], [5000, 5000, 0]);
    let desk = Desk::new();
    let ran = desk.write_lines("r", line(0, 5001)).write_lines("l", line(6000, 1)).run("score r l");
    assert!(ran.status == 2 && ran.err.contains("5000 can be paired"), "{}", ran.err);
}

#[test]
fn what_has_no_counterpart_is_reported() {
    let desk = Desk::new();
    desk.write(
        "r",
        "{\"id\":\"a\",\"value\":{\"n\":1,\"extra\":2}}\n{\"id\":\"x\\u001b\",\"value\":{}}",
    );
    desk.write(
        "l",
        "\u{feff}{\"id\":\"a\",\"value\":{\"n\":1}}\r\n\r\n{\"id\":\"b\",\"value\":{\"n\":1}}\r\n",
    );
    let table = desk.run("score r l").out;
    for line in [
        "overall      1      0        1     50.0%     100.0%  20.7% to 100.0%",
        r#"no result, counted as missing: ["b"]"#,
        r#"no label, not scored: ["x\u{1b}"]"#,
        r#"no label has, not scored: ["extra"]"#,
    ] {
        assert!(table.contains(line), "{line} in {table}");
    }
}

#[test]
fn a_file_that_cannot_be_scored_is_named_with_its_line() {
    for (labels, words) in [
        (
            "{\"id\":1,\"value\":1}\n{\"id\":\"1\",\"value\":1}",
            "l, line 2: the id \"1\" is repeated",
        ),
        ("\n{\"id\":1,\"value\":", "l, line 2: EOF"),
        ("{\"id\":1,\"label\":1}", "l, line 1: it has no `value`"),
        ("[{\"id\":1,\"value\":1}]", "one object on each line"),
        ("\n", "l has no labels"),
    ] {
        let ran = Desk::new().write("r", "").write("l", labels).run("score r l");
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn two_runs_are_compared_on_the_documents_that_both_have_however_their_paths_are_typed() {
    let desk = Desk::new();
    let line = |id, n| json!({"id": id, "value": {"n": n}});
    desk.write("a", "").write_lines("l", json!([line("a", 1), line("b", 1), line("c", 1)]));
    desk.write_lines("r", json!([line("./a", 1), line("b", 1), line("c", 1)]));
    desk.write_lines("old", json!([line("././a", 2), {"id": "b", "error": {"code": "not_run"}}]));
    let ran = desk.run("score r l --against old --json");
    let json: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    assert_eq!([&json["documents_right"], &json["against"]["better"]], [3, 1]);
    assert!(ran.err.contains("the 1 of 3 labelled documents that both have"), "{}", ran.err);
}

#[test]
fn a_label_of_another_text_is_remarked_on() {
    let desk = Desk::new();
    desk.write_lines("r", json!([{"id": "t.csv:2", "value": 1, "text_sha256": "0"}]));
    desk.write_lines("l", json!([{"id": "t.csv:2", "value": 1, "text": "a"}]));
    let ran = desk.run("score r l");
    assert!(ran.err.contains("for 1 of the documents, such as t.csv:2"), "{}", ran.err);
}
