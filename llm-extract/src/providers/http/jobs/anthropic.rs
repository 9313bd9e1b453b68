//! Anthropic's Message Batches.

use std::path::Path;
use std::time::SystemTime;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::Url;
use serde_json::Value;

use super::lines::id_of;
use super::results::total;
use super::service::{CLOCK_SKEW_SECONDS, Service, with_query};
use super::upload::Upload;
use crate::protocol::ModelError;
use crate::providers::http::endpoint::{join, versioned};
use crate::providers::http::quota::timestamp;
use crate::providers::{Engine, Search, Status, Submission, Work};

pub(super) struct Anthropic(pub Service);

impl Anthropic {
    fn at(&self, segments: &[&str]) -> Url {
        join(join(versioned(self.0.base(), "v1"), &["messages", "batches"]), segments)
    }

    fn results_url(&self, id: &str, job: &Value) -> Url {
        let given = job["results_url"].as_str().and_then(|url| self.0.base().join(url).ok());
        // Behind a gateway, the given URL would bypass the gateway.
        given
            .filter(|url| {
                url.origin() == self.0.base().origin()
                    && url.path().starts_with(self.0.base().path())
            })
            .unwrap_or_else(|| self.at(&[id, "results"]))
    }

    /// Anthropic's jobs cannot be labelled. A job of the right age and size may be ours, but only
    /// the ids in its results can prove it.
    async fn search(&self, file: &Submission<'_>, others: &[String]) -> Result<Search, ModelError> {
        let (mut after, mut search) = (None::<String>, Search::Absent);
        loop {
            let url =
                with_query(self.at(&[]), &[("limit", Some("100")), ("after_id", after.as_deref())]);
            let page = self.0.get(url).await?;
            let jobs = page["data"].as_array().ok_or_else(|| self.0.missing("list of jobs"))?;
            let is_recent = |job: &&Value| {
                let created = job["created_at"].as_str().and_then(timestamp);
                let created =
                    created.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
                created.is_none_or(|time| time.as_secs() + CLOCK_SKEW_SECONDS >= file.sent_at)
            };
            for job in jobs.iter().filter(is_recent) {
                let id = self.0.text(&job["id"], "id for the job")?;
                let counts = job["request_counts"].as_object().into_iter().flatten();
                let requests =
                    counts.filter_map(|(_, count)| count.as_u64()).fold(0, u64::saturating_add);
                if others.contains(&id) || requests != 0 && requests != file.requests as u64 {
                    continue;
                }
                if job["processing_status"] != "ended" {
                    search = Search::Undecided;
                } else if self.first_result(&id, job).await?.contains(file.name) {
                    return Ok(Search::Found(id));
                }
            }
            let last =
                jobs.last().filter(is_recent).and_then(|job| job["id"].as_str()).map(str::to_owned);
            if page["has_more"] != true || last.is_none() || last == after {
                return Ok(search);
            }
            after = last;
        }
    }

    async fn first_result(&self, id: &str, job: &Value) -> Result<String, ModelError> {
        let mut response = self.0.start_download(&self.results_url(id, job)).await?;
        let mut bytes = Vec::new();
        while let Some(chunk) = self.0.chunk(&mut response).await? {
            bytes.extend(&chunk);
            if chunk.contains(&b'\n') && bytes.trim_ascii_start().contains(&b'\n') {
                break;
            }
        }
        // If a bad download were taken for another job's results, this job would be created again.
        let text = String::from_utf8_lossy(&bytes);
        let first = text.trim_start_matches('\u{feff}').trim_start().lines().next();
        let first = first.filter(|line| id_of(line.as_bytes()).is_some()).map(str::to_owned);
        first.ok_or_else(|| self.0.missing("results"))
    }

    async fn fetch_results(&self, id: &str, results: &Path) -> Result<Status, ModelError> {
        let job = self.0.get(self.at(&[id])).await?;
        if self.0.text(&job["processing_status"], "status")? != "ended" {
            // The counts do not change until the job ends.
            return Ok(Status::Running(None));
        }
        let reported =
            total(&job["request_counts"], &["succeeded", "errored", "canceled", "expired"]);
        self.0.download(&[self.results_url(id, &job)], reported, results).await?;
        Ok(if job["cancel_initiated_at"].is_string() { Status::Cancelled } else { Status::Ended })
    }
}

impl Engine for Anthropic {
    /// The limit is 256 MB, less some room for the JSON that wraps the requests.
    fn limits(&self) -> (usize, u64) {
        (100_000, 255_000_000)
    }

    fn create<'a>(&'a self, file: &'a Submission<'a>) -> Work<'a, String> {
        Box::pin(async move {
            let build =
                || Ok(self.0.upload(&self.at(&[]), Upload::of_list("requests", file.path)?));
            let job: Value = self.0.json(self.0.send(build).await?).await?;
            self.0.text(&job["id"], "id for the job")
        })
    }

    fn find<'a>(&'a self, file: &'a Submission<'a>, others: &'a [String]) -> Work<'a, Search> {
        self.search(file, others).boxed()
    }

    fn fetch<'a>(&'a self, id: &'a str, results: &'a Path) -> Work<'a, Status> {
        self.fetch_results(id, results).boxed()
    }

    fn clean_up<'a>(&'a self, file: &'a Submission<'a>) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if let Some(id) = file.id {
                self.0.delete(self.at(&[id])).await;
            }
        })
    }
}
