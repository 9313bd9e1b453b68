//! Hands out a model's tensors by their role, and checks each against the configuration.

use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{QMatMul, QTensor};
use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::RmsNorm;

use super::container::Tensors;
use crate::config::Config;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Checkpoint,
    Gguf,
}

/// A tensor's name in a checkpoint and in a GGUF file.
pub(super) type Name<'a> = (&'a str, &'a str);

pub(super) struct Weights {
    pub tensors: Tensors,
    pub layout: Layout,
    pub device: Device,
}

#[derive(Clone)]
pub(super) struct Linear {
    pub weight: QMatMul,
    bias: Option<Tensor>,
    /// The number of outputs, without the padding.
    outputs: usize,
}

impl Module for Linear {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let output = self.weight.forward(input)?.narrow(1, 0, self.outputs)?.contiguous()?;
        self.bias.as_ref().map_or_else(|| Ok(output.clone()), |bias| output.broadcast_add(bias))
    }
}

impl Weights {
    pub fn has(&self, layer: Option<usize>, name: Name<'_>) -> bool {
        self.tensors.contains_key(&format!("{}.weight", self.stem(layer, name)))
    }

    pub fn vector(&mut self, layer: Option<usize>, name: Name<'_>, size: usize) -> Result<Tensor> {
        let name = format!("{}.weight", self.stem(layer, name));
        self.take(&name, &[size])?.dequantize(&self.device)
    }

    pub fn norm(
        &mut self,
        layer: Option<usize>,
        name: Name<'_>,
        size: usize,
        config: &Config,
    ) -> Result<RmsNorm> {
        Ok(RmsNorm::new(self.vector(layer, name, size)?, config.norm_epsilon.into()))
    }

    /// Takes a linear layer's weights. `shape` is the number of outputs and then of inputs.
    pub fn linear(
        &mut self,
        layer: Option<usize>,
        name: Name<'_>,
        shape: [usize; 2],
    ) -> Result<Linear> {
        let stem = self.stem(layer, name);
        let weight = QMatMul::from_qtensor(pad(self.take(&format!("{stem}.weight"), &shape)?)?)?;
        let bias = format!("{stem}.bias");
        let bias = match self.tensors.contains_key(&bias) {
            true => Some(self.take(&bias, &shape[..1])?.dequantize(&self.device)?),
            false => None,
        };
        Ok(Linear { weight, bias, outputs: shape[0] })
    }

    /// Fails if a tensor was not used, since the network would still run, and write nonsense.
    pub fn check_all_taken(&self) -> Result<()> {
        match self.tensors.keys().min() {
            Some(name) => bail!("the architecture has no place for {name:?}"),
            None => Ok(()),
        }
    }

    fn stem(&self, layer: Option<usize>, (checkpoint, gguf): Name<'_>) -> String {
        match (self.layout, layer) {
            (Layout::Checkpoint, Some(layer)) => format!("model.layers.{layer}.{checkpoint}"),
            (Layout::Checkpoint, None) => checkpoint.into(),
            (Layout::Gguf, Some(layer)) => format!("blk.{layer}.{gguf}"),
            (Layout::Gguf, None) => gguf.into(),
        }
    }

    fn take(&mut self, name: &str, shape: &[usize]) -> Result<QTensor> {
        match self.tensors.remove(name) {
            Some(tensor) if tensor.shape().dims() == shape => Ok(tensor),
            _ => bail!("its configuration calls for `{name}`, of shape {shape:?}"),
        }
    }
}

/// Pads the rows to a multiple of 16, which candle's fast path needs and Granite's vocabulary lacks.
fn pad(weight: QTensor) -> Result<QTensor> {
    let (rows, columns) = weight.shape().dims2()?;
    let padded = rows.next_multiple_of(16);
    if padded == rows {
        return Ok(weight);
    }
    let mut bytes = weight.data()?.into_owned();
    bytes.resize(bytes.len() / rows * padded, 0);
    qtensor_from_ggml(weight.dtype(), &bytes, vec![padded, columns], &weight.device())
}
