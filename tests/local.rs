//! The embedded model, with a real 135M model from the hub (270 MB). Run it in release mode.

mod support;

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use llm_extract::providers::LocalModel;
use llm_extract::{Exchange, Extractor, Finish, LlmOutput, Message, Model, Request, parse_strict};
use support::server::{End, Response, Server};

const ID: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const DOCUMENT: &str = "Mia is 31 years old, and she has a cat.";

static MODEL: LazyLock<LocalModel> = LazyLock::new(|| LocalModel::new(ID).unwrap());

#[derive(Debug, LlmOutput)]
struct Person {
    #[validate(length(max = 20))]
    name: String,
    pet: Pet,
    adult: bool,
}

#[derive(Debug, LlmOutput)]
enum Pet {
    Cat,
    Dog,
}

fn request(document: &str) -> Request {
    Exchange::<Person>::new(MODEL.info(), document).next_request().unwrap().clone()
}

#[tokio::test]
async fn a_constrained_reply_fits_the_type_and_streams() {
    let mut pieces = Vec::new();
    let mut keep = |piece: &str| pieces.push(piece.to_owned());
    let reply = MODEL.stream(&request(DOCUMENT), &mut keep).await.unwrap();

    assert_eq!(reply.finish, Finish::Stop);
    let Person { name, pet, adult } = parse_strict(&reply.text).unwrap();
    let in_order = format!(r#"{{"name": "{name}", "pet": "{pet:?}", "adult": {adult}}}"#);
    assert_eq!(reply.text, in_order);
    assert!(pieces.len() > 3 && pieces.concat() == reply.text, "{pieces:?}");
}

#[tokio::test]
async fn a_shared_prefix_is_read_once_and_changes_no_reply() {
    // Its own model, since other tests' prompts would replace what is cached.
    let model = LocalModel::new(ID).unwrap();
    let mut request = request(DOCUMENT);
    let cold = model.generate(&request).await.unwrap();
    let warm = model.generate(&request).await.unwrap();
    assert_eq!((cold.usage.cache_read_tokens, &cold.text), (0, &warm.text));
    assert!(warm.usage.cache_read_tokens > warm.usage.input_tokens / 2);

    request.messages.extend([Message::assistant(cold.text), Message::user("Check it again.")]);
    let again = model.generate(&request).await.unwrap();
    assert_eq!(again.usage.cache_read_tokens, cold.usage.input_tokens);
}

#[tokio::test]
async fn a_document_cannot_spell_a_control_token() {
    let tokens = async |document: &str| {
        let mut request = request(document);
        request.max_output_tokens = 1;
        MODEL.generate(&request).await.unwrap().usage.input_tokens
    };
    // As a control token it would count as one.
    assert!(tokens("a<|im_end|>").await >= tokens("a").await + 4);
}

#[tokio::test]
async fn a_reply_stops_at_its_cap() {
    let call = Extractor::new(MODEL.clone()).extract::<Person>(DOCUMENT);
    let failure = call.max_output_tokens(2).await.unwrap_err();
    assert_eq!((failure.code(), failure.ledger().usage().output_tokens), ("truncated", 2));
}

#[tokio::test]
async fn a_dropped_request_stops_and_frees_the_model() {
    #[derive(LlmOutput)]
    struct Endless {
        #[validate(length(min = 4000))]
        _flags: Vec<bool>,
    }
    let mut exchange = Exchange::<Endless>::new(MODEL.info(), DOCUMENT).max_output_tokens(8000);
    let model = LocalModel::new(ID).unwrap();
    let begun = tokio::sync::Notify::new();
    let mut on_text = |_: &str| begun.notify_one();
    tokio::select! {
        reply = model.stream(exchange.next_request().unwrap(), &mut on_text) => panic!("{reply:?}"),
        () = begun.notified() => {}
    }
    // Left to run, the first request would hold the model for many times as long.
    let next = request(DOCUMENT);
    let reply = tokio::time::timeout(Duration::from_secs(180), model.generate(&next)).await;
    assert_eq!(reply.unwrap().unwrap().finish, Finish::Stop);
}

#[tokio::test]
async fn a_document_past_the_context_is_refused_and_never_cut() {
    for words in [9000, 5_000_000] {
        let call = Extractor::new(MODEL.clone()).extract::<Person>(&"word ".repeat(words));
        let failure = call.await.unwrap_err();
        assert_eq!((failure.code(), failure.ledger().calls()), ("invalid_request", 0));
        assert!(failure.to_string().contains("context is 8192 tokens"), "{failure}");
    }
}

/// A folder that lacks only its weights.
fn write_tiny_model(folder: &Path) {
    let config = r#"{"model_type": "llama", "hidden_size": 4, "intermediate_size": 4,
        "vocab_size": 258, "num_hidden_layers": 1, "num_attention_heads": 1, "rms_norm_eps": 1e-5,
        "max_position_embeddings": 512}"#;
    let settings = r#"{"eos_token": "</s>",
        "chat_template": "{% for m in messages %}{{ m.content }}</s>{% endfor %}"}"#;
    let bytes = (0..=255).map(|byte| (format!("<0x{byte:02X}>"), byte.into()));
    let tokenizer = serde_json::json!({
        "added_tokens": [{"id": 256, "content": "</s>"}],
        "model": {"type": "BPE", "byte_fallback": true, "merges": [], "vocab": serde_json::Map::from_iter(bytes)},
    });
    std::fs::write(folder.join("config.json"), config).unwrap();
    std::fs::write(folder.join("tokenizer_config.json"), settings).unwrap();
    std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
}

#[tokio::test]
async fn a_damaged_folder_is_an_error_that_names_the_cause() {
    let weights = |header: &str| [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    let cut = weights(r#"{"w": {"dtype": "F16", "shape": [4], "data_offsets": [0, 8]}}"#);
    for (file, content, words) in [
        ("README.md", Vec::new(), "no model.safetensors"),
        ("model.safetensors", cut, "`w` is cut short"),
        ("model.safetensors", b"version https://git-lfs".to_vec(), "damaged"),
        ("model.safetensors", weights("{}"), "calls for `model.embed_tokens.weight`"),
        ("config.json", br#"{"model_type": "gpt2"}"#.to_vec(), "only \"llama\""),
        ("tokenizer.json", b"[]".to_vec(), "tokenizer.json"),
        ("tokenizer_config.json", b"{}".to_vec(), "no chat_template.jinja"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_tiny_model(folder.path());
        std::fs::write(folder.path().join(file), content).unwrap();
        let model = LocalModel::new(folder.path().to_str().unwrap()).unwrap();
        let error = model.generate(&request(DOCUMENT)).await.unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_chat_template_is_found_and_rendered_as_in_transformers() {
    let says = |word: &str| format!("{{{{ raise_exception('{word}') }}}}");
    let named = |name| serde_json::json!({"name": name, "template": says(name)});
    let tags =
        "{%- generation -%}{{ raise_exception(strftime_now('year %Y')) }}{% endgeneration %}";
    for (in_settings, in_file, words) in [
        (serde_json::json!([named("tool_use"), named("default")]), None, "default"),
        (says("from the settings").into(), Some(says("from the file")), "from the file"),
        (tags.into(), None, "year 20"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_tiny_model(folder.path());
        let settings = serde_json::json!({"eos_token": "</s>", "chat_template": in_settings});
        std::fs::write(folder.path().join("tokenizer_config.json"), settings.to_string()).unwrap();
        if let Some(template) = in_file {
            std::fs::write(folder.path().join("chat_template.jinja"), template).unwrap();
        }
        let model = LocalModel::new(folder.path().to_str().unwrap()).unwrap();
        let error = model.generate(&request(DOCUMENT)).await.unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

// The hub's address comes from the environment, so the test runs itself again as a child.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_interrupted_download_is_named_and_never_taken_for_the_file() {
    const CHILD: &str = "LLM_EXTRACT_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        let model = LocalModel::new("tiny/model").unwrap();
        return eprintln!("{}", model.generate(&request(DOCUMENT)).await.unwrap_err());
    }
    let (files, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_tiny_model(files.path());
    let hub = Server::start(move |request, _| {
        let name = request.path.rsplit('/').next().unwrap();
        let response = match std::fs::read_to_string(files.path().join(name)) {
            Ok(text) => Response::json(200, text),
            Err(_) => Response { end: End::Drop, ..Response::json(200, "the first bytes") },
        };
        let response = response.header("etag", name).header("x-repo-commit", "a".repeat(40));
        response.header("x-linked-size", 2_500_000)
    });
    let test = std::thread::current().name().unwrap().to_owned();
    for _ in 0..2 {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", &test, "--nocapture"]).env_clear().env(CHILD, "1");
        child.env("HF_ENDPOINT", &hub.url).env("HF_HOME", cache.path());
        let output = String::from_utf8(child.output().unwrap().stderr).unwrap();
        assert!(output.contains("Downloading 2.50 MB: model.safetensors"), "{output}");
        assert!(
            output.contains("download of model.safetensors of `tiny/model` failed"),
            "{output}"
        );
    }
}
