//! The number formats in which weights are stored. All arithmetic is in single precision.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq)]
pub enum Precision {
    #[default]
    F32,
    F16,
    BF16,
}

impl Precision {
    /// The nearest finite weight that can be stored.
    pub fn round(self, weight: f32) -> f32 {
        match self {
            Self::F32 => weight,
            Self::F16 => f16::from_f32(weight).clamp(f16::MIN, f16::MAX).to_f32(),
            Self::BF16 => bf16::from_f32(weight).to_f32(),
        }
    }

    /// Little-endian.
    pub fn encode(self, weights: &[f32]) -> Vec<u8> {
        match self {
            Self::F32 => weights.iter().flat_map(|weight| weight.to_le_bytes()).collect(),
            Self::F16 => weights.iter().flat_map(|&weight| f16::from_f32(weight).to_le_bytes()).collect(),
            Self::BF16 => weights.iter().flat_map(|&weight| bf16::from_f32(weight).to_le_bytes()).collect(),
        }
    }

    /// Appends to the `weights`.
    pub fn decode(self, bytes: &[u8], weights: &mut Vec<f32>) {
        let halves = bytes.as_chunks().0.iter();
        match self {
            Self::F32 => weights.extend(bytes.as_chunks().0.iter().map(|&single| f32::from_le_bytes(single))),
            Self::F16 => weights.extend(halves.map(|&half| f16::from_le_bytes(half).to_f32())),
            Self::BF16 => weights.extend(halves.map(|&half| bf16::from_le_bytes(half).to_f32())),
        }
    }
}
