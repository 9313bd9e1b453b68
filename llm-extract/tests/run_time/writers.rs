//! Schemas as Pydantic 2.14, Zod 4.6 and schemars write them. Those in `schemas` are unedited.

use std::collections::BTreeMap;

use llm_extract::{Dialect, Parser};
use serde_json::{Value, json};

use crate::{assert_outcomes, load};

const RECEIPT: &str = include_str!("schemas/pydantic-receipt.json");
const BOOKING: &str = include_str!("schemas/zod-booking.json");
const SECTIONS: [&str; 2] = [
    include_str!("schemas/pydantic-section.json"),
    include_str!("schemas/zod-section-draft7.json"),
];

#[test]
fn pydantic() {
    let reply = |total, payment| {
        format!(
            "{{shop: 'Ida', date: '2024-03-05', lines: {{item: 'tea', quantity: '2'}}, total: {total}, payment: {payment}}}"
        )
    };
    let value = json!({"shop": "Ida", "date": "2024-03-05", "lines": [{"item": "tea", "quantity": 2}],
        "total": 7.5, "currency": "EUR", "payment": {"kind": "cash"}, "note": null});
    let parser = Parser::new().source("Ida, 2024-03-05: 2 tea, 7.50 or -1");
    assert_outcomes(
        &parser,
        RECEIPT,
        &[
            (&reply("7.50", "{kind: 'Cash'}"), &value.to_string()),
            (&reply("-1", "{kind: 'card', last4: '12'}"), "!total range !payment.last4 regex"),
            (&reply("8", "{kind: 'cheque'}"), "!payment.kind variant !total grounded"),
            (&reply("7.5", "{last4: '1234'}"), "!payment.kind missing"),
        ],
    );
}

#[test]
fn zod() {
    let reply = "{guest: 'Ann', email: 'ann', arrival: 'May', nights: 0, room: 'suite', breakfast: true, pets: 1}";
    let issues = "!pets unknown_key !email email !arrival invalid !nights range !room variant";
    assert_outcomes(&Parser::new(), BOOKING, &[(reply, issues)]);
    let instructions = load(BOOKING).instructions();
    assert!(
        instructions.contains("YYYY-MM-DD") && !instructions.contains("regex"),
        "{instructions}"
    );
    assert!(instructions.contains("Copy guest, email from the document"), "{instructions}");
}

#[test]
fn recursion_tuples_and_maps_are_lowered_and_read_back() {
    for schema in SECTIONS {
        let ty = load(schema);
        let reply = r#"{"title": "A", "pages": {"item1": 1, "item2": 9}, "counts": [{"key": "x", "value": 2}],
            "children": [{"title": "B", "pages": {"item1": 2, "item2": 3}, "counts": null, "children": []}]}"#;
        let parser = Parser::new().dialect(Dialect::OpenAi);
        let value = parser.parse_as(&ty, reply, llm_extract::Finish::Stop).unwrap().value;
        assert_eq!(
            (&value["counts"], &value["children"][0]["pages"]),
            (&json!({"x": 2}), &json!([2, 3]))
        );
        assert!(ty.schema(Dialect::Anthropic).unwrap_err().to_string().contains("recursive"));
    }
}

#[test]
fn what_is_sent_is_a_valid_schema() {
    for schema in [RECEIPT, BOOKING, SECTIONS[0], SECTIONS[1]] {
        for dialect in [Dialect::OpenAi, Dialect::Gemini, Dialect::LlamaCpp] {
            let sent = serde_json::to_value(load(schema).schema(dialect).unwrap()).unwrap();
            jsonschema::validator_for(&sent).unwrap();
            assert_eq!(sent["type"], "object");
            assert!(!sent.to_string().contains("x-grounded"));
        }
    }
}

#[test]
fn schemars_in_both_drafts() {
    #[derive(schemars::JsonSchema)]
    #[allow(dead_code, reason = "only the schema is used")]
    struct Row {
        /// How many.
        count: u8,
        next: Option<Box<Row>>,
        by_year: BTreeMap<u32, f32>,
        #[serde(flatten)]
        state: State,
    }
    #[derive(schemars::JsonSchema)]
    #[serde(tag = "state")]
    #[allow(dead_code, reason = "only the schema is used")]
    enum State {
        Open,
        Paid { cents: i64 },
    }
    use schemars::generate::SchemaSettings;
    for settings in [SchemaSettings::draft07(), SchemaSettings::draft2020_12()] {
        let schema = Value::from(settings.into_generator().into_root_schema_for::<Row>());
        let value =
            r#"{"count": 1, "next": null, "by_year": {"2024": 1.5}, "state": "Paid", "cents": 5}"#;
        assert_outcomes(
            &Parser::new(),
            &schema.to_string(),
            &[
                ("{count: '1', byYear: {'2024': '1.5'}, state: 'paid', cents: 5}", value),
                ("{count: 256, by_year: {}, state: 'Open'}", "!count range"),
                ("{count: 1, by_year: {x: 1}, state: 'Open'}", "!by_year schema"),
            ],
        );
    }
}
