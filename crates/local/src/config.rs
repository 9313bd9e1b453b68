//! A network's shape, from the keys of `config.json`.

use std::f32::consts::TAU;

use serde::Deserialize;
use serde_json::Value;

const ARCHITECTURES: [&str; 5] = ["llama", "granite", "smollm3", "qwen2", "qwen3"];
/// Far above any real size, and low enough that no product of two overflows.
const MAX_SIZE: usize = 1 << 24;

#[derive(Clone)]
pub(crate) struct Config {
    pub architecture: &'static str,
    pub layers: usize,
    pub width: usize,
    pub inner_width: usize,
    pub heads: usize,
    pub key_heads: usize,
    pub head_width: usize,
    pub vocabulary: usize,
    pub context: usize,
    pub ends: Vec<u32>,
    pub is_output_tied: bool,
    pub norm_epsilon: f32,
    /// The angle by which each pair of a head's dimensions turns from one token to the next.
    pub frequencies: Vec<f32>,
    /// The layers that use no rotary position embedding, which only SmolLM3 has.
    pub layers_without_rotation: Vec<usize>,
    pub embedding_scale: f64,
    pub attention_scale: f64,
    pub residual_scale: f64,
    pub logit_scale: f64,
}

#[derive(Deserialize)]
struct Keys {
    num_hidden_layers: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    vocab_size: usize,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    tie_word_embeddings: Option<bool>,
    no_rope_layers: Option<Vec<u8>>,
    no_rope_layer_interval: Option<usize>,
    embedding_multiplier: Option<f64>,
    attention_multiplier: Option<f64>,
    residual_multiplier: Option<f64>,
    logits_scaling: Option<f64>,
}

impl Config {
    pub fn new(json: &Value) -> Result<Self, String> {
        let kind = architecture(&json["model_type"])?;
        for (key, known) in
            [("hidden_act", Value::from("silu")), ("use_sliding_window", false.into())]
        {
            if !json[key].is_null() && json[key] != known {
                return Err(format!("its {key} is {}, and only {known} can be run", json[key]));
            }
        }
        let keys = Keys::deserialize(json).map_err(|error| error.to_string())?;
        let (layers, width, heads) =
            (keys.num_hidden_layers, keys.hidden_size, keys.num_attention_heads);
        let key_heads = keys.num_key_value_heads.unwrap_or(heads);
        let head_width = keys.head_dim.or(width.checked_div(heads)).unwrap_or(0);
        let sizes = [layers, width, heads, key_heads, head_width, keys.vocab_size];
        if !sizes.iter().all(|size| (1..=MAX_SIZE).contains(size))
            || !heads.is_multiple_of(key_heads)
            || !head_width.is_multiple_of(2)
        {
            return Err("its sizes or its number of attention heads are impossible".into());
        }
        let lacks_rotation = |layer: &usize| match &keys.no_rope_layers {
            // Despite the key's name, 1 marks a layer that does use the rotary embedding.
            Some(flags) => flags.get(*layer) == Some(&0),
            None => (layer + 1).is_multiple_of(keys.no_rope_layer_interval.unwrap_or(4)),
        };
        let ends = &json["eos_token_id"];
        let ends = ends.as_array().map_or(std::slice::from_ref(ends), Vec::as_slice);
        Ok(Self {
            architecture: kind,
            layers,
            width,
            inner_width: keys.intermediate_size,
            heads,
            key_heads,
            head_width,
            vocabulary: keys.vocab_size,
            context: keys.max_position_embeddings,
            ends: ends.iter().filter_map(|end| u32::deserialize(end).ok()).collect(),
            is_output_tied: keys.tie_word_embeddings.unwrap_or(kind == "smollm3"),
            norm_epsilon: keys.rms_norm_eps,
            frequencies: frequencies(json, head_width)?,
            layers_without_rotation: match kind {
                "smollm3" => (0..layers).filter(lacks_rotation).collect(),
                _ => Vec::new(),
            },
            embedding_scale: keys.embedding_multiplier.unwrap_or(1.0),
            attention_scale: keys.attention_multiplier.unwrap_or((head_width as f64).powf(-0.5)),
            residual_scale: keys.residual_multiplier.unwrap_or(1.0),
            logit_scale: keys.logits_scaling.map_or(1.0, f64::recip),
        })
    }
}

pub(crate) fn architecture(name: &Value) -> Result<&'static str, String> {
    ARCHITECTURES.into_iter().find(|known| name == known).ok_or_else(|| {
        let known = ARCHITECTURES.map(|known| format!("{known:?}")).join(", ");
        format!("its architecture is {name}, and only {known} can be run")
    })
}

fn frequencies(json: &Value, head_width: usize) -> Result<Vec<f32>, String> {
    // Newer files keep the base and the scaling together.
    let rope = json.get("rope_parameters").filter(|it| it.is_object());
    let theta = rope.unwrap_or(json)["rope_theta"].as_f64().unwrap_or(10_000.0) as f32;
    let scaling = rope.unwrap_or(&json["rope_scaling"]);
    let number = |key: &str| {
        scaling[key].as_f64().map(|it| it as f32).ok_or(format!("its rope scaling lacks {key}"))
    };
    let plain = (0..head_width / 2).map(|pair| theta.powf(-2.0 * pair as f32 / head_width as f32));
    match scaling["rope_type"].as_str().or(scaling["type"].as_str()) {
        None | Some("default" | "none") => Ok(plain.collect()),
        Some("llama3") => {
            let (low, high) = (number("low_freq_factor")?, number("high_freq_factor")?);
            let (factor, trained) =
                (number("factor")?, number("original_max_position_embeddings")?);
            let stretch = |frequency: f32| {
                let kept = ((trained * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            };
            Ok(plain.map(stretch).collect())
        }
        Some(other) => {
            Err(format!("its rope scaling is {other:?}, and only \"llama3\" can be run"))
        }
    }
}
