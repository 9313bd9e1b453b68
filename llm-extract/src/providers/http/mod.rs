//! Models behind an HTTP API: a wire format, an endpoint and credentials, over one transport.

mod builder;
mod connection;
mod credentials;
mod endpoint;
mod jobs;
mod preset;
mod provider;
mod quota;
mod receive;
mod secrets;
mod setup;
mod transport;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

pub use builder::HttpModelBuilder;
pub use provider::Provider;

use super::wire::{Extra, Extras, Learned, Question};
use super::{BatchApi, Model, ReplyFuture, config};
use crate::protocol::{ModelError, ModelErrorKind, ModelInfo, Part, Reply, Request};
use preset::Preset;
use receive::OnText;
use transport::{Call, Transport};

/// A hosted or self-hosted model. Clones share their connections.
///
/// ```no_run
/// use llm_extract::providers::{HttpModel, Provider};
///
/// let model = HttpModel::builder(Provider::OpenAi, "gpt-6-luna")
///     .timeout(std::time::Duration::from_secs(60))
///     .body_field("service_tier", "flex")
///     .build()?;
/// # Ok::<(), llm_extract::ModelError>(())
/// ```
#[derive(Clone)]
pub struct HttpModel(Arc<Shared>);

struct Shared {
    info: ModelInfo,
    preset: Preset,
    base_url: reqwest::Url,
    body_fields: Vec<(String, Value)>,
    learned: Learned,
    transport: Transport,
}

impl HttpModel {
    /// Returns a builder for `model`. Any setting that you leave out comes from the provider's
    /// environment variables.
    pub fn builder(provider: Provider, model: impl Into<String>) -> HttpModelBuilder {
        HttpModelBuilder::new(provider, model.into())
    }
}

impl Shared {
    async fn ask(
        &self,
        request: &Request,
        on_text: Option<OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        self.check_input(request)?;
        let stream = on_text.is_some();
        self.transport.send(|withheld| self.write(request, stream, withheld), on_text).await
    }

    fn write<'a>(
        &'a self,
        request: &'a Request,
        stream: bool,
        withheld: Vec<Extra>,
    ) -> Result<Call<'a>, ModelError> {
        let question = self.question(request, stream, withheld);
        let body = question.write(&self.body_fields)?;
        Ok(Call { url: (self.preset.route)(self.base_url.clone(), &question), body, question })
    }

    fn question<'a>(
        &'a self,
        request: &'a Request,
        stream: bool,
        withheld: Vec<Extra>,
    ) -> Question<'a> {
        Question {
            format: self.preset.format,
            request,
            model: &self.info.name,
            temperature: request.temperature.or(self.preset.self_hosted.then_some(0.0)),
            stream,
            checks_input: self.preset.may_drop_input,
            is_deployment: self.preset.names_deployments,
            learned: &self.learned,
            withheld,
            sent: Extras::default(),
        }
    }

    /// Refuses a file that the provider would refuse, or would read only in part.
    fn check_input(&self, request: &Request) -> Result<(), ModelError> {
        let refuse = |what: String| {
            let message = format!(
                "`{}` cannot take {what}: send the document's text, or use another provider or model",
                self.info.provider
            );
            Err(ModelError::new(ModelErrorKind::UnsupportedInput, message))
        };
        let check_size = |what: &str, data: &[u8], limit: Option<usize>| match limit {
            Some(limit) if data.len() > limit => refuse(format!(
                "{what} of {} bytes, which is over its limit of {limit}",
                data.len()
            )),
            _ => Ok(()),
        };
        let Self { info, preset, .. } = self;
        let mut parts = request.messages.iter().flat_map(|message| &message.parts);
        parts.try_for_each(|part| match part {
            Part::Text(_) => Ok(()),
            Part::Pdf(_) if info.sees_pdfs == Some(false) => refuse("a PDF".to_owned()),
            Part::Pdf(data) => check_size("a PDF", data, preset.max_pdf_bytes),
            Part::Image { media_type, .. }
                if info.sees_images == Some(false) || !(preset.takes_image_type)(media_type) =>
            {
                refuse(format!("an image of type `{media_type}`"))
            }
            Part::Image { data, .. } => check_size("an image", data, info.max_image_bytes),
        })
    }
}

impl Model for HttpModel {
    fn info(&self) -> ModelInfo {
        self.0.info.clone()
    }

    fn generate<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(self.0.ask(request, None))
    }

    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ReplyFuture<'a> {
        Box::pin(self.0.ask(request, Some(on_text)))
    }

    fn batch_api(&self) -> Option<BatchApi> {
        jobs::api(&self.0)
    }
}

/// Reads an environment variable, and treats an empty one as unset. It is trimmed, since a `.env`
/// file saved on Windows leaves a carriage return.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

// Headers, body fields and the rest of the URL are left out: any of them may hold a key.
impl fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModel")
            .field("info", &self.0.info)
            .field("server", &self.0.transport.connection.server)
            .finish_non_exhaustive()
    }
}
