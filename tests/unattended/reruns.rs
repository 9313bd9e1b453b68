//! What a rerun checks again, and what it does not pay for again.

use llm_extract::providers::Scripted;
use llm_extract::{Extractor, LlmOutput, Mode, OnChange, Parser, Rejection};

use crate::fixtures::*;
use crate::harness::*;

fn says(replies: &[&str]) -> Extractor {
    Extractor::new(Scripted::new(replies.iter().copied())).mode(Mode::Prompt)
}

/// Types of one schema, as a program has them before and after an edit.
macro_rules! editions {
    ($($edition:ident [$(#[$outer:meta])*] [$(#[$inner:meta])*];)*) => {$(
        mod $edition {
            #[derive(Debug, llm_extract::LlmOutput)]
            $(#[$outer])*
            pub struct Bill {
                $(#[$inner])*
                pub total: u32,
            }
        }
    )*};
}

editions! {
    plain [] [];
    grounded [] [#[llm(grounded)]];
    soft [] [#[llm(grounded(soft))]];
    refusing [#[llm(rule = super::refuse)]] [#[llm(grounded(soft))]];
    panicking [#[llm(rule = super::panic_at_two)]] [];
}

fn refuse(bill: &refusing::Bill) -> Result<(), Rejection> {
    Err(Rejection::new("too_much", bill.total.to_string()))
}

fn panic_at_two(bill: &panicking::Bill) -> Result<(), Rejection> {
    assert_ne!(bill.total, 2, "a bug");
    Ok(())
}

const BILL: [(&str, &str); 1] = [("a", "Total 12")];

#[tokio::test]
async fn a_rejected_value_is_never_asked_for_again_and_keeps_its_doubts() {
    let (_folder, path) = journal();
    assert_eq!(
        run(says(&[r#"{"total": 99}"#]).batch::<refusing::Bill>(BILL), &path).await.codes(),
        ["rejected"]
    );
    let mut again = run(says(&[]).batch::<refusing::Bill>(BILL), &path).await;
    assert_eq!((again.codes(), again.summary.requests, lines(&path)), (vec!["rejected"], 0, 1));
    assert_eq!(
        again
            .results
            .remove(0)
            .result
            .unwrap_err()
            .into_rejected::<refusing::Bill>()
            .unwrap()
            .total,
        99
    );
    let relaxed = run(says(&[]).batch::<soft::Bill>(BILL), &path).await;
    assert_eq!((relaxed.summary.doubts["not_in_text"], relaxed.values()[0].total), (1, 99));
}

#[tokio::test]
async fn a_stored_value_is_looked_for_once_its_field_is_grounded() {
    for (stored, calls) in [(12, 0), (99, 1)] {
        let (_folder, path) = journal();
        let first =
            run(says(&[&format!(r#"{{"total": {stored}}}"#)]).batch::<plain::Bill>(BILL), &path)
                .await;
        assert_eq!(first.values()[0].total, stored);
        let softly = run(says(&[]).batch::<soft::Bill>(BILL), &path).await;
        assert_eq!((softly.summary.resumed, softly.summary.doubted), (1, calls));
        let mut again = run(says(&[r#"{"total": 12}"#]).batch::<grounded::Bill>(BILL), &path).await;
        let bill = again.results.remove(0).result.unwrap();
        assert_eq!(
            (bill.value.total, bill.grounding.span("total"), again.summary.calls),
            (12, Some(6..8), calls)
        );
    }
}

#[tokio::test]
async fn a_stored_list_meets_a_new_rule_and_a_new_unique_key() {
    let ((_folder, path), text) = (journal(), [("a", "F1, F1 and F2")]);
    let lister = says(&[r#"[{"code": "F1"}, {"code": "F1"}, {"code": "F2"}]"#]);
    assert_eq!(
        run(lister.batch_lists::<Fact>(text, |list| list), &path).await.values()[0].len(),
        3
    );
    let unique = says(&[])
        .batch_lists::<Fact>(text, |list| list.unique_by(|it| it.code.clone()))
        .on_change(OnChange::Keep);
    let list = run(unique, &path).await.results.remove(0).result.unwrap();
    assert_eq!(
        (codes(&list.value), list.grounding.span("[1].code")),
        (vec!["F1", "F2"], Some(11..13))
    );
    let ruled =
        says(&[]).batch_lists::<Fact>(text, |list| list.rule(|_| Err(Rejection::new("no", "No"))));
    assert_eq!(run(ruled, &path).await.codes(), ["rejected"]);
}

#[tokio::test]
async fn an_untagged_value_is_the_same_live_and_resumed() {
    #[derive(Debug, PartialEq, LlmOutput)]
    #[serde(untagged)]
    enum Size {
        Short { x: u8 },
        Long { x: u8, y: u8 },
    }
    for reply in [r#"{"x": 1, "y": 2}"#, r#"{"x": 1}"#, r#"{"x": "1", "z": 3}"#] {
        let (_folder, path) = journal();
        let live = run(says(&[reply]).batch::<Size>(BILL), &path).await.values();
        assert_eq!(run(says(&[]).batch::<Size>(BILL), &path).await.values(), live, "{reply}");
    }
}

#[tokio::test]
async fn a_list_that_ceilings_interrupt_costs_no_more_than_one_that_runs_through() {
    let documents = || (0..3).map(|n| (n, paragraphs(60 + n)));
    let batch = |extractor: &Extractor| {
        extractor.batch_lists::<Fact>(documents(), |list| list.chunk_chars(900)).concurrency(1)
    };
    let ((extractor, requests), (_folder, path)) =
        (counted(|request| Ok(list_facts(request, 6))), journal());
    let whole = run(batch(&extractor), &path).await.values();
    let (unbroken, (_folder, path), mut calls) = (requests(), journal(), 0);
    let resumed = loop {
        let ran = run(batch(&extractor.clone().call_ceiling(4)), &path).await;
        calls += ran.summary.calls;
        assert!(calls <= 2 * unbroken, "it does not go on");
        if ran.error.is_none() {
            break ran.values();
        }
    };
    assert_eq!((resumed, calls), (whole, requests() - unbroken));
    // A rerun has not learnt the chunk size from the documents that it reads back.
    assert!(calls <= unbroken + 8, "{calls} against {unbroken}");
    assert!(!work_folder(&path).exists());
}

#[tokio::test]
async fn a_rerun_asks_only_for_the_chunk_that_failed() {
    let (_folder, path) = journal();
    let batch = |extractor: Extractor| {
        extractor.batch_lists::<Fact>([("a", paragraphs(9))], |list| {
            list.chunk_chars(180).already_used(0).keep_going(true)
        })
    };
    let (flawed, _) = counted(|request| {
        Ok(if document(request).contains("F4") { stop(PROSE) } else { list_facts(request, 9) })
    });
    assert_eq!(run(batch(flawed), &path).await.codes(), ["no_value"]);
    let (sound, requests) = counted(|request| Ok(list_facts(request, 9)));
    assert_eq!(
        (codes(&run(batch(sound), &path).await.values()[0]), requests()),
        (numbered(9).iter().map(String::as_str).collect(), 1)
    );
}

#[tokio::test]
async fn a_list_over_the_limit_for_one_reply_is_resumed() {
    let ((extractor, requests), (_folder, path)) =
        (counted(|request| Ok(list_facts(request, 9))), journal());
    let extractor = extractor.parser(Parser::new().max_bytes(100));
    let batch =
        || extractor.batch_lists::<Fact>([("a", paragraphs(30))], |list| list.chunk_chars(180));
    let (first, paid) = (run(batch(), &path).await.values(), requests());
    assert_eq!((run(batch(), &path).await.values(), requests()), (first, paid));
}

#[tokio::test]
async fn a_rule_that_panics_fails_its_document_alone_and_its_reply_is_kept() {
    let (extractor, requests) =
        counted(|request| Ok(stop(format!(r#"{{"total": {}}}"#, document(request)))));
    let (_folder, path) = journal();
    for calls in [4, 0] {
        let ran = run(extractor.batch::<panicking::Bill>(numbers(4)), &path).await;
        assert_eq!(
            (ran.codes(), ran.summary.calls),
            (vec!["ok", "ok", "invalid_request", "ok"], calls)
        );
        let message = ran.results[2].result.as_ref().unwrap_err().to_string();
        assert!(message.contains(r#"the document "2""#) && message.contains("a bug"), "{message}");
    }
    assert_eq!(
        (
            run(extractor.batch::<plain::Bill>(numbers(4)), &path).await.values()[2].total,
            requests()
        ),
        (2, 4)
    );
    let stored = run(extractor.batch::<panicking::Bill>(numbers(4)), &path).await;
    assert_eq!((stored.summary.failed, requests()), (1, 4));
}

#[tokio::test]
async fn a_rerun_does_not_pay_again_for_a_chunk_that_was_mended_or_split() {
    let (_folder, path) = journal();
    let batch = |extractor: Extractor| {
        extractor.batch_lists::<Fact>([("a", paragraphs(9))], |list| list.chunk_chars(180))
    };
    let (flawed, _) = counted(|request| {
        let (document, is_reask) = (document(request), request.messages.len() > 1);
        let is_bad = document.contains("F8") || document.contains("F3") && !is_reask;
        Ok(if is_bad { stop(PROSE) } else { list_facts(request, 2) })
    });
    let first = run(batch(flawed), &path).await;
    assert_eq!(
        (first.codes(), first.results[0].ledger().splits().is_empty()),
        (vec!["no_value"], false)
    );
    let (sound, requests) = counted(|request| Ok(list_facts(request, 9)));
    assert_eq!((run(batch(sound), &path).await.values()[0].len(), requests()), (9, 1));
}

#[derive(Debug, LlmOutput)]
struct Visit {
    #[llm(grounded)]
    day: chrono::NaiveDate,
}

#[tokio::test]
async fn an_old_line_gets_todays_doubts_and_a_locale_settles_them() {
    let ((_folder, path), visit) = (journal(), [("a", "On 03/04/2024.")]);
    run(says(&[r#"{"day": "2024-04-03"}"#]).batch::<Visit>(visit), &path).await;
    let british = says(&[]).locale("en-GB").batch::<Visit>(visit).on_change(OnChange::Keep);
    assert_eq!(run(british, &path).await.values()[0].day.to_string(), "2024-04-03");

    let mut line: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    (line["version"], line["doubts"], line["status"]) =
        (1.into(), serde_json::json!([]), "ok".into());
    std::fs::write(&path, format!("{line}\n")).unwrap();
    assert_eq!(run(says(&[]).batch::<Visit>(visit), &path).await.codes(), ["doubted"]);
}

#[tokio::test]
async fn a_reading_that_only_the_whole_text_rules_out_is_not_paid_for_again() {
    let text = format!("On 03/04/2024.\n\n{}\n\nOn 25/04/2024.", paragraphs(60));
    let (extractor, requests) = counted(|request| {
        let days = [("03/04", "2024-03-04"), ("25/04", "2024-04-25")].into_iter();
        let days = days.filter(|day| document(request).contains(day.0));
        Ok(stop(
            serde_json::Value::from_iter(days.map(|day| serde_json::json!({"day": day.1})))
                .to_string(),
        ))
    });
    let (_folder, path) = journal();
    let batch = || extractor.batch_lists::<Visit>([("a", &text)], |list| list.chunk_chars(1_000));
    let (first, paid) = (run(batch(), &path).await.codes(), requests());
    assert_eq!((run(batch(), &path).await.codes(), requests()), (first, paid));
}
