//! Quantizes a checkpoint's weights once, and keeps the result for later runs.

use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use candle_core::Device;
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QTensor};
use indicatif::ProgressBar;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::container::{self, Tensors};
use super::safetensors::{self, Stored};
use crate::cache::{self, Part};
use crate::network::Result;
use crate::progress;

/// The format's version, which is in the file's name. Raise it with any change to the file's
/// content.
const VERSION: u32 = 1;
/// A model with up to this many weights fits in 4 GB at 8 bits. candle holds the weights twice: as
/// stored, and as repacked for the processor.
const SMALL_MODEL: usize = 1_800_000_000;
/// How many weights one thread converts at a time. It is a multiple of every block size.
const PIECE: usize = 1 << 16;

pub(super) fn load(
    paths: &[PathBuf],
    device: &Device,
    show_progress: bool,
    cancelled: &dyn Fn() -> bool,
) -> Result<Tensors> {
    let mut stored = Vec::new();
    for path in paths {
        let damaged = |error| format!("{} is damaged or of another kind: {error}", path.display());
        stored.extend(safetensors::list(path).map_err(damaged)?);
    }
    // Drop the tensors that the network does not read, such as rotary tables and value heads left
    // from training.
    stored.retain(|it| ["model.", "lm_head."].iter().any(|start| it.name.starts_with(start)));
    stored.retain(|it| it.name.ends_with(".weight") || it.name.ends_with(".bias"));
    if stored.is_empty() {
        return Ok(Tensors::new());
    }

    let (folder, name) = place(paths)?;
    let target = folder.join(name);
    if let Ok(tensors) = container::read(&target, device) {
        return Ok(tensors);
    }
    // Any file that is already in the folder is damaged, or was made from weights that have since
    // been replaced.
    let kept = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    kept.filter(|it| it.extension() == target.extension())
        .for_each(|it| _ = std::fs::remove_file(it));
    let part = match Part::open(&target).transpose() {
        Some(part) => part,
        None => return container::read(&target, device),
    };

    let bytes = stored.iter().map(|it| (it.count * it.dtype.size_in_bytes()) as u64).sum();
    let what = format!("the weights, once, to {}", target.display());
    let bar = progress::begin(show_progress, "Quantizing", bytes, &what);
    let is_small = stored.iter().map(|it| it.count).sum::<usize>() <= SMALL_MODEL;
    let mut tensors = Tensors::new();
    for tensor in stored {
        if cancelled() {
            return Err("cancelled".into());
        }
        let quantized = convert(&tensor, precision(&tensor, is_small), device, &bar)?;
        tensors.insert(tensor.name, quantized);
    }
    // The model runs even if the result cannot be kept, as on a read-only disk.
    let save = |mut part: Part| -> Result<()> {
        part.clear()?;
        container::write(&mut part.file, &tensors).inspect_err(|_| _ = part.clear())?;
        Ok(part.finish()?)
    };
    if let Err(error) = part.map_err(Into::into).and_then(save) {
        tracing::warn!(%error, "the quantized weights cannot be kept: set HF_ASSETS_CACHE");
    }
    Ok(tensors)
}

/// The cache folder for these paths, and a file name that changes with the files' sizes and
/// modification times. That avoids reading gigabytes of weights to hash them.
fn place(paths: &[PathBuf]) -> Result<(PathBuf, String)> {
    let (mut folder, mut name) = (Sha256::new(), Sha256::new());
    for path in paths {
        let metadata = path.metadata()?;
        let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        folder.update(path.canonicalize()?.as_os_str().as_encoded_bytes());
        name.update(format!("{} {modified:?} ", metadata.len()));
    }
    let folder = cache::conversions().join(format!("{:.16x}", folder.finalize()));
    Ok((folder, format!("{:.16x}-v{VERSION}.gguf", name.finalize())))
}

/// The embeddings, keys and values are a small share of the weights, and suffer most at 4 bits.
fn precision(tensor: &Stored<'_>, is_small: bool) -> GgmlDType {
    let is_sensitive =
        ["embed_tokens", "lm_head", "k_proj", "v_proj"].iter().any(|it| tensor.name.contains(it));
    let fits = |kind: GgmlDType| matches!(tensor.shape[..], [_, row] if row.is_multiple_of(kind.block_size()));
    if !is_small && !is_sensitive && fits(GgmlDType::Q4K) {
        GgmlDType::Q4K
    } else if fits(GgmlDType::Q8_0) {
        GgmlDType::Q8_0
    } else {
        GgmlDType::F32
    }
}

fn convert(
    tensor: &Stored<'_>,
    kind: GgmlDType,
    device: &Device,
    bar: &ProgressBar,
) -> Result<QTensor> {
    let size = |count: usize| count / kind.block_size() * kind.type_size();
    let mut bytes = vec![0; size(tensor.count)];
    bytes.par_chunks_mut(size(PIECE)).enumerate().try_for_each(|(index, bytes)| -> Result<()> {
        let piece = tensor.read(index * PIECE..tensor.count.min((index + 1) * PIECE))?;
        bytes.copy_from_slice(&QTensor::quantize(&piece, kind)?.data()?);
        bar.inc((piece.elem_count() * tensor.dtype.size_in_bytes()) as u64);
        Ok(())
    })?;
    Ok(qtensor_from_ggml(kind, &bytes, tensor.shape.clone(), device)?)
}
