//! Downloads a file of a model on the Hugging Face hub, into the cache that its own tools use.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response, StatusCode};

use super::cache::{self, Part};
use super::network::Result;
use super::{progress, unsent};
use crate::protocol::{ModelError, ModelErrorKind};
use crate::providers::cause::root_cause;

/// A mirror may fetch a whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REDIRECTS: usize = 10;

pub(super) struct Repository {
    /// `owner/name`.
    pub id: String,
}

impl Repository {
    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.path(&self.commit()?, file)).filter(|path| path.is_file())
    }

    /// `None` if the model has no such file.
    pub async fn download(
        &self,
        file: &str,
        show_progress: bool,
    ) -> std::result::Result<Option<PathBuf>, ModelError> {
        let id = &self.id;
        let error = match self.fetch(file, show_progress).await {
            Ok(path) => return Ok(Some(path)),
            Err(error) => error,
        };
        match error.downcast_ref().and_then(reqwest::Error::status) {
            Some(StatusCode::NOT_FOUND) => Ok(None),
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                let advice = "check the id or the folder, or set HF_TOKEN if the model is gated";
                Err(unsent(
                    ModelErrorKind::Config,
                    format!("the hub does not give `{id}`: {advice}"),
                ))
            }
            _ => Err(unsent(
                ModelErrorKind::Unavailable,
                format!(
                    "the download of {file} of `{id}` failed ({}): check the network and the \
                     disk, and run again; the files that are complete are kept",
                    root_cause(&*error)
                ),
            )),
        }
    }

    /// All of a model's files come from the commit of its first.
    async fn fetch(&self, file: &str, show_progress: bool) -> Result<PathBuf> {
        let known = self.commit();
        // The commit is in the hub's own answer, and not in that of the host it sends us on to.
        let within_hub = Policy::custom(|step| match step.previous() {
            [first, rest @ ..]
                if first.origin() == step.url().origin() && rest.len() < MAX_REDIRECTS =>
            {
                step.follow()
            }
            _ => step.stop(),
        });
        let head =
            self.send(Method::HEAD, within_hub, known.as_deref().unwrap_or("main"), file).await?;
        let header = |name: &str| head.headers().get(name)?.to_str().ok();
        let commit = known.clone().or_else(|| as_commit(header("x-repo-commit")?));
        let commit = commit.ok_or("the server names no commit, so it is not the hub")?;

        let path = self.path(&commit, file);
        if let Some(mut part) = Part::begin(&path)? {
            let mut body =
                self.send(Method::GET, Policy::limited(MAX_REDIRECTS), &commit, file).await?;
            let size =
                header("x-linked-size").and_then(|it| it.parse().ok()).or(body.content_length());
            let what = format!("{file} of {} to {}", self.id, cache::downloads().display());
            let bar = progress::begin(show_progress, "Downloading", size.unwrap_or(0), &what);
            // Without its URL, whose query is a signature.
            while let Some(bytes) = body.chunk().await.map_err(reqwest::Error::without_url)? {
                part.file.write_all(&bytes)?;
                bar.inc(bytes.len() as u64);
            }
            part.finish()?;
        }
        if known.is_none() {
            std::fs::create_dir_all(self.folder().join("refs"))?;
            std::fs::write(self.folder().join("refs/main"), commit)?;
        }
        Ok(path)
    }

    /// reqwest leaves the token behind when a redirect leaves the host.
    async fn send(
        &self,
        method: Method,
        policy: Policy,
        revision: &str,
        file: &str,
    ) -> Result<Response> {
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
        let hub = hub.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        let client = Client::builder().read_timeout(STALL_TIMEOUT).redirect(policy).build()?;
        let mut request =
            client.request(method, format!("{hub}/{}/resolve/{revision}/{file}", self.id));
        if let Some(token) = cache::token() {
            request = request.bearer_auth(token);
        }
        let response = request.header("user-agent", "llm-extract").send().await;
        Ok(response.and_then(Response::error_for_status).map_err(reqwest::Error::without_url)?)
    }

    fn folder(&self) -> PathBuf {
        cache::downloads().join(format!("models--{}", self.id.replace('/', "--")))
    }

    fn path(&self, commit: &str, file: &str) -> PathBuf {
        self.folder().join("snapshots").join(commit).join(file)
    }

    fn commit(&self) -> Option<String> {
        as_commit(std::fs::read_to_string(self.folder().join("refs/main")).ok()?.trim())
    }
}

/// It becomes a part of a path.
fn as_commit(text: &str) -> Option<String> {
    (text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.to_owned())
}
