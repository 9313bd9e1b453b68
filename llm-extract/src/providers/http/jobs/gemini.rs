//! Gemini's batches. Requests always go as a file, since inline ones are limited to 20 MB.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::{Method, Url};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::results::total;
use super::service::{Service, items, with_query};
use super::upload::Upload;
use crate::owner_only;
use crate::protocol::{ModelError, ModelErrorKind};
use crate::providers::http::endpoint::{join, versioned};
use crate::providers::http::receive::header;
use crate::providers::{Engine, Search, Status, Submission, Work, file_error};

pub(super) struct Gemini(pub Service);

impl Gemini {
    /// The URL of a resource, from a `name` such as `batches/123`.
    fn at(&self, name: &str) -> Url {
        join(versioned(self.0.base(), "v1beta"), &name.split('/').collect::<Vec<_>>())
    }

    async fn upload_file(&self, file: &Submission<'_>) -> Result<Option<String>, ModelError> {
        let upload = || Upload::new(String::new(), file.path, String::new());
        let mut url = self.at("files");
        let path = url.path().trim_end_matches("/files").to_owned();
        let (root, version) = path.rsplit_once('/').unwrap_or_default();
        url.set_path(&format!("{root}/upload/{version}/files"));
        let start = || {
            Ok(self
                .0
                .request(Method::POST, &url)
                .header("x-goog-upload-protocol", "resumable")
                .header("x-goog-upload-command", "start")
                .header("x-goog-upload-header-content-length", upload()?.bytes_left)
                .header("x-goog-upload-header-content-type", "application/jsonl")
                .body(json!({"file": {"displayName": file.label}}).to_string()))
        };
        let started = self.0.send(start).await?;
        let url = header(&started, "x-goog-upload-url").and_then(|url| self.0.own_url(url));
        let url = url.ok_or_else(|| self.0.missing("URL to upload to"))?;
        let finish = || {
            Ok(self
                .0
                .upload(&url, upload()?)
                .header("x-goog-upload-command", "upload, finalize")
                .header("x-goog-upload-offset", 0))
        };
        let stored: Value = self.0.json(self.0.send(finish).await?).await?;
        self.0.text(&stored["file"]["name"], "name for the file").map(Some)
    }

    async fn search(&self, file: &Submission<'_>) -> Result<Search, ModelError> {
        let mut token = None::<String>;
        loop {
            let url = with_query(
                self.at("batches"),
                &[("pageSize", Some("100")), ("pageToken", token.as_deref())],
            );
            let page = self.0.get(url).await?;
            let is_ours = |job: &&Value| job["metadata"]["displayName"] == *file.label;
            if let Some(job) = items(&page["operations"]).iter().find(is_ours) {
                return self.0.text(&job["name"], "name for the job").map(Search::Found);
            }
            match page["nextPageToken"].as_str() {
                Some(next) if !next.is_empty() && Some(next) != token.as_deref() => {
                    token = Some(next.to_owned())
                }
                _ => return Ok(Search::Absent),
            }
        }
    }

    async fn fetch_results(&self, id: &str, results: &Path) -> Result<Status, ModelError> {
        let url = self.at(id);
        let raw: Box<RawValue> =
            self.0.json(self.0.send(|| Ok(self.0.request(Method::GET, &url))).await?).await?;
        let job: Value = serde_json::from_str(raw.get()).unwrap_or_default();
        // The reference says `BATCH_STATE_`, and the guide `JOB_STATE_`.
        let state = self.0.text(&job["metadata"]["state"], "state")?;
        let message =
            self.0.quote(job["error"]["message"].as_str().unwrap_or("it failed").to_owned());
        let counts = &job["metadata"]["batchStats"];
        let done = total(counts, &["successfulRequestCount", "failedRequestCount"]);
        let status = match state.rsplit('_').next() {
            Some("SUCCEEDED" | "EXPIRED") => Status::Ended,
            Some("CANCELLED") => Status::Cancelled,
            Some("FAILED") => Status::Failed(message),
            _ => return Ok(Status::Running(done)),
        };
        let outputs = [&job["metadata"]["output"], &job["response"]];
        if let Some(name) = outputs.iter().find_map(|output| output["responsesFile"].as_str()) {
            let url = with_query(self.at(&format!("{name}:download")), &[("alt", Some("media"))]);
            // Only a job that succeeded promises a result for each request that it counts.
            let reported = if state.ends_with("SUCCEEDED") { done } else { Some(0) };
            return self.0.download(&[url], reported, results).await.map(|()| status);
        }
        let inline =
            inlined(&raw, &["metadata", "output"]).or_else(|| inlined(&raw, &["response"]));
        let is_whole = inline.as_ref().is_some_and(|list| list.len() as u64 >= done.unwrap_or(1));
        if !is_whole && state.ends_with("SUCCEEDED") {
            return Err(self.0.missing("full list of results"));
        }
        // JSON escapes line breaks inside strings, so any raw ones are only formatting and can be
        // removed.
        let lines: String = inline
            .iter()
            .flatten()
            .map(|item| item.get().replace(['\n', '\r'], "") + "\n")
            .collect();
        let written =
            owner_only::create(results).and_then(|mut file| file.write_all(lines.as_bytes()));
        written.map(|()| status).map_err(|error| file_error(results, &error))
    }
}

/// The results that are embedded in the job itself, which can happen even if the input was a file.
/// They stay as raw JSON, since a `Value` would round the numbers in a tool call.
fn inlined<'a>(job: &'a RawValue, output: &[&str]) -> Option<Vec<&'a RawValue>> {
    let mut path = output.iter().chain(&["inlinedResponses"; 2]);
    let list = path.try_fold(job, |object, key| {
        serde_json::from_str::<HashMap<String, &RawValue>>(object.get()).ok()?.remove(*key)
    })?;
    serde_json::from_str(list.get()).ok()
}

impl Engine for Gemini {
    /// Gemini states no limit on the count. A job that expires gives no result at all, so we use
    /// the same limit as Anthropic and Azure.
    fn limits(&self) -> (usize, u64) {
        (100_000, 2_000_000_000)
    }

    fn upload<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, Option<String>> {
        self.upload_file(file).boxed()
    }

    fn create<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, String> {
        let model = &self.0.0.info.name;
        let method =
            format!("{}:batchGenerateContent", model.strip_prefix("models/").unwrap_or(model));
        let body =
            json!({"batch": {"displayName": file.label, "inputConfig": {"fileName": file.input}}});
        Box::pin(async move {
            let created = self.0.post(join(self.at("models"), &[&method]), body).await;
            let job = created.map_err(|error| match (error.kind, error.status) {
                // This is how Gemini says that the job has more tokens than its queue has room for.
                (ModelErrorKind::Unavailable, Some(429)) if file.requests > 1 => {
                    ModelError { kind: ModelErrorKind::InputTooLong, ..error }
                }
                _ => error,
            })?;
            self.0.text(&job["name"], "name for the job")
        })
    }

    fn find<'a>(&'a self, file: &'a Submission<'a>, _: &'a [String]) -> Work<'a, Search> {
        self.search(file).boxed()
    }

    fn fetch<'a>(&'a self, id: &'a str, results: &'a Path) -> Work<'a, Status> {
        self.fetch_results(id, results).boxed()
    }

    fn clean_up<'a>(&'a self, file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            for name in file.input.into_iter().chain(file.id) {
                self.0.delete(self.at(name)).await;
            }
        })
    }
}
