//! Authenticates a request with an API key, an expiring token or a signature.

#[cfg(feature = "aws")]
mod aws;
#[cfg(feature = "google")]
mod google;

use std::error::Error;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::Request;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use tokio::sync::Mutex;

use super::config;
use super::endpoint::Endpoint;
use crate::protocol::ModelError;

pub(super) type BoxError = Box<dyn Error + Send + Sync>;
pub(super) type TokenSource =
    Arc<dyn Fn() -> BoxFuture<'static, Result<String, BoxError>> + Send + Sync>;

/// How a key is sent.
#[derive(Clone, Copy)]
pub(super) enum Auth {
    Bearer,
    Header(&'static str),
}

/// A cloud with its own default chain of credential sources.
#[derive(Clone, Copy)]
pub(super) enum Ambient {
    Aws,
    Google,
}

pub(super) enum Credentials {
    /// The key is already in the client's default headers, or no key is needed.
    Fixed,
    Tokens {
        source: TokenSource,
        current: Mutex<Option<String>>,
    },
    #[cfg(feature = "aws")]
    Signed(aws::Signer),
}

impl Credentials {
    pub fn tokens(source: TokenSource) -> Self {
        Self::Tokens { source, current: Mutex::default() }
    }

    /// The credentials to use when no key is given. Nothing is looked up until the first request.
    pub fn without_a_key(endpoint: &Endpoint) -> Result<Self, ModelError> {
        let advice = match endpoint.preset.ambient {
            None if endpoint.preset.self_hosted => return Ok(Self::Fixed),
            None => "",
            #[cfg(feature = "aws")]
            Some(Ambient::Aws) => return Ok(Self::Signed(aws::Signer::new(endpoint.region()?)?)),
            #[cfg(not(feature = "aws"))]
            Some(Ambient::Aws) => ", or build with the `aws` feature to use AWS's credentials",
            #[cfg(feature = "google")]
            Some(Ambient::Google) => return Ok(Self::tokens(google::tokens())),
            #[cfg(not(feature = "google"))]
            Some(Ambient::Google) => {
                ", or build with the `google` feature to use Google's credentials"
            }
        };
        let names: Vec<_> = endpoint.preset.key_variables.iter().map(|&(name, _)| name).collect();
        Err(config(format!(
            "`{}` needs a key: set {}{advice}",
            endpoint.preset.name,
            names.join(" or ")
        )))
    }

    pub fn can_refresh(&self) -> bool {
        matches!(self, Self::Tokens { .. })
    }

    /// Authorizes `request`, with any token but the `refused` one. Returns the token that it used.
    pub async fn authorize(
        &self,
        request: &mut Request,
        refused: Option<&str>,
    ) -> Result<Option<String>, BoxError> {
        match self {
            Self::Fixed => Ok(None),
            Self::Tokens { source, current } => {
                // Hold the lock while fetching a token, so that concurrent calls share one refresh.
                let mut current = current.lock().await;
                let token = match current.take().filter(|token| Some(token.as_str()) != refused) {
                    Some(token) => token,
                    None => source().await?.trim().to_owned(),
                };
                let mut header = HeaderValue::try_from(format!("Bearer {token}"))
                    .map_err(|_| "the token has a line break or control character")?;
                header.set_sensitive(true);
                request.headers_mut().insert(AUTHORIZATION, header);
                *current = Some(token.clone());
                Ok(Some(token))
            }
            #[cfg(feature = "aws")]
            Self::Signed(signer) => signer.sign(request).await,
        }
    }
}
