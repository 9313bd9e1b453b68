//! Lists from a table that prints a date once, and a model that may give a row the wrong one.

use llm_extract::{Extractor, LlmOutput};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, LlmOutput)]
#[expect(dead_code, reason = "only the doubts are looked at")]
struct Payment {
    date: String,
    cents: usize,
}

/// A way to write a row, and what it has in place of a date that is not printed.
type Form = (fn(&str, usize) -> String, &'static str);

const FORMS: [Form; 4] = [
    (|date, cents| format!("{date},Bakery,{cents}\n"), ""),
    (|date, cents| format!("Bakery\t{date}\t{cents}\r\n"), ""),
    (|date, cents| format!("| {date} | Bakery | {cents} |\n"), ""),
    (|date, cents| format!("| {date} | Bakery | {cents} |\n"), "〃"),
];

/// Each five rows have one date.
fn date(row: usize) -> String {
    format!("2026-03-{}", 10 + row / 5)
}

/// 60 rows, of which every fifth prints its date, starting with the row `first`.
fn table((form, blank): Form, first: usize) -> String {
    let date = |n| if n % 5 == first { date(n) } else { blank.to_owned() };
    (0..60).map(|n| form(&date(n), 10_000 + n)).collect()
}

/// The doubts, if the model gives a row the date of the row that `dated_as` names, or no item.
fn doubts(text: &str, chars: usize, dated_as: fn(usize) -> Option<usize>) -> Vec<String> {
    let extractor = Extractor::new(model(move |request| {
        let text = document(request);
        let rows = (0..60).filter(|n| text.contains(&(10_000 + n).to_string()));
        let item = |n| Some(json!({"date": date(dated_as(n)?), "cents": 10_000 + n}));
        Ok(stop(rows.filter_map(item).collect::<Value>().to_string()))
    }));
    let list = extractor.extract_list::<Payment>(text).chunk_chars(chars).keep_doubts(true);
    let doubts = list.blocking().unwrap().doubts;
    doubts.iter().map(|doubt| format!("{} {}", doubt.path(), doubt.code())).collect()
}

#[test]
fn the_date_of_the_next_group_or_of_the_one_before_is_doubted() {
    for (form, chars) in FORMS.into_iter().flat_map(|it| [(it, 500), (it, 12_000)]) {
        let text = table(form, 0);
        assert_eq!(doubts(&text, chars, Some), [""; 0], "{chars}: {text}");
        let early = doubts(&text, chars, |n| Some(if n == 29 { 30 } else { n }));
        assert_eq!(early, ["[29].date distant"], "{chars}: {text}");
        let late = doubts(&text, chars, |n| Some(if n == 31 { 29 } else { n }));
        assert_eq!(late, ["[31].date distant"], "{chars}: {text}");
    }
}

#[test]
fn a_date_that_is_printed_in_the_last_row_of_its_group_is_no_doubt() {
    for form in FORMS {
        assert_eq!(doubts(&table(form, 4), 12_000, Some), [""; 0]);
    }
}

#[test]
fn a_date_from_a_row_that_is_left_out_on_purpose_is_no_doubt() {
    for form in FORMS {
        assert_eq!(doubts(&table(form, 0), 500, |n| (n % 10 != 5).then_some(n)), [""; 0]);
    }
}

#[test]
fn a_header_that_is_repeated_amid_a_group_is_no_doubt() {
    let header = "Date,Shop,Cents\n";
    let rows = table(FORMS[0], 0).replace("10031\n", &format!("10031\n\nPage 2\n{header}"));
    for chars in [500, 12_000] {
        assert_eq!(doubts(&format!("{header}{rows}"), chars, Some), [""; 0]);
    }
}

#[test]
fn a_value_that_is_a_part_of_several_cells_is_no_doubt() {
    let time = |n| {
        if n % 5 == 0 { format!("{} at 9:{}", date(n / 15 * 15), 10 + n / 5) } else { "".into() }
    };
    let text: String = (0..60).map(|n| FORMS[0].0(&time(n), 10_000 + n)).collect();
    for chars in [500, 12_000] {
        assert_eq!(doubts(&text, chars, |n| Some(n / 15 * 15)), [""; 0]);
    }
}
