//! Where each API is: its base URL, and the path below it that requests go to.

use std::net::Ipv6Addr;

use reqwest::Url;

use super::preset::Preset;
use super::{config, variable};
use crate::protocol::ModelError;
use crate::providers::wire::Question;

/// The settings, from the program or the environment, that locate a provider's API.
pub(super) struct Endpoint {
    pub preset: Preset,
    pub url: Option<String>,
    /// Whether `url` came from the provider's environment variable, and not from the program.
    pub is_variable: bool,
    pub region: Option<String>,
    pub project: Option<String>,
    /// Whether requests carry an API key in a header of its own, and no token.
    pub has_api_key: bool,
}

impl Endpoint {
    /// The URL as it is given, or else the default.
    pub fn url(&self) -> Result<Url, ModelError> {
        let url = self.url.as_deref().or(self.preset.default_url);
        self.parse(url.ok_or_else(|| self.lacks("an endpoint", &[self.preset.url_variable]))?)
    }

    /// The region, which becomes part of a host's name.
    pub fn region(&self) -> Result<&str, ModelError> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        match self.region.as_deref() {
            Some(region) if !region.is_empty() && region.bytes().all(is_plain) => Ok(region),
            Some(region) => Err(config(format!("{region:?} is not the name of a region"))),
            None => Err(self.lacks("a region", self.preset.region_variables)),
        }
    }

    fn parse(&self, text: &str) -> Result<Url, ModelError> {
        let origin = if self.is_variable { self.preset.url_variable } else { "the base URL" };
        // The error does not quote the URL, since it may contain a password.
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| {
            config(format!("{origin} must be a URL that starts with http:// or https://"))
        })
    }

    fn lacks(&self, what: &str, variables: &[&str]) -> ModelError {
        config(format!("`{}` needs {what}: set {}", self.preset.name, variables.join(" or ")))
    }
}

/// Adds `/openai/v1`, which Azure's endpoints lack. A path that the program gave is kept, since it
/// may lead to a gateway.
pub(super) fn azure_base(endpoint: &Endpoint) -> Result<Url, ModelError> {
    let url = endpoint.url()?;
    let is_whole = url.path().contains("/openai/") || !endpoint.is_variable && url.path() != "/";
    Ok(if is_whole { url } else { join(url, &["openai", "v1"]) })
}

/// Reads `OLLAMA_HOST` as Ollama does. It may lack the scheme, the host or the port.
pub(super) fn ollama_base(endpoint: &Endpoint) -> Result<Url, ModelError> {
    let mut url = match endpoint.url.as_deref().map(|host| host.trim_matches(['"', '\'', ' '])) {
        None => endpoint.url()?,
        Some(url) if url.contains("://") || url.contains('@') => endpoint.parse(url)?,
        Some(address) => {
            let (host, path) = address.split_once('/').unwrap_or((address, ""));
            let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']'));
            endpoint.parse(&match host {
                "ollama.com" | "ollama.com:443" => format!("https://ollama.com/{path}"),
                _ if host.parse::<Ipv6Addr>().is_ok() => format!("http://[{host}]:11434/{path}"),
                _ if host.starts_with(':') => format!("http://127.0.0.1{host}/{path}"),
                _ if has_port => format!("http://{host}/{path}"),
                _ => format!("http://{host}:11434/{path}"),
            })?
        }
    };
    // A URL that was written for another client may end in `/v1` or `/api`. We need the server's
    // root.
    let path = url.path().trim_end_matches('/');
    let root = path.strip_suffix("/v1").or(path.strip_suffix("/api")).unwrap_or(path).to_owned();
    url.set_path(&root);
    Ok(url)
}

/// The domains of AWS's other partitions, by the start of their regions' names.
const AWS_PARTITIONS: [(&str, &str); 6] = [
    ("cn-", "amazonaws.com.cn"),
    ("eusc-", "amazonaws.eu"),
    ("us-iso-", "c2s.ic.gov"),
    ("us-isob-", "sc2s.sgov.gov"),
    ("us-isof-", "csp.hci.ic.gov"),
    ("eu-isoe-", "cloud.adc-e.uk"),
];

pub(super) fn bedrock_base(endpoint: &Endpoint) -> Result<Url, ModelError> {
    if endpoint.url.is_some() {
        return endpoint.url();
    }
    let region = endpoint.region()?;
    let partition = AWS_PARTITIONS.iter().find(|(start, _)| region.starts_with(start));
    let domain = partition.map_or("amazonaws.com", |(_, domain)| domain);
    let fips = variable("AWS_USE_FIPS_ENDPOINT").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let service = if fips { "bedrock-runtime-fips" } else { "bedrock-runtime" };
    endpoint.parse(&format!("https://{service}.{region}.{domain}"))
}

pub(super) fn vertex_base(endpoint: &Endpoint) -> Result<Url, ModelError> {
    let location = if endpoint.region.is_some() { endpoint.region()? } else { "global" };
    let url = match (&endpoint.url, location) {
        (Some(_), _) => endpoint.url(),
        (_, "global") => endpoint.parse("https://aiplatform.googleapis.com"),
        (_, "us" | "eu") => {
            endpoint.parse(&format!("https://aiplatform.{location}.rep.googleapis.com"))
        }
        _ => endpoint.parse(&format!("https://{location}-aiplatform.googleapis.com")),
    }?;
    match &endpoint.project {
        _ if url.path().contains("/projects/") => Ok(url),
        Some(project) => {
            Ok(join(versioned(url, "v1"), &["projects", project, "locations", location]))
        }
        // An API key already belongs to a project, so the URL need not name one.
        None if endpoint.has_api_key => Ok(versioned(url, "v1")),
        None => Err(endpoint.lacks("a project", endpoint.preset.project_variables)),
    }
}

pub(super) fn chat(base: Url, _: &Question<'_>) -> Url {
    join(base, &["chat", "completions"])
}

pub(super) fn responses(base: Url, _: &Question<'_>) -> Url {
    join(base, &["responses"])
}

pub(super) fn ollama(base: Url, _: &Question<'_>) -> Url {
    join(base, &["api", "chat"])
}

pub(super) fn messages(base: Url, _: &Question<'_>) -> Url {
    join(versioned(base, "v1"), &["messages"])
}

/// Uses `v1beta`, because `v1` lacks aliases such as `gemini-pro-latest`.
pub(super) fn gemini(base: Url, question: &Question<'_>) -> Url {
    generate_content(versioned(base, "v1beta"), question)
}

pub(super) fn vertex_gemini(base: Url, question: &Question<'_>) -> Url {
    generate_content(join(base, &["publishers", "google"]), question)
}

fn generate_content(base: Url, question: &Question<'_>) -> Url {
    let model = question.model.strip_prefix("models/").unwrap_or(question.model);
    let method = if question.stream { "streamGenerateContent" } else { "generateContent" };
    let mut url = join(base, &["models", &format!("{model}:{method}")]);
    if question.stream {
        url.query_pairs_mut().append_pair("alt", "sse");
    }
    url
}

pub(super) fn vertex_claude(base: Url, question: &Question<'_>) -> Url {
    let method = if question.stream { "streamRawPredict" } else { "rawPredict" };
    join(base, &["publishers", "anthropic", "models", &format!("{}:{method}", question.model)])
}

/// AWS percent-encodes reserved characters in a model's id, such as the colon in `v1:0`.
pub(super) fn converse(mut base: Url, question: &Question<'_>) -> Url {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let model: String = question.model.bytes().map(encode).collect();
    let method = if question.stream { "converse-stream" } else { "converse" };
    base.set_path(&format!("{}/model/{model}/{method}", base.path().trim_end_matches('/')));
    base
}

/// Appends path segments, each percent-encoded.
pub(super) fn join(mut base: Url, segments: &[&str]) -> Url {
    if let Ok(mut path) = base.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    base
}

/// Appends the API's `version`, unless the base URL ends in one.
pub(super) fn versioned(base: Url, version: &str) -> Url {
    let last = base.path().trim_end_matches('/').rsplit('/').next();
    let has_version = matches!(last, Some("v1" | "v1beta" | "v1beta1" | "v1alpha"));
    if has_version { base } else { join(base, &[version]) }
}

#[cfg(test)]
mod tests {
    use super::super::Provider::*;
    use super::*;

    #[test]
    fn what_is_given_becomes_a_base_url() {
        let vertex =
            |host, place| format!("https://{host}.googleapis.com/v1/projects/p/locations/{place}");
        for (provider, url, region, expected) in [
            (Ollama, Some("box"), None, "http://box:11434/"),
            (Ollama, Some("'box:1'"), None, "http://box:1/"),
            (Ollama, Some(":1"), None, "http://127.0.0.1:1/"),
            (Ollama, Some("box/llm/"), None, "http://box:11434/llm"),
            (Ollama, Some("[::1]"), None, "http://[::1]:11434/"),
            (Ollama, Some("::1"), None, "http://[::1]:11434/"),
            (Ollama, Some("ollama.com"), None, "https://ollama.com/"),
            (Ollama, Some("https://box/api"), None, "https://box/"),
            (Ollama, Some("http://box:1/v1/?a=b"), None, "http://box:1/?a=b"),
            (Azure, Some("https://a.example/"), None, "https://a.example/openai/v1"),
            (Azure, Some("https://a.example/openai/v1"), None, "https://a.example/openai/v1"),
            (Azure, Some("https://a.example/gateway"), None, "https://a.example/gateway"),
            (Bedrock, None, Some("eu-west-1"), "https://bedrock-runtime.eu-west-1.amazonaws.com/"),
            (Bedrock, None, Some("a.example/"), r#""a.example/" is not the name of a region"#),
            (Bedrock, None, None, "`bedrock` needs a region: set AWS_REGION or AWS_DEFAULT_REGION"),
            (Vertex, None, None, &vertex("aiplatform", "global")),
            (Vertex, None, Some("eu"), &vertex("aiplatform.eu.rep", "eu")),
            (VertexAnthropic, None, Some("us-east5"), &vertex("us-east5-aiplatform", "us-east5")),
        ] {
            let endpoint = Endpoint {
                preset: provider.preset(""),
                url: url.map(str::to_owned),
                is_variable: false,
                region: region.map(str::to_owned),
                project: Some("p".to_owned()),
                has_api_key: false,
            };
            let base = (endpoint.preset.base_url)(&endpoint);
            assert_eq!(base.map_or_else(|error| error.message, String::from), expected);
        }
    }
}
