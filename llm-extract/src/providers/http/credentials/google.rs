//! Tokens from Google's usual sources, through `gcp_auth`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gcp_auth::{CustomServiceAccount, TokenProvider};
use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{BoxError, TokenSource};
use crate::providers::http::connection::Connection;

const FILE_VARIABLE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const TOKEN_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn tokens() -> TokenSource {
    let source = Arc::new(OnceCell::new());
    Arc::new(move || {
        let source = source.clone();
        Box::pin(async move {
            match source.get_or_try_init(Source::find).await? {
                Source::Provider(provider) => Ok(provider.token(&[SCOPE]).await?.as_str().into()),
                Source::Login(login) => login.token().await,
            }
        })
    })
}

enum Source {
    Provider(Arc<dyn TokenProvider>),
    Login(Login),
}

impl Source {
    /// If the user names a credentials file, no other source is tried, so that a mistake never
    /// falls back on another identity.
    async fn find() -> Result<Self, BoxError> {
        let Some(path) = std::env::var_os(FILE_VARIABLE) else {
            return Ok(Self::Provider(gcp_auth::provider().await?));
        };
        let path = Path::new(&path);
        Self::read(path)
            .map_err(|error| format!("{FILE_VARIABLE}={}: {error}", path.display()).into())
    }

    fn read(path: &Path) -> Result<Self, BoxError> {
        let text = std::fs::read_to_string(path)?;
        let text = text.trim_start_matches('\u{feff}');
        let file: Value = serde_json::from_str(text)?;
        match file["type"].as_str() {
            Some("authorized_user") => Ok(Self::Login(Login::deserialize(file)?)),
            Some("service_account") | None => {
                Ok(Self::Provider(Arc::new(CustomServiceAccount::from_json(text)?)))
            }
            Some(other) => Err(format!(
                "credentials of the type `{other}` are not supported: set \
                 CLOUDSDK_AUTH_ACCESS_TOKEN to the output of `gcloud auth print-access-token`"
            )
            .into()),
        }
    }
}

/// The file that `gcloud auth application-default login` writes. `gcp_auth` reads such a file only
/// from its default place.
#[derive(Deserialize)]
struct Login {
    client_id: String,
    client_secret: String,
    refresh_token: String,
    token_uri: Option<String>,
}

impl Login {
    async fn token(&self) -> Result<String, BoxError> {
        let url = Url::parse(self.token_uri.as_deref().unwrap_or(TOKEN_URL))?;
        // A form body has the same encoding as a URL's query, so build it as one.
        let mut form = url.clone();
        form.query_pairs_mut().clear().extend_pairs([
            ("grant_type", "refresh_token"),
            ("client_id", &self.client_id),
            ("client_secret", &self.client_secret),
            ("refresh_token", &self.refresh_token),
        ]);
        let client = Connection::new(&url, HeaderMap::new(), TOKEN_TIMEOUT)?.client;
        let request = client.post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let response = request.body(form.query().unwrap_or_default().to_owned()).send().await?;
        let status = response.status();
        let body: Value = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
        let token = body["access_token"].as_str().ok_or_else(|| {
            format!("Google gave no token ({status}): run `gcloud auth application-default login`")
        })?;
        Ok(token.to_owned())
    }
}
