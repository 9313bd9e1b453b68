//! Lists from a model that takes a field from the wrong column of a table.

use llm_extract::{Extractor, LlmOutput, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

#[derive(Debug, LlmOutput)]
struct Part {
    #[expect(dead_code, reason = "only the doubts are looked at")]
    cost: u32,
}

/// The ways to write a row: as CSV, with a quoted cell, with tabs, in Markdown, and padded.
const FORMS: [fn([&str; 3]) -> String; 5] = [
    |[a, b, c]| format!("{a},{b},{c}\n"),
    |[a, b, c]| format!("\"{a}, new\",{b},{c}\r\n"),
    |[a, b, c]| format!("{a}\t{b}\t{c}\n"),
    |[a, b, c]| format!("| {a} | {b} | {c} |\n"),
    |[a, b, c]| format!("{a:<12}{b:>8}{c:>8}\n"),
];

/// 60 rows, in which row `n` has `1_000 + n` in the second column and `5_000 + n` in the third. The
/// `second` header stands above row 30.
fn table(form: fn([&str; 3]) -> String, second: Option<[&str; 3]>) -> String {
    let mut text = form(["Item", "Cost", "Price"]);
    for n in 0..60 {
        text.extend(second.filter(|_| n == 30).map(form));
        text += &form(["Bolt", &(1_000 + n).to_string(), &(5_000 + n).to_string()]);
    }
    text
}

/// The paths of the doubts, if the model takes a row's cost from the third column where `is_third`.
/// That is given the row, and the first row of its chunk.
fn doubts(text: &str, chars: usize, is_third: fn(u32, u32) -> bool) -> Vec<String> {
    let answer = move |request: &Request| -> Value {
        let text = document(request);
        let rows: Vec<u32> = (0..60).filter(|n| text.contains(&(1_000 + n).to_string())).collect();
        let cost = |n: u32| n + if is_third(n, rows[0]) { 5_000 } else { 1_000 };
        rows.iter().map(|&n| json!({"cost": cost(n)})).collect()
    };
    let extractor = Extractor::new(model(move |request| Ok(stop(answer(request).to_string()))));
    let list = extractor.extract_list::<Part>(text).chunk_chars(chars).keep_doubts(true);
    let list = list.blocking().unwrap();
    assert_eq!(list.value.len(), 60);
    list.doubts.iter().map(|doubt| format!("{} {}", doubt.path(), doubt.code())).collect()
}

#[test]
fn the_old_order_below_a_header_with_a_new_one_is_doubted() {
    for (form, chars) in FORMS.into_iter().flat_map(|it| [(it, 300), (it, 12_000)]) {
        let text = table(form, Some(["Item", "Price", "Cost"]));
        assert_eq!(doubts(&text, chars, |_, _| false), ["[30].cost distant"], "{chars}: {text}");
        assert_eq!(doubts(&text, chars, |row, _| row >= 30), [""; 0], "{chars}: {text}");
    }
}

#[test]
fn a_header_that_leaves_the_column_alone_or_renames_it_is_no_doubt() {
    for second in [["Item", "Cost", "Price"], ["Price", "Cost", "Item"], ["Item", "Paid", "Price"]]
    {
        for form in FORMS {
            assert_eq!(
                doubts(&table(form, Some(second)), 300, |_, _| false),
                [""; 0],
                "{second:?}"
            );
        }
    }
}

#[test]
fn another_order_from_a_cut_onwards_is_doubted() {
    for form in FORMS {
        let doubts = doubts(&table(form, None), 300, |_, first| first > 25);
        assert!(matches!(&doubts[..], [it] if it.ends_with(".cost distant")), "{doubts:?}");
    }
}

#[test]
fn a_field_whose_column_depends_on_the_row_is_no_doubt() {
    for chars in (200..600).step_by(40) {
        assert_eq!(doubts(&table(FORMS[0], None), chars, |row, _| row / 7 % 2 == 0), [""; 0]);
    }
}
