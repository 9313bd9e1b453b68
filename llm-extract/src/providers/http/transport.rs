//! Sends a request, and retries it after a transient fault, an expired token or a refused optional
//! field (an `Extra`).

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::{Request, Url};

use super::config;
use super::connection::Connection;
use super::credentials::Credentials;
use super::quota::quotas;
use super::receive::{OnText, Receiver, header};
use super::secrets::Secrets;
use crate::protocol::{ModelError, ModelErrorKind, Reply};
use crate::providers::pacing::{self, Setback};
use crate::providers::wire::{Cut, Extra, Fault, Question};

const MAX_BACKOFF: Duration = Duration::from_secs(8);
/// A model may reason, or a CPU read a prompt, for minutes before the first event.
const MIN_IDLE_TIMEOUT: Duration = Duration::from_secs(300);
/// A throttled request does not use up its retries while the server is answering others. This caps
/// how many times it is sent.
const MAX_THROTTLED_REQUESTS: u32 = 100;
const MAX_MESSAGE_CHARS: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub timeout: Duration,
    pub idle_timeout: Option<Duration>,
    pub max_retries: u32,
    pub retry_delay: Duration,
    pub max_retry_wait: Duration,
    pub max_response_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(600),
            idle_timeout: None,
            max_retries: 2,
            retry_delay: Duration::from_millis(500),
            max_retry_wait: Duration::from_secs(120),
            max_response_bytes: 64 << 20,
        }
    }
}

/// A request in a provider's format.
pub(super) struct Call<'a> {
    pub url: Url,
    pub body: Vec<u8>,
    pub question: Question<'a>,
}

pub(super) struct Transport {
    pub connection: Connection,
    pub credentials: Credentials,
    pub secrets: Secrets,
    pub limits: Limits,
}

/// The state of one call across its retries.
#[derive(Default)]
pub(super) struct Progress {
    pub requests: u32,
    /// The last response's status and id.
    pub status: Option<u16>,
    pub request_id: Option<String>,
    /// The token that the last request carried.
    pub token: Option<String>,
    /// The token that the server refused. A call is given one new token, and no more.
    pub refused_token: Option<String>,
}

impl Transport {
    /// `write` is called again if the model refuses an extra, with the extras to leave out.
    pub async fn send<'a>(
        &self,
        write: impl Fn(Vec<Extra>) -> Result<Call<'a>, ModelError>,
        mut on_text: Option<OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        if tokio::runtime::Handle::try_current().is_err() {
            return Err(config(
                "HTTP providers run on Tokio: await this there, or use the blocking API",
            ));
        }
        let backoff = ExponentialBuilder::new()
            .with_min_delay(self.limits.retry_delay)
            .with_max_delay(MAX_BACKOFF.max(self.limits.retry_delay))
            .with_max_times(self.limits.max_retries as usize)
            .with_jitter();
        let (mut delays, pacer) = (backoff.build(), pacing::current());
        let mut call = write(Vec::new())?;
        let mut progress = Progress::default();
        loop {
            let on_text = on_text.as_mut().map(|on_text| &mut **on_text as OnText<'_>);
            let mut fault = match self.send_once(&call, &mut progress, on_text).await {
                Ok(mut reply) => {
                    // The request works without the withheld extras, which confirms that they
                    // caused the errors.
                    call.question.withheld.iter().for_each(|extra| call.question.leave_out(*extra));
                    reply.requests = progress.requests;
                    reply.request_id = progress.request_id.or_else(|| reply.response_id.clone());
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            if self.refreshes(&fault, &mut progress) {
                continue;
            }
            if let Some(extra) = refused_extra(&call.question, &fault, progress.status) {
                call.question.withheld.push(extra);
                call = write(call.question.withheld)?;
                continue;
            }
            if fault.generated.is_some() {
                return Err(self.error(fault, progress));
            }
            let mut delay = delays.next().filter(|_| fault.retry);
            let cap = self.limits.max_retry_wait;
            if let Some(wait) = fault.wait.filter(|wait| *wait > cap) {
                if delay.is_some() {
                    fault.message +=
                        &format!(" (asked to wait {}s, and the cap is {cap:?})", wait.as_secs());
                }
                return Err(self.error(fault, progress));
            }
            let setback = self.setback(&fault, delay, progress.status);
            let is_crowded_out = pacer.as_ref().is_some_and(|pacer| pacer.fail(setback));
            if is_crowded_out && progress.requests < MAX_THROTTLED_REQUESTS {
                delays = backoff.build();
                delay = backoff.build().next();
            }
            let Some(delay) = delay else { return Err(self.error(fault, progress)) };
            tokio::time::sleep(fault.wait.unwrap_or(delay)).await;
            if let Some(pacer) = &pacer
                && !pacer.again().await
            {
                return Err(self.error(fault, progress));
            }
        }
    }

    /// Whether to send the request again with a new token.
    pub fn refreshes(&self, fault: &Fault, progress: &mut Progress) -> bool {
        let can_refresh = self.credentials.can_refresh() && progress.refused_token.is_none();
        if fault.is_bad_key && fault.generated.is_none() && can_refresh {
            progress.refused_token = progress.token.take();
            return progress.refused_token.is_some();
        }
        false
    }

    /// Classifies a fault for the limiter. `delay` is our own backoff before the next request, if
    /// there will be one.
    fn setback(&self, fault: &Fault, delay: Option<Duration>, status: Option<u16>) -> Setback {
        match (fault.cut, status) {
            (Some(Cut::TimedOut), _) | (Some(Cut::Broke), Some(200..300)) => Setback::Lost,
            _ if fault.retry && (fault.wait.is_some() || matches!(status, Some(429 | 529))) => {
                Setback::Throttled(fault.wait.or(delay).unwrap_or(self.limits.retry_delay))
            }
            _ => Setback::Other,
        }
    }

    async fn send_once(
        &self,
        call: &Call<'_>,
        progress: &mut Progress,
        on_text: Option<OnText<'_>>,
    ) -> Result<Reply, Fault> {
        (progress.status, progress.request_id) = (None, None);
        let request = self.connection.client.post(call.url.clone()).body(call.body.clone()).build();
        let mut request = request.map_err(|error| self.connection.fault(error))?;
        progress.token = self.authorize(&mut request, progress.refused_token.as_deref()).await?;
        progress.requests = progress.requests.saturating_add(1);

        let Limits { timeout, idle_timeout, .. } = self.limits;
        let receiver = Receiver {
            question: &call.question,
            connection: &self.connection,
            max_bytes: self.limits.max_response_bytes,
            idle_timeout: idle_timeout.unwrap_or(MIN_IDLE_TIMEOUT.max(timeout / 2)),
        };
        let response = receiver.wait(self.connection.client.execute(request)).await?;
        progress.status = Some(response.status().as_u16());
        if let Some(pacer) = pacing::current() {
            pacer.note(quotas(&response, self.limits.max_retry_wait));
        }
        let mut id_headers = ["x-request-id", "request-id", "x-amzn-requestid"].into_iter();
        progress.request_id =
            id_headers.find_map(|name| header(&response, name)).map(str::to_owned);
        receiver.receive(response, on_text).await
    }

    pub async fn authorize(
        &self,
        request: &mut Request,
        refused: Option<&str>,
    ) -> Result<Option<String>, Fault> {
        let authorizing = self.credentials.authorize(request, refused);
        let cause = match tokio::time::timeout(self.limits.timeout, authorizing).await {
            Ok(Ok(token)) => return Ok(token),
            Ok(Err(error)) => {
                let causes = std::iter::successors(error.source(), |error| error.source());
                causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
            }
            Err(_) => "their source timed out".to_owned(),
        };
        Err(Fault::permanent(ModelErrorKind::Config, format!("cannot get credentials: {cause}")))
    }

    pub fn error(&self, fault: Fault, progress: Progress) -> ModelError {
        let mut secrets = self.secrets.clone();
        progress.token.iter().chain(&progress.refused_token).for_each(|token| secrets.add(token));
        let mut message = secrets.hide(fault.message);
        if let Some((cut, _)) = message.char_indices().nth(MAX_MESSAGE_CHARS) {
            message.replace_range(cut.., "…");
        }
        ModelError {
            status: progress.status,
            request_id: progress.request_id.or(fault.request_id).map(|id| secrets.hide(id)),
            requests: progress.requests,
            generated: fault.generated.map(|usage| *usage),
            ..ModelError::new(fault.kind, message)
        }
    }
}

/// The extra to leave out of the next request, if the fault may be a refusal of one.
fn refused_extra(question: &Question<'_>, fault: &Fault, status: Option<u16>) -> Option<Extra> {
    // An error may not say what it refuses. Most models lack token probabilities, so suspect that
    // field before failing or stepping down.
    let may_be_logprobs = question.sent.contains(Extra::Logprobs)
        && fault.refuses_the_request()
        && matches!(status, Some(400 | 422));
    question.sent.refused_by(fault).or(may_be_logprobs.then_some(Extra::Logprobs))
}
