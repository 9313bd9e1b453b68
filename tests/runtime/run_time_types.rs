//! A type that is known only at run time, through each way to call a model.

use llm_extract::providers::{self, Scripted};
use llm_extract::{Extractor, ListEvent, OutputType};
use serde_json::{Value, json};

use crate::fixtures::*;

fn order_type(least: u32) -> OutputType {
    let properties =
        json!({"item": {"type": "string"}, "quantity": {"type": "integer", "minimum": least}});
    OutputType::from_value(&json!({"properties": properties, "required": ["item", "quantity"]}))
        .unwrap()
}

#[tokio::test]
async fn a_bad_reply_is_asked_for_again() {
    let model = Scripted::new([MISMATCH, GOOD]);
    let order = Extractor::new(model.clone()).extract_as(&order_type(1), TEXT).await.unwrap();
    assert_eq!(order.value, json!({"item": "bolt", "quantity": 2}));
    let repair = model.requests()[1].messages.last().unwrap().text();
    assert!(repair.contains("quantity: expected at least 1, found 0"), "{repair}");
}

#[tokio::test]
async fn a_list_is_read_in_chunks_and_grounded() {
    let fact =
        r#"{"properties": {"code": {"type": "string", "x-grounded": true}}, "required": ["code"]}"#;
    let (fact, text) = (OutputType::from_json(fact).unwrap(), paragraphs(9));
    let extractor = Extractor::new(model(|request| Ok(list_facts(request, 4))));
    let facts = extractor.extract_list_as(&fact, &text).await.unwrap();
    let codes: Vec<_> = facts.value.iter().map(|fact| fact["code"].as_str().unwrap()).collect();
    assert_eq!(codes, numbered(9));
    assert_eq!(&text[facts.grounding.span("[8].code").unwrap()], "F8");
}

#[tokio::test]
async fn a_stream_shows_only_valid_items() {
    let replies = ["[{item: 'a', quantity: '2'}, {item: 'b', quantity: 0}]", "[]"];
    let mut events =
        Extractor::new(Scripted::new(replies)).extract_list_as(&order_type(1), TEXT).stream();
    let mut shown = Vec::new();
    while let Some(event) = events.next().await {
        shown.extend(if let ListEvent::Item(item) = event { Some(item) } else { None });
    }
    assert_eq!(shown, [json!({"item": "a", "quantity": 2})]);
}

#[tokio::test]
async fn a_long_text_is_merged_and_then_checked() {
    let text = "The goods are bolts.\n\nThe count is two in all.";
    let run = async |second: &str| {
        let model = Scripted::new([r#"{"item": "bolt", "quantity": null}"#, second]);
        Extractor::new(model).extract_long_as(&order_type(1), text).chunk_chars(30).await
    };
    assert_eq!(
        run(r#"{"quantity": "2"}"#).await.unwrap().value,
        json!({"item": "bolt", "quantity": 2})
    );
    assert_eq!(run("{}").await.unwrap_err().issues()[0].path, "quantity");
}

#[tokio::test]
async fn a_journal_is_resumed_until_the_schema_changes() {
    let folder = tempfile::tempdir().unwrap();
    let extractor = Extractor::new(model(|_| Ok(stop(GOOD))));
    for (least, is_resumed) in [(1, false), (1, true), (2, false)] {
        let batch = extractor
            .batch_as(&order_type(least), [("a", TEXT)])
            .on_change(llm_extract::OnChange::Redo);
        let mut results = batch.resume(folder.path().join("journal")).unwrap();
        let result = results.next().await.unwrap().unwrap();
        assert_eq!(
            (result.resumed, &result.result.unwrap().value["quantity"]),
            (is_resumed, &json!(2))
        );
    }
}

#[tokio::test]
async fn allowed_values_hold_in_a_list_and_the_items_stay_typed() {
    let ty = OutputType::<Order>::derived().allowed_values("item", ["bolt", "nut"]).unwrap();
    let model = Scripted::new(["[{item: 'screw', quantity: 2}]", "[{item: 'Bolt', quantity: 2}]"]);
    let orders = Extractor::new(model.clone()).extract_list_as(&ty, TEXT).await.unwrap();
    assert_eq!(orders.value, [order()]);
    assert!(model.requests()[0].system.contains(r#""bolt" | "nut""#));
}

#[tokio::test]
#[ignore = "needs a llama-server at LLAMACPP_BASE_URL"]
async fn schemas_of_pydantic_and_zod_work_with_a_real_model() {
    let extractor = Extractor::new(providers::from_env("llamacpp/any").unwrap());
    let cases = [
        (
            include_str!("../../llm-extract/tests/run_time/schemas/pydantic-receipt.json"),
            "Corner Deli, 2024-03-05. 2 x Bagel. Total 7.50 USD, paid by card ending 4242.",
            json!({"shop": "Corner Deli", "date": "2024-03-05", "currency": "USD", "payment": {"kind": "card", "last4": "4242"}}),
        ),
        (
            include_str!("../../llm-extract/tests/run_time/schemas/zod-booking.json"),
            "A double room from 4 May 2025 for 3 nights, with breakfast. Ann Lee, ann@example.com",
            json!({"guest": "Ann Lee", "email": "ann@example.com", "arrival": "2025-05-04", "nights": 3, "room": "double"}),
        ),
    ];
    for (schema, text, expected) in cases {
        let ty = OutputType::from_json(schema).unwrap();
        let found = extractor.extract_as(&ty, text).step_down(false).await.unwrap();
        println!("{} in {} calls, with {:?}", found.value, found.ledger.calls(), found.grounding);
        let Value::Object(expected) = expected else { unreachable!() };
        expected.iter().for_each(|(key, value)| assert_eq!(&found.value[key], value));
    }
}
