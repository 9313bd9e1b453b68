//! `from_env`, with each provider's own variables.

use std::process::Command;

use llm_extract::{Extractor, Model, providers};

use crate::support::server::{Response, Server};
use crate::{DOCUMENT, Order};

const MODEL_VARIABLE: &str = "LLM_EXTRACT_TEST_CHILD_MODEL";
/// With a cloud's feature, a request with no key would search the machine for credentials.
const SET_UP_ONLY: &str = "LLM_EXTRACT_TEST_SET_UP_ONLY";

/// What `from_env(model)` and one extraction come to, given only these variables. Changing this
/// process's own would race with other tests, so the calling test runs again in a child.
pub fn run_with(model: &str, variables: &[(&str, &str)]) -> String {
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", &test, "--nocapture"]).env_clear().env(MODEL_VARIABLE, model);
    // Windows has no sockets without it.
    child.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    String::from_utf8(child.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
}

pub async fn serve_as_child() -> bool {
    let Ok(name) = std::env::var(MODEL_VARIABLE) else { return false };
    match providers::from_env(&name) {
        Ok(model) if std::env::var_os(SET_UP_ONLY).is_some() => {
            println!("set up for {:?}", model.info().server);
        }
        Ok(model) => println!("{:?}", Extractor::new(model).extract::<Order>(DOCUMENT).await),
        Err(error) => println!("{error}"),
    }
    true
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn each_provider_reads_its_own_variables() {
    if serve_as_child().await {
        return;
    }
    let chat = "/chat/completions";
    let (messages, generate) = ("/v1/messages", "/v1beta/models/x:generateContent");
    let token = "CLOUDSDK_AUTH_ACCESS_TOKEN";
    let vertex = "/v1/projects/p/locations/global/publishers";
    let (gemini, claude) = (
        format!("{vertex}/google/models/x:generateContent"),
        format!("{vertex}/anthropic/models/x:rawPredict"),
    );
    let bearer = ("authorization", "Bearer k");
    for (provider, url, key, path, (header, value)) in [
        ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY", chat, bearer),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", messages, ("x-api-key", "k")),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", messages, bearer),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", generate, ("x-goog-api-key", "k")),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", generate, ("x-goog-api-key", "k")),
        (
            "azure",
            "AZURE_OPENAI_ENDPOINT",
            "AZURE_OPENAI_API_KEY",
            "/openai/v1/chat/completions",
            ("api-key", "k"),
        ),
        ("openrouter", "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY", chat, bearer),
        ("deepseek", "DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY", chat, bearer),
        ("ollama", "OLLAMA_HOST", "OLLAMA_API_KEY", "/api/chat", bearer),
        ("llamacpp", "LLAMACPP_BASE_URL", "LLAMA_API_KEY", chat, bearer),
        ("vllm", "VLLM_BASE_URL", "VLLM_API_KEY", chat, bearer),
        ("openai-responses", "OPENAI_BASE_URL", "OPENAI_API_KEY", "/responses", bearer),
        (
            "azure-responses",
            "AZURE_OPENAI_ENDPOINT",
            "AZURE_OPENAI_AD_TOKEN",
            "/openai/v1/responses",
            bearer,
        ),
        (
            "bedrock",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
            "AWS_BEARER_TOKEN_BEDROCK",
            "/model/x/converse",
            bearer,
        ),
        ("vertex", "GOOGLE_VERTEX_BASE_URL", token, &gemini, bearer),
        (
            "vertex",
            "GOOGLE_VERTEX_BASE_URL",
            "GOOGLE_API_KEY",
            "/v1/publishers/google/models/x:generateContent",
            ("x-goog-api-key", "k"),
        ),
        ("vertex-anthropic", "ANTHROPIC_VERTEX_BASE_URL", token, &claude, bearer),
    ] {
        let server = Server::script([Response::json(418, "{}")]);
        let project = ("GOOGLE_CLOUD_PROJECT", if key == token { "p" } else { "" });
        let output =
            run_with(&format!("{provider}/x"), &[(url, &server.url), (key, "k\r"), project]);
        let [request] = &server.received()[..] else { panic!("{provider}: {output}") };
        assert_eq!((request.path.as_str(), request.header(header)), (path, Some(value)));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_model_that_cannot_be_set_up_names_the_cause_and_sends_nothing() {
    if serve_as_child().await {
        return;
    }
    let server = Server::script([Response::json(418, "{}")]);
    let variables = [
        ("OPENAI_BASE_URL", server.url.as_str()),
        ("OPENAI_API_KEY", ""),
        ("GOOGLE_GEMINI_BASE_URL", &server.url),
        ("VLLM_BASE_URL", "not a URL"),
        ("AWS_REGION", "eu-west-1"),
        (SET_UP_ONLY, "1"),
    ];
    let aws = if cfg!(feature = "aws") {
        "set up"
    } else {
        "set AWS_BEARER_TOKEN_BEDROCK, or build with the `aws` feature"
    };
    let local = if cfg!(feature = "local") { "neither a folder" } else { "`local` feature" };
    for (model, words) in [
        ("openai/x", "set OPENAI_API_KEY"),
        ("gemini/x", "set GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("azure/x", "set AZURE_OPENAI_ENDPOINT"),
        ("vllm/x", "VLLM_BASE_URL must be a URL"),
        ("bedrock/x", aws),
        ("vertex/x", "needs a project: set GOOGLE_CLOUD_PROJECT"),
        ("opnai/x", "unknown provider `opnai`: use one of openai, anthropic"),
        ("gpt", "write `provider/model`"),
        ("openai/", "write `provider/model`"),
        ("local/./no-such-folder", local),
    ] {
        let output = run_with(model, &variables);
        assert!(output.contains(words), "{model}: {output}");
    }
    assert_eq!(server.count(), 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn bedrocks_host_follows_the_partition_and_the_fips_setting() {
    if serve_as_child().await {
        return;
    }
    for (region, fips, host) in [
        ("cn-north-1", "", "bedrock-runtime.cn-north-1.amazonaws.com.cn"),
        ("eusc-de-east-1", "false", "bedrock-runtime.eusc-de-east-1.amazonaws.eu"),
        ("us-gov-west-1", "True", "bedrock-runtime-fips.us-gov-west-1.amazonaws.com"),
    ] {
        let variables = [
            ("AWS_REGION", region),
            ("AWS_USE_FIPS_ENDPOINT", fips),
            ("AWS_BEARER_TOKEN_BEDROCK", "k"),
            (SET_UP_ONLY, "1"),
        ];
        let output = run_with("bedrock/x", &variables);
        assert!(output.contains(&format!("\"{host}\"")), "{output}");
    }
}

/// With the feature `google`, the model is set up to use Google's credentials instead.
#[cfg(not(feature = "google"))]
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn geminis_key_is_not_sent_to_a_vertex_project() {
    if serve_as_child().await {
        return;
    }
    let variables = [("GOOGLE_API_KEY", "k"), ("GOOGLE_CLOUD_PROJECT", "p"), (SET_UP_ONLY, "1")];
    let output = run_with("vertex/x", &variables);
    assert!(output.contains("set CLOUDSDK_AUTH_ACCESS_TOKEN, or build with"), "{output}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_socks_proxy_is_spoken_to_in_its_own_protocol() {
    use tokio::io::AsyncReadExt;
    if serve_as_child().await {
        return;
    }
    let proxy = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    // With `socks5h`, the name goes to the proxy and is never looked up.
    let url = format!("socks5h://{}", proxy.local_addr().unwrap());
    let version = tokio::spawn(async move { proxy.accept().await?.0.read_u8().await });
    run_with("vllm/x", &[("VLLM_BASE_URL", "http://model.invalid/v1"), ("ALL_PROXY", &url)]);
    let version = tokio::time::timeout(std::time::Duration::from_secs(5), version).await;
    assert_eq!(version.unwrap().unwrap().unwrap(), 5);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn anthropics_custom_headers_are_sent() {
    if serve_as_child().await {
        return;
    }
    let server = Server::script([Response::json(418, "{}")]);
    let headers = ("ANTHROPIC_CUSTOM_HEADERS", "anthropic-workspace-id: w1\r\nX-Team:a:b");
    run_with(
        "anthropic/x",
        &[("ANTHROPIC_BASE_URL", &server.url), ("ANTHROPIC_API_KEY", "k"), headers],
    );
    let sent =
        ["anthropic-workspace-id", "x-team"].map(|name| server.received()[0].headers[name].clone());
    assert_eq!(sent, ["w1", "a:b"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_proxy_is_not_used_for_loopback_and_is_named_when_it_fails() {
    if serve_as_child().await {
        return;
    }
    let [server, proxy] = [418, 403].map(|status| Server::script([Response::json(status, "")]));
    let through = ("ALL_PROXY", proxy.url.as_str());
    run_with("vllm/x", &[("VLLM_BASE_URL", &server.url), through]);
    assert_eq!((server.count(), proxy.count()), (1, 0));

    // The name goes to the proxy, and is never looked up.
    let output = run_with("vllm/x", &[("VLLM_BASE_URL", "http://model.invalid/v1"), through]);
    assert_eq!(proxy.received()[0].path, "http://model.invalid/v1/chat/completions");
    assert!(output.contains(&format!("through the proxy {}", proxy.url)), "{output}");
}
