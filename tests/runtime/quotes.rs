//! Quotes, a type's own doubts and uncompared fields, in each way of extracting.

use llm_extract::providers::Scripted;
use llm_extract::{Doubt, Extracted, Extractor, LlmOutput};
use serde_json::{Value, json};

const TEXT: &str = "Acme Ltd agrees to these terms.\n\nThis agreement shall not renew.";

#[derive(Debug, LlmOutput)]
#[llm(doubt = has_a_term)]
struct Contract {
    #[llm(compare = false)]
    reasoning: Option<String>,
    #[llm(grounded)]
    party: Option<String>,
    /// Whether it goes on by itself.
    #[llm(grounded(quote))]
    renews: bool,
    months: Option<u8>,
}

fn has_a_term(contract: &Contract) -> Option<Doubt> {
    contract.months.is_none().then(|| Doubt::new("months", "no term"))
}

fn reply(reasoning: &str, quote: &str, renews: bool) -> Value {
    json!({"reasoning": reasoning, "party": "Acme Ltd", "renews": {"quote": quote, "value": renews}})
}

fn model(replies: &[Value]) -> Scripted {
    Scripted::new(replies.iter().map(Value::to_string))
}

fn doubts<T>(found: &Extracted<T>) -> Vec<String> {
    found.doubts.iter().map(|doubt| format!("{} {}", doubt.path(), doubt.code())).collect()
}

#[track_caller]
fn assert_whole(found: &Extracted<Contract>) {
    let Contract { reasoning, party, renews, .. } = &found.value;
    assert_eq!(
        (reasoning.as_deref(), party.as_deref(), renews),
        (Some("a"), Some("Acme Ltd"), &false)
    );
    assert_eq!(&TEXT[found.grounding.span("renews").unwrap()], "shall not renew");
    assert_eq!(doubts(found), ["months custom"]);
}

#[test]
fn a_second_opinion_compares_neither_the_quote_nor_the_reasoning() {
    let extract = |renews| {
        Extractor::new(model(&[reply("a", "shall not renew", false)]))
            .second_opinion(model(&[reply("b", "This agreement", renews)]))
            .extract::<Contract>(TEXT)
            .blocking()
            .unwrap()
    };
    assert_whole(&extract(false));
    assert_eq!(doubts(&extract(true)), ["months custom", "renews disagreement"]);
}

#[test]
fn a_quote_that_is_not_in_the_document_is_asked_for_again() {
    let replies = [reply("b", "shall ... renew", false), reply("a", "shall not renew", false)];
    let found = Extractor::new(model(&replies)).extract::<Contract>(TEXT).blocking().unwrap();
    assert_whole(&found);
    assert_eq!(found.ledger.calls(), 2);
}

#[test]
fn a_journal_keeps_the_span_of_a_quote() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("journal.jsonl");
    for replies in [vec![reply("a", "shall not renew", false)], vec![]] {
        let extractor = Extractor::new(model(&replies));
        let mut feed = extractor.batch::<Contract>([("a", TEXT)]).resume(&path).unwrap();
        let done = feed.blocking_next().unwrap().unwrap().unwrap();
        assert_eq!(done.resumed, replies.is_empty());
        assert_whole(&done.result.unwrap());
    }
    // The type's fingerprint must not change between releases, or users' journals would be outdated.
    let journal = std::fs::read_to_string(&path).unwrap();
    assert!(
        journal.contains("610ef77af2f6787d9cd417ef11a1b0ecabd27ba84100c767d5393b849375c1b4"),
        "{journal}"
    );
}

#[test]
fn each_item_of_a_list_has_its_quote_and_its_doubt_once() {
    let extractor = Extractor::new(model(&[json!([reply("a", "shall not renew", false)])]));
    let found = extractor.extract_list::<Contract>(TEXT).blocking().unwrap();
    assert_eq!(&TEXT[found.grounding.span("[0].renews").unwrap()], "shall not renew");
    assert_eq!(doubts(&found), ["[0].months custom"]);
}

#[test]
fn a_long_value_takes_each_quote_with_its_value_and_is_doubted_as_a_whole() {
    let first = json!({"reasoning": "a", "party": "Acme Ltd"});
    let second = json!({"reasoning": "b", "renews": {"quote": "shall not renew", "value": false}});
    let extractor = Extractor::new(model(&[first, second]));
    assert_whole(&extractor.extract_long::<Contract>(TEXT).chunk_chars(35).blocking().unwrap());
}
