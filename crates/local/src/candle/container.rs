//! Reads and writes the GGUF container.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use candle_core::Device;
use candle_core::quantized::QTensor;
use candle_core::quantized::gguf_file::{self, Content, Value as Entry};
use serde_json::Value;

use crate::error::first_line;
use crate::network::Result;

pub(super) type Tensors = HashMap<String, QTensor>;

fn open(path: &Path) -> Result<(Content, BufReader<File>)> {
    let mut file = BufReader::new(File::open(path)?);
    // candle divides by the alignment that the file states, and so panics if that is zero.
    let content = catch_unwind(AssertUnwindSafe(|| Content::read(&mut file)));
    let content = content.map_err(|_| "it is damaged")?.map_err(|error| {
        format!(
            "it is damaged, or not a GGUF file of the types F16, BF16, Q4_0 to Q8_0 and Q2_K to \
             Q6_K ({})",
            first_line(error)
        )
    })?;
    Ok((content, file))
}

/// The file's keys and values, as a JSON object.
pub(crate) fn metadata(path: &Path) -> Result<Value> {
    Ok(open(path)?.0.metadata.into_iter().map(|(key, entry)| (key, to_json(entry))).collect())
}

fn to_json(entry: Entry) -> Value {
    match entry {
        Entry::U8(it) => it.into(),
        Entry::I8(it) => it.into(),
        Entry::U16(it) => it.into(),
        Entry::I16(it) => it.into(),
        Entry::U32(it) => it.into(),
        Entry::I32(it) => it.into(),
        Entry::U64(it) => it.into(),
        Entry::I64(it) => it.into(),
        Entry::F32(it) => it.into(),
        Entry::F64(it) => it.into(),
        Entry::Bool(it) => it.into(),
        Entry::String(it) => it.into(),
        Entry::Array(entries) => entries.into_iter().map(to_json).collect(),
    }
}

pub(super) fn read(path: &Path, device: &Device) -> Result<Tensors> {
    let (content, mut file) = open(path)?;
    let read = |name: &String| match content.tensor(&mut file, name, device) {
        Ok(tensor) => Ok((name.clone(), tensor)),
        Err(error) => Err(format!("{} is cut short or damaged: {error}", path.display()).into()),
    };
    content.tensor_infos.keys().map(read).collect()
}

pub(super) fn write(file: &mut File, tensors: &Tensors) -> Result<()> {
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
    let mut file = BufWriter::new(file);
    gguf_file::write(&mut file, &[], &tensors)?;
    Ok(file.flush()?)
}
