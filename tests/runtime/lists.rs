//! Lists from input of any length.

use llm_extract::providers::{Scripted, from_fn};
use llm_extract::{Extractor, FailureKind, ModelErrorKind, Rejection};

use crate::fixtures::*;

fn answering(most: usize) -> Extractor {
    Extractor::new(model(move |request| Ok(list_facts(request, most))))
}

#[tokio::test]
async fn five_facts_at_a_time_give_all_64_in_order_once_each() {
    let text = paragraphs(64);
    let layouts = [text.clone(), text.replace("\n\n", "\n"), text.replace("\n\n", " ")];
    for text in layouts {
        let list = answering(5).extract_list::<Fact>(&text).await.unwrap();
        assert_eq!(codes(&list.value), numbered(64));
        assert!(list.ledger.splits().len() <= 5 && list.ledger.calls() <= 22, "{}", list.ledger);
    }
}

#[tokio::test]
async fn concurrent_chunks_keep_the_order_and_are_told_nothing() {
    let model = from_fn(|request| async move {
        assert!(!request.messages[0].text().contains("already-used"));
        dawdle(if document(&request).contains("F0") { 50 } else { 1 }).await;
        Ok(list_facts(&request, 5))
    });
    let list = Extractor::new(model).extract_list::<Fact>(&paragraphs(64));
    let list = list.chunk_chars(500).concurrency(4).await.unwrap();
    assert_eq!(codes(&list.value), numbered(64));
}

#[tokio::test]
async fn a_chunk_that_is_too_long_to_read_is_split_at_no_cost_in_calls() {
    let model = model(|request| match document(request).len() {
        ..200 => Ok(list_facts(request, 99)),
        _ => Err(error(ModelErrorKind::InputTooLong)),
    });
    let list = Extractor::new(model).extract_list::<Fact>(&paragraphs(8)).await.unwrap();
    assert_eq!(codes(&list.value), numbered(8));
    assert_eq!((list.ledger.calls(), list.ledger.requests()), (3, 5));
    assert_eq!(list.ledger.splits()[0].cause, FailureKind::InvalidRequest);
}

#[tokio::test]
async fn a_unit_that_is_too_long_to_read_is_advised_a_lower_cap() {
    let extractor = Extractor::new(model(|_| Err(error(ModelErrorKind::InputTooLong))));
    let list = || extractor.extract_list::<Fact>("F1");
    for (list, advice) in [
        (list(), "lower `max_output_tokens`"),
        (list().tokens_per_unit(9), "lower `tokens_per_unit`"),
    ] {
        let message = list.await.unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
}

#[tokio::test]
async fn grounded_spans_are_right_across_chunks_and_dropped_duplicates() {
    let text = format!("\u{feff}\r\nF3 und F3.\r\n\r\n{}", paragraphs(20));
    let list = answering(3).extract_list::<Fact>(&text).unique_by(|fact| fact.code.clone());
    let list = list.chunk_chars(400).await.unwrap();
    assert_eq!((list.value.len(), list.grounding.iter().count()), (20, 20));
    for (index, fact) in list.value.iter().enumerate() {
        let start = text.find(&fact.code).unwrap();
        let span = list.grounding.span(&format!("[{index}].code"));
        assert_eq!(span, Some(start..start + fact.code.len()), "{fact:?}");
    }
}

#[tokio::test]
async fn duplicates_stay_by_default() {
    let list = answering(1).extract_list::<Fact>("F1\nF1").await.unwrap();
    assert_eq!(codes(&list.value), ["F1", "F1"]);
}

#[tokio::test]
async fn later_chunks_are_told_the_newest_items_or_their_keys() {
    let model = || Scripted::new([r#"[{"code": "F1"}, {"code": "F2"}]"#, "[]"]);
    let models = [model(), model(), model(), model()];
    let list = |n: usize| {
        Extractor::new(models[n].clone()).extract_list::<Fact>("F1 F2\n\nNone.").chunk_chars(1)
    };
    let cases = [
        (list(0), Some("{\"code\":\"F1\"}\n{\"code\":\"F2\"}")),
        (list(1).already_used(1), Some("{\"code\":\"F2\"}")),
        (list(2).already_used_key(|fact| fact.code.to_lowercase()), Some("\"f1\"\n\"f2\"")),
        (list(3).already_used(0), None),
    ];
    for ((list, expected), model) in cases.into_iter().zip(&models) {
        list.await.unwrap();
        let turn = model.requests()[1].messages[0].text();
        let told =
            turn.split_once("<already-used>\n").and_then(|(_, rest)| rest.split_once("\n</"));
        assert_eq!(told.map(|(items, _)| items), expected);
    }
}

#[tokio::test]
async fn the_already_used_list_is_bounded_in_bytes_too() {
    let long = serde_json::to_string(&vec!["x".repeat(1_500); 10]).unwrap();
    let model = Scripted::new([long.as_str(), "[]"]);
    Extractor::new(model.clone()).extract_list::<String>("A\nB").chunk_chars(1).await.unwrap();
    assert_eq!(model.requests()[1].messages[0].text().matches(&"x".repeat(1_500)).count(), 2);
}

#[tokio::test]
async fn each_chunk_has_an_allowance_of_its_own() {
    let model = Scripted::new([PROSE, "[1]", PROSE, "[2]", PROSE, "[3]"]);
    let list = Extractor::new(model).extract_list::<u8>("A\nB\nC").chunk_chars(1).await.unwrap();
    assert_eq!((list.value, list.ledger.calls()), (vec![1, 2, 3], 6));
}

#[tokio::test]
async fn the_callers_units_are_never_cut_and_each_has_its_share_of_the_cap() {
    let model = Scripted::new(["[]"; 3]);
    let units = ["One.\n\nTwo.", "b", "c", "d", "e"];
    let list = Extractor::new(model.clone()).extract_list_from_units::<Fact>(units);
    list.tokens_per_unit(40).max_output_tokens(100).await.unwrap();
    let sent: Vec<_> =
        model.requests().iter().map(|it| (document(it), it.max_output_tokens)).collect();
    assert_eq!(sent, [("One.\n\nTwo.\nb".into(), 80), ("c\nd".into(), 80), ("e".into(), 40)]);
}

#[tokio::test]
async fn a_unit_that_does_not_fit_is_named_and_what_was_finished_can_be_had() {
    let units = ["F0", "Both F1. And F2.", "F3", "F4"];
    let cut_off = (1..2, Some(FailureKind::Truncated));
    for (keep_going, items, gaps) in [
        (false, vec!["F0"], vec![cut_off.clone(), (2..4, None)]),
        (true, vec!["F0", "F3", "F4"], vec![cut_off]),
    ] {
        let list = answering(1).extract_list_from_units::<Fact>(units).keep_going(keep_going);
        let failure = list.await.unwrap_err();
        let message = failure.to_string();
        assert!(
            message.starts_with("truncated: in unit 1,") && !message.contains("F1"),
            "{message}"
        );
        assert!(format!("{failure:#}").contains("Both F1."), "{failure:#}");
        assert!(message.contains("raise `max_output_tokens`"), "{message}");
        let incomplete = failure.into_incomplete::<Fact>().unwrap();
        assert_eq!(codes(&incomplete.items), items);
        let found: Vec<_> = incomplete.gaps.into_iter().map(|gap| (gap.range, gap.cause)).collect();
        assert_eq!(found, gaps);
    }
}

#[tokio::test]
async fn a_provider_that_is_down_ends_the_list_with_the_rest_as_gaps() {
    let model = Scripted::new(["[1]"]).then_fail(error(ModelErrorKind::Unavailable));
    let list = Extractor::new(model).extract_list::<u8>("A\nB\nC").chunk_chars(1).keep_going(true);
    let failure = list.await.unwrap_err();
    assert_eq!((failure.code(), failure.ledger().requests()), ("provider", 2));
    let gaps = failure.into_incomplete::<u8>().unwrap().gaps;
    assert_eq!(gaps.into_iter().map(|gap| gap.range).collect::<Vec<_>>(), [2..4, 4..5]);
}

#[tokio::test]
async fn a_blank_input_is_an_empty_list_at_no_cost() {
    let from_text = answering(0).extract_list::<Fact>("\u{feff} \r\n").await;
    let from_units = answering(0).extract_list_from_units::<Fact>(["", " "]).await;
    assert_eq!([summary(&from_text), summary(&from_units)], [("ok", 0); 2]);
}

#[tokio::test]
async fn a_rule_sees_the_whole_list() {
    let list = answering(2).extract_list::<Fact>(&paragraphs(4));
    let list = list.rule(|facts| Err(Rejection::new("count", facts.len().to_string())));
    let failure = list.await.unwrap_err();
    assert_eq!((failure.rejection().unwrap().message(), failure.ledger().calls()), ("4", 3));
    assert_eq!(codes(&failure.into_rejected::<Vec<Fact>>().unwrap()), numbered(4));
}
