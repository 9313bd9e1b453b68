//! The user's own table, as documents and as labels.

use serde_json::{Value, json};

use crate::support::{Desk, Ran};

/// For each row, its id, the text that was sent or the error's message, and its carried columns.
fn rows(name: &str, table: impl AsRef<[u8]>, flags: &str) -> Value {
    let desk = Desk::with_model(|_, document| Some(json!({"text": document})));
    desk.write("s", r#"{"type": "object", "properties": {"text": {"type": "string"}}}"#);
    let ran =
        desk.write(name, table).run(&format!("run --schema s --model llamacpp/m {name}{flags}"));
    let row = |line: &Value| {
        let text = line.pointer("/value/text").or(line.pointer("/error/message"));
        json!([line["id"], text, line["columns"]])
    };
    ran.lines().iter().map(row).collect()
}

#[test]
fn named_columns_are_sent_and_the_rest_are_carried() {
    let flags = " --id-column ticket --text-column subject --text-column body";
    let expected = json!([["7", "Subject: Refund\n\nBody: 40 EUR", {"Customer": "Acme"}]]);
    assert_eq!(
        rows("t.csv", "Ticket,Subject,Body,Customer\n7,Refund,40 EUR,Acme", flags),
        expected
    );

    let line = r#"{"ticket": 7, "subject": "Refund", "body": null, "tier": 2}"#;
    assert_eq!(rows("t.jsonl", line, flags), json!([["7", "subject: Refund", {"tier": 2}]]));
    let unnamed = json!([["t.csv:3", "a", {"n": "1", "column 3": "2"}]]);
    assert_eq!(rows("t.csv", "body,n,n\n\na,1,2", " --text-column body"), unnamed);
}

#[test]
fn a_bad_row_fails_alone() {
    let cut = rows("t.csv", "id,text,kind\n1,40 EUR, not 400 EUR,\n2,b,c", "");
    assert_eq!(cut[0][1], "line 2 has more cells than the header: put its text in quotes");
    let bad_byte = rows("t.csv", b"id,text\n1,\xa35\n2,b", "");
    assert!(bad_byte[0][1].as_str().unwrap().starts_with("line 2 is not UTF-8"), "{bad_byte}");
    assert_eq!([&cut[1][1], &bad_byte[1][1]], ["b", "b"]);
}

#[test]
fn a_quote_among_tabs_may_be_plain_text() {
    let expected = json!([["1", "\"Great\" product", null], ["2", "b", null]]);
    assert_eq!(rows("t.tsv", "id\ttext\n1\t\"Great\" product\n2\tb\n", ""), expected);
}

#[test]
fn a_file_with_neither_column_is_one_document_unless_columns_were_named() {
    assert_eq!(rows("t.csv", "team,cups\nBlues,1", "").as_array().unwrap().len(), 1);
    assert!(rows("t.csv", "team,cups\nBlues,1", "")[0][1].as_str().unwrap().contains("Blues"));
    let refused = rows("t.csv", "team,cups\nBlues,1", " --text-column body");
    assert!(
        refused[0][1].as_str().unwrap().starts_with("it has no header with `body`"),
        "{refused}"
    );
}

fn scored(labels: &str) -> Ran {
    let lines = json!([{"item": "Tea", "amount": 4.5}, {"item": "=x", "amount": -1250}]);
    let value = json!({"day": "2024-03-04", "shop": {"name": "Kiwi"}, "lines": lines});
    let desk = Desk::new();
    desk.write_lines("r", json!([{"id": "a", "value": value}]));
    let labels = if labels.is_empty() { desk.run("export r").out } else { labels.to_owned() };
    desk.write("l.csv", labels).run("score r l.csv --json")
}

const HEADER: &str = "ID;Day;Shop.Name;Lines[].Item;Lines[].Amount";

#[test]
fn an_export_or_a_typed_table_serves_as_labels() {
    for labels in ["", &format!("{HEADER}\na;4 March 2024;Kiwi;Tea;4,50\na;;;=x;-1250")] {
        let ran = scored(labels);
        let overall = &serde_json::from_str::<Value>(&ran.out).expect(&ran.err)["overall"];
        assert_eq!(
            json!([overall["right"], overall["wrong"], overall["missing"]]),
            json!([6, 0, 0])
        );
    }
}

#[test]
fn a_cell_that_would_be_misread_as_a_label_is_refused() {
    for (rows, words) in [
        ("a;45355;Kiwi;Tea;4.5", "`day`: 45355 is not a date"),
        ("a;;Kiwi;Tea;(4.50)", "`amount`: \"(4.50)\" is not a plain number"),
        ("a;;Kiwi;Tea;4,50\na;;;Milk;1.250", "1.250 has two readings"),
        ("a;;Kiwi;4,00638E+12;4", "a spreadsheet has rounded 4,00638E+12"),
        ("a;;Kiwi;Tea;4\na;;Lidl;Milk;1", "line 3: an earlier row has the same id"),
    ] {
        let ran = scored(&format!("{HEADER}\n{rows}"));
        assert!(ran.status == 2 && ran.err.contains(words), "{}", ran.err);
    }
}

fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied())).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_a_table_once_its_columns_are_named() {
    let may: &[&[&str]] = &[&["Tickets"], &[], &["Body", "Customer"], &["a\nb", "Acme"], &["c"]];
    let book = workbook(&[("May", may), ("Notes", &[&["none"]]), ("June", &[&["Body"], &["d"]])]);
    let expected = json!([
        ["t.xlsx:May:4", "a\nb", {"Customer": "Acme"}],
        ["t.xlsx:May:5", "c", {"Customer": ""}],
        ["t.xlsx:June:2", "d", null],
    ]);
    assert_eq!(rows("t.xlsx", &book, " --text-column body"), expected);
    let whole = rows("t.xlsx", &book, "");
    assert!(whole[1].is_null() && whole[0][1].as_str().unwrap().contains("Acme"), "{whole}");
}

#[test]
fn a_table_may_have_another_encoding() {
    let utf16: Vec<u8> =
        "\u{feff}id\ttext\r\n1\t£5".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows("t.csv", utf16, ""), json!([["1", "£5", null]]));
    assert_eq!(
        rows("t.csv", b"id,text\n1,\xa35", " --encoding windows-1252"),
        json!([["1", "£5", null]])
    );
}

#[test]
fn a_tables_cells_are_read_as_the_schemas_types() {
    let desk = Desk::new();
    desk.write("s", desk.run("init code,total:number,paid:boolean").out).write("a", "007 4.50");
    desk.write_lines("r", json!([{"id": "a", "error": {"code": "syntax"}}]));
    let review = |table| desk.write("l.csv", table).run("review --schema s --labels l.csv r a");
    let ran = review("id,Code,total,paid\na,007,4.50,TRUE");
    assert!(ran.out.contains(r#""value":{"code":"007","paid":true,"total":4.5}"#), "{}", ran.err);
    let ran = review("id,code,total,paid,remarks\na,007,4.50,,fine");
    assert!(ran.status == 2 && ran.err.contains("remarks"), "{}", ran.err);
}

#[test]
fn an_export_is_read_back_as_it_was() {
    for value in [
        json!({"name": "weight", "value": "5 kg"}),
        json!({"name": "price", "value": {"amount": 5}}),
        json!({"Text": "a", "ID": "b", "Error": "c", "Sample": "d"}),
        json!({"account": "12345678901234567890123", "code": "12E3", "paid": true}),
        json!({"Inv. no.": "7", "Pos.": [{"Art. no": "x"}]}),
        json!([{"item": "Tea", "tags": ["1"]}]),
        json!([{"item": "Tea"}, {"item": "Milk"}]),
        json!(["a", "b"]),
    ] {
        let desk = Desk::new();
        desk.write_lines("r", json!([{"id": "a", "value": value}]));
        for file in ["l.csv", "l.xlsx"] {
            desk.run(&format!("export r --output {file}"));
            let ran = desk.run(&format!("score r {file} --json"));
            let score: Value = serde_json::from_str(&ran.out).expect(&ran.err);
            let found = json!([score["mistakes"], score["fields_without_labels"]]);
            assert_eq!(found, json!([[], []]), "{value} in {file}");
        }
    }
}

#[test]
fn a_workbook_of_labels_is_read_as_it_is_stored_and_not_as_it_is_shown() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["id", "total", "rate", "sum", "date"]).unwrap();
    let cells =
        [(7.0, "000"), (7.94, "0"), (0.15, "0%"), (1234.5, "$#,##0"), (45356.0, "dd/mm/yy")];
    for (column, (number, code)) in (0..).zip(cells) {
        let format = rust_xlsxwriter::Format::new().set_num_format(code);
        sheet.write_number_with_format(1, column, number, &format).unwrap();
    }
    let desk = Desk::new();
    desk.write("s", desk.run("init total:number,rate:number,sum:number,date:date").out);
    desk.write_lines("r", json!([{"id": "007", "error": {"code": "syntax"}}])).write("007", "text");
    desk.write("l.xlsx", workbook.save_to_buffer().unwrap());
    let ran = desk.run("review --schema s --labels l.xlsx r 007");
    let label = r#""value":{"date":"2024-03-05","rate":0.15,"sum":1234.5,"total":7.94}"#;
    assert!(ran.out.contains(label), "{}", ran.err);
}

#[test]
fn a_word_is_not_taken_for_a_boolean_or_a_list() {
    let desk = Desk::new();
    desk.write_lines("r", json!([{"id": "a", "value": {"paid": true, "tags": ["x"]}}]));
    for (table, words) in [("id,paid\na,ja", "not true or false"), ("id,tags\na,x y", "not a list")]
    {
        let ran = desk.write("l.csv", table).run("score r l.csv");
        assert!(ran.status == 2 && ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn three_decimals_are_taken_where_the_column_shows_its_decimal_mark() {
    let desk = Desk::new();
    desk.write("s", desk.run("init clause,rate:number").out);
    desk.write_lines("r", json!([{"id": "a", "error": {"code": "syntax"}}]));
    let export = |table| desk.write("l.csv", table).run("export r --schema s --labels l.csv");
    let ran = export("id,clause,rate\na,1.125,1.125\nb,4.5,4.5");
    assert!(ran.out.ends_with("\na,1.125,1.125,,\n"), "{}", ran.err);
    assert_eq!(export("id,clause,rate\na,1,1.125\nb,2,400").status, 2);
}

#[test]
fn a_plain_key_named_value_is_carried_and_a_labels_value_is_not() {
    let lines = "{\"id\":1,\"text\":\"a\",\"value\":9}\n{\"id\":2,\"text\":\"b\",\"value\":{}}";
    assert_eq!(rows("t.jsonl", lines, ""), json!([["1", "a", {"value": 9}], ["2", "b", null]]));
}
