//! Sends a request, and sends it again after a passing fault.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::HeaderMap;
use reqwest::{Client, Url};

use super::receive::{OnText, Receiver, broken};
use crate::protocol::{Mode, ModelError, ModelErrorKind, Reply};
use crate::providers::cause::root_cause;
use crate::providers::wire::{Fault, Format};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const MAX_MESSAGE_CHARS: usize = 1000;
/// A shorter value is a placeholder such as `x`, and hiding it would garble the message.
const MIN_SECRET_BYTES: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub timeout: Duration,
    pub max_retries: u32,
    pub retry_delay: Duration,
    pub max_retry_wait: Duration,
    pub max_response_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(600),
            max_retries: 2,
            retry_delay: Duration::from_millis(500),
            max_retry_wait: Duration::from_secs(120),
            max_response_bytes: 64 << 20,
        }
    }
}

/// A request in a provider's format.
pub(super) struct Call {
    pub url: Url,
    pub body: Vec<u8>,
    pub format: &'static dyn Format,
    pub mode: Mode,
}

#[derive(Clone)]
pub(super) struct Transport {
    client: Client,
    /// The scheme, host and port: the part of a URL that holds no secret.
    server: String,
    secrets: Arc<[String]>,
    limits: Limits,
}

/// What is known of a request once its response has begun.
#[derive(Default)]
struct Head {
    status: Option<u16>,
    request_id: Option<String>,
}

impl Transport {
    pub fn new(
        base_url: &Url,
        headers: HeaderMap,
        secrets: impl Iterator<Item = String>,
        limits: Limits,
    ) -> Result<Self, ModelError> {
        let client = match base_url.scheme() {
            // A plain server must work in a container that has no certificates.
            "http" => Client::builder().tls_certs_only([]),
            _ => Client::builder(),
        };
        let client = client
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            // Every request is counted, so none may be resent out of our sight.
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(limits.timeout)
            .build()
            .map_err(|error| {
                let message = format!("cannot set up the HTTP client: {}", root_cause(&error));
                ModelError::new(ModelErrorKind::Config, message)
            })?;
        let secrets = secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES).collect();
        Ok(Self { client, server: base_url.origin().ascii_serialization(), secrets, limits })
    }

    pub async fn send(
        &self,
        call: Call,
        mut on_text: Option<OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        if tokio::runtime::Handle::try_current().is_err() {
            let message = "HTTP providers run on Tokio: await this there, or use the blocking API";
            return Err(ModelError::new(ModelErrorKind::Config, message));
        }
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(self.limits.retry_delay)
            .with_max_delay(MAX_BACKOFF.max(self.limits.retry_delay))
            .with_max_times(self.limits.max_retries as usize)
            .with_jitter()
            .build();
        let mut requests = 0u32;
        loop {
            requests = requests.saturating_add(1);
            let mut head = Head::default();
            let on_text = on_text.as_mut().map(|on_text| &mut **on_text as OnText<'_>);
            let mut fault = match self.send_once(&call, &mut head, on_text).await {
                Ok(mut reply) => {
                    reply.requests = requests;
                    reply.request_id = head.request_id.or(reply.request_id);
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            match (delays.next().filter(|_| fault.retry), fault.wait) {
                (Some(_), Some(wait)) if wait > self.limits.max_retry_wait => {
                    let (wait, cap) = (wait.as_secs(), self.limits.max_retry_wait);
                    fault.message += &format!(" (asked to wait {wait}s, and the cap is {cap:?})");
                    return Err(self.error(fault, head, requests));
                }
                (Some(delay), wait) => tokio::time::sleep(wait.unwrap_or(delay)).await,
                (None, _) => return Err(self.error(fault, head, requests)),
            }
        }
    }

    async fn send_once(
        &self,
        call: &Call,
        head: &mut Head,
        on_text: Option<OnText<'_>>,
    ) -> Result<Reply, Fault> {
        let sent = self.client.post(call.url.clone()).body(call.body.clone()).send().await;
        let response = sent.map_err(|error| broken(error, &self.server))?;
        head.status = Some(response.status().as_u16());
        head.request_id = ["x-request-id", "request-id"]
            .into_iter()
            .find_map(|name| Some(response.headers().get(name)?.to_str().ok()?.to_owned()));

        let max_bytes = self.limits.max_response_bytes;
        let receiver =
            Receiver { format: call.format, mode: call.mode, server: &self.server, max_bytes };
        receiver.receive(response, on_text).await
    }

    fn error(&self, fault: Fault, head: Head, requests: u32) -> ModelError {
        // Some servers quote the key that they refuse.
        let hide = |text: String, secret: &String| text.replace(secret, "[hidden]");
        let mut message = self.secrets.iter().fold(fault.message, hide);
        if let Some((cut, _)) = message.char_indices().nth(MAX_MESSAGE_CHARS) {
            message.replace_range(cut.., "…");
        }
        ModelError {
            kind: fault.kind,
            message,
            status: head.status,
            request_id: head
                .request_id
                .or(fault.request_id)
                .map(|id| self.secrets.iter().fold(id, hide)),
            requests,
            generated: fault.generated,
        }
    }
}
