//! What each class of failure costs, and how it is accounted for.

use llm_extract::providers::Scripted;
use llm_extract::{
    Exchange, Extractor, FailureKind, Finish, Message, ModelErrorKind, ModelInfo, Outcome, Prices,
    Rejection, Reply, Request, Usage,
};

use crate::fixtures::*;

fn exchange() -> Exchange<Order> {
    Exchange::new(ModelInfo::new("acme", "small"), TEXT)
}

/// Answers with `replies`, and after them with a good reply that must not be asked for.
fn play(exchange: &mut Exchange<Order>, replies: Vec<Reply>) -> Vec<Request> {
    let mut replies = replies.into_iter();
    let mut requests = Vec::new();
    while let Some(request) = exchange.next_request() {
        requests.push(request.clone());
        exchange.receive(Ok(replies.next().unwrap_or_else(|| stop(GOOD))));
    }
    requests
}

fn malformed(text: &str, finish: Finish) -> Reply {
    let mut reply = Reply::new(text, finish);
    reply.malformed = true;
    reply
}

#[test]
fn each_class_of_failure_costs_the_calls_in_the_table() {
    let two_answers = || stop(format!(r#"{GOOD} {{"item": "nut", "quantity": 3}}"#));
    let cut = || Reply::new(GOOD, Finish::Length);
    let disowned = || malformed(GOOD, Finish::Stop);
    let cases = [
        ("clean", vec![stop(GOOD)], ("ok", 1)),
        ("wrapper noise", vec![stop(format!("Sure:\n```json\n{GOOD}\n```"))], ("ok", 1)),
        ("cut off, though it parses", vec![cut()], ("truncated", 1)),
        ("left open, no stop reason", vec![Reply::new(SYNTAX, Finish::Unknown)], ("truncated", 1)),
        ("refused", vec![Reply::new("No.", Finish::Refused)], ("refused", 1)),
        ("too deep", vec![stop(r#"{"item":"#.repeat(200))], ("too_large", 1)),
        ("prose once", vec![stop(PROSE)], ("ok", 2)),
        ("prose twice", vec![stop(PROSE), stop(PROSE)], ("no_value", 2)),
        ("syntax twice", vec![stop(SYNTAX), stop(SYNTAX)], ("syntax", 2)),
        ("two answers twice", vec![two_answers(), two_answers()], ("ambiguous", 2)),
        ("mismatch twice", vec![stop(MISMATCH), stop(MISMATCH)], ("mismatch", 2)),
        ("one of each", vec![stop(SYNTAX), stop(MISMATCH)], ("ok", 3)),
        ("never more than 3", vec![stop(SYNTAX), stop(MISMATCH), stop(PROSE)], ("no_value", 3)),
        ("a repair that is cut off", vec![stop(MISMATCH), cut()], ("truncated", 2)),
        ("disowned once", vec![disowned()], ("ok", 2)),
        ("disowned twice", vec![disowned(), disowned()], ("syntax", 2)),
        ("disowned and cut off", vec![malformed("", Finish::Length)], ("truncated", 1)),
    ];
    for (name, replies, expected) in cases {
        let mut exchange = exchange();
        let requests = play(&mut exchange, replies);
        assert_eq!(summary(&exchange.finish()), expected, "{name}");
        assert_eq!(requests.len(), expected.1, "{name}");
    }
}

#[test]
fn allowances_can_be_set() {
    use FailureKind::{Mismatch, Truncated};
    let wrong = || vec![stop(MISMATCH); 3];
    let cut = vec![Reply::new("{", Finish::Length)];
    let cases = [
        ("none for the class", exchange().allowance(Mismatch, 0), wrong(), ("mismatch", 1)),
        ("none in all", exchange().total_allowance(0), wrong(), ("mismatch", 1)),
        ("the total binds", exchange().allowance(Mismatch, 9), wrong(), ("mismatch", 3)),
        ("both raised", exchange().allowance(Mismatch, 9).total_allowance(9), wrong(), ("ok", 4)),
        ("a cut-off reply", exchange().allowance(Truncated, 1), cut, ("ok", 2)),
    ];
    for (name, mut exchange, replies, expected) in cases {
        play(&mut exchange, replies);
        assert_eq!(summary(&exchange.finish()), expected, "{name}");
    }
}

#[test]
fn a_repair_turn_has_the_bad_reply_and_every_issue_and_changes_nothing_else() {
    let requests = play(&mut exchange().temperature(0.5), vec![stop(MISMATCH)]);
    let [question, said, repair] = &requests[1].messages[..] else { panic!("three turns") };
    assert_eq!(*question, requests[0].messages[0]);
    assert_eq!(*said, Message::assistant(MISMATCH));
    assert!(repair.text().contains("item:") && repair.text().contains("quantity:"), "{repair:?}");
    assert_eq!(requests[1].system, requests[0].system);
    assert_eq!(requests[1].temperature, Some(0.5));
}

#[test]
fn a_blank_reply_is_replayed_as_no_text() {
    let requests = play(&mut exchange(), vec![stop(" \n")]);
    assert_eq!(requests[1].messages[1], Message::assistant("(no text)"));
}

#[test]
fn a_disowned_generation_stays_out_of_the_history() {
    let mut exchange = exchange();
    let requests = play(&mut exchange, vec![malformed("{\"it", Finish::Stop)]);
    assert_eq!(requests[0].messages, requests[1].messages);
    assert_eq!(exchange.ledger().attempts()[0].outcome, Outcome::Malformed);
}

#[test]
fn truncated_names_the_cap_in_force() {
    for (mut exchange, cap) in [(exchange(), "16384"), (exchange().max_output_tokens(77), "77")] {
        play(&mut exchange, vec![Reply::new("{", Finish::Length)]);
        let failure = exchange.finish().unwrap_err();
        assert!(failure.to_string().contains(&format!("{cap} output tokens")), "{failure}");
    }
}

#[test]
fn a_models_error_is_not_asked_again_and_keeps_the_last_reply() {
    use ModelErrorKind::*;
    for (kind, code) in [
        (Unavailable, "provider"),
        (Api, "provider"),
        (SchemaRefused, "provider"),
        (InputTooLong, "invalid_request"),
        (UnsupportedInput, "invalid_request"),
        (Filtered, "refused"),
    ] {
        let mut exchange = exchange();
        for answer in [Ok(stop(MISMATCH)), Err(error(kind))] {
            assert!(exchange.next_request().is_some());
            exchange.receive(answer);
        }
        assert!(exchange.next_request().is_none(), "{kind:?}");
        let failure = exchange.finish().unwrap_err();
        assert_eq!((failure.code(), failure.raw(), failure.ledger().calls()), (code, MISMATCH, 1));
        assert_eq!(failure.model_error().map(|error| error.kind), Some(kind));
    }
}

#[test]
fn a_pointless_request_is_never_sent() {
    let blank = Exchange::new(ModelInfo::new("acme", "small"), "\u{feff} \r\n");
    let invalid = Order { quantity: 0, ..order() };
    for (mut exchange, cause) in [
        (blank, "empty"),
        (exchange().max_output_tokens(0), "max_output_tokens"),
        (exchange().temperature(f64::NAN), "temperature"),
        (exchange().prices(Prices::per_million(-1.0, 1.0)), "price"),
        (exchange().example("None, thanks.", &invalid), "example 1"),
    ] {
        assert!(exchange.next_request().is_none(), "{cause}");
        let failure = exchange.finish().unwrap_err();
        assert_eq!(failure.code(), "invalid_request");
        assert!(failure.to_string().contains(cause), "{failure}");
    }
}

#[test]
fn an_answer_that_was_not_asked_for_is_ignored() {
    let mut exchange = exchange();
    exchange.receive(Ok(stop(GOOD)));
    assert_eq!(summary(&exchange.finish()), ("provider", 0));
}

#[test]
fn the_ledger_adds_up_calls_requests_tokens_and_cost() {
    let mut usage = Usage::new(1_000_000, 500_000);
    (usage.cache_read_tokens, usage.cache_write_tokens) = (500_000, 250_000);
    let mut retried = stop(MISMATCH).with_usage(usage);
    retried.requests = 3;
    let mut exchange =
        exchange().prices(Prices::per_million(4.0, 10.0).cache_read(1.0).cache_write(8.0));
    play(&mut exchange, vec![retried, stop(GOOD).with_usage(Usage::new(250_000, 0))]);

    let ledger = exchange.finish().unwrap().ledger;
    let lines: Vec<_> =
        ledger.attempts().iter().map(|it| (&*it.model, it.outcome.code(), it.cost)).collect();
    assert_eq!(lines, [("acme/small", "mismatch", Some(8.5)), ("acme/small", "ok", Some(1.0))]);
    assert_eq!(
        ledger.to_string(),
        "2 calls, 4 requests, 1250000 tokens in, 500000 out, cost 9.500000"
    );
}

#[tokio::test]
async fn a_rule_may_borrow_costs_no_call_and_hands_the_value_back() {
    let stock = [1];
    let model = Scripted::new([GOOD, GOOD]);
    let extractor = Extractor::new(model.clone()).allowance(FailureKind::Rejected, 5);
    let result = extractor.extract::<Order>(TEXT).rule(|order| match order.quantity <= stock[0] {
        true => Ok(()),
        false => Err(Rejection::new("out_of_stock", "too many")),
    });
    let failure = result.await.unwrap_err();
    assert_eq!((failure.code(), failure.raw(), model.requests().len()), ("rejected", GOOD, 1));
    assert_eq!(failure.rejection().map(Rejection::code), Some("out_of_stock"));
    assert_eq!(failure.ledger().attempts()[0].outcome, Outcome::Failed(FailureKind::Rejected));
    assert_eq!(failure.into_rejected(), Some(order()));
}
