//! The plain HTTP calls that a Batch API is made of, with a model's credentials.

use std::sync::Arc;
use std::time::Duration;

use reqwest::{Body, Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::upload::Upload;
use crate::protocol::{Mode, ModelError, ModelErrorKind};
use crate::providers::http::Shared;
use crate::providers::http::receive::header;
use crate::providers::http::transport::Progress;
use crate::providers::wire::{ErrorBody, Fault};

/// An upload gets the usual time-out, plus the time that it would take at this speed.
const MIN_BYTES_PER_SECOND: u64 = 100_000;
/// A download's size is not known beforehand, so its limit is generous. It also fails if no bytes
/// arrive within the usual time-out.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(86_400);
const MAX_REDIRECTS: usize = 3;

pub(super) struct Service(pub Arc<Shared>);

impl Service {
    pub fn base(&self) -> Url {
        self.0.base_url.clone()
    }

    pub fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        self.0.transport.connection.client.request(method, url.clone())
    }

    pub fn upload(&self, url: &Url, upload: Upload) -> RequestBuilder {
        let time = Duration::from_secs(upload.bytes_left / MIN_BYTES_PER_SECOND);
        let timeout = self.0.transport.limits.timeout.saturating_add(time);
        self.request(Method::POST, url).timeout(timeout).body(Body::wrap(upload))
    }

    /// Takes a URL that the server gave and moves it to the base URL's host, so that the key is
    /// never sent anywhere else.
    pub fn own_url(&self, given: &str) -> Option<Url> {
        let (mut own, given) = (self.base(), self.base().join(given).ok()?);
        own.set_path(given.path());
        own.set_query(given.query().or(self.0.base_url.query()));
        Some(own)
    }

    pub async fn get(&self, url: Url) -> Result<Value, ModelError> {
        self.json(self.send(|| Ok(self.request(Method::GET, &url))).await?).await
    }

    pub async fn post(&self, url: Url, body: Value) -> Result<Value, ModelError> {
        self.json(self.send(|| Ok(self.request(Method::POST, &url).body(body.to_string()))).await?)
            .await
    }

    /// Deletes a file or a job. The batch does not depend on that, so a failure is only logged.
    pub async fn delete(&self, url: Url) {
        let mut retries = self.0.transport.limits.max_retries;
        while let Err(error) = self.send(|| Ok(self.request(Method::DELETE, &url))).await {
            if error.kind != ModelErrorKind::Unavailable || retries == 0 {
                return warn_if_kept(&url, &error);
            }
            retries -= 1;
            tokio::time::sleep(self.0.transport.limits.retry_delay).await;
        }
    }

    /// Sends a request once, or twice if an expired token was refused.
    pub async fn send(
        &self,
        build: impl Fn() -> Result<RequestBuilder, ModelError>,
    ) -> Result<Response, ModelError> {
        let transport = &self.0.transport;
        let mut progress = Progress::default();
        loop {
            let built = build()?.build().map_err(|error| transport.connection.fault(error));
            let fault = match self.send_once(built, &mut progress).await {
                Ok(response) => return Ok(response),
                Err(fault) => fault,
            };
            if !transport.refreshes(&fault, &mut progress) {
                return Err(transport.error(fault, progress));
            }
        }
    }

    async fn send_once(
        &self,
        request: Result<reqwest::Request, Fault>,
        progress: &mut Progress,
    ) -> Result<Response, Fault> {
        let (transport, mut request) = (&self.0.transport, request?);
        let mut redirects = if request.method() == Method::GET { MAX_REDIRECTS } else { 0 };
        loop {
            progress.status = None;
            progress.token =
                transport.authorize(&mut request, progress.refused_token.as_deref()).await?;
            progress.requests += 1;
            let copy = request.try_clone();
            let sending = transport.connection.client.execute(request);
            let response = match redirects {
                0 => sending.await.map_err(|error| transport.connection.fault(error))?,
                _ => self.in_time(sending).await?,
            };
            let status = response.status();
            progress.status = Some(status.as_u16());
            if status.is_success() {
                return Ok(response);
            }
            let next = header(&response, "location").and_then(|to| response.url().join(to).ok());
            let next = next.filter(|url| redirects > 0 && url.origin() == self.0.base_url.origin());
            let Some((url, copy)) = next.zip(copy).filter(|_| status.is_redirection()) else {
                let body = self.read(response).await.unwrap_or_default();
                let mut error_body = ErrorBody::from_body(status.as_u16(), &body);
                error_body.fallback = status.canonical_reason().unwrap_or("error").to_owned();
                return Err(error_body.into_fault(Mode::Prompt));
            };
            (request, redirects) = (copy, redirects - 1);
            *request.url_mut() = url;
        }
    }

    pub async fn json<T: DeserializeOwned>(&self, response: Response) -> Result<T, ModelError> {
        let body = self.read(response).await.map_err(|fault| self.error(fault))?;
        serde_json::from_slice(&body).map_err(|_| self.missing("JSON"))
    }

    async fn read(&self, mut response: Response) -> Result<Vec<u8>, Fault> {
        let (mut body, cap) = (Vec::new(), self.0.transport.limits.max_response_bytes);
        while let Some(chunk) = self.in_time(response.chunk()).await? {
            if body.len() + chunk.len() > cap {
                return Err(Fault::permanent(
                    ModelErrorKind::Api,
                    format!("the response is over the cap of {cap} bytes"),
                ));
            }
            body.extend(chunk);
        }
        Ok(body)
    }

    pub async fn start_download(&self, url: &Url) -> Result<Response, ModelError> {
        self.send(|| Ok(self.request(Method::GET, url).timeout(DOWNLOAD_TIMEOUT))).await
    }

    pub async fn chunk(&self, response: &mut Response) -> Result<Option<bytes::Bytes>, ModelError> {
        self.in_time(response.chunk()).await.map_err(|fault| self.error(fault))
    }

    async fn in_time<T>(&self, next: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
        let transport = &self.0.transport;
        let silent = |_| {
            Fault::transient(format!("the request to {} timed out", transport.connection.server))
        };
        let outcome = tokio::time::timeout(transport.limits.timeout, next).await.map_err(silent)?;
        outcome.map_err(|error| transport.connection.fault(error))
    }

    /// Reads a required string field. An empty one counts as missing, since some servers write `""`
    /// for an absent field.
    pub fn text(&self, value: &Value, what: &str) -> Result<String, ModelError> {
        value
            .as_str()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
            .ok_or_else(|| self.missing(what))
    }

    /// The error for a successful response that lacks `what`. A job may still have been created.
    pub fn missing(&self, what: &str) -> ModelError {
        self.transient_error(format!("the Batch API's response has no {what}"))
    }

    /// An error after which the same call should be tried again.
    pub fn transient_error(&self, message: String) -> ModelError {
        self.error(Fault::transient(message))
    }

    /// A provider's message, shortened and with any key hidden.
    pub fn quote(&self, words: String) -> String {
        self.transient_error(words).message
    }

    fn error(&self, fault: Fault) -> ModelError {
        self.0.transport.error(fault, Progress { requests: 1, ..Progress::default() })
    }
}

/// Logs that what is at `url` could not be deleted, unless it is gone already.
pub(super) fn warn_if_kept(url: &Url, error: &ModelError) {
    if error.status != Some(404) {
        tracing::warn!(path = url.path(), %error, "a batch job's data is still at the provider");
    }
}

/// A server's clock may differ from ours by this much.
pub(super) const CLOCK_SKEW_SECONDS: u64 = 3_600;

pub(super) fn with_query(mut url: Url, pairs: &[(&str, Option<&str>)]) -> Url {
    let given = pairs.iter().filter_map(|(name, value)| Some((name, (*value)?)));
    url.query_pairs_mut().extend_pairs(given);
    url
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
