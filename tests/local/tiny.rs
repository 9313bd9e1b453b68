//! Tiny models with random weights, each written both as a checkpoint and as a GGUF file.

use std::path::Path;

use llm_extract::{Message, Mode, Request};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

// No row is a multiple of 32, so that nothing is quantized.
const WIDTH: usize = 24;
const INNER: usize = 20;
const HEAD: usize = 6;
const LAYERS: usize = 4;
const TEMPLATE: &str = "{% for m in messages %}{{ m.content }}{% endfor %}";

pub struct Tiny {
    pub metadata: Value,
    config: Value,
    tokenizer: Value,
    tensors: Vec<Tensor>,
    state: u32,
}

struct Tensor {
    name: String,
    gguf_name: String,
    shape: Vec<usize>,
    values: Vec<f32>,
}

impl Tiny {
    pub fn request() -> Request {
        let mut request = super::request(super::DOCUMENT);
        (request.system, request.schema, request.mode) = (String::new(), None, Mode::Prompt);
        request.messages = vec![Message::user("the quick brown fox jumps over the lazy dog")];
        request.max_output_tokens = 24;
        request
    }

    /// "llama" has SentencePiece, Llama 3's rope scaling and an output of its own.
    pub fn new(kind: &str) -> Self {
        Self::with_signs(kind, "")
    }

    /// Its vocabulary has these besides the letters.
    pub fn with_signs(kind: &str, signs: &str) -> Self {
        let space = if kind == "llama" { "▁" } else { "Ġ" };
        let merges = [["h", "e"], [space, "t"], [&format!("{space}t"), "he"], ["o", "v"]]
            .map(|it| it.map(String::from));
        let mut tokens = vec!["</s>".to_owned(), space.into()];
        tokens.extend(
            ('a'..='z')
                .chain(signs.chars())
                .map(String::from)
                .chain(merges.iter().map(|it| it.concat())),
        );
        let vocab = Map::from_iter(tokens.iter().cloned().zip((0..).map(Value::from)));
        let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true});
        let mut tiny = Self {
            config: json!({"model_type": kind, "vocab_size": tokens.len(), "tie_word_embeddings": kind != "llama"}),
            tokenizer: json!({
                "added_tokens": [{"id": 0, "content": "</s>"}],
                "pre_tokenizer": bytes,
                "decoder": bytes,
                "model": {"type": "BPE", "merges": merges, "vocab": vocab},
            }),
            metadata: json!({
                "general.architecture": kind,
                "tokenizer.chat_template": TEMPLATE,
                "tokenizer.ggml.model": if kind == "llama" { "llama" } else { "gpt2" },
                "tokenizer.ggml.pre": if kind.starts_with("qwen") { "qwen2" } else { "refact" },
                "tokenizer.ggml.tokens": tokens,
                "tokenizer.ggml.merges": merges.map(|it| it.join(" ")),
                "tokenizer.ggml.scores": Vec::from_iter((0..tokens.len()).map(|id| -(id as f32))),
                "tokenizer.ggml.token_type": Vec::from_iter((0..tokens.len()).map(|id| if id == 0 { 3 } else { 1 })),
                "tokenizer.ggml.bos_token_id": 0,
                "tokenizer.ggml.eos_token_id": 0,
            }),
            tensors: Vec::new(),
            state: 1,
        };
        let head = if kind == "qwen3" { 10 } else { HEAD };
        let mut settings = vec![
            ("num_hidden_layers", "block_count", json!(LAYERS)),
            ("hidden_size", "embedding_length", json!(WIDTH)),
            ("intermediate_size", "feed_forward_length", json!(INNER)),
            ("num_attention_heads", "attention.head_count", json!(4)),
            ("num_key_value_heads", "attention.head_count_kv", json!(2)),
            ("head_dim", "attention.key_length", json!(head)),
            ("head_dim", "attention.value_length", json!(head)),
            ("max_position_embeddings", "context_length", json!(512)),
            ("rms_norm_eps", "attention.layer_norm_rms_epsilon", json!(1e-5)),
            ("rope_theta", "rope.freq_base", json!(100.0)),
        ];
        if kind == "granite" {
            settings.extend([
                ("embedding_multiplier", "embedding_scale", json!(0.5)),
                ("attention_multiplier", "attention.scale", json!(0.7)),
                ("residual_multiplier", "residual_scale", json!(2.0)),
                ("logits_scaling", "logit_scale", json!(8.0)),
            ]);
        }
        for (key, gguf_key, value) in settings {
            tiny.config[key] = value.clone();
            tiny.metadata[format!("{kind}.{gguf_key}")] = value;
        }
        tiny.add_network(kind, tokens.len(), head);
        if kind == "llama" {
            tiny.tokenizer["pre_tokenizer"] =
                json!({"type": "Metaspace", "replacement": "▁", "split": false});
            tiny.tokenizer["decoder"] = Value::Null;
            tiny.config["rope_scaling"] = json!({"rope_type": "llama3", "factor": 8.0,
                "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64});
            // The wavelengths are 6.3, 29.2 and 135: one kept, one in between and one stretched.
            tiny.add("", "rope_freqs.weight", &[3]).copy_from_slice(&[1.0, 2.112_41, 8.0]);
        }
        tiny
    }

    fn add_network(&mut self, kind: &str, tokens: usize, head: usize) {
        self.add("model.embed_tokens.weight", "token_embd.weight", &[tokens, WIDTH]);
        self.add("model.norm.weight", "output_norm.weight", &[WIDTH]);
        if kind == "llama" {
            self.add("lm_head.weight", "output.weight", &[tokens, WIDTH]);
        }
        let mut parts = vec![
            ("input_layernorm.weight", "attn_norm.weight", vec![WIDTH]),
            ("self_attn.q_proj.weight", "attn_q.weight", vec![4 * head, WIDTH]),
            ("self_attn.k_proj.weight", "attn_k.weight", vec![2 * head, WIDTH]),
            ("self_attn.v_proj.weight", "attn_v.weight", vec![2 * head, WIDTH]),
            ("self_attn.o_proj.weight", "attn_output.weight", vec![WIDTH, 4 * head]),
            ("post_attention_layernorm.weight", "ffn_norm.weight", vec![WIDTH]),
            ("mlp.gate_proj.weight", "ffn_gate.weight", vec![INNER, WIDTH]),
            ("mlp.up_proj.weight", "ffn_up.weight", vec![INNER, WIDTH]),
            ("mlp.down_proj.weight", "ffn_down.weight", vec![WIDTH, INNER]),
        ];
        match kind {
            "qwen2" => parts.extend([
                ("self_attn.q_proj.bias", "attn_q.bias", vec![4 * head]),
                ("self_attn.k_proj.bias", "attn_k.bias", vec![2 * head]),
                ("self_attn.v_proj.bias", "attn_v.bias", vec![2 * head]),
            ]),
            "qwen3" => parts.extend([
                ("self_attn.q_norm.weight", "attn_q_norm.weight", vec![head]),
                ("self_attn.k_norm.weight", "attn_k_norm.weight", vec![head]),
            ]),
            _ => {}
        }
        for layer in 0..LAYERS {
            for (name, gguf, shape) in &parts {
                self.add(
                    &format!("model.layers.{layer}.{name}"),
                    &format!("blk.{layer}.{gguf}"),
                    shape,
                );
            }
        }
    }

    /// The generator is written out, since the expected replies depend on every number.
    pub fn add(&mut self, name: &str, gguf_name: &str, shape: &[usize]) -> &mut [f32] {
        let centre = if name.ends_with("norm.weight") { 1.0 } else { 0.0 };
        let mut next = || {
            self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            centre + (self.state >> 24) as f32 / 256.0 - 0.5
        };
        let mut values: Vec<_> = (0..shape.iter().product()).map(|_| next()).collect();
        // The first token ends a reply, and so should never win.
        if name.contains("embed") || name.contains("lm_head") {
            values[..WIDTH].fill(0.0);
        }
        let tensor =
            Tensor { name: name.into(), gguf_name: gguf_name.into(), shape: shape.into(), values };
        &mut self.tensors.push_mut(tensor).values
    }

    pub fn checkpoint(&self) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        self.write_checkpoint(folder.path());
        folder
    }

    pub fn write_checkpoint(&self, folder: &Path) {
        let (mut header, mut data) = (Map::new(), Vec::new());
        for Tensor { name, shape, values, .. } in
            self.tensors.iter().filter(|it| !it.name.is_empty())
        {
            let offsets = [data.len(), data.len() + 4 * values.len()];
            header.insert(
                name.clone(),
                json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}),
            );
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
        let settings = json!({"eos_token": "</s>", "chat_template": TEMPLATE});
        let write = |file: &str, bytes: &[u8]| std::fs::write(folder.join(file), bytes).unwrap();
        write("model.safetensors", &[string(&Value::from(header).to_string()), data].concat());
        write("config.json", self.config.to_string().as_bytes());
        write("tokenizer.json", self.tokenizer.to_string().as_bytes());
        write("tokenizer_config.json", settings.to_string().as_bytes());
    }

    pub fn gguf(&self) -> Vec<u8> {
        let metadata = self.metadata.as_object().unwrap();
        let mut file =
            [&b"GGUF\x03\0\0\0"[..], &long(self.tensors.len()), &long(metadata.len())].concat();
        for (key, value) in metadata {
            let (kind, bytes) = entry(value, 4);
            file.extend([string(key), kind.to_le_bytes().into(), bytes].concat());
        }
        let is_qwen = self.config["model_type"].as_str().unwrap().starts_with("qwen");
        let mut data = Vec::new();
        for Tensor { gguf_name, shape, values, .. } in &self.tensors {
            file.extend(string(gguf_name));
            file.extend((shape.len() as u32).to_le_bytes());
            file.extend(shape.iter().rev().flat_map(|side| long(*side)));
            file.extend([0; 4].into_iter().chain(long(data.len())));
            // As llama.cpp's converter does, each head's two halves are interleaved.
            let is_paired =
                !is_qwen && ["attn_q.", "attn_k."].iter().any(|it| gguf_name.contains(it));
            let source = |row: usize| row / HEAD * HEAD + row % 2 * (HEAD / 2) + row % HEAD / 2;
            let place =
                |at: usize| if is_paired { source(at / WIDTH) * WIDTH + at % WIDTH } else { at };
            data.extend((0..values.len()).flat_map(|at| values[place(at)].to_le_bytes()));
            data.resize(data.len().next_multiple_of(32), 0);
        }
        file.resize(file.len().next_multiple_of(32), 0);
        [file, data].concat()
    }
}

fn long(number: usize) -> [u8; 8] {
    (number as u64).to_le_bytes()
}

fn string(text: &str) -> Vec<u8> {
    [&long(text.len()), text.as_bytes()].concat()
}

/// A value's GGUF type and bytes. llama.cpp wants lone integers unsigned, and listed ones signed.
fn entry(value: &Value, integer: u32) -> (u32, Vec<u8>) {
    match value {
        Value::String(text) => (8, string(text)),
        Value::Array(items) => {
            let start = [&entry(&items[0], 5).0.to_le_bytes()[..], &long(items.len())].concat();
            (9, start.into_iter().chain(items.iter().flat_map(|item| entry(item, 5).1)).collect())
        }
        _ => match value.as_u64() {
            Some(whole) => (integer, (whole as u32).to_le_bytes().into()),
            None => (6, (value.as_f64().unwrap() as f32).to_le_bytes().into()),
        },
    }
}
