//! Reads a GGUF file's metadata as the settings and the tokenizer that a checkpoint has.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::config::{self, Config};
use crate::description::Description;
use crate::network::Result;
use crate::template::Template;
use crate::vocabulary::Vocabulary;

/// Each key of `config.json`, and the GGUF key for it without the architecture's prefix.
const KEYS: [(&str, &str); 13] = [
    ("num_hidden_layers", "block_count"),
    ("hidden_size", "embedding_length"),
    ("intermediate_size", "feed_forward_length"),
    ("num_attention_heads", "attention.head_count"),
    ("num_key_value_heads", "attention.head_count_kv"),
    ("head_dim", "attention.key_length"),
    ("max_position_embeddings", "context_length"),
    ("rms_norm_eps", "attention.layer_norm_rms_epsilon"),
    ("rope_theta", "rope.freq_base"),
    ("embedding_multiplier", "embedding_scale"),
    ("attention_multiplier", "attention.scale"),
    ("residual_multiplier", "residual_scale"),
    ("logits_scaling", "logit_scale"),
];
/// The token types `CONTROL` and `USER_DEFINED`.
const ADDED: [u64; 2] = [3, 4];

pub(crate) fn describe(path: &Path) -> Result<Description> {
    let file = crate::candle::metadata(path)?;
    let kind = config::architecture(&file["general.architecture"])?;
    if file["split.count"].as_u64() > Some(1) {
        return Err("it is one part of several: join them with `llama-gguf-split --merge`".into());
    }
    let tokens = Vec::<&str>::deserialize(&file["tokenizer.ggml.tokens"])
        .map_err(|_| "it has no tokenizer")?;
    let id = |name: &str| &file[format!("tokenizer.ggml.{name}_token_id")];
    let setting = |key: &str| &file[format!("{kind}.{key}")];

    let mut json = json!({
        "model_type": kind,
        "vocab_size": tokens.len(),
        "eos_token_id": [id("eos"), id("eot"), id("eom")],
        "rope_scaling": {"type": setting("rope.scaling.type")},
    });
    for (key, name) in KEYS.into_iter().filter(|(_, name)| !setting(name).is_null()) {
        json[key] = setting(name).clone();
    }
    let config = Config::new(&json)?;
    if setting("rope.dimension_count").as_u64().is_some_and(|it| it != config.head_width as u64) {
        return Err("it rotates only a part of each head, which cannot be run".into());
    }

    let token = |name: &str| {
        let token = id(name).as_u64().and_then(|id| tokens.get(id as usize));
        token.map_or_else(String::new, |token| (*token).to_owned())
    };
    let source = file["tokenizer.chat_template"].as_str();
    let source = source.ok_or("it has no chat template: name a chat model")?.to_owned();
    let template = Template { source, bos_token: token("bos"), eos_token: token("eos") };
    let vocabulary =
        Vocabulary::new(tokenizer(&file, &tokens)?, tokens.len(), &template.eos_token)?;
    Ok(Description { config, template, vocabulary })
}

/// The file's tokenizer, as `tokenizer.json` would give it.
fn tokenizer(file: &Value, tokens: &[&str]) -> Result<Value> {
    let is_added = |id: &usize| {
        file["tokenizer.ggml.token_type"][id].as_u64().is_some_and(|it| ADDED.contains(&it))
    };
    let added =
        (0..tokens.len()).filter(is_added).map(|id| json!({"id": id, "content": tokens[id]}));
    let plain = (0..tokens.len()).filter(|id| !is_added(id));
    let plain: HashMap<&str, usize> = plain.map(|id| (tokens[id], id)).collect();

    let mut json = match file["tokenizer.ggml.model"].as_str() {
        Some("gpt2") => byte_level(file)?,
        Some("llama") => sentencepiece(file, &plain),
        _ => {
            let found = &file["tokenizer.ggml.model"];
            Err(format!("its tokenizer is {found}, and only \"gpt2\", \"llama\" can be run"))?
        }
    };
    json["added_tokens"] = added.collect();
    json["model"]["vocab"] =
        Map::from_iter(plain.into_iter().map(|(token, id)| (token.into(), id.into()))).into();
    Ok(json)
}

/// Builds a byte-level BPE tokenizer. A GGUF file has only the name of its pre-tokenizer, and not
/// its rules. A wrong guess would give the model tokens that it never saw, so an unknown name is
/// refused.
fn byte_level(file: &Value) -> Result<Value> {
    let words = |digits: &str| {
        let pattern = format!(
            r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
        );
        json!({"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": false})
    };
    let name = &file["tokenizer.ggml.pre"];
    let (split, as_gpt2, whole_words_first) = match name.as_str() {
        Some("llama-bpe" | "llama3" | "llama-v3" | "smaug-bpe") => {
            (words(r"\p{N}{1,3}"), false, true)
        }
        Some("qwen2" | "deepseek-r1-qwen") => (words(r"\p{N}"), false, false),
        Some("smollm" | "refact") => {
            (json!({"type": "Digits", "individual_digits": true}), true, false)
        }
        _ => Err(format!(
            "its pre-tokenizer is {name}, and only \"llama-bpe\", \"smaug-bpe\", \"qwen2\", \
             \"smollm\", \"refact\" can be run: name its safetensors weights"
        ))?,
    };
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": as_gpt2});
    let merges = file["tokenizer.ggml.merges"].as_array().into_iter().flatten();
    let merges: Vec<_> = merges.filter_map(|merge| merge.as_str()?.split_once(' ')).collect();
    Ok(json!({
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, bytes]},
        "decoder": bytes,
        "model": {"type": "BPE", "merges": merges, "ignore_merges": whole_words_first},
    }))
}

/// Builds a SentencePiece tokenizer as BPE. Any two pieces that make a token are merged, in order
/// of that token's score.
fn sentencepiece(file: &Value, tokens: &HashMap<&str, usize>) -> Value {
    let score = |id: usize| file["tokenizer.ggml.scores"][id].as_f64().unwrap_or(0.0);
    let mut ranked: Vec<_> = tokens.iter().map(|(token, id)| (score(*id), *id, *token)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let halves =
        ranked.iter().flat_map(|(.., it)| it.char_indices().map(|(at, _)| it.split_at(at)));
    let merges: Vec<_> =
        halves.filter(|(a, b)| tokens.contains_key(a) && tokens.contains_key(b)).collect();
    let prefix = if file["tokenizer.ggml.add_space_prefix"] == false { "" } else { "▁" };
    json!({
        "normalizer": {"type": "Sequence", "normalizers": [
            {"type": "Prepend", "prepend": prefix},
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
        ]},
        "model": {"type": "BPE", "merges": merges, "byte_fallback": true},
    })
}
