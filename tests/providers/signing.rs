//! Signed requests to Bedrock. A server's check of a signature is written out here, and is itself
//! held to a signature that botocore made.

use sha2::{Digest, Sha256};

use crate::answering;
use crate::environment::{run_with, serve_as_child};
use crate::support::server::Received;
use crate::support::wire::Wire;

fn hmac(key: &[u8], text: &str) -> Vec<u8> {
    let padded = |pad: u8| (0..64).map(|at| key.get(at).unwrap_or(&0) ^ pad).collect::<Vec<_>>();
    let inner = Sha256::new_with_prefix(padded(0x36)).chain_update(text).finalize();
    Sha256::new_with_prefix(padded(0x5c)).chain_update(inner).finalize().to_vec()
}

/// The `authorization` that `request` must have, for the key `AKID` and the secret `secret`.
fn authorization(request: &Received, signed: &str) -> String {
    let hash = |text: &str| format!("{:x}", Sha256::digest(text));
    let time = &request.headers["x-amz-date"];
    let scope = format!("{}/us-east-1/bedrock/aws4_request", &time[..8]);
    let headers = signed.split(';').map(|name| format!("{name}:{}\n", request.headers[name]));
    let (path, headers) = (request.path.replace('%', "%25"), headers.collect::<String>());
    let canonical = format!("POST\n{path}\n\n{headers}\n{signed}\n{}", hash(&request.body));
    let key = scope.split('/').fold(b"AWS4secret".to_vec(), |key, part| hmac(&key, part));
    let signature = hmac(&key, &format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{}", hash(&canonical)));
    let signature: String = signature.iter().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "AWS4-HMAC-SHA256 Credential=AKID/{scope}, SignedHeaders={signed}, Signature={signature}"
    )
}

#[test]
fn the_check_agrees_with_botocore() {
    let headers =
        [("host", "bedrock-runtime.us-east-1.amazonaws.com"), ("x-amz-date", "20260101T000000Z")];
    let request = Received {
        method: "POST".into(),
        path: "/model/a.b-v1%3A0/converse".into(),
        headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
        body: "{}".into(),
    };
    let signature = "2096f63784b3ce05274879243b294d8cd83f328d79a1353e9c5be154552a6954";
    assert!(authorization(&request, "host;x-amz-date").ends_with(signature));
}

// With a key in the environment, no other source of credentials is tried.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_request_is_signed_with_its_path_encoded_twice() {
    if serve_as_child().await {
        return;
    }
    let server = answering(Wire::Converse);
    let output = run_with(
        "bedrock/a.b-v1:0",
        &[
            ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &server.url),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "AKID"),
            ("AWS_SECRET_ACCESS_KEY", "secret"),
            ("AWS_SESSION_TOKEN", "session"),
        ],
    );
    let [request] = &server.received()[..] else { panic!("{output}") };
    let signed = "host;x-amz-content-sha256;x-amz-date;x-amz-security-token";
    assert_eq!(request.path, "/model/a.b-v1%3A0/converse");
    assert_eq!(request.headers["authorization"], authorization(request, signed));
}
