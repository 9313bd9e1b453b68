//! `run`.

use serde_json::{Value, json};

use crate::parse::ORDER;
use crate::support::Desk;

const RUN: &str = "run --schema s --model llamacpp/first";

/// Reads each line as a quantity and an item. The second model counts one more.
fn orders(model: &str, document: &str) -> Vec<Value> {
    let order = |(quantity, item): (&str, &str)| json!({"item": item, "quantity": quantity.parse::<u8>().unwrap() + u8::from(model == "second")});
    document.lines().filter_map(|line| line.split_once(' ')).map(order).collect()
}

fn desk() -> Desk {
    let desk = Desk::with_model(|model, document| orders(model, document).pop());
    desk.write("s", ORDER).write("in/a.txt", "2 bolts").write("in/b.txt", "0 nuts");
    desk.write("in/c/d.txt", "3 nails").write("in/.hidden", "4 pins");
    desk
}

#[test]
fn each_document_has_a_line_in_order_and_one_failure_stops_no_other() {
    let ran = desk().run(&format!("{RUN} in absent.txt"));
    let lines = ran.lines();
    let first = json!({"id": "in/a.txt", "value": {"item": "bolts", "quantity": 2},
        "spans": {"item": [2, 7]}, "pages": {"item": 1}, "confidence": {}, "doubts": [], "repairs": [], "calls": 1,
        "text_sha256": "f9feafe265d26023701675da81a97d30267e93e418beabd8f5def06151242a44"});
    assert_eq!((ran.status, &lines[0]), (1, &first));
    let outcomes: Vec<_> =
        lines.iter().map(|it| json!([it["id"], it["error"]["code"], it["calls"]])).collect();
    let rest = json!([
        ["in/b.txt", "mismatch", 2],
        ["in/c/d.txt", null, 1],
        ["absent.txt", "invalid_request", 0]
    ]);
    assert_eq!(json!(outcomes[1..]), rest);
    assert!(ran.err.contains("2 of 4 documents gave a value"), "{}", ran.err);
    assert_eq!(ran.err.matches("failed: ").count(), 2, "{}", ran.err);
}

#[test]
fn a_journal_saves_the_calls_and_notices_another_model() {
    let desk = desk();
    let [first, again] = [(); 2].map(|()| desk.run(&format!("{RUN} --journal j in/a.txt")).lines());
    assert_eq!((&first[0]["value"], &first[0]["spans"]), (&again[0]["value"], &again[0]["spans"]));
    let other = "run --schema s --model llamacpp/second --journal j in/a.txt";
    let stopped = desk.run(other);
    assert_eq!((stopped.status, desk.requests()), (1, 1), "{}", stopped.err);
    assert_eq!(desk.run(&format!("{other} --on-change redo")).lines()[0]["value"]["quantity"], 3);
}

#[test]
fn a_second_opinion_is_a_doubt_and_not_a_failure() {
    let ran = desk().run(&format!("{RUN} --second-opinion llamacpp/second in/a.txt"));
    let line = &ran.lines()[0];
    let found = json!([line["value"]["quantity"], line["doubts"][0]["path"], line["calls"]]);
    assert_eq!((ran.status, found), (0, json!([2, "quantity", 2])));
}

#[test]
fn a_long_text_that_fits_costs_one_call() {
    let line = &desk().run(&format!("{RUN} --long in/a.txt")).lines()[0];
    assert_eq!((&line["value"]["item"], &line["calls"]), (&json!("bolts"), &json!(1)));
}

#[test]
fn a_bad_key_stops_the_run_and_each_document_says_so() {
    let desk = Desk::with_model(|_, _| None);
    desk.write("s", ORDER)
        .write_lines("t.jsonl", (0..50).map(|id| json!({"id": id, "text": "a"})).collect());
    for journal in ["", " --journal j"] {
        let before = desk.requests();
        let ran = desk.run(&format!("{RUN}{journal} t.jsonl"));
        assert_eq!((ran.status, ran.lines().len()), (1, 50));
        assert_eq!(ran.lines()[49]["error"]["code"], "not_run");
        assert!(desk.requests() - before <= 8 && ran.err.contains("bad key"), "{}", ran.err);
    }
}

#[test]
fn a_wrong_call_sends_nothing() {
    let desk = desk();
    for (call, words) in [
        (&*format!("{RUN} in in/a.txt"), "the id \"in/a.txt\" is repeated"),
        (&format!("{RUN} --list --long in"), "cannot be used with"),
        (&format!("{RUN} --provider-batch in"), "--journal"),
        (&format!("{RUN} --instructions prompt.txt in"), "--instructions-file"),
        (&format!("{RUN} --instructions s in"), "--instructions-file"),
        (&format!("{RUN} --max-cost 1 in"), "--prices"),
        (&format!("{RUN} --prices 1,5,2 in"), "two prices"),
        (&format!("{RUN} --timeout 0 in"), "more than 0"),
        ("run --schema s --model openai/m in", "OPENAI_API_KEY"),
        ("run --schema in/a.txt --model llamacpp/m in", "in/a.txt"),
    ] {
        let ran = desk.run(call);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(words), "{}", ran.err);
    }
    assert_eq!(desk.requests(), 0);
}

#[test]
fn csv_has_a_row_for_each_item_and_a_formula_stays_text() {
    let desk = Desk::with_model(|model, document| {
        let mut orders = orders(model, document);
        orders.extend(document.contains("bolts").then(|| json!({"item": "pins", "quantity": 1})));
        Some(json!({"value": orders}))
    });
    desk.write("s", ORDER)
        .write("=a", "2 =SUM(A1,B1)\n3 bolts")
        .write("b", "none")
        .write("c", [0xff]);
    let out = desk.run(&format!("{RUN} --list --format csv =a b c")).out;
    let rows: Vec<_> = out.lines().collect();
    assert_eq!(
        rows[..3],
        ["\u{feff}id,quantity,item,doubts,error", "'=a,2,\"'=SUM(A1,B1)\",,", "'=a,3,bolts,,"]
    );
    assert!(rows[3].starts_with("'=a,1,pins,") && rows[3].contains("(not_in_text)"), "{out}");
    assert!(rows[4] == "b,,,," && rows[5].contains("invalid_request"), "{out}");
}
