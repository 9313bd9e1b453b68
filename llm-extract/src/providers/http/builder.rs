//! Sets up a model from the caller's settings, the environment and the provider's defaults.

use std::fmt;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::provider::{Auth, Preset};
use super::transport::{Limits, Transport};
use super::{HttpModel, Provider};
use crate::dialect::Dialect;
use crate::protocol::{ModelError, ModelErrorKind, ModelInfo};

/// The settings of an [`HttpModel`].
#[derive(Clone)]
#[must_use]
pub struct HttpModelBuilder {
    provider: Provider,
    model: String,
    api_key: Option<String>,
    base_url: Option<String>,
    dialect: Option<Dialect>,
    headers: Vec<(String, String)>,
    extra_fields: Vec<(String, Value)>,
    limits: Limits,
}

impl HttpModelBuilder {
    pub(super) fn new(provider: Provider, model: String) -> Self {
        Self {
            provider,
            model,
            api_key: None,
            base_url: None,
            dialect: None,
            headers: Vec::new(),
            extra_fields: Vec::new(),
            limits: Limits::default(),
        }
    }

    /// The key, in place of the provider's variable. An empty one sends no key.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.api_key = Some(key.into());
        self
    }

    /// The base URL, in place of the provider's variable. A query in it is kept.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// The subset of JSON Schema to send, for a gateway to another provider's model.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Adds a header to every request, or replaces one of the provider's.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Merges a field into every request's body: objects are merged, and null removes a field.
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extra_fields.push((name.into(), value.into()));
        self
    }

    /// The longest that one request may take, to the end of its reply. The default is 10 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// How often a request is resent after a passing fault. The default is 2.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.limits.max_retries = retries;
        self
    }

    /// The wait before the first retry, which then doubles, with jitter. The default is 0.5 s.
    pub fn retry_delay(mut self, delay: Duration) -> Self {
        self.limits.retry_delay = delay;
        self
    }

    /// The longest wait that a server may ask for. If it asks for more, the request fails at
    /// once. The default is 2 minutes.
    pub fn max_retry_wait(mut self, wait: Duration) -> Self {
        self.limits.max_retry_wait = wait;
        self
    }

    /// The largest response body, or whole stream, that is read. The default is 64 MiB.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.limits.max_response_bytes = bytes;
        self
    }

    /// The model. Nothing is sent yet.
    ///
    /// # Errors
    ///
    /// [`ModelErrorKind::Config`] for a missing key, or a URL or header that is not valid.
    pub fn build(self) -> Result<HttpModel, ModelError> {
        let preset = self.provider.preset();
        if self.model.contains(char::is_control) {
            return Err(config(format!(
                "the model's name {:?} has a control character",
                self.model
            )));
        }
        let base_url = self.resolve_url(&preset)?;
        let key = self.resolve_key(&preset)?;
        let headers = self.resolve_headers(&preset, key.as_ref())?;

        let mut info = ModelInfo::new(preset.name, self.model);
        info.dialect = self.dialect.unwrap_or(preset.dialect);
        info.modes = preset.modes.to_vec();
        info.default_max_output_tokens = preset.max_output_tokens;
        // Other servers that speak OpenAI's format enforce a schema without showing it.
        let is_stand_in =
            self.provider == Provider::OpenAi && base_url.host_str() != Some("api.openai.com");
        info.sees_schema = preset.sees_schema && !is_stand_in;

        let secrets = key.map(|(key, _)| key).into_iter();
        let secrets = secrets.chain(self.headers.into_iter().map(|(_, value)| value));
        let transport = Transport::new(&base_url, headers, secrets, self.limits)?;
        Ok(HttpModel { info, preset, base_url, extra_fields: self.extra_fields, transport })
    }

    fn resolve_url(&self, preset: &Preset) -> Result<Url, ModelError> {
        let name = preset.url_variable;
        let (text, origin) = match (&self.base_url, variable(name), preset.default_url) {
            (Some(url), ..) => (url.clone(), "the base URL"),
            (_, Some(value), _) => ((preset.complete_url)(&value), name),
            (.., Some(url)) => (url.to_owned(), "the default URL"),
            _ => return Err(config(format!("`{}` needs an endpoint: set {name}", preset.name))),
        };
        // The text is not repeated, as it may hold a password.
        match Url::parse(&text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
            _ => {
                Err(config(format!("{origin} must be a URL that starts with http:// or https://")))
            }
        }
    }

    fn resolve_key(&self, preset: &Preset) -> Result<Option<(String, Auth)>, ModelError> {
        let mut variables = preset.key_variables.iter();
        if let Some(key) = self.api_key.as_deref().map(str::trim) {
            let auth = variables.next().filter(|_| !key.is_empty());
            return Ok(auth.map(|&(_, auth)| (key.to_owned(), auth)));
        }
        let key = variables.find_map(|&(name, auth)| Some((variable(name)?, auth)));
        if key.is_none() && !preset.self_hosted {
            let names: Vec<_> = preset.key_variables.iter().map(|&(name, _)| name).collect();
            let names = names.join(" or ");
            return Err(config(format!("`{}` needs a key: set {names}", preset.name)));
        }
        Ok(key)
    }

    fn resolve_headers(
        &self,
        preset: &Preset,
        key: Option<&(String, Auth)>,
    ) -> Result<HeaderMap, ModelError> {
        let mut headers = HeaderMap::new();
        let mut set = |name: &str, value: &str| {
            let name = HeaderName::try_from(name)
                .map_err(|_| config("a header's name has a character that HTTP forbids".into()))?;
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                config(format!(
                    "the key or value for `{name}` has a line break or control character"
                ))
            })?;
            value.set_sensitive(true);
            headers.try_insert(name, value).map_err(|_| config("too many headers".into()))
        };
        set("content-type", "application/json")?;
        set("user-agent", concat!("llm-extract/", env!("CARGO_PKG_VERSION")))?;
        match key {
            Some((key, Auth::Bearer)) => set("authorization", &format!("Bearer {key}"))?,
            Some((key, Auth::Header(name))) => set(name, key)?,
            None => None,
        };
        for (name, value) in preset.headers {
            set(name, value)?;
        }
        for (source, name) in preset.header_variables {
            if let Some(value) = variable(source) {
                set(name, &value)?;
            }
        }
        for (name, value) in &self.headers {
            set(name, value)?;
        }
        Ok(headers)
    }
}

/// Trimmed, since a `.env` file saved on Windows leaves a carriage return. Empty means unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn config(message: String) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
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
