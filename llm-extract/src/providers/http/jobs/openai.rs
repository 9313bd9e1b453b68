//! OpenAI's Files and Batches, which Azure has too.

use std::path::Path;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::Url;
use serde_json::{Value, json};

use super::results::total;
use super::service::{CLOCK_SKEW_SECONDS, Service, items, warn_if_kept, with_query};
use super::upload::Upload;
use crate::protocol::ModelError;
use crate::providers::http::endpoint::join;
use crate::providers::{Engine, Search, Status, Submission, Work};

/// The multipart boundary. It cannot occur in the file, since it follows a CRLF and JSON has none.
const BOUNDARY: &str = "llm-extract-boundary";
const LABEL: &str = "llm_extract_job";
/// How many seconds Azure is given to check an uploaded file.
const MAX_FILE_CHECKS: u32 = 600;
/// Azure keeps a job's results for ever unless it is told otherwise. This is its longest period.
const RESULTS_KEPT_SECONDS: u64 = 30 * 86_400;

pub(super) struct OpenAi {
    pub service: Service,
    pub url: &'static str,
    pub is_azure: bool,
}

impl OpenAi {
    fn at(&self, segments: &[&str]) -> Url {
        join(self.service.base(), segments)
    }

    async fn upload_file(&self, file: &Submission<'_>) -> Result<Option<String>, ModelError> {
        let part = format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=");
        let head = format!(
            "{part}\"purpose\"\r\n\r\nbatch\r\n{part}\"file\"; filename=\"{}.jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n",
            file.label
        );
        let build = || {
            let upload = Upload::new(head.clone(), file.path, format!("\r\n--{BOUNDARY}--\r\n"))?;
            let content_type = format!("multipart/form-data; boundary={BOUNDARY}");
            Ok(self
                .service
                .upload(&self.at(&["files"]), upload)
                .header("content-type", content_type))
        };
        let mut stored: Value = self.service.json(self.service.send(build).await?).await?;
        let id = self.service.text(&stored["id"], "id for the file")?;
        for check in 0..MAX_FILE_CHECKS {
            if !self.is_azure || !matches!(&*status(&stored), "uploaded" | "pending" | "running") {
                break;
            }
            tokio::time::sleep(Duration::from_secs(check.min(1).into())).await;
            stored = self.service.get(self.at(&["files", &id])).await?;
        }
        Ok(Some(id))
    }

    async fn search(&self, file: &Submission<'_>) -> Result<Search, ModelError> {
        let mut after = None::<String>;
        loop {
            let url = with_query(
                self.at(&["batches"]),
                &[("limit", Some("100")), ("after", after.as_deref())],
            );
            let page = self.service.get(url).await?;
            let jobs =
                page["data"].as_array().ok_or_else(|| self.service.missing("list of jobs"))?;
            let is_ours = |job: &&Value| {
                job["metadata"][LABEL] == *file.label
                    || file.input.is_some_and(|id| job["input_file_id"] == id)
            };
            if let Some(job) = jobs.iter().find(is_ours) {
                return self.service.text(&job["id"], "id for the job").map(Search::Found);
            }
            // The list is in order of time, so a page that goes back far enough ends the search.
            let times = [jobs.first(), jobs.last()].map(|job| job?["created_at"].as_u64());
            let is_past = matches!(times, [Some(first), Some(last)] if first > last && last.saturating_add(CLOCK_SKEW_SECONDS) < file.sent_at);
            let last = jobs.last().and_then(|job| job["id"].as_str()).map(str::to_owned);
            if page["has_more"] != true || is_past || last.is_none() || last == after {
                return Ok(Search::Absent);
            }
            after = last;
        }
    }

    async fn fetch_results(&self, id: &str, results: &Path) -> Result<Status, ModelError> {
        let job = self.service.get(self.at(&["batches", id])).await?;
        let counts = &job["request_counts"];
        let status = match &*status(&job) {
            "completed" | "expired" => Status::Ended,
            "cancelled" => Status::Cancelled,
            "failed" => {
                let errors = items(&job["errors"]["data"]);
                let words = |error: &Value| {
                    ["code", "message"]
                        .map(|name| error[name].as_str().unwrap_or_default())
                        .join(": ")
                };
                let message =
                    self.service.quote(errors.first().map_or("it failed".to_owned(), words));
                match errors.iter().any(|error| error["code"] == "token_limit_exceeded") {
                    true => Status::QueueIsFull(message),
                    false => Status::Failed(message),
                }
            }
            "" => return Err(self.service.missing("status")),
            _ => return Ok(Status::Running(total(counts, &["completed", "failed"]))),
        };
        let [output, errors] = self.result_files(&job);
        // A job may say that it has ended some time before it names its file.
        let has_replies = total(counts, &["completed"]) > Some(0);
        if has_replies && output.is_none() && matches!(status, Status::Ended) {
            return Err(self.service.missing("file of results"));
        }
        let reported = match (&output, &errors) {
            (None, None) => Some(0),
            (None, Some(_)) => total(counts, &["failed"]).or(Some(0)),
            (Some(_), None) => total(counts, &["completed"]),
            (Some(_), Some(_)) => total(counts, &["completed", "failed"]),
        };
        let urls = [output, errors].into_iter().flatten().map(|file| join(file, &["content"]));
        self.service.download(&urls.collect::<Vec<_>>(), reported, results).await?;
        Ok(status)
    }

    /// The job's file of replies and its file of errors. Some servers write an absent id as `""`.
    fn result_files(&self, job: &Value) -> [Option<Url>; 2] {
        ["output_file_id", "error_file_id"].map(|name| {
            job[name].as_str().filter(|id| !id.is_empty()).map(|id| self.at(&["files", id]))
        })
    }

    async fn delete_files(&self, file: &Submission<'_>) {
        let mut files = vec![file.input.map(|id| self.at(&["files", id]))];
        if let Some(url) = file.id.map(|id| self.at(&["batches", id])) {
            match self.service.get(url.clone()).await {
                Ok(job) => files.extend(self.result_files(&job)),
                Err(error) => warn_if_kept(&url, &error),
            }
        }
        for url in files.into_iter().flatten() {
            self.service.delete(url).await;
        }
    }
}

impl Engine for OpenAi {
    fn limits(&self) -> (usize, u64) {
        (if self.is_azure { 100_000 } else { 50_000 }, 200_000_000)
    }

    fn upload<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, Option<String>> {
        self.upload_file(file).boxed()
    }

    fn create<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, String> {
        let endpoint = if self.is_azure { self.url.trim_start_matches("/v1") } else { self.url };
        let metadata = json!({LABEL: file.label});
        let mut body = json!({"input_file_id": file.input, "endpoint": endpoint, "completion_window": "24h", "metadata": metadata});
        if self.is_azure {
            body["output_expires_after"] =
                json!({"anchor": "created_at", "seconds": RESULTS_KEPT_SECONDS});
        }
        Box::pin(async move {
            let job = self.service.post(self.at(&["batches"]), body).await?;
            self.service.text(&job["id"], "id for the job")
        })
    }

    fn find<'a>(&'a self, file: &'a Submission<'a>, _: &'a [String]) -> Work<'a, Search> {
        self.search(file).boxed()
    }

    fn fetch<'a>(&'a self, id: &'a str, results: &'a Path) -> Work<'a, Status> {
        self.fetch_results(id, results).boxed()
    }

    fn clean_up<'a>(&'a self, file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        self.delete_files(file).boxed()
    }
}

/// The object's status in lower case, since Azure's examples capitalise it.
fn status(object: &Value) -> String {
    object["status"].as_str().unwrap_or_default().to_lowercase()
}
