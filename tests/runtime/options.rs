//! Each option of a call, against each way of extracting.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use llm_extract::{
    Batch, Document, Doubt, Event, Extracted, Extractor, Failure, Issue, ListEvent, Message,
    Objection, OutputType, Part, Prices, Rejection, Request,
};

use crate::fixtures::*;

#[derive(Debug, serde::Serialize, llm_extract::LlmOutput)]
struct Code {
    #[llm(grounded)]
    code: String,
}

type Outcome = Result<Extracted<Vec<Code>>, Failure>;

/// What one way of extracting gave, and what it asked the first model.
struct Ran {
    way: &'static str,
    result: Outcome,
    requests: Vec<Request>,
}

fn only_result(batch: Batch<'_, Vec<Code>>) -> Outcome {
    batch.stream().blocking_next().unwrap().unwrap().result
}

macro_rules! last_event {
    ($call:expr, $event:ident) => {{
        let mut events = $call.stream();
        match std::iter::from_fn(|| events.blocking_next().unwrap()).last() {
            Some($event::Done(result)) => result,
            _ => panic!("the stream has no result"),
        }
    }};
}

/// Extracts four codes in every way. `$extractor` sets up the extractor, and `$option` the call.
macro_rules! in_every_way {
    ($extractor:expr, $($option:tt)*) => {{
        let document = || Document::new("a", paragraphs(4)).instructions("Mind the bridges.");
        let (one, item) = (OutputType::<Vec<Code>>::derived(), OutputType::<Code>::derived());
        let ways: [(_, &dyn Fn(Extractor) -> Outcome); 13] = [
            ("extract", &|x| x.extract::<Vec<Code>>(document())$($option)*.blocking()),
            ("extract_as", &|x| x.extract_as(&one, document())$($option)*.blocking()),
            ("a value's stream", &|x| last_event!(x.extract_as(&one, document())$($option)*, Event)),
            ("a list in one chunk", &|x| x.extract_list::<Code>(document())$($option)*.blocking()),
            ("a list in chunks", &|x| {
                x.extract_list_as(&item, document()).chunk_chars(130)$($option)*.blocking()
            }),
            ("a list's stream", &|x| {
                last_event!(x.extract_list_as(&item, document()).chunk_chars(130)$($option)*, ListEvent)
            }),
            ("a long value in one chunk", &|x| {
                x.extract_long::<Vec<Code>>(document())$($option)*.blocking()
            }),
            ("a long value in chunks", &|x| {
                x.extract_long_as(&one, document()).chunk_chars(130)$($option)*.blocking()
            }),
            ("a long value's stream", &|x| {
                last_event!(x.extract_long_as(&one, document()).chunk_chars(130)$($option)*, Event)
            }),
            ("batch", &|x| only_result(x.batch_as(&one, [document()])$($option)*)),
            ("batch_lists", &|x| {
                only_result(x.batch_lists_as(&item, [document()], |it| it.chunk_chars(130))$($option)*)
            }),
            ("each list of a batch", &|x| {
                only_result(x.batch_lists_as(&item, [document()], |it| it.chunk_chars(130)$($option)*))
            }),
            ("batch_long", &|x| {
                only_result(x.batch_long_as(&one, [document()], |it| it.chunk_chars(130))$($option)*)
            }),
        ];
        ways.map(|(way, run)| {
            let (extractor, requests) = recording();
            let result = run($extractor(extractor));
            let requests = requests.lock().unwrap().clone();
            Ran { way, result, requests }
        })
    }};
}

fn recording() -> (Extractor, Arc<Mutex<Vec<Request>>>) {
    let requests = Arc::<Mutex<Vec<_>>>::default();
    let log = requests.clone();
    let model = model(move |request| {
        log.lock().unwrap().push(request.clone());
        Ok(list_facts(request, 9))
    });
    (Extractor::new(model), requests)
}

fn plain(extractor: Extractor) -> Extractor {
    extractor
}

#[test]
fn what_goes_into_the_prompt_is_in_every_request() {
    let ran = in_every_way!(plain,
        .system("Be exact.")
        .instructions("Give the codes.")
        .locale("en-GB")
        .max_output_tokens(77)
        .history([Message::user("Hello."), Message::assistant("Yes?")])
    );
    for Ran { way, result, requests } in ran {
        assert_eq!(result.unwrap().value.len(), 4, "{way}");
        for request in requests {
            let words = ["Be exact.", "Give the codes.", "Mind the bridges.", "en-GB"];
            assert!(
                words.iter().all(|it| request.system.contains(it)),
                "{way}: {}",
                request.system
            );
            assert_eq!(
                (request.max_output_tokens, request.messages[0].text()),
                (77, "Hello.".into())
            );
        }
    }
}

#[test]
fn an_example_opens_every_request() {
    let example = || vec![Code { code: "F9".into() }];
    for Ran { way, result, requests } in in_every_way!(plain, .example("See F9.", &example())) {
        assert_eq!(result.unwrap().value.len(), 4, "{way}");
        assert!(requests.iter().all(|it| it.messages[0].text().contains("See F9.")), "{way}");
    }
}

#[test]
fn an_attachment_is_sent_with_the_whole_text() {
    for Ran { way, result, requests } in in_every_way!(plain, .image("image/png", [1])) {
        assert_eq!((result.unwrap().value.len(), requests.len()), (4, 1), "{way}");
        assert!(matches!(requests[0].messages[0].parts[0], Part::Image { .. }), "{way}");
    }
}

#[test]
fn a_rule_sees_the_whole_value_which_keeps_its_spans() {
    let ran =
        in_every_way!(plain, .rule(|all| Err(Rejection::new("count", all.len().to_string()))));
    for Ran { way, result, .. } in ran {
        let failure = result.unwrap_err();
        assert_eq!(failure.rejection().unwrap().message(), "4", "{way}");
        assert_eq!(failure.grounding().unwrap().iter().count(), 4, "{way}");
        assert_eq!(failure.into_rejected::<Vec<Code>>().unwrap().len(), 4, "{way}");
    }
}

#[test]
fn a_check_has_four_verdicts() {
    let verdicts: [(Objection, _); 4] = [
        (Issue::at("[3].code", "it is not known").into(), ("mismatch", 1)),
        (Doubt::new("[3].code", "it is rare").into(), ("ok", 0)),
        (Rejection::new("no", "No").into(), ("rejected", 0)),
        (std::io::Error::other("the database is down").into(), ("check_error", 0)),
    ];
    let calls = in_every_way!(plain,).map(|ran| ran.requests.len());
    for (verdict, (code, further_calls)) in &verdicts {
        let ran = in_every_way!(plain, .verify(async |_| Err(verdict.clone())));
        for (Ran { way, result, .. }, calls) in ran.into_iter().zip(calls) {
            assert_eq!(summary(&result), (*code, calls + further_calls), "{way}");
            let doubts = result.iter().flat_map(|it| &it.doubts).map(|it| (it.path(), it.code()));
            assert!(result.is_err() || doubts.eq([("[3].code", "custom")]), "{way}");
        }
    }
}

#[test]
fn a_second_opinion_is_compared() {
    let with_opinion = |extractor: Extractor| {
        extractor.second_opinion(model(|request| {
            Ok(stop(list_facts(request, 9).text.replace(r#", {"code": "F3"}"#, "")))
        }))
    };
    for Ran { way, result, requests } in in_every_way!(with_opinion,) {
        let list = result.unwrap();
        let doubts: Vec<_> = list.doubts.iter().map(|it| (it.path(), it.code())).collect();
        assert_eq!(
            (doubts, list.ledger.calls()),
            (vec![("[3]", "disagreement")], 2 * requests.len()),
            "{way}"
        );
    }
}

#[test]
fn a_doubt_that_was_not_asked_for_fails_unless_it_is_kept() {
    // The first reply has an issue in one item, and the second drops another item.
    let forgetful = |_| {
        let has_erred = AtomicBool::new(false);
        Extractor::new(model(move |request| {
            let reply = list_facts(request, 9).text;
            Ok(stop(match has_erred.swap(true, Ordering::Relaxed) {
                false => reply.replace("F1", "X1"),
                true => reply.replace(r#"{"code": "F0"}, "#, ""),
            }))
        }))
    };
    for Ran { way, result, .. } in in_every_way!(forgetful,) {
        let doubted = result.unwrap_err().into_doubted::<Vec<Code>>().expect(way);
        assert!(doubted.doubts.iter().any(|it| it.code() == "changed"), "{way}");
        assert!(doubted.value.len() == 3 && doubted.ledger.calls() > 1, "{way}");
    }
    for Ran { way, result, .. } in in_every_way!(forgetful, .keep_doubts(true)) {
        assert_eq!(result.unwrap().sure().unwrap_err().code(), "doubted", "{way}");
    }
}

#[test]
fn an_estimate_counts_the_calls_that_are_then_made_and_makes_none() {
    let ((extractor, requests), text) = (recording(), paragraphs(40));
    let extractor = extractor.prices(Prices::per_million(1.0, 2.0));
    let list = || extractor.extract_list::<Code>(&text).chunk_chars(500);
    let estimate = list().estimate().unwrap();
    assert!(requests.lock().unwrap().is_empty());
    assert_eq!(estimate.calls, list().blocking().unwrap().ledger.calls());
    let (input, output) = (estimate.usage.input_tokens, estimate.usage.output_tokens);
    assert!(input as usize > text.len() / 3 && output > 0);
    assert!((estimate.cost.unwrap() * 1e6 - (input + 2 * output) as f64).abs() < 1e-6);
    assert_eq!(extractor.extract::<Code>("").estimate().unwrap_err().code(), "invalid_request");
}
