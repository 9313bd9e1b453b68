//! A model's files, in a folder or a GGUF file, and what is said when they are wrong.

use std::path::Path;

use llm_extract::Model;
use llm_extract::providers::LocalModel;
use serde_json::json;

use super::tiny::Tiny;
use super::{DOCUMENT, request};

/// A folder that lacks only its weights.
fn write_tiny_model(folder: &Path) {
    let config = r#"{"model_type": "llama", "hidden_size": 4, "intermediate_size": 4,
        "vocab_size": 258, "num_hidden_layers": 1, "num_attention_heads": 1, "rms_norm_eps": 1e-5,
        "max_position_embeddings": 512}"#;
    let settings = r#"{"eos_token": "</s>",
        "chat_template": "{% for m in messages %}{{ m.content }}</s>{% endfor %}"}"#;
    let bytes = (0..=255).map(|byte| (format!("<0x{byte:02X}>"), byte.into()));
    let tokenizer = json!({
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
        ("config.json", br#"{"model_type": "gpt2"}"#.to_vec(), r#"only "llama", "granite""#),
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
    let named = |name| json!({"name": name, "template": says(name)});
    let tags =
        "{%- generation -%}{{ raise_exception(strftime_now('year %Y')) }}{% endgeneration %}";
    for (in_settings, in_file, words) in [
        (json!([named("tool_use"), named("default")]), None, "default"),
        (says("from the settings").into(), Some(says("from the file")), "from the file"),
        (tags.into(), None, "year 20"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write_tiny_model(folder.path());
        let settings = json!({"eos_token": "</s>", "chat_template": in_settings});
        std::fs::write(folder.path().join("tokenizer_config.json"), settings.to_string()).unwrap();
        if let Some(template) = in_file {
            std::fs::write(folder.path().join("chat_template.jinja"), template).unwrap();
        }
        let model = LocalModel::new(folder.path().to_str().unwrap()).unwrap();
        let error = model.generate(&request(DOCUMENT)).await.unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_gguf_file_that_cannot_run_is_an_error_that_names_the_cause() {
    let with = |key: &str, value| {
        let mut tiny = Tiny::new("granite");
        tiny.metadata[key] = value;
        tiny.gguf()
    };
    let (whole, mut more) = (Tiny::new("granite").gguf(), Tiny::new("granite"));
    more.add("experts.weight", "blk.0.ffn_gate_inp.weight", &[4]);
    for (content, words) in [
        (b"version https://git-lfs".to_vec(), "not a GGUF file"),
        (whole[..100].to_vec(), "damaged"),
        (whole[..whole.len() - 100].to_vec(), "cut short"),
        (more.gguf(), "no place for \"blk.0.ffn_gate_inp.weight\""),
        (with("general.architecture", json!("phi3")), r#""smollm3", "qwen2", "qwen3""#),
        (with("general.alignment", json!(0)), "damaged"),
        (with("split.count", json!(2)), "one part of several"),
        (with("granite.block_count", json!(9)), "calls for `blk.4.attn_norm.weight`"),
        (with("granite.attention.head_count", json!(0)), "impossible"),
        (with("granite.rope.scaling.type", json!("yarn")), "rope scaling is \"yarn\""),
        (with("tokenizer.ggml.pre", json!("tekken")), "pre-tokenizer is \"tekken\""),
        (with("tokenizer.chat_template", json!(0)), "no chat template"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let model = LocalModel::new(file.path().to_str().unwrap()).unwrap();
        let error = model.generate(&Tiny::request()).await.unwrap_err();
        assert!(error.message.contains(words), "{words}: {error}");
    }
}
