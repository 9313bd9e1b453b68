//! Batches through the providers' Batch APIs.

use std::io::ErrorKind;
use std::time::Duration;

use llm_extract::providers::{Provider, Scripted};
use llm_extract::{Batch, Extractor, LlmOutput, Mode, OnChange, Prices};
use serde_json::json;

use crate::fixtures::*;
use crate::harness::*;
use crate::job_service::{Creation, Item, PROVIDERS, Service, echo};
use crate::support::wire::{KEY, Said, Stop};

pub fn as_jobs<T: LlmOutput>(batch: Batch<'_, T>) -> Batch<'_, T> {
    batch.provider_batch().poll_interval(Duration::from_millis(5))
}

fn echoing(provider: Provider) -> Service {
    Service::start(provider, |body, _| Item::Says(echo(body)))
}

/// A re-ask quotes the first reply.
pub fn is_reask(body: &str) -> bool {
    body.contains(PROSE)
}

#[tokio::test]
async fn results_that_are_reversed_repeated_missing_expired_or_bad_all_end_right() {
    for provider in PROVIDERS {
        let service = Service::start(provider, |body, runs| match (&*document_in(body), runs) {
            ("1", _) => Item::Twice(echo(body)),
            ("2", 0) | ("7", _) => Item::Absent,
            ("3", 0) => Item::Expired,
            ("4", _) if !is_reask(body) => Item::Says(Said::text(PROSE)),
            ("5", _) => Item::Says(Said::text("```json\n5\n```")),
            ("6", _) => Item::Refused("Not this one"),
            _ => Item::Says(echo(body)),
        });
        let extractor = service.extractor().prices(Prices::per_million(100_000.0, 0.0));
        let (_folder, path) = journal();
        let ran = run(as_jobs(extractor.batch::<usize>(numbers(8))), &path).await;
        assert_eq!(
            ran.codes(),
            ["ok", "ok", "ok", "ok", "ok", "ok", "provider", "provider"],
            "{provider} {}",
            ran.stop()
        );
        assert_eq!(service.sizes(), [8, 4, 1], "{provider}");
        let calls: Vec<_> = ran.results.iter().map(|done| done.ledger().calls()).collect();
        // Each call has 30 input tokens, at half the price.
        assert_eq!((calls, ran.summary.cost), (vec![1, 1, 1, 1, 2, 1, 0, 0], Some(7.0 * 1.5)));
        assert!(ran.results[0].ledger().attempts()[0].is_batched);
        assert!(
            ran.results
                .iter()
                .all(|it| it.result.iter().all(|found| found.value.to_string() == it.id))
        );
        assert!(ran.results[6].result.as_ref().unwrap_err().to_string().contains("Not this one"));
        assert!(!work_folder(&path).exists() && service.state().files.is_empty());

        let again = run(as_jobs(extractor.batch::<usize>(numbers(7))), &path).await;
        assert_eq!((again.summary.resumed, service.sizes()), (6, vec![8, 4, 1, 1]));
    }
}

#[tokio::test]
async fn the_chunks_of_a_list_go_together_and_their_splits_form_the_next_round() {
    let service = Service::start(Provider::OpenAi, |body, _| {
        let document = document_in(body);
        let facts: Vec<_> = document
            .split("code is ")
            .skip(1)
            .map(|rest| json!({"code": rest.split(' ').next()}))
            .collect();
        Item::Says(Said::text(&json!(facts).to_string()).stop(if facts.len() > 5 {
            Stop::CutOff
        } else {
            Stop::Normal
        }))
    });
    let (_folder, path) = journal();
    let batch = service
        .extractor()
        .batch_lists::<Fact>([("a", paragraphs(64)), ("b", paragraphs(3))], |list| {
            list.chunk_chars(500)
        });
    let lists = run(as_jobs(batch), &path).await.values();
    assert_eq!(
        (codes(&lists[0]), codes(&lists[1])),
        (numbered(64).iter().map(String::as_str).collect(), vec!["F0", "F1", "F2"])
    );
    assert!(service.sizes().len() <= 3 && service.sizes()[0] > 8, "{:?}", service.sizes());
    assert_eq!(service.most_runs(), 1);
}

/// The short last chunk is cut off two rounds late. If that set the size of chunks, the next pass
/// would cut the others anew, and drop the replies that they have.
#[tokio::test]
async fn every_reply_to_a_list_is_used_in_whatever_round_its_chunks_end() {
    let service = Service::start(Provider::OpenAi, |body, runs| {
        let document = document_in(body);
        let codes = document.split("code is ").skip(1).filter_map(|it| it.split(' ').next());
        let facts: Vec<_> = codes.map(|code| json!({"code": code})).collect();
        match (facts.len(), document.contains("F17"), runs) {
            (2, true, ..2) => Item::Absent,
            (2, true, _) | (5.., ..) => Item::Says(Said::text("[").stop(Stop::CutOff)),
            _ => Item::Says(Said::text(&json!(facts).to_string())),
        }
    });
    let (extractor, (_folder, path)) = (service.extractor(), journal());
    let batch =
        extractor.batch_lists::<Fact>([("a", paragraphs(18))], |list| list.chunk_chars(920));
    let ran = run(as_jobs(batch), &path).await;
    assert_eq!((ran.summary.calls, service.sizes()), (10, vec![2, 3, 5, 2]));
    assert_eq!(codes(&ran.values()[0]), numbered(18));
}

#[tokio::test]
async fn a_failed_document_is_not_asked_for_again_until_the_batch_has_ended() {
    // They fail in the first, second and third round.
    let service = Service::start(Provider::Anthropic, |body, _| match &*document_in(body) {
        "0" => Item::Says(echo(body).stop(Stop::CutOff)),
        "1" => Item::Says(Said::text(PROSE)),
        "2" => Item::Expired,
        _ => Item::Says(echo(body)),
    });
    let (_folder, path) = journal();
    let batch = || as_jobs(service.extractor().batch::<usize>(numbers(4)));
    let mut calls = 0;
    let last = loop {
        let ran = run(batch().wait_for_jobs(false), &path).await;
        calls += ran.summary.calls;
        if ran.error.is_none() {
            break ran;
        }
    };
    assert_eq!(last.codes(), ["truncated", "no_value", "provider", "ok"]);
    assert_eq!((calls, service.sizes(), work_folder(&path).exists()), (4, vec![4, 2, 1], false));
    run(batch(), &path).await;
    assert_eq!(service.sizes()[3..], [3, 2, 1]);
}

#[tokio::test]
async fn a_job_that_has_replies_and_no_file_of_them_yet_is_not_run_again() {
    let (service, (_folder, path)) = (echoing(Provider::OpenAi), journal());
    service.state().creation = Box::new(|_, _| Creation::LateFile);
    let ran = run(as_jobs(service.extractor().batch::<usize>(numbers(3))), &path).await;
    assert_eq!((service.sizes(), ran.values()), (vec![3], up_to(3)));
}

#[tokio::test]
async fn a_run_that_does_not_wait_leaves_a_job_whose_owner_is_not_yet_known() {
    let (service, (_folder, path)) = (echoing(Provider::Anthropic), journal());
    service.state().creation = Box::new(|_, _| Creation::Unconfirmed);
    service.state().is_held = true;
    let batch = || as_jobs(service.extractor().batch::<usize>(numbers(3)));
    let ran = run(batch().wait_for_jobs(false), &path).await;
    assert_eq!(ran.error.unwrap().kind(), ErrorKind::WouldBlock);
    service.state().is_held = false;
    assert_eq!((run(batch(), &path).await.values(), service.sizes()), (up_to(3), vec![3]));
}

#[tokio::test]
async fn a_refused_schema_or_extra_is_dropped_in_the_next_round() {
    let service = Service::start(Provider::OpenAi, |body, _| match body {
        _ if body.contains("\"seed\"") => Item::Refused("Unknown parameter: seed"),
        _ if body.contains("json_schema") => Item::Refused("Invalid schema for response_format"),
        _ => Item::Says(Said::text(GOOD)),
    });
    let (_folder, path) = journal();
    let batch = service.extractor().mode(Mode::Native).seed(1).batch::<Order>(numbers(3));
    assert_eq!(
        (run(as_jobs(batch), &path).await.values().len(), service.sizes()),
        (3, vec![3, 3, 3])
    );
}

#[tokio::test]
async fn a_later_run_picks_up_the_open_job_and_adds_only_new_documents() {
    for provider in PROVIDERS {
        let (service, (_folder, path)) = (echoing(provider), journal());
        service.state().is_held = true;
        for count in [3, 3, 5] {
            let ran = run(
                as_jobs(service.extractor().batch::<usize>(numbers(count))).wait_for_jobs(false),
                &path,
            )
            .await;
            assert_eq!((ran.summary.waiting, ran.summary.stopped), (count, None));
            assert_eq!(ran.error.unwrap().kind(), ErrorKind::WouldBlock);
        }
        let live = service.extractor().batch::<usize>(numbers(5)).resume(&path).unwrap_err();
        assert!(live.to_string().contains("a batch job is open"), "{live}");
        service.state().is_held = false;
        let ran = run(as_jobs(service.extractor().batch::<usize>(numbers(5))), &path).await;
        assert_eq!((ran.summary.calls, ran.values(), service.sizes()), (5, up_to(5), vec![3, 2]));
    }
}

#[tokio::test]
async fn a_change_while_a_job_is_open_is_paid_for_only_under_redo() {
    type Change = fn(Extractor) -> Extractor;
    let changes: [(Change, &str); 2] = [
        (|it| it.instructions("Be brief."), "other instructions"),
        (|it| it.max_output_tokens(77), "another limit on output"),
    ];
    for ((change, words), has_ended) in changes.into_iter().zip([false, true]) {
        let (service, (_folder, path)) = (echoing(Provider::OpenAi), journal());
        let batch = |extractor: Extractor| as_jobs(extractor.batch::<usize>(numbers(3)));
        service.state().is_held = true;
        run(batch(service.extractor()).wait_for_jobs(false), &path).await;
        service.state().is_held = !has_ended;
        for on_change in [OnChange::Stop, OnChange::Keep] {
            let ran = run(batch(change(service.extractor())).on_change(on_change), &path).await;
            assert!(ran.stop().contains(words), "{}", ran.stop());
            assert_eq!(service.sizes(), [3]);
        }
        service.state().is_held = false;
        let last = match has_ended {
            true => batch(service.extractor()),
            false => batch(change(service.extractor())).on_change(OnChange::Redo),
        };
        assert_eq!(run(last, &path).await.values(), up_to(3));
        assert_eq!(service.sizes(), if has_ended { vec![3] } else { vec![3, 3] });
        assert!(!work_folder(&path).exists());
    }
}

#[tokio::test]
async fn a_creation_with_no_clear_answer_is_repeated_only_if_no_job_came_of_it() {
    for provider in PROVIDERS {
        for first in [Creation::Unconfirmed, Creation::Lost] {
            let (service, (_other, other_path), (_folder, path)) =
                (echoing(provider), journal(), journal());
            // Another batch's job, of the same size.
            run(as_jobs(service.extractor().batch::<usize>(numbers(6).skip(3))), &other_path).await;
            service.state().creation =
                Box::new(move |earlier, _| if earlier == 1 { first } else { Creation::Works });
            let ran = run(as_jobs(service.extractor().batch::<usize>(numbers(3))), &path).await;
            assert_eq!(
                (ran.values(), service.sizes(), service.most_runs()),
                (up_to(3), vec![3, 3], 1),
                "{provider} {first:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_job_that_is_refused_fails_or_is_cancelled_stops_the_batch_and_a_rerun_goes_on() {
    for (provider, first, words) in [
        (Provider::Anthropic, Creation::BadKey, "No such key [hidden]"),
        (Provider::Azure, Creation::Fails("model_not_found"), "model_not_found"),
        (Provider::Gemini, Creation::Fails("Broken"), "Broken"),
        (Provider::OpenAi, Creation::Cancelled, "cancelled"),
        (Provider::Anthropic, Creation::Cancelled, "cancelled"),
    ] {
        let (service, (_folder, path)) = (echoing(provider), journal());
        service.state().creation =
            Box::new(move |earlier, _| if earlier == 0 { first } else { Creation::Works });
        let batch = || as_jobs(service.extractor().batch::<usize>(numbers(3)));
        let stop = run(batch(), &path).await.stop();
        assert!(
            stop.contains("the batch stopped") && stop.contains(words) && !stop.contains(KEY),
            "{stop}"
        );
        assert_eq!((run(batch(), &path).await.values(), service.most_runs()), (up_to(3), 1));
    }
}

#[tokio::test]
async fn a_job_that_is_too_large_for_the_queue_is_halved() {
    let (service, (_folder, path)) = (echoing(Provider::OpenAi), journal());
    service.state().creation = Box::new(|_, requests| {
        if requests > 5 { Creation::Fails("token_limit_exceeded") } else { Creation::Works }
    });
    let ran = run(as_jobs(service.extractor().batch::<usize>(numbers(20))), &path).await;
    assert_eq!((ran.values(), service.most_runs()), (up_to(20), 1));
    assert_eq!(service.sizes(), [20, 10, 5, 5, 5, 5]);
}

#[tokio::test]
async fn jobs_keep_under_the_ceilings() {
    let (service, (_folder, path)) = (echoing(Provider::Anthropic), journal());
    let ran =
        run(as_jobs(service.extractor().call_ceiling(7).batch::<usize>(numbers(20))), &path).await;
    assert!(ran.stop().starts_with("over_budget"), "{}", ran.stop());
    assert_eq!((ran.codes(), service.sizes()), (vec!["ok"; 7], vec![7]));
    // A call costs 1.5, and may cost far more for all that is known beforehand.
    let priced = service.extractor().prices(Prices::per_million(100_000.0, 0.0)).cost_ceiling(7.0);
    let ran = run(as_jobs(priced.batch::<usize>(numbers(20))), &path).await;
    assert_eq!((ran.summary.succeeded, ran.summary.cost), (12, Some(7.5)));
}

#[tokio::test]
async fn a_second_opinion_is_asked_at_once_and_is_in_the_ledger() {
    let (service, (_folder, path)) = (echoing(Provider::OpenAi), journal());
    let extractor = service.extractor().second_opinion(Scripted::new(["0", "9"]));
    let ran = run(as_jobs(extractor.batch::<usize>(numbers(2))), &path).await;
    assert_eq!((ran.summary.calls, ran.summary.doubted, ran.values()), (4, 1, up_to(2)));
}

#[tokio::test]
async fn jobs_need_a_journal_and_a_provider_that_has_them() {
    let ((_folder, path), scripted) = (journal(), Extractor::new(Scripted::default()));
    let error = scripted.batch::<usize>(numbers(1)).provider_batch().resume(&path).unwrap_err();
    assert_eq!((error.kind(), path.exists()), (ErrorKind::Unsupported, false));
    let service = echoing(Provider::OpenAi);
    let done =
        as_jobs(service.extractor().batch::<usize>(numbers(9))).stream().next().await.unwrap();
    assert!(done.result.unwrap_err().to_string().contains("need a journal"));
}

/// The fixture has an open job, and a stored entry of each kind.
#[tokio::test]
async fn version_1_of_the_work_folder_is_read() {
    let (service, (_folder, path)) = (echoing(Provider::OpenAi), journal());
    let work = work_folder(&path);
    std::fs::create_dir(&work).unwrap();
    std::fs::write(&path, "").unwrap();
    std::fs::write(work.join("replies.jsonl"), include_str!("work-v1/replies.jsonl")).unwrap();
    std::fs::write(work.join("job-1.job"), include_str!("work-v1/job-1.job")).unwrap();
    std::fs::write(work.join("job-1.keys"), "").unwrap();
    service.state().is_held = true;
    let (_other, other_path) = journal();
    run(as_jobs(service.extractor().batch::<usize>([(9, "9")])).wait_for_jobs(false), &other_path)
        .await;
    let earlier = service.server.count();
    let ran = run(as_jobs(service.extractor().batch::<usize>(numbers(0))), &path).await;
    let paths: Vec<_> =
        service.server.received().into_iter().skip(earlier).map(|it| it.path).collect();
    assert_eq!((ran.stop(), paths), (String::new(), vec!["/batches/job0".to_owned()]));
}
