//! Google's credentials files. Each names a loopback server as the source of its tokens, and a
//! file that is named is used alone, so no test looks for an instance's account.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::answering;
use crate::environment::{run_with, serve_as_child};
use crate::support::server::{Response, Server};
use crate::support::wire::Wire;

/// What an extraction prints with these credentials, and the `authorization` of its requests.
fn extract_with(credentials: &Value) -> (String, Vec<String>) {
    let (model, file) = (answering(Wire::Gemini), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, credentials.to_string()).unwrap();
    let variables = [
        ("GOOGLE_APPLICATION_CREDENTIALS", file.path().to_str().unwrap()),
        ("GOOGLE_VERTEX_BASE_URL", &model.url),
        ("GOOGLE_CLOUD_PROJECT", "p"),
        ("GOOGLE_API_KEY", "a key for the Gemini API"),
    ];
    let output = run_with("vertex/x", &variables);
    (output, model.received().iter().map(|it| it.headers["authorization"].clone()).collect())
}

fn login(token_server: &Server) -> Value {
    json!({
        "type": "authorized_user", "client_id": "id", "client_secret": "a&b",
        "refresh_token": "1//refresh", "token_uri": token_server.url,
    })
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_service_accounts_key_and_a_login_are_each_exchanged_for_a_token() {
    if serve_as_child().await {
        return;
    }
    let token = json!({"access_token": "ya29.token", "expires_in": 3600});
    let tokens = Server::script([Response::json(200, token)]);
    let key = KeyPair::generate(KeySize::Rsa2048).unwrap().as_der().unwrap();
    let key = BASE64_STANDARD.encode(key.as_ref());
    let account = json!({
        "type": "service_account", "client_email": "robot@p.example", "token_uri": tokens.url,
        "private_key": format!("-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----\n"),
    });
    for (credentials, sent) in [
        (account, "jwt-bearer&assertion="),
        (login(&tokens), "client_secret=a%26b&refresh_token=1%2F%2Frefresh"),
    ] {
        let (output, authorizations) = extract_with(&credentials);
        assert_eq!(authorizations, ["Bearer ya29.token"], "{output}");
        assert!(tokens.received().last().unwrap().body.contains(sent));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_file_that_gives_no_token_says_what_to_do() {
    if serve_as_child().await {
        return;
    }
    let tokens = Server::script([Response::json(400, json!({"error": "invalid_grant"}))]);
    for (credentials, advice) in [
        (login(&tokens), "run `gcloud auth application-default login`"),
        (json!({"type": "external_account"}), "`external_account` are not supported"),
    ] {
        let (output, authorizations) = extract_with(&credentials);
        assert!(output.contains(advice) && authorizations.is_empty(), "{output}");
        assert!(!output.contains("1//refresh"), "{output}");
    }
}
