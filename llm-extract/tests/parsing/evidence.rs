//! What counts as evidence for a grounded value, and which place is chosen among several.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use llm_extract::{Finish, LlmOutput, Parser};
use rust_decimal::Decimal;
use serde_json::{Value, json};

#[derive(LlmOutput)]
struct Grounded<T> {
    #[llm(grounded)]
    it: T,
}

/// `found`, `doubt` or `refused`, and the text of the span.
fn outcome<T: LlmOutput>(source: &str, json: &str) -> (&'static str, String) {
    let reply = format!("{{\"it\": {json}}}");
    match Parser::new().keep_doubts(true).source(source).parse::<Grounded<T>>(&reply, Finish::Stop)
    {
        Ok(parsed) => {
            assert!(parsed.doubts.iter().all(|doubt| doubt.code() == "two_readings"));
            let printed = source[parsed.grounding.span("it").unwrap()].to_owned();
            (if parsed.doubts.is_empty() { "found" } else { "doubt" }, printed)
        }
        Err(failure) => {
            assert_eq!(failure.issues()[0].code, "grounded", "{json}");
            ("refused", String::new())
        }
    }
}

#[test]
fn each_type_is_looked_for_in_its_own_way() {
    let found = |printed: &str| ("found", printed.to_owned());
    let source = "Paid 1.234,50 EUR on 7. Mai 2014 at 10:17 PM CEST";
    assert_eq!(outcome::<Decimal>(source, "1234.5"), found("1.234,50"));
    assert_eq!(outcome::<NaiveDate>(source, r#""2014-05-07""#), found("7. Mai 2014"));
    assert_eq!(outcome::<String>(source, r#""2014-05-07""#).0, "refused");
    assert_eq!(outcome::<NaiveTime>(source, r#""22:17:00""#), found("10:17 PM CEST"));
    let both = found("7. Mai 2014 at 10:17 PM CEST");
    assert_eq!(outcome::<NaiveDateTime>(source, r#""2014-05-07T22:17:00""#), both);
    assert_eq!(outcome::<DateTime<Utc>>(source, r#""2014-05-07T20:17:00Z""#), both);
    assert_eq!(outcome::<DateTime<Utc>>(source, r#""2014-05-07T22:17:00Z""#).0, "refused");
}

#[test]
fn a_doubt_names_both_readings() {
    let parser = Parser::new().keep_doubts(true).source("03/04/2024: 1.250");
    let reply = r#"{"it": ["2024-04-03", 1250]}"#;
    let parsed = parser.parse::<Grounded<(NaiveDate, u32)>>(reply, Finish::Stop).unwrap();
    assert_eq!(
        parsed.doubts.iter().map(|doubt| doubt.message()).collect::<Vec<_>>(),
        [
            r#""03/04/2024" was read as 2024-04-03, and may mean 2024-03-04; set `locale` to say which"#,
            r#""1.250" was read as 1250, and may mean 1.25; set `locale` to say which"#
        ]
    );
}

/// The source with the path of each span after it, as `<0a>` for `[0].a`.
fn marked(source: &str, value: &Value) -> String {
    let reply = json!({ "it": value }).to_string();
    let parsed = Parser::new()
        .keep_doubts(true)
        .source(source)
        .parse::<Grounded<Value>>(&reply, Finish::Stop)
        .unwrap();
    assert!(parsed.doubts.is_empty(), "{:?}", parsed.doubts);
    let mut spans: Vec<_> = parsed.grounding.iter().collect();
    spans.sort_by_key(|(_, span)| span.end);
    let mut marked = source.to_owned();
    for (path, span) in spans.into_iter().rev() {
        marked.insert_str(span.end, &format!("<{}>", path[2..].replace(['[', ']', '.'], "")));
    }
    marked
}

#[test]
fn an_item_is_on_its_own_row_and_items_are_in_order() {
    let cases = [
        (json!([3.5, 3.5, 3.5]), "Coffee 3.50<0>\nTea 3.50<1>\nCoffee 3.50<2>"),
        (
            json!([{"a": "Coffee", "b": 3.5}, {"a": "Tea", "b": 3.5}, {"a": "Coffee", "b": 3.5}]),
            "Coffee<0a> 3.50<0b>\nTea<1a> 3.50<1b>\nCoffee<2a> 3.50<2b>",
        ),
        (json!([{"a": "Lamp", "b": 1}]), "Page 1\n\nLamp<0a>  1<0b>  9.00"),
        (json!({"a": "Lamp", "b": 1}), "Page 1\n\nLamp<a>  1<b>  9.00"),
        (json!([3.5, 3.5]), "Tea 3.50<0>\nPie 3.5<1>\nTotal 7"),
        (json!(["東京都", "京都"]), "東京都<0>の本社から京都<1>の工場へ"),
        (json!(["York", "New York"]), "New York, York<0>, New York<1>"),
        // Some rows only, and rows in another order.
        (json!([{"a": "Tea", "b": 2}]), "Tea 1\nCake 2\nTea<0a> 2<0b>\nCake 1"),
        (
            json!([{"a": "Tea", "b": 2}, {"a": "Pie", "b": 2}, {"a": "Tea", "b": 1}]),
            "Tea<2a> 1<2b>\nPie<1a> 2<1b>\nTea<0a> 2<0b>",
        ),
        // A price that is printed once is not taken from the next row.
        (
            json!([{"a": "Tea", "b": 3, "c": 3}, {"a": "Pie", "b": 3, "c": 3}]),
            "Tea<0a> 3.00<0b><0c>\nPie<1a> 3.00<1b><1c>",
        ),
        (
            json!({"l": [{"a": "Tea", "b": 1, "c": 1, "d": 1}], "t": 1}),
            "Tea<l0a>  1<l0b>  1.00<l0c>  1.00<l0d>\nTotal 1.00<t>",
        ),
        (
            json!([{"a": 5, "b": "Al"}, {"a": 5, "b": "Bo"}]),
            "Sum: 5<0a>\nCity: Oslo\nName: Al<0b>\nSum: 5<1a>\nCity: Oslo\nName: Bo<1b>",
        ),
        (
            json!([{"a": "Monday", "b": "Tea"}, {"a": "Monday", "b": "Pie"}]),
            "Monday<0a><1a>\nTea<0b>\nPie<1b>",
        ),
        (
            json!([{"a": "Al", "l": [{"b": "Tea"}]}, {"a": "Bo", "l": [{"b": "Tea"}]}]),
            "Tea orders\nAl<0a>\n Tea<0l0b>\nBo<1a>\n Tea<1l0b>",
        ),
        (json!([{"a": "Bo", "b": "Oslo"}]), "Al\nOslo\nBo<0a>\nOslo<0b>"),
        (json!([{"a": "Kart 7", "b": 7}]), "Kart 7<0a>  7<0b>"),
        (
            json!([{"a": "A1", "b": 2}, {"a": "A12", "b": 1}, {"a": "A121", "b": 1}]),
            "A1<0a> 2<0b>\nA12<1a> 1<1b>\nA121<2a> 1<2b>",
        ),
        (json!([{"a": "Pen", "b": 2, "c": 100}]), "Pen<0a> 2<0b> 100.00<0c>"),
        (
            json!([{"a": "Oak desk with drawers", "b": 2}, {"a": "Lamp", "b": 2}]),
            "Oak desk   2<0b>   90.00\nwith drawers<0a>\nLamp<1a>       2<1b>   10.00",
        ),
    ];
    let mut wrong = Vec::new();
    for (value, expected) in cases {
        let source: String = expected.split(['<', '>']).step_by(2).collect();
        let marked = marked(&source, &value);
        wrong.extend((marked != expected).then_some(marked));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn rows_of_a_few_repeated_values_each_get_their_own_line() {
    let mut random = fastrand::Rng::with_seed(3);
    for lines_per_row in [1, 3] {
        let (mut source, mut rows) = ("Page 1 of 2\n\n".to_owned(), Vec::new());
        let mut starts = Vec::new();
        for _ in 0..400 {
            let name = random.choice(["Tea", "Green tea", "Pie"]).unwrap();
            let (count, price) = (random.u8(1..4), f64::from(random.u8(2..6)) / 2.0);
            let gap = if lines_per_row == 1 { "  " } else { "\n" };
            starts.push(source.len());
            source += &format!("{name}{gap}{count}{gap}{price:.2}\n");
            rows.push(json!({"a": name, "b": count, "c": price}));
        }
        let reply = json!({ "it": rows }).to_string();
        let parsed = Parser::new()
            .keep_doubts(true)
            .source(source)
            .parse::<Grounded<Value>>(&reply, Finish::Stop);
        let grounding = parsed.unwrap().grounding;
        for (row, field) in (0..400).flat_map(|row| ["a", "b", "c"].map(|field| (row, field))) {
            let span = grounding.span(&format!("it[{row}].{field}")).unwrap();
            let found = starts.partition_point(|&start| start <= span.start);
            assert_eq!(found, row + 1, "{field}, with {lines_per_row} lines to a row");
        }
    }
}
