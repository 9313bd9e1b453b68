//! Reads a response, whole or as server-sent events, within the cap on its size.

use std::time::SystemTime;

use futures_util::StreamExt;
use reqwest::Response;
use serde_json::Value;
use sse_stream::SseByteStream;

use crate::protocol::{Mode, ModelErrorKind, Reply};
use crate::providers::cause::root_cause;
use crate::providers::wire::{Draft, Fault, Format, seconds};

/// How much of a stream's end is kept, to look for an error that is not an event.
const TAIL_BYTES: usize = 8 << 10;

pub(super) type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

pub(super) struct Receiver<'a> {
    pub format: &'static dyn Format,
    pub mode: Mode,
    pub server: &'a str,
    pub max_bytes: usize,
}

impl Receiver<'_> {
    pub async fn receive(
        &self,
        mut response: Response,
        mut on_text: Option<OnText<'_>>,
    ) -> Result<Reply, Fault> {
        if !response.status().is_success() {
            // The status stands even if its body is lost.
            let body = self.read_whole(&mut response).await.unwrap_or_default();
            return Err(self.refusal(&response, &body));
        }

        let mut draft = Draft::default();
        let mut shown = 0;
        let outcome = match &mut on_text {
            Some(on_text) if !is_one_document(&response) => {
                let show = |draft: &Draft| show_rest(draft.settled(self.mode), &mut shown, on_text);
                self.read_events(response, &mut draft, show).await
            }
            _ => {
                let body = self.read_whole(&mut response).await?;
                self.format.read_body(&body, self.mode, &mut draft)
            }
        };
        match outcome {
            Err(fault) if draft.has_output() => return Err(fault.after_generating(draft.usage)),
            outcome => outcome?,
        }
        let is_answer = draft.refusal.is_empty();
        let reply = draft.into_reply(self.mode)?;
        if let Some(on_text) = on_text.filter(|_| is_answer) {
            show_rest(&reply.text, &mut shown, on_text);
        }
        Ok(reply)
    }

    fn refusal(&self, response: &Response, body: &[u8]) -> Fault {
        let status = response.status();
        let reason = match status.as_u16() {
            300..400 => {
                let message =
                    "the server redirects, and a key never follows: set the final base URL";
                return Fault::lasting(ModelErrorKind::Api, message);
            }
            404 => "Not Found (check the base URL's path)",
            _ => status.canonical_reason().unwrap_or("error"),
        };
        let fallback = match String::from_utf8_lossy(body).trim() {
            "" => reason.to_owned(),
            page if page.starts_with('<') => format!("{reason}, as an HTML page"),
            text => text.to_owned(),
        };
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let number = |name| header(name)?.parse::<f64>().ok();
        let retry = header("x-should-retry").and_then(|value| value.parse().ok());
        let fault = Fault::from_body(status.as_u16(), retry, body, fallback, self.mode);
        let date = header("retry-after").and_then(|date| httpdate::parse_http_date(date).ok());
        let wait = number("retry-after-ms")
            .and_then(|millis| seconds(millis / 1000.0))
            .or_else(|| seconds(number("retry-after")?))
            .or_else(|| date?.duration_since(SystemTime::now()).ok());
        Fault { wait: wait.or(fault.wait), ..fault }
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
        match response.chunk().await.map_err(|error| broken(error, self.server))? {
            Some(chunk) if bytes_read + chunk.len() > self.max_bytes => {
                let message = format!("the response is over the cap of {} bytes", self.max_bytes);
                Err(Fault::lasting(ModelErrorKind::Api, message))
            }
            chunk => Ok(chunk.map(Vec::from)),
        }
    }

    async fn read_events(
        &self,
        response: Response,
        draft: &mut Draft,
        mut show: impl FnMut(&Draft),
    ) -> Result<(), Fault> {
        let mut source =
            Source { response, bytes_read: 0, tail: Vec::new(), fault: None, ended: false };
        {
            let chunks = futures_util::stream::unfold(&mut source, |source| async move {
                Some((source.next(self).await?, source))
            });
            let chunks = chunks.map(|chunk| Ok::<_, std::io::Error>(std::io::Cursor::new(chunk)));
            let mut events = SseByteStream::new(chunks.boxed());
            while !draft.closed
                && let Some(Ok(event)) = events.next().await
            {
                match event.data.as_deref().unwrap_or_default().trim() {
                    "" => {}
                    // OpenAI's end marker, which gateways add to the other formats too.
                    "[DONE]" => draft.closed = true,
                    data => self.format.read_event(data, self.mode, draft)?,
                }
                show(draft);
            }
        }
        match (bare_error(&source.tail), source.fault) {
            (Some(error), _) => Err(Fault::from_error(&error, self.mode)),
            _ if draft.closed || draft.ending.is_some() => Ok(()),
            (_, Some(fault)) => Err(fault),
            _ => Err(Fault::passing("the stream ended before the reply did")),
        }
    }
}

/// The bytes of a stream, and how they ended.
struct Source {
    response: Response,
    bytes_read: usize,
    tail: Vec<u8>,
    fault: Option<Fault>,
    ended: bool,
}

impl Source {
    async fn next(&mut self, receiver: &Receiver<'_>) -> Option<Vec<u8>> {
        if self.ended {
            return None;
        }
        let chunk = receiver.read_chunk(&mut self.response, self.bytes_read).await;
        let Some(chunk) = chunk.map_err(|fault| self.fault = Some(fault)).ok()? else {
            self.ended = true;
            // A blank line ends a last event that the server left open.
            return Some(b"\n\n".to_vec());
        };
        self.bytes_read += chunk.len();
        self.tail.extend_from_slice(&chunk);
        if self.tail.len() > 2 * TAIL_BYTES {
            self.tail.drain(..self.tail.len() - TAIL_BYTES);
        }
        Some(chunk)
    }
}

pub(super) fn broken(error: reqwest::Error, server: &str) -> Fault {
    let error = error.without_url();
    let cause = root_cause(&error);
    Fault::passing(if error.is_connect() {
        format!("cannot reach {server} ({cause}): check the base URL, and that the server is up")
    } else if error.is_timeout() {
        format!("the request to {server} timed out: raise the time-out, or send less")
    } else {
        format!("the connection to {server} broke ({cause})")
    })
}

/// A server may ignore `stream`, and a proxy may answer in its place.
fn is_one_document(response: &Response) -> bool {
    let content_type = response.headers().get("content-type").and_then(|v| v.to_str().ok());
    content_type.is_some_and(|t| t.starts_with("application/json") || t.starts_with("text/html"))
}

/// Gemini can end a stream with an error as plain JSON, which an SSE reader skips.
fn bare_error(tail: &[u8]) -> Option<Value> {
    let start = memchr::memmem::rfind(tail, b"\n{").unwrap_or(0);
    let mut json: Value = serde_json::from_slice(&tail[start..]).ok()?;
    json.get_mut("error").map(Value::take)
}

fn show_rest(text: &str, shown: &mut usize, on_text: OnText<'_>) {
    if let Some(rest) = text.get(*shown..).filter(|rest| !rest.is_empty()) {
        on_text(rest);
        *shown = text.len();
    }
}
