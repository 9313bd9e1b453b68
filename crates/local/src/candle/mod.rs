//! The inference engine: quantized weights, run by candle.

mod attention;
mod container;
mod quantize;
mod safetensors;
mod transformer;
mod weights;

use std::path::{Path, PathBuf};

use candle_core::{Device, utils};

use super::config::Config;
use super::network::{Network, Result};
pub(super) use container::metadata;
use transformer::Transformer;
use weights::{Layout, Weights};

pub(super) fn load_gguf(path: &Path, config: &Config) -> Result<Box<dyn Network>> {
    let device = device()?;
    let tensors = container::read(path, &device)?;
    let weights = Weights { tensors, layout: Layout::Gguf, device };
    Ok(Box::new(Transformer::new(weights, config)?))
}

pub(super) fn load_checkpoint(
    paths: &[PathBuf],
    config: &Config,
    show_progress: bool,
    cancelled: &dyn Fn() -> bool,
) -> Result<Box<dyn Network>> {
    let device = device()?;
    let mut tensors = quantize::load(paths, &device, show_progress, cancelled)?;
    if config.is_output_tied {
        tensors.remove("lm_head.weight");
    }
    let weights = Weights { tensors, layout: Layout::Checkpoint, device };
    Ok(Box::new(Transformer::new(weights, config)?))
}

/// A GPU, if the program turns on candle's feature for one.
fn device() -> candle_core::Result<Device> {
    match utils::metal_is_available() {
        true => Device::new_metal(0),
        false => Device::cuda_if_available(0),
    }
}
