//! Reads safetensors files piece by piece, so that no whole file is ever in memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use serde::Deserialize;

use crate::network::Result;

/// A tensor that is still in its file.
pub(super) struct Stored<'a> {
    pub name: String,
    pub shape: Vec<usize>,
    /// How many numbers it has.
    pub count: usize,
    pub dtype: DType,
    path: &'a Path,
    start: u64,
}

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub(super) fn list(path: &Path) -> Result<Vec<Stored<'_>>> {
    let mut file = File::open(path)?;
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut header: BTreeMap<String, serde_json::Value> =
        serde_json::from_reader(BufReader::new((&file).take(length)))?;
    header.remove("__metadata__");

    let (data, file_bytes) = (length.saturating_add(8), file.metadata()?.len());
    let check = |(name, entry): (String, serde_json::Value)| {
        let Entry { dtype, shape, data_offsets: (start, end) } = Entry::deserialize(entry)?;
        if end.saturating_add(data) > file_bytes || start > end {
            return Err(format!("`{name}` is cut short").into());
        }
        let dtype = match dtype.as_str() {
            "BF16" => DType::BF16,
            "F16" => DType::F16,
            "F32" => DType::F32,
            other => Err(format!("`{name}` is of type {other:?}, and not BF16, F16 or F32"))?,
        };
        let count = (end - start) as usize / dtype.size_in_bytes();
        if shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side)) != Some(count) {
            return Err(format!("`{name}` does not fill its shape").into());
        }
        Ok(Stored { name, shape, count, dtype, path, start: data + start })
    };
    header.into_iter().map(check).collect()
}

impl Stored<'_> {
    /// Reads this range of its numbers, as a flat tensor.
    pub fn read(&self, range: Range<usize>) -> Result<Tensor> {
        let width = self.dtype.size_in_bytes();
        let mut file = File::open(self.path)?;
        file.seek(SeekFrom::Start(self.start + (range.start * width) as u64))?;
        let mut bytes = vec![0; range.len() * width];
        file.read_exact(&mut bytes)?;
        Ok(Tensor::from_raw_buffer(&bytes, self.dtype, &[range.len()], &Device::Cpu)?)
    }
}
