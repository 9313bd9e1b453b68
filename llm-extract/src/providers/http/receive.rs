//! Reads a response, whole or as a stream, within the size limit and the idle time-out.

use std::time::{Duration, SystemTime};

use reqwest::Response;

use super::connection::Connection;
use crate::protocol::{Finish, ModelErrorKind, Reply};
use crate::providers::wire::{Cut, ErrorBody, Fault, Question, ResponseReader, seconds};

pub(super) type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

pub(super) struct Receiver<'a> {
    pub question: &'a Question<'a>,
    pub connection: &'a Connection,
    pub max_bytes: usize,
    /// The longest that a stream may be silent.
    pub idle_timeout: Duration,
}

impl Receiver<'_> {
    /// Waits for the response's head, or its next bytes.
    pub async fn wait<T>(
        &self,
        next: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Fault> {
        let outcome = match self.question.stream {
            true => tokio::time::timeout(self.idle_timeout, next).await.map_err(|_| {
                let (server, limit) = (&self.connection.server, self.idle_timeout);
                Fault::cut(
                    Cut::TimedOut,
                    format!("the stream from {server} timed out, silent for {limit:?}"),
                )
            })?,
            false => next.await,
        };
        outcome.map_err(|error| self.connection.fault(error))
    }

    pub async fn receive(
        &self,
        mut response: Response,
        mut on_text: Option<OnText<'_>>,
    ) -> Result<Reply, Fault> {
        let mut shown = 0;
        let mut show = |text: &str| {
            if let Some((on_text, rest)) = on_text.as_mut().zip(text.get(shown..))
                && !rest.is_empty()
            {
                on_text(rest);
                shown = text.len();
            }
        };
        let mut reading = ResponseReader::new(self.question);
        let outcome = if !response.status().is_success() {
            Err(self.read_error(response).await)
        } else if let Some(encoding) = encoding(&response) {
            Err(Fault::compressed(encoding))
        } else if self.question.stream && !is_one_document(&response) {
            self.read_stream(response, &mut reading, &mut show).await
        } else {
            reading.read_body(&self.read_whole(&mut response).await?)
        };
        let reply = reading.finish(outcome)?;
        if reply.finish != Finish::Refused {
            show(&reply.text);
        }
        Ok(reply)
    }

    async fn read_stream(
        &self,
        mut response: Response,
        reading: &mut ResponseReader<'_>,
        mut show: impl FnMut(&str),
    ) -> Result<(), Fault> {
        let mut bytes_read = 0;
        while !reading.is_closed() {
            match self.read_chunk(&mut response, bytes_read).await {
                Ok(Some(chunk)) => {
                    bytes_read += chunk.len();
                    reading.read_stream(&chunk, &mut show)?;
                }
                end => return reading.end_stream(end.err()),
            }
        }
        reading.end_stream(None)
    }

    async fn read_whole(&self, response: &mut Response) -> Result<Vec<u8>, Fault> {
        let mut body = Vec::new();
        while let Some(chunk) = self.read_chunk(response, body.len()).await? {
            body.extend(chunk);
        }
        Ok(body)
    }

    async fn read_chunk(
        &self,
        response: &mut Response,
        bytes_read: usize,
    ) -> Result<Option<Vec<u8>>, Fault> {
        match self.wait(response.chunk()).await? {
            Some(chunk) if bytes_read + chunk.len() > self.max_bytes => {
                let message = format!("the response is over the cap of {} bytes", self.max_bytes);
                Err(Fault::permanent(ModelErrorKind::Api, message))
            }
            chunk => Ok(chunk.map(Vec::from)),
        }
    }

    async fn read_error(&self, mut response: Response) -> Fault {
        if response.status().is_redirection() {
            let message = "the server redirects, and a key never follows: set the final base URL";
            return Fault::permanent(ModelErrorKind::Api, message);
        }
        // If the body cannot be read, still report the status.
        let body = self.read_whole(&mut response).await.unwrap_or_default();
        let mut error_body = ErrorBody::from_body(response.status().as_u16(), &body);
        error_body.fallback = self.describe(&response, &body);
        error_body.label = header(&response, "x-amzn-errortype").map(str::to_owned);
        error_body.should_retry = header(&response, "x-should-retry").and_then(|v| v.parse().ok());
        let mut fault = error_body.into_fault(self.question.request.mode);
        fault.wait = retry_after(&response).or(fault.wait);
        fault
    }

    /// Describes an error that has no message of its own. A proxy's HTML page is not quoted, since
    /// it says no more than the status.
    fn describe(&self, response: &Response, body: &[u8]) -> String {
        let reason = match response.status().as_u16() {
            404 => "Not Found (check the base URL's path)",
            _ => response.status().canonical_reason().unwrap_or("error"),
        };
        let text = match (encoding(response), String::from_utf8_lossy(body).trim()) {
            (Some(encoding), _) => format!("{reason}, with a body compressed with {encoding}"),
            (_, "") => reason.to_owned(),
            (_, page) if page.starts_with('<') => format!("{reason}, as an HTML page"),
            (_, text) => text.to_owned(),
        };
        match &self.connection.proxy {
            Some(proxy) => format!("{text} (through the proxy {proxy})"),
            None => text,
        }
    }
}

pub(super) fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// How the body is compressed, if it is.
fn encoding(response: &Response) -> Option<&'static str> {
    let encodings = header(response, "content-encoding")?.to_lowercase();
    ["gzip", "deflate", "br", "zstd"].into_iter().find(|name| encodings.contains(name))
}

/// Whether the response is a single body and not a stream. A server may ignore `stream`, or a proxy
/// may answer in its place.
fn is_one_document(response: &Response) -> bool {
    let content_type = header(response, "content-type").unwrap_or_default();
    content_type.starts_with("application/json") || content_type.starts_with("text/html")
}

fn retry_after(response: &Response) -> Option<Duration> {
    let millis = header(response, "retry-after-ms").and_then(|millis| millis.parse::<f64>().ok());
    millis.and_then(|millis| seconds(millis / 1000.0)).or_else(|| {
        let value = header(response, "retry-after")?;
        match value.parse() {
            Ok(number) => seconds(number),
            Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
        }
    })
}
