//! Models behind an HTTP API: a wire format, an endpoint and credentials, over one transport.

mod builder;
mod endpoint;
mod provider;
mod receive;
mod transport;

use std::fmt;

use serde_json::Value;

pub use builder::HttpModelBuilder;
pub use provider::Provider;

use super::{Model, ReplyFuture};
use crate::protocol::{ModelError, ModelErrorKind, ModelInfo, Part, Reply, Request};
use provider::Preset;
use receive::OnText;
use transport::{Call, Transport};

/// A hosted or self-hosted model. Clones share their connections.
///
/// ```no_run
/// use llm_extract::providers::{HttpModel, Provider};
///
/// let model = HttpModel::builder(Provider::OpenAi, "gpt-6-luna")
///     .timeout(std::time::Duration::from_secs(60))
///     .body_field("reasoning_effort", "low")
///     .build()?;
/// # Ok::<(), llm_extract::ModelError>(())
/// ```
#[derive(Clone)]
pub struct HttpModel {
    info: ModelInfo,
    preset: Preset,
    base_url: reqwest::Url,
    extra_fields: Vec<(String, Value)>,
    transport: Transport,
}

impl HttpModel {
    /// Starts to set up `model`. What is not set comes from the provider's variables.
    pub fn builder(provider: Provider, model: impl Into<String>) -> HttpModelBuilder {
        HttpModelBuilder::new(provider, model.into())
    }

    async fn ask(
        &self,
        request: &Request,
        on_text: Option<OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        self.check_input(request)?;
        let format = self.preset.format;
        let stream = on_text.is_some();
        let temperature = request.temperature.or(self.preset.self_hosted.then_some(0.0));
        let question =
            super::wire::Question { request, model: &self.info.name, temperature, stream };

        let mut body = format.body(&question);
        for (name, value) in &self.extra_fields {
            body.merge(name, value);
        }
        let call = Call {
            url: (self.preset.route)(self.base_url.clone(), &question),
            body: body.into_bytes(request.schema.as_ref())?,
            format,
            mode: request.mode,
        };
        self.transport.send(call, on_text).await
    }

    fn check_input(&self, request: &Request) -> Result<(), ModelError> {
        let refuse = |what: &str| {
            let message = format!(
                "`{}` cannot take {what}: send the document's text, or use another provider",
                self.info.provider
            );
            Err(ModelError::new(ModelErrorKind::UnsupportedInput, message))
        };
        let mut parts = request.messages.iter().flat_map(|message| &message.parts);
        parts.try_for_each(|part| match part {
            Part::Pdf(_) if !self.preset.takes_pdf => refuse("a PDF"),
            Part::Image { media_type, .. } if !(self.preset.takes_image)(media_type) => {
                refuse(&format!("an image of type `{media_type}`"))
            }
            _ => Ok(()),
        })
    }
}

impl Model for HttpModel {
    fn info(&self) -> ModelInfo {
        self.info.clone()
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(self.ask(request, None))
    }

    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ReplyFuture<'a> {
        Box::pin(self.ask(request, Some(on_text)))
    }
}

// Headers, body fields and the rest of the URL are left out: any of them may hold a key.
impl fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModel")
            .field("info", &self.info)
            .field("server", &self.base_url.origin().ascii_serialization())
            .finish_non_exhaustive()
    }
}
