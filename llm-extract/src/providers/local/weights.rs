//! Reads safetensors files one tensor at a time, so that loading needs little more than the model.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use candle_core::{DType, Device, Result, Shape, Tensor, bail};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use candle_transformers::models::llama::{Config, Llama};
use serde::Deserialize;

use super::unusable;
use crate::protocol::ModelError;

/// On a CPU, bf16 is many times slower, and f32 takes twice the memory.
pub(super) const PRECISION: DType = DType::F16;

pub(super) fn load(paths: &[PathBuf], config: &Config) -> std::result::Result<Llama, ModelError> {
    let mut tensors = HashMap::new();
    for path in paths {
        read(path, &mut tensors).map_err(|error| {
            unusable(path.display(), format!("fetch it again, as it is damaged: {error}"))
        })?;
    }
    // candle's Llama has none, and would run without them.
    if let Some(name) = tensors.keys().find(|name| name.ends_with(".bias")) {
        return Err(unusable("weights", format!("biases such as `{name}` are not supported")));
    }
    let problem = OnceLock::new();
    let backend = Box::new(Checked { tensors, problem: &problem });
    let llama = Llama::load(VarBuilder::from_backend(backend, PRECISION, Device::Cpu), config);
    match problem.get() {
        Some(problem) => Err(unusable("weights", problem)),
        None => llama.map_err(|error| unusable("weights", error)),
    }
}

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

fn read(path: &Path, tensors: &mut HashMap<String, Tensor>) -> Result<()> {
    let mut file = File::open(path)?;
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let header = std::io::BufReader::new((&file).take(length));
    let mut header: HashMap<String, serde_json::Value> =
        serde_json::from_reader(header).map_err(candle_core::Error::msg)?;
    header.remove("__metadata__");

    let mut bytes = Vec::new();
    for (name, entry) in header {
        let entry = Entry::deserialize(entry).map_err(candle_core::Error::msg)?;
        let dtype: DType = entry.dtype.to_lowercase().parse().map_err(candle_core::Error::msg)?;
        let (start, end) = entry.data_offsets;
        file.seek(SeekFrom::Start(start.saturating_add(length).saturating_add(8)))?;
        bytes.clear();
        (&file).take(end.saturating_sub(start)).read_to_end(&mut bytes)?;
        let size = entry.shape.iter().try_fold(dtype.size_in_bytes(), |n, &dim| n.checked_mul(dim));
        if size != Some(bytes.len()) {
            bail!("`{name}` is cut short");
        }
        let tensor = Tensor::from_raw_buffer(&bytes, dtype, &entry.shape, &Device::Cpu)?;
        tensors.insert(name, tensor.to_dtype(PRECISION)?);
    }
    Ok(())
}

/// `Llama::load` panics on a layer that it cannot load, so a stand-in is given and noted instead.
struct Checked<'a> {
    tensors: HashMap<String, Tensor>,
    problem: &'a OnceLock<String>,
}

impl SimpleBackend for Checked<'_> {
    fn get(&self, shape: Shape, name: &str, _: Init, dtype: DType, on: &Device) -> Result<Tensor> {
        if let Some(tensor) = self.tensors.get(name).filter(|tensor| *tensor.shape() == shape) {
            return Ok(tensor.clone());
        }
        _ = self.problem.set(format!("config.json calls for `{name}`, of shape {shape:?}"));
        Tensor::zeros((), dtype, on)?.broadcast_as(shape)
    }

    fn get_unchecked(&self, name: &str, dtype: DType, device: &Device) -> Result<Tensor> {
        self.tensors.get_unchecked(name, dtype, device)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }
}
