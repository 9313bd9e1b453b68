//! `export`.

use llm_extract::files::{self, Cells};
use serde_json::json;

use crate::support::Desk;

fn invoices() -> Desk {
    let desk = Desk::new();
    let lines =
        json!([{"item": "x;=1+1;", "amount": -5.5}, {"item": "=A1", "amount": "-1,250.00"}]);
    desk.write_lines(
        "r",
        json!([
            {"id": "a", "columns": {"customer": "Acme"}, "value": {"shop": {"name": "Café"}, "lines": lines},
                "doubts": [{"path": "lines[1].amount", "code": "changed", "message": "it was 3"}]},
            {"id": "b", "value": {"shop": {"name": "Kiwi"}, "lines": []}},
            {"id": "c", "error": {"code": "syntax", "message": "no JSON"}},
        ]),
    );
    desk
}

#[test]
fn line_items_are_rows_and_a_formula_stays_text() {
    let expected = "\u{feff}id,customer,shop.name,lines[].amount,lines[].item,doubts,error
a,Acme,Café,-5.5,\"x;=1+1;\",,
a,Acme,Café,\"-1,250.00\",'=A1,lines[].amount: it was 3 (changed),
b,,Kiwi,,,,
c,,,,,,syntax: no JSON
";
    assert_eq!(invoices().run("export r").out, expected);
    assert!(invoices().run("export r --rows line").err.contains(r#"Their lists are ["lines"]"#));
}

#[test]
fn doubts_on_a_whole_list_are_written_once() {
    let doubt = json!({"path": "", "code": "not_covered", "message": "a stretch gave no item"});
    let result =
        json!([{"id": "a", "value": vec![json!({"n": 1}); 1000], "doubts": vec![doubt; 100]}]);
    let out = Desk::new().write_lines("r", result).run("export r").out;
    assert_eq!(
        (out.matches("gave no item").count(), out.matches("first row (not_covered)").count()),
        (100, 999)
    );
}

#[test]
fn a_workbook_holds_the_same_values_and_its_formulas_are_text() {
    let desk = invoices();
    assert_eq!(desk.run("export r --output r.xlsx").status, 0);
    let sheets = files::sheets(desk.path("r.xlsx"), Cells::Shown).unwrap();
    let doubt = "lines[].amount: it was 3 (changed)";
    assert_eq!(sheets[0].rows[1], ["a", "Acme", "Café", "-5.5", "x;=1+1;"]);
    assert_eq!(sheets[0].rows[2], ["a", "Acme", "Café", "-1,250.00", "=A1", doubt]);
}

#[test]
fn labels_take_the_place_of_values_unless_they_are_of_another_text() {
    let desk = Desk::new();
    desk.write("a", "").write_lines(
        "r",
        json!([
            {"id": "a", "value": {"n": 1}, "doubts": [{"path": "n", "code": "changed"}]},
            {"id": "b", "error": {"code": "syntax"}},
            {"id": "c", "value": {"n": 1}, "text_sha256": "0"},
        ]),
    );
    let labels = ["./a", "b", "c", "d"].map(|id| json!({"id": id, "text": "2", "value": {"n": 2}}));
    let ran = desk.write_lines("l", json!(labels)).run("export r --labels l");
    assert_eq!(ran.out, "\u{feff}id,n,doubts,error\na,2,,\nb,2,,\nc,1,,\n");
    assert!(ran.err.contains("c: its label is of another text"), "{}", ran.err);
}

#[test]
fn results_are_not_overwritten_and_none_at_all_is_an_error() {
    let desk = invoices();
    assert_eq!(desk.run("export r --format csv --output ./r").status, 2);
    assert_eq!(desk.run("export r").status, 0);
    assert!(desk.write("r", "").run("export r").err.contains("r has no results"));
}
