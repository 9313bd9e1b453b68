//! Signature Version 4 and AWS's usual credential sources, through `reqsign`.

use std::process::Command;
use std::time::Duration;

use aws_lc_rs::{digest, hmac};
use bytes::Bytes;
use reqsign_aws_v4::{Credential, DefaultCredentialProvider, EnvCredentialProvider};
use reqsign_aws_v4::{PercentEncodingMode, RequestSigner};
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{CommandExecute, CommandOutput, Context, Error, FileRead, HttpSend, OsEnv};
use reqwest::{Client, Request};
use sha2::{Digest, Sha256};

use super::BoxError;
use crate::protocol::ModelError;
use crate::providers::http::connection::cannot_set_up;
use crate::providers::http::variable;

/// Outside AWS, the instance metadata service never answers, so the search for credentials needs a
/// short time-out.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Signer(reqsign_core::Signer<Credential>);

impl Signer {
    pub fn new(region: &str) -> Result<Self, ModelError> {
        let client = Client::builder().connect_timeout(CONNECT_TIMEOUT).build();
        let host = Host(client.map_err(cannot_set_up)?);
        let context = Context::new().with_env(OsEnv).with_crypto(host.clone());
        let context = context.with_file_read(host.clone()).with_http_send(host.clone());
        let context = context.with_command_execute(host);
        // Every service but S3 signs a path that is encoded a second time.
        let signer = RequestSigner::new("bedrock", region)
            .with_percent_encoding_mode(PercentEncodingMode::Double);
        // If the user set an access key, try no other source, so that a mistake never falls back on
        // another identity.
        Ok(Self(match variable("AWS_ACCESS_KEY_ID") {
            Some(_) => reqsign_core::Signer::new(context, EnvCredentialProvider::new(), signer),
            None => reqsign_core::Signer::new(context, DefaultCredentialProvider::new(), signer),
        }))
    }

    /// Returns the session token, if the credentials have one.
    pub async fn sign(&self, request: &mut Request) -> Result<Option<String>, BoxError> {
        let body = request.body().and_then(|body| body.as_bytes()).unwrap_or_default();
        let hash = format!("{:x}", Sha256::digest(body));
        let head = http::Request::post(request.url().as_str()).header("x-amz-content-sha256", hash);
        let (mut head, ()) = head.body(())?.into_parts();
        self.0.sign(&mut head, None).await?;
        let token = head.headers.get("x-amz-security-token").and_then(|token| token.to_str().ok());
        let token = token.map(str::to_owned);
        request.headers_mut().extend(head.headers);
        Ok(token)
    }
}

/// Supplies the file access, HTTP client, command execution and hashing that `reqsign` needs.
#[derive(Clone, Debug)]
struct Host(Client);

fn failed(what: &str, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::unexpected(format!("cannot {what}")).with_source(cause)
}

impl FileRead for Host {
    async fn file_read(&self, path: &str) -> reqsign_core::Result<Vec<u8>> {
        Ok(std::fs::read(path)?)
    }
}

impl HttpSend for Host {
    async fn http_send(
        &self,
        request: http::Request<Bytes>,
    ) -> reqsign_core::Result<http::Response<Bytes>> {
        let send = async {
            let response = self.0.execute(request.try_into()?).await?;
            let mut head = http::Response::new(());
            (*head.status_mut(), *head.headers_mut()) =
                (response.status(), response.headers().clone());
            response.bytes().await.map(|body| head.map(|()| body))
        };
        send.await.map_err(|error| failed("reach a source of credentials", error.without_url()))
    }
}

impl CommandExecute for Host {
    async fn command_execute(
        &self,
        program: &str,
        args: &[&str],
    ) -> reqsign_core::Result<CommandOutput> {
        let mut command = Command::new(program);
        command.args(args);
        let output = tokio::task::spawn_blocking(move || command.output()).await;
        let output = output.map_err(|error| failed("run `credential_process`", error))??;
        let status = output.status.code().unwrap_or(-1);
        Ok(CommandOutput { status, stdout: output.stdout, stderr: output.stderr })
    }
}

impl CryptoProvider for Host {
    fn sha1(&self, input: &[u8]) -> reqsign_core::Result<[u8; 20]> {
        sized(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> reqsign_core::Result<[u8; 32]> {
        sized(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> reqsign_core::Result<[u8; 20]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> reqsign_core::Result<[u8; 32]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

fn sized<const N: usize>(hash: impl AsRef<[u8]>) -> reqsign_core::Result<[u8; N]> {
    hash.as_ref().try_into().map_err(|error| failed("hash", error))
}
