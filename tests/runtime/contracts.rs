//! One value from a long contract: what fits one call, what is merged, and what is chosen to be read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use llm_extract::providers::Scripted;
use llm_extract::{Event, Extractor, Issue, LlmOutput, Model, ModelInfo, Request};
use serde_json::{Value, json};

use crate::fixtures::*;

const FILLER: &str = "Each side keeps its own records, and shows them to the other on request.";

/// `count` paragraphs of filler, with each of the `clauses` in place of the one with its index.
fn contract(count: usize, clauses: &[(usize, &str)]) -> String {
    let paragraph = |n| clauses.iter().find(|it| it.0 == n).map_or(FILLER, |it| it.1);
    (0..count).map(paragraph).collect::<Vec<_>>().join("\n\n")
}

/// Answers from the document alone.
fn reader(answer: impl Fn(&str) -> Value + Send + Sync + 'static) -> impl Model {
    model(move |request| Ok(stop(answer(&document(request)).to_string())))
}

fn doubts(doubts: &[llm_extract::Doubt]) -> Vec<(&str, &str)> {
    doubts.iter().map(|doubt| (doubt.path(), doubt.code())).collect()
}

/// A model that takes a million characters.
fn large(answer: impl Fn(&Request) -> Value + Send + Sync + 'static) -> Extractor {
    let mut info = ModelInfo::new("acme", "large");
    info.max_input_chars = 1_000_000;
    let answer = move |request| std::future::ready(Ok(stop(answer(&request).to_string())));
    Extractor::new(llm_extract::providers::from_fn(answer).with_info(info))
}

#[derive(Debug, LlmOutput)]
#[llm(partial)]
struct Term {
    months: Option<u8>,
    renews: bool,
}

fn term(text: &str) -> Value {
    let renews = match text.contains("shall not renew") {
        true => Some(false),
        false => text.contains("renews each year").then_some(true),
    };
    json!({"months": text.contains("12 months").then_some(12), "renews": renews})
}

#[test]
fn a_text_that_fits_the_model_is_one_call() {
    let text = contract(1_000, &[(3, "It renews each year."), (900, "It shall not renew.")]);
    let found = large(|it| term(&document(it))).extract_long::<Term>(&text).blocking().unwrap();
    assert_eq!((found.value.renews, found.ledger.calls(), found.doubts.len()), (false, 1, 0));
}

#[test]
fn a_chunk_that_invents_a_required_value_is_told_that_null_will_do() {
    #[derive(Debug, LlmOutput)]
    struct Rent {
        #[llm(grounded)]
        amount: u32,
    }
    let extractor = Extractor::new(model(|request| {
        let is_told = format!("{:?}", request.messages).contains("or null if it has none");
        Ok(stop(json!({"amount": (!is_told).then_some(950)}).to_string()))
    }));
    let text = contract(30, &[(25, "The rent is 950.")]);
    let rent = extractor.extract_long::<Rent>(&text).chunk_chars(800).keep_doubts(true);
    assert_eq!(rent.blocking().unwrap().value.amount, 950);
}

#[test]
fn a_list_in_one_call_is_read_on_where_the_model_stopped() {
    #[derive(Debug, LlmOutput)]
    struct Invoice {
        title: String,
        cents: Vec<u32>,
    }
    let text: String = (10_000..10_300).map(|n| format!("bolt,{n}\n")).collect();
    let extractor = large(|request| {
        let text = document(request);
        let cents = text.lines().filter_map(|line| line.split_once(',')?.1.parse::<u32>().ok());
        json!({"title": format!("of {} bytes", text.len()), "cents": Value::from_iter(cents.take(120))})
    });
    let long = extractor.extract_long::<Invoice>(&text);
    let long = long.verify(async |it| if it.cents.len() == 300 { Ok(()) } else { Err("too few") });
    let found = long.blocking().unwrap();
    assert_eq!(found.value.cents, Vec::from_iter(10_000..10_300));
    assert_eq!((found.value.title, found.ledger.calls()), (format!("of {} bytes", text.len()), 3));
}

#[test]
fn rows_that_went_to_another_list_are_not_missed() {
    let text: String = (10_000..10_060).map(|n| format!("bolt,{n}\n")).collect();
    let extractor = large(
        |_| json!({"in": Vec::from_iter(10_000..10_030), "out": Vec::from_iter(10_030..10_060)}),
    );
    let found = extractor.extract_long::<BTreeMap<String, Vec<u32>>>(&text).blocking().unwrap();
    assert_eq!((found.ledger.calls(), found.doubts.len()), (1, 0));
}

#[test]
fn the_call_that_settles_a_bool_sees_both_clauses() {
    for late in [170, 240, 320, 399] {
        let text = contract(400, &[(150, "It renews each year."), (late, "It shall not renew.")]);
        let seen = Arc::new(Mutex::new(String::new()));
        let last = seen.clone();
        let extractor = Extractor::new(reader(move |text| {
            *last.lock().unwrap() = text.to_owned();
            term(text)
        }));
        let found = extractor.extract_long::<Term>(&text).keep_doubts(true).blocking().unwrap();
        assert_eq!(
            (found.value.renews, doubts(&found.doubts)),
            (false, vec![("renews", "conflict")])
        );
        let seen = seen.lock().unwrap();
        assert!(seen.contains("renews each year") && seen.len() < 13_000, "{late}");
    }
}

#[test]
fn a_struct_that_two_chunks_fill_differently_is_one_conflict() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Cap {
        applies_to: Option<String>,
        amount: Option<u32>,
    }
    #[derive(Debug, LlmOutput)]
    struct Liability {
        cap: Option<Cap>,
    }
    let read = |replies: [Value; 3]| {
        let extractor =
            Extractor::new(Scripted::new(replies.map(|it| json!({"cap": it}).to_string())));
        let text =
            "Liability for data loss is unlimited.\n\nAll other liability is capped at 50000.";
        extractor
            .extract_long::<Liability>(text)
            .chunk_chars(1)
            .keep_doubts(true)
            .blocking()
            .unwrap()
    };
    let (unlimited, capped) = (json!({"applies_to": "data loss"}), json!({"amount": 50_000}));
    let found = read([unlimited.clone(), capped.clone(), capped]);
    assert_eq!(found.value.cap, Some(Cap { applies_to: None, amount: Some(50_000) }));
    assert_eq!((doubts(&found.doubts), found.ledger.calls()), (vec![("cap", "conflict")], 3));

    // One reply that says all that the other does is no conflict.
    let found = read([unlimited, json!({"applies_to": "data loss", "amount": 5}), json!(null)]);
    assert_eq!((found.value.cap.unwrap().amount, found.doubts.len()), (Some(5), 0));
}

#[test]
fn parties_that_every_chunk_names_come_once_and_payments_all_stay() {
    #[derive(Debug, LlmOutput)]
    struct Deal {
        parties: Vec<String>,
        payments: Vec<u32>,
    }
    let text = format!("Acme Ltd shall pay Birch GmbH 500 euros.\n\n{FILLER}\n\n").repeat(25);
    let model = reader(
        |text| json!({"parties": ["Acme Ltd", "Birch GmbH"], "payments": vec![500; text.matches("500").count()]}),
    );
    let extractor = Extractor::new(model);
    for chars in [120, 1_000] {
        let deal =
            extractor.extract_long::<Deal>(&text).chunk_chars(chars).blocking().unwrap().value;
        assert_eq!(
            (deal.parties, deal.payments.len()),
            (vec!["Acme Ltd".into(), "Birch GmbH".into()], 25)
        );
    }
}

#[test]
fn one_call_settles_many_conflicts() {
    let prices =
        |rise| (0..300).map(move |n| format!("The price of part k{n} is {} euros.\n", n + rise));
    let text: String = prices(1_000).chain(prices(2_000)).collect();
    let extractor = Extractor::new(reader(|text| {
        let words = text.lines().map(|line| line.split(' ').collect::<Vec<_>>());
        let price =
            |it: Vec<&str>| Some((it.get(4)?.to_string(), json!(it.get(6)?.parse::<u32>().ok()?)));
        Value::Object(words.filter_map(price).collect())
    }));
    let long = extractor.extract_long::<BTreeMap<String, u32>>(&text).chunk_chars(text.len() / 2);
    let found = long.keep_doubts(true).blocking().unwrap();
    assert!((0..300).all(|n| found.value[&format!("k{n}")] == 2_000 + n));
    assert!(found.doubts.len() == 300 && found.ledger.calls() <= 5, "{}", found.ledger);
}

#[test]
fn a_failure_has_what_was_found_and_a_rerun_pays_for_one_chunk() {
    let text = contract(40, &[(1, "It runs for 12 months."), (38, "Renewal is left open.")]);
    // The last chunk fails, or no chunk has the field that is required.
    for (is_flawed, code) in [(true, "no_value"), (false, "mismatch")] {
        let folder = tempfile::tempdir().unwrap();
        let run = |model| {
            let batch = Extractor::new(model)
                .batch_long::<Term>([("a", text.clone())], |it| it.chunk_chars(400));
            let mut results = batch.resume(folder.path().join("journal")).unwrap();
            results.blocking_next().unwrap().unwrap().unwrap().result
        };
        let reader = |is_first_run: bool| {
            model(move |request| {
                let text = document(request);
                Ok(stop(match (text.contains("Renewal"), is_first_run) {
                    (true, true) if is_flawed => PROSE.to_owned(),
                    (true, false) => json!({"renews": false}).to_string(),
                    _ => term(&text).to_string(),
                }))
            })
        };
        let failure = run(reader(true)).unwrap_err();
        assert_eq!((failure.code(), &failure.draft().unwrap()["months"]), (code, &json!(12)));
        let found = run(reader(false)).unwrap();
        assert_eq!((found.value.months, found.ledger.calls()), (Some(12), 1), "{code}");
    }
}

#[test]
fn an_issue_goes_back_to_the_chunk_that_gave_the_item() {
    let model = Scripted::new(["[1, 2]", "[3, 40]", "[5]", "[3, 4]"]);
    let list = Extractor::new(model.clone()).extract_list::<u8>("1 2\n3 4\n5").chunk_chars(1);
    let list = list.verify(async |items| match items.iter().position(|it| *it > 9) {
        Some(at) => Err(Issue::at(format!("[{at}]"), "it has two digits")),
        None => Ok(()),
    });
    assert_eq!(list.blocking().unwrap().value, [1, 2, 3, 4, 5]);
    let turns: Vec<_> = model.requests()[3].messages.iter().map(|turn| turn.text()).collect();
    assert_eq!((document(&model.requests()[3]), &*turns[1]), ("3 4".into(), "[3, 40]"));
    assert!(turns[2].contains("[1]: ") && turns[2].contains("two digits"), "{}", turns[2]);
}

#[test]
fn a_stream_shows_the_value_that_is_merged_so_far() {
    let text = contract(20, &[(1, "It runs for 12 months."), (19, "It shall not renew.")]);
    let mut events =
        Extractor::new(reader(term)).extract_long::<Term>(&text).chunk_chars(400).stream();
    let mut shown = Vec::new();
    while let Some(Event::Partial(term)) = events.blocking_next().unwrap() {
        shown.push(json!(term));
    }
    shown.dedup();
    let shown: Vec<_> = shown.iter().map(|it| json!([it["months"], it["renews"]])).collect();
    assert_eq!(json!(shown), json!([[12, null], [12, false]]));
}

#[test]
fn only_the_best_passages_are_read_and_the_result_says_so() {
    #[derive(Debug, LlmOutput)]
    struct Law {
        /// Whose laws govern the agreement.
        #[llm(grounded(quote))]
        jurisdiction: String,
    }
    let clause = "This agreement is governed by the laws of Norway.";
    let text = contract(600, &[(200, "\u{c}Schedule"), (400, clause)]);
    let model =
        Scripted::new([json!({"jurisdiction": {"quote": clause, "value": "NO"}}).to_string()]);
    let found = Extractor::new(model.clone()).extract_long::<Law>(&text).best_passages(1);
    let found = found.blocking().unwrap();
    assert!(document(&model.requests()[0]).len() < 3_000);
    assert_eq!((&*found.value.jurisdiction, found.grounding.page("jurisdiction")), ("NO", Some(2)));
    assert!(clause.starts_with(&text[found.grounding.span("jurisdiction").unwrap()]));
    assert_eq!(doubts(&found.doubts), [("", "not_read")]);
    assert!(found.doubts[0].message().contains("94% of the text"), "{}", found.doubts[0]);
}
