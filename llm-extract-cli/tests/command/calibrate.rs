//! `calibrate`, and `run` with what it printed.

use serde_json::{Value, json};

use crate::support::Desk;

const FLAGS: &str = "--schema s.json --model llamacpp/m";

/// The model gives the cash as the total where the bill's number ends in 7, and from 200 on.
fn desk() -> Desk {
    let desk = Desk::with_model(|_, text| {
        let number: u32 = text.split_whitespace().nth(1)?.parse().ok()?;
        let total = if number % 10 == 7 || number >= 200 { 9000 } else { 1000 + number };
        Some(json!({"total": total}))
    });
    let schema = json!({"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]});
    desk.write("s.json", schema.to_string()).write_lines("checked.jsonl", bills(0..50));
    desk
}

fn bills(numbers: std::ops::Range<u32>) -> Value {
    let bill = |number| {
        let text = format!("Bill {number}\nTotal {}\nCash 9000", 1000 + number);
        json!({"id": number, "text": text, "value": {"total": 1000 + number}})
    };
    numbers.map(bill).collect()
}

#[test]
fn a_calibration_is_made_and_leaves_only_the_wrong_values_unsure() {
    let desk = desk();
    let calibrate = |precision| {
        desk.run(&format!("calibrate {FLAGS} --precision {precision} --journal j checked.jsonl"))
    };
    let too_high = calibrate("0.99");
    assert!(too_high.status == 1 && too_high.out.is_empty(), "{}", too_high.err);
    assert!(
        too_high.err.contains("show at most 93.5%") && too_high.err.contains("more."),
        "{}",
        too_high.err
    );
    let shown = calibrate("90%");
    assert!(shown.status == 0 && shown.err.contains("at least 90% of the fields"), "{}", shown.err);
    assert_eq!((calibrate("99").status, desk.requests()), (2, 50));

    desk.write("c.json", &shown.out)
        .write_lines("new.jsonl", bills(100..110))
        .write_lines("odd.jsonl", bills(200..210));
    let run = |rest| desk.run(&format!("run {FLAGS} --calibration c.json {rest}"));
    let ran = run("--examples checked.jsonl new.jsonl");
    assert!(ran.status == 0 && !ran.err.contains("far from"), "{}", ran.err);
    for line in ran.lines() {
        let is_wrong = line["id"] == "107";
        assert_eq!(line["doubts"][0]["code"] == "unsure", is_wrong, "{line}");
        assert_eq!(line["confidence"]["total"].as_f64().unwrap() < 0.5, is_wrong, "{line}");
    }
    let table = desk.write("r.jsonl", &ran.out).run("score r.jsonl new.jsonl").out;
    assert!(table.contains("90.0%     100.0%") && table.contains("AUROC 1.00"), "{table}");
    assert!(run("--examples checked.jsonl odd.jsonl").err.contains("far from the 10%"));

    for (rest, words) in
        [("--examples new.jsonl new.jsonl", "other checked documents"), ("new.jsonl", "--examples")]
    {
        let ran = run(rest);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(words), "{}", ran.err);
    }
    assert_eq!(desk.requests(), 70);
}

#[test]
fn a_limit_calibrates_on_that_many_documents() {
    let desk = desk();
    desk.write_lines("l.jsonl", bills(0..50));
    let ran = desk.run(&format!("calibrate {FLAGS} --precision 0.9 --limit 8 l.jsonl"));
    for words in ["takes at least 29 documents, and there are 8", "the evidence: 8"] {
        assert!(ran.err.contains(words), "{}", ran.err);
    }
    assert_eq!((ran.status, desk.requests()), (1, 8));
}

#[test]
fn labels_that_do_not_fit_are_named() {
    let (desk, mut labels) = (desk(), bills(0..3));
    labels[1]["value"] = json!({"total": "much"});
    let ran =
        desk.write_lines("l.jsonl", labels).run(&format!("run {FLAGS} --examples l.jsonl l.jsonl"));
    assert!(
        ran.status == 0 && ran.err.contains("skipped 1 of the checked documents\n  \"1\""),
        "{}",
        ran.err
    );
}
