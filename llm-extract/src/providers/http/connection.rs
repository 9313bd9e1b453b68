//! The HTTP client for one server, and what to say when it cannot be reached.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::HeaderMap;
use reqwest::{Client, Url};

use super::config;
use crate::protocol::ModelError;
use crate::providers::wire::{Cut, Fault};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Connection {
    pub client: Client,
    /// The scheme, host and port: the part of a URL that holds no secret.
    pub server: String,
    /// The scheme, host and port of the proxy that the environment names for this server.
    pub proxy: Option<String>,
}

impl Connection {
    pub fn new(base_url: &Url, headers: HeaderMap, timeout: Duration) -> Result<Self, ModelError> {
        let proxy = proxy_for(base_url);
        let mut client = Client::builder();
        if is_loopback(base_url) {
            client = client.no_proxy();
        }
        // A plain HTTP server must be reachable from a container that has no CA certificates.
        if base_url.scheme() == "http"
            && !proxy.as_ref().is_some_and(|url| url.starts_with("https:"))
        {
            client = client.tls_certs_only([]);
        }
        let client = client
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            // Every request is counted, so the client must not retry by itself.
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(timeout)
            .build()
            .map_err(cannot_set_up)?;
        Ok(Self { client, server: base_url.origin().ascii_serialization(), proxy })
    }

    pub fn fault(&self, error: reqwest::Error) -> Fault {
        let error = error.without_url();
        let (server, cause) = (&self.server, root_cause(&error));
        let mut fault = Fault::transient(match &self.proxy {
            Some(proxy) if error.is_connect() => format!(
                "cannot reach {server} through the proxy {proxy} ({cause}): check HTTPS_PROXY, \
                 HTTP_PROXY, ALL_PROXY and NO_PROXY"
            ),
            None if error.is_connect() => {
                format!(
                    "cannot reach {server} ({cause}): check the base URL, and that the server is up"
                )
            }
            _ if error.is_timeout() => {
                format!("the request to {server} timed out: raise the time-out, or send less")
            }
            _ => format!("the connection to {server} broke ({cause})"),
        });
        let cut = if error.is_timeout() { Cut::TimedOut } else { Cut::Broke };
        fault.cut = (!error.is_connect()).then_some(cut);
        fault
    }
}

pub(super) fn cannot_set_up(error: reqwest::Error) -> ModelError {
    config(format!("cannot set up the HTTP client: {}", root_cause(&error)))
}

/// The innermost error's text. The outer ones say only that a request failed.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.last().unwrap_or(error).to_string()
}

/// Loopback addresses bypass any proxy, since the proxy would take `localhost` to mean itself.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host.parse().map_or(host == "localhost", |ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

/// The proxy that the client will use for `url`, for error messages.
fn proxy_for(url: &Url) -> Option<String> {
    let server = url.origin().ascii_serialization().parse().ok().filter(|_| !is_loopback(url))?;
    let proxy = Matcher::from_env().intercept(&server)?;
    Some(proxy.uri().to_string().trim_end_matches('/').to_owned())
}
