//! One table of what can happen, run against every provider, with the exact cost of each.

use std::time::Duration;

use llm_extract::{Extractor, Mode};
use serde_json::json;

use crate::support::server::{End, Response, Server};
use crate::support::wire::{PROVIDERS, Said, Stop, Wire, builder};
use crate::{ANSWER, every_way, extract, summary};
use Step::*;

const FENCED: &str =
    "Sure!\n```json\n{'item': 'crème brûlée', 'quantity': 2, 'price': 4.50,}\n```\nAnything else?";
const BROKEN: &str = r#"{"item": "crème brûlée", "quantity": [2, "price": 4.50"#;
const OPEN: &str = r#"{"item": "crème brûlée", "quantity": 2, "price": 4"#;
const MISSHAPEN: &str = r#"{"item": "", "quantity": "two", "price": 4.50}"#;
const TOO_DEAR: &str = r#"{"item": "caviar", "quantity": 2, "price": 4500}"#;

#[derive(Clone, Copy)]
enum Step {
    Says(&'static str),
    Stops(Stop),
    StopsOpen(Stop),
    TooLong,
    RateLimited,
    Status(u16),
    Silence,
    Dropped,
    HtmlPage(u16),
    ErrorIn200,
    SchemaRefused,
    NoCredit,
}

impl Step {
    /// `None` if the format has no such response.
    fn response(self, wire: Wire, stream: bool) -> Option<Response> {
        let error = |status, kind, text| Response::json(status, wire.error(status, kind, text));
        let invalid = |texts: [_; 6]| error(400, "invalid_request_error", texts[wire as usize]);
        Some(match self {
            Says(text) => wire.reply(&Said::text(text), stream),
            Stops(stop) => wire.reply(&Said::text(ANSWER).stop(stop), stream),
            StopsOpen(stop) => wire.reply(&Said::text(OPEN).stop(stop), stream),
            RateLimited => error(429, "rate_limit_error", "Slow down").header("retry-after", 0.01),
            Status(status) => error(status, "some_error", "Something is wrong"),
            Silence => Response::nothing(End::Hang),
            Dropped => Response::nothing(End::Drop),
            HtmlPage(status) => Response::new(status, "text/html", "<html><h1>Oops</h1></html>"),
            ErrorIn200 => match (wire, stream) {
                (Wire::Ollama, _) | (Wire::Converse, false) => return None,
                (_, true) => wire.stream(&[wire.overloaded()]),
                (Wire::Responses, _) => {
                    let error = json!({"code": "server_error", "message": "Overloaded"});
                    Response::json(200, json!({"status": "failed", "output": [], "error": error}))
                }
                _ => Response::json(200, wire.overloaded()),
            },
            SchemaRefused => invalid([
                "Invalid schema for response_format 'Order'",
                "Schema is too complex for compilation.",
                "The schema has too many states for serving.",
                "Invalid schema for response_format 'Order'",
                "The model returned the following errors: output_config.format: Extra inputs are not permitted",
                "invalid JSON schema in format",
            ]),
            TooLong => invalid([
                "This model's maximum context length is 4096 tokens.",
                "prompt is too long: 250000 tokens > 200000 maximum",
                "The input token count exceeds the maximum number of tokens allowed",
                "Your input exceeds the context window of this model.",
                "Input is too long for requested model.",
                "the input length exceeds the context length",
            ]),
            NoCredit => {
                let mut body = wire.error(429, "insufficient_quota", "Pay up");
                match wire {
                    Wire::OpenAi | Wire::Responses => {}
                    Wire::Anthropic => {
                        body["error"]["type"] = json!("rate_limit_error");
                        body["error"]["details"] =
                            json!({"error_code": "enforced_spend_limit_reached"});
                    }
                    Wire::Gemini => {
                        body["error"]["details"] =
                            json!([{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]);
                    }
                    Wire::Converse | Wire::Ollama => return None,
                }
                Response::json(429, body)
            }
        })
    }
}

/// A name; the server's steps, the last repeated; and the code, calls and requests.
type Scenario = (&'static str, &'static [Step], (&'static str, usize, usize));

const SCENARIOS: &[Scenario] = &[
    ("clean", &[Says(ANSWER)], ("ok", 1, 1)),
    ("wrapper noise", &[Says(FENCED)], ("ok", 1, 1)),
    ("cut off, though it parses", &[Stops(Stop::CutOff)], ("truncated", 1, 1)),
    ("cut off on the repair turn", &[Says(BROKEN), Stops(Stop::CutOff)], ("truncated", 2, 2)),
    ("a structural fault", &[Says(BROKEN), Says(ANSWER)], ("ok", 2, 2)),
    ("a wrong shape", &[Says(MISSHAPEN), Says(ANSWER)], ("ok", 2, 2)),
    ("one of each", &[Says(BROKEN), Says(MISSHAPEN), Says(ANSWER)], ("ok", 3, 3)),
    ("a wrong shape for ever", &[Says(MISSHAPEN)], ("mismatch", 2, 2)),
    ("never more than 3", &[Says(BROKEN), Says(MISSHAPEN), Says("")], ("no_value", 3, 3)),
    ("a failed business rule", &[Says(TOO_DEAR)], ("rejected", 1, 1)),
    ("a refusal", &[Stops(Stop::Filtered)], ("refused", 1, 1)),
    ("an unknown stop reason", &[Stops(Stop::Other("bored"))], ("ok", 1, 1)),
    (
        "an unknown stop reason inside the value",
        &[StopsOpen(Stop::Other("bored"))],
        ("truncated", 1, 1),
    ),
    ("a prompt that is too long", &[TooLong], ("invalid_request", 0, 1)),
    ("429 with a wait", &[RateLimited, Says(ANSWER)], ("ok", 1, 2)),
    ("5xx twice", &[Status(500), Status(529), Says(ANSWER)], ("ok", 1, 3)),
    ("408 and 409", &[Status(408), Status(409), Says(ANSWER)], ("ok", 1, 3)),
    ("5xx for ever", &[Status(503)], ("provider", 0, 3)),
    ("5xx around a repair", &[Status(500), Says(BROKEN), Status(500), Says(ANSWER)], ("ok", 2, 4)),
    ("a bad key", &[Status(401)], ("provider", 0, 1)),
    ("an unknown model", &[Status(404)], ("provider", 0, 1)),
    ("a request that is too large", &[Status(413)], ("invalid_request", 0, 1)),
    ("a dropped connection", &[Dropped, Says(ANSWER)], ("ok", 1, 2)),
    ("dropped for ever", &[Dropped], ("provider", 0, 3)),
    ("an HTML error page", &[HtmlPage(502), Says(ANSWER)], ("ok", 1, 2)),
    ("an HTML page with a 200", &[HtmlPage(200)], ("provider", 0, 1)),
    ("an error inside a 200", &[ErrorIn200, Says(ANSWER)], ("ok", 1, 2)),
    ("errors inside a 200 for ever", &[ErrorIn200], ("provider", 0, 3)),
    ("a refused schema", &[SchemaRefused, Says(ANSWER)], ("ok", 1, 2)),
    ("no credit", &[NoCredit], ("provider", 0, 1)),
];

fn serve(steps: &[Step], wire: Wire, stream: bool) -> Server {
    Server::script(steps.iter().map(|step| step.response(wire, stream).unwrap()))
}

#[tokio::test]
async fn each_scenario_costs_exactly_its_requests() {
    let every_provider = PROVIDERS.into_iter().flat_map(|it| [(it, false), (it, true)]);
    for ((provider, wire), stream) in every_provider {
        for &(name, steps, expected) in SCENARIOS {
            if steps.iter().any(|step| step.response(wire, stream).is_none()) {
                continue;
            }
            let server = serve(steps, wire, stream);
            let extractor = Extractor::new(builder(provider, "x", &server).build().unwrap());
            let result = extract(&extractor, stream).await;
            let case = format!("{name}, {provider}, stream: {stream}: {result:?}");
            assert_eq!(summary(&result), expected, "{case}");
            assert_eq!(server.count(), expected.2, "{case}");
        }
    }
}

// The clock stands still while the blocking task waits, and jumps to the time-out once it ends.
#[tokio::test(start_paused = true)]
async fn a_time_out_is_retried_and_then_named() {
    for (wire, stream) in every_way() {
        let server = serve(&[Silence], wire, stream);
        let model = wire.builder(&server).timeout(Duration::from_secs(60)).build().unwrap();
        let (release, held) = std::sync::mpsc::channel::<()>();
        let hold = tokio::task::spawn_blocking(move || held.recv());
        let clock = async {
            for _ in 0..3 {
                server.hanging().await;
                tokio::time::advance(Duration::from_secs(61)).await;
                server.abandoned().await;
                tokio::time::advance(Duration::from_secs(1)).await;
            }
        };
        let extractor = Extractor::new(model);
        let (result, ()) = tokio::join!(extract(&extractor, stream), clock);
        drop(release);
        hold.await.unwrap().unwrap_err();

        assert_eq!((summary(&result), server.count()), (("provider", 3, 3), 3));
        assert!(result.unwrap_err().to_string().contains("timed out"));
    }
}

#[tokio::test]
async fn the_repair_turn_holds_the_bad_reply_and_every_issue_under_the_same_schema() {
    for wire in Wire::ALL {
        let server = serve(&[Says(MISSHAPEN), Says(ANSWER)], wire, false);
        extract(&Extractor::new(wire.builder(&server).build().unwrap()), false).await.unwrap();

        let (turns, text, assistant) = match wire {
            Wire::Gemini => ("contents", "/parts/0/text", "model"),
            Wire::Responses => ("input", "/content", "assistant"),
            Wire::Converse => ("messages", "/content/0/text", "assistant"),
            _ => ("messages", "/content", "assistant"),
        };
        let [first, mut second] = [0, 1].map(|index| server.received()[index].json());
        let turns = second[turns].as_array_mut().unwrap();
        let (repair, said) = (turns.pop().unwrap(), turns.pop().unwrap());
        assert_eq!((&said["role"], &repair["role"]), (&json!(assistant), &json!("user")));
        assert_eq!(said.pointer(text).unwrap(), MISSHAPEN);
        let repair = repair.pointer(text).unwrap().as_str().unwrap();
        assert!(repair.contains("item") && repair.contains("quantity"), "{repair}");
        assert_eq!(second, first, "{wire:?}");
    }
}

#[tokio::test]
async fn a_refused_schema_is_not_sent_again() {
    for wire in Wire::ALL {
        let has_json = !matches!(wire, Wire::Anthropic | Wire::Converse);
        let weaker = if has_json { Mode::Json } else { Mode::Prompt };
        let server = serve(&[SchemaRefused, Says(ANSWER)], wire, false);
        let extractor = Extractor::new(wire.builder(&server).build().unwrap());
        let first = extract(&extractor, false).await.unwrap();
        assert_eq!(first.ledger.step_downs()[0].to, weaker);
        assert_eq!(summary(&extract(&extractor, false).await), ("ok", 1, 1));

        let has_schema = server.received().into_iter().map(|r| r.body.contains("properties"));
        assert_eq!(has_schema.collect::<Vec<_>>(), [true, false, false]);
    }
}

#[tokio::test]
async fn a_malformed_generation_is_resent_unchanged() {
    for (wire, reason) in
        [(Wire::Anthropic, "schema_enforcement_failed"), (Wire::Gemini, "MALFORMED_FUNCTION_CALL")]
    {
        for stream in [false, true] {
            let server = serve(&[Stops(Stop::Other(reason)), Says(ANSWER)], wire, stream);
            let extractor = Extractor::new(wire.builder(&server).build().unwrap());
            assert_eq!(summary(&extract(&extractor, stream).await), ("ok", 2, 2));
            assert_eq!(server.received()[0].body, server.received()[1].body);
        }
    }
}

#[tokio::test]
async fn dropping_the_future_closes_the_connection() {
    for (wire, stream) in every_way() {
        let server = serve(&[Silence], wire, stream);
        let extractor = Extractor::new(wire.builder(&server).build().unwrap());
        tokio::select! {
            result = extract(&extractor, stream) => panic!("nothing was sent back: {result:?}"),
            () = server.hanging() => {}
        }
        server.abandoned().await;
        assert_eq!(server.count(), 1);
    }
}
