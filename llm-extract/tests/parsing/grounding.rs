//! `#[llm(grounded)]`: the exact span of what occurs, and a `mismatch` for what does not.

use llm_extract::{Finish, Grounding, LlmOutput, Parser, parse};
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
        .keep_doubts(true)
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
        ("INV-2053,2024-01-05,100.00", "INV-2053", Some("INV-2053")),
        ("1001,2024-01-05,100.00", "2024-01-05", Some("2024-01-05")),
        ("at 2024-01-05T10:00", "2024-01-05", Some("2024-01-05")),
        ("DE89 3704 0044", "DE8937040044", Some("DE89 3704 0044")),
        ("DE89 3704 0044", "DE893704004", None),
        ("take 500mg", "500 mg", Some("500mg")),
        ("take 1500mg", "500 mg", None),
        ("Smith¹ and ＡＢＣ", "smith", Some("Smith")),
        ("Smith¹ and ＡＢＣ", "ABC", Some("ＡＢＣ")),
        ("Rech\u{ad}nung", "Rechnung", Some("Rech\u{ad}nung")),
        ("to jo@acme.com.", "jo@acme.com", Some("jo@acme.com")),
        ("to mary.jo@acme.com", "jo@acme.com", None),
        ("to jo@acme.com.au", "jo@acme.com", None),
        ("INV/2024/0053", "INV/2024", None),
        ("INV-DE-2053", "DE-2053", None),
        ("INV_2053", "2053", None),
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
        ("INV-2024-53", "53", None),
        ("1\u{a0}234,50 €", "234.5", None),
        ("credit -€ 5,00", "5", None),
        ("credit -€ 5,00", "-5", Some("-€ 5,00")),
        ("credit -USD 5.00", "-5", Some("-USD 5.00")),
        ("credit -R$5,00", "-5", Some("-R$5,00")),
        ("credit EUR-12.50", "-12.5", Some("-12.50")),
        ("credit € -12.50", "-12.5", Some("-12.50")),
        ("差額－500円", "500", None),
        ("(45.00 USD)", "-45", Some("(45.00 USD)")),
        ("- USD 5.00", "5", Some("5.00")),
        ("10%-20%", "20", Some("20")),
        ("5€-10€", "10", Some("10")),
        ("SEK500", "500", Some("500")),
        ("SKU500", "500", None),
        ("85m²", "85", Some("85")),
        ("ב-250", "250", Some("250")),
        ("2024-03-15, total 15.00", "15", Some("15.00")),
        ("net 1 250,00, tax 250.0", "250", Some("250.0")),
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

#[test]
fn a_container_is_grounded_by_its_type_and_not_by_how_the_reply_spells_it() {
    #[derive(Debug, LlmOutput)]
    #[expect(dead_code)]
    struct Money {
        amount: Decimal,
        #[llm(grounded)]
        code: String,
    }
    #[derive(Debug, LlmOutput)]
    struct Bill {
        #[llm(grounded)]
        due: Money,
    }
    let read = |due: &str| {
        let parser = Parser::new().source("007: 1200.00");
        let parsed = parser.parse::<Bill>(&format!(r#"{{"due": {due}}}"#), Finish::Stop).ok()?;
        Some(parsed.grounding.iter().map(|(path, _)| path.to_owned()).collect::<Vec<_>>())
    };
    let paths = read(r#"{"Amount": "1200", "code": ["007"], "sure": "very"}"#);
    assert_eq!(paths.unwrap(), ["due.code", "due.amount"]);
    assert_eq!(read(r#"{"amount": 1200, "code": 7}"#), None);
    assert_eq!(read(r#"{"result": {"amount": 1300, "code": "007"}}"#), None);
}

#[derive(Debug, LlmOutput)]
struct Grounded<T> {
    #[llm(grounded)]
    it: T,
}

/// The path and code of each doubt. A reply that has any must fail by default.
fn doubts<T: LlmOutput>(source: &str, reply: &str) -> Vec<String> {
    let parser = Parser::new().source(source);
    let parsed = parser.clone().keep_doubts(true).parse::<T>(reply, Finish::Stop).unwrap();
    let by_default = parser.parse::<T>(reply, Finish::Stop).err().map(|failure| failure.code());
    assert_eq!(by_default, parsed.doubts.first().map(|_| "doubted"));
    parsed.doubts.iter().map(|doubt| format!("{} {}", doubt.path(), doubt.code())).collect()
}

#[test]
fn an_item_that_is_repeated_more_often_than_in_the_document_is_doubted() {
    let amounts = |source| doubts::<Grounded<Vec<u32>>>(source, r#"{"it": [100, 100, 100]}"#);
    assert_eq!(amounts("Bolts 100"), ["it[1] not_in_text", "it[2] not_in_text"]);
    assert!(amounts("Bolts 100\nNuts 100\nPins 100").is_empty());

    #[derive(LlmOutput)]
    #[expect(dead_code)]
    struct Entry {
        #[llm(grounded)]
        day: String,
        what: String,
    }
    let entries = |second: &str| {
        let reply = format!(
            r#"[{{"day": "Monday", "what": "tea"}}, {{"day": "Monday", "what": "{second}"}}]"#
        );
        doubts::<Vec<Entry>>("Monday: tea and pie", &reply)
    };
    assert!(entries("pie").is_empty());
    assert_eq!(entries("tea"), ["[1] not_in_text"]);
}

#[test]
fn an_empty_string_and_a_label_in_a_sentence_are_no_evidence() {
    assert_eq!(doubts::<Grounded<String>>("Bolts 100", r#"{"it": " "}"#), ["it not_in_text"]);

    #[derive(LlmOutput)]
    enum Topic {
        Billing,
        Other,
    }
    let topic = |source| doubts::<Grounded<Topic>>(source, r#"{"it": "Other"}"#);
    assert_eq!(topic("My other card was billed twice."), ["it two_readings"]);
    assert!(topic("Topic: other").is_empty());
}

#[test]
fn a_locale_settles_what_reads_in_two_ways() {
    let parse = |parser: Parser, date: &str| {
        let reply = format!(r#"{{"it": "{date}"}}"#);
        parser.source("Due 03/04/2024").parse::<Grounded<chrono::NaiveDate>>(&reply, Finish::Stop)
    };
    let british = || Parser::new().locale("en-GB");
    assert!(parse(british(), "2024-04-03").unwrap().doubts.is_empty());
    assert_eq!(parse(british(), "2024-03-04").unwrap_err().code(), "mismatch");

    let unsettled = parse(Parser::new(), "2024-04-03").unwrap_err();
    assert!(unsettled.code() == "doubted" && unsettled.to_string().contains("`locale`"));

    let bad = parse(Parser::new().locale("en-UK"), "2024-04-03").unwrap_err();
    assert!(bad.code() == "invalid_request" && bad.to_string().contains("\"en-UK\""), "{bad}");
}

#[test]
fn a_field_has_its_page_also_after_it_was_stored() {
    let parser = Parser::new().source("Al\n\x0c\x0cBo\x0c");
    let reply = r#"{"it": ["Al", "Bo"]}"#;
    let parsed = parser.parse::<Grounded<Vec<String>>>(reply, Finish::Stop).unwrap();
    let stored: Grounding =
        serde_json::from_str(&serde_json::to_string(&parsed.grounding).unwrap()).unwrap();
    for grounding in [parsed.grounding, stored] {
        assert_eq!(
            ["it[0]", "it[1]", "it"].map(|path| grounding.page(path)),
            [Some(1), Some(3), None]
        );
    }
}

#[test]
fn a_quote_crosses_a_page_and_may_have_no_ellipsis() {
    #[derive(Debug, LlmOutput)]
    struct Terms {
        #[llm(grounded(quote))]
        renews: bool,
    }
    let source = "Cover\x0cThis Agreement shall\nPage 2 of 3\n\x0cnot renew by itself.";
    let parse = |quote: &str| {
        let reply = format!(r#"{{"renews": {{"quote": "{quote}", "value": false}}}}"#);
        Parser::new().source(source).parse::<Terms>(&reply, Finish::Stop)
    };
    let parsed = parse("This Agreement shall not renew").unwrap();
    assert_eq!((parsed.value.renews, parsed.grounding.page("renews")), (false, Some(2)));

    let prompt = parse("This Agreement ... not renew").unwrap_err().repair_prompt().unwrap();
    assert!(prompt.contains("has an ellipsis"), "{prompt}");
    assert_eq!(parse("").unwrap_err().code(), "mismatch");
}
