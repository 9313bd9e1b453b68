//! Reads safetensors files block by block, so that loading needs no more memory than the model.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use candle_core::{DType, Device, Result, Shape, Tensor, bail};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use candle_transformers::models::llama::{Config, Llama};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use serde::Deserialize;

use super::unusable;
use crate::protocol::ModelError;

/// On a CPU, bf16 is many times slower, and f32 takes twice the memory.
pub(super) const PRECISION: DType = DType::F16;

pub(super) fn load(paths: &[PathBuf], config: &Config) -> std::result::Result<Llama, ModelError> {
    let mut tensors = HashMap::new();
    for path in paths {
        read(path, &mut tensors).map_err(|error| {
            unusable(path.display(), format!("it is damaged or of another kind: {error}"))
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

    let file_bytes = file.metadata()?.len();
    for (name, entry) in header {
        let entry = Entry::deserialize(entry).map_err(candle_core::Error::msg)?;
        let (start, end) = entry.data_offsets;
        if end.saturating_add(length).saturating_add(8) > file_bytes || start > end {
            bail!("`{name}` is cut short");
        }
        file.seek(SeekFrom::Start(start + length + 8))?;
        let size = (end - start) as usize;
        let values = match entry.dtype.as_str() {
            "BF16" => convert(&mut file, size, |bytes| bf16::from_le_bytes(bytes).to_f32())?,
            "F16" => convert(&mut file, size, |bytes| f16::from_le_bytes(bytes).to_f32())?,
            "F32" => convert(&mut file, size, f32::from_le_bytes)?,
            other => bail!("`{name}` is of type {other}, and not BF16, F16 or F32"),
        };
        let count = entry.shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        if count != Some(values.len()) {
            bail!("`{name}` does not fill its shape");
        }
        tensors.insert(name, Tensor::from_vec(values, entry.shape, &Device::Cpu)?);
    }
    Ok(())
}

/// Converts in small blocks. A tensor of the file's own type would touch twice the memory.
fn convert<const WIDTH: usize>(
    file: &mut File,
    size: usize,
    decode: impl Fn([u8; WIDTH]) -> f32,
) -> Result<Vec<f16>> {
    const BLOCK: usize = 1 << 15;
    let mut values = vec![f16::ZERO; size / WIDTH];
    let (mut raw, mut wide) = (vec![[0; WIDTH]; BLOCK], Vec::with_capacity(BLOCK));
    for block in values.chunks_mut(BLOCK) {
        let raw = &mut raw[..block.len()];
        file.read_exact(raw.as_flattened_mut())?;
        wide.clear();
        wide.extend(raw.iter().map(|&bytes| decode(bytes)));
        block.convert_from_f32_slice(&wide);
    }
    Ok(values)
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
