//! The transformer for all supported architectures. It is Llama's, with a few options for the
//! others.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::RmsNorm;

use super::attention::{Attention, Positions};
use super::weights::{Layout, Linear, Weights};
use crate::config::Config;
use crate::network::{self, Network};

pub(super) struct Transformer {
    config: Config,
    device: Device,
    embedding: Linear,
    layers: Vec<Layer>,
    norm: RmsNorm,
    output: Linear,
    tokens: Vec<u32>,
}

struct Layer {
    attention_norm: RmsNorm,
    attention: Attention,
    inner_norm: RmsNorm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl Transformer {
    pub fn new(mut weights: Weights, config: &Config) -> Result<Self> {
        let Config { width, inner_width, vocabulary, .. } = *config;
        let embedding =
            weights.linear(None, ("model.embed_tokens", "token_embd"), [vocabulary, width])?;
        let layer = |index: usize| {
            let at = Some(index);
            Ok(Layer {
                attention_norm: weights.norm(
                    at,
                    ("input_layernorm", "attn_norm"),
                    width,
                    config,
                )?,
                attention: Attention::new(&mut weights, config, index)?,
                inner_norm: weights.norm(
                    at,
                    ("post_attention_layernorm", "ffn_norm"),
                    width,
                    config,
                )?,
                gate: weights.linear(at, ("mlp.gate_proj", "ffn_gate"), [inner_width, width])?,
                up: weights.linear(at, ("mlp.up_proj", "ffn_up"), [inner_width, width])?,
                down: weights.linear(at, ("mlp.down_proj", "ffn_down"), [width, inner_width])?,
            })
        };
        let layers = (0..config.layers).map(layer).collect::<Result<_>>()?;
        let norm = weights.norm(None, ("model.norm", "output_norm"), width, config)?;

        let name = ("lm_head", "output");
        let is_tied = match weights.layout {
            Layout::Checkpoint => config.is_output_tied,
            Layout::Gguf => !weights.has(None, name),
        };
        let output = if is_tied {
            embedding.clone()
        } else {
            weights.linear(None, name, [vocabulary, width])?
        };

        // A GGUF file holds Llama 3's rope scaling as a divisor for each frequency.
        let (mut config, name) = (config.clone(), ("rope_freqs", "rope_freqs"));
        if weights.has(None, name) {
            let divisors =
                weights.vector(None, name, config.frequencies.len())?.to_vec1::<f32>()?;
            config.frequencies.iter_mut().zip(divisors).for_each(|(it, divisor)| *it /= divisor);
        }
        weights.check_all_taken()?;
        let device = weights.device.clone();
        Ok(Self { config, device, embedding, layers, norm, output, tokens: Vec::new() })
    }

    fn forward(&mut self, tokens: &[u32], outputs: usize) -> Result<Vec<Vec<f32>>> {
        let Self { config, device, .. } = self;
        let end = self.tokens.len() + tokens.len();
        let last = |count: usize| Positions::new(end - count, count, &config.frequencies, device);
        let add = |state: Tensor, change: Tensor| state + (change * config.residual_scale)?;

        let mut at = last(tokens.len())?;
        let embedded = self.embedding.weight.embedding(&Tensor::new(tokens, device)?)?;
        let mut state = (embedded * config.embedding_scale)?;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let mut input = layer.attention_norm.forward(&state)?;
            layer.attention.remember(&input, &at)?;
            // In the last layer, once the keys and values are cached, only the tokens whose logits
            // are wanted need further work.
            if index + 1 == config.layers {
                if outputs == 0 {
                    return Ok(Vec::new());
                }
                let wanted = |rows: &Tensor| rows.narrow(0, tokens.len() - outputs, outputs);
                (state, input, at) = (wanted(&state)?, wanted(&input)?, last(outputs)?);
            }
            state = add(state, layer.attention.attend(&input, &at)?)?;
            let input = layer.inner_norm.forward(&state)?;
            let inner = (layer.gate.forward(&input)?.silu()? * layer.up.forward(&input)?)?;
            state = add(state, layer.down.forward(&inner)?)?;
        }
        (self.output.forward(&self.norm.forward(&state)?)? * config.logit_scale)?.to_vec2()
    }
}

impl Network for Transformer {
    fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    fn rewind(&mut self, length: usize) {
        self.tokens.truncate(length);
    }

    fn read(&mut self, tokens: &[u32], outputs: usize) -> network::Result<Vec<Vec<f32>>> {
        if tokens.len() < outputs.max(1) {
            return Err("the chat template gives no tokens".into());
        }
        // Run on a thread of the pool, so that each parallel step starts without a switch of
        // threads.
        let logits = candle_core::utils::with_threadpool(|| self.forward(tokens, outputs))?;
        self.tokens.extend(tokens);
        Ok(logits)
    }
}
