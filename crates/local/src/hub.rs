//! Downloads a file of a model on the Hugging Face hub, into the cache that its own tools use.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, LOCATION, RANGE};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use sha2::{Digest, Sha256};

use crate::cache::{self, Part};
use crate::error::{Error, ErrorKind};
use crate::network::Result;
use crate::progress;

/// A mirror may fetch a whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REDIRECTS: usize = 10;

pub(crate) struct Repository {
    /// `owner/name`.
    pub id: String,
    /// A branch, a tag or a commit.
    pub revision: String,
}

/// What the hub says of a file before it is downloaded.
#[derive(Default)]
struct Metadata {
    commit: Option<String>,
    size: Option<u64>,
    /// The checksum, which the hub gives only for large files.
    sha256: Option<String>,
}

impl Repository {
    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.path(&self.commit()?, file)).filter(|path| path.is_file())
    }

    /// Downloads a file, and returns its path in the cache. It is `None` if the model has no such
    /// file.
    pub async fn download(
        &self,
        file: &str,
        show_progress: bool,
    ) -> std::result::Result<Option<PathBuf>, Error> {
        let id = &self.id;
        if cache::is_offline() {
            let message = format!(
                "the cache lacks {file} of `{id}`, and HF_HUB_OFFLINE is set: unset it for one run"
            );
            return Err(Error::new(ErrorKind::Setup, message));
        }
        let status = |error: &(dyn std::error::Error + 'static)| {
            error.downcast_ref().and_then(reqwest::Error::status)
        };
        let token = cache::token();
        let mut outcome = self.fetch(file, token.as_deref(), show_progress).await;
        // The hub refuses an expired token even for a public model.
        if token.is_some()
            && outcome
                .as_ref()
                .is_err_and(|error| status(&**error) == Some(StatusCode::UNAUTHORIZED))
        {
            outcome = self.fetch(file, None, show_progress).await;
        }
        let error = match outcome {
            Ok(path) => return Ok(Some(path)),
            Err(error) => error,
        };
        match status(&*error) {
            Some(StatusCode::NOT_FOUND) => Ok(None),
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                let advice = "check the id or the folder, or set HF_TOKEN if the model is gated";
                Err(Error::new(ErrorKind::Setup, format!("the hub does not give `{id}`: {advice}")))
            }
            _ => {
                // The outer errors say only that a request failed.
                let mut cause: &dyn std::error::Error = &*error;
                while let Some(inner) = cause.source() {
                    cause = inner;
                }
                let message = format!(
                    "the download of {file} of `{id}` failed ({cause}): check the network and the \
                     disk, and run again to resume it"
                );
                Err(Error::new(ErrorKind::Unavailable, message))
            }
        }
    }

    /// All of a model's files come from the same commit as the first that was downloaded.
    async fn fetch(&self, file: &str, token: Option<&str>, show_progress: bool) -> Result<PathBuf> {
        let known = self.commit();
        let revision = known.as_ref().unwrap_or(&self.revision);
        let metadata = metadata(self.url(revision, file)?, token).await?;
        let commit = known.clone().or(metadata.commit.clone());
        let commit = commit.ok_or("the server names no commit, so it is not the hub")?;

        let path = self.path(&commit, file);
        if let Some(mut part) = Part::open(&path)? {
            // reqwest drops the token when a redirect leaves the host.
            let policy = Policy::limited(MAX_REDIRECTS);
            let request = request(Method::GET, self.url(&commit, file)?, token, policy)?;
            let what = format!("{file} of {} to {}", self.id, cache::downloads().display());
            receive(request, &metadata, &mut part, show_progress.then_some(&what)).await?;
            if let Err(error) = verify(&mut part, &metadata) {
                part.clear()?;
                return Err(error);
            }
            part.finish()?;
        }
        if known.is_none() {
            std::fs::create_dir_all(self.folder().join("refs"))?;
            std::fs::write(self.folder().join("refs").join(&self.revision), commit)?;
        }
        Ok(path)
    }

    fn url(&self, revision: &str, file: &str) -> Result<Url> {
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
        let hub = hub.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        Ok(format!("{hub}/{}/resolve/{revision}/{file}", self.id).parse()?)
    }

    fn folder(&self) -> PathBuf {
        cache::downloads().join(format!("models--{}", self.id.replace('/', "--")))
    }

    fn path(&self, commit: &str, file: &str) -> PathBuf {
        self.folder().join("snapshots").join(commit).join(file)
    }

    /// The commit that the revision stood for when it was first used.
    fn commit(&self) -> Option<String> {
        let saved = || std::fs::read_to_string(self.folder().join("refs").join(&self.revision));
        as_hex(&self.revision, 40).or_else(|| as_hex(saved().ok()?.trim(), 40))
    }
}

/// Follows redirects from a mirror to the hub and within the hub, but not on to the host that
/// stores the file. That host's headers do not describe the file as the hub's do.
async fn metadata(mut url: Url, token: Option<&str>) -> Result<Metadata> {
    let (endpoint, mut found) = (url.origin(), Metadata::default());
    for _ in 0..MAX_REDIRECTS {
        let token = token.filter(|_| url.origin() == endpoint);
        let response = send(request(Method::HEAD, url.clone(), token, Policy::none())?).await?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let is_redirect = response.status().is_redirection();
        let size = header("x-linked-size").or(header("content-length").filter(|_| !is_redirect));
        let etag = header("x-linked-etag").or(header("etag").filter(|_| !is_redirect));
        found = Metadata {
            commit: found.commit.or_else(|| as_hex(header("x-repo-commit")?, 40)),
            size: found.size.or_else(|| size?.parse().ok()),
            sha256: found.sha256.or_else(|| as_hex(etag?.trim_matches('"'), 64)),
        };
        let location = header(LOCATION.as_str()).filter(|_| is_redirect);
        match location.map(|location| url.join(location)).transpose()? {
            Some(next) if found.commit.is_none() || next.origin() == url.origin() => url = next,
            _ => return Ok(found),
        }
    }
    Err("there are too many redirects".into())
}

/// Writes the rest of the file to `part`. `shown_as` names it in a progress bar.
async fn receive(
    mut request: RequestBuilder,
    metadata: &Metadata,
    part: &mut Part,
    shown_as: Option<&String>,
) -> Result<()> {
    // Resume a partial download only if there is a checksum to verify the result with.
    let kept = part.file.stream_position()?;
    if metadata.sha256.is_some() && kept > 0 && Some(kept) < metadata.size {
        request = request.header(RANGE, format!("bytes={kept}-"));
    }
    let mut response = send(request).await?;
    let content_type = response.headers().get(CONTENT_TYPE);
    if content_type.is_some_and(|it| it.as_bytes().starts_with(b"text/html")) {
        return Err("the server sent a web page".into());
    }
    if response.status() != StatusCode::PARTIAL_CONTENT {
        part.clear()?;
    }
    let size = metadata.size.or(response.content_length()).unwrap_or(0);
    let bar =
        progress::begin(shown_as.is_some(), "Downloading", size, shown_as.map_or("", |it| it));
    bar.set_position(part.file.stream_position()?);
    while let Some(bytes) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        part.file.write_all(&bytes)?;
        bar.inc(bytes.len() as u64);
    }
    Ok(())
}

fn verify(part: &mut Part, metadata: &Metadata) -> Result<()> {
    let size = part.file.stream_position()?;
    if let Some(expected) = metadata.size.filter(|expected| *expected != size) {
        return Err(format!("it has {size} bytes, and should have {expected}").into());
    }
    let Some(expected) = &metadata.sha256 else { return Ok(()) };
    let mut hasher = Sha256::new();
    part.file.rewind()?;
    std::io::copy(&mut part.file, &mut hasher)?;
    match format!("{:x}", hasher.finalize()).eq_ignore_ascii_case(expected) {
        true => Ok(()),
        false => Err("its checksum is wrong".into()),
    }
}

fn request(
    method: Method,
    url: Url,
    token: Option<&str>,
    policy: Policy,
) -> Result<RequestBuilder> {
    let client = Client::builder().read_timeout(STALL_TIMEOUT).redirect(policy).build()?;
    let request = client.request(method, url).header("user-agent", "llm-extract");
    // Forbid compression, so that sizes and ranges count the file's own bytes.
    let request = request.header("accept-encoding", "identity");
    Ok(token.into_iter().fold(request, RequestBuilder::bearer_auth))
}

/// Sends a request. An error leaves out the URL, whose query may hold a signature.
async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.and_then(Response::error_for_status);
    Ok(response.map_err(reqwest::Error::without_url)?)
}

/// The text, if it is this many hexadecimal digits. It is checked because a commit's hash becomes
/// part of a path.
fn as_hex(text: &str, digits: usize) -> Option<String> {
    let is_hex = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then(|| text.to_owned())
}
