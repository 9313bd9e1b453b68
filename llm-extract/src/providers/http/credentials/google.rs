//! Tokens from Google's usual sources, through `gcp_auth`.

use std::sync::Arc;

use gcp_auth::{CustomServiceAccount, TokenProvider};
use tokio::sync::OnceCell;

use super::TokenSource;

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

pub(super) fn tokens() -> TokenSource {
    let provider = Arc::new(OnceCell::new());
    Arc::new(move || {
        let provider = provider.clone();
        Box::pin(async move {
            let token = provider.get_or_try_init(find_provider).await?.token(&[SCOPE]).await?;
            Ok(token.as_str().to_owned())
        })
    })
}

/// A key file that the user names is used alone, so that no other identity can stand in for it.
async fn find_provider() -> Result<Arc<dyn TokenProvider>, gcp_auth::Error> {
    match CustomServiceAccount::from_env()? {
        Some(account) => Ok(Arc::new(account)),
        None => gcp_auth::provider().await,
    }
}
