//! One layer's attention, with the keys and values of the tokens that it has read.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{RmsNorm, ops, rotary_emb};

use super::weights::{Layout, Linear, Weights};
use crate::config::Config;

/// The key-value cache grows by this many tokens at a time.
const GROWTH: usize = 256;

// A token's result must not depend on how many tokens share its pass. A difference in the last bit
// grows when the next layer quantizes it, and can change the reply. So every sum is grouped in the
// same way.
/// candle's softmax sums this many values at a time, and adds any remainder in a different order.
/// So rows are padded to a multiple of it.
const SUMMED_TOGETHER: usize = 32;
/// Up to this many terms, a matrix product adds them in order.
const ORDERED_TERMS: usize = 512;

/// The positions of a pass's tokens.
pub(super) struct Positions {
    start: usize,
    cos: Tensor,
    sin: Tensor,
    /// The causal mask. It hides later tokens, and the padding, from each token of the pass.
    mask: Tensor,
}

impl Positions {
    pub fn new(start: usize, count: usize, frequencies: &[f32], device: &Device) -> Result<Self> {
        let angles =
            (start..start + count).flat_map(|at| frequencies.iter().map(move |it| at as f32 * it));
        let angles = Tensor::from_iter(angles, device)?.reshape((count, frequencies.len()))?;
        let columns = (start + count).next_multiple_of(SUMMED_TOGETHER) - start;
        let mask = (0..count * columns)
            .map(|at| if at % columns > at / columns { f32::NEG_INFINITY } else { 0.0 });
        let mask = Tensor::from_iter(mask, device)?.reshape((count, columns))?;
        Ok(Self { start, cos: angles.cos()?, sin: angles.sin()?, mask })
    }
}

type Rotation = fn(&Tensor, &Tensor, &Tensor) -> Result<Tensor>;

pub(super) struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    /// The norms of each head's query and key, which only Qwen 3 has.
    norms: Option<(RmsNorm, RmsNorm)>,
    rotation: Option<Rotation>,
    scale: f64,
    /// Indexed by head, token and dimension. Entries past the tokens read so far are stale.
    keys: Tensor,
    values: Tensor,
}

impl Attention {
    pub fn new(weights: &mut Weights, config: &Config, layer: usize) -> Result<Self> {
        let Config { width, heads, key_heads, head_width, .. } = *config;
        let at = Some(layer);
        let mut norm = |name| weights.norm(at, name, head_width, config);
        let norms = match config.architecture == "qwen3" {
            true => Some((
                norm(("self_attn.q_norm", "attn_q_norm"))?,
                norm(("self_attn.k_norm", "attn_k_norm"))?,
            )),
            false => None,
        };
        // For the rotary embedding, a checkpoint pairs the two halves of a head. llama.cpp's
        // converter makes the pairs adjacent, except for Qwen.
        let is_qwen = config.architecture.starts_with("qwen");
        let rotation = match weights.layout == Layout::Gguf && !is_qwen {
            true => rotary_emb::rope_i,
            false => rotary_emb::rope,
        };
        let (wide, narrow) = (heads * head_width, key_heads * head_width);
        let empty = Tensor::zeros((key_heads, 0, head_width), DType::F32, &weights.device)?;
        Ok(Self {
            query: weights.linear(at, ("self_attn.q_proj", "attn_q"), [wide, width])?,
            key: weights.linear(at, ("self_attn.k_proj", "attn_k"), [narrow, width])?,
            value: weights.linear(at, ("self_attn.v_proj", "attn_v"), [narrow, width])?,
            output: weights.linear(at, ("self_attn.o_proj", "attn_output"), [width, wide])?,
            norms,
            rotation: (!config.layers_without_rotation.contains(&layer)).then_some(rotation),
            scale: config.attention_scale,
            keys: empty.clone(),
            values: empty,
        })
    }

    /// Adds the keys and values of a pass's tokens to the cache.
    pub fn remember(&mut self, input: &Tensor, at: &Positions) -> Result<()> {
        let keys = self.by_head(&self.key.forward(input)?, self.norms.as_ref().map(|it| &it.1))?;
        let keys = self.rotate(keys, at)?;
        let values = self.by_head(&self.value.forward(input)?, None)?;
        let end = at.start + input.dim(0)?;
        for (kept, new) in [(&mut self.keys, keys), (&mut self.values, values)] {
            if end > kept.dim(1)? {
                *kept = kept.pad_with_zeros(1, 0, end.next_multiple_of(GROWTH) - kept.dim(1)?)?;
            }
            kept.slice_set(&new, 1, at.start)?;
        }
        Ok(())
    }

    /// Each token's attention over itself and the earlier tokens, whose keys and values are kept.
    pub fn attend(&self, input: &Tensor, at: &Positions) -> Result<Tensor> {
        let queries =
            self.by_head(&self.query.forward(input)?, self.norms.as_ref().map(|it| &it.0))?;
        let queries = (self.rotate(queries, at)? * self.scale)?;
        let (heads, count, head_width) = queries.dims3()?;
        let (key_heads, end) = (self.keys.dim(0)?, at.start + at.mask.dim(1)?);
        let (keys, values) = (self.keys.narrow(1, 0, end)?, self.values.narrow(1, 0, end)?);
        // The queries that share a key head are the rows of one product.
        let scores = queries.reshape((key_heads, (), head_width))?.matmul(&keys.t()?)?;
        // In place, since the mask covers only the last few columns.
        let by_token = scores.reshape((heads, count, end))?;
        let masked = by_token.narrow(2, at.start, end - at.start)?.broadcast_add(&at.mask)?;
        by_token.slice_set(&masked, 2, at.start)?;
        let mixed = mix(&ops::softmax_last_dim(&scores)?, &values)?;
        let mixed = mixed.reshape((heads, count, head_width))?.transpose(0, 1)?;
        self.output.forward(&mixed.reshape((count, heads * head_width))?)
    }

    /// Reshapes `[token, head * dimension]` to `[head, token, dimension]`, and applies any norm.
    fn by_head(&self, rows: &Tensor, norm: Option<&RmsNorm>) -> Result<Tensor> {
        let heads = rows.reshape((rows.dim(0)?, (), self.keys.dim(2)?))?;
        norm.forward(&heads)?.transpose(0, 1)?.contiguous()
    }

    fn rotate(&self, heads: Tensor, at: &Positions) -> Result<Tensor> {
        match self.rotation {
            Some(rotate) => rotate(&heads.unsqueeze(0)?, &at.cos, &at.sin)?.squeeze(0),
            None => Ok(heads),
        }
    }
}

/// The product of two matrices, summed in fixed blocks so that its rounding never varies.
fn mix(shares: &Tensor, values: &Tensor) -> Result<Tensor> {
    let tokens = values.dim(1)?;
    let block = |start: usize| {
        let length = ORDERED_TERMS.min(tokens - start);
        shares.narrow(2, start, length)?.contiguous()?.matmul(&values.narrow(1, start, length)?)
    };
    let mut rest = (ORDERED_TERMS..tokens).step_by(ORDERED_TERMS);
    rest.try_fold(block(0)?, |sum, start| sum + block(start)?)
}
