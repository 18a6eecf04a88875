//! What Muon and layer-wise Scion need to know of a network.

use crate::vectors::Block;

/// Where one layer's parameters are in the vector of all weights.
#[derive(Clone, Copy)]
pub struct LayerBlocks {
    pub weights: Block,
    pub bias: Option<Block>,
}

pub trait Orthogonalizer: Send + Sync {
    /// Approximates UVᵀ of the singular value decomposition of a matrix, which is given row by row.
    fn orthogonalize(&self, matrix: &[f64], shape: [usize; 2]) -> Vec<f64>;
}

/// The structure of a vector of weights.
pub trait Layout {
    /// From the input to the output.
    fn layer_blocks(&self) -> Vec<LayerBlocks>;

    /// One that computes in the network's precision, on its device.
    fn orthogonalizer(&self) -> Box<dyn Orthogonalizer>;
}
