//! Builds a model from the caller's settings, the environment and the provider's preset.

use std::sync::Arc;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::connection::Connection;
use super::credentials::{Ambient, Auth, Credentials};
use super::endpoint::Endpoint;
use super::preset::{Preset, UNKNOWN_SERVER_CHARS};
use super::provider::GOOGLE_TOKEN;
use super::secrets::Secrets;
use super::transport::Transport;
use super::{HttpModel, HttpModelBuilder, Shared, config, variable};
use crate::protocol::{ModelError, ModelInfo};
use crate::providers::wire::is_openai_model;

impl HttpModelBuilder {
    /// Builds the model. No request is sent yet.
    ///
    /// # Errors
    ///
    /// [`ModelErrorKind::Config`](crate::ModelErrorKind::Config) for a missing key, region or
    /// project, or a URL or header that is not valid.
    pub fn build(self) -> Result<HttpModel, ModelError> {
        // The name goes into a URL's path, where `.` or `..` would change the path.
        if self.model.contains(char::is_control) || matches!(self.model.as_str(), "." | "..") {
            return Err(config(format!("{:?} cannot be a model's name", self.model)));
        }
        let mut preset = self.provider.preset(&self.model);
        preset.may_drop_input = self.checks_input_tokens.unwrap_or(preset.may_drop_input);
        if self.takes_pdfs == Some(true) && !preset.format.carries_pdfs() {
            return Err(config(format!("the API of `{}` has no place for a PDF", preset.name)));
        }
        // With a project set, Google's own SDK ignores an API key in the environment, since that
        // key is most likely for the Gemini API.
        if matches!(preset.ambient, Some(Ambient::Google))
            && setting(&self.project, preset.project_variables).is_some()
        {
            preset.key_variables = &[GOOGLE_TOKEN];
        }
        let key = self.key(&preset);
        let endpoint = self.endpoint(preset, key.as_ref());
        let base_url = (preset.base_url)(&endpoint)?;
        let credentials = match &self.token_source {
            Some(source) => Credentials::tokens(source.clone()),
            None if key.is_some() || self.api_key.is_some() => Credentials::Fixed,
            None => Credentials::without_a_key(&endpoint)?,
        };
        let mut secrets = Secrets::default();
        secrets.add_url(&base_url);
        let headers = self.headers(&preset, key, &mut secrets)?;
        let connection = Connection::new(&base_url, headers, self.limits.timeout)?;

        // Other servers that speak OpenAI's formats enforce a schema without showing it.
        let is_openai = base_url.host_str().is_some_and(|host| host.ends_with("api.openai.com"));
        if let Some(format) = preset.unknown_server_format.filter(|_| !is_openai) {
            (preset.format, preset.sees_schema) = (format, false);
            if !is_openai_model(&self.model) {
                preset.max_input_chars = UNKNOWN_SERVER_CHARS;
                (preset.sees_images, preset.sees_pdfs) = (None, None);
                preset.reserves_output_cap = false;
            }
        }
        let info = ModelInfo {
            dialect: self.dialect.unwrap_or(preset.dialect),
            modes: self.modes.unwrap_or_else(|| preset.modes.to_vec()),
            sees_schema: self.sees_schema.unwrap_or(preset.sees_schema),
            default_max_output_tokens: preset.max_output_tokens,
            server: base_url.host_str().map(str::to_owned).zip(base_url.port_or_known_default()),
            max_input_chars: self.max_input_chars.unwrap_or(preset.max_input_chars).max(1),
            sees_images: self.takes_images.or(preset.sees_images),
            sees_pdfs: self.takes_pdfs.or(preset.sees_pdfs),
            max_image_bytes: preset.max_image_bytes,
            settings_digest: digest(&self.body_fields),
            reserves_output_cap: preset.reserves_output_cap,
            ..ModelInfo::new(preset.name, self.model)
        };
        let transport = Transport { connection, credentials, secrets, limits: self.limits };
        let (body_fields, learned) = (self.body_fields, Default::default());
        Ok(HttpModel(Arc::new(Shared { info, preset, base_url, body_fields, learned, transport })))
    }

    fn key(&self, preset: &Preset) -> Option<(String, Auth)> {
        match self.api_key.as_deref().map(str::trim) {
            _ if self.token_source.is_some() => None,
            Some("") => None,
            Some(key) => Some((key.to_owned(), preset.auth)),
            None => {
                preset.key_variables.iter().find_map(|&(name, auth)| Some((variable(name)?, auth)))
            }
        }
    }

    fn endpoint(&self, preset: Preset, key: Option<&(String, Auth)>) -> Endpoint {
        Endpoint {
            preset,
            url: setting(&self.base_url, &[preset.url_variable]),
            is_variable: self.base_url.is_none(),
            region: setting(&self.region, preset.region_variables),
            project: setting(&self.project, preset.project_variables),
            has_api_key: matches!(key, Some((_, Auth::Header(_)))),
        }
    }

    /// Builds the default headers, in which a later one replaces an earlier one. The key and the
    /// user's own headers are added to `secrets`.
    fn headers(
        &self,
        preset: &Preset,
        key: Option<(String, Auth)>,
        secrets: &mut Secrets,
    ) -> Result<HeaderMap, ModelError> {
        let mut headers = HeaderMap::new();
        let mut set = |name: &str, value: &str| {
            let name = HeaderName::try_from(name)
                .map_err(|_| config("a header's name has a character that HTTP forbids"))?;
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                config(format!(
                    "the key or value for `{name}` has a line break or control character"
                ))
            })?;
            value.set_sensitive(true);
            headers.try_insert(name, value).map_err(|_| config("too many headers"))
        };
        set("content-type", "application/json")?;
        set("accept-encoding", "identity")?;
        set("user-agent", concat!("llm-extract/", env!("CARGO_PKG_VERSION")))?;
        for (name, value) in preset.headers {
            set(name, value)?;
        }
        for (source, name) in preset.header_variables {
            if let Some(value) = variable(source) {
                set(name, &value)?;
            }
        }
        let key = key.map(|(key, auth)| match auth {
            Auth::Bearer => ("authorization", format!("Bearer {key}")),
            Auth::Header(name) => (name, key),
        });
        let list = preset.header_list_variable.and_then(variable).unwrap_or_default();
        let listed = list.lines().filter_map(|line| line.split_once(':'));
        let listed = listed.map(|(name, value)| (name.trim(), value.trim().to_owned()));
        let given = self.headers.iter().map(|(name, value)| (name.as_str(), value.clone()));
        for (name, value) in key.into_iter().chain(listed).chain(given) {
            set(name, &value)?;
            secrets.add(&value);
        }
        Ok(headers)
    }
}

/// What the program gave, or else the first of these variables that is set.
fn setting(given: &Option<String>, variables: &[&str]) -> Option<String> {
    given.clone().or_else(|| variables.iter().find_map(|name| variable(name)))
}

/// A hash of the user's body fields. The fields themselves are never stored, since one of them may
/// hold a key.
fn digest(body_fields: &[(String, Value)]) -> Option<String> {
    let mut fields = serde_json::to_value(body_fields).ok().filter(|_| !body_fields.is_empty())?;
    // Whether a `Value` sorts its keys depends on the program's other dependencies.
    fields.sort_all_objects();
    Some(format!("{:.32x}", Sha256::digest(fields.to_string())))
}
