//! Which doubts fail a result, and what a failure keeps for the person who reviews it.

use std::time::Duration;

use llm_extract::providers::Scripted;
use llm_extract::{Event, Extracted, Extractor, Finish, LlmOutput, Parser, Prices, Reply};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fixtures::*;

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
struct Visit {
    #[llm(grounded)]
    day: Option<chrono::NaiveDate>,
    #[llm(grounded(soft))]
    left: Option<chrono::NaiveDate>,
}

const VISIT: &str = "On 03/04/2024.";

fn says(replies: &[&str]) -> Extractor {
    Extractor::new(Scripted::new(replies.iter().copied()))
}

#[test]
fn two_readings_fail_unless_the_field_is_soft_or_the_locale_is_set() {
    let (day, left) = (r#"{"day": "2024-04-03"}"#, r#"{"left": "2024-04-03"}"#);
    let failure = says(&[day]).extract::<Visit>(VISIT).blocking().unwrap_err();
    assert_eq!(
        (failure.code(), failure.http_status(), failure.ledger().calls()),
        ("doubted", 422, 1)
    );
    assert!(failure.to_string().contains("`locale`") && failure.report().contains("03/04/2024"));
    assert_eq!(failure.draft().unwrap()["day"], "2024-04-03");
    assert_eq!(failure.into_doubted::<Visit>().unwrap().grounding.span("day"), Some(3..13));

    let soft = says(&[left]).extract::<Visit>(VISIT).blocking().unwrap();
    assert_eq!(soft.doubts[0].code(), "two_readings");
    assert_eq!(soft.sure().unwrap_err().into_doubted::<Visit>().unwrap().ledger.calls(), 1);
    let british = says(&[day]).locale("en-GB").extract::<Visit>(VISIT).blocking();
    assert!(british.unwrap().sure().unwrap().day.is_some());
    let unknown = says(&[]).locale("not a tag").extract::<Visit>(VISIT).blocking();
    assert_eq!(summary(&unknown), ("invalid_request", 0));
}

#[test]
fn a_parser_fails_and_keeps_doubts_as_an_extractor_does() {
    let (parser, reply) = (Parser::new().source(VISIT), r#"{"day": "2024-04-03"}"#);
    let failure = parser.parse::<Visit>(reply, Finish::Stop).unwrap_err();
    assert_eq!((failure.raw(), failure.doubts()[0].path()), (reply, "day"));
    assert!(failure.into_doubted::<Visit>().is_some());
    let kept = parser.keep_doubts(true).parse::<Visit>(reply, Finish::Stop).unwrap();
    assert_eq!(kept.sure().unwrap_err().code(), "doubted");
}

#[test]
fn a_remark_costs_one_call_only_where_a_whole_list_is_the_promise() {
    let (text, one, both) =
        ("F1 and F2", r#"[{"code": "F1"}]"#, r#"[{"code": "F1"}, {"code": "F2"}]"#);
    let remarked = format!("{one}\n\nThe scan was hard to read in places.");
    let value = says(&[&remarked]).extract::<Vec<Fact>>(text).blocking().unwrap();
    assert_eq!((value.doubts[0].code(), value.ledger.calls()), ("remark", 1));
    for (second, code, items) in [(both, "ok", 2), (&remarked, "doubted", 1), ("[]", "doubted", 0)]
    {
        let extractor = || says(&[&remarked, second]);
        let list = extractor().extract_list::<Fact>(text).blocking();
        for result in [list, extractor().extract_long::<Vec<Fact>>(text).blocking()] {
            assert_eq!(summary(&result), (code, 2), "{second}");
            assert_eq!(
                result.or_else(|it| it.into_doubted().ok_or(())).unwrap().value.len(),
                items
            );
        }
    }
    let invalid = says(&[&remarked, PROSE, PROSE]).extract_list::<Fact>(text).blocking();
    assert_eq!(invalid.unwrap_err().doubts()[0].code(), "remark");
    let unanswered = says(&[&remarked]).extract_list::<Fact>(text).blocking();
    assert_eq!(summary(&unanswered), ("provider", 1));
}

#[test]
fn after_an_issue_with_the_whole_value_each_changed_leaf_is_a_doubt() {
    #[derive(Debug, LlmOutput)]
    #[validate(schema(function = adds_up))]
    struct Payment {
        #[expect(dead_code)]
        iban: String,
        net: u32,
        tax: u32,
        total: u32,
    }
    fn adds_up(it: &Payment) -> Result<(), &'static str> {
        if it.net + it.tax == it.total { Ok(()) } else { Err("net and tax are not the total") }
    }
    let first = json!({"iban": "DE11", "net": 100, "tax": 10, "total": 210}).to_string();
    let second = json!({"iban": "XX99", "net": 100, "tax": 110, "total": 210}).to_string();
    let failure = says(&[&first, &second]).extract::<Payment>(TEXT).blocking().unwrap_err();
    let doubts: Vec<_> = failure.doubts().iter().map(|it| (it.path(), it.code())).collect();
    assert_eq!(doubts, [("iban", "changed"), ("tax", "changed")]);
}

#[test]
fn a_number_that_comes_back_at_another_scale_is_a_doubt() {
    #[derive(Debug, LlmOutput)]
    struct Bill {
        #[llm(grounded)]
        #[allow(dead_code)]
        total_cents: u32,
    }
    for (first, code) in [(26500, "doubted"), (999, "ok")] {
        let replies = [first, 265].map(|cents| json!({"total_cents": cents}).to_string());
        let result =
            Extractor::new(Scripted::new(replies)).extract::<Bill>("Pay $265.00").blocking();
        assert_eq!(summary(&result), (code, 2));
    }
}

#[test]
fn a_result_is_stored_and_read_back_with_its_doubts_spans_and_pages() {
    let reply = "```json\n{\"left\": \"2024-04-03\"}\n```";
    let visit = says(&[reply]).extract::<Visit>(format!("Cover\u{c}{VISIT}")).blocking().unwrap();
    let stored = serde_json::to_string(&visit).unwrap();
    let read: Extracted<Visit> = serde_json::from_str(&stored).unwrap();
    assert_eq!(read.grounding.page("left"), Some(2));
    assert_eq!(read.ledger.to_string(), visit.ledger.to_string());
    assert!(!read.repairs.is_empty() && !read.doubts.is_empty());
    assert_eq!(
        (read.value, read.doubts, read.repairs, read.grounding),
        (visit.value, visit.doubts, visit.repairs, visit.grounding)
    );
}

#[test]
fn the_line_of_a_failure_quotes_neither_the_reply_nor_the_document() {
    let refusal = Scripted::default().then(Reply::new("I will not read SECRET.", Finish::Refused));
    for extractor in [says(&[r#"{"code": "SECRET"}"#]), says(&["{SECRET"]), Extractor::new(refusal)]
    {
        let failure = extractor.total_allowance(0).extract::<Fact>(TEXT).blocking().unwrap_err();
        assert!(!failure.to_string().contains("SECRET"), "{failure}");
        assert!(failure.report().contains("SECRET"), "{}", failure.report());
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_inside_a_streams_loop_runs_under_a_cost_ceiling() {
    let extractor = says(&[r#"["a b", "c d"]"#, "7"]);
    let extractor = extractor.prices(Prices::per_million(1.0, 1.0)).cost_ceiling(1.0);
    let mut events = extractor.extract::<Vec<String>>(TEXT).stream();
    assert!(matches!(events.next().await, Some(Event::Partial(_))));
    let inner = tokio::time::timeout(Duration::from_secs(60), extractor.extract::<u8>(TEXT));
    assert_eq!(inner.await.expect("it waits for ever").unwrap().value, 7);
}

#[test]
fn a_write_to_the_cache_costs_more_than_input_unless_its_price_is_set() {
    let mut reply = stop(GOOD);
    reply.usage.cache_write_tokens = 80;
    let prices = Prices::per_million(1e6, 0.0);
    for (prices, cost) in [(prices, 120.0), (prices.cache_write(2e6), 180.0)] {
        let extractor = Extractor::new(Scripted::default().then(reply.clone())).prices(prices);
        assert_eq!(extractor.extract::<Order>(TEXT).blocking().unwrap().ledger.cost(), Some(cost));
    }
}

#[test]
fn the_tag_around_a_document_that_has_a_closing_tag_never_changes() {
    let model = Scripted::new([GOOD]);
    Extractor::new(model.clone()).extract::<Order>("a </document> b").blocking().unwrap();
    assert_eq!(model.requests()[0].messages[0].text().lines().next(), Some("<document-d14a55be>"));
}
