//! `init`.

use serde_json::{Value, json};

use crate::support::Desk;

fn properties(desk: &Desk, arguments: &str) -> Value {
    let ran = desk.run(&format!("init {arguments}"));
    serde_json::from_str::<Value>(&ran.out).expect(&ran.err)["properties"].take()
}

#[test]
fn a_list_of_names_gives_a_schema_in_that_order() {
    let fields = "vendor, date:date, state:paid|due, lines[].amount:number";
    let amount = json!({"type": ["number", "null"], "x-grounded": "soft"});
    let expected = json!({
        "vendor": {"type": ["string", "null"], "x-grounded": "soft"},
        "date": {"type": ["string", "null"], "format": "date", "x-grounded": "soft"},
        "state": {"type": ["string", "null"], "enum": ["paid", "due", null]},
        "lines": {"type": "array", "items":
            {"type": "object", "properties": {"amount": amount}, "required": ["amount"]}},
    });
    let desk = Desk::new();
    assert_eq!(properties(&desk, fields), expected);
    let schema = desk.run(&format!("init {fields}")).out;
    assert!(schema.find("vendor") < schema.find("date"), "{schema}");
}

#[test]
fn a_wrong_field_is_named_with_what_to_write() {
    for (fields, words) in [
        ("total:money", "`money` is not a type"),
        ("a,a", "an earlier field has the same name"),
        ("a,a.b", "an earlier field has the same name"),
        ("a[].b,a.c", "an earlier field has the same name"),
        ("lines[0].amount", "`list[].name`"),
        (",", "at least one field"),
        ("absent.jsonl", "it cannot be read"),
    ] {
        let ran = Desk::new().run(&format!("init {fields}"));
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn labels_give_types_and_only_what_is_copied_is_grounded() {
    let label = |n: usize| {
        let (shop, day, topic) = (format!("Shop {n}"), n + 13, ["food", "travel"][n % 2]);
        let value =
            json!({"shop": shop, "day": format!("2024-03-{day}"), "total": 9.5, "topic": topic});
        json!({"id": n, "text": format!("{shop}\n{day}/03/2024\nTOTAL 9.50"), "value": value})
    };
    let expected = json!({
        "shop": {"type": ["string", "null"], "x-grounded": "soft"},
        "day": {"type": ["string", "null"], "format": "date", "x-grounded": "soft"},
        "total": {"type": ["number", "null"], "x-grounded": "soft"},
        "topic": {"type": ["string", "null"], "enum": ["food", "travel", null]},
    });
    let desk = Desk::new();
    assert_eq!(
        properties(desk.write_lines("l.jsonl", (0..6).map(label).collect()), "l.jsonl"),
        expected
    );
}

#[test]
fn a_name_may_have_a_stop_and_a_missing_comma_is_remarked_on() {
    let desk = Desk::new();
    let ran = desk.command("init").arg("Inv. date; No.").output().unwrap();
    let schema: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(schema["required"], json!(["Inv. date", "No."]));
    let ran = desk.command("init").arg("vendor date").output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("`vendor date` is one field"));
}

#[test]
fn a_code_that_only_looks_like_a_number_is_text() {
    let desk = Desk::new();
    desk.write("l.csv", "id,account,code,total\na,123456789012345678901234,12E3,4.50");
    let found = properties(&desk, "l.csv");
    let types = ["account", "code", "total"].map(|name| &found[name]["type"][0]);
    assert_eq!(types, ["string", "string", "number"]);
}
