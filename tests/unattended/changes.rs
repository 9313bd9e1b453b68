//! What a rerun does when something has changed since the journal was written.

use std::fs;

use llm_extract::providers::Scripted;
use llm_extract::{
    Batch, Extractor, Message, ModelError, ModelErrorKind, ModelInfo, Objection, OnChange,
    OutputType,
};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::harness::*;

const DOCUMENT: [(&str, &str); 1] = [("a", "One bolt, or two nuts.")];

fn named(name: &str, reply: &str) -> Scripted {
    Scripted::new([reply]).with_info(ModelInfo::new("acme", name))
}

fn labels(description: &str, labels: [&str; 2]) -> OutputType {
    let items = json!({"type": "string", "enum": labels});
    OutputType::from_value(&json!({"type": "array", "description": description, "items": items}))
        .unwrap()
}

fn parts() -> OutputType {
    labels("Parts.", ["bolt", "nut"])
}

fn batch(extractor: Extractor) -> Batch<'static, Value> {
    extractor.batch_as(&parts(), DOCUMENT)
}

#[tokio::test]
async fn each_kind_of_change_is_stopped_kept_or_redone() {
    let same = || Extractor::new(named("small", r#"["nut"]"#));
    let with_settings = || {
        let mut info = ModelInfo::new("acme", "small");
        info.settings_digest = Some("top_k".into());
        batch(Extractor::new(Scripted::new([r#"["nut"]"#]).with_info(info)))
    };
    let changes: [(&dyn Fn() -> Batch<'static, Value>, _); 11] = [
        (
            &|| batch(Extractor::new(named("large", r#"["nut"]"#))),
            "acme/small, and not from acme/large",
        ),
        (&|| batch(same().second_opinion(named("large", r#"["nut"]"#))), "acme/small + acme/large"),
        (&with_settings, "other settings of acme/small"),
        (&|| batch(same().system("Read.")), "other instructions"),
        (&|| batch(same()).instructions("Count."), "other instructions"),
        (&|| batch(same().example("One.", &1_u8)), "examples"),
        (
            &|| batch(same()).history([Message::user("Hi."), Message::assistant("Yes?")]),
            "other instructions",
        ),
        (&|| batch(same().locale("en-GB")), "locale"),
        (&|| same().batch_as(&labels("Pieces.", ["bolt", "nut"]), DOCUMENT), "another type"),
        (&|| same().batch_as(&labels("Parts.", ["nut", "bolt"]), DOCUMENT), "another type"),
        (
            &|| same().batch_long_as(&parts(), DOCUMENT, |it| it),
            "reading it whole, and not as a long text",
        ),
    ];
    for (changed, words) in changes {
        let (_folder, path) = journal();
        run(batch(Extractor::new(named("small", r#"["bolt"]"#))), &path).await;
        let stopped = run(changed(), &path).await;
        assert!(stopped.stop().contains(words), "{words}: {}", stopped.stop());
        assert_eq!((stopped.results.len(), stopped.summary.requests), (0, 0), "{words}");
        let kept = run(changed().on_change(OnChange::Keep), &path).await;
        assert_eq!((kept.summary.outdated, kept.summary.requests), (1, 0), "{words}");
        assert_eq!(kept.values(), [json!(["bolt"])], "{words}");
        assert_eq!(
            run(changed().on_change(OnChange::Redo), &path).await.values(),
            [json!(["nut"])]
        );
        // Both results are now in the journal, and each run finds its own.
        for (batch, value) in [(changed(), "nut"), (batch(same()), "bolt")] {
            let ran = run(batch, &path).await;
            assert_eq!((ran.summary.resumed, ran.summary.outdated), (1, 0), "{words}");
            assert_eq!(ran.values(), [json!([value])], "{words}");
        }
    }
}

#[tokio::test]
async fn a_changed_document_is_redone_and_a_changed_limit_is_no_change() {
    for choice in [OnChange::Stop, OnChange::Keep, OnChange::Redo] {
        let (_folder, path) = journal();
        run(batch(Extractor::new(named("small", r#"["bolt"]"#))), &path).await;
        let extractor = Extractor::new(named("small", r#"["nut"]"#)).max_output_tokens(50);
        let limited = run(batch(extractor.clone()).on_change(choice), &path).await;
        assert_eq!((limited.summary.outdated, limited.values()), (0, vec![json!(["bolt"])]));
        let edited = extractor.batch_as(&parts(), [("a", "A nut.")]).on_change(choice);
        assert_eq!(run(edited, &path).await.values(), [json!(["nut"])]);
    }
}

#[tokio::test]
async fn taking_unique_by_away_is_a_change() {
    let ((_folder, path), text) = (journal(), [("a", "F1, F1 and F2")]);
    let lister = Extractor::new(model(|request| Ok(list_facts(request, 9))));
    run(lister.batch_lists::<Fact>(text, |list| list.unique_by(|it| it.code.clone())), &path).await;
    let all = || lister.batch_lists::<Fact>(text, |list| list);
    assert!(run(all(), &path).await.stop().contains("`unique_by`"));
    assert_eq!(run(all().on_change(OnChange::Redo), &path).await.values()[0].len(), 3);
}

#[tokio::test]
async fn an_old_line_with_another_digest_is_kept_as_outdated_if_the_type_takes_it() {
    for choice in [OnChange::Stop, OnChange::Keep, OnChange::Redo] {
        let (_folder, path) = journal();
        fs::write(&path, include_str!("../runtime/journal-v1.jsonl")).unwrap();
        let extractor = Extractor::new(Scripted::new(["[1]"]));
        let wider = run(extractor.batch::<i64>([("a", "one")]).on_change(choice), &path).await;
        assert_eq!(
            (wider.summary.outdated, wider.summary.requests, wider.values()),
            (1, 0, vec![1])
        );
        let list = run(extractor.batch::<Vec<u8>>([("a", "one")]).on_change(choice), &path).await;
        assert_eq!((list.summary.resumed, list.summary.calls), (0, 1));
    }
}

#[tokio::test]
async fn a_fallbacks_value_is_journalled_under_its_own_name() {
    let (_folder, path) = journal();
    let down = || Extractor::new(Scripted::default());
    run(batch(down().fallback(named("spare", r#"["nut"]"#))), &path).await;
    let line: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    assert_eq!(line["model"], "acme/spare");
    for extractor in [down().fallback(named("spare", "")), Extractor::new(named("spare", ""))] {
        assert_eq!(run(batch(extractor), &path).await.summary.resumed, 1);
    }
    assert!(run(batch(down()), &path).await.stop().contains("is from acme/spare"));
}

#[tokio::test]
async fn a_rerun_asks_only_for_the_second_opinion_that_could_not_be_had() {
    for (status, kind, stops) in
        [(401, ModelErrorKind::Api, true), (503, ModelErrorKind::Unavailable, false)]
    {
        let ((first, requests), (_folder, path)) = (counted(|_| Ok(stop(GOOD))), journal());
        let mut error = ModelError::new(kind, "No");
        error.status = Some(status);
        let failing = first.clone().second_opinion(Scripted::default().then_fail(error));
        let ran = run(failing.batch::<Order>(DOCUMENT), &path).await;
        assert_eq!(
            (ran.stop().contains("second opinion"), ran.summary.doubted),
            (stops, usize::from(!stops))
        );
        assert_eq!(ran.summary.calls, 1);

        let mended = first.second_opinion(Scripted::new([GOOD]));
        let ran = run(mended.batch::<Order>(DOCUMENT), &path).await;
        assert_eq!((ran.summary.calls, ran.summary.doubted, requests()), (1, 0, 1));
        assert!(!work_folder(&path).exists());
    }
}

#[tokio::test]
async fn a_check_that_could_not_run_is_retried_with_no_call() {
    let ((extractor, requests), (_folder, path)) = (counted(|_| Ok(stop(GOOD))), journal());
    for (is_down, code) in [(true, "check_error"), (false, "ok"), (true, "check_error")] {
        let check = async |_: &Order| if is_down { Err(Objection::error("down")) } else { Ok(()) };
        let ran = run(extractor.batch::<Order>(DOCUMENT).verify(check), &path).await;
        assert_eq!((ran.codes(), requests()), (vec![code], 1));
    }
}

#[tokio::test]
async fn a_doubted_value_is_in_the_journal_and_costs_no_second_call() {
    let (_folder, path) = journal();
    let extractor = Extractor::new(Scripted::new([r#"{"code": "F1"}"#]));
    let scan = || extractor.batch::<Fact>([llm_extract::Document::new("a", "").pdf([1])]);
    for _ in 0..2 {
        assert_eq!((run(scan(), &path).await.codes(), lines(&path)), (vec!["doubted"], 1));
    }
    assert_eq!(run(scan().keep_doubts(true), &path).await.values()[0].code, "F1");
}

#[tokio::test]
async fn a_stored_value_that_was_edited_is_looked_for_again() {
    for (edited, span, calls) in [("F2", 7..9, 0), ("F3", 0..2, 1)] {
        let ((extractor, _), (_folder, path)) =
            (counted(|_| Ok(stop(r#"{"code": "F1"}"#))), journal());
        let batch = || extractor.batch::<Fact>([("a", "F1 and F2")]);
        run(batch(), &path).await;
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("F1", edited)).unwrap();
        let mut ran = run(batch(), &path).await;
        let fact = ran.results.remove(0).result.unwrap();
        assert_eq!((fact.grounding.span("code"), ran.summary.calls), (Some(span), calls));
    }
}

#[tokio::test]
async fn an_estimate_leaves_out_what_the_journal_has_and_writes_nothing() {
    let ((extractor, requests), (_folder, path)) = (counted(|_| Ok(stop("1"))), journal());
    let calls = async |extractor: &Extractor| {
        let (mut feed, mut calls) =
            (extractor.batch::<u8>(numbers(3)).estimate(Some(&path)).unwrap(), vec![]);
        while let Some((_, estimate)) = feed.next().await {
            calls.push(estimate.ok().map(|it| it.calls));
        }
        calls
    };
    assert_eq!((calls(&extractor).await, path.exists()), (vec![Some(1); 3], false));
    run(extractor.batch::<u8>(numbers(2)), &path).await;
    assert_eq!((calls(&extractor).await, requests()), (vec![Some(0), Some(0), Some(1)], 2));
    assert_eq!(calls(&extractor.clone().instructions("Count.")).await, [None, None, Some(1)]);
}
