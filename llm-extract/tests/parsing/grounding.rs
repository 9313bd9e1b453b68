//! `#[llm(grounded)]`: the exact span of what occurs, and a `mismatch` for what does not.

use llm_extract::{Finish, LlmOutput, Parser, parse};
use rust_decimal::Decimal;

#[derive(Debug, LlmOutput)]
#[expect(dead_code)]
struct Found {
    #[llm(grounded)]
    text: Option<String>,
    #[llm(grounded)]
    number: Option<Decimal>,
    #[llm(grounded)]
    #[serde(default)]
    names: Vec<String>,
}

fn found<'a>(source: &'a str, key: &str, value: &str) -> Option<&'a str> {
    match Parser::new()
        .source(source)
        .parse::<Found>(&format!("{{\"{key}\": {value}}}"), Finish::Stop)
    {
        Ok(parsed) => Some(&source[parsed.grounding.span(key).unwrap()]),
        Err(failure) => {
            let issue = &failure.issues()[0];
            assert_eq!(
                (failure.code(), issue.code.as_str(), issue.path.as_str()),
                ("mismatch", "grounded", key)
            );
            None
        }
    }
}

#[test]
fn text_matches_whole_tokens_in_any_case_and_spacing() {
    let cases = [
        ("No. INV-2053, due", "inv-2053", Some("INV-2053")),
        ("No. INV-2053", "53", None),
        ("No. INV-2053", "INV-205", None),
        ("No. INV-2053", "INV-2054", None),
        ("by Acme\r\n  Tools Ltd.", "acme tools", Some("Acme\r\n  Tools")),
        ("INV-2053-A", "INV-2053", None),
        ("INV-2053", "INV", None),
        ("Paris-based", "Paris", Some("Paris")),
        ("by Acmeco", "Acme", None),
        ("total 1,234.50", "234", None),
        ("code 007", "7", None),
        ("ООО «РОМАШКА»", "Ромашка", Some("РОМАШКА")),
        ("ООО «Ромашка»", "Ромаш", None),
        ("供应商：长江贸易公司。", "长江贸易", Some("长江贸易")),
        ("HAUPTSTRASSE 1", "Hauptstraße", Some("HAUPTSTRASSE")),
        ("O’Neil & Co", "O'Neil", Some("O’Neil")),
        ("من شركة النور", "النور", Some("النور")),
    ];
    for (source, value, expected) in cases {
        assert_eq!(found(source, "text", &format!("\"{value}\"")), expected, "{value} in {source}");
    }
}

#[test]
fn numbers_match_in_any_format() {
    let cases = [
        ("$1,234.50 due", "1234.5", Some("1,234.50")),
        ("1.234,50 €", "1234.50", Some("1.234,50")),
        ("1 234,50 €", "\"1234.5\"", Some("1 234,50")),
        ("CHF 1'234.50", "1234.5", Some("1'234.50")),
        ("₹1,23,456", "123456", Some("1,23,456")),
        ("2 100.00", "100", Some("100.00")),
        ("EUR120, 3x", "120", Some("120")),
        ("EUR120, 3x", "3", Some("3")),
        ("合计１２０元", "120", Some("１２０")),
        ("المجموع ١٢٫٥", "12.5", Some("١٢٫٥")),
        ("credit -$5.00", "-5", Some("-$5.00")),
        ("credit (5.00)", "-5", Some("(5.00)")),
        ("fee $.50", "0.5", Some(".50")),
        ("Total 12.", "12", Some("12")),
        ("Pen 2x3.00", "3", Some("3.00")),
        ("Pen 2x3.00", "2", Some("2")),
        ("a,10,20,b", "20", Some("20")),
        ("Total -50.00", "50", None),
        ("INV-2053", "2053", None),
        ("1'234.50", "234.5", None),
        ("fee 5.00", "-5", None),
        ("INV-2053", "53", None),
        ("INV-2053", "-2053", None),
        ("A53", "53", None),
        ("1,234.50", "234.5", None),
        ("1,234.50", "1234", None),
        ("1,234.50", "123450", None),
        ("12.50", "50", None),
    ];
    for (source, value, expected) in cases {
        assert_eq!(found(source, "number", value), expected, "{value} in {source}");
    }
}

#[test]
fn each_item_has_a_span_and_without_a_source_nothing_is_checked() {
    let reply = r#"{"names": ["Bo", "Al"]}"#;
    let grounding =
        Parser::new().source("Al met Bo").parse::<Found>(reply, Finish::Stop).unwrap().grounding;
    assert!(grounding.is_checked());
    assert_eq!(grounding.iter().collect::<Vec<_>>(), [("names[0]", 7..9), ("names[1]", 0..2)]);
    assert!(!parse::<Found>(reply, Finish::Stop).unwrap().grounding.is_checked());
}
