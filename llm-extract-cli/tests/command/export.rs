//! `export`.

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
    let sheets = llm_extract::files::sheets(desk.path("r.xlsx")).unwrap();
    let doubt = "lines[].amount: it was 3 (changed)";
    assert_eq!(sheets[0].rows[1], ["a", "Acme", "Café", "-5.5", "x;=1+1;"]);
    assert_eq!(sheets[0].rows[2], ["a", "Acme", "Café", "-1,250.00", "=A1", doubt]);
}
