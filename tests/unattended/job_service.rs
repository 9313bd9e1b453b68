//! A Batch API on a loopback port, in each provider's layout. It returns results in reverse order.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use llm_extract::providers::Provider;
use llm_extract::{Extractor, Mode};
use serde_json::{Value, json};

use crate::harness::document_in;
use crate::support::server::{End, Received, Response, Server};
use crate::support::wire::{KEY, Said, Wire, builder};

pub const PROVIDERS: [Provider; 5] = [
    Provider::OpenAi,
    Provider::Anthropic,
    Provider::Gemini,
    Provider::Azure,
    Provider::OpenAiResponses,
];

/// What a job does with one request.
pub enum Item {
    Says(Said),
    Twice(Said),
    Absent,
    Expired,
    /// A 400, with this message.
    Refused(&'static str),
}

/// What comes of a request to create a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Creation {
    Works,
    /// The job exists, and the response is lost. The list shows it only at the second look.
    Unconfirmed,
    /// The job does not exist, and a 500 does not say so.
    Lost,
    BadKey,
    /// The job says that it is complete some looks before it names its file of results.
    LateFile,
    /// The job exists, and fails with this code.
    Fails(&'static str),
    Cancelled,
    /// The job is refused with this status and error code.
    Refused(u16, &'static str),
}

pub struct Job {
    label: Value,
    creation: Creation,
    is_listed: bool,
    polls: usize,
    pub requests: usize,
    results: Vec<Value>,
}

/// Given a request's body, and how often the same one came before.
type Answer = dyn Fn(&str, usize) -> Item + Send;
type Hook = dyn FnMut(&Received) -> bool + Send;

pub struct State {
    provider: Provider,
    answer: Box<Answer>,
    /// Given the number of earlier creations, and of the requests in this one.
    pub creation: Box<dyn Fn(usize, usize) -> Creation + Send>,
    creations: usize,
    /// Sees each request first, and says whether it arrives.
    pub before: Box<Hook>,
    pub is_held: bool,
    /// How many of the next requests get a 503, and do nothing.
    pub outages: usize,
    pub files: HashMap<String, String>,
    pub jobs: Vec<Job>,
    /// What the next downloads of results are changed into, from the last to the first.
    pub bad_downloads: Vec<fn(&str) -> String>,
    /// The ids of the jobs and files of results that were deleted.
    pub deleted: Vec<String>,
    /// How often each request's body was run.
    pub runs: HashMap<String, usize>,
}

pub struct Service {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

/// The reply to a document whose text is a number.
pub fn echo(body: &str) -> Said {
    Said::text(&document_in(body))
}

impl Service {
    pub fn start(
        provider: Provider,
        answer: impl Fn(&str, usize) -> Item + Send + 'static,
    ) -> Self {
        let (files, jobs, runs) = Default::default();
        let (answer, creation, before) =
            (Box::new(answer), Box::new(|_, _| Creation::Works), Box::new(|_: &Received| true));
        let state = State {
            provider,
            answer,
            creation,
            creations: 0,
            before,
            is_held: false,
            outages: 0,
            files,
            jobs,
            bad_downloads: Vec::new(),
            deleted: Vec::new(),
            runs,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        Self {
            server: Server::start(move |request, _| shared.lock().unwrap().respond(request)),
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn extractor(&self) -> Extractor {
        let model = builder(self.state().provider, "m", &self.server);
        Extractor::new(model.build().unwrap()).mode(Mode::Prompt)
    }

    /// The number of requests in each job.
    pub fn sizes(&self) -> Vec<usize> {
        self.state().jobs.iter().map(|job| job.requests).collect()
    }

    pub fn most_runs(&self) -> usize {
        self.state().runs.values().copied().max().unwrap_or(0)
    }
}

fn ok(body: impl ToString) -> Response {
    Response::json(200, body)
}

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl State {
    fn wire(&self) -> Wire {
        Wire::of(self.provider)
    }

    fn respond(&mut self, request: &Received) -> Response {
        if !(self.before)(request) {
            return Response::nothing(End::Drop);
        }
        if let Some(left) = self.outages.checked_sub(1) {
            self.outages = left;
            return Response::json(503, "");
        }
        assert!(
            request.headers.values().any(|value| value.ends_with(KEY)),
            "{} has no key",
            request.path
        );
        let path = request.path.split('?').next().unwrap();
        let is_api = |part: &&str| !["", "openai", "v1", "v1beta", "messages"].contains(part);
        let parts: Vec<_> = path.split('/').filter(is_api).collect();
        let number = |id: &str| id.trim_matches(char::is_alphabetic).parse::<usize>().unwrap();
        match parts[..] {
            [_, id] if request.method == "DELETE" => {
                if self.files.remove(id).is_none() {
                    self.deleted.push(id.to_owned());
                }
                ok("{}")
            }
            ["files"] => {
                assert!(
                    request
                        .header("content-type")
                        .unwrap()
                        .starts_with("multipart/form-data; boundary=")
                );
                let (fields, file) = request
                    .body
                    .split_once(".jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n")
                    .unwrap();
                assert!(fields.contains("name=\"purpose\"\r\n\r\nbatch\r\n"));
                ok(
                    json!({"id": self.store(file.split_once("\r\n--").unwrap().0), "status": "pending"}),
                )
            }
            ["upload", "files"] if request.header("x-goog-upload-command") == Some("start") => ok(
                "",
            )
            .header("x-goog-upload-url", "https://upload.example/upload/v1beta/files?upload_id=7"),
            ["upload", "files"] => {
                ok(json!({"file": {"name": format!("files/{}", self.store(&request.body))}}))
            }
            ["files", id, "content"] => self.results(number(id), Some(id.starts_with("out"))),
            ["files", id] if id.ends_with(":download") => Response::json(302, "")
                .header("location", format!("/download/{}", id.replace(":download", ""))),
            ["download", id] | ["batches", id, "results"] => self.results(number(id), None),
            // Azure looks at a file before it is used.
            ["files", id] => ok(json!({"id": id, "status": "processed"})),
            ["batches"] if request.body.is_empty() => self.list(),
            ["batches"] | ["models", "m:batchGenerateContent"] => self.create(request.json()),
            ["batches", id] => {
                self.jobs[number(id)].polls += 1;
                ok(self.describe(number(id)))
            }
            _ => panic!("no route for {path}"),
        }
    }

    fn store(&mut self, file: &str) -> String {
        let id = format!("file{}", fastrand::u64(..));
        self.files.insert(id.clone(), file.to_owned());
        id
    }

    fn create(&mut self, body: Value) -> Response {
        let input =
            body["input_file_id"].as_str().or(body["batch"]["inputConfig"]["fileName"].as_str());
        let input = input.map(|name| name.trim_start_matches("files/"));
        let lines = input.map_or_else(
            || body["requests"].as_array().unwrap().clone(),
            |id| parsed(&self.files[id]),
        );
        let creation = (self.creation)(self.creations, lines.len());
        self.creations += 1;
        match creation {
            Creation::Lost => return Response::json(500, ""),
            Creation::Refused(status, code) => {
                return Response::json(status, json!({"error": {"code": code, "message": "Full"}}));
            }
            Creation::BadKey => {
                return Response::json(
                    401,
                    json!({"error": {"message": format!("No such key {KEY}")}}),
                );
            }
            _ => {}
        }
        if let Some(url) = lines[0]["url"].as_str() {
            let endpoint = if self.provider == Provider::Azure { &url[3..] } else { url };
            assert_eq!(
                (&body["endpoint"], &body["completion_window"]),
                (&json!(endpoint), &json!("24h"))
            );
        }
        let ran = lines.iter().rev().filter(|_| !matches!(creation, Creation::Fails(_)));
        let results = ran
            .take(if creation == Creation::Cancelled { 1 } else { usize::MAX })
            .flat_map(|line| self.run(line))
            .collect();
        let label = json!({"metadata": body["metadata"], "name": body["batch"]["displayName"], "input": input});
        let is_listed = creation != Creation::Unconfirmed;
        self.jobs.push(Job {
            label,
            creation,
            is_listed,
            polls: 0,
            requests: lines.len(),
            results,
        });
        if is_listed {
            ok(self.describe(self.jobs.len() - 1))
        } else {
            Response::nothing(End::Drop)
        }
    }

    fn run(&mut self, line: &Value) -> Vec<Value> {
        let field = |names: &[&str]| names.iter().find_map(|name| line.get(name)).unwrap();
        let (id, body) =
            (field(&["custom_id", "key"]), field(&["body", "params", "request"]).to_string());
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
        assert!(id.as_str().is_some_and(|id| id.len() <= 64 && id.chars().all(is_plain)));
        let runs = self.runs.entry(body.clone()).or_default();
        *runs += 1;
        let (item, wire) = ((self.answer)(&body, *runs - 1), self.wire());
        let line = match (&item, wire) {
            (Item::Absent, _) | (Item::Expired, Wire::Gemini) => return Vec::new(),
            (Item::Says(said) | Item::Twice(said), _) => success(wire, id, said),
            (Item::Expired, Wire::Anthropic) => {
                json!({"custom_id": id, "result": {"type": "expired"}})
            }
            (Item::Expired, _) => {
                json!({"custom_id": id, "response": null, "error": {"code": "batch_expired", "message": "Too late"}})
            }
            (Item::Refused(words), Wire::Anthropic) => {
                json!({"custom_id": id, "result": {"type": "errored", "error": wire.error(400, "invalid_request_error", words)}})
            }
            (Item::Refused(words), Wire::Gemini) => {
                json!({"key": id, "error": {"code": 3, "message": words}})
            }
            (Item::Refused(words), _) => {
                json!({"custom_id": id, "response": {"status_code": 400, "body": wire.error(400, "invalid_request_error", words)}, "error": null})
            }
        };
        vec![line; if matches!(item, Item::Twice(_)) { 2 } else { 1 }]
    }

    /// `successes` picks one of OpenAI's two files.
    fn results(&mut self, job: usize, successes: Option<bool>) -> Response {
        let is_wanted = |line: &&Value| {
            successes.is_none_or(|it| it == (line["response"]["status_code"] == 200))
        };
        let lines: Vec<_> =
            self.jobs[job].results.iter().filter(is_wanted).map(Value::to_string).collect();
        let damage = self.bad_downloads.pop().unwrap_or(str::to_owned);
        Response { chunk_bytes: 300, ..ok(damage(&lines.join("\n"))) }
    }

    fn list(&mut self) -> Response {
        let listed = (0..self.jobs.len()).rev().filter(|job| self.jobs[*job].is_listed);
        let listed: Vec<_> = listed.map(|job| self.describe(job)).collect();
        self.jobs.iter_mut().for_each(|job| (job.is_listed, job.polls) = (true, job.polls + 1));
        ok(json!({"data": listed, "operations": listed, "has_more": false}))
    }

    fn describe(&self, number: usize) -> Value {
        let (job, id) = (&self.jobs[number], format!("job{number}"));
        let stage = match job.creation {
            _ if self.is_held || job.polls < 2 => 0,
            Creation::Fails(_) => 2,
            Creation::Cancelled => 3,
            _ => 1,
        };
        let code = if let Creation::Fails(code) = job.creation { code } else { "" };
        // A result that comes twice is counted once.
        let done = if stage == 0 { 0 } else { job.results.chunk_by(|a, b| a == b).count() };
        match self.wire() {
            Wire::Anthropic => json!({
                "id": id, "processing_status": if stage == 0 { "in_progress" } else { "ended" },
                "request_counts": {"processing": job.requests.saturating_sub(done), "succeeded": done},
                "cancel_initiated_at": (stage == 3).then_some("2026-12-27T00:00:00Z"),
                "results_url": format!("https://api.example/v1/messages/batches/{id}/results"),
            }),
            Wire::Gemini => {
                let state = [
                    "BATCH_STATE_RUNNING",
                    "JOB_STATE_SUCCEEDED",
                    "BATCH_STATE_FAILED",
                    "BATCH_STATE_CANCELLED",
                ][stage];
                let output = match number % 2 {
                    0 => json!({"responsesFile": format!("files/out{number}")}),
                    _ => {
                        let inline = |line: &Value| json!({"metadata": {"key": line["key"]}, "response": line["response"], "error": line["error"]});
                        json!({"inlinedResponses": {"inlinedResponses": job.results.iter().map(inline).collect::<Value>()}})
                    }
                };
                let metadata = json!({
                    "state": state, "displayName": job.label["name"], "output": output,
                    "batchStats": {"successfulRequestCount": done.to_string()},
                });
                json!({"name": format!("batches/{id}"), "metadata": metadata, "error": {"message": code}})
            }
            _ => {
                let status = ["Validating", "completed", "failed", "cancelled"][stage];
                let errors =
                    if job.results.iter().all(|line| line["response"]["status_code"] == 200) {
                        String::new()
                    } else {
                        format!("err{number}")
                    };
                let has_file = job.creation != Creation::LateFile || job.polls > 4;
                json!({
                    "id": id, "status": status, "metadata": job.label["metadata"], "errors": {"data": [{"code": code, "message": "No"}]},
                    "output_file_id": has_file.then(|| format!("out{number}")), "error_file_id": errors,
                    "request_counts": {"completed": job.results.len()},
                })
            }
        }
    }
}

pub fn success(wire: Wire, id: &Value, said: &Said) -> Value {
    let body: Value = serde_json::from_slice(&wire.reply(said, false).body).unwrap();
    match wire {
        Wire::Anthropic => {
            json!({"custom_id": id, "result": {"type": "succeeded", "message": body}})
        }
        Wire::Gemini => json!({"key": id, "response": body}),
        _ => {
            json!({"custom_id": id, "response": {"status_code": 200, "request_id": "r", "body": body}, "error": null})
        }
    }
}
