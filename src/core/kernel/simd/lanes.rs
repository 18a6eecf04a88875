//! The interpreter's memory, in either precision and any width of vector.

use std::cell::Cell;

/// In a block of cells. They take half of the registers of AVX2, and their work hides the jump to the next instruction.
pub(super) const VECTORS: usize = 8;

/// A slot, which has a number for each cell of a block.
pub(super) type Vectors<V> = [Cell<V>; VECTORS];

pub(super) trait Lane: Copy + Into<f64> {
    fn rounded(value: f64) -> Self;
    fn with_bits(bits: u64) -> Self;

    /// For a lane of a mask. All ones are a NaN, and all zeros are 0.
    fn is_set(self) -> bool {
        self.into() != 0.0
    }
}

impl Lane for f32 {
    fn rounded(value: f64) -> Self {
        value as f32
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }
}

impl Lane for f64 {
    fn rounded(value: f64) -> Self {
        value
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}
