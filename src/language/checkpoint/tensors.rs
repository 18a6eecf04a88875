//! Safetensors files. They are read in chunks, so that a file and its copy are never in memory together.

use crate::model::{Precision, Sample};
use safetensors::tensor::{Dtype, Metadata, TensorInfo, TensorView};
use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::files::Files;

const MAX_HEADER_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: u64 = 4 << 20;

pub fn dtype(precision: Precision) -> Dtype {
    match precision {
        Precision::F32 => Dtype::F32,
        Precision::F16 => Dtype::F16,
        Precision::BF16 => Dtype::BF16,
    }
}

fn precision(name: &str, tensor: &TensorInfo) -> Result<Precision> {
    let found =
        [Precision::F32, Precision::F16, Precision::BF16].into_iter().find(|&known| dtype(known) == tensor.dtype);
    found
        .ok_or_else(|| Error::input(format!("“{name}” is of the type {}, but must be F32, F16 or BF16.", tensor.dtype)))
}

/// Checks that a tensor holds weights of that `shape`, and returns their precision.
pub fn check(name: &str, tensor: &TensorInfo, shape: &[usize]) -> Result<Precision> {
    let found = &tensor.shape;
    if found != shape {
        return Err(Error::input(format!("“{name}” has the shape {found:?}, but config.json asks for {shape:?}.")));
    }
    precision(name, tensor)
}

pub struct Tensors<'a> {
    files: &'a dyn Files,
    pub name: String,
    header: Metadata,
    /// Where the data begin, which need not be aligned.
    start: u64,
}

impl<'a> Tensors<'a> {
    pub async fn open(files: &'a dyn Files, (name, size): (String, u64)) -> Result<Self> {
        let beginning = files.read(&name, 0..size.min(9)).await?;
        let length = match beginning.split_first_chunk() {
            Some((&length, b"{")) if u64::from_le_bytes(length) <= MAX_HEADER_BYTES => u64::from_le_bytes(length),
            _ if beginning.starts_with(b"version h") => {
                return Err(Error::input("This is only a Git LFS pointer. Download the file that it points to."));
            }
            _ => return Err(Error::input("This is not a safetensors file.")),
        };
        let cut_off = |whole: u64| {
            Error::input(format!("It is cut off after {size} of at least {whole} bytes. Download it again."))
        };
        let start = 8 + length;
        if size < start {
            return Err(cut_off(start));
        }
        let header: Metadata = serde_json::from_slice(&files.read(&name, 8..start).await?)
            .map_err(|error| Error::input(format!("Its header is damaged: {error}.")))?;
        let expected_size = start.saturating_add(header.data_len() as u64);
        if size < expected_size {
            return Err(cut_off(expected_size));
        }
        if size > expected_size {
            return Err(Error::input(format!("It has {size} bytes, but its header describes {expected_size}.")));
        }
        Ok(Self { files, name, header, start })
    }

    pub fn info(&self, name: &str) -> Option<&TensorInfo> {
        self.header.info(name)
    }

    fn bytes_of(&self, tensor: &TensorInfo) -> std::ops::Range<u64> {
        self.start + tensor.data_offsets.0 as u64..self.start + tensor.data_offsets.1 as u64
    }

    pub async fn weights(&self, executor: &dyn Executor, name: &str, tensor: &TensorInfo) -> Result<Vec<f32>> {
        let precision = precision(name, tensor)?;
        let mut weights = Vec::new();
        let range = self.bytes_of(tensor);
        let room = weights.try_reserve_exact(tensor.shape.iter().product());
        room.map_err(|_| Error::input("There is not enough memory for its weights."))?;
        for first in range.clone().step_by(CHUNK_BYTES as usize) {
            executor.checkpoint().await?;
            let bytes = self.files.read(&self.name, first..range.end.min(first + CHUNK_BYTES)).await?;
            precision.decode(&bytes, &mut weights);
        }
        // Products of weights beyond this would overflow.
        match weights.iter().find(|weight| weight.is_nan() || weight.abs() > 1e6) {
            Some(weight) => Err(Error::input(format!("“{name}” holds the weight {weight:e}, so the file is damaged."))),
            None => Ok(weights),
        }
    }

    /// Rows of `length` token ids below `vocabulary`.
    pub async fn windows(&self, name: &str, length: usize, vocabulary: usize) -> Result<Vec<Vec<usize>>> {
        let mismatch = || Error::input("It does not belong with this model. Leave it out.");
        let tensor = self.header.info(name).filter(|tensor| {
            tensor.dtype == Dtype::U16 && matches!(tensor.shape[..], [1..=10_000, columns] if columns == length)
        });
        let bytes = self.files.read(&self.name, self.bytes_of(tensor.ok_or_else(mismatch)?)).await?;
        let ids = Vec::from_iter(bytes.as_chunks().0.iter().map(|&id| usize::from(u16::from_le_bytes(id))));
        if ids.iter().any(|&id| id >= vocabulary) {
            return Err(mismatch());
        }
        Ok(ids.chunks(length).map(<[usize]>::to_vec).collect())
    }
}

pub fn write(dtype: Dtype, tensors: &[(String, Vec<usize>, Vec<u8>)]) -> Vec<u8> {
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| (name, TensorView::new(dtype, shape.clone(), bytes).expect("a full tensor")));
    // `transformers` asks for this mark.
    safetensors::serialize(views, Some([("format".into(), "pt".into())].into_iter().collect())).expect("a small header")
}

pub fn write_sample(Sample { training, validation }: &Sample) -> Vec<u8> {
    let tensor = |(name, windows): (&str, &Vec<Vec<usize>>)| {
        let bytes = windows.iter().flatten().flat_map(|&id| (id as u16).to_le_bytes()).collect();
        (name.to_string(), vec![windows.len(), windows[0].len()], bytes)
    };
    write(Dtype::U16, &[("training", training), ("validation", validation)].map(tensor))
}
