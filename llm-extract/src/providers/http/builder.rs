//! The settings of an HTTP model.

use std::error::Error;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::Provider;
use super::credentials::TokenSource;
use super::transport::Limits;
use crate::dialect::Dialect;
use crate::protocol::Mode;

/// The settings of an [`HttpModel`](super::HttpModel).
#[derive(Clone)]
#[must_use]
pub struct HttpModelBuilder {
    pub(super) provider: Provider,
    pub(super) model: String,
    pub(super) api_key: Option<String>,
    pub(super) token_source: Option<TokenSource>,
    pub(super) base_url: Option<String>,
    pub(super) region: Option<String>,
    pub(super) project: Option<String>,
    pub(super) dialect: Option<Dialect>,
    pub(super) modes: Option<Vec<Mode>>,
    pub(super) sees_schema: Option<bool>,
    pub(super) max_input_chars: Option<usize>,
    pub(super) takes_images: Option<bool>,
    pub(super) takes_pdfs: Option<bool>,
    pub(super) checks_input_tokens: Option<bool>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) body_fields: Vec<(String, Value)>,
    pub(super) limits: Limits,
}

// Only the token source is not unwind safe, and a builder never calls it.
impl UnwindSafe for HttpModelBuilder {}
impl RefUnwindSafe for HttpModelBuilder {}

impl HttpModelBuilder {
    pub(super) fn new(provider: Provider, model: String) -> Self {
        Self {
            provider,
            model,
            api_key: None,
            token_source: None,
            base_url: None,
            region: None,
            project: None,
            dialect: None,
            modes: None,
            sees_schema: None,
            max_input_chars: None,
            takes_images: None,
            takes_pdfs: None,
            checks_input_tokens: None,
            headers: Vec::new(),
            body_fields: Vec::new(),
            limits: Limits::default(),
        }
    }

    /// Sets the API key, overriding the provider's environment variable. If it is empty, no key is
    /// sent.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.api_key = Some(key.into());
        self
    }

    /// Sets a function that supplies bearer tokens, for use in place of an API key when tokens
    /// expire.
    ///
    /// It is called before the first request, and again when the server refuses the token. The
    /// refused request is then sent once more. Concurrent calls share one refresh.
    ///
    /// ```no_run
    /// use llm_extract::providers::{HttpModel, Provider};
    ///
    /// let model = HttpModel::builder(Provider::AzureResponses, "my-deployment")
    ///     .token_source(|| async { Ok(std::fs::read_to_string("/run/secrets/token")?) })
    ///     .build()?;
    /// # Ok::<(), llm_extract::ModelError>(())
    /// ```
    pub fn token_source<F, R>(mut self, source: F) -> Self
    where
        F: Fn() -> R + Send + Sync + 'static,
        R: Future<Output = Result<String, Box<dyn Error + Send + Sync>>> + Send + 'static,
    {
        self.token_source = Some(Arc::new(move || Box::pin(source())));
        self
    }

    /// Sets the base URL, overriding the provider's environment variable. Any query string is kept.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Sets Bedrock's region or Vertex AI's location, overriding the environment variable.
    pub fn region(mut self, region: impl Into<String>) -> Self {
        self.region = Some(region.into());
        self
    }

    /// Sets the Google Cloud project for Vertex AI, overriding the environment variable.
    pub fn project(mut self, project: impl Into<String>) -> Self {
        self.project = Some(project.into());
        self
    }

    /// Sets the subset of JSON Schema to send. Use it when the server is a gateway to another
    /// provider's model.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Sets the modes that this model supports, overriding the provider's list. The first one is
    /// the default.
    pub fn modes(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.modes = Some(modes.into_iter().collect());
        self
    }

    /// Whether the server shows a schema to the model. If not, the prompt describes the type too.
    pub fn sees_schema(mut self, sees: bool) -> Self {
        self.sees_schema = Some(sees);
        self
    }

    /// Sets the most characters of a document to send in one request. Lists and long values cut a
    /// longer text into chunks. Raise it for a self-hosted model with a long context: two
    /// characters for each token of context is safe.
    pub fn max_input_chars(mut self, chars: usize) -> Self {
        self.max_input_chars = Some(chars);
        self
    }

    /// Whether images are sent to this model, or refused before any request.
    pub fn takes_images(mut self, takes: bool) -> Self {
        self.takes_images = Some(takes);
        self
    }

    /// Whether PDFs are sent to this model, or refused before any request.
    pub fn takes_pdfs(mut self, takes: bool) -> Self {
        self.takes_pdfs = Some(takes);
        self
    }

    /// Whether a reply fails if the server counted far fewer input tokens than were sent, which
    /// shows that it dropped input. Turn it off for a server whose counts mean something else.
    pub fn checks_input_tokens(mut self, checks: bool) -> Self {
        self.checks_input_tokens = Some(checks);
        self
    }

    /// Adds a header to every request, or replaces one of the provider's.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Merges a field into every request's body: objects are merged, and null removes a field.
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.body_fields.push((name.into(), value.into()));
        self
    }

    /// The longest that one request may take, to the end of its reply. The default is 10 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// The longest wait for the next bytes of a stream. The default is half of
    /// [`timeout`](Self::timeout), and at least 5 minutes.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.limits.idle_timeout = Some(timeout);
        self
    }

    /// How many times a request is resent after a transient fault. The default is 2.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.limits.max_retries = retries;
        self
    }

    /// The wait before the first retry, which then doubles, with jitter. The default is 0.5 s.
    pub fn retry_delay(mut self, delay: Duration) -> Self {
        self.limits.retry_delay = delay;
        self
    }

    /// The longest wait that a server may ask for, as with `Retry-After`. If it asks for more, the
    /// request fails at once. The default is 2 minutes.
    pub fn max_retry_wait(mut self, wait: Duration) -> Self {
        self.limits.max_retry_wait = wait;
        self
    }

    /// The largest response body, or whole stream, that is read. The default is 64 MiB.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }
}

impl fmt::Debug for HttpModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModelBuilder")
            .field("provider", &self.provider)
            .field("model", &self.model)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
